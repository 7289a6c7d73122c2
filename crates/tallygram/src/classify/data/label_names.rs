//! What a label's name says: its words, or that it may stand for no label at all.

/// What joins the words of a name, beside a change of case.
const JOINERS: [char; 8] = ['_', '-', '.', '/', '\\', ':', '>', '|'];

/// What people and programs write for a missing label, in lower case.
const PLACEHOLDERS: [&str; 13] = [
    "?",
    "??",
    "???",
    "n/a",
    "#n/a",
    "n.a.",
    "<na>",
    "nan",
    "null",
    "no label",
    "tbd",
    "unlabeled",
    "unlabelled",
];

/// scikit-learn's mark for a row without a label.
const NUMERIC_PLACEHOLDER: &str = "-1";

/// A name as a text: `card_arrival` is `card arrival`, and `ATMSupport` is `ATM Support`.
pub(crate) fn words_of_name(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut words = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        if at > 0 && letter.is_uppercase() {
            let before = letters[at - 1];
            let starts_lower_run = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
            if before.is_lowercase() || (before.is_alphanumeric() && starts_lower_run) {
                words.push(' ');
            }
        }
        words.push(if JOINERS.contains(&letter) {
            ' '
        } else {
            letter
        });
    }
    words
}

/// Whether `label`, which is one of `labels`, looks like a mark for rows that have none.
pub(super) fn is_placeholder(label: &str, labels: &[String]) -> bool {
    if label == NUMERIC_PLACEHOLDER {
        return !is_signed_scale(labels);
    }
    // In lower case, `na` is a language's code.
    label == "NA" || PLACEHOLDERS.contains(&label.to_lowercase().as_str())
}

/// Whether the labels are numbers among which -1 has its place: -1 and 1, -1 to 1, or -2 to 2.
fn is_signed_scale(labels: &[String]) -> bool {
    let numbers = labels.iter().map(|label| label.parse::<f64>());
    let Ok(numbers) = numbers.collect::<Result<Vec<f64>, _>>() else {
        return false;
    };
    numbers.iter().all(|&number| number <= 1.0) || numbers.iter().any(|&number| number < -1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_split_at_joiners_and_changes_of_case() {
        let cases = [
            ("card_arrival", "card arrival"),
            ("CardArrival", "Card Arrival"),
            ("ATMSupport", "ATM Support"),
            ("LOST-CARD", "LOST CARD"),
            ("comp.sys.mac", "comp sys mac"),
            ("zurückÜberweisen", "zurück Überweisen"),
            ("c++", "c++"),
        ];
        for (name, words) in cases {
            assert_eq!(words_of_name(name), words);
        }
    }

    #[test]
    fn minus_one_is_a_class_only_on_a_signed_scale() {
        let cases = [
            ("-1 1", false),
            ("-1 0 1", false),
            ("-2 -1 0 1 2", false),
            ("-1 0 1 2", true),
            ("-1 billing", true),
        ];
        for (labels, expected) in cases {
            let labels: Vec<String> = labels.split(' ').map(String::from).collect();
            assert_eq!(is_placeholder("-1", &labels), expected, "{labels:?}");
        }
    }
}
