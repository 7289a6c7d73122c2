//! A finished language model.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::formats::arpa;
use super::formats::kenlm::file::KenlmFile;
use super::layout::blocks::{Built, Leaf, Node};
use super::layout::compact::{Shape, StoredLevel};
use super::layout::lexicon::Lexicon;
use super::layout::tables::{AnyLevel, Tables};
use super::options::{MAX_ORDER, ScoreOptions, Smoothing};
use super::query::scorer::{Score, Scorer};
use crate::input::{Chunks, Columns, Request, Role};
use crate::store::{Container, Kind, Section, StoredWords};
use crate::text::{Interner, MARKERS, Tokenizer, Vocabulary};
use crate::{Error, JobContext, Result};

pub(super) const NOT_PROBABILITIES: &str = "stupid backoff gives scores, not probabilities: they do not sum to 1, and its perplexity compares with no other model's";

/// An n-gram model with backoff. It is immutable, cheap to clone, and can be shared among threads.
#[derive(Clone, Debug)]
pub struct LanguageModel {
    // TEMPORARY: use damaged(), or container() of a native model. This field is about to go.
    pub(super) container: Container,
    // TEMPORARY: use with_compact_levels(). This field is about to go.
    pub(super) settings: Settings,
    tokenizer: Tokenizer,
    body: Body,
    /// What [`Model::format`](crate::Model::format) says.
    pub(crate) format: &'static str,
}

#[derive(Clone, Debug)]
enum Body {
    Own(StoredWords, Vec<Stored>),
    Kenlm(Arc<KenlmFile>),
}

#[derive(Clone, Debug)]
enum Stored {
    Nodes(Section<Node>),
    Leaves(Section<Leaf>),
    Packed(StoredLevel),
}

