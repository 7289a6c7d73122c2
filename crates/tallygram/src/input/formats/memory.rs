//! Rows that the caller holds in memory.

use std::sync::Arc;

use crate::input::cell::Cell;
use crate::input::chunks::CHUNK_BYTES;
use crate::input::reader::{Block, Layout, Reader};
use crate::input::rows::Plan;
use crate::{Place, Result};

/// A text and its label or labels.
pub(crate) type Record = (String, Cell<String>);

pub(crate) struct Memory {
    pub records: Arc<[Record]>,
    pub weights: Option<Arc<[f64]>>,
    pub next: usize,
}

impl Reader for Memory {
    fn layout(&self) -> Layout {
        match self.records.first() {
            Some((_, Cell::Missing)) => Layout {
                label_advice: Some("these texts have no labels"),
                ..Layout::fixed(&["text"])
            },
            _ => Layout::fixed(&["text", "label", "weight"]),
        }
    }

    fn next_block(&mut self, _: &Plan) -> Result<Option<Block>> {
        let (first, mut bytes) = (self.next, 0);
        while bytes < CHUNK_BYTES && self.next < self.records.len() {
            bytes += self.records[self.next].0.len() + 16;
            self.next += 1;
        }
        let (records, weights, range) = (
            Arc::clone(&self.records),
            self.weights.clone(),
            first..self.next,
        );
        Ok((!range.is_empty()).then(|| -> Block {
            Box::new(move |rows| {
                for index in range {
                    let (text, label) = &records[index];
                    let weight = weights.as_ref().map(|weights| weights[index].to_string());
                    let cells = [
                        Cell::Text(text.as_str()),
                        label.map(String::as_str),
                        Cell::Scalar(weight.as_deref().unwrap_or("1")),
                    ];
                    rows.push(Place::Row(index as u64 + 1), |column| cells[column]);
                }
            })
        }))
    }
}
