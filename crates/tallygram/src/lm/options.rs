//! The settings of training, saving, scoring, sampling and pruning.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::phrases::Phrase;
use crate::named::named_enum;
use crate::text::{Case, Splitting, Tokenizer};
use crate::{Error, ErrorKind, JobContext, Monitor, Result, Setting};

/// The highest order of a language model.
pub const MAX_ORDER: usize = 64;

named_enum! {
    /// How counts become probabilities.
    pub enum Smoothing ("smoothing") {
        /// Interpolated modified Kneser-Ney (Chen and Goodman, 1998).
        KneserNey = "kneser-ney",
        /// Maximum likelihood: plain relative frequencies, so a word not seen after its context has
        /// the probability zero.
        Mle = "mle",
        /// [`alpha`](TrainOptions::alpha) is added to every count.
        AddK = "add-k",
        /// The shorter context weighs as much as the number of different words seen after this one.
        WittenBell = "witten-bell",
        /// Katz backoff with Good-Turing discounts.
        Katz = "katz",
        /// Interpolated absolute discounting.
        Absolute = "absolute",
        /// Stupid backoff, which gives scores that do not sum to 1.
        Stupid = "stupid",
    }
}

named_enum! {
    /// What training does with words outside the vocabulary, and with `<unk>` in the text.
    pub enum Unknown ("treatment of unknown words") {
        /// They are learned as the word `<unk>`.
        Train = "train",
        /// N-grams with them are left out, so `<unk>` is as unlikely as a word that was never seen.
        Skip = "skip",
    }
}

named_enum! {
    /// The file formats that a language model can be written in.
    pub enum OutputFormat ("model format") {
        /// Our own, which is mapped and not loaded.
        Native = "native",
        /// The text format that other toolkits read. It cannot store the tokeniser.
        Arpa = "arpa",
        /// KenLM's probing binary, for programs that link its C++ library. Nor can this.
        Kenlm = "kenlm",
        /// KenLM's trie, which is smaller than that, and slower to search. It can be
        /// [compact](SaveOptions::compact).
        KenlmTrie = "kenlm-trie",
    }
}

impl OutputFormat {
    /// Fails if a file is to be compact, and this format cannot be.
    pub(super) fn check_compact(self, compact: bool) -> Result<()> {
        if compact && !matches!(self, Self::Native | Self::KenlmTrie) {
            return Err(Error::Setting(format!(
                "only a native model or a KenLM trie can be compact, and this output is {self}; for a small KenLM file, pass {} kenlm-trie",
                Setting::To
            )));
        }
        Ok(())
    }

    /// ARPA for a name such as `model.arpa` or `model.arpa.gz`, otherwise native.
    pub fn of_name(path: &Path) -> Self {
        if crate::file::extension(path) == "arpa" {
            Self::Arpa
        } else {
            Self::Native
        }
    }
}

