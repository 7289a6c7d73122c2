//! Scores and explains texts with a fastText model. All that a token brings is summed once, and
//! cached for the next text that has the token.

use multiversion::multiversion;
use xxhash_rust::xxh3::xxh3_64;

use super::file::FastTextModel;
use super::input::{END_OF_TEXT, hash_token};
use super::output::{Branch, FASTTEXT_OFFSET, OutputLoss};
use crate::classify::data::document::Document;
use crate::classify::methods::engine::{Engine, Weigher};
use crate::classify::methods::shares::Shares;
use crate::machine::vector::prefetch;
use crate::text::{Tokenizer, Tokens};

/// The room for each thread's cache of tokens.
const CACHE_BYTES: usize = 8 << 20;
/// A small model gets a small cache, which is quicker to set up.
const MOST_LINES_PER_ROW: usize = 4;

/// The `rows` of a label, which is passed over.
const LABEL: u32 = u32::MAX;

impl Engine for FastTextModel {
    fn weigher<'a>(&'a self, tokenizer: &'a Tokenizer) -> Box<dyn Weigher + 'a> {
        let dimension = self.input.matrix.columns;
        let line_bytes = dimension * size_of::<f32>() + size_of::<CachedToken>();
        let most_lines = MOST_LINES_PER_ROW * self.input.matrix.rows.max(1);
        let lines = (CACHE_BYTES / line_bytes).clamp(1, most_lines);
        Box::new(FastTextScorer {
            model: self,
            tokenizer,
            omits_line_end: false,
            cached_tokens: vec![CachedToken::default(); lines],
            cached_sums: vec![0.0; lines * dimension],
            hidden: vec![0.0; dimension],
            tokens: Tokens::default(),
            keys: Vec::new(),
            hashes: Vec::new(),
            rows: Vec::new(),
            wrapped: Vec::new(),
            branches: Vec::new(),
        })
    }

    fn features(&self) -> usize {
        self.input.words
    }

    fn has_independent_classes(&self) -> bool {
        matches!(self.output.loss, OutputLoss::Sigmoids)
    }

    fn names(&self) -> Option<Vec<String>> {
        let dictionary = self.input.dictionary.view();
        // fastText takes words in any encoding.
        let words = dictionary.iter().take(self.input.words);
        Some(
            words
                .map(|word| String::from_utf8_lossy(word).into_owned())
                .collect(),
        )
    }
}

/// What is known of the token in one line of the cache.
#[derive(Clone, Copy, Default)]
struct CachedToken {
    /// A hash of ours, which is long enough to stand for the token.
    key: u64,
    /// fastText's hash, from which those of word n-grams are made.
    hash: u32,
    /// How many rows its sum has, or [`LABEL`].
    rows: u32,
}

struct FastTextScorer<'a> {
    model: &'a FastTextModel,
    tokenizer: &'a Tokenizer,
    omits_line_end: bool,
    /// The cache. Each token has one line that it can be in.
    cached_tokens: Vec<CachedToken>,
    /// For each line, the sum of its token's rows.
    cached_sums: Vec<f32>,
    hidden: Vec<f32>,
    tokens: Tokens,
    /// The key of each of the `tokens`.
    keys: Vec<u64>,
    /// fastText's hash of each that is not a label.
    hashes: Vec<u32>,
    // These are buffers for the two layers.
    rows: Vec<usize>,
    wrapped: Vec<u8>,
    branches: Vec<Branch>,
}

/// Leaves the sum of the text's rows in `hidden`, and returns how many they are. All that it calls
/// is inlined, to get the same vector instructions.
#[multiversion(targets("x86_64+avx2"))]
fn sum_up(scorer: &mut FastTextScorer<'_>, text: &str) -> usize {
    scorer.tokenize(text);
    scorer.hidden.fill(0.0);
    let token_rows = scorer.add_tokens();

    let input = &scorer.model.input;
    scorer.rows.clear();
    input.push_word_ngrams(&scorer.hashes, &mut scorer.rows);
    input.add_rows(&scorer.rows, &mut scorer.hidden);
    token_rows + scorer.rows.len()
}

#[inline(always)]
fn line_of(key: u64, lines: usize) -> usize {
    (((key >> 32) * lines as u64) >> 32) as usize
}

