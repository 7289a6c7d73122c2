//! Estimation on many machines, each of which takes the n-grams after some of the words.
//!
//! Such a *part* is a run of whole partitions. So it needs nothing of the others but the *sums*: each
//! word's count, its count as a unigram, and each higher order's counts of counts. The files that the
//! machines share are containers, and so are written whole or not at all, and checked when read.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stream::CountStream;
use crate::count::{Gram, SortedGrams, check_token_count, context_counts};
use crate::job::WatchedFile;
use crate::lm::estimate::arrays::{ContextRecord, ModelArrays};
use crate::lm::estimate::discounts::CountsOfCounts;
use crate::lm::estimate::probabilities::Fit;
use crate::lm::estimate::statistics::{GramStatistics, OrderSize};
use crate::lm::estimate::train::{
    estimator_of, finish_model, limits_of, model_of, require_words, text_column, train_on_grams,
    training_of,
};
use crate::lm::layout::blocks::low_part;
use crate::lm::memory::claim_working_memory;
use crate::lm::model::LanguageModel;
use crate::lm::options::Unknown;
use crate::machine::budget::GrowingBuffer;
use crate::store::{Container, ModelKind, Section};
use crate::{Error, ErrorKind, JobContext, Result};

/// The sections of a part's counts. A partition is given by its length.
const GRAMS: &str = "grams";
const PARTITIONS: &str = "partitions";

/// The section of a part's estimate that has the n-grams, contexts and slots of each order from 2.
const SIZES: &str = "sizes";

/// The sums of all parts, taken apart.
struct Sums<'a> {
    word_counts: &'a [u64],
    unigram_counts: &'a [u64],
    /// By order from 2.
    counts_of_counts: &'a [CountsOfCounts],
}

impl CountStream {
    /// Writes the keys that were pushed to a file that all machines can reach, and starts anew. They
    /// must be all keys whose first four bytes lie in some range.
    ///
    /// It returns the part's *sums*, two for each word and a few more. Add those of all parts, number
    /// by number. Then call [`estimate_part`](Self::estimate_part) for each part, on any machine, and
    /// [`join_parts`](Self::join_parts) on one. A step that failed may be done again.
    pub fn write_part(&mut self, path: impl AsRef<Path>, job: &JobContext) -> Result<Vec<u64>> {
        let job = &self.options.applied_to(job);
        let sorted = self.take_counts();
        let statistics = job.run(|| self.statistics_of(&sorted, job))?;

        let mut sums = [&sorted.word_counts[..], &statistics.unigram_counts].concat();
        for order in 2..=sorted.order {
            sums.extend(bytemuck::cast_slice(&[statistics.counts_of_counts(order)]));
        }

        let lengths: Vec<u64> = sorted
            .partitions()
            .map(|grams| grams.len() as u64)
            .collect();
        let mut part = Container::new(ModelKind::LanguageModel);
        part.add(PARTITIONS, Section::new(lengths));
        part.add(GRAMS, Section::new(SharedGrams(sorted.grams)));
        let path = path.as_ref();
        job.run(|| part.save(path, job))?;
        Ok(sums)
    }

    /// Smooths and prunes the part at `path`, given the `sums` of all, and writes the result beside it.
    ///
    /// It does nothing for a model of a given size, whose n-grams must be ranked all together.
    pub fn estimate_part(
        &self,
        path: impl AsRef<Path>,
        sums: &[u64],
        job: &JobContext,
    ) -> Result<()> {
        if limits_of(&self.options).is_some() {
            return Ok(());
        }
        let job = &self.options.applied_to(job).silent();
        let path = path.as_ref();
        job.run(|| self.write_estimate(path, &self.split_sums(sums)?, job))
    }

    /// The model of the parts at `paths`, which are in the order of their keys.
    pub fn join_parts(
        &self,
        paths: &[impl AsRef<Path>],
        sums: &[u64],
        job: &JobContext,
    ) -> Result<LanguageModel> {
        let job = &self.options.applied_to(job);
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let sums = self.split_sums(sums)?;
        let _claim = claim_working_memory(self.vocabulary.len(), job);
        job.run(|| match limits_of(&self.options) {
            Some(_) => self.join_counts(&paths, &sums, job),
            None => self.join_estimates(&paths, &sums, job),
        })
    }