/// Settings for [`LanguageModel::train`](super::LanguageModel::train).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainOptions {
    /// The length of the longest n-grams, from 1 to [`MAX_ORDER`]. The default is 5.
    pub order: usize,
    /// The default is Kneser-Ney.
    pub smoothing: Smoothing,
    /// The default splits at white space and keeps capitals.
    pub tokenizer: Tokenizer,
    /// Whether each line starts with `<s>` and ends with `</s>`, as it does by default.
    pub boundaries: bool,
    /// Whether a blank line is an empty sentence. By default it is passed over.
    pub keep_blank_lines: bool,
    /// What add-k adds to every count. The default is 1.
    pub alpha: f64,
    /// For each order from 1, the count up to which its n-grams are dropped. The counts never
    /// decrease, and the last serves for the higher orders.
    pub prune: Vec<u64>,
    /// A closed vocabulary: all of these words are in the model, and every other one is `<unk>`.
    /// An entry may hold several words. If the entries are the lines of a table of counts, a symbol
    /// table or a pronunciation lexicon, only their words are taken.
    pub vocabulary: Option<Vec<String>>,
    /// Keep only so many of the commonest words, besides the three markers. Every other one is `<unk>`.
    pub max_vocabulary: Option<usize>,
    /// By default, unknown words are learned.
    pub unknown: Unknown,
    /// Keep only the best so many n-grams, of all orders together. No word is dropped.
    pub max_ngrams: Option<u64>,
    /// Keep only the best n-grams that fit in a file of so many bytes, before any compression. The
    /// file is as `format` and `compact` say. No word is dropped.
    pub max_size: Option<u64>,
    /// The format that the model will be saved in. The default is native.
    pub format: OutputFormat,
    /// As `lmplz --limit_vocab_file`: the counts are those of the whole text, and then every n-gram with
    /// a word that is not listed here is dropped. Only for Kneser-Ney.
    pub only_words: Option<Vec<String>>,
    /// As `lmplz --skip_symbols`: `<unk>`, `<s>` and `</s>` in the text are passed over.
    pub skip_markers: bool,
    /// The bytes of memory to stay within; the rest goes to temporary files. If set, it overrides
    /// the [job's](JobContext::with_memory), which by default is three quarters of the machine's, or
    /// of the cgroup's limit. The model does not depend on it.
    pub memory: Option<u64>,
    /// Where those files go. If set, it overrides the [job's](JobContext::with_temp_dir), which by
    /// default is the system's folder for them.
    pub temp_dir: Option<PathBuf>,
    /// Whether to make the model [compact](super::LanguageModel::to_compact). If `format` is a KenLM
    /// trie, it says only that the file [will be](SaveOptions::compact).
    pub compact: bool,
    /// Whether the data lists n-grams with their counts, and is not text. The model's order is then
    /// at most that of the longest. Only [`LanguageModel::train`](super::LanguageModel::train) takes such data.
    pub counts: bool,
    /// The column that says how many times each row counts, in whole numbers. With `counts` it is
    /// their column, which is otherwise recognised.
    pub weight: Option<String>,
    /// Names and terms to [boost](super::LanguageModel::boost).
    pub phrases: Vec<Phrase>,
}

pub(crate) fn check_alpha(alpha: f64) -> Result<()> {
    if (1e-20..=1e20).contains(&alpha) {
        return Ok(());
    }
    Err(Error::Setting(format!(
        "alpha must be a number from 1e-20 to 1e20, such as 1 or 0.1, not {alpha}"
    )))
}

impl TrainOptions {
    /// `job`, with the memory and the temporary folder of these options where they are set.
    pub(super) fn applied_to(&self, job: &JobContext) -> JobContext {
        let mut job = job.clone();
        if let Some(bytes) = self.memory {
            job = job.with_memory(bytes);
        }
        if let Some(folder) = &self.temp_dir {
            job = job.with_temp_dir(folder);
        }
        job
    }

