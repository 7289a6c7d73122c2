//! From count files to a trie.

use super::list::{LONGEST_NGRAM, NgramList};
use super::trie::CountTrie;
use super::words::ModelWords;
use crate::count::corpus::CorpusOptions;
use crate::error::counted;
use crate::input::{CountUse, Dataset, Role, RowRequest, Rows, without_formula_escape};
use crate::machine::budget::Budget;
use crate::text::{BEGIN, Case, END, Interner, MARKERS, Splitting, Tokenizer, Tokens, merge};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// No sum of counts is greater than that of each count times its n-gram's length. Up to this, such
/// sums are exact as floats.
const MOST_TOKENS: u64 = 1_000_000_000_000_000;

const TOO_MANY_TOKENS: Error = Error::Limit {
    what: "tokens in all the counted n-grams",
    limit: MOST_TOKENS,
    remedy: "divide the counts by 1,000, and round them",
};

pub(crate) struct GivenCounts {
    /// Words are numbered from the most frequent down, after the markers.
    pub vocabulary: Interner,
    pub trie: CountTrie,
    /// Those of the trie's orders of which the input has no n-gram.
    pub unlisted_orders: Vec<usize>,
}

impl GivenCounts {
    /// The trie has at most `order` levels. Without `boundaries`, it has no n-gram with `<s>` or `</s>`.
    pub fn read(
        dataset: &Dataset,
        options: &CorpusOptions<'_>,
        order: usize,
        boundaries: bool,
        job: &JobContext,
    ) -> Result<Self> {
        let threads = read_on_threads(dataset, options, job)?;
        let (vocabulary, mut lists) = join(threads, options, boundaries, &dataset.name(), job)?;
        let mut unlisted_orders = Vec::new();
        for list in lists.iter().take(order).filter(|list| list.len() == 0) {
            unlisted_orders.push(list.order);
        }
        for word in 0..vocabulary.len() as u32 {
            lists[0].push(&[word], 0)?;
        }
        complete(&mut lists, order, job)?;

        // Only complete counts show how frequent a word is, unless all unigrams were listed.
        let word_counts = lists[0].iter().map(|(_, count)| count).collect();
        let mut merged = merge(vec![(vocabulary, word_counts)], MARKERS.len())?;
        merged.keep_commonest(options.max_vocabulary);
        let new_numbers = &merged.renumbering[0];
        if !new_numbers.is_sorted() {
            for list in &mut lists {
                job.check_cancelled()?;
                list.renumber(new_numbers)?;
            }
        }
        Ok(Self {
            vocabulary: merged.vocabulary,
            trie: CountTrie::new(lists, job)?,
            unlisted_orders,
        })
    }
}

fn read_on_threads(
    dataset: &Dataset,
    options: &CorpusOptions<'_>,
    job: &JobContext,
) -> Result<Vec<ThreadCounts>> {
    let dataset = dataset.with_changed_columns(|columns| {
        columns.weight = options.weight.map(str::to_owned).or(columns.weight.take());
    });
    let request = RowRequest {
        counts: CountUse::Ngrams,
        ..RowRequest::new(&[Role::Text, Role::Weight], None)
    };
    let mut tokens = 0u64;
    let add_tokens = |more: u64| {
        tokens = tokens.saturating_add(more);
        if tokens > MOST_TOKENS {
            return Err(TOO_MANY_TOKENS);
        }
        Ok(())
    };
    let start = |_| ThreadCounts::new(job.budget());
    let (threads, _) = dataset.read(job, request, start, ThreadCounts::add, add_tokens)?;
    Ok(threads)
}

