//! A finished language model: what it is made of, and what it says of itself.

use std::sync::{Arc, OnceLock};

use super::formats::kenlm::file::KenlmFile;
pub(super) use super::formats::native::Training;
use super::formats::native::{NativeFile, Provenance};
use super::layout::alphabetical::AlphabeticalWords;
use super::layout::any_tables::AnyTables;
use super::layout::compact::PackedSections;
use super::layout::lexicon::Lexicon;
use super::layout::tables::{Built, Tables};
use super::options::Smoothing;
use crate::job::WatchedFile;
use crate::store::{Container, ModelKind, Section, StoredWords};
use crate::text::{Interner, MARKERS, Tokenizer, Vocabulary};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

pub(super) const NOT_PROBABILITIES: &str = "stupid backoff gives scores, not probabilities: they do not sum to 1, and its perplexity compares with no other model's";

/// An n-gram model with backoff. It is immutable, cheap to clone, and can be shared among threads.
#[derive(Clone, Debug)]
pub struct LanguageModel {
    description: Provenance,
    file: ModelFile,
    /// Made when words are first shown, and `None` if all are UTF-8 as they are.
    readable_words: Arc<OnceLock<Option<Interner>>>,
    /// Made when a word is first completed.
    pub(super) alphabetical: Arc<OnceLock<AlphabeticalWords>>,
    /// What [`Model::format`](crate::Model::format) says.
    pub(crate) format: &'static str,
}

/// What holds a model's words and n-grams.
#[derive(Clone, Debug)]
enum ModelFile {
    Native(Arc<NativeFile>),
    Kenlm(Arc<KenlmFile>),
}

fn made_readable(words: Vocabulary<'_>) -> Option<Interner> {
    // The words of a damaged table may overlap, and a copy of those could take any amount of memory.
    if str::from_utf8(words.spellings).is_ok() || !words.offsets.is_sorted() {
        return None;
    }
    let readable: Vec<_> = words.iter().map(String::from_utf8_lossy).collect();
    Some(Interner::stored(
        readable.iter().map(|word| word.as_bytes()),
    ))
}

// Making a model.
impl LanguageModel {
    pub(crate) fn of_container(container: Container) -> Result<Self> {
        let (file, description) = NativeFile::open(container)?;
        Ok(Self {
            description,
            file: ModelFile::Native(Arc::new(file)),
            readable_words: Arc::default(),
            alphabetical: Arc::default(),
            format: "tallygram",
        })
    }

    /// KenLM's files do not say how text is prepared, so the caller must.
    pub(crate) fn of_kenlm(bytes: Section, name: String, tokenizer: Tokenizer) -> Result<Self> {
        let file = KenlmFile::open(bytes, name)?;
        let format = if file.is_trie() {
            "kenlm-trie"
        } else {
            "kenlm-probing"
        };
        let description = Provenance {
            tokenizer,
            boundaries: true,
            training: None,
        };
        Ok(Self {
            description,
            file: ModelFile::Kenlm(Arc::new(file)),
            readable_words: Arc::default(),
            alphabetical: Arc::default(),
            format,
        })
    }

    pub(super) fn of_tables(
        built: Built,
        words: Vocabulary<'_>,
        tokenizer: &Tokenizer,
        boundaries: bool,
        training: Option<Training>,
    ) -> Result<Self> {
        let description = Provenance {
            tokenizer: tokenizer.clone(),
            boundaries,
            training,
        };
        Self::of_container(description.store_blocks(built, words))
    }

    /// This model with other n-grams.
    pub(super) fn with_tables(&self, built: Built, words: Vocabulary<'_>) -> Result<Self> {
        Self::of_container(self.description.store_blocks(built, words))
    }

    /// This model with its n-grams in the compact layout.
    pub(super) fn with_compact_levels(&self, levels: Vec<PackedSections>) -> Result<Self> {
        let counts = self.ngram_counts().to_vec();
        let words = self.vocabulary()?;
        Self::of_container(self.description.store_compact(levels, counts, words))
    }

