//! From texts to the training matrix. A word's character n-grams are found once, not in every text.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::matrix::{FEATURE_LIMIT, Feature, Matrix, Row};
use crate::classify::data::examples::Selection;
use crate::classify::features::extras::{Extras, shown};
use crate::classify::features::keys::{
    BLOCKS, MARKS, character_keys, phrase_keys, rarity, word_key,
};
use crate::classify::recipe::{Lengths, Recipe};
use crate::text::{ABSENT, Interner, Tokenizer, Tokens, merge};
use crate::{JobContext, Result};

/// With fewer rows than this, even a feature of one row is worth keeping.
const FEW_ROWS: usize = 1000;

struct Text {
    /// Its words' numbers, and then its extras'.
    tokens: Vec<u32>,
    words: usize,
}

/// Lists of keys, each key replaced by its number in the order of first appearance.
#[derive(Default)]
struct Numbered {
    keys: Vec<u64>,
    numbers: Vec<u32>,
    /// Where each list starts, and the last ends.
    starts: Vec<usize>,
}

impl Numbered {
    fn new(lists: usize, mut list: impl FnMut(usize, &mut Vec<u64>)) -> Self {
        let (mut all, mut known, mut keys) = (
            Self {
                starts: vec![0],
                ..Self::default()
            },
            HashMap::<u64, u32>::new(),
            Vec::new(),
        );
        for index in 0..lists {
            list(index, &mut keys);
            all.numbers.extend(keys.drain(..).map(|key| {
                *known.entry(key).or_insert_with(|| {
                    all.keys.push(key);
                    all.keys.len() as u32 - 1
                })
            }));
            all.starts.push(all.numbers.len());
        }
        all
    }

    fn list(&self, index: usize) -> &[u32] {
        &self.numbers[self.starts[index]..self.starts[index + 1]]
    }
}

/// All features that the texts have: first the words and extras, then the word n-grams, then the
/// character n-grams.
pub(crate) struct Extracted {
    words: Interner,
    word_keys: Vec<u64>,
    texts: Vec<Text>,
    ngrams: Lengths,
    /// A list for each text.
    phrases: Numbered,
    /// A list for each word.
    characters: Numbered,
}

/// One thread's means of counting a text's features.
struct Counter {
    counts: Vec<u16>,
    distinct_words: Vec<u32>,
    touched: Vec<u32>,
}

impl Counter {
    #[inline(always)]
    fn add(&mut self, features: &[u32], offset: usize) {
        let mut len = self.touched.len();
        self.touched.resize(len + features.len(), 0);
        for feature in features.iter().map(|&feature| feature + offset as u32) {
            let count = &mut self.counts[feature as usize];
            self.touched[len] = feature;
            len += usize::from(*count == 0);
            *count = count.saturating_add(1);
        }
        self.touched.truncate(len);
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, u32)> {
        self.touched.drain(..).map(|feature| {
            (
                feature,
                std::mem::take(&mut self.counts[feature as usize]).into(),
            )
        })
    }
}

impl Extracted {
    pub fn new(
        rows: &Selection<'_>,
        recipe: &Recipe,
        tokenizer: &Tokenizer,
        job: &JobContext,
    ) -> Result<Self> {
        job.stage("tokenising", Some(rows.len() as u64));
        let (words, texts) = tokenize(rows, &Extras::new(recipe)?, tokenizer, job)?;
        let (spellings, ngrams) = (words.view(), recipe.ngrams);
        let word_keys: Vec<u64> = spellings.iter().map(word_key).collect();
        let (mut marked, mut characters) = (Vec::new(), Vec::new());
        let (phrases, characters) = rayon::join(
            || {
                Numbered::new(texts.len(), |text, keys| {
                    texts[text].mark(&word_keys, &mut marked);
                    phrase_keys(&marked, ngrams, |_, _, key| keys.push(key));
                })
            },
            || {
                Numbered::new(words.len(), |word, keys| {
                    character_keys(
                        spellings.spelling(word as u32),
                        recipe.char_ngrams,
                        &mut characters,
                        keys,
                    )
                })
            },
        );
        Ok(Self {
            words,
            word_keys,
            texts,
            ngrams,
            phrases,
            characters,
        })
    }