/// The model's words, and all threads' n-grams in their numbers, by order from 1 up to the longest.
fn join(
    threads: Vec<ThreadCounts>,
    options: &CorpusOptions<'_>,
    boundaries: bool,
    name: &str,
    job: &JobContext,
) -> Result<(Interner, Vec<NgramList>)> {
    let has_boundaries = threads.iter().any(|thread| thread.has_boundaries);
    let mut words = ModelWords::new(options, !has_boundaries)?;
    let mut numbers_by_thread = Vec::new();
    let mut word_counts = Vec::new();
    for thread in &threads {
        let numbers = words.numbers_of(&thread.words)?;
        word_counts.resize(words.vocabulary.len(), 0);
        for (unigram, count) in thread.lists[0].iter() {
            word_counts[numbers[unigram[0] as usize] as usize] += count;
        }
        numbers_by_thread.push(numbers);
    }
    words.warn_of_unmatchable_words(name, job);
    let merged = merge(vec![(words.vocabulary, word_counts)], MARKERS.len())?;

    let mut lists = empty_lists(job.budget());
    for list in &mut lists {
        let lens = threads
            .iter()
            .map(|thread| thread.lists[list.order - 1].len());
        list.reserve(lens.sum())?;
    }
    let mut misplaced = 0;
    let mut ngram = Vec::new();
    for (thread, mut numbers) in threads.into_iter().zip(numbers_by_thread) {
        for number in &mut numbers {
            *number = merged.renumbering[0][*number as usize];
        }
        for (list, part) in lists.iter_mut().zip(thread.lists) {
            job.check_cancelled()?;
            for (words, count) in part.iter() {
                ngram.clear();
                ngram.extend(words.iter().map(|&word| numbers[word as usize]));
                if ngram[1..].contains(&BEGIN) || ngram[..ngram.len() - 1].contains(&END) {
                    misplaced += 1;
                } else if boundaries || !ngram.iter().copied().any(is_boundary) {
                    list.push(&ngram, count)?;
                }
            }
        }
    }
    if misplaced > 0 {
        let ngrams = counted(misplaced, "n-gram");
        job.warn(format!(
            "{name}: passing over {ngrams} with a word before <s> or after </s>"
        ));
    }
    while lists.pop_if(|list| list.len() == 0).is_some() {}
    if lists.is_empty() {
        let problem = format!("{name}: there are no counts to train on");
        return Err(Error::refused(ErrorKind::NoData, problem));
    }
    Ok((merged.vocabulary, lists))
}

/// Completes each list from the one above it, and drops those above `order` once they have served.
fn complete(lists: &mut Vec<NgramList>, order: usize, job: &JobContext) -> Result<()> {
    job.stage("sorting", Some(lists.len() as u64));
    for len in (1..=lists.len()).rev() {
        job.check_cancelled()?;
        let (up_to_len, longer) = lists.split_at_mut(len);
        up_to_len[len - 1].complete(longer.first())?;
        lists.truncate(len.max(order));
        job.advance(1);
    }
    Ok(())
}

fn empty_lists(budget: &Budget) -> Vec<NgramList> {
    let orders = 1..=LONGEST_NGRAM;
    orders.map(|order| NgramList::new(order, budget)).collect()
}

fn is_boundary(word: u32) -> bool {
    word == BEGIN || word == END
}

/// The n-grams that one thread has read, in its own numbers for the words as they are spelled.
struct ThreadCounts {
    words: Interner,
    /// By order from 1.
    lists: Vec<NgramList>,
    /// Whether it has met `<s>` or `</s>`.
    has_boundaries: bool,
    /// The words of the latest rows, then their numbers, and each n-gram's length and count.
    tokens: Tokens,
    numbers: Vec<u32>,
    ngrams: Vec<(usize, u64)>,
}

impl ThreadCounts {
    fn new(budget: &Budget) -> Self {
        Self {
            words: Interner::new(&MARKERS),
            lists: empty_lists(budget),
            has_boundaries: false,
            tokens: Tokens::default(),
            numbers: Vec::new(),
            ngrams: Vec::new(),
        }
    }

    /// Returns how many tokens the rows stand for.
    fn add(&mut self, rows: &Rows) -> Result<u64> {
        self.split_rows(rows)?;
        self.words.intern_all(&self.tokens, &mut self.numbers)?;
        self.has_boundaries |= self.numbers.iter().copied().any(is_boundary);
        let mut tokens = 0u64;
        let mut rest = &self.numbers[..];
        for &(len, count) in &self.ngrams {
            let (words, after) = rest.split_at(len);
            self.lists[len - 1].push(words, count)?;
            tokens = tokens.saturating_add(count * len as u64);
            rest = after;
        }
        Ok(tokens)
    }

    fn split_rows(&mut self, rows: &Rows) -> Result<()> {
        let at_spaces = Tokenizer::new(Splitting::Whitespace, Case::Keep);
        self.tokens.clear();
        self.ngrams.clear();
        for (row, mut text) in rows.texts().enumerate() {
            let count = rows.weight(row) as u64;
            if count == 0 {
                continue;
            }
            if rows.is_delimited() {
                text = without_formula_escape(text);
            }
            let tokens_before = self.tokens.len();
            at_spaces.append(text, &mut self.tokens);
            let len = self.tokens.len() - tokens_before;
            if len > LONGEST_NGRAM {
                let problem = format!(
                    "an n-gram has at most {LONGEST_NGRAM} words, and this has {len}; if the rows are whole texts, use {} in place of {}",
                    Setting::Weight,
                    Setting::Counts
                );
                return Err(Error::malformed(rows.file(), rows.place(row), problem));
            }
            if len > 0 {
                self.ngrams.push((len, count));
            }
        }
        Ok(())
    }
}
