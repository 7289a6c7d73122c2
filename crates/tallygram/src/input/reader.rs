//! What every format provides: its columns, and blocks of rows that any thread can parse.

use super::rows::{Plan, Rows, Spelling};
use crate::Result;

pub(super) trait Reader: Send {
    /// The columns, as far as the start of the input shows them.
    fn layout(&self) -> Layout;

    fn spelling(&self) -> Spelling {
        Spelling::default()
    }

    /// Waits for more of a pipe's rows to judge the columns by. Returns whether it did.
    fn look_further(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn next_block(&mut self, plan: &Plan) -> Result<Option<Block>>;
}

/// Parses some rows and adds them. Readers leave it all the work that need not be done in order.
pub(super) type Block = Box<dyn FnOnce(&mut Rows) + Send>;

#[derive(Clone, Default)]
pub(super) struct Layout {
    pub columns: Vec<Column>,
    /// Whether the format itself names the columns, so that there is no choice to report.
    pub fixed: bool,
    /// For an input without labels: how to provide them.
    pub label_advice: Option<&'static str>,
}

impl Layout {
    pub fn fixed(names: &[&str]) -> Self {
        let column = |name: &&str| Column {
            name: Some((*name).to_owned()),
            samples: Vec::new(),
        };
        Self {
            columns: names.iter().map(column).collect(),
            fixed: true,
            label_advice: None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Column {
    pub name: Option<String>,
    /// The cells of the first rows, without the empty ones.
    pub samples: Vec<String>,
}

/// How many rows are looked at to judge the columns.
pub(super) const SAMPLE_ROWS: usize = 1000;
