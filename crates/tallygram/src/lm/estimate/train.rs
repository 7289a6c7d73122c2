//! Training from text or counts: reading them, sorting the n-grams, and making a model of their probabilities.

use std::cell::Cell;
use std::sync::Arc;

use super::counts::read_counts;
use super::probabilities::Estimator;
use super::sized::{Counted, estimate_within};
use super::statistics::Cutoffs;
use super::word_list::listed_words;
use crate::count::{Corpus, CorpusOptions, SortedGrams};
use crate::input::{Columns, Dataset};
use crate::lm::layout::tables::Built;
use crate::lm::memory::{claim_working_memory, with_affordable_threads};
use crate::lm::model::{LanguageModel, Training};
use crate::lm::options::{OutputFormat, TrainOptions, Unknown};
use crate::lm::transform::boost::PreparedPhrases;
use crate::lm::transform::fit::{FileLimit, Limits};
use crate::lm::transform::size::FileForm;
use crate::text::{BEGIN, END, Interner, UNKNOWN};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// With this share of the tokens, `<unk>` is among the hundred or so commonest words.
const COMMON_SHARE: f64 = 0.001;

impl LanguageModel {
    /// Estimates a model from the text of `dataset`, each line of which is a sentence, or else
    /// from the [counts](TrainOptions::counts) that it lists.
    ///
    /// ```
    /// use tallygram::input::Dataset;
    /// use tallygram::lm::{LanguageModel, Smoothing, TrainOptions};
    ///
    /// let mut options = TrainOptions::default();
    /// options.order = 2;
    /// options.smoothing = Smoothing::Mle;
    /// let model = LanguageModel::train(&Dataset::from_texts(["hot tea", "hot soup"]), &options)?;
    /// assert!((model.score("hot tea").log10_probability - 0.5f64.log10()).abs() < 1e-5);
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn train(dataset: &Dataset, options: &TrainOptions) -> Result<Self> {
        Self::train_in(dataset, options, &dataset.default_job()).map_err(Error::plain)
    }

    /// [`train`](Self::train) in a job's context.
    pub fn train_in(dataset: &Dataset, options: &TrainOptions, job: &JobContext) -> Result<Self> {
        let job = options.applied_to(job);
        options.check_in(&job)?;
        if !options.phrases.is_empty() {
            // What is wrong with them is said once, and before the work is done.
            PreparedPhrases::new(&options.phrases, &options.tokenizer, &job)?;
        }
        let job = with_affordable_threads(&job)?;
        let train = if options.counts {
            train_on_counts
        } else {
            train_on_text
        };
        let model = job.run(|| train(dataset, options, &job))?;
        model.note_if_unnormalized(&job);
        Ok(model)
    }
}

fn train_on_text(
    dataset: &Dataset,
    options: &TrainOptions,
    job: &JobContext,
) -> Result<LanguageModel> {
    let corpus = read_corpus(dataset, options, job)?;
    require_words(&corpus.word_counts, &dataset.name())?;
    check_unknown_words(&corpus.word_counts, options, &dataset.name(), job)?;
    let vocabulary = Arc::clone(&corpus.vocabulary);
    let columns = corpus.columns.clone();
    let _claim = claim_working_memory(vocabulary.len(), job);

    let sorted = SortedGrams::of_corpus(corpus, options.order, options.boundaries, job)?;
    train_on_grams(sorted, &vocabulary, columns, options, job)
}

fn train_on_counts(
    dataset: &Dataset,
    options: &TrainOptions,
    job: &JobContext,
) -> Result<LanguageModel> {
    let mut given = read_counts(dataset, &corpus_options(options, job)?, options, job)?;
    let mut word_counts = given.trie.level(1).counts.to_vec();
    word_counts[BEGIN as usize] = 0;
    require_words(&word_counts, &dataset.name())?;
    check_unknown_words(&word_counts, options, &dataset.name(), job)?;
    let _claim = claim_working_memory(word_counts.len(), job);

    let training = training_of(&word_counts, text_column(), options);
    if options.unknown == Unknown::Skip {
        given.trie.skip_unknown(job)?;
    }
    let counted = Counted::Trie {
        trie: given.trie,
        boundaries: options.boundaries,
    };
    estimate_model(counted, &given.vocabulary, &training, options, job)
}

/// What a model remembers if it was trained on counts, whose columns no text will have.
pub(super) fn text_column() -> Columns {
    Columns {
        text: vec!["text".into()],
        ..Columns::default()
    }
}

/// The text may be empty.
pub(super) fn read_corpus(
    dataset: &Dataset,
    options: &TrainOptions,
    job: &JobContext,
) -> Result<Corpus> {
    if options.counts {
        let problem = format!(
            "this needs text; only the training of one model takes {}",
            Setting::Counts
        );
        return Err(Error::Setting(problem));
    }
    Corpus::read(dataset, &corpus_options(options, job)?, job)
}