    fn statistics_of(&self, sorted: &SortedGrams, job: &JobContext) -> Result<GramStatistics> {
        let estimator = estimator_of(&self.options);
        GramStatistics::gather(
            sorted,
            estimator.count_kind(sorted.order),
            estimator.cutoffs,
            job,
        )
    }

    fn split_sums<'a>(&self, sums: &'a [u64]) -> Result<Sums<'a>> {
        let words = self.vocabulary.len();
        let per_order = size_of::<CountsOfCounts>() / size_of::<u64>();
        if sums.len() != 2 * words + per_order * (self.options.order - 1) {
            let problem = "the sums are not those of parts with these words and this order";
            return Err(Error::refused(ErrorKind::Mismatch, problem));
        }
        check_token_count(&sums[..words])?;
        require_words(&sums[..words], "the counts")?;
        Ok(Sums {
            word_counts: &sums[..words],
            unigram_counts: &sums[words..2 * words],
            counts_of_counts: bytemuck::cast_slice(&sums[2 * words..]),
        })
    }

    fn fit(&self, sums: &Sums<'_>, job: &JobContext) -> Fit {
        let mut by_order = vec![CountsOfCounts::of(sums.unigram_counts)];
        by_order.extend(sums.counts_of_counts);
        let boundaries = self.options.boundaries;
        estimator_of(&self.options).fit(
            sums.word_counts,
            sums.unigram_counts,
            &by_order,
            boundaries,
            job,
        )
    }

    /// `grams` in partitions of these `lengths`.
    fn sorted(&self, grams: SharedGrams, lengths: &[u64], sums: &Sums<'_>) -> SortedGrams {
        let mut partitions = Vec::new();
        let mut start = 0;
        for &length in lengths {
            partitions.push(start..start + length as usize);
            start += length as usize;
        }
        SortedGrams {
            grams: grams.0,
            partitions,
            order: self.options.order,
            boundaries: self.options.boundaries,
            skips_unknown: self.options.unknown == Unknown::Skip,
            word_counts: sums.word_counts.to_vec(),
        }
    }

    fn write_estimate(&self, path: &Path, sums: &Sums<'_>, job: &JobContext) -> Result<()> {
        let counts = open_part(path, job)?;
        let grams = SharedGrams(Arc::new(counts.section::<Gram>(GRAMS)?));
        let sorted = self.sorted(grams, &counts.section(PARTITIONS)?, sums);
        let statistics = self.statistics_of(&sorted, job)?;
        let sizes = statistics.sizes(sorted.order);
        let mut arrays = ModelArrays::new(&[], &sizes, job.budget())?;
        let fit = self.fit(sums, job);
        estimator_of(&self.options)
            .plan(&fit)
            .fill(&sorted, &statistics, &mut arrays, job)?;

        let mut estimate = Container::new(ModelKind::LanguageModel);
        let stored_size = |size: &OrderSize| [size.ngrams, size.contexts as u64, size.slots as u64];
        estimate.add(
            SIZES,
            Section::new(Vec::from_iter(sizes.iter().map(stored_size))),
        );
        for (order, level) in (1..).zip(arrays.levels).skip(1) {
            estimate.add(slots_section(order), Section::new(level.nodes));
        }
        if let Some(leaves) = arrays.leaves {
            estimate.add(slots_section(sorted.order), Section::new(leaves));
        }
        for (order, records) in (2..).zip(arrays.contexts) {
            estimate.add(contexts_section(order), Section::new(records));
        }
        estimate.save(&estimate_path(path), job)
    }

    fn join_estimates(
        &self,
        paths: &[&Path],
        sums: &Sums<'_>,
        job: &JobContext,
    ) -> Result<LanguageModel> {
        let options = &self.options;
        let mut sizes = vec![OrderSize::default(); options.order - 1];
        for path in paths {
            add_sizes(&open_part(&estimate_path(path), job)?, &mut sizes)?;
        }
        let fit = self.fit(sums, job);
        let mut arrays = ModelArrays::new(fit.kept_unigrams(), &sizes, job.budget())?;

        job.stage("joining", Some(paths.len() as u64));
        let mut filled = vec![OrderSize::default(); options.order - 1];
        for path in paths {
            job.check_cancelled()?;
            let estimate = open_part(&estimate_path(path), job)?;
            for (order, before) in (2..).zip(&filled) {
                copy_order(
                    &estimate,
                    order,
                    before,
                    sizes[order - 2].slots,
                    &mut arrays,
                )?;
            }
            add_sizes(&estimate, &mut filled)?;
            job.advance(1);
        }

        let skips_unknown = options.unknown == Unknown::Skip;
        let context_counts = context_counts(sums.word_counts, options.boundaries, skips_unknown);
        let built = estimator_of(options).link(arrays, &sizes, &context_counts, job)?;
        let training = training_of(sums.word_counts, text_column(), options);
        finish_model(
            model_of(built, &self.vocabulary, &training, options)?,
            options,
            job,
        )
    }

    fn join_counts(
        &self,
        paths: &[&Path],
        sums: &Sums<'_>,
        job: &JobContext,
    ) -> Result<LanguageModel> {
        let mut grams = GrowingBuffer::new(job.budget());
        let mut lengths = Vec::new();
        for path in paths {
            job.check_cancelled()?;
            let counts = open_part(path, job)?;
            grams.extend_from_slice(&counts.section::<Gram>(GRAMS)?)?;
            lengths.extend_from_slice(&counts.section::<u64>(PARTITIONS)?);
        }
        let sorted = self.sorted(SharedGrams(Arc::new(grams)), &lengths, sums);
        train_on_grams(sorted, &self.vocabulary, text_column(), &self.options, job)
    }
}

