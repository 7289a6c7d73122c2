//! Counts rows' features by label, on all threads.

use rayon::prelude::*;

use super::counts::{Cell, Counts};
use crate::classify::data::classes::{Classes, Group, TOO_HEAVY, UNIT};
use crate::classify::data::examples::{Document, Register, Selection};
use crate::classify::features::spelled::{Features, Featurizer};
use crate::classify::options::Method;
use crate::count::PairCounts;
use crate::input::{Columns, Dataset, Request, Rows};
use crate::text::{Interner, Tokenizer, merge};
use crate::{Error, JobContext, Result};

/// One thread's counts, with feature numbers of its own.
struct Tally<'a> {
    featurizer: &'a Featurizer,
    tokenizer: &'a Tokenizer,
    words: Interner,
    counts: PairCounts,
    /// The sum of all counts. If that does not overflow, none does.
    sum: u64,
    features: Features,
    numbers: Vec<u32>,
}

impl<'a> Tally<'a> {
    fn new(featurizer: &'a Featurizer, tokenizer: &'a Tokenizer) -> Self {
        let (words, counts, features) = (
            Interner::new(&[]),
            PairCounts::default(),
            Features::default(),
        );
        Self {
            featurizer,
            tokenizer,
            words,
            counts,
            sum: 0,
            features,
            numbers: Vec::new(),
        }
    }

    fn add(&mut self, document: Document<'_>, group: u32, weight: u64) -> Result<()> {
        let recipe = &self.featurizer.recipe;
        if recipe.method == Method::LanguageModel && !weight.is_multiple_of(UNIT) {
            return Err(Error::Data(
                "--method lm counts whole sentences, so its weights must be whole numbers".into(),
            ));
        }
        self.featurizer
            .extract(document, self.tokenizer, &mut self.features);
        self.words
            .intern_all(&self.features.list, &mut self.numbers)?;
        if recipe.binary {
            self.numbers.sort_unstable();
            self.numbers.dedup();
        }
        self.sum = weight
            .checked_mul(self.numbers.len() as u64)
            .and_then(|own| own.checked_add(self.sum))
            .ok_or(TOO_HEAVY)?;
        self.counts
            .add(group, &self.numbers, self.words.len(), weight);
        Ok(())
    }
}

impl Counts {
    /// Streams the rows, so its memory grows only with the features.
    pub fn of_dataset(
        dataset: &Dataset,
        request: Request<'_>,
        featurizer: &Featurizer,
        tokenizer: &Tokenizer,
        job: &JobContext,
    ) -> Result<(Self, Columns)> {
        let work = |(register, tally): &mut (Register, Tally<'_>), rows: &Rows| {
            for row in 0..rows.len() {
                if let Some((group, weight)) = register.admit(rows, row)? {
                    tally.add(Document::of(rows, row), group, weight)?;
                }
            }
            Ok(())
        };
        let (states, columns) = dataset.read(
            job,
            request,
            |_| (Register::default(), Tally::new(featurizer, tokenizer)),
            work,
            Ok,
        )?;
        let (registers, tallies) = states.into_iter().unzip();
        let (classes, groups, starts) = Register::join(registers, request.multi_label, job)?;
        if featurizer.recipe.method == Method::LanguageModel
            && !(columns.categories.is_empty() && columns.numbers.is_empty())
        {
            job.warn("this method, lm, has no use for --category or --number");
        }
        Ok((
            join(
                tallies,
                |thread| &groups[starts[thread] as usize..],
                classes,
            )?,
            columns,
        ))
    }

    pub fn of_rows(
        rows: &Selection<'_>,
        featurizer: &Featurizer,
        tokenizer: &Tokenizer,
        job: &JobContext,
    ) -> Result<Self> {
        let work = |tally: &mut Tally<'_>, first: usize| {
            (first..rows.len().min(first + 64)).try_for_each(|row| {
                tally.add(
                    rows.document(row),
                    rows.picks[row].0.group,
                    rows.weight(row),
                )
            })
        };
        let tallies = job.in_order(
            (0..rows.len()).step_by(64).map(Ok),
            |_| Tally::new(featurizer, tokenizer),
            work,
            Ok,
        )?;
        join(tallies, |_| &rows.groups, rows.classes.clone())
    }
}

/// `groups` gives those that a thread's numbers refer to.
fn join<'a>(
    tallies: Vec<Tally<'_>>,
    groups: impl Fn(usize) -> &'a [Group],
    classes: Classes,
) -> Result<Counts> {
    tallies
        .iter()
        .try_fold(0u64, |sum, tally| sum.checked_add(tally.sum))
        .ok_or(TOO_HEAVY)?;
    let (mut vocabularies, mut pairs) = (Vec::new(), Vec::new());
    for tally in tallies {
        let mut totals = vec![0; tally.words.len()];
        tally
            .counts
            .iter()
            .for_each(|(feature, _, count)| totals[feature as usize] += count);
        vocabularies.push((tally.words, totals));
        pairs.push(tally.counts);
    }
    let merged = merge(vocabularies, 0)?;
    let mut cells = Vec::new();
    for (thread, (pairs, features)) in pairs.iter().zip(&merged.renumbering).enumerate() {
        for (feature, group, count) in pairs.iter() {
            let labels = &groups(thread)[group as usize].labels;
            cells.extend(labels.iter().map(|&label| Cell {
                feature: features[feature as usize],
                label,
                count,
            }));
        }
    }
    Ok(Counts::new(
        classes,
        merged.vocabulary.view(),
        summed(cells),
        merged.counts,
    ))
}

/// Sorts cells and adds up those in one place. A count that is to be subtracted has wrapped around.
pub(crate) fn summed(mut cells: Vec<Cell>) -> Vec<Cell> {
    cells.par_sort_unstable_by_key(Cell::place);
    cells.dedup_by(|next, kept| {
        let same = next.place() == kept.place();
        kept.count = kept.count.wrapping_add(if same { next.count } else { 0 });
        same
    });
    cells
}