    fn len(&self) -> usize {
        self.words.len() + self.phrases.keys.len() + self.characters.keys.len()
    }

    /// Adds one block of a text to `out`, with counts. The blocks must be asked for in order.
    #[inline(always)]
    fn block(&self, text: usize, block: usize, counter: &mut Counter, out: &mut Vec<(u32, u32)>) {
        let (words, extras) = self.texts[text].tokens.split_at(self.texts[text].words);
        match block {
            0 => {
                counter.add(words, 0);
                counter.distinct_words.clone_from(&counter.touched);
                if !self.ngrams.has(1) {
                    counter.drain().for_each(drop);
                }
                counter.add(self.phrases.list(text), self.words.len());
                return out.extend(counter.drain().map(|(feature, _)| (feature, 1)));
            }
            1 => {
                for at in 0..counter.distinct_words.len() {
                    counter.add(
                        self.characters.list(counter.distinct_words[at] as usize),
                        self.words.len() + self.phrases.keys.len(),
                    );
                }
            }
            _ => counter.add(extras, 0),
        }
        out.extend(counter.drain());
    }

    pub fn matrix(&self, job: &JobContext) -> Result<Matrix> {
        job.stage("counting", Some(2 * self.texts.len() as u64));
        let jobs = || {
            (0..self.texts.len())
                .step_by(64)
                .map(|first| first..self.texts.len().min(first + 64))
        };
        let counter = || Counter {
            counts: vec![0; self.len()],
            distinct_words: Vec::new(),
            touched: Vec::new(),
        };
        let (_, states) = job.map(
            jobs(),
            || (counter(), Vec::new(), vec![0u32; self.len()]),
            |(counter, pairs, documents), texts| {
                job.advance(texts.len());
                for text in texts {
                    (0..BLOCKS).for_each(|block| self.block(text, block, counter, pairs));
                    pairs
                        .drain(..)
                        .for_each(|(feature, _)| documents[feature as usize] += 1);
                }
            },
        )?;
        let least_documents = if self.texts.len() < FEW_ROWS { 1 } else { 2 };
        let keys = self
            .word_keys
            .iter()
            .chain(&self.phrases.keys)
            .chain(&self.characters.keys);
        let counted = (0..).zip(keys).map(|(origin, &key)| {
            (
                origin,
                key,
                states.iter().map(|state| state.2[origin as usize]).sum(),
            )
        });
        let mut features: Vec<Feature> = counted
            .filter(|&(_, _, documents)| documents >= least_documents)
            .map(|(origin, key, documents)| Feature {
                key,
                documents,
                rarity: rarity(documents, self.texts.len()),
                origin,
            })
            .collect();
        features.par_sort_by_key(|feature| Reverse(feature.documents));
        features.truncate(FEATURE_LIMIT);

        let mut numbers = vec![ABSENT; self.len()];
        (0..)
            .zip(&features)
            .for_each(|(number, feature)| numbers[feature.origin as usize] = number);
        let rarities: Vec<u8> = features.iter().map(|feature| feature.rarity).collect();
        let (rows, _) = job.map(
            jobs(),
            || (counter(), Vec::new(), Vec::new()),
            |(counter, buffer, pairs), texts| {
                job.advance(texts.len());
                let row = |text| {
                    let block = |block, pairs: &mut Vec<(u32, u32)>| {
                        self.block(text, block, counter, pairs);
                        pairs
                            .iter_mut()
                            .for_each(|pair| pair.0 = numbers[pair.0 as usize]);
                    };
                    Row::new(&rarities, buffer, block, pairs)
                };
                texts.map(row).collect::<Vec<_>>()
            },
        )?;
        Ok(Matrix {
            features,
            rows: rows.into_iter().flatten().collect(),
            least_documents,
        })
    }

