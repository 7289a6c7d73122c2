//! A reusable buffer of tokens, and the vectorised scans that find their edges.

use crate::machine::vector::bytes_in;

/// Spaces that always follow the text, so that scans and word keys can read past its end.
const PADDING: [u8; 64] = [b' '; 64];
const SPACE_TOKEN: &str = "▁";

#[derive(Debug, Default)]
pub(crate) struct Tokens {
    bytes: Vec<u8>,
    starts: Vec<usize>,
    ends: Vec<usize>,
}

impl Tokens {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.starts.clear();
        self.ends.clear();
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.starts[index]..self.ends[index]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn strings(&self) -> Vec<String> {
        self.iter()
            .map(|token| String::from_utf8_lossy(token).into_owned())
            .collect()
    }

    /// For each token from the `first` on: the bytes from its start, at least 16 of them, and its length.
    #[inline(always)]
    pub fn padded_from(&self, first: usize) -> impl Iterator<Item = (&[u8], usize)> {
        let edges = self.starts[first..].iter().zip(&self.ends[first..]);
        edges.map(|(&start, &end)| (&self.bytes[start..], end - start))
    }

    /// Adds one token as it is.
    pub fn push(&mut self, token: &[u8]) {
        self.push_with(|out| out.extend_from_slice(token));
    }

    /// Adds one token made of `parts` with spaces between them.
    pub fn push_joined<'a>(&mut self, parts: impl Iterator<Item = &'a [u8]>) {
        self.push_with(|out| {
            for (index, part) in parts.enumerate() {
                out.extend((index > 0).then_some(b' '));
                out.extend_from_slice(part);
            }
        });
    }

    /// Adds what `fill` writes as one token.
    #[inline(always)]
    pub fn push_with(&mut self, fill: impl FnOnce(&mut Vec<u8>)) {
        let from = self.write(fill);
        self.starts.push(from);
        self.ends.push(self.bytes.len() - PADDING.len());
    }

    /// Drops the tokens from the `len`th on.
    pub fn truncate(&mut self, len: usize) {
        self.starts.truncate(len);
        self.ends.truncate(len);
    }

    /// The first token from the `from`th on that starts after `offset` in the text.
    #[inline(always)]
    pub fn first_after(&self, offset: usize, from: usize) -> usize {
        from + self.starts[from..]
            .iter()
            .take_while(|&&start| start <= offset)
            .count()
    }

    /// Puts `len` tokens in the place of earlier ones.
    #[inline(always)]
    pub fn copy_down(&mut self, from: usize, to: usize, len: usize) {
        for step in 0..len {
            (self.starts[to + step], self.ends[to + step]) =
                (self.starts[from + step], self.ends[from + step]);
        }
    }

    /// Adds text that is yet to be split, and returns where it starts.
    #[inline(always)]
    pub fn write(&mut self, fill: impl FnOnce(&mut Vec<u8>)) -> usize {
        let from = self.bytes.len().saturating_sub(PADDING.len());
        self.bytes.truncate(from);
        fill(&mut self.bytes);
        self.bytes.extend_from_slice(&PADDING);
        from
    }

    /// Splits the text from `from` on at the bytes in the ranges `separators`, which hold the space.
    #[inline(always)]
    pub fn split_between<const N: usize>(&mut self, from: usize, separators: [(u8, u8); N]) {
        self.scan(from, |chunk| (!bytes_in(chunk, separators), 0));
    }

    pub(super) fn split_words(&mut self, from: usize) {
        self.scan(from, |chunk| {
            let run = bytes_in(
                chunk,
                [(b'0', b'9'), (b'A', b'Z'), (b'a', b'z'), (0x80, 0xFF)],
            );
            (run, bytes_in(chunk, [(b'!', b'~')]) & !run)
        });
    }

    /// Makes a token of each character, and `▁` of each space.
    pub(super) fn split_chars(&mut self, from: usize) {
        let space = self.write(|out| out.extend_from_slice(SPACE_TOKEN.as_bytes()));
        let mut at = from;
        while at < space {
            let first = self.bytes[at];
            let length = first.leading_ones().max(1) as usize;
            let (start, end) = if first == b' ' {
                (space, space + SPACE_TOKEN.len())
            } else {
                (at, at + length)
            };
            self.starts.push(start);
            self.ends.push(end);
            at += length;
        }
    }

    /// `classify` gives, for 64 bytes, the masks of those that form runs and those that stand alone.
    /// The padding ends the last token within the last whole chunk.
    #[inline(always)]
    fn scan(&mut self, from: usize, classify: impl Fn(&[u8; 64]) -> (u64, u64)) {
        let (mut run_carry, mut alone_carry) = (0, 0);
        for (index, chunk) in self.bytes[from..].as_chunks::<64>().0.iter().enumerate() {
            let (run, alone) = classify(chunk);
            let (after_run, after_alone) = (run << 1 | run_carry, alone << 1 | alone_carry);
            (run_carry, alone_carry) = (run >> 63, alone >> 63);
            push_bits(
                run & !after_run | alone,
                from + 64 * index,
                &mut self.starts,
            );
            push_bits(
                !run & after_run | after_alone,
                from + 64 * index,
                &mut self.ends,
            );
        }
    }
}

/// Appends the position of each set bit. Sixteen are written whether or not there are so many,
/// which is cheaper than a loop whose length the processor cannot foresee.
#[inline(always)]
fn push_bits(mut mask: u64, base: usize, out: &mut Vec<usize>) {
    let len = out.len() + mask.count_ones() as usize;
    while out.len() < len {
        out.extend((0..16).map(|_| {
            let position = base + mask.trailing_zeros() as usize;
            mask &= mask.wrapping_sub(1);
            position
        }));
    }
    out.truncate(len);
}
