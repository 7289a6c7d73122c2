//! IRSTLM's intermediate files, whose first line is `iARPA`.
//!
//! They look like ARPA files, but above the unigrams an entry is only the discounted part of an
//! interpolated probability: p(w|h) = entry + backoff(h) · p(w|h without its first word).

use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::{Tables, from_log10};

/// Turns the entries of `list` into probabilities. `lower_orders` have theirs already.
pub(super) fn interpolate(list: &mut Ngrams, lower_orders: &Tables<'_>) {
    let ngrams = list.words.chunks_exact(list.order);
    for (words, node) in ngrams.zip(&mut list.nodes) {
        let context = lower_orders.locate(&words[..words.len() - 1]);
        let backoff = context.map_or(1.0, |context| from_log10(context.log10_backoff));
        let shorter = lower_orders.conditional(&words[1..]).probability();
        let probability = from_log10(node.log10_probability) + backoff * shorter;
        node.log10_probability = probability.min(1.0).log10() as f32;
    }
}