    /// A model that prepares text as this one does, and has nothing else in common with it.
    pub(super) fn mixture(&self, built: Built, words: Vocabulary<'_>) -> Result<Self> {
        Self::of_tables(built, words, self.tokenizer(), self.boundaries(), None)
    }
}

// Its parts, for the rest of the crate.
impl LanguageModel {
    /// The tables of any model, for queries.
    pub(super) fn any_tables(&self) -> AnyTables<'_> {
        match &self.file {
            ModelFile::Native(file) => AnyTables::Native(file.tables()),
            ModelFile::Kenlm(file) => file.tables(),
        }
    }

    /// The tables of a [native](Self::native_file) model.
    pub(super) fn tables(&self) -> Tables<'_> {
        self.native_file().tables()
    }

    /// The container of a [native](Self::native_file) model.
    pub(super) fn container(&self) -> &Container {
        &self.native_file().container
    }

    /// Every model that we build or read from ARPA is native. One that may be a KenLM file must be
    /// converted before it is transformed or saved.
    fn native_file(&self) -> &NativeFile {
        match &self.file {
            ModelFile::Native(file) => file,
            ModelFile::Kenlm(_) => unreachable!("a KenLM file is converted first"),
        }
    }

    pub(super) fn kenlm_file(&self) -> Option<&KenlmFile> {
        match &self.file {
            ModelFile::Native(_) => None,
            ModelFile::Kenlm(file) => Some(file),
        }
    }

    /// What finds a word's number.
    pub(super) fn lexicon(&self) -> Lexicon<'_> {
        match &self.file {
            ModelFile::Native(file) => Lexicon::Spelled(file.words.view()),
            ModelFile::Kenlm(file) => Lexicon::Hashed(file.words()),
        }
    }

    /// What gives a number's spelling too, which a KenLM file may lack.
    pub(super) fn vocabulary(&self) -> Result<Vocabulary<'_>> {
        match &self.file {
            ModelFile::Native(file) => Ok(file.words.view()),
            ModelFile::Kenlm(file) => file.spellings(),
        }
    }

    /// The vocabulary to show. KenLM takes words in any encoding, so here U+FFFD stands for any bytes
    /// that are not UTF-8.
    pub(super) fn readable_vocabulary(&self) -> Result<Vocabulary<'_>> {
        let words = self.vocabulary()?;
        let readable = self.readable_words.get_or_init(|| made_readable(words));
        Ok(readable.as_ref().map_or(words, Interner::view))
    }

    /// Its file, if that is mapped, and so could change under it.
    pub(crate) fn mapped_files(&self) -> Vec<Arc<WatchedFile>> {
        match &self.file {
            ModelFile::Native(file) => file.container.mapped_files(),
            ModelFile::Kenlm(file) => file.bytes.mapped_files(),
        }
    }

    /// As [`KenlmFile::unused_words`]. Other models have none.
    pub(super) fn unused_words(&self) -> Result<&[u32]> {
        match &self.file {
            ModelFile::Native(_) => Ok(&[]),
            ModelFile::Kenlm(file) => file.unused_words(),
        }
    }

    /// The vocabulary in a form that can grow.
    pub(super) fn distinct_words(&self) -> Result<Interner> {
        let words = StoredWords::new(self.vocabulary()?).interner(&MARKERS);
        words.ok_or_else(|| self.damaged("its vocabulary is inconsistent"))
    }

    pub(super) fn training(&self) -> Option<&Training> {
        self.description.training.as_ref()
    }

    /// The text that [`with_note`](Self::with_note) gave it.
    pub fn note(&self) -> Option<String> {
        match &self.file {
            ModelFile::Native(file) => file.container.note(),
            ModelFile::Kenlm(_) => None,
        }
    }

    /// The same model with a text for people, which tallygram's own format stores. An empty one
    /// removes the note. A KenLM binary has no room for one.
    pub fn with_note(&self, note: &str) -> Result<Self> {
        let ModelFile::Native(file) = &self.file else {
            let problem = "a KenLM binary has no room for a note";
            return Err(Error::in_file(ErrorKind::Unsupported, self.name(), problem));
        };
        let mut container = file.container.clone();
        container.set_note(note);
        Self::of_container(container)
    }

    /// A hash of its content, in 16 hexadecimal digits, which no renaming or compressing of its file
    /// changes. For a KenLM binary, finding it takes a pass over all its bytes.
    pub fn id(&self) -> String {
        format!("{:016x}", self.fingerprint())
    }

    /// A hash of all that decides its scores.
    pub(crate) fn fingerprint(&self) -> u64 {
        match &self.file {
            ModelFile::Native(file) => file.container.fingerprint(),
            ModelFile::Kenlm(file) => {
                let mut parts = Container::new(ModelKind::LanguageModel);
                parts.add("kenlm", file.bytes.clone());
                parts.add_tokenizer(self.tokenizer());
                parts.fingerprint()
            }
        }
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> &str {
        match &self.file {
            ModelFile::Native(file) => &file.container.name,
            ModelFile::Kenlm(file) => &file.name,
        }
    }

    pub(super) fn damaged(&self, problem: &str) -> Error {
        Error::damaged(self.name(), problem)
    }

    /// The settings that say how it prepares text, for messages.
    pub(super) fn preparation(&self) -> String {
        let flags = self.tokenizer().flags();
        if self.boundaries() {
            flags
        } else {
            format!("{flags} {}", Setting::NoBoundaries)
        }
    }

    /// Checks that the model is sound and has probabilities, without which it cannot be `what`.
    pub(super) fn require_probabilities(&self, what: &str) -> Result<()> {
        if !self.is_normalized() {
            let problem = format!(
                "stupid backoff gives scores, not probabilities, so this model cannot be {what}"
            );
            return Err(Error::in_file(ErrorKind::Unsupported, self.name(), problem));
        }
        self.verify()
    }

    pub(crate) fn note_if_unnormalized(&self, job: &JobContext) {
        if !self.is_normalized() {
            job.warn(NOT_PROBABILITIES);
        }
    }
}

