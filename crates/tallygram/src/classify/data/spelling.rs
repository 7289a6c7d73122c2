//! Points to the `folded` tokeniser, if a sample of the texts shows that `words` does them no justice.

use std::sync::atomic::{AtomicBool, Ordering};

use super::examples::Selection;
use crate::input::Rows;
use crate::text::{Splitting, Tokenizer, is_syllabic, is_typographic};
use crate::{JobContext, Setting};

/// The sample is small, so that it costs the same next to nothing for any amount of data.
const ENOUGH_ROWS: usize = 1024;
const ROWS_PER_BLOCK: usize = 256;
const CHARS_PER_ROW: usize = 200;

/// `words` makes one word of a whole sentence in these scripts, so few such rows are worth a note.
const LEAST_PERCENT_SYLLABIC: usize = 1;
const LEAST_PERCENT_TYPOGRAPHIC: usize = 10;

/// How many texts were looked at, and how many of them have each kind of character.
#[derive(Default)]
pub(crate) struct SpellingSample {
    rows: usize,
    syllabic: usize,
    typographic: usize,
}

impl SpellingSample {
    /// Looks at up to `most` of `rows` texts, evenly spaced.
    fn of<'a>(rows: usize, most: usize, text_of: impl Fn(usize) -> &'a str) -> Self {
        let mut sample = Self::default();
        for row in (0..rows).step_by(rows.div_ceil(most).max(1)) {
            let start = text_of(row).chars().take(CHARS_PER_ROW);
            let mut beyond_ascii = start.filter(|c| !c.is_ascii());
            sample.rows += 1;
            sample.syllabic += usize::from(beyond_ascii.clone().any(is_syllabic));
            sample.typographic += usize::from(beyond_ascii.any(is_typographic));
        }
        sample
    }

    /// Gives the note, if it is due.
    pub fn advise(&self, job: &JobContext) {
        let reaches = |rows: usize, percent: usize| rows > 0 && 100 * rows >= percent * self.rows;
        let finding = if reaches(self.syllabic, LEAST_PERCENT_SYLLABIC) {
            "some texts are in a script without spaces, such as Thai, so whole phrases count as one word"
        } else if reaches(self.typographic, LEAST_PERCENT_TYPOGRAPHIC) {
            "many texts have curly quotes, full-width letters, invisible characters or the like, so \
             one word counts as several different ones"
        } else {
            return;
        };
        job.note(format!(
            "{finding}; try {} {}",
            Setting::Tokenizer,
            Splitting::Folded
        ));
    }
}

/// Only those who left the choice to the method, and got `words`, need advice.
fn wants_advice(tokenizer: &Tokenizer) -> bool {
    tokenizer.has_default_splitting()
}

impl Selection<'_> {
    pub fn review_spelling(&self, tokenizer: &Tokenizer, job: &JobContext) {
        if wants_advice(tokenizer) {
            SpellingSample::of(self.len(), ENOUGH_ROWS, |row| self.document(row).text).advise(job);
        }
    }
}

/// Samples the first blocks of a dataset while it streams by.
pub(crate) struct SpellingSampler {
    is_done: AtomicBool,
}

impl SpellingSampler {
    pub fn new(tokenizer: &Tokenizer) -> Self {
        Self {
            is_done: AtomicBool::new(!wants_advice(tokenizer)),
        }
    }

    /// For any thread.
    pub fn sample(&self, rows: &Rows) -> SpellingSample {
        if self.is_done.load(Ordering::Relaxed) {
            return SpellingSample::default();
        }
        SpellingSample::of(rows.len(), ROWS_PER_BLOCK, |row| rows.text(row))
    }

    /// Takes the blocks' samples in input order, so the total does not depend on the threads.
    pub fn add(&self, block: &SpellingSample, total: &mut SpellingSample) {
        if total.rows >= ENOUGH_ROWS {
            self.is_done.store(true, Ordering::Relaxed);
            return;
        }
        total.rows += block.rows;
        total.syllabic += block.syllabic;
        total.typographic += block.typographic;
    }
}
