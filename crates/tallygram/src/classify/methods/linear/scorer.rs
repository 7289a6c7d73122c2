//! Scores text with a stored linear model. A block's norm is linear in its counts, so all that a word
//! brings folds into one row, which is kept for the next text that has the word.

use multiversion::multiversion;

use super::learned::Summary;
use super::table::{StoredTable, Table, WEIGHT_UNIT};
use crate::Result;
use crate::classify::data::classes::Classes;
use crate::classify::data::examples::Document;
use crate::classify::features::extras::{Extras, shown};
use crate::classify::features::keys::{
    BLOCKS, MARKS, block_scales, character_keys, phrase_keys, word_key,
};
use crate::classify::methods::engine::{Engine, Weigher};
use crate::classify::predict::explanation::Shares;
use crate::classify::recipe::{Lengths, Recipe};
use crate::machine::vector::prefetch;
use crate::store::Container;
use crate::text::{Tokenizer, Tokens};

/// The room for each thread's folded rows.
const CACHE_BYTES: usize = 6 << 20;

/// How many columns of weights these classes need.
pub(crate) fn columns(classes: &Classes) -> usize {
    if classes.len() == 2 && !classes.multi_label {
        1
    } else {
        classes.len()
    }
}

#[derive(Debug)]
pub(crate) struct Linear {
    table: StoredTable,
    summary: Summary,
    classes: usize,
    ngrams: Lengths,
    char_ngrams: Lengths,
    extras: Extras,
}

impl Linear {
    pub fn load(container: &Container, recipe: &Recipe, classes: &Classes) -> Result<Self> {
        let (table, summary): (_, Summary) = (
            StoredTable::load(container)?,
            container.description("linear")?,
        );
        if [table.shape.columns, summary.per_feature.len()] != [columns(classes); 2] {
            return Err(container.damaged("its sections do not fit together"));
        }
        let Recipe {
            ngrams,
            char_ngrams,
            ..
        } = *recipe;
        Ok(Self {
            table,
            summary,
            classes: classes.len(),
            ngrams,
            char_ngrams,
            extras: Extras::new(recipe)?,
        })
    }

    /// What a block's `sum` gives a class, before it is scaled. Two classes share one column.
    #[inline(always)]
    fn evidence(&self, sum: &[f32], class: usize) -> f64 {
        let (column, sign) = if self.table.shape.columns < self.classes {
            (0, 0.5 - class as f32)
        } else {
            (class, 1.0)
        };
        f64::from(
            sign * (sum[column] * WEIGHT_UNIT
                + sum[sum.len() - 1] * self.summary.per_feature[column]),
        )
    }
}

impl Engine for Linear {
    fn weigher<'a>(&'a self, tokenizer: &'a Tokenizer) -> Box<dyn Weigher + 'a> {
        let table = self.table.view();
        let lines = (CACHE_BYTES / (8 * table.width() + 8))
            .min(self.table.shape.features)
            .max(1);
        let (cached, folded, sums) = (
            vec![0; lines],
            vec![0.0; lines * 2 * table.width()],
            vec![0.0; BLOCKS * table.width()],
        );
        Box::new(Scorer {
            model: self,
            table,
            tokenizer,
            cached,
            folded,
            sums,
            scratch: Scratch::default(),
        })
    }

    fn features(&self) -> usize {
        self.table.shape.features
    }

    fn strongest(&self) -> Vec<Vec<String>> {
        self.summary.strongest.clone()
    }
}

struct Scorer<'a> {
    model: &'a Linear,
    table: Table<'a>,
    tokenizer: &'a Tokenizer,
    /// The key of the word in each line of the cache.
    cached: Vec<u64>,
    /// For each line, its word's sums in the first two blocks.
    folded: Vec<f32>,
    /// The text's, block after block.
    sums: Vec<f32>,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    tokens: Tokens,
    marked: Vec<u64>,
    seen: Seen,
    /// Keys, and then their slots.
    keys: Vec<u64>,
    /// Where the text's distinct words first stand.
    distinct: Vec<usize>,
    /// For each word that is not cached: its key, and where its features' keys end.
    missed: Vec<(u64, usize)>,
    characters: Vec<u32>,
}

/// The keys met in one text.
#[derive(Default)]
struct Seen(Vec<u64>);

impl Seen {
    fn reset(&mut self, most: usize) {
        self.0.clear();
        self.0.resize((4 * most).next_power_of_two(), 0);
    }

    /// Returns whether `key` is new.
    #[inline(always)]
    fn insert(&mut self, key: u64) -> bool {
        let (mut at, mask) = (key as usize, self.0.len() - 1);
        while (self.0[at & mask] != 0) & (self.0[at & mask] != key) {
            at = at.wrapping_add(1);
        }
        std::mem::replace(&mut self.0[at & mask], key) == 0
    }
}

