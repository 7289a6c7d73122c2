//! An index against a plain scan of its rows.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use tallygram::index::{ChainOptions, Found, Index, IndexOptions, OverlapOptions, SearchOptions};
use tallygram::input::Dataset;
use tallygram::lm::{GenerateOptions, LanguageModel, Smoothing, TrainOptions};
use tallygram::{Cancellation, ErrorKind, JobContext, OpenOptions};

use crate::support::{TestRandom, fixture, seeded};

fn build_in(rows: &[String], shard_tokens: usize, job: &JobContext) -> Index {
    let mut options = IndexOptions::default();
    options.shard_tokens = shard_tokens;
    Index::build(&Dataset::from_texts(rows), &options, job).unwrap()
}

/// The same rows in one shard, and in shards of about so many tokens.
fn indexes(rows: &[String], shard_tokens: usize) -> [Index; 2] {
    let job = JobContext::new().with_memory(1 << 30);
    [1 << 25, shard_tokens].map(|tokens| build_in(rows, tokens, &job))
}

fn chain(order: Option<usize>) -> ChainOptions {
    let mut options = ChainOptions::default();
    options.order = order;
    options
}

fn overlap_order(order: usize) -> OverlapOptions {
    let mut options = OverlapOptions::default();
    options.order = order;
    options
}

/// Each row's tokens between `<s>` and `</s>`. A blank row has none.
struct Scan<'a> {
    rows: Vec<Vec<&'a str>>,
}

impl<'a> Scan<'a> {
    fn new(rows: &'a [String]) -> Self {
        let bounded = |row: &'a String| match &tokens(row)[..] {
            [] => Vec::new(),
            words => [&["<s>"], words, &["</s>"]].concat(),
        };
        Self {
            rows: rows.iter().map(bounded).collect(),
        }
    }

    /// The row, from 0, and the offset in it of each occurrence.
    fn places(&self, phrase: &[&str]) -> Vec<(usize, usize)> {
        let mut places = Vec::new();
        for (number, row) in self.rows.iter().enumerate() {
            // The empty history comes before every token but `<s>`.
            for offset in usize::from(phrase.is_empty())..row.len() {
                if row[offset..].starts_with(phrase) {
                    places.push((number, offset));
                }
            }
        }
        places
    }

    fn count(&self, phrase: &[&str]) -> u64 {
        self.places(phrase).len() as u64
    }

    fn longest_history<'h>(&self, mut all: &'h [&'h str], order: Option<usize>) -> &'h [&'h str] {
        while all.len() >= order.unwrap_or(usize::MAX) || self.count(all) == 0 {
            all = &all[1..];
        }
        all
    }

    fn followers(&self, history: &[&str]) -> BTreeMap<&'a str, u64> {
        let mut counts = BTreeMap::new();
        for (row, offset) in self.places(history) {
            *counts
                .entry(self.rows[row][offset + history.len()])
                .or_default() += 1;
        }
        counts
    }
}

