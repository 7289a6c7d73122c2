//! A finished language model.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::options::{
    MAX_ORDER, OutputFormat, SaveOptions, ScoreOptions, Smoothing, TrainOptions, default_tokenizer,
};
use super::scorer::{Score, Scorer};
use super::table::{Built, Leaf, Node, Tables};
use super::{arpa, assemble::assemble, estimate::estimate};
use crate::count::Corpus;
use crate::file::extension;
use crate::input::{Chunks, Columns, Dataset, Request, Role, Rows};
use crate::store::{Container, Kind, Section, StoredWords};
use crate::text::{END, MARKERS, Tokenizer, Vocabulary};
use crate::{Error, Monitor, Result};

/// An n-gram model with backoff. It is immutable, cheap to clone, and can be shared among threads.
#[derive(Clone, Debug)]
pub struct LanguageModel {
    container: Container,
    settings: Settings,
    words: StoredWords,
    nodes: Vec<Section<Node>>,
    leaves: Option<Section<Leaf>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Settings {
    layout: Layout,
    ngrams: Vec<u64>,
    tokenizer: Tokenizer,
    boundaries: bool,
    /// Unknown for a model from an ARPA file.
    training: Option<Training>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Layout {
    Blocks,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Training {
    smoothing: Smoothing,
    columns: Columns,
    sentences: u64,
    tokens: u64,
}

impl LanguageModel {
    /// Estimates a model from the text of `dataset`, each line of which is a sentence.
    pub fn train(dataset: &Dataset, options: &TrainOptions) -> Result<Self> {
        if !(1..=MAX_ORDER).contains(&options.order) {
            return Err(Error::Setting(format!(
                "the order must be from 1 to {MAX_ORDER}, not {}",
                options.order
            )));
        }
        let mut corpus = Corpus::read(dataset, &options.tokenizer, options.keep_blank_lines)?;
        let built = estimate(&mut corpus, options, dataset.monitor())?;
        let sentences = corpus.counts[END as usize];
        let tokens = corpus.counts.iter().sum::<u64>() - if options.boundaries { 0 } else { sentences };
        let training = Training { smoothing: options.smoothing, columns: corpus.columns, sentences, tokens };
        Self::of_tables(
            built,
            corpus.vocabulary.view(),
            options.tokenizer.clone(),
            options.boundaries,
            Some(training),
        )
    }

    fn of_tables(
        built: Built,
        words: Vocabulary<'_>,
        tokenizer: Tokenizer,
        boundaries: bool,
        training: Option<Training>,
    ) -> Result<Self> {
        let mut container = Container::new(Kind::LanguageModel);
        container.describe(
            "settings",
            &Settings { layout: Layout::Blocks, ngrams: built.ngrams, tokenizer, boundaries, training },
        );
        StoredWords::store(words, &mut container);
        let sections = built.nodes.into_iter().map(|nodes| Section::new(nodes).into_bytes());
        let sections = sections.chain(built.leaves.map(|leaves| Section::new(leaves).into_bytes()));
        (1..).zip(sections).for_each(|(order, section)| container.add(format!("ngrams.{order}"), section));
        Self::of_container(container)
    }

    pub(crate) fn of_container(container: Container) -> Result<Self> {
        let settings: Settings = container.description("settings")?;
        let words = StoredWords::load(&container)?;
        let (order, name) = (settings.ngrams.len(), |order: usize| format!("ngrams.{order}"));
        let nodes = (1..order.clamp(2, MAX_ORDER))
            .map(|order| container.section(&name(order)))
            .collect::<Result<Vec<_>>>()?;
        let leaves = (order > 1).then(|| container.section(&name(order))).transpose()?;
        if !(1..=MAX_ORDER).contains(&order)
            || nodes[0].len() != words.view().len()
            || words.view().len() < MARKERS.len()
        {
            return Err(container.damaged("its sections do not fit together"));
        }
        Ok(Self { container, settings, words, nodes, leaves })
    }

    /// `None` if the stream is no ARPA file.
    pub(crate) fn of_arpa(chunks: Chunks, tokenizer: Tokenizer, monitor: &Monitor) -> Result<Option<Self>> {
        let Some((words, lists)) = arpa::read(chunks, monitor)? else { return Ok(None) };
        Self::of_tables(assemble(lists, monitor)?, words.view(), tokenizer, true, None).map(Some)
    }

    /// Writes the model, whole or not at all, in the format and compression that the name implies.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, &SaveOptions::default())
    }

    /// [`save`](Self::save) with settings.
    pub fn save_with(&self, path: impl AsRef<Path>, options: &SaveOptions) -> Result<()> {
        let (path, monitor) = (path.as_ref(), &options.monitor);
        if !options.format.map_or(extension(path) == "arpa", |format| format == OutputFormat::Arpa) {
            return self.container.save(path, monitor);
        }
        let tokenizer = self.tokenizer();
        if *tokenizer != default_tokenizer() || !self.boundaries() {
            let boundaries = if self.boundaries() { "" } else { " --no-boundaries" };
            let flags =
                format!("--tokenizer {} --case {}{boundaries}", tokenizer.splitting(), tokenizer.case());
            monitor.note(format!("an ARPA file cannot store how text is prepared; score with {flags}"));
        }
        self.verify()?;
        let damaged = || self.container.damaged("its tables do not hold the n-grams that its metadata lists");
        arpa::write(path, &self.tables(), self.words.view(), self.ngram_counts(), damaged, monitor)
    }

    fn tables(&self) -> Tables<'_> {
        Tables { nodes: self.nodes.iter().map(|nodes| &**nodes).collect(), leaves: self.leaves.as_deref() }
    }

    /// The score of a text, each line of which is a sentence. For many texts, use a [`Scorer`].
    pub fn score(&self, text: &str) -> Score {
        self.scorer(ScoreOptions::default()).score(text)
    }

    /// A scorer for one thread.
    pub fn scorer(&self, options: ScoreOptions) -> Scorer<'_> {
        Scorer::new(self.tables(), self.words.view(), self.tokenizer(), self.boundaries(), options)
    }

