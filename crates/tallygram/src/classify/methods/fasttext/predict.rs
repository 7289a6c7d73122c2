//! fastText's prediction: the mean of a text's rows, through the output layer. All that a word
//! brings is summed once, and kept for the next text that has the word.

use multiversion::multiversion;
use xxhash_rust::xxh3::xxh3_64;

use super::file::{FastText, Loss};
use crate::classify::calibrate::head::sigmoid;
use crate::classify::data::examples::Document;
use crate::classify::methods::engine::{Engine, Weigher};
use crate::classify::predict::explanation::Shares;
use crate::machine::vector::prefetch;
use crate::text::{Tokenizer, Tokens};

const CACHE_BYTES: usize = 8 << 20;
const END: &[u8] = b"</s>";
/// What fastText adds to a probability before it takes the logarithm.
const OFFSET: f64 = 1e-5;
/// The score of a label that has no probability to speak of.
const NOTHING: f64 = -1000.0;

/// What is known of the word in one line of the cache.
#[derive(Clone, Copy, Default)]
struct Line {
    key: u64,
    hash: u32,
    /// How many rows its sum has; `u32::MAX` for a label, which is passed over.
    rows: u32,
}

struct Buffers<'a> {
    model: &'a FastText,
    tokenizer: &'a Tokenizer,
    tokens: Tokens,
    lines: Vec<Line>,
    sums: Vec<f32>,
    hidden: Vec<f32>,
    keys: Vec<u64>,
    hashes: Vec<u32>,
    rows: Vec<usize>,
    wrapped: Vec<u8>,
    branches: Vec<(usize, f64)>,
}

/// One step of FNV-1a, with the byte sign-extended as fastText's `char` is.
#[inline(always)]
fn fnv(hash: u32, byte: u8) -> u32 {
    (hash ^ byte as i8 as u32).wrapping_mul(16_777_619)
}

const FNV_START: u32 = 2_166_136_261;

impl FastText {
    #[inline(always)]
    fn push_bucket(&self, bucket: u32, rows: &mut Vec<usize>) {
        let row = self
            .pruned
            .as_ref()
            .map_or(Some(bucket), |pruned| pruned.get(&bucket).copied());
        rows.extend(row.map(|row| self.words + row as usize));
    }

    /// Leaves a token's rows in `rows`, and returns false if it is a label.
    #[inline(always)]
    fn rows_of(&self, token: &[u8], wrapped: &mut Vec<u8>, rows: &mut Vec<usize>) -> bool {
        rows.clear();
        match self.entries.view().find(token) {
            Some(word) if (word as usize) < self.words => rows.push(word as usize),
            None if !token.starts_with(b"__label__") => {}
            _ => return false,
        }
        let ([shortest, longest], starts_character) =
            (self.char_ngrams, |byte: &u8| byte & 0xC0 != 0x80);
        wrapped.clear();
        if longest > 0 && token != END {
            wrapped.extend(b"<".iter().chain(token).chain(b">"));
        }
        for first in (0..wrapped.len()).filter(|&first| starts_character(&wrapped[first])) {
            let (mut hash, mut length) = (FNV_START, 0);
            for at in first..wrapped.len() {
                hash = fnv(hash, wrapped[at]);
                if wrapped.get(at + 1).is_none_or(starts_character) {
                    length += 1;
                    let is_lone_mark = length == 1 && (first == 0 || at + 1 == wrapped.len());
                    if length >= shortest && !is_lone_mark {
                        self.push_bucket(hash % self.buckets, rows);
                    }
                    if length == longest {
                        break;
                    }
                }
            }
        }
        true
    }

    #[inline(always)]
    fn add_rows(&self, rows: &[usize], sum: &mut [f32]) {
        if self.decoded.is_empty() {
            let file = &*self.bytes;
            for rows in rows.chunks(16) {
                rows.iter().for_each(|&row| self.input.prefetch(file, row));
                rows.iter().for_each(|&row| self.input.add(file, row, sum));
            }
        } else {
            for &row in rows {
                let row = &self.decoded[row * sum.len()..];
                sum.iter_mut()
                    .zip(row)
                    .for_each(|(sum, value)| *sum += value);
            }
        }
    }

    #[inline(always)]
    fn logit(&self, row: usize, hidden: &[f32]) -> f64 {
        let logit = self.output[row * hidden.len()..]
            .iter()
            .zip(hidden)
            .map(|(weight, value)| weight * value)
            .sum::<f32>();
        // Only a damaged file has no number here.
        if logit.is_finite() { logit.into() } else { 0.0 }
    }
}

