//! A training text as word numbers.

use rayon::prelude::*;

use crate::input::{Columns, Dataset, Request, Role, Rows};
use crate::text::{END, Interner, MARKERS, Sentences, Tokenizer, merge};
use crate::{Error, Result};

pub(crate) struct Corpus {
    pub vocabulary: Interner,
    /// How often each word occurs; for `</s>`, the number of sentences.
    pub counts: Vec<u64>,
    /// Whole sentences, each followed by `</s>`.
    pub blocks: Vec<Vec<u32>>,
    pub columns: Columns,
}

/// One thread's view of the text, with word numbers of its own.
struct Share {
    thread: usize,
    words: Interner,
    counts: Vec<u64>,
    sentences: Sentences,
    numbers: Vec<u32>,
}

impl Corpus {
    pub fn read(dataset: &Dataset, tokenizer: &Tokenizer, keep_blank_lines: bool) -> Result<Self> {
        let start = |thread| Share {
            thread,
            words: Interner::new(&MARKERS),
            counts: Vec::new(),
            sentences: Sentences::default(),
            numbers: Vec::new(),
        };
        let mut blocks = Vec::new();
        let (shares, columns) = dataset.read(
            Request::new(&[Role::Text], None),
            start,
            |share, rows| Ok((share.thread, share.number(rows, tokenizer, keep_blank_lines)?)),
            |block| {
                blocks.push(block);
                Ok(())
            },
        )?;
        let merged =
            merge(shares.into_iter().map(|share| (share.words, share.counts)).collect(), MARKERS.len())?;
        if merged.counts.iter().sum::<u64>() == merged.counts[END as usize] {
            return Err(Error::Data(format!(
                "{}: there is no text to train on; it is empty or has only blank lines",
                dataset.name()
            )));
        }
        let renumber = |(thread, mut block): (usize, Vec<u32>)| {
            let numbers = &merged.renumbering[thread];
            block.iter_mut().for_each(|word| *word = numbers[*word as usize]);
            block
        };
        let blocks = blocks.into_par_iter().map(renumber).collect();
        Ok(Self { vocabulary: merged.vocabulary, counts: merged.counts, blocks, columns })
    }
}

impl Share {
    fn number(&mut self, rows: &Rows, tokenizer: &Tokenizer, keep_blank_lines: bool) -> Result<Vec<u32>> {
        self.sentences.clear();
        for (row, text) in rows.texts().enumerate() {
            if rows.place(row).number() <= 5 && text.trim() == "\\data\\" {
                let problem = "this looks like a model in ARPA format, not like text; to use it, see `lm score` and `lm convert`";
                return Err(Error::unusable(rows.file(), problem));
            }
            self.sentences.add(text, tokenizer, keep_blank_lines);
        }
        self.words.intern_all(&self.sentences.tokens, &mut self.numbers)?;
        let mut block = Vec::with_capacity(self.numbers.len() + self.sentences.len());
        for sentence in self.sentences.split(&self.numbers) {
            block.extend(sentence);
            block.push(END);
        }
        self.counts.resize(self.words.len(), 0);
        block.iter().for_each(|&word| self.counts[word as usize] += 1);
        Ok(block)
    }
}