    /// Scores every row of `dataset` on all threads, and hands the scores to `consume` in order, a
    /// block at a time.
    pub fn score_rows(
        &self,
        dataset: &Dataset,
        options: ScoreOptions,
        mut consume: impl FnMut(&[Score]) -> Result<()> + Send,
    ) -> Result<()> {
        let work = |scorer: &mut Scorer<'_>, rows: &Rows| Ok(scorer.score_batch(rows.texts()));
        dataset.read(self.request(), |_| self.scorer(options), work, |scores| consume(&scores)).map(drop)
    }

    /// What the model needs from a dataset that it scores.
    pub(crate) fn request(&self) -> Request<'_> {
        Request::new(&[Role::Text], self.settings.training.as_ref().map(|training| &training.columns))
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
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        let words = self.words.view();
        (0..words.len() as u32).map(move |number| words.word(number))
    }

    /// How text is prepared.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.settings.tokenizer
    }

    /// Whether sentences start with `<s>` and end with `</s>`.
    pub fn boundaries(&self) -> bool {
        self.settings.boundaries
    }

    /// The smoothing, unless the model came from an ARPA file.
    pub fn smoothing(&self) -> Option<Smoothing> {
        self.settings.training.as_ref().map(|training| training.smoothing)
    }

    /// How many sentences it was trained on, likewise.
    pub fn training_sentences(&self) -> Option<u64> {
        self.settings.training.as_ref().map(|training| training.sentences)
    }

    /// How many tokens it was trained on, `</s>` among them, likewise.
    pub fn training_tokens(&self) -> Option<u64> {
        self.settings.training.as_ref().map(|training| training.tokens)
    }

    /// Checks every byte of the file against its checksums. Opening does so only up to 64 MB.
    pub fn verify(&self) -> Result<()> {
        self.container.verify()
    }
}
