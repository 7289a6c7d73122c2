//! Quotations and brackets, within which no sentence ends.

/// One that is not closed within so many bytes is a speech or a mistake, and is split like other text.
pub(super) const LONGEST_QUOTATION_BYTES: usize = 600;

/// What closes the quotation or bracket that `opener` may start.
pub(super) fn closer_of(opener: char) -> Option<char> {
    Some(match opener {
        '"' => '"',
        '“' => '”',
        '„' => '“',
        '«' => '»',
        '(' => ')',
        '（' => '）',
        '「' => '」',
        '『' => '』',
        _ => return None,
    })
}

/// Whether the `opener` that follows `before` does open something. Two of the quotes also close.
fn opens(opener: char, before: &str) -> bool {
    let leads_in = |c: char| c.is_whitespace() || matches!(c, '(' | '[' | ':' | '：' | '，' | '。');
    !matches!(opener, '"' | '“') || before.chars().next_back().is_none_or(leads_in)
}

/// What stands within the quotation that starts at `offset`, if one does.
pub(super) fn quotation_at(text: &str, offset: usize) -> Option<&str> {
    let (before, rest) = text.split_at(offset);
    let opener = rest.chars().next()?;
    let closer = closer_of(opener).filter(|_| opens(opener, before))?;
    let rest = &rest[opener.len_utf8()..];
    let window = &rest.as_bytes()[..rest.len().min(LONGEST_QUOTATION_BYTES)];
    let length = memchr::memmem::find(window, closer.encode_utf8(&mut [0; 4]).as_bytes())?;
    let inner = &rest[..length];
    let is_opened_again = closer == opener && inner.ends_with(char::is_whitespace);
    (!is_opened_again).then_some(inner)
}

/// Whether a quotation that starts in `text` may go on after it.
pub(super) fn has_open_quotation(text: &str) -> bool {
    text.char_indices().any(|(offset, c)| {
        let is_near = text.len() - offset <= LONGEST_QUOTATION_BYTES + c.len_utf8();
        let is_opener = closer_of(c).is_some() && opens(c, &text[..offset]);
        is_near && is_opener && quotation_at(text, offset).is_none()
    })
}