fn corpus_options<'a>(options: &'a TrainOptions, job: &JobContext) -> Result<CorpusOptions<'a>> {
    let entries = options.vocabulary.as_deref();
    let closed_vocabulary = entries
        .map(|entries| listed_words(entries, options, job))
        .transpose()?;
    if closed_vocabulary.as_ref().is_some_and(Vec::is_empty) {
        let problem = "the vocabulary has no words; list them, one on each line";
        return Err(Error::refused(ErrorKind::NoData, problem));
    }
    Ok(CorpusOptions {
        keep_blank_lines: options.keep_blank_lines,
        skip_markers: options.skip_markers,
        closed_vocabulary,
        max_vocabulary: options.max_vocabulary,
        skips_unknown: options.unknown == Unknown::Skip,
        weight: options.weight.as_deref(),
        warns_of_counts: true,
        ..CorpusOptions::new(&options.tokenizer)
    })
}

/// Fails if the text called `name` has nothing but the ends of sentences.
pub(super) fn require_words(word_counts: &[u64], name: &str) -> Result<()> {
    if word_counts.iter().sum::<u64>() > word_counts[END as usize] {
        return Ok(());
    }
    let problem =
        format!("{name}: there is no text to train on; it is empty or has only blank lines");
    Err(Error::refused(ErrorKind::NoData, problem))
}

/// Says so if `<unk>` is learned as a common word, and fails if it is skipped and there is no other.
fn check_unknown_words(
    word_counts: &[u64],
    options: &TrainOptions,
    name: &str,
    job: &JobContext,
) -> Result<()> {
    let words = word_counts.iter().sum::<u64>() - word_counts[END as usize];
    let unknown = word_counts[UNKNOWN as usize];
    let share = unknown as f64 / words as f64;
    match options.unknown {
        Unknown::Skip if unknown == words => {
            let problem = format!(
                "{name}: all its words are unknown, so {} skip leaves nothing to train on",
                Setting::Unknown
            );
            return Err(Error::refused(ErrorKind::NoData, problem));
        }
        Unknown::Train if share >= COMMON_SHARE => job.note(format!(
            "{:.1}% of the words are <unk>, so any word that the model lacks will look common; for a decoder or a keyboard, pass {} skip",
            100.0 * share,
            Setting::Unknown
        )),
        Unknown::Train | Unknown::Skip => {}
    }
    Ok(())
}

/// The part of training that follows counting. `columns` are those that the text was read from.
pub(super) fn train_on_grams(
    sorted: SortedGrams,
    vocabulary: &Interner,
    columns: Columns,
    options: &TrainOptions,
    job: &JobContext,
) -> Result<LanguageModel> {
    let training = training_of(&sorted.word_counts, columns, options);
    estimate_model(Counted::Grams(sorted), vocabulary, &training, options, job)
}

fn estimate_model(
    counted: Counted,
    vocabulary: &Interner,
    training: &Training,
    options: &TrainOptions,
    job: &JobContext,
) -> Result<LanguageModel> {
    let estimator = estimator_of(options);
    let to_model = |built| model_of(built, vocabulary, training, options);

    // Under a limit many models are tried, in a job that gives no notes. Those of one are enough.
    let is_first = Cell::new(true);
    let finish = |model, quiet: &JobContext| {
        finish_model(
            model,
            options,
            if is_first.replace(false) { job } else { quiet },
        )
    };
    match limits_of(options) {
        Some(limits) => estimate_within(counted, estimator, limits, to_model, finish, job),
        None => finish(to_model(counted.estimate(estimator, job)?)?, job),
    }
}

pub(super) fn model_of(
    built: Built,
    vocabulary: &Interner,
    training: &Training,
    options: &TrainOptions,
) -> Result<LanguageModel> {
    let pruned_vocabulary = first_words(vocabulary, built.levels[0].nodes.len());
    let words = pruned_vocabulary.as_ref().unwrap_or(vocabulary).view();
    let training = Some(training.clone());
    LanguageModel::of_tables(
        built,
        words,
        &options.tokenizer,
        options.boundaries,
        training,
    )
}

pub(super) fn limits_of(options: &TrainOptions) -> Option<Limits> {
    let form = FileForm {
        format: options.format,
        compact: options.compact,
    };
    let file = options.max_size.map(|bytes| FileLimit { bytes, form });
    let ngrams = options.max_ngrams;
    (file.is_some() || ngrams.is_some()).then_some(Limits { ngrams, file })
}

