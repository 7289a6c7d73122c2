//! A document's features, spelled out.

use super::extras::Extras;
use crate::Result;
use crate::classify::data::examples::Document;
use crate::classify::options::Method;
use crate::classify::recipe::{Lengths, Recipe};
use crate::text::{BEGIN, END, MARKERS, Sentences, Tokenizer, Tokens};

#[derive(Debug)]
pub(crate) struct Featurizer {
    pub(crate) recipe: Recipe,
    extras: Extras,
}

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Features {
    /// The latest document's, with repeats.
    pub list: Tokens,
    sentences: Sentences,
    edges: Vec<usize>,
}

impl Featurizer {
    pub fn new(recipe: &Recipe) -> Result<Self> {
        Ok(Self {
            recipe: recipe.clone(),
            extras: Extras::new(recipe)?,
        })
    }

    pub(crate) fn extract(
        &self,
        document: Document<'_>,
        tokenizer: &Tokenizer,
        features: &mut Features,
    ) {
        let (
            Features {
                list,
                sentences,
                edges,
            },
            Recipe {
                ngrams,
                char_ngrams,
                ..
            },
        ) = (features, &self.recipe);
        list.clear();
        sentences.clear();
        if self.recipe.method == Method::LanguageModel {
            sentences.add(document.text, tokenizer, false);
            return self.windows(sentences, list);
        } else if (*ngrams, *char_ngrams) == (Lengths(1, 1), Lengths::NONE) {
            tokenizer.append(document.text, list);
            return self.extras.append(document, list);
        }
        let tokens = &mut sentences.tokens;
        tokenizer.append(document.text, tokens);
        let words = tokens.len();
        self.extras.append(document, tokens);
        for first in 0..words {
            for end in (first + ngrams.0.max(1)..=first + ngrams.1).take_while(|&end| end <= words)
            {
                list.push_joined((first..end).map(|at| tokens.get(at)));
            }
            if *char_ngrams != Lengths::NONE {
                push_characters(tokens.get(first), *char_ngrams, edges, list);
            }
        }
        (words..tokens.len()).for_each(|at| list.push(tokens.get(at)));
    }

    /// Each token, and each line's end, with as much of its history as the order allows. All lower
    /// orders follow from these.
    fn windows(&self, sentences: &Sentences, list: &mut Tokens) {
        let [begin, end] = [BEGIN, END].map(|marker| MARKERS[marker as usize].as_bytes());
        for span in sentences.spans() {
            let words = span
                .map(|at| sentences.tokens.get(at))
                .filter(|word| MARKERS.iter().all(|marker| marker.as_bytes() != *word));
            let words: Vec<&[u8]> = self
                .recipe
                .boundaries
                .then_some(begin)
                .into_iter()
                .chain(words)
                .chain([end])
                .collect();
            for last in usize::from(self.recipe.boundaries)..words.len() {
                list.push_joined(
                    words[(last + 1).saturating_sub(self.recipe.order)..=last]
                        .iter()
                        .copied(),
                );
            }
        }
    }
}

fn push_characters(token: &[u8], lengths: Lengths, edges: &mut Vec<usize>, list: &mut Tokens) {
    let padded = [b" ", token, b" "].concat();
    edges.clear();
    edges.extend(
        (0..=padded.len()).filter(|&at| padded.get(at).is_none_or(|byte| byte & 0xC0 != 0x80)),
    );
    for length in lengths.0..=lengths.1 {
        for run in edges.windows(length + 1) {
            list.push_with(|out| out.extend(b" chars:".iter().chain(&padded[run[0]..run[length]])));
        }
    }
}