impl FastTextScorer<'_> {
    /// Fills `tokens` and `keys`, and starts loading their lines of the cache.
    #[inline(always)]
    fn tokenize(&mut self, text: &str) {
        self.tokens.clear();
        self.tokenizer.append(text, &mut self.tokens);
        // fastText stops reading at this token even where the text itself spells it.
        let end = self.tokens.iter().position(|token| token == END_OF_TEXT);
        if let Some(end) = end {
            self.tokens.truncate(end);
        }
        if end.is_some() || !self.omits_line_end {
            self.tokens.push(END_OF_TEXT);
        }

        let lines = self.cached_tokens.len();
        let dimension = self.hidden.len();
        self.keys.clear();
        self.keys.extend(self.tokens.iter().map(|token| {
            let key = xxh3_64(token);
            prefetch(&self.cached_tokens, line_of(key, lines));
            prefetch(&self.cached_sums, line_of(key, lines) * dimension);
            key
        }));
    }

    /// Adds the tokens' rows to `hidden` and fills `hashes`. Returns how many rows they are.
    #[inline(always)]
    fn add_tokens(&mut self) -> usize {
        let input = &self.model.input;
        let lines = self.cached_tokens.len();
        let dimension = self.hidden.len();
        let mut row_count = 0;
        self.hashes.clear();
        for (token, &key) in self.tokens.iter().zip(&self.keys) {
            let line = line_of(key, lines);
            let cached = &mut self.cached_tokens[line];
            let sum = &mut self.cached_sums[line * dimension..][..dimension];
            if cached.key != key {
                let is_word = input.find_rows(token, &mut self.wrapped, &mut self.rows);
                sum.fill(0.0);
                input.add_rows(&self.rows, sum);
                let rows = self.rows.len() as u32;
                *cached = CachedToken {
                    key,
                    hash: hash_token(token),
                    rows: if is_word { rows } else { LABEL },
                };
            }
            if cached.rows != LABEL {
                for (hidden, value) in self.hidden.iter_mut().zip(sum) {
                    *hidden += *value;
                }
                self.hashes.push(cached.hash);
                row_count += cached.rows as usize;
            }
        }
        row_count
    }

    /// Sets each label's score, and returns how many rows the text has.
    fn score(&mut self, text: &str, scores: &mut [f64]) -> usize {
        let rows = sum_up(self, text);
        let reciprocal = (1.0 / rows.max(1) as f64) as f32;
        for value in &mut self.hidden {
            *value *= reciprocal;
        }
        let output = &self.model.output;
        output.score(&self.hidden, &mut self.branches, scores);
        rows
    }

    fn score_of_class(&mut self, text: &str, class: usize) -> f64 {
        let mut scores = vec![0.0; self.model.labels.len()];
        self.score(text, &mut scores);
        scores[class]
    }

    /// A class's score for `words` without any occurrence of `left_out`. It is no lower than fastText
    /// would report, or one word's share could dwarf all others.
    fn score_without(&mut self, words: &[String], left_out: Option<&str>, class: usize) -> f64 {
        let words = words.iter().map(String::as_str);
        let kept: Vec<&str> = words.filter(|&word| Some(word) != left_out).collect();
        let score = self.score_of_class(&kept.join(" "), class);
        score.max(FASTTEXT_OFFSET.ln())
    }
}

impl Weigher for FastTextScorer<'_> {
    fn omit_line_end(&mut self, omits: bool) {
        self.omits_line_end = omits;
    }

    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize {
        self.score(document.text, scores)
    }

    fn features_of_blank_text(&self) -> usize {
        if self.model.is_imitated || self.omits_line_end {
            0
        } else {
            self.model.rows_of_end
        }
    }

    /// The output layer is not linear, so a word's share is what the score would lose without it.
    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares {
        let words = self.tokenizer.tokenize(document.text);
        let with_all = self.score_without(&words, None, class);
        let mut shares = Shares::default();
        let mut explained = 0.0;
        for word in &words {
            let share = shares.add(word.clone(), 1, 0.0);
            if share.occurrences == 1 {
                share.share = with_all - self.score_without(&words, Some(word), class);
                explained += share.share;
            }
        }
        let unexplained = self.score_of_class(document.text, class) - explained;
        shares.add("(the words together)".into(), 1, unexplained);
        shares
    }
}