    /// Fails unless training can start with these options.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_in(&self.applied_to(&JobContext::new()))
    }

    /// Fails unless training can start with these options in `job`, to which they have been
    /// [applied](Self::applied_to).
    pub(super) fn check_in(&self, job: &JobContext) -> Result<()> {
        if let Some(problem) = self.contradiction() {
            return Err(Error::Setting(problem));
        }
        if let Some(folder) = job.chosen_temp_dir() {
            check_temp_dir(folder)?;
        }
        self.format.check_compact(self.compact)?;
        check_alpha(self.alpha)
    }

    /// Why the order, the smoothing and the pruning do not go together, if they do not.
    fn contradiction(&self) -> Option<String> {
        let order = self.order;
        if !(1..=MAX_ORDER).contains(&order) {
            return Some(format!(
                "the order must be from 1 to {MAX_ORDER}, not {order}"
            ));
        }
        if self.smoothing == Smoothing::AddK && order > 1 && !self.boundaries {
            return Some(format!(
                "above order 1, add-k needs sentence boundaries; drop {} or choose another smoothing",
                Setting::NoBoundaries
            ));
        }
        if !self.prune.is_sorted() || self.prune.len() > order {
            return Some(format!(
                "{} takes at most one count for each order, and they may never decrease, as in 0,0,1",
                Setting::Prune
            ));
        }
        if !self.phrases.is_empty() && self.smoothing == Smoothing::Stupid {
            return Some(format!(
                "{} changes probabilities, which stupid backoff lacks; choose another smoothing",
                Setting::Phrases
            ));
        }
        if self.only_words.is_some() && self.smoothing != Smoothing::KneserNey {
            return Some("only_words needs Kneser-Ney; use a closed vocabulary instead".into());
        }
        if self.max_vocabulary == Some(0) {
            return Some(format!("{} must be at least 1", Setting::MaxVocabulary));
        }
        if self.smoothing == Smoothing::AddK && order > 1 && self.unknown == Unknown::Skip {
            return Some(format!(
                "above order 1, add-k needs every word's whole history; drop {} skip or choose another smoothing",
                Setting::Unknown
            ));
        }
        self.contradiction_of_limit()
    }

    /// Why the model cannot be pruned to a size, if it is to be and cannot.
    fn contradiction_of_limit(&self) -> Option<String> {
        let limit = match (self.max_size, self.max_ngrams) {
            (Some(_), _) => Setting::MaxSize,
            (None, Some(_)) => Setting::MaxNgrams,
            (None, None) => return None,
        };
        if self.prune.iter().any(|&cutoff| cutoff > 0) {
            let prune = Setting::Prune;
            return Some(format!("{limit} chooses the n-grams itself; drop {prune}"));
        }
        if self.only_words.is_some() {
            return Some(format!(
                "{limit} needs a closed vocabulary in place of only_words"
            ));
        }
        if self.smoothing == Smoothing::Stupid {
            return Some(format!(
                "{limit} weighs probabilities, which stupid backoff lacks; use {} or choose another smoothing",
                Setting::Prune
            ));
        }
        None
    }
}

fn check_temp_dir(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let kind = if folder.exists() {
        ErrorKind::BadSetting
    } else {
        ErrorKind::NotFound
    };
    let problem = format!(
        "this is not a folder; create it, or choose another {}",
        Setting::TempDir
    );
    Err(Error::in_file(kind, folder.display(), problem))
}

pub(crate) fn default_tokenizer() -> Tokenizer {
    Tokenizer::new(Splitting::Whitespace, Case::Keep)
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            order: 5,
            smoothing: Smoothing::KneserNey,
            tokenizer: default_tokenizer(),
            boundaries: true,
            keep_blank_lines: false,
            alpha: 1.0,
            prune: Vec::new(),
            vocabulary: None,
            max_vocabulary: None,
            unknown: Unknown::Train,
            max_ngrams: None,
            max_size: None,
            format: OutputFormat::Native,
            only_words: None,
            skip_markers: false,
            memory: None,
            temp_dir: None,
            compact: false,
            counts: false,
            weight: None,
            phrases: Vec::new(),
        }
    }
}

/// Settings for [`LanguageModel::save_with`](super::LanguageModel::save_with).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveOptions {
    /// By default [as the name implies](OutputFormat::of_name).
    pub format: Option<OutputFormat>,
    /// Gets the notes and the progress.
    pub monitor: Monitor,
    /// Whether to round and pack the model. A native one becomes
    /// [compact](super::LanguageModel::to_compact), and a KenLM trie is quantised and has compressed pointers.
    pub compact: bool,
    /// Finer choices for KenLM's files, which override those of `compact`.
    pub kenlm: KenlmOptions,
}

impl SaveOptions {
    /// The format of a file that is saved as `path`.
    pub fn format_for(&self, path: &Path) -> OutputFormat {
        self.format.unwrap_or_else(|| OutputFormat::of_name(path))
    }

    /// Fails if saving as `path` would refuse these settings, so that a program can ask before it trains.
    pub fn check(&self, path: &Path) -> Result<()> {
        let format = self.format_for(path);
        format.check_compact(self.compact)?;
        self.kenlm.check(format)
    }
}

