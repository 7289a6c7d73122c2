//! Twins: texts that are equal, or nearly so after folding case and digits, such as templates,
//! forwards and retries.
//!
//! No measure of two texts alone can find them, since a long signature makes different messages
//! alike, and a name and a product make one short template differ. So how often words recur in all
//! the texts decides. `words` folds each text, which finds the equal ones, and `screen` rules out
//! those that repeat too little. For the rest, `runs` counts runs of words, `passages` judges what
//! each text shares with others, and `templates` makes the groups.

mod words;

mod screen;

mod runs;

mod passages;

mod templates;

use hashbrown::HashMap;

use self::screen::may_have_twins;
use self::templates::template_groups;
use self::words::FoldedTexts;
use crate::{JobContext, Result};

/// For each text, the index of the first text of its group of twins. Texts with the same words are
/// always in one group. A blank one has no twin, since its row is all fields.
pub(crate) fn twin_groups(texts: &[&str], job: &JobContext) -> Result<Vec<u32>> {
    let folded = FoldedTexts::of(texts, job)?;
    let mut groups = Vec::with_capacity(texts.len());
    let mut first_with_key = HashMap::<u64, u32>::with_capacity(texts.len());
    let mut distinct = Vec::new();
    let mut distinct_texts = Vec::new();
    for run in &folded {
        for (place, &key) in run.keys.iter().enumerate() {
            let index = groups.len() as u32;
            if texts[index as usize].trim_start().is_empty() {
                groups.push(index);
                continue;
            }
            let first = *first_with_key.entry(key).or_insert(index);
            groups.push(first);
            if first == index {
                distinct.push(index);
                distinct_texts.push(run.text(place));
            }
        }
    }

    let mut candidates = Vec::new();
    let mut candidate_words = Vec::new();
    for (place, passes) in may_have_twins(&distinct_texts, job)?
        .into_iter()
        .enumerate()
    {
        if passes {
            candidates.push(distinct[place]);
            candidate_words.push(distinct_texts[place].words);
        }
    }
    let firsts = template_groups(&candidate_words, distinct.len(), job)?;
    for (&index, first) in candidates.iter().zip(firsts) {
        groups[index as usize] = candidates[first as usize];
    }
    // A copy follows the first text with its words.
    for index in 0..groups.len() {
        groups[index] = groups[groups[index] as usize];
    }
    Ok(groups)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups_of(texts: &[impl AsRef<str>]) -> Vec<u32> {
        let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
        twin_groups(&texts, &JobContext::new()).unwrap()
    }

    /// A made-up word for each number.
    fn word(number: usize) -> String {
        let digits = number.to_string().into_bytes();
        digits.iter().map(|d| char::from(d - b'0' + b'a')).collect()
    }

    fn sentence(number: usize, words: usize) -> String {
        let words = (0..words).map(|place| word(100 * (number + 1) + place));
        words.collect::<Vec<_>>().join(" ")
    }

    const FOOTER: &str = "this message is confidential and meant only for the person to whom it \
                          is addressed so please delete it if that is someone else";

    #[test]
    fn forwards_and_retries_are_twins() {
        let texts = [
            "Order 1234 has not come, and I would like my money back",
            "how do I change the address on my account",
            "ORDER AB-77 has not come and I would like my money back!",
            "Fwd: how do I change the address on my account?",
            "how do I close my account",
            "?",
            "!",
            "?",
            "my order has not come, and I would like my money back please",
            " ",
            " ",
            "12 7 403",
            "12 8 51",
        ];
        assert_eq!(
            groups_of(&texts),
            [0, 1, 0, 1, 4, 5, 6, 5, 0, 9, 10, 11, 12]
        );
        assert!(groups_of(&[""; 0]).is_empty());
    }

    #[test]
    fn chinese_templates_are_twins_and_a_shared_phrase_makes_none() {
        let texts = [
            "您好，我买的手机到现在还没有收到，请尽快处理",
            "这本书的内容非常不错",
            "您好，我买的衣服到现在还没有收到，请尽快处理",
            "酒店的位置非常不错",
        ];
        assert_eq!(groups_of(&texts), [0, 1, 0, 3]);
    }

    #[test]
    fn a_long_footer_makes_no_twins() {
        let text = |number: usize| format!("{} {FOOTER}", sentence(number % 1000, 5));
        let texts: Vec<String> = (0..2000).map(text).collect();
        assert!(groups_of(&texts).into_iter().eq((0..1000).chain(0..1000)));
    }

    #[test]
    fn a_slot_may_leave_a_single_run() {
        let ticket = |number: usize| {
            let (opening, close) = (sentence(number % 60, 3), sentence(500 + number % 60, 2));
            let name = sentence(2000 + number, 1);
            format!("dear support team {opening} {name} {close} {FOOTER}")
        };
        let texts: Vec<String> = (0..600).map(ticket).collect();
        assert!(
            groups_of(&texts)
                .into_iter()
                .eq((0..600).map(|number| number % 60))
        );
    }

    #[test]
    fn a_template_is_one_group_whatever_fills_its_slots() {
        for templates in [1, 7, 97] {
            let ticket = |number: usize| {
                let template = number % templates;
                let greeting = ["", "hi", "dear support team"][number % 3];
                let signature = ["", "thanks", "kind regards", FOOTER][number % 4];
                let (opening, close) = (sentence(template, 4), sentence(500 + template, 4));
                let product = sentence(1000 + number % 13, 2);
                let name = sentence(2000 + number, 2);
                format!("{greeting} {opening} {product} {close} {signature} {name}")
            };
            let texts: Vec<String> = (0..1500).map(ticket).collect();
            let expected = (0..1500).map(|number| number % templates as u32);
            assert!(groups_of(&texts).into_iter().eq(expected), "{templates}");
        }
    }
}