/// Fills the scorer's `sums`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn sum_up(scorer: &mut Scorer<'_>, document: Document<'_>) {
    let Scorer {
        model,
        table,
        tokenizer,
        cached,
        folded,
        sums,
        scratch,
    } = scorer;
    let Scratch {
        tokens,
        marked,
        seen,
        keys,
        distinct,
        missed,
        characters,
    } = scratch;
    let (width, lines) = (table.width(), cached.len() as u64);
    let line_of = |key: u64| (((key >> 32) * lines) >> 32) as usize;
    tokens.clear();
    tokenizer.append(document.text, tokens);
    marked.clear();
    marked.push(MARKS[0]);
    marked.extend(tokens.iter().map(word_key));
    marked.push(MARKS[1]);
    let words = tokens.len();
    model.extras.append(document, tokens);

    seen.reset(marked.len() * model.ngrams.1.max(1));
    distinct.clear();
    distinct.resize(words, 0);
    let mut len = 0;
    for (at, &key) in marked[1..=words].iter().enumerate() {
        prefetch(cached, line_of(key));
        prefetch(folded, line_of(key) * 2 * width);
        distinct[len] = at;
        len += usize::from(seen.insert(key));
    }
    keys.clear();
    phrase_keys(marked, model.ngrams, |_, _, key| {
        keys.extend(seen.insert(key).then_some(key))
    });
    let phrases = keys.len();
    keys.extend((words..tokens.len()).map(|at| word_key(tokens.get(at))));
    let mut start = keys.len();

    sums.fill(0.0);
    let add =
        |sums: &mut [f32], row: &[f32]| sums.iter_mut().zip(row).for_each(|(sum, own)| *sum += own);
    for &at in &distinct[..len] {
        let (key, line) = (marked[at + 1], line_of(marked[at + 1]));
        if cached[line] == key {
            add(sums, &folded[line * 2 * width..][..2 * width]);
        } else {
            keys.push(key);
            character_keys(tokens.get(at), model.char_ngrams, characters, keys);
            missed.push((key, keys.len()));
        }
    }
    table.find_all(keys);
    table.add(&keys[..phrases], &mut sums[..width]);
    table.add(&keys[phrases..start], &mut sums[2 * width..]);
    for (key, end) in missed.drain(..) {
        let row = &mut folded[line_of(key) * 2 * width..][..2 * width];
        row.fill(0.0);
        table.add(&keys[start..=start], &mut row[..width]);
        table.add(&keys[start + 1..end], &mut row[width..]);
        add(sums, row);
        (cached[line_of(key)], start) = (key, end);
    }
}

impl Scorer<'_> {
    fn scales(&self) -> [f64; BLOCKS] {
        let width = self.table.width();
        block_scales(std::array::from_fn(|block| {
            self.sums[(block + 1) * width - 2]
        }))
        .map(f64::from)
    }
}

impl Weigher for Scorer<'_> {
    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize {
        sum_up(self, document);
        let mut known = 0;
        for (sum, scale) in self
            .sums
            .chunks(self.table.width())
            .zip(self.scales())
            .filter(|&(_, scale)| scale > 0.0)
        {
            scores
                .iter_mut()
                .enumerate()
                .for_each(|(class, score)| *score += scale * self.model.evidence(sum, class));
            known += sum[sum.len() - 1] as usize;
        }
        known
    }

    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares {
        sum_up(self, document);
        let (model, table, scales) = (self.model, self.table, self.scales());
        let Scratch {
            tokens,
            marked,
            seen,
            characters,
            ..
        } = &mut self.scratch;
        let share = |block: usize, mut keys: Vec<u64>| {
            let mut sum = vec![0.0; table.width()];
            table.find_all(&mut keys);
            table.add(&keys, &mut sum);
            scales[block] * model.evidence(&sum, class)
        };
        let (mut shares, words) = (Shares::default(), marked.len() - MARKS.len());
        seen.reset(marked.len() * model.ngrams.1.max(1));
        for (at, token) in tokens.iter().enumerate() {
            let mut own = 0.0;
            if at >= words {
                own = share(2, vec![word_key(token)]);
            } else if seen.insert(word_key(token)) {
                let mut keys = Vec::new();
                character_keys(token, model.char_ngrams, characters, &mut keys);
                own = share(0, vec![word_key(token)]) + share(1, keys);
            }
            shares.add(shown(token), 1, own);
        }
        phrase_keys(marked, model.ngrams, |first, length, key| {
            let parts = first.max(1) - 1..(first + length - 1).min(words);
            let part = if seen.insert(key) {
                share(0, vec![key]) / parts.len() as f64
            } else {
                0.0
            };
            for at in parts {
                shares.add(shown(tokens.get(at)), 0, part);
            }
        });
        shares
    }
}