impl Stored {
    fn view(&self) -> AnyLevel<'_> {
        match self {
            Self::Nodes(nodes) => AnyLevel::Nodes(nodes),
            Self::Leaves(leaves) => AnyLevel::Leaves(leaves),
            Self::Packed(level) => AnyLevel::Packed(level.view()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Settings {
    pub layout: Layout,
    ngrams: Vec<u64>,
    boundaries: bool,
    /// Unknown for a mix, or a model from an ARPA file.
    training: Option<Training>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Layout {
    Blocks,
    Compact,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Training {
    pub smoothing: Smoothing,
    pub columns: Columns,
    pub sentences: u64,
    pub tokens: u64,
}

impl Settings {
    /// A container that lacks only the n-grams.
    pub fn container(&self, words: Vocabulary<'_>, tokenizer: &Tokenizer) -> Container {
        let mut container = Container::new(Kind::LanguageModel);
        container.describe("settings", self);
        container.add_tokenizer(tokenizer);
        StoredWords::new(words).store(self.layout == Layout::Blocks, &mut container);
        container
    }
}

impl LanguageModel {
    pub(super) fn of_tables(
        built: Built,
        words: Vocabulary<'_>,
        tokenizer: &Tokenizer,
        boundaries: bool,
        training: Option<Training>,
    ) -> Result<Self> {
        let settings = Settings {
            layout: Layout::Blocks,
            ngrams: built.ngrams,
            boundaries,
            training,
        };
        let mut container = settings.container(words, tokenizer);
        let sections = built
            .nodes
            .into_iter()
            .map(|nodes| Section::new(nodes).into_bytes());
        let sections = sections.chain(built.leaves.map(|leaves| Section::new(leaves).into_bytes()));
        (1..)
            .zip(sections)
            .for_each(|(order, section)| container.add(format!("ngrams.{order}"), section));
        Self::of_container(container)
    }

    /// This model with other n-grams.
    pub(super) fn with_tables(&self, built: Built, words: Vocabulary<'_>) -> Result<Self> {
        Self::of_tables(
            built,
            words,
            &self.tokenizer,
            self.boundaries(),
            self.settings.training.clone(),
        )
    }

    /// A model that prepares text as this one does, and has nothing else in common with it.
    pub(super) fn mixture(&self, built: Built, words: Vocabulary<'_>) -> Result<Self> {
        Self::of_tables(built, words, &self.tokenizer, self.boundaries(), None)
    }

    pub(crate) fn of_container(container: Container) -> Result<Self> {
        let settings: Settings = container.description("settings")?;
        let (order, misfit) = (settings.ngrams.len(), || {
            container.damaged("its sections do not fit together")
        });
        if !(1..=MAX_ORDER).contains(&order) {
            return Err(misfit());
        }
        let shapes: Vec<Shape> = if settings.layout == Layout::Compact {
            container.description("shapes")?
        } else {
            Vec::new()
        };
        let level = |own: usize| match settings.layout {
            Layout::Compact => {
                StoredLevel::load(*shapes.get(own - 1).ok_or_else(misfit)?, own, &container)
                    .map(Stored::Packed)
            }
            Layout::Blocks if own == 1 || own < order => container
                .section(&format!("ngrams.{own}"))
                .map(Stored::Nodes),
            Layout::Blocks => container
                .section(&format!("ngrams.{own}"))
                .map(Stored::Leaves),
        };
        let levels = (1..=order).map(level).collect::<Result<_>>()?;
        let (tokenizer, words) = (
            container.tokenizer()?,
            StoredWords::load(&container)?.searchable(),
        );
        let size = words.view().len();
        let model = Self {
            container: container.clone(),
            settings,
            tokenizer,
            body: Body::Own(words, levels),
            format: "tallygram",
        };
        if model.tables().words() == size && size >= MARKERS.len() {
            Ok(model)
        } else {
            Err(misfit())
        }
    }

    /// `None` if the stream is no ARPA file.
    pub(crate) fn of_arpa(
        chunks: Chunks,
        tokenizer: &Tokenizer,
        job: &JobContext,
    ) -> Result<Option<Self>> {
        let name = chunks.name.clone();
        let Some((words, tables)) = arpa::read(chunks, job)? else {
            return Ok(None);
        };
        let mut model = Self::of_tables(tables, words.view(), tokenizer, true, None)?;
        (model.container.name, model.format) = (name, "arpa");
        Ok(Some(model))
    }

    pub(crate) fn of_kenlm(bytes: Section, name: String, tokenizer: Tokenizer) -> Result<Self> {
        let (file, mut container) = (
            KenlmFile::open(bytes, &name)?,
            Container::new(Kind::LanguageModel),
        );
        container.name = name;
        let settings = Settings {
            layout: Layout::Blocks,
            ngrams: file.counts.clone(),
            boundaries: true,
            training: None,
        };
        let format = if file.is_trie() {
            "kenlm-trie"
        } else {
            "kenlm-probing"
        };
        Ok(Self {
            container,
            settings,
            tokenizer,
            body: Body::Kenlm(Arc::new(file)),
            format,
        })
    }

    pub(super) fn kenlm_file(&self) -> Option<&KenlmFile> {
        if let Body::Kenlm(file) = &self.body {
            Some(file)
        } else {
            None
        }
    }

    /// The container of a native model.
    pub(super) fn container(&self) -> &Container {
        &self.container
    }

    pub(super) fn damaged(&self, problem: &str) -> Error {
        Error::damaged(self.name(), problem)
    }

    /// This model with its n-grams in the compact layout.
    pub(super) fn with_compact_levels(&self, levels: Vec<StoredLevel>) -> Result<Self> {
        let mut settings = self.settings.clone();
        settings.layout = Layout::Compact;
        let mut container = settings.container(self.vocabulary()?, self.tokenizer());
        let shapes: Vec<Shape> = levels.iter().map(|level| level.shape).collect();
        container.describe("shapes", &shapes);
        for (order, level) in (1..).zip(levels) {
            level.store(order, &mut container);
        }
        Self::of_container(container)
    }

    // TEMPORARY: use kenlm_file()?.trie() to list a KenLM trie. This is about to serve only native models.
    pub(super) fn tables(&self) -> Tables<'_> {
        let levels = match &self.body {
            Body::Own(_, levels) => levels.iter().map(Stored::view).collect(),
            Body::Kenlm(file) => {
                let parts = file.parts();
                parts
                    .probing
                    .into_iter()
                    .map(AnyLevel::Probing)
                    .chain(parts.trie.into_iter().map(AnyLevel::Trie))
                    .collect()
            }
        };
        Tables { levels }
    }

    pub(super) fn lexicon(&self) -> Lexicon<'_> {
        match &self.body {
            Body::Own(words, _) => Lexicon::Spelled(words.view()),
            Body::Kenlm(file) => Lexicon::Hashed(file.parts().words),
        }
    }

    pub(super) fn vocabulary(&self) -> Result<Vocabulary<'_>> {
        match &self.body {
            Body::Own(words, _) => Ok(words.view()),
            Body::Kenlm(file) => file.spellings(self.name()),
        }
    }

    /// The vocabulary in a form that can grow.
    pub(super) fn distinct_words(&self) -> Result<Interner> {
        let words = StoredWords::new(self.vocabulary()?).interner(&MARKERS);
        words.ok_or_else(|| self.container.damaged("its vocabulary is inconsistent"))
    }

    /// A hash of all that decides its scores.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut container = self.container.clone();
        if let Some(file) = self.kenlm_file() {
            container.add("kenlm", file.bytes.clone());
            container.add_tokenizer(&self.tokenizer);
        }
        container.fingerprint()
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> &str {
        &self.container.name
    }

    /// The flags that say how it prepares text, for messages.
    pub(super) fn preparation(&self) -> String {
        self.tokenizer.flags()
            + if self.boundaries() {
                ""
            } else {
                " --no-boundaries"
            }
    }

    /// Checks that the model is sound and has probabilities, without which it cannot be `what`.
    pub(super) fn require_probabilities(&self, what: &str) -> Result<()> {
        if !self.is_normalized() {
            let problem = format!(
                "stupid backoff gives scores, not probabilities, so this model cannot be {what}"
            );
            return Err(Error::unusable(self.name(), problem));
        }
        self.verify()
    }

    pub(crate) fn note_if_unnormalized(&self, job: &JobContext) {
        if !self.is_normalized() {
            job.warn(NOT_PROBABILITIES);
        }
    }

    /// Whether its numbers are probabilities. Those of stupid backoff are only scores.
    pub fn is_normalized(&self) -> bool {
        self.smoothing() != Some(Smoothing::Stupid)
    }

    /// Whether it is in the form that [`to_compact`](Self::to_compact) gives.
    pub fn is_compact(&self) -> bool {
        self.settings.layout == Layout::Compact
    }

    /// The score of a text, each line of which is a sentence. For many texts, use a [`Scorer`].
    pub fn score(&self, text: &str) -> Score {
        self.scorer(ScoreOptions::default()).score(text)
    }

    /// A scorer for one thread.
    pub fn scorer(&self, options: ScoreOptions) -> Scorer<'_> {
        Scorer::new(
            self.tables(),
            self.lexicon(),
            self.tokenizer(),
            self.boundaries(),
            options,
        )
    }

    /// What the model needs from a dataset that it scores.
    pub(crate) fn request(&self) -> Request<'_> {
        Request::new(
            &[Role::Text],
            self.settings
                .training
                .as_ref()
                .map(|training| &training.columns),
        )
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.settings.ngrams.len()
    }

