//! The words after which a full stop may not end a sentence.

/// No word in these lists is longer.
const LONGEST_WORD_BYTES: usize = 16;
/// Between the dots of `U.S.` or `Ph.D.` there are at most so many letters.
const LONGEST_DOTTED_PART: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Abbreviation {
    /// It leads to what follows, as `Mr.` does, and so never ends a sentence.
    Leading,
    /// It ends a sentence only before a word that often starts one.
    Inner,
    /// It ends a sentence before any capital.
    Trailing,
    /// It is an abbreviation before a number, and otherwise a word, as `no.` is.
    Numbering,
}

/// What kind `word` is, which comes without its last dot.
pub(super) fn abbreviation(word: &str) -> Option<Abbreviation> {
    if word.len() > LONGEST_WORD_BYTES {
        return None;
    }
    Some(match word.to_lowercase().as_str() {
        "mr" | "mrs" | "ms" | "mx" | "messrs" | "dr" | "prof" | "mme" | "mlle" | "sra" | "srta"
        | "e.g" | "i.e" | "cf" | "vs" | "viz" | "z.b" | "bzw" | "vgl" | "ggf" | "проф" => {
            Abbreviation::Leading
        }
        // Ranks and titles.
        "adm" | "capt" | "cmdr" | "col" | "cpl" | "gen" | "gov" | "hon" | "lt" | "maj" | "pres"
        | "rep" | "reps" | "rev" | "sen" | "sens" | "sgt" | "supt" | "fr" | "jr" | "sr" | "esq"
        // Places and firms.
        | "st" | "ste" | "mt" | "ft" | "ave" | "blvd" | "rd" | "dept" | "univ" | "assn" | "bros"
        | "co" | "corp" | "inc" | "ltd" | "calif" | "fla" | "conn" | "mich" | "minn" | "tenn"
        // Dates.
        | "jan" | "feb" | "apr" | "jun" | "jul" | "aug" | "sep" | "sept" | "oct" | "nov" | "dec"
        | "tue" | "tues" | "thu" | "thurs" | "fri"
        // References and measures.
        | "al" | "approx" | "ca" | "eds" | "esp" | "excl" | "ibid" | "incl" | "misc" | "resp"
        | "lb" | "lbs" | "oz" | "sq" | "hr" | "hrs" | "evtl" | "inkl" | "ул" => Abbreviation::Inner,
        "etc" | "usw" | "др" => Abbreviation::Trailing,
        "no" | "nos" | "nr" | "art" | "ch" | "chap" | "ed" | "eq" | "est" | "ext" | "fig" | "figs"
        | "mar" | "max" | "min" | "op" | "para" | "pp" | "ref" | "sec" | "tel" | "vol" | "vols"
        | "abs" | "стр" | "рис" => Abbreviation::Numbering,
        _ if is_initials(word) => Abbreviation::Inner,
        _ => return None,
    })
}

/// Whether `word` is one letter, or a few with dots between them.
fn is_initials(word: &str) -> bool {
    let longest = if word.contains('.') {
        LONGEST_DOTTED_PART
    } else {
        1
    };
    word.split('.').all(|part| {
        let has_case = |c: char| c.is_uppercase() || c.is_lowercase();
        (1..=longest).contains(&part.chars().count()) && part.chars().all(has_case)
    })
}

/// Whether `word` is far likelier to start a sentence than to be part of a name.
#[rustfmt::skip]
pub(super) fn often_starts_sentence(word: &str) -> bool {
    matches!(
        word,
        "A" | "After" | "All" | "Also" | "Although" | "An" | "And" | "As" | "At" | "Because"
        | "Before" | "Both" | "But" | "By" | "Did" | "Do" | "Each" | "For" | "From" | "He" | "Her"
        | "Here" | "His" | "How" | "However" | "I" | "If" | "In" | "Is" | "It" | "Its" | "Last"
        | "Many" | "Meanwhile" | "Most" | "My" | "No" | "Not" | "Now" | "On" | "Other" | "Our"
        | "Please" | "She" | "Since" | "So" | "Some" | "Such" | "That" | "The" | "Their" | "Then"
        | "There" | "These" | "They" | "This" | "Those" | "To" | "Under" | "We" | "What" | "When"
        | "Where" | "While" | "Who" | "Why" | "With" | "Yet" | "You" | "Your"
    )
}
