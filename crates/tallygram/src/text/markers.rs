//! The three words that are special to language models, as they stand in a text.

/// The first three words of every language model.
pub(crate) const MARKERS: [&str; 3] = ["<unk>", "<s>", "</s>"];

/// The marker that starts at `offset`, if it has white space or an end of the line on each side.
pub(super) fn lone_marker_at(line: &str, offset: usize) -> Option<&'static str> {
    let (before, rest) = line.split_at(offset);
    let marker = MARKERS
        .into_iter()
        .find(|marker| rest.starts_with(marker))?;
    let previous = before.chars().next_back();
    let next = rest[marker.len()..].chars().next();
    let is_alone = previous.is_none_or(char::is_whitespace) && next.is_none_or(char::is_whitespace);
    is_alone.then_some(marker)
}
