//! MinHash (Broder, 1997) in bands.
//!
//! Under a random ordering of all shingles, two texts have the same first one with a probability
//! that is their similarity s. A band is r such minima, so it is equal with probability sʳ, and at
//! least one of b bands is with 1 − (1 − sʳ)ᵇ.

use multiversion::multiversion;
use xxhash_rust::xxh3::xxh3_64;

use super::shingles::fill_shingles;
use crate::random::scramble;

/// How many minima are found in one pass over the shingles: as many as stay in vector registers.
const LANES: usize = 32;
/// Wider bands would cost more hashing than they save comparisons.
const MOST_BAND_WIDTH: usize = 8;
/// The chance with which a pair that is only just similar enough is to share a band.
const LEAST_RECALL: f64 = 0.99;

/// What makes two texts alike, and how they are sketched to find that out.
#[derive(Clone, Debug)]
pub(crate) struct Likeness {
    /// How many words make a shingle.
    pub(super) shingle_length: usize,
    /// The least Jaccard similarity.
    pub(super) similarity: f64,
    bands: usize,
    /// How many minima make a band.
    band_width: usize,
    /// Each is odd, so that multiplying by it reorders the 32-bit numbers.
    multipliers: Vec<[u32; LANES]>,
}

impl Likeness {
    /// Each of the `bands` costs about 12 bytes an original. With more of them, fewer texts that
    /// are not alike must be compared.
    pub fn new(shingle_length: usize, similarity: f64, bands: usize) -> Self {
        let recall = |width: usize| 1.0 - power(1.0 - power(similarity, width), bands);
        let mut widths = (1..=MOST_BAND_WIDTH).rev();
        let band_width = widths.find(|&width| recall(width) >= LEAST_RECALL);
        let band_width = band_width.unwrap_or(1);
        let mut multipliers = vec![[0; LANES]; (bands * band_width).div_ceil(LANES)];
        for (seed, multiplier) in (1..).zip(multipliers.as_flattened_mut()) {
            *multiplier = scramble(seed) as u32 | 1;
        }
        Self {
            shingle_length,
            similarity,
            bands,
            band_width,
            multipliers,
        }
    }

    /// One for each band, and one for the whole text, by which an equal one is always found.
    pub(super) fn keys_per_text(&self) -> usize {
        self.bands + 1
    }
}

/// Unlike `powi`, it has the same bits on every platform.
fn power(base: f64, exponent: usize) -> f64 {
    std::iter::repeat_n(base, exponent).product()
}

/// A text as it is compared: the keys of its words, and those under which it is looked up.
#[derive(Clone, Copy)]
pub(crate) struct Sketch<'a> {
    pub(super) words: &'a [u64],
    pub(super) keys: &'a [u32],
}

/// The sketches of a run of texts, which any thread may make.
#[derive(Default)]
pub(crate) struct Sketches {
    words: Vec<u64>,
    /// Where each text's words end.
    ends: Vec<usize>,
    keys: Vec<u32>,
    shingles: Vec<u64>,
    hashes: Vec<u32>,
    minima: Vec<[u32; LANES]>,
}

impl Sketches {
    /// Adds `text`, whose words have these keys. Without any, it is like only an equal text.
    pub fn push(&mut self, likeness: &Likeness, text: &str, words: impl Iterator<Item = u64>) {
        let start = self.words.len();
        self.words.extend(words);
        if self.words.len() == start {
            self.words.push(xxh3_64(text.trim().as_bytes()));
        }
        self.ends.push(self.words.len());
        let words = &self.words[start..];

        fill_shingles(words, likeness.shingle_length, &mut self.shingles);
        let high_half = |&shingle: &u64| (shingle >> u32::BITS) as u32;
        self.hashes.clear();
        self.hashes.extend(self.shingles.iter().map(high_half));
        self.minima.resize(likeness.multipliers.len(), [0; LANES]);
        find_minima(&self.hashes, &likeness.multipliers, &mut self.minima);

        let bands = self.minima.as_flattened().chunks(likeness.band_width);
        for band in bands.take(likeness.bands) {
            self.keys.push(xxh3_64(bytemuck::cast_slice(band)) as u32);
        }
        self.keys.push(xxh3_64(bytemuck::cast_slice(words)) as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> Sketch<'_> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        let keys_per_text = self.keys.len() / self.len();
        Sketch {
            words: &self.words[start..self.ends[index]],
            keys: &self.keys[index * keys_per_text..][..keys_per_text],
        }
    }
}

/// For each multiplier, the least of its products with the `hashes`.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2", "x86_64+sse4.1"))]
fn find_minima(hashes: &[u32], multipliers: &[[u32; LANES]], minima: &mut [[u32; LANES]]) {
    for (multipliers, minima) in multipliers.iter().zip(minima) {
        let mut least = [u32::MAX; LANES];
        for hash in hashes {
            for lane in 0..LANES {
                least[lane] = least[lane].min(hash.wrapping_mul(multipliers[lane]));
            }
        }
        *minima = least;
    }
}
