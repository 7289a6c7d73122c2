//! Text whose lines end in a lone carriage return.

use memchr::{memchr, memchr_iter, memchr2, memchr3};

/// Whether at least half of the line ends at the `start` of a text are lone carriage returns. Those
/// in quoted cells do not count, since a spreadsheet may break a cell's lines in the other way.
pub(super) fn ends_lines_with_returns(start: &[u8]) -> bool {
    if !memchr_iter(b'\r', start).any(|offset| is_lone_return(start, offset)) {
        return false;
    }
    let mut returns = 0;
    let mut feeds = 0;
    let mut offset = 0;
    while let Some(distance) = memchr3(b'\r', b'\n', b'"', &start[offset..]) {
        offset += distance;
        match start[offset] {
            b'\r' => returns += usize::from(is_lone_return(start, offset)),
            b'\n' => feeds += 1,
            _ => offset = end_of_quoted_cell(start, offset).unwrap_or(offset),
        }
        offset += 1;
    }
    returns > 0 && returns >= feeds
}

/// Whether the first line end is a lone carriage return.
pub(super) fn ends_first_line_with_return(start: &[u8]) -> bool {
    let Some(offset) = memchr2(b'\r', b'\n', start) else {
        return false;
    };
    let after_returns = start[offset..].iter().find(|&&byte| byte != b'\r');
    after_returns.is_some_and(|&byte| byte != b'\n')
}

fn is_lone_return(bytes: &[u8], offset: usize) -> bool {
    // A program that adds a return to each line feed may have been run twice.
    !matches!(bytes.get(offset + 1), Some(b'\r' | b'\n'))
}

/// The offset of the next quote, if the one at `opening` starts a cell or is the second of a pair.
fn end_of_quoted_cell(bytes: &[u8], opening: usize) -> Option<usize> {
    let starts_cell = opening == 0 || b",;|\t\r\n\"".contains(&bytes[opening - 1]);
    if !starts_cell {
        return None;
    }
    memchr(b'"', &bytes[opening + 1..]).map(|length| opening + 1 + length)
}

/// Makes one line feed of each line end, as a text arrives piece by piece.
#[derive(Default)]
pub(super) struct LineEnds {
    is_after_return: bool,
}

impl LineEnds {
    /// The new piece is `bytes` from `start` on.
    pub fn unify(&mut self, bytes: &mut Vec<u8>, start: usize) {
        let mut length = start;
        for offset in start..bytes.len() {
            let byte = bytes[offset];
            if !(self.is_after_return && byte == b'\n') {
                bytes[length] = if byte == b'\r' { b'\n' } else { byte };
                length += 1;
            }
            self.is_after_return = byte == b'\r';
        }
        bytes.truncate(length);
    }
}
