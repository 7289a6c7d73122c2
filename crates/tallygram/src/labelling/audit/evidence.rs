//! The words of a row that speak for a better label: those that many of that label's texts have, and
//! few others, least of all those with the row's own label.

use hashbrown::HashMap;

use crate::labelling::labels::LabelledRows;
use crate::labelling::words::WordNumbers;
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
    pub fn new(
        labelled: &'a LabelledRows<'a>,
        group_of: &'a [u32],
        job: &JobContext,
    ) -> Result<Self> {
        let mut counts = Self {
            labelled,
            group_of,
            numbers: WordNumbers::of_whole_words(),
            texts: 0,
            texts_of_class: vec![0; labelled.names.len()],
            with_word: Vec::new(),
            of_class_with_word: HashMap::new(),
        };
        for (row, &group) in group_of.iter().enumerate() {
            if group as usize == row {
                job.check_cancelled()?;
                counts.add(row);
            }
        }
        Ok(counts)
    }

    fn words_of(&mut self, row: usize) -> Vec<u32> {
        let words = self.numbers.set_of(self.labelled.rows[row].text());
        self.with_word.resize(self.numbers.len(), 0);
        words
    }

    fn add(&mut self, row: usize) {
        let words = self.words_of(row);
        self.texts += 1;
        for &word in &words {
            self.with_word[word as usize] += 1;
        }
        for &class in &self.labelled.classes_of[row] {
            self.texts_of_class[class as usize] += 1;
            for &word in &words {
                *self.of_class_with_word.entry((word, class)).or_default() += 1;
            }
        }
    }

    /// The words of `row` that speak most for one of the classes `better` that it lacks.
    pub fn speaking_for(&mut self, row: usize, better: &[u32]) -> Vec<String> {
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
            if !self.numbers.word(word).contains(char::is_alphanumeric) {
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
            scored.push((scores.fold(0.0, f64::max), word));
        }
        scored.retain(|&(score, _)| score > 0.0);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let strongest = scored.iter().take(MOST_WORDS);
        let spelled = strongest.map(|&(_, word)| self.numbers.word(word).to_owned());
        spelled.collect()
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
