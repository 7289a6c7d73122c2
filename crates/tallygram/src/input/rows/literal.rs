//! Lists and objects as programs print them into a cell: JSON, and the spellings of Python, NumPy and R.

use serde_json::Value;

/// The keys under which labelling tools put a row's labels.
const LABEL_KEYS: [&str; 6] = [
    "choices",
    "label",
    "labels",
    "tags",
    "classes",
    "categories",
];

/// What may stand before a list in brackets, as in `array(['a'], dtype=object)`.
const CONSTRUCTORS: [&str; 6] = ["array", "list", "set", "frozenset", "Index", "tensor"];

/// How Python and R print a collection without items.
const EMPTY_LISTS: [&str; 9] = [
    "()",
    "set()",
    "frozenset()",
    "list()",
    "c()",
    "character(0)",
    "integer(0)",
    "numeric(0)",
    "logical(0)",
];

/// What a cell's text turns out to be.
#[derive(Debug, PartialEq)]
pub(super) enum Literal<'a> {
    /// No structure, even if it has brackets, as `[deleted]` and `(0, 10]` do.
    Plain,
    /// An object that names one label.
    Label(String),
    List(Vec<String>),
    /// What stands between brackets and has no quotes to show its items, as in `[a, b]`.
    Unquoted(&'a str),
    /// A list or an object that is cut off, or holds more than labels.
    Unfit,
}

/// Whether a trimmed text is worth a look by [`parse_literal`]. Nearly all labels are not.
#[inline]
pub(super) fn may_be_literal(text: &str) -> bool {
    matches!(text.as_bytes(), [b'[' | b'{', ..] | [.., b')'])
}

/// `text` must be trimmed.
pub(super) fn parse_literal(text: &str) -> Literal<'_> {
    if !text.starts_with(['[', '{']) {
        return parse_parentheses(text);
    }
    if let Ok(json) = serde_json::from_str(text) {
        return of_json(json);
    }
    let inner = enclosed(text, '[', ']').or_else(|| enclosed(text, '{', '}'));
    if let Some(inner) = inner {
        // Alone, this is a level like `[High]` and `[Low]` sooner than a list of nothing.
        if inner.trim() == "None" {
            return Literal::Unquoted(inner);
        }
        if let Some(items) = parse_items(inner) {
            return Literal::List(items);
        }
        if let Some(member) = parse_label_member(inner) {
            return member;
        }
    }
    let content = text.trim_start_matches(['[', '{', '(', ' ']);
    if content.starts_with(['\'', '"']) {
        return Literal::Unfit;
    }
    match inner {
        Some(inner) if !inner.contains(['[', ']', '{', '}']) => Literal::Unquoted(inner),
        _ => Literal::Plain,
    }
}

fn enclosed(text: &str, opening: char, closing: char) -> Option<&str> {
    text.strip_prefix(opening)?.strip_suffix(closing)
}

fn of_json(json: Value) -> Literal<'static> {
    let mut value = json;
    if let Value::Object(members) = value {
        let mut members = members.into_iter();
        value = match (members.next(), members.next()) {
            (None, _) => return Literal::List(Vec::new()),
            (Some((key, member)), None) if LABEL_KEYS.contains(&key.as_str()) => member,
            _ => return Literal::Unfit,
        };
    }
    let literal = match value {
        Value::Array(items) => {
            let labels: Option<_> = items.into_iter().map(label_of_json).collect();
            labels.map(Literal::List)
        }
        other => label_of_json(other).map(Literal::Label),
    };
    literal.unwrap_or(Literal::Unfit)
}

