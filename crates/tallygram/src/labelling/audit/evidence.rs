//! The words of a row that speak for a better label: those that many of that label's texts have, and
//! few others, least of all those with the row's own label.

use hashbrown::HashMap;

use crate::labelling::labels::LabelledRows;
use crate::labelling::words::WordNumbers;
use crate::text::Tokens;
use crate::{JobContext, Result};

const MOST_WORDS: usize = 4;

/// A word speaks for a label only if it is so many times commoner in that label's texts.
const LEAST_RATIO: f64 = 2.0;

/// What is added to the number of other texts with a word, so that no ratio is infinite.
const ADDED_TEXTS: f64 = 0.5;

/// How many texts have each word, in all and by class. Of each group of twins, the first counts.
pub(super) struct WordCounts<'a> {
    labelled: &'a LabelledRows<'a>,
    group_of: &'a [u32],
    numbers: WordNumbers,
    texts: u32,
    texts_of_class: Vec<u32>,
    with_word: Vec<u32>,
    /// By word and class.
    of_class_with_word: HashMap<(u32, u32), u32>,
}

/// Some texts, and how many of them have a word.
#[derive(Clone, Copy)]
struct Tally {
    texts: u32,
    with_word: u32,
}

impl<'a> WordCounts<'a> {
    /// Counts only the words of the rows `explained`.
    pub fn new(
        labelled: &'a LabelledRows<'a>,
        group_of: &'a [u32],
        explained: &[usize],
        job: &JobContext,
    ) -> Result<Self> {
        let mut numbers = WordNumbers::of_whole_words();
        for &row in explained {
            job.check_cancelled()?;
            numbers.set_of(labelled.rows[row].text());
        }
        let mut first_texts = Vec::new();
        let mut first_classes = Vec::new();
        let mut texts_of_class = vec![0; labelled.names.len()];
        for (row, classes) in labelled.classes_of.iter().enumerate() {
            if group_of[row] as usize == row {
                first_texts.push(labelled.rows[row].text());
                first_classes.push(classes);
                for &class in classes {
                    texts_of_class[class as usize] += 1;
                }
            }
        }

        let mut with_word = vec![0; numbers.len()];
        let mut of_class_with_word = HashMap::new();
        let find_words = |tokens: &mut Tokens, texts: &[&str]| {
            Vec::from_iter(texts.iter().map(|text| numbers.known_set_of(text, tokens)))
        };
        let mut first_classes = first_classes.into_iter();
        let count_words = |word_sets: Vec<Vec<u32>>| {
            for (words, classes) in word_sets.into_iter().zip(&mut first_classes) {
                for word in words {
                    with_word[word as usize] += 1;
                    for &class in classes {
                        *of_class_with_word.entry((word, class)).or_default() += 1;
                    }
                }
            }
            Ok(())
        };
        job.texts_in_order(&first_texts, Tokens::default, find_words, count_words)?;
        Ok(Self {
            labelled,
            group_of,
            numbers,
            texts: first_texts.len() as u32,
            texts_of_class,
            with_word,
            of_class_with_word,
        })
    }

    fn words_of(&self, row: usize) -> Vec<u32> {
        let text = self.labelled.rows[row].text();
        self.numbers.known_set_of(text, &mut Tokens::default())
    }

    /// The words of `row` that speak most for one of the classes `better` that it lacks.
    pub fn speaking_for(&self, row: usize, better: &[u32]) -> Vec<String> {
        let labelled = self.labelled;
        let own = &labelled.classes_of[row];
        let lost = own.iter().copied().find(|class| !better.contains(class));
        let words = self.words_of(row);
        let first_twin = self.group_of[row] as usize;
        let words_of_twin = if first_twin == row {
            words.clone()
        } else {
            self.words_of(first_twin)
        };

        let mut scored = Vec::new();
        for word in words {
            let spelling = self.numbers.word(word);
            if !spelling.contains(char::is_alphanumeric) {
                continue;
            }
            let twin = Tally {
                texts: 1,
                with_word: words_of_twin.binary_search(&word).is_ok().into(),
            };
            let tally = |class| self.tally(word, class, first_twin, twin);
            let gained = better.iter().filter(|class| !own.contains(class));
            let lost = lost.map(|class| tally(Some(class)));
            let scores = gained.map(|&class| score(tally(Some(class)), tally(None), lost));
            scored.push((scores.fold(0.0, f64::max), spelling));
        }
        scored.retain(|&(score, _)| score > 0.0);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        let strongest = scored.iter().take(MOST_WORDS);
        strongest.map(|&(_, word)| word.to_owned()).collect()
    }

    /// For the texts of a class, or for all, without the row `left_out`, which has the tally `own`.
    fn tally(&self, word: u32, class: Option<u32>, left_out: usize, own: Tally) -> Tally {
        let counted = match class {
            None => Tally {
                texts: self.texts,
                with_word: self.with_word[word as usize],
            },
            Some(class) => Tally {
                texts: self.texts_of_class[class as usize],
                with_word: *self.of_class_with_word.get(&(word, class)).unwrap_or(&0),
            },
        };
        let classes = &self.labelled.classes_of[left_out];
        if class.is_none_or(|class| classes.contains(&class)) {
            counted.without(own)
        } else {
            counted
        }
    }
}

impl Tally {
    fn without(self, part: Self) -> Self {
        Self {
            texts: self.texts - part.texts,
            with_word: self.with_word - part.with_word,
        }
    }

    fn share(self) -> f64 {
        f64::from(self.with_word) / f64::from(self.texts.max(1))
    }
}

/// How much a word speaks for the class `gained`, and against any that is `lost`; 0 if too little.
fn score(gained: Tally, all: Tally, lost: Option<Tally>) -> f64 {
    let rest = all.without(gained);
    let share_of_rest = (f64::from(rest.with_word) + ADDED_TEXTS) / f64::from(rest.texts + 1);
    let ratio = gained.share() / share_of_rest.max(lost.map_or(0.0, Tally::share));
    if ratio < LEAST_RATIO {
        return 0.0;
    }
    // The root lets a rare, telling word compete with a common one that tells a little.
    gained.share().sqrt() * ratio.ln()
}