fn tokens(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn text(most_words: usize) -> impl Strategy<Value = String> {
    let word = prop_oneof![12 => "[ab]", 3 => "[c-h]", 1 => "<unk>|[i-z]|\n"];
    prop::collection::vec(word, 0..most_words).prop_map(|words| words.join(" "))
}

/// Rows, of which one at least has a word.
fn corpus() -> impl Strategy<Value = Vec<String>> {
    let rows = prop::collection::vec(text(40), 1..25);
    rows.prop_filter("no text", |rows| !rows.concat().trim().is_empty())
}

fn assert_found(found: &Found, scan: &Scan<'_>, phrase: &str, options: SearchOptions) {
    let phrase = tokens(phrase);
    let mut places = scan.places(&phrase);
    if phrase.iter().all(|token| token.ends_with("s>")) {
        places.clear();
    }
    assert_eq!(found.count, places.len() as u64, "{phrase:?}");
    assert_eq!(found.matches.len(), places.len().min(options.top));
    for (found, (number, offset)) in found.matches.iter().zip(places) {
        let row = &scan.rows[number];
        let words_end = row.len() - 1;
        let start = offset.max(1);
        let end = (offset + phrase.len()).min(words_end);
        let before = &row[start.saturating_sub(options.context).max(1)..start];
        let after = &row[end..words_end.min(end + options.context)];
        assert_eq!(found.row, number as u64 + 1);
        assert_eq!(found.before, before.join(" "));
        assert_eq!(found.matched, row[start..end].join(" "));
        assert_eq!(found.after, after.join(" "));
    }
}

fn assert_next_words(index: &Index, scan: &Scan<'_>, text: &str, top: usize, order: Option<usize>) {
    let whole = [&["<s>"], &tokens(text)[..]].concat();
    let history = scan.longest_history(&whole, order);
    let followers = scan.followers(history);
    let found = index.next_words(text, top, chain(order)).unwrap();
    assert_eq!(found.history, history);
    assert_eq!(found.history_count, followers.values().sum::<u64>());

    // Ties go to the row's end, and then to the word that is commoner in the corpus.
    let by_frequency = ["</s>"].into_iter().chain(index.words());
    let listed = by_frequency.filter_map(|word| Some((word, *followers.get(word)?)));
    let mut expected: Vec<_> = listed.collect();
    expected.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    expected.truncate(top);
    let counts: Vec<_> = found
        .next
        .iter()
        .map(|next| (next.word, next.count))
        .collect();
    assert_eq!(counts, expected);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn counts_and_places_are_those_of_a_scan(
        rows in corpus(),
        short in prop::collection::vec(text(6), 12),
        top in 0..6usize,
    ) {
        let mut phrases = Vec::new();
        for phrase in short.iter().chain(&rows) {
            phrases.extend([phrase.clone(), format!("<s> {phrase}"), format!("{phrase} </s>")]);
            phrases.push(format!("{phrase} a"));
        }
        let mut options = SearchOptions::default();
        options.top = top;
        options.context = 3;
        let scan = Scan::new(&rows);
        for index in indexes(&rows, 30) {
            let mut all = Vec::new();
            let keep = |block: &[Found]| {
                all.extend_from_slice(block);
                Ok(())
            };
            index.search_texts(&phrases, options, keep, &JobContext::new()).unwrap();
            prop_assert_eq!(all.len(), phrases.len());
            for (found, phrase) in all.iter().zip(&phrases) {
                assert_found(found, &scan, phrase, options);
            }
        }
    }

    #[test]
    fn factors_and_next_words_are_those_of_a_scan(
        rows in corpus(),
        text in text(14),
        order in prop::option::of(1..5usize),
    ) {
        let scan = Scan::new(&rows);
        for index in indexes(&rows, 30) {
            for text in [&text, &rows[0]] {
                assert_next_words(&index, &scan, text, 4, order);
                let all = [&["<s>"], &tokens(text)[..], &["</s>"]].concat();
                let factors = index.explain(text, chain(order)).unwrap();
                prop_assert_eq!(factors.len(), all.len() - 1);
                for (factor, position) in factors.iter().zip(1..) {
                    let history = scan.longest_history(&all[..position], order);
                    let with_word = &all[position - history.len()..=position];
                    prop_assert_eq!(&factor.word, all[position]);
                    prop_assert_eq!(factor.history_length, history.len());
                    prop_assert_eq!(factor.history_count, scan.count(history));
                    prop_assert_eq!(factor.count, scan.count(with_word));
                    prop_assert_eq!(factor.whole_history_count, scan.count(&all[..position]));
                    prop_assert_eq!(factor.whole_count, scan.count(&all[..=position]));
                }
            }
        }
    }

    #[test]
    fn overlap_is_that_of_a_scan(rows in corpus(), noise in text(30), order in 1..9usize) {
        let scan = Scan::new(&rows);
        let quoting = format!("{noise} {} {} {noise}", rows[0], rows[rows.len() / 2]);
        for text in [&noise, &rows[0], &quoting] {
            let words = tokens(text);
            let mut longest = &words[..0];
            let mut is_covered = vec![false; words.len()];
            for start in 0..words.len() {
                let ends = start + 1..=words.len();
                let len = ends.take_while(|&end| scan.count(&words[start..end]) > 0).count();
                if len > longest.len() {
                    longest = &words[start..start + len];
                }
                if len >= order {
                    is_covered[start..start + len].fill(true);
                }
            }
            let covered = is_covered.iter().filter(|&&is| is).count();
            let row = (!longest.is_empty()).then(|| scan.places(longest)[0].0 as u64 + 1);
            for index in indexes(&rows, 30) {
                let found = index.overlap(text, overlap_order(order)).unwrap();
                prop_assert_eq!(found.tokens, words.len() as u64);
                prop_assert_eq!(found.longest_match, longest.len() as u64);
                prop_assert_eq!(found.covered, covered as f64 / words.len().max(1) as f64);
                prop_assert_eq!(found.match_row, row);
            }
        }
    }
}

/// Rows of 30 words, of which the nth commonest is about n times as rare as the first.
fn zipf_rows(count: usize) -> Vec<String> {
    let mut random = TestRandom::new(3);
    let mut word = || format!("w{}", 3000f64.powf(random.fraction()) as u32);
    let mut row = || [(); 30].map(|()| word()).join(" ");
    (0..count).map(|_| row()).collect()
}

#[test]
fn common_and_long_phrases_in_a_larger_corpus_are_as_a_scan_has_them() {
    let rows = zipf_rows(2000);
    let scan = Scan::new(&rows);
    let mut options = SearchOptions::default();
    options.top = 3;
    let nearly_a_row = format!("{} w1", rows[7].rsplit_once(' ').unwrap().0);
    for index in indexes(&rows, 25_000) {
        for phrase in ["w1", "w2", "w1 w1", "w2900", &rows[1500], &nearly_a_row] {
            assert_found(&index.search(phrase, options), &scan, phrase, options);
        }
        for top in [1, 2, 5, 40, 5000] {
            assert_next_words(&index, &scan, "w1", top, Some(1));
            assert_next_words(&index, &scan, "w1", top, Some(2));
        }
    }
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_memory() {
    let rows = zipf_rows(3000);
    let bytes = |threads, memory| {
        let job = JobContext::new().with_threads(threads).unwrap();
        let index = build_in(&rows, 40_000, &job.with_memory(memory));
        assert_eq!(index.shard_count(), 3);
        index.to_bytes().unwrap()
    };
    let plain = bytes(1, 1 << 30);
    assert!(plain == bytes(3, 1 << 30));
    assert!(plain == bytes(3, 1000));
    let opened = Index::from_bytes(&plain, &OpenOptions::default()).unwrap();
    assert_eq!((opened.rows(), opened.tokens()), (3000, 90_000));
}

#[test]
fn with_an_order_the_factors_are_those_of_an_unsmoothed_model() {
    let mut rows = zipf_rows(100);
    rows.insert(5, String::new());
    let [index, _] = indexes(&rows, 500);
    for order in 1..=3 {
        let mut options = TrainOptions::default();
        options.order = order;
        options.smoothing = Smoothing::Mle;
        let model = LanguageModel::train(&Dataset::from_texts(&rows), &options).unwrap();
        let factors = index.explain(&rows[9], chain(Some(order))).unwrap();
        let product = factors.last().unwrap().log10_product;
        assert!((product - model.score(&rows[9]).log10_probability).abs() < 1e-4);
    }
}

#[test]
fn sentences_are_drawn_by_their_counts_whatever_the_shards() {
    let rows = ["a b c", "a b c", "a b c", "d b e"].map(String::from);
    let draw = |index: &Index, order| -> Vec<String> {
        let options = GenerateOptions::default();
        let sentences = index.generate(&options, chain(order), &JobContext::new());
        sentences.unwrap().take(1000).map(Result::unwrap).collect()
    };
    let share = |drawn: &[String], sentence: &str| {
        drawn.iter().filter(|&text| text == sentence).count() as f64 / 1000.0
    };
    let [whole, sharded] = indexes(&rows, 4);
    let copies = draw(&whole, None);
    assert!(copies.iter().all(|sentence| rows.contains(sentence)));
    assert!((share(&copies, "a b c") - 0.75).abs() < 0.05);
    let mixed = draw(&whole, Some(2));
    assert!((share(&mixed, "a b e") - 0.75 * 0.25).abs() < 0.05);
    assert_eq!(mixed, draw(&sharded, Some(2)));
}

#[test]
fn overlap_takes_no_quadratic_time_on_long_or_repetitive_rows() {
    const LEN: usize = 40_000;
    let prose = zipf_rows(LEN / 30).join(" ");
    let prose_len = tokens(&prose).len();
    let rows = [
        prose.clone(),
        "la ".repeat(LEN / 2),
        "do re mi ".repeat(LEN / 6),
    ];
    let index = build_in(&rows, 1 << 25, &JobContext::new());
    let started = Instant::now();
    for (text, longest) in [
        (prose.clone(), prose_len),
        (format!("{prose} {prose} w1"), prose_len),
        ("la ".repeat(LEN), LEN / 2),
        ("re mi do ".repeat(LEN / 3), LEN / 6 * 3),
    ] {
        let overlap = index.overlap(&text, OverlapOptions::default()).unwrap();
        assert_eq!(overlap.longest_match, longest as u64);
    }
    // A search from each token would compare some ten billion tokens.
    assert!(started.elapsed() < Duration::from_secs(60));
}

#[test]
fn building_can_be_cancelled_and_needs_text() {
    let cancellation = Cancellation::new();
    let job = JobContext::new().with_cancellation(cancellation.clone());
    let kind_of = |text| {
        let outcome = Index::build(&Dataset::from_texts([text]), &IndexOptions::default(), &job);
        outcome.unwrap_err().kind()
    };
    assert_eq!(kind_of(" "), ErrorKind::NoData);
    cancellation.cancel();
    assert_eq!(kind_of("a"), ErrorKind::Cancelled);
}

#[test]
fn a_stored_index_opens() {
    // Its rows are `a b a`, a blank one, `b c` and `a b`, in two shards.
    let index = Index::open(fixture("format-2/index.tgi")).unwrap();
    let found = index.search("b", SearchOptions::default());
    let rows: Vec<u64> = found.matches.iter().map(|place| place.row).collect();
    assert_eq!(rows, [1, 3, 4]);
    assert_eq!(index.count("a b"), 2);
}
