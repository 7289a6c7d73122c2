//! One language model for each class, estimated from the counts when the classifier is opened.

use rayon::prelude::*;

use super::counts::Counts;
use crate::classify::data::classes::UNIT;
use crate::classify::data::examples::Document;
use crate::classify::methods::engine::{Engine, Weigher};
use crate::classify::methods::finished::evidence;
use crate::classify::predict::explanation::Shares;
use crate::classify::recipe::Recipe;
use crate::count::{GramStream, stream_order};
use crate::lm::{BareModel, Batch};
use crate::machine::budget::Budget;
use crate::text::{BEGIN, END, Interner, MARKERS, Sentences, Tokenizer, UNKNOWN};
use crate::{Error, Result};

/// The most n-grams and unigrams in all models together.
const SIZE_LIMIT: usize = 100_000_000;

#[derive(Debug)]
pub(crate) struct PerClass {
    counts: Counts,
    words: Interner,
    boundaries: bool,
    /// Each class's model, and in a binary classifier that of all other rows.
    models: Vec<(BareModel, Option<BareModel>)>,
}

impl PerClass {
    pub fn new(counts: Counts, recipe: &Recipe, name: &str) -> Result<Self> {
        let inconsistent = || Error::damaged(name, "its counts are inconsistent");
        let (mut words, mut windows) = (Interner::new(&MARKERS), Vec::new());
        for feature in counts.words.view().iter() {
            let window = feature.split(|&byte| byte == b' ').map(|word| {
                if word.is_empty() {
                    Err(inconsistent())
                } else {
                    words.intern(word)
                }
            });
            windows.push(window.collect::<Result<Vec<u32>>>()?);
        }
        let (classes, binary) = (
            counts.classes.len(),
            recipe.one_vs_rest || counts.classes.multi_label,
        );
        if classes
            * (words.len()
                + if binary {
                    recipe.order * windows.len()
                } else {
                    0
                })
            > SIZE_LIMIT
        {
            let remedy = "lower --order, or choose another --method";
            return Err(Error::Limit {
                what: "n-grams in the classes' language models",
                limit: SIZE_LIMIT as u64,
                remedy,
            });
        }
        let mut sorted: Vec<usize> = (0..windows.len()).collect();
        sorted.par_sort_unstable_by(|&a, &b| stream_order(&windows[a], &windows[b]));
        let (rows, totals, mut own): (Vec<_>, _, _) = (
            counts.rows().collect(),
            &*counts.totals,
            vec![Vec::new(); classes],
        );
        for &feature in &sorted {
            rows[feature]
                .iter()
                .for_each(|cell| own[cell.label as usize].push((feature, cell.count)));
        }

        let estimate = |counts: &mut dyn Iterator<Item = (usize, u64)>| {
            let mut stream = GramStream::new(
                words.len(),
                recipe.order,
                recipe.boundaries,
                &Budget::unlimited(),
            );
            counts
                .filter(|&(_, count)| count > 0)
                .try_for_each(|(feature, count)| stream.push(&windows[feature], count / UNIT))?;
            BareModel::estimate(stream.finish(), recipe.smoothing, recipe.alpha)
        };
        let class = |own: &Vec<(usize, u64)>| {
            let mut left = own.iter().peekable();
            let mut rest = sorted.iter().map(|&feature| {
                (
                    feature,
                    totals[feature] - left.next_if(|own| own.0 == feature).map_or(0, |own| own.1),
                )
            });
            Ok((
                estimate(&mut own.iter().copied())?,
                binary.then(|| estimate(&mut rest)).transpose()?,
            ))
        };
        let models = own.par_iter().map(class).collect::<Result<_>>();
        let models = models.map_err(|error| {
            if let Error::Data(_) = error {
                inconsistent()
            } else {
                error
            }
        })?;
        Ok(Self {
            counts,
            words,
            boundaries: recipe.boundaries,
            models,
        })
    }
}

impl Engine for PerClass {
    fn weigher<'a>(&'a self, tokenizer: &'a Tokenizer) -> Box<dyn Weigher + 'a> {
        let (sentences, batch, [numbers, words], scores) = Default::default();
        Box::new(Buffers {
            model: self,
            tokenizer,
            sentences,
            batch,
            numbers,
            words,
            scores,
        })
    }

    fn features(&self) -> usize {
        self.counts.features()
    }

    fn names(&self) -> Option<Vec<String>> {
        Some(self.counts.names())
    }

    fn strongest(&self) -> Vec<Vec<String>> {
        self.counts.strongest()
    }
}

struct Buffers<'a> {
    model: &'a PerClass,
    tokenizer: &'a Tokenizer,
    sentences: Sentences,
    batch: Batch,
    numbers: Vec<u32>,
    words: Vec<u32>,
    /// Under a class's model, and under that of the other rows.
    scores: [Vec<f32>; 2],
}

impl Buffers<'_> {
    /// Leaves the document's sentences in `words`, and returns how many of its tokens are known.
    fn find(&mut self, document: Document<'_>) -> usize {
        self.sentences.clear();
        self.sentences.add(document.text, self.tokenizer, false);
        self.model
            .words
            .view()
            .find_all(&self.sentences.tokens, &mut self.numbers);
        self.words.clear();
        for sentence in self.sentences.split(&self.numbers) {
            self.words.extend(
                [BEGIN]
                    .into_iter()
                    .chain(sentence)
                    .chain(self.model.boundaries.then_some(END)),
            );
        }
        self.words.iter().filter(|&&word| word > END).count()
    }

    /// Each word with its evidence for a class. A token that no class has seen adds nothing.
    fn factors(&mut self, class: usize) -> impl Iterator<Item = (u32, f64)> {
        let ((model, rest), [own, others]) = (&self.model.models[class], &mut self.scores);
        model.score(&mut self.batch, &self.words, own);
        rest.iter()
            .for_each(|rest| rest.score(&mut self.batch, &self.words, others));
        let counted = self
            .words
            .iter()
            .enumerate()
            .filter(|&(_, &word)| word != BEGIN && word != UNKNOWN);
        counted.map(|(at, &word)| {
            (
                word,
                evidence(own[at]) - others.get(at).map_or(0.0, |&other| evidence(other)),
            )
        })
    }
}

impl Weigher for Buffers<'_> {
    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize {
        let known = self.find(document);
        for (class, score) in scores.iter_mut().enumerate() {
            *score = self.factors(class).map(|(_, evidence)| evidence).sum();
        }
        known
    }

    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares {
        self.find(document);
        let (words, mut shares) = (self.model.words.view(), Shares::default());
        for (word, evidence) in self.factors(class) {
            shares.add(words.word(word).to_owned(), 1, evidence);
        }
        shares
    }
}