    /// How many n-grams there are of each order, from 1 up.
    pub fn ngram_counts(&self) -> &[u64] {
        &self.settings.ngrams
    }

    /// The vocabulary: `<unk>`, `<s>`, `</s>`, and then the words, the most frequent first if we trained it.
    /// A KenLM file may lack them.
    pub fn words(&self) -> Result<impl ExactSizeIterator<Item = &str>> {
        let words = self.vocabulary()?;
        Ok((0..words.len() as u32).map(move |number| words.word(number)))
    }

    /// How many [`words`](Self::words) there are.
    pub fn vocabulary_size(&self) -> usize {
        self.tables().words()
    }

    /// How text is prepared.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// Whether sentences start with `<s>` and end with `</s>`.
    pub fn boundaries(&self) -> bool {
        self.settings.boundaries
    }

    /// The smoothing, unless the model is a mix or came from an ARPA file.
    pub fn smoothing(&self) -> Option<Smoothing> {
        self.settings
            .training
            .as_ref()
            .map(|training| training.smoothing)
    }

    /// How many sentences it was trained on, likewise.
    pub fn training_sentences(&self) -> Option<u64> {
        self.settings
            .training
            .as_ref()
            .map(|training| training.sentences)
    }

    /// How many tokens it was trained on, `</s>` among them, likewise.
    pub fn training_tokens(&self) -> Option<u64> {
        self.settings
            .training
            .as_ref()
            .map(|training| training.tokens)
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    pub fn verify(&self) -> Result<()> {
        self.container.verify()
    }
}
