//! Logarithms as an ARPA file spells them.

/// By convention this stands for the logarithm of zero.
const LOG10_OF_ZERO: &str = "-99";

/// The cache has two to this power entries.
const CACHE_BITS: u32 = 6;

/// 2³² over the golden ratio. The high bits of a product with it are a good hash.
const HASH_MULTIPLIER: u32 = 0x9E37_79B1;

/// The longest spelling that the cache keeps.
const CACHED_BYTES: usize = 16;

/// Appends the shortest decimal that reads back as the same number.
pub(super) fn push_log10(log10: f32, text: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let digits = if log10.is_finite() {
        // Adding zero drops the sign of a negative zero.
        buffer.format_finite(log10 + 0.0)
    } else {
        LOG10_OF_ZERO
    };
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

/// The digits of some recent numbers. A few backoffs, those of rare contexts, make up most of a file's.
pub(super) struct DigitCache {
    entries: [CachedDigits; 1 << CACHE_BITS],
}

#[derive(Clone, Copy)]
struct CachedDigits {
    /// Those of the number.
    bits: u32,
    len: u8,
    digits: [u8; CACHED_BYTES],
}

impl DigitCache {
    pub fn new() -> Self {
        let zero = CachedDigits {
            bits: 0f32.to_bits(),
            len: 1,
            digits: [b'0'; CACHED_BYTES],
        };
        Self {
            entries: [zero; 1 << CACHE_BITS],
        }
    }

    /// [`push_log10`], faster for a number that recurs.
    #[inline(always)]
    pub fn push_log10(&mut self, log10: f32, text: &mut Vec<u8>) {
        let bits = log10.to_bits();
        let index = bits.wrapping_mul(HASH_MULTIPLIER) >> (u32::BITS - CACHE_BITS);
        let cached = &mut self.entries[index as usize];
        let start = text.len();
        if cached.bits == bits {
            // A copy of a fixed size needs no call, so all are copied and the excess is cut off.
            text.extend_from_slice(&cached.digits);
            text.truncate(start + usize::from(cached.len));
            return;
        }
        push_log10(log10, text);
        let digits = &text[start..];
        if let Some(room) = cached.digits.get_mut(..digits.len()) {
            room.copy_from_slice(digits);
            cached.bits = bits;
            cached.len = digits.len() as u8;
        }
    }
}
