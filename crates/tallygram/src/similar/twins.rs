//! Twins: texts that are equal, or nearly so after folding case and digits, such as templates,
//! forwards and retries.

use super::originals::Originals;
use super::shingles::word_key;
use super::sketch::{Likeness, Sketches};
use crate::text::{Case, Splitting, Tokenizer, Tokens};
use crate::{JobContext, Result};

/// Pairs of words, since a name in a short template would spoil most of its longer runs.
const SHINGLE_LENGTH: usize = 2;
/// The share of their pairs that twins have in common.
const SIMILARITY: f64 = 0.7;
const BANDS: usize = 12;
/// The key of every number, and of codes such as `A1234`.
const NUMBER_KEY: u64 = 0x243F_6A88_85A3_08D3;

/// For each text, the index of the first text of its group of twins. Every text of a group is a
/// twin of that first one, and texts with the same words are always in one group.
pub(crate) fn twin_groups(texts: &[&str], job: &JobContext) -> Result<Vec<u32>> {
    let likeness = Likeness::new(SHINGLE_LENGTH, SIMILARITY, BANDS);
    let tokenizer = Tokenizer::new(Splitting::Folded, Case::Lower);
    let sketch = |tokens: &mut Tokens, texts: &[&str]| {
        let mut sketches = Sketches::default();
        for text in texts {
            tokens.clear();
            tokenizer.append(text, tokens);
            let words = tokens.padded_from(0).filter_map(folded_key);
            sketches.push(&likeness, text, words);
        }
        sketches
    };

    let mut originals = Originals::new(&likeness, job.budget(), job.budget())?;
    let mut index_of_original = Vec::new();
    let mut groups = Vec::with_capacity(texts.len());
    job.texts_in_order(texts, Tokens::default, sketch, |sketches| {
        for original in originals.match_or_add(&sketches)? {
            let index = groups.len() as u32;
            match original {
                Some(original) => groups.push(index_of_original[original as usize]),
                None => {
                    index_of_original.push(index);
                    groups.push(index);
                }
            }
        }
        Ok(())
    })?;
    Ok(groups)
}

/// The key of a token, unless it is punctuation.
#[inline(always)]
fn folded_key((padded, len): (&[u8], usize)) -> Option<u64> {
    let first = padded[0];
    if first.is_ascii_punctuation() {
        return None;
    }
    if first.is_ascii_digit() || padded[len - 1].is_ascii_digit() {
        return Some(NUMBER_KEY);
    }
    Some(word_key(padded, len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn templates_forwards_and_retries_are_twins() {
        let texts = [
            "Order 1234 has not come, and I would like my money back",
            "how do I change the address on my account",
            "ORDER A77 has not come and I would like my money back!",
            "Fwd: how do I change the address on my account?",
            "how do I close my account",
            "?",
            "!",
            "?",
        ];
        let groups = twin_groups(&texts, &JobContext::new()).unwrap();
        assert_eq!(groups, [0, 1, 0, 1, 4, 5, 6, 5]);
        assert!(twin_groups(&[], &JobContext::new()).unwrap().is_empty());
    }

    #[test]
    fn copies_are_found_among_many_texts_with_one_footer() {
        let letters = |number: usize| -> String {
            let digits = number.to_string().into_bytes();
            digits.iter().map(|d| char::from(d - b'0' + b'a')).collect()
        };
        // Two of these share 6 of 12 pairs.
        let text = |own| format!("x{own} y{own} z{own} sent from my phone so excuse typos");
        let texts: Vec<String> = (0..6000).map(|n| text(letters(n % 3000))).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let groups = twin_groups(&texts, &JobContext::new()).unwrap();
        assert!(groups.into_iter().eq((0..3000).chain(0..3000)));
    }
}
