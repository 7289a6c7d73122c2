//! A training text as word numbers.

use std::sync::Arc;

use rayon::prelude::*;

use crate::input::{Columns, Dataset, Request, Role, Rows};
use crate::machine::budget::{Budget, Spool};
use crate::text::{END, Interner, MARKERS, Sentences, Tokenizer, merge};
use crate::{Error, JobContext, Result};

/// About how many tokens [`Corpus::blocks`] gives at a time.
const BLOCK: usize = 1 << 16;

#[derive(Clone)]
pub(crate) struct Corpus {
    pub vocabulary: Arc<Interner>,
    /// How often each word occurs; for `</s>`, the number of sentences.
    pub counts: Vec<u64>,
    /// Whole sentences in no fixed order, each followed by `</s>`.
    parts: Arc<Vec<Spool<u32>>>,
    pub columns: Columns,
}

pub(crate) struct Reading<'a> {
    pub tokenizer: &'a Tokenizer,
    pub keep_blank_lines: bool,
    pub skip_markers: bool,
    /// With this, every other word is the unknown one.
    pub closed_vocabulary: Option<Vec<String>>,
    pub budget: &'a Budget,
}

/// One thread's view of the text, with word numbers of its own.
struct Share {
    words: Interner,
    counts: Vec<u64>,
    tokens: Spool<u32>,
    sentences: Sentences,
    numbers: Vec<u32>,
    block: Vec<u32>,
}

impl Corpus {
    pub fn read(dataset: &Dataset, reading: &Reading<'_>, job: &JobContext) -> Result<Self> {
        let mut words = Interner::new(&MARKERS);
        for word in reading.closed_vocabulary.iter().flatten() {
            words.intern(word.as_bytes())?;
        }
        let start = |_| Share {
            words: words.clone(),
            counts: Vec::new(),
            tokens: Spool::new(reading.budget),
            sentences: Sentences::default(),
            numbers: Vec::new(),
            block: Vec::new(),
        };
        let request = Request::new(&[Role::Text], None);
        let (shares, columns) = dataset.read(
            job,
            request,
            start,
            |share, rows| share.add(rows, reading),
            Ok,
        )?;
        let (vocabularies, mut parts): (_, Vec<_>) = shares
            .into_iter()
            .map(|share| ((share.words, share.counts), share.tokens))
            .unzip();
        let merged = merge(vocabularies, MARKERS.len())?;
        for (tokens, numbers) in parts.iter_mut().zip(&merged.renumbering) {
            let renumber = |block: &mut [u32]| {
                block
                    .iter_mut()
                    .for_each(|word| *word = numbers[*word as usize])
            };
            tokens.par_chunks_mut(BLOCK).for_each(renumber);
        }
        let vocabulary = Arc::new(merged.vocabulary);
        Ok(Self {
            vocabulary,
            counts: merged.counts,
            parts: Arc::new(parts),
            columns,
        })
    }

    /// All tokens, in runs of whole sentences.
    pub(super) fn blocks(&self) -> impl Iterator<Item = &[u32]> {
        self.parts.iter().flat_map(|part| {
            let mut rest = &part[..];
            std::iter::from_fn(move || {
                let end = rest.iter().skip(BLOCK).position(|&word| word == END);
                rest.split_off(..end.map_or(rest.len(), |at| BLOCK + at + 1))
                    .filter(|block| !block.is_empty())
            })
        })
    }
}

impl Share {
    fn add(&mut self, rows: &Rows, reading: &Reading<'_>) -> Result<()> {
        self.sentences.clear();
        for (row, text) in rows.texts().enumerate() {
            if rows.place(row).number() <= 5 && text.trim() == "\\data\\" {
                let problem = "this looks like a model in ARPA format, not like text; see `lm score`, `lm mix` and `lm convert`";
                return Err(Error::unusable(rows.file(), problem));
            }
            self.sentences
                .add(text, reading.tokenizer, reading.keep_blank_lines);
        }
        match reading.closed_vocabulary {
            Some(_) => self
                .words
                .view()
                .find_all(&self.sentences.tokens, &mut self.numbers),
            None => self
                .words
                .intern_all(&self.sentences.tokens, &mut self.numbers)?,
        }
        self.sentences
            .terminated(&self.numbers, reading.skip_markers, &mut self.block);
        self.counts.resize(self.words.len(), 0);
        self.block
            .iter()
            .for_each(|&word| self.counts[word as usize] += 1);
        self.tokens.extend_from_slice(&self.block)
    }
}