impl LanguageModel {
    /// Whether its numbers are probabilities. Those of stupid backoff are only scores.
    pub fn is_normalized(&self) -> bool {
        self.smoothing() != Some(Smoothing::Stupid)
    }

    /// Whether it is in the form that [`to_compact`](Self::to_compact) gives.
    pub fn is_compact(&self) -> bool {
        match &self.file {
            ModelFile::Native(file) => file.is_compact(),
            ModelFile::Kenlm(_) => false,
        }
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.ngram_counts().len()
    }

    /// How many n-grams there are of each order, from 1 up.
    pub fn ngram_counts(&self) -> &[u64] {
        match &self.file {
            ModelFile::Native(file) => &file.counts,
            ModelFile::Kenlm(file) => &file.counts,
        }
    }

    /// The vocabulary: `<unk>`, `<s>`, `</s>`, and then the words, the most frequent first if we trained it.
    /// A KenLM file may lack them.
    pub fn words(&self) -> Result<impl ExactSizeIterator<Item = &str>> {
        let words = self.readable_vocabulary().map_err(Error::plain)?;
        Ok((0..words.len() as u32).map(move |number| words.word(number)))
    }

    /// How many [`words`](Self::words) there are.
    pub fn vocabulary_size(&self) -> usize {
        self.any_tables().words()
    }

    /// How text is prepared.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.description.tokenizer
    }

    /// Whether sentences start with `<s>` and end with `</s>`.
    pub fn boundaries(&self) -> bool {
        self.description.boundaries
    }

    /// The smoothing, unless the model is a mix or came from an ARPA file.
    pub fn smoothing(&self) -> Option<Smoothing> {
        Some(self.training()?.smoothing)
    }

    /// How many sentences it was trained on, likewise.
    pub fn training_sentences(&self) -> Option<u64> {
        Some(self.training()?.sentences)
    }

    /// How many tokens it was trained on, `</s>` among them, likewise.
    pub fn training_tokens(&self) -> Option<u64> {
        Some(self.training()?.tokens)
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    pub fn verify(&self) -> Result<()> {
        match &self.file {
            ModelFile::Native(file) => file.container.verify(),
            // KenLM's format has no checksums.
            ModelFile::Kenlm(_) => Ok(()),
        }
    }
}
