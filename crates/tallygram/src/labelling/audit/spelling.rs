//! Labels that seem to be another one, typed differently. The texts cannot show that: a label's only
//! row is not judged, and a classifier may well prefer a third label to the one that was meant.

use std::collections::HashMap;

use super::findings::Reason;
use super::verdict::Verdict;
use crate::input::folded_label;
use crate::labelling::labels::LabelledRows;

/// A label with so many rows is no slip of the finger, and one with fewer is not what a slip meant.
const ROWS_OF_A_REAL_LABEL: u64 = 5;

/// In a shorter word, as in "plan A" and "plan B", a letter is likely to make a real difference.
const LEAST_SHARED_LETTERS: usize = 3;

/// Gives each row that has such a label the one that was meant as its better label.
pub(super) fn doubt_misspelt(labelled: &LabelledRows<'_>, verdicts: &mut [Option<Verdict>]) {
    let meant = meant_classes(labelled);
    for (own, verdict) in labelled.classes_of.iter().zip(verdicts) {
        let mut better: Vec<u32> = own.iter().map(|&class| meant[class as usize]).collect();
        if better == *own {
            continue;
        }
        better.sort_unstable();
        better.dedup();
        *verdict = Some(Verdict {
            // A classifier never gives a label that it has not seen.
            label_probability: verdict.as_ref().map_or(0.0, |old| old.label_probability),
            better: Some(better),
            reason: Reason::Spelling,
            is_doubted: true,
        });
    }
}

/// For each class, the commonest that it may stand for, or else itself.
fn meant_classes(labelled: &LabelledRows<'_>) -> Vec<u32> {
    let mut first_with_name = HashMap::new();
    let mut real: Vec<(u32, Vec<char>)> = Vec::new();
    let mut meant = Vec::new();
    // The commonest classes come first.
    for ((class, name), rows) in (0..).zip(&labelled.names).zip(labelled.class_rows()) {
        let name: Vec<char> = folded_label(name).chars().collect();
        let first = *first_with_name.entry(name.clone()).or_insert(class);
        if first != class {
            meant.push(meant[first as usize]);
        } else if rows >= ROWS_OF_A_REAL_LABEL {
            real.push((class, name));
            meant.push(class);
        } else {
            let near = real.iter().find(|(_, other)| is_slip(&name, other));
            meant.push(near.map_or(class, |&(other, _)| other));
        }
    }
    meant
}

/// Whether one letter is missing, added or changed, or two have changed places.
fn is_slip(typed: &[char], name: &[char]) -> bool {
    let start = typed.iter().zip(name).take_while(|(a, b)| a == b).count();
    let from_the_end = typed[start..].iter().rev().zip(name[start..].iter().rev());
    let end = from_the_end.take_while(|(a, b)| a == b).count();
    let is_one_edit = match (
        &typed[start..typed.len() - end],
        &name[start..name.len() - end],
    ) {
        ([only], []) | ([], [only]) => only.is_alphabetic(),
        ([a], [b]) => a.is_alphabetic() && b.is_alphabetic(),
        ([a, b], [c, d]) => a == d && b == c && a.is_alphabetic() && b.is_alphabetic(),
        _ => false,
    };
    let is_letter = |c: &&char| c.is_alphabetic();
    let before = name[..start].iter().rev().take_while(is_letter);
    let after = name[name.len() - end..].iter().take_while(is_letter);
    is_one_edit && before.count() + after.count() >= LEAST_SHARED_LETTERS
}