pub(super) fn training_of(
    word_counts: &[u64],
    columns: Columns,
    options: &TrainOptions,
) -> Training {
    let sentences = word_counts[END as usize];
    let mut tokens: u64 = word_counts.iter().sum();
    if !options.boundaries {
        tokens -= sentences;
    }
    Training {
        smoothing: options.smoothing,
        columns,
        sentences,
        tokens,
    }
}

pub(super) fn estimator_of(options: &TrainOptions) -> Estimator<'_> {
    Estimator {
        smoothing: options.smoothing,
        alpha: options.alpha,
        cutoffs: Cutoffs {
            by_order: &options.prune,
        },
        only_real_words: false,
    }
}

/// Gives an estimated model the words and the form that `options` ask for. Under a limit, every model
/// that is tried comes through here before it is measured.
pub(super) fn finish_model(
    mut model: LanguageModel,
    options: &TrainOptions,
    job: &JobContext,
) -> Result<LanguageModel> {
    if let Some(entries) = &options.only_words {
        model = model.limited_to(&listed_words(entries, options, job)?, job)?;
    }
    if !options.phrases.is_empty() {
        let phrases = PreparedPhrases::new(&options.phrases, &options.tokenizer, &job.silent())?;
        model = model.boosted(&phrases, job)?;
    }
    if options.compact && options.format == OutputFormat::Native {
        model = model.to_compact_in(job)?;
    }
    // A job that was cancelled during its last task ends like any other cancelled one.
    job.check_cancelled()?;
    Ok(model)
}

/// The first `count` words of `vocabulary`, unless those are all.
fn first_words(vocabulary: &Interner, count: usize) -> Option<Interner> {
    let words = vocabulary.view();
    let spellings = (0..count as u32).map(|word| words.spelling(word));
    (count < words.len()).then(|| Interner::stored(spellings))
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use tempfile::TempDir;

    use super::*;
    use crate::lm::memory::BYTES_PER_THREAD;
    use crate::{Event, Monitor};

    const THREADS: usize = 4;

    /// Enough for several blocks of rows and partitions, and for buffers that are worth a file.
    fn large_text() -> Dataset {
        let line = |line: u64| {
            let word = |place: u64| format!("w{}", (line * line + 31 * place) % (7 + 90 * place));
            (0..20).map(word).collect::<Vec<_>>().join(" ")
        };
        Dataset::from_texts((0..20_000).map(line))
    }

    fn saved(model: &LanguageModel) -> Vec<u8> {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("model.tgm");
        model.save(&path).unwrap();
        std::fs::read(path).unwrap()
    }

    /// Trains in a budget that allows for all the threads, but is used up before training starts.
    fn train_without_room(
        options: &TrainOptions,
        folder: &TempDir,
        on_stage: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<LanguageModel> {
        let monitor = Monitor::new(move |event| {
            if let Event::Stage { name, .. } = event {
                on_stage(name);
            }
        });
        let bytes = THREADS * BYTES_PER_THREAD;
        let job = JobContext::new()
            .with_threads(THREADS)?
            .with_memory(bytes as u64)
            .with_temp_dir(folder.path())
            .with_monitor(monitor);
        let _claim = job.budget().claim(bytes);
        LanguageModel::train_in(&large_text(), options, &job)
    }

    #[test]
    fn several_threads_that_spill_give_the_bytes_of_one_that_does_not() {
        let roomy = JobContext::new().with_memory(u64::MAX);
        let roomy = roomy.with_threads(1).unwrap();
        for prune in [vec![], vec![0, 0, 1]] {
            let options = TrainOptions {
                prune,
                ..TrainOptions::default()
            };
            let threads_by_stage = Arc::new(Mutex::new(Vec::new()));
            let recorded = Arc::clone(&threads_by_stage);
            let record = move |_: &str| recorded.lock().unwrap().push(rayon::current_num_threads());
            let spilled = train_without_room(&options, &TempDir::new().unwrap(), record).unwrap();
            assert_eq!(*threads_by_stage.lock().unwrap(), [THREADS; 3]);

            let in_memory = LanguageModel::train_in(&large_text(), &options, &roomy).unwrap();
            assert!(saved(&spilled) == saved(&in_memory));
        }
    }

    /// The temporary files have no names, so the proof that a stage makes some is that it fails
    /// once their folder is gone.
    #[test]
    #[cfg(unix)]
    fn every_stage_spills_when_the_budget_is_used_up() {
        for stage in ["reading", "sorting", "estimating"] {
            let folder = TempDir::new().unwrap();
            let path = folder.path().to_owned();
            let remove_folder = move |name: &str| {
                assert!(path.exists(), "{stage} ended without a temporary file");
                if name == stage {
                    std::fs::remove_dir(&path).unwrap();
                }
            };
            let outcome = train_without_room(&TrainOptions::default(), &folder, remove_folder);
            assert!(matches!(outcome, Err(Error::Spill { .. })), "{stage}");
        }
    }
}