    /// Whether a feature is made of whole words.
    pub fn has_name(&self, feature: &Feature) -> bool {
        (feature.origin as usize) < self.words.len() + self.phrases.keys.len()
    }

    /// The names of such features.
    pub fn names(&self, features: impl Iterator<Item = Feature>) -> HashMap<u64, String> {
        let (words, mut names, mut phrases) = (self.words.view(), HashMap::new(), Vec::new());
        for feature in features {
            match (feature.origin as usize).checked_sub(self.words.len()) {
                None => drop(names.insert(feature.key, shown(words.spelling(feature.origin)))),
                Some(phrase) => phrases.push((Reverse(phrase as u32), feature.key)),
            }
        }
        // Phrases are numbered as they first appear, so one pass finds a text for each.
        phrases.sort_unstable();
        let mut marked = Vec::new();
        for (index, text) in self.texts.iter().enumerate() {
            let newest = self.phrases.list(index).iter().copied().max();
            while let Some((_, wanted)) = phrases.pop_if(|(phrase, _)| Some(phrase.0) <= newest) {
                let word = |at: usize| {
                    if at == 0 {
                        "<s>"
                    } else {
                        text.tokens[..text.words]
                            .get(at - 1)
                            .map_or("</s>", |&word| words.word(word))
                    }
                };
                text.mark(&self.word_keys, &mut marked);
                phrase_keys(&marked, self.ngrams, |first, length, key| {
                    names.extend((key == wanted).then(|| {
                        (
                            key,
                            (first..first + length)
                                .map(word)
                                .collect::<Vec<_>>()
                                .join(" "),
                        )
                    }));
                });
            }
        }
        names
    }
}

impl Text {
    fn mark(&self, word_keys: &[u64], marked: &mut Vec<u64>) {
        marked.clear();
        marked.push(MARKS[0]);
        marked.extend(
            self.tokens[..self.words]
                .iter()
                .map(|&word| word_keys[word as usize]),
        );
        marked.push(MARKS[1]);
    }
}

fn tokenize(
    rows: &Selection<'_>,
    extras: &Extras,
    tokenizer: &Tokenizer,
    job: &JobContext,
) -> Result<(Interner, Vec<Text>)> {
    let work = |(thread, (words, counts), tokens): &mut (usize, (Interner, Vec<u64>), Tokens),
                first: usize| {
        let text = |row: usize| {
            tokens.clear();
            tokenizer.append(rows.document(row).text, tokens);
            let mut text = Text {
                words: tokens.len(),
                tokens: Vec::with_capacity(tokens.len()),
            };
            extras.append(rows.document(row), tokens);
            words.intern_all(tokens, &mut text.tokens)?;
            counts.resize(words.len(), 0);
            text.tokens
                .iter()
                .for_each(|&word| counts[word as usize] += 1);
            Ok((*thread, text))
        };
        (first..rows.len().min(first + 256))
            .map(text)
            .collect::<Result<Vec<_>>>()
    };
    let mut texts = Vec::with_capacity(rows.len());
    let start = |thread| (thread, (Interner::new(&[]), Vec::new()), Tokens::default());
    let states = job.in_order((0..rows.len()).step_by(256).map(Ok), start, work, |block| {
        job.advance(block.len());
        texts.extend(block);
        Ok(())
    })?;
    let merged = merge(states.into_iter().map(|state| state.1).collect(), 0)?;
    let renumber = |(thread, mut text): (usize, Text)| {
        text.tokens
            .iter_mut()
            .for_each(|word| *word = merged.renumbering[thread][*word as usize]);
        text
    };
    let texts = texts.into_par_iter().map(renumber).collect();
    Ok((merged.vocabulary, texts))
}
