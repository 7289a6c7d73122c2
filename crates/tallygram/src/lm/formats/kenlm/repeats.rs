//! Words that a KenLM file has more than once, because its ARPA file did.
//!
//! Recipes that add a `</s>` line cause this. Each copy has a number and a unigram, but all longer
//! n-grams have the one copy that KenLM's search finds. The others are *unused*.

use std::cell::LazyCell;

use super::parts::KenlmParts;
use crate::lm::layout::any_tables::AnyTables;
use crate::lm::layout::kenlm::{KEY_BYTES, ReversedTables, TrieLevel, WordIndex};
use crate::lm::layout::level::Level;

/// A trie's sorted hashes, with those of unused copies moved aside by one, so that no search can
/// find them. `None` if no hash is repeated. A probing file needs no such help, since every search
/// of it meets the copies in the same order.
///
/// `parts` must have the file's own numbers, in which the hash at rank 0 is that of word 1.
pub(super) fn distinct_hashes(parts: &KenlmParts<'_>) -> Option<Vec<u64>> {
    let (WordIndex::Sorted(bytes), AnyTables::Trie(trie)) = (parts.words.index, &parts.tables)
    else {
        return None;
    };
    let (stored, _) = bytes.as_chunks::<KEY_BYTES>();
    if stored.windows(2).all(|pair| pair[0] != pair[1]) {
        return None;
    }

    let starts_bigram = LazyCell::new(|| first_words_of_bigrams(trie));
    let mut hashes: Vec<u64> = stored.iter().copied().map(u64::from_le_bytes).collect();
    let mut first_word = 1;
    for copies in hashes.chunk_by_mut(|a, b| a == b) {
        let words = first_word..first_word + copies.len() as u32;
        first_word = words.end;
        if copies.len() == 1 {
            continue;
        }
        let ends_bigram = |word| !trie.levels[0].unigram(word).block.is_empty();
        let used = words.clone().position(ends_bigram);
        let used = used.or_else(|| words.clone().position(|word| starts_bigram[word as usize]));
        let used = used.unwrap_or(0);
        let hash = copies[used];
        copies[..used].fill(hash.saturating_sub(1));
        copies[used + 1..].fill(hash.saturating_add(1));
    }
    Some(hashes)
}

/// For each word, whether a bigram starts with it.
fn first_words_of_bigrams(trie: &ReversedTables<TrieLevel<'_>>) -> Vec<bool> {
    let mut starts_bigram = vec![false; trie.words()];
    let bigrams = trie.levels[1];
    for bigram in (0..bigrams.slots()).filter_map(|slot| bigrams.entry(slot)) {
        if let Some(starts) = starts_bigram.get_mut(bigram.word as usize) {
            *starts = true;
        }
    }
    starts_bigram
}
