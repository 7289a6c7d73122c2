//! Counts word errors.

/// The fewest substitutions, insertions and deletions that turn `truth` into `words` (Levenshtein).
pub(super) fn word_errors(words: &[String], truth: &[String]) -> u64 {
    // The distance from the words so far to each start of the truth.
    let mut distances: Vec<u64> = (0..=truth.len() as u64).collect();
    for word in words {
        let mut diagonal = distances[0];
        distances[0] += 1;
        for (index, right_word) in truth.iter().enumerate() {
            let by_substitution = diagonal + u64::from(word != right_word);
            diagonal = distances[index + 1];
            let by_insertion = diagonal + 1;
            let by_deletion = distances[index] + 1;
            distances[index + 1] = by_substitution.min(by_insertion).min(by_deletion);
        }
    }
    distances[truth.len()]
}