fn label_of_json(item: Value) -> Option<String> {
    match item {
        Value::String(label) => Some(label),
        Value::Null => Some(String::new()),
        Value::Bool(_) | Value::Number(_) => Some(item.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

/// A tuple, R's `c("a", "b")`, or one of the [`CONSTRUCTORS`].
fn parse_parentheses(text: &str) -> Literal<'_> {
    if EMPTY_LISTS.contains(&text) {
        return Literal::List(Vec::new());
    }
    let Some((name, inner)) = text.strip_suffix(')').and_then(|call| call.split_once('(')) else {
        return Literal::Plain;
    };
    // `(1)` and `(1,000)` are no tuples.
    let is_tuple = name.is_empty() && (inner.contains(", ") || inner.ends_with(','));
    let is_vector = name == "c" && inner.starts_with('"');
    if is_tuple || is_vector {
        return match parse_items(inner) {
            Some(items) => Literal::List(items),
            None if inner.starts_with(['\'', '"']) => Literal::Unfit,
            None => Literal::Plain,
        };
    }
    if CONSTRUCTORS.contains(&name) && inner.starts_with(['[', '{']) {
        let list = inner.rsplit_once("dtype=").map_or(inner, |(list, _)| list);
        return parse_literal(list.trim_end_matches([',', ' ', '\n']));
    }
    Literal::Plain
}

/// The inside of a dictionary such as `{'choices': ['a', 'b']}`.
fn parse_label_member(inner: &str) -> Option<Literal<'static>> {
    let (key, rest) = take_string(inner.trim())?;
    if !LABEL_KEYS.contains(&key.as_str()) {
        return None;
    }
    let value = rest.strip_prefix(':')?.trim();
    match enclosed(value, '[', ']') {
        Some(items) => parse_items(items).map(Literal::List),
        None => match take_item(value)? {
            (label, "") => Some(Literal::Label(label)),
            _ => None,
        },
    }
}

/// Items with commas between them, or only space, as NumPy prints them.
fn parse_items(inner: &str) -> Option<Vec<String>> {
    let mut items = Vec::new();
    let mut rest = inner.trim();
    while !rest.is_empty() {
        let (item, after) = take_item(rest)?;
        items.push(item);
        rest = after.strip_prefix(',').unwrap_or(after).trim_start();
        if rest.len() == after.len() && !rest.is_empty() {
            return None;
        }
    }
    Some(items)
}

/// The item that starts `text`, and what follows it. NumPy 2 prints one as `np.str_('a')`.
fn take_item(text: &str) -> Option<(String, &str)> {
    let Some(call) = text.strip_prefix("np.") else {
        return take_string(text).or_else(|| take_constant(text));
    };
    let (_, argument) = call.split_once('(')?;
    let (item, rest) = take_string(argument).or_else(|| take_constant(argument))?;
    Some((item, rest.strip_prefix(')')?))
}

/// A number, a truth value, or a missing value, which is empty.
fn take_constant(text: &str) -> Option<(String, &str)> {
    let ends_word = |c: char| c == ',' || c == ')' || c.is_whitespace();
    let (word, rest) = text.split_at(text.find(ends_word).unwrap_or(text.len()));
    let is_number = word.contains(|c: char| c.is_ascii_digit()) && word.parse::<f64>().is_ok();
    let item = match word {
        "None" | "nan" | "null" | "<NA>" => "",
        "True" | "False" | "true" | "false" => word,
        // NumPy prints 1.0 as `1.`.
        _ if is_number => word.trim_end_matches('.'),
        _ => return None,
    };
    Some((item.to_owned(), rest))
}

/// A string in either kind of quotes, with Python's escapes.
fn take_string(text: &str) -> Option<(String, &str)> {
    let mut characters = text.strip_prefix('u').unwrap_or(text).chars();
    let quote = characters.next().filter(|&c| c == '\'' || c == '"')?;
    let mut string = String::new();
    loop {
        match characters.next()? {
            '\\' => string.push(take_escaped(&mut characters)?),
            character if character == quote => return Some((string, characters.as_str())),
            character => string.push(character),
        }
    }
}

/// The character that a backslash and the next of `characters` stand for.
fn take_escaped(characters: &mut std::str::Chars<'_>) -> Option<char> {
    let digit_count = match characters.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        itself @ ('\\' | '\'' | '"') => return Some(itself),
        _ => return None,
    };
    let (digits, rest) = characters.as_str().split_at_checked(digit_count)?;
    *characters = rest.chars();
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_read_as_programs_print_them() {
        let cases: [(&str, &[&str]); 14] = [
            (r#"['a', "won't"]"#, &["a", "won't"]),
            (r"['it\'s', u'caf\xe9']", &["it's", "café"]),
            ("['a' 'b c'\n 'd']", &["a", "b c", "d"]),
            ("[1. 2.]", &["1", "2"]),
            ("[np.str_('a'), np.int64(2), None]", &["a", "2", ""]),
            ("array(['a', 'b'], dtype='<U1')", &["a", "b"]),
            ("('a',)", &["a"]),
            ("(1, 2)", &["1", "2"]),
            ("{'a', 'b'}", &["a", "b"]),
            ("frozenset({'a'})", &["a"]),
            ("set()", &[]),
            (r#"c("a", "b")"#, &["a", "b"]),
            (r#"{"choices": ["a"]}"#, &["a"]),
            ("{'choices': ['a', 'b']}", &["a", "b"]),
        ];
        for (text, expected) in cases {
            let expected = expected.iter().map(|&label| label.to_owned()).collect();
            assert_eq!(parse_literal(text), Literal::List(expected), "{text}");
        }
    }

    #[test]
    fn brackets_alone_make_no_list() {
        for text in [
            "(none)",
            "(1)",
            "(1,000)",
            "[0, 10)",
            "card (lost, stolen)",
            "[x] done",
        ] {
            assert_eq!(parse_literal(text), Literal::Plain, "{text}");
        }
    }

    #[test]
    fn other_structure_is_unfit() {
        for text in [
            "['a', 'b",
            "['a' ... 'z']",
            "[['a']]",
            "[{'name': 'a'}]",
            "{'a': 0.9}",
        ] {
            assert_eq!(parse_literal(text), Literal::Unfit, "{text}");
        }
    }
}
