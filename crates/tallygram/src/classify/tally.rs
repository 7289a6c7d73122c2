//! Counts a dataset's features by label, on all threads.

use rayon::prelude::*;

use super::counts::{Cell, Counts};
use super::examples::{Classes, Groups};
use super::options::TrainOptions;
use crate::Result;
use crate::count::PairCounts;
use crate::input::{Columns, Dataset, Request, Role, Rows};
use crate::text::{Interner, Tokenizer, Tokens, merge};

struct Share {
    groups: Groups,
    features: Interner,
    counts: PairCounts,
    tokens: Tokens,
    numbers: Vec<u32>,
}

impl Share {
    fn add(&mut self, rows: &Rows, tokenizer: &Tokenizer) -> Result<()> {
        for row in 0..rows.len() {
            if let Some(group) = self.groups.admit(rows, row)? {
                self.tokens.clear();
                tokenizer.append(rows.text(row), &mut self.tokens);
                self.features.intern_all(&self.tokens, &mut self.numbers)?;
                self.counts.add(group, &self.numbers, self.features.len(), 1);
            }
        }
        Ok(())
    }
}

pub(super) fn tally(
    dataset: &Dataset,
    options: &TrainOptions,
) -> Result<(Interner, Counts, Classes, Columns)> {
    let request = Request {
        documents: true,
        multi_label: options.multi_label,
        ..Request::new(&[Role::Text, Role::Label], None)
    };
    let start = |_| Share {
        groups: Groups::default(),
        features: Interner::new(&[]),
        counts: PairCounts::default(),
        tokens: Tokens::default(),
        numbers: Vec::new(),
    };
    let (shares, columns) =
        dataset.read(request, start, |share, rows| share.add(rows, &options.tokenizer), Ok)?;

    let (mut groups, mut vocabularies, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
    for share in shares {
        let mut totals = vec![0; share.features.len()];
        share.counts.iter().for_each(|(feature, _, count)| totals[feature as usize] += count);
        groups.push(share.groups);
        vocabularies.push((share.features, totals));
        pairs.push(share.counts);
    }
    let classes = Classes::settle(groups, dataset, options)?;
    let merged = merge(vocabularies, 0)?;

    let mut cells = Vec::new();
    for ((pairs, features), groups) in pairs.iter().zip(&merged.renumbering).zip(&classes.groups) {
        for (feature, group, count) in pairs.iter() {
            cells.extend(groups[group as usize].iter().map(|&label| Cell {
                feature: features[feature as usize],
                label,
                count,
            }));
        }
    }
    cells.par_sort_unstable_by_key(|cell| u64::from(cell.feature) << 32 | u64::from(cell.label));
    cells.dedup_by(|next, kept| {
        let same = (next.feature, next.label) == (kept.feature, kept.label);
        kept.count += if same { next.count } else { 0 };
        same
    });
    Ok((merged.vocabulary, Counts::new(cells, merged.counts), classes, columns))
}