/// The choices of KenLM's `build_binary`. All but the last are for a trie.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct KenlmOptions {
    /// As `-q`: quantises the orders above the first, with so many bits for a probability, from 2 to 25.
    pub probability_bits: Option<u8>,
    /// As `-b`: the bits for a backoff, if they are to differ from `probability_bits`.
    pub backoff_bits: Option<u8>,
    /// As `-a`: compresses the pointers, by moving up to so many of their bits to a table. Any
    /// number from 32 up gives the smallest file.
    pub pointer_bits: Option<u8>,
    /// As `-v`: leaves out the words' spellings, so that the file can score text but not name words.
    pub omit_words: bool,
}

impl KenlmOptions {
    /// KenLM reads no wider codes. A narrower one has no room beside the codes that are set aside for zeros.
    const CODE_BITS: RangeInclusive<u8> = 2..=25;

    fn check(self, format: OutputFormat) -> Result<()> {
        let mut code_bits = self.probability_bits.iter().chain(&self.backoff_bits);
        let has_bits = code_bits.clone().chain(&self.pointer_bits).count() > 0;
        let problem = if has_bits && format != OutputFormat::KenlmTrie {
            format!("only a KenLM trie has a choice of bits, and this output is {format}")
        } else if self.omit_words
            && !matches!(format, OutputFormat::Kenlm | OutputFormat::KenlmTrie)
        {
            format!("only a KenLM binary can leave out its words, and this output is {format}")
        } else if self.backoff_bits.is_some() && self.probability_bits.is_none() {
            "backoffs are quantised only together with probabilities; give the bits of those too"
                .into()
        } else if let Some(bits) = code_bits.find(|&bits| !Self::CODE_BITS.contains(bits)) {
            format!("a quantised probability or backoff takes from 2 to 25 bits, not {bits}")
        } else {
            return Ok(());
        };
        Err(Error::Setting(problem))
    }
}

/// Settings for scoring.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ScoreOptions {
    /// Whether each line starts with `<s>` and ends with `</s>`. By default, as in training.
    pub boundaries: Option<bool>,
    /// Whether every blank line is scored as an empty sentence. Otherwise they are passed over,
    /// but for a text that has nothing else and must have a score of its own.
    pub keep_blank_lines: bool,
    /// Whether each line is an unfinished sentence, which has `<s>` but no `</s>`.
    pub no_end: bool,
}

/// Settings for [`LanguageModel::generate`](super::LanguageModel::generate).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GenerateOptions {
    /// How each sentence starts.
    pub prompt: String,
    /// Probabilities are raised to the power of its inverse, so 0 always takes the likeliest word.
    /// The default is 1.
    pub temperature: f64,
    /// Draw only from so many of the likeliest words.
    pub top_k: Option<usize>,
    /// Then draw only from the fewest likeliest words that have this share of the probability. The
    /// default is 1.
    pub top_p: f64,
    /// The most tokens added to the prompt. The default is 100.
    pub max_tokens: usize,
    /// The same seed gives the same sentences.
    pub seed: u64,
}

impl Default for GenerateOptions {
    fn default() -> Self {
        Self {
            prompt: String::new(),
            temperature: 1.0,
            top_k: None,
            top_p: 1.0,
            max_tokens: 100,
            seed: 0,
        }
    }
}

/// How far [`LanguageModel::prune`](super::LanguageModel::prune) goes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pruning {
    /// Drop each n-gram whose loss alone would raise the perplexity by less than this share, such as 1e-8.
    Entropy(f64),
    /// Keep at most so many n-grams, of all orders together.
    MaxNgrams(u64),
    /// Keep as many n-grams as fit in a file.
    MaxSize {
        /// The most that the file may have, before any compression.
        bytes: u64,
        /// The format that the model will be saved in.
        format: OutputFormat,
        /// Whether the file will be compact.
        compact: bool,
    },
}
