//! From extracted features to the training matrix, in two passes over the texts. The first finds how
//! many have each feature, which decides what is kept and how it is numbered. The second makes the rows.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::extract::{Extracted, row_ranges};
use super::matrix::{
    FEATURE_LIMIT, FeatureCount, FeatureMatrix, MatrixFeature, SparseRow, SparseRowBuilder,
    rarities_of,
};
use crate::classify::features::keys::{FeatureBlock, rarity};
use crate::text::ABSENT;
use crate::{JobContext, Result};

/// With fewer rows than this, even a feature of one row is worth keeping.
const FEW_ROWS: usize = 1000;
/// How many texts one task counts.
const TEXTS_PER_TASK: usize = 64;

/// The first so many texts are `labelled`.
pub(super) fn count_matrix(
    extracted: &Extracted,
    labelled: usize,
    job: &JobContext,
) -> Result<FeatureMatrix> {
    let text_count = extracted.texts.len();
    let least_documents = if text_count < FEW_ROWS { 1 } else { 2 };
    // A few labelled rows keep all their features, however many unlabelled ones follow.
    let are_few_among_many = labelled < FEW_ROWS && text_count >= FEW_ROWS;
    let doubled = if are_few_among_many { labelled } else { 0 };
    job.stage("counting", Some((2 * text_count + doubled) as u64));
    let features = choose_features(extracted, least_documents, doubled, job)?;
    let mut number_of_origin = vec![ABSENT; extracted.feature_count()];
    for (number, feature) in (0..).zip(&features) {
        number_of_origin[feature.origin as usize] = number;
    }
    Ok(FeatureMatrix {
        rows: make_rows(extracted, &number_of_origin, &features, job)?,
        features,
        least_documents,
    })
}

/// The features that are in at least so many documents, the commonest first. The first texts, so many
/// as are `doubled`, count twice.
fn choose_features(
    extracted: &Extracted,
    least_documents: u32,
    doubled: usize,
    job: &JobContext,
) -> Result<Vec<MatrixFeature>> {
    let text_count = extracted.texts.len();
    let (_, counters) = job.map(
        row_ranges(text_count, TEXTS_PER_TASK).chain(row_ranges(doubled, TEXTS_PER_TASK)),
        || DocumentCounter::new(extracted),
        |counter, texts| {
            job.advance(texts.len());
            counter.add(texts);
        },
    )?;

    let mut features = Vec::new();
    for (origin, key) in extracted.keys().enumerate() {
        let by_thread = counters.iter().map(|counter| counter.documents[origin]);
        let documents = by_thread.sum();
        if documents >= least_documents {
            features.push(MatrixFeature {
                key,
                documents,
                rarity: rarity(documents, text_count + doubled),
                origin: origin as u32,
            });
        }
    }
    features.par_sort_by_key(|feature| Reverse(feature.documents));
    features.truncate(FEATURE_LIMIT);
    Ok(features)
}

/// The texts as rows with `features`, whose numbers `number_of_origin` gives.
pub(super) fn make_rows(
    extracted: &Extracted,
    number_of_origin: &[u32],
    features: &[MatrixFeature],
    job: &JobContext,
) -> Result<Vec<SparseRow>> {
    let rarities = rarities_of(features);

    let make_row = |counter: &mut TextCounter<'_>, builder: &mut SparseRowBuilder, text| {
        builder.build(&rarities, |block, counts| {
            counter.count_block(text, block, counts);
            for count in counts {
                count.feature = number_of_origin[count.feature as usize];
            }
        })
    };
    let (rows, _) = job.map(
        row_ranges(extracted.texts.len(), TEXTS_PER_TASK),
        || (TextCounter::new(extracted), SparseRowBuilder::default()),
        |(counter, builder), texts| {
            job.advance(texts.len());
            Vec::from_iter(texts.map(|text| make_row(counter, builder, text)))
        },
    )?;
    Ok(rows.into_iter().flatten().collect())
}

/// One thread's count of the texts that have each feature.
struct DocumentCounter<'a> {
    text_counter: TextCounter<'a>,
    counts: Vec<FeatureCount>,
    /// By origin.
    documents: Vec<u32>,
}

impl<'a> DocumentCounter<'a> {
    fn new(extracted: &'a Extracted) -> Self {
        Self {
            text_counter: TextCounter::new(extracted),
            counts: Vec::new(),
            documents: vec![0; extracted.feature_count()],
        }
    }

    fn add(&mut self, texts: Range<usize>) {
        for text in texts {
            for block in FeatureBlock::ALL {
                self.text_counter.count_block(text, block, &mut self.counts);
            }
            for count in self.counts.drain(..) {
                self.documents[count.feature as usize] += 1;
            }
        }
    }
}

/// One thread's means of counting the features of one text after another.
struct TextCounter<'a> {
    extracted: &'a Extracted,
    /// By origin. All are zero between blocks.
    counts: Vec<u16>,
    /// The origins whose counts are not zero, in the order in which they were met.
    touched: Vec<u32>,
}

impl<'a> TextCounter<'a> {
    fn new(extracted: &'a Extracted) -> Self {
        Self {
            extracted,
            counts: vec![0; extracted.feature_count()],
            touched: Vec::new(),
        }
    }

    /// Appends the features in one block of a text to `out`, by their origins.
    #[inline(always)]
    fn count_block(&mut self, text: usize, block: FeatureBlock, out: &mut Vec<FeatureCount>) {
        let extracted = self.extracted;
        let words = extracted.distinct_words.get(text);
        match block {
            FeatureBlock::Words => {
                if extracted.scheme.has_single_words() {
                    push_once(words, 0, out);
                }
                let phrases = extracted.phrases.lists.get(text);
                push_once(phrases, extracted.first_phrase(), out);
            }
            FeatureBlock::Characters => {
                let first_origin = extracted.first_character_ngram();
                for &word in words {
                    let ngrams = extracted.character_ngrams.lists.get(word as usize);
                    self.add(ngrams, first_origin);
                }
                self.drain_into(out);
            }
            FeatureBlock::Extras => {
                self.add(extracted.texts[text].extras(), 0);
                self.drain_into(out);
            }
        }
    }

    /// Counts features whose origins are their `numbers` plus `first_origin`.
    #[inline(always)]
    fn add(&mut self, numbers: &[u32], first_origin: u32) {
        // Whether a feature is new cannot be predicted, so each is written, and only a new one is kept.
        let mut distinct = self.touched.len();
        self.touched.resize(distinct + numbers.len(), 0);
        for &number in numbers {
            let origin = first_origin + number;
            let count = &mut self.counts[origin as usize];
            self.touched[distinct] = origin;
            distinct += usize::from(*count == 0);
            *count = count.saturating_add(1);
        }
        self.touched.truncate(distinct);
    }

    #[inline(always)]
    fn drain_into(&mut self, out: &mut Vec<FeatureCount>) {
        out.extend(self.touched.drain(..).map(|origin| FeatureCount {
            feature: origin,
            count: std::mem::take(&mut self.counts[origin as usize]).into(),
        }));
    }
}

/// Appends features that are distinct already.
#[inline(always)]
fn push_once(numbers: &[u32], first_origin: u32, out: &mut Vec<FeatureCount>) {
    out.extend(numbers.iter().map(|&number| FeatureCount {
        feature: first_origin + number,
        count: 1,
    }));
}