/// Leaves the sum of the text's rows in `hidden`, and returns how many they are.
#[multiversion(targets("x86_64+avx2"))]
fn sum_up(buffers: &mut Buffers<'_>, text: &str) -> usize {
    let Buffers {
        model,
        tokenizer,
        tokens,
        lines,
        sums,
        hidden,
        keys,
        hashes,
        rows,
        wrapped,
        ..
    } = buffers;
    let (width, mut count, size) = (hidden.len(), 0, lines.len() as u64);
    let line_of = |key: u64| (((key >> 32) * size) >> 32) as usize;
    tokens.clear();
    tokenizer.append(text, tokens);
    let words = tokens
        .iter()
        .position(|token| token == END)
        .unwrap_or(tokens.len());
    tokens.truncate(words);
    tokens.push(END);
    keys.clear();
    keys.extend(tokens.iter().map(xxh3_64).inspect(|&key| {
        prefetch(lines, line_of(key));
        prefetch(sums, line_of(key) * width);
    }));
    hidden.fill(0.0);
    hashes.clear();
    for (token, &key) in tokens.iter().zip(&*keys) {
        let (line, sum) = (
            &mut lines[line_of(key)],
            &mut sums[line_of(key) * width..][..width],
        );
        if line.key != key {
            let is_word = model.rows_of(token, wrapped, rows);
            sum.fill(0.0);
            model.add_rows(rows, sum);
            *line = Line {
                key,
                hash: token.iter().copied().fold(FNV_START, fnv),
                rows: if is_word { rows.len() as u32 } else { u32::MAX },
            };
        }
        if line.rows != u32::MAX {
            hidden
                .iter_mut()
                .zip(sum)
                .for_each(|(hidden, own)| *hidden += *own);
            hashes.push(line.hash);
            count += line.rows as usize;
        }
    }
    rows.clear();
    for first in 0..if model.word_ngrams > 1 {
        hashes.len()
    } else {
        0
    } {
        let mut hash = hashes[first] as i32 as u64;
        for &next in hashes[first + 1..].iter().take(model.word_ngrams - 1) {
            hash = hash
                .wrapping_mul(116_049_371)
                .wrapping_add(next as i32 as u64);
            model.push_bucket((hash % u64::from(model.buckets)) as u32, rows);
        }
    }
    model.add_rows(rows, hidden);
    count + rows.len()
}

impl Buffers<'_> {
    /// The logarithm of each label's probability.
    fn output(&mut self, scores: &mut [f64]) {
        let (model, hidden) = (self.model, &self.hidden);
        let offset = if model.is_imitated { OFFSET } else { 0.0 };
        let logarithm = |probability: f64| (probability + offset).ln().max(NOTHING);
        match &model.loss {
            Loss::Softmax => {
                scores
                    .iter_mut()
                    .enumerate()
                    .for_each(|(label, score)| *score = model.logit(label, hidden));
                let best = scores.iter().copied().fold(f64::MIN, f64::max);
                scores
                    .iter_mut()
                    .for_each(|score| *score = (*score - best).exp());
                let sum: f64 = scores.iter().sum();
                scores
                    .iter_mut()
                    .for_each(|score| *score = logarithm(*score / sum));
            }
            Loss::Sigmoids => {
                // fastText reads these from a table of 512 steps.
                let stepped = |logit: f64| {
                    if logit.abs() > 8.0 {
                        f64::from(logit > 0.0)
                    } else {
                        sigmoid(f64::from((logit as f32 + 8.0) * 32.0).floor() / 32.0 - 8.0)
                    }
                };
                scores.iter_mut().enumerate().for_each(|(label, score)| {
                    *score = logarithm(stepped(model.logit(label, hidden)))
                });
            }
            Loss::Tree(nodes) => {
                scores.fill(NOTHING);
                self.branches.push((scores.len() + nodes.len() - 1, 1.0));
                while let Some((node, probability)) = self.branches.pop() {
                    match node.checked_sub(scores.len()) {
                        _ if probability < offset.max(1e-7) => {}
                        None => scores[node] = probability.ln(),
                        Some(inner) => {
                            let right = sigmoid(model.logit(inner, hidden));
                            self.branches.extend(
                                nodes[inner].into_iter().zip(
                                    [1.0 - right, right].map(|own| probability * (own + offset)),
                                ),
                            );
                        }
                    }
                }
            }
        }
    }
}

impl Weigher for Buffers<'_> {
    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize {
        let rows = sum_up(self, document.text);
        self.hidden
            .iter_mut()
            .for_each(|value| *value *= (1.0 / rows.max(1) as f64) as f32);
        self.output(scores);
        rows
    }

    /// The output layer is not linear, so a word's share is what the score would lose without it.
    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares {
        let (words, mut scores, mut shares) = (
            self.tokenizer.tokenize(document.text),
            vec![0.0; self.model.labels.len()],
            Shares::default(),
        );
        let mut score_without = |word: &str| {
            let text = words
                .iter()
                .map(String::as_str)
                .filter(|&other| other != word)
                .collect::<Vec<_>>()
                .join(" ");
            self.weigh(
                Document {
                    text: &text,
                    fields: "",
                },
                &mut scores,
            );
            scores[class].max(OFFSET.ln())
        };
        let (whole, mut explained) = (score_without(""), 0.0);
        for word in &words {
            let share = shares.add(word.clone(), 1, 0.0);
            if share.occurrences == 1 {
                share.share = whole - score_without(word);
                explained += share.share;
            }
        }
        self.weigh(document, &mut scores);
        shares.add("(the words together)".into(), 1, scores[class] - explained);
        shares
    }
}

impl Engine for FastText {
    fn weigher<'a>(&'a self, tokenizer: &'a Tokenizer) -> Box<dyn Weigher + 'a> {
        let width = self.input.columns;
        let lines =
            (CACHE_BYTES / (4 * width + size_of::<Line>())).clamp(1, 4 * self.input.rows.max(1));
        let (tokens, keys, hashes, rows, wrapped, branches) = Default::default();
        let (sums, lines, hidden) = (
            vec![0.0; lines * width],
            vec![Line::default(); lines],
            vec![0.0; width],
        );
        Box::new(Buffers {
            model: self,
            tokenizer,
            tokens,
            lines,
            sums,
            hidden,
            keys,
            hashes,
            rows,
            wrapped,
            branches,
        })
    }

    fn features(&self) -> usize {
        self.words
    }

    fn names(&self) -> Option<Vec<String>> {
        Some(
            (0..self.words as u32)
                .map(|word| self.entries.view().word(word).to_owned())
                .collect(),
        )
    }
}
