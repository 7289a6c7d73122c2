//! Phrases that many messages share.

/// How many characters of a user's text a message shows.
const EXCERPT_CHARS: usize = 50;

/// The start of a user's text, in quotes, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let cut = text.char_indices().nth(EXCERPT_CHARS);
    let end = cut.map_or(text.len(), |(offset, _)| offset);
    let shown = text[..end].replace(['\n', '\r', '\t'], " ");
    let more = if end < text.len() { "…" } else { "" };
    format!("\"{shown}{more}\"")
}

/// The first few of `items`, separated by commas, and how many more there are.
pub(crate) fn some_of(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `count` with its noun, in the plural unless it is 1.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}