/// Grams, whatever holds them.
struct SharedGrams(Arc<dyn std::ops::Deref<Target = [Gram]> + Send + Sync>);

impl std::ops::Deref for SharedGrams {
    type Target = [Gram];

    fn deref(&self) -> &[Gram] {
        &self.0
    }
}

fn estimate_path(counts: &Path) -> PathBuf {
    counts.with_added_extension("estimate")
}

fn slots_section(order: usize) -> String {
    format!("slots.{order}")
}

fn contexts_section(order: usize) -> String {
    format!("contexts.{order}")
}

fn open_part(path: &Path, job: &JobContext) -> Result<Container> {
    let name = path.display().to_string();
    let file = File::open(path).and_then(|file| WatchedFile::new(&name, file));
    let bytes = Section::map(file.map_err(|cause| Error::read(&name, cause))?, job)?;
    let part = Container::parse(name, &bytes)?;
    part.verify()?;
    Ok(part)
}

fn add_sizes(estimate: &Container, sizes: &mut [OrderSize]) -> Result<()> {
    let stored: Section<[u64; 3]> = estimate.section(SIZES)?;
    if stored.len() != sizes.len() {
        return Err(estimate.damaged("it is a part of a model of another order"));
    }
    for (size, &[ngrams, contexts, slots]) in sizes.iter_mut().zip(stored.iter()) {
        size.ngrams += ngrams;
        size.contexts += contexts as usize;
        size.slots += slots as usize;
    }
    Ok(())
}

/// Copies one order of a part to its place, which follows what came `before`, among `all_slots`.
fn copy_order(
    estimate: &Container,
    order: usize,
    before: &OrderSize,
    all_slots: usize,
    arrays: &mut ModelArrays,
) -> Result<()> {
    let slots: Section = estimate.section(&slots_section(order))?;
    let all_bytes = arrays.slot_bytes(order);
    let first_byte = all_bytes.len() / all_slots.max(1) * before.slots;
    all_bytes[first_byte..][..slots.len()].copy_from_slice(&slots);

    let records: Section<ContextRecord> = estimate.section(&contexts_section(order))?;
    let places = &mut arrays.contexts[order - 2][before.contexts..];
    // The part's last record only closes its last block, and the next part writes over it.
    for (place, &record) in places.iter_mut().zip(records.iter()) {
        *place = ContextRecord {
            block_start: low_part(before.slots as u64 + u64::from(record.block_start)),
            ..record
        };
    }
    Ok(())
}
