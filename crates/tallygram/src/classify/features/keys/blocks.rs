//! The kinds of feature, and their norms.
//!
//! A feature's value is its count times the root of its inverse document frequency (idf). Each of a
//! text's B blocks that are not empty is divided by √(B · Σ count · idf). That sum is linear in the
//! counts, so it can be added up word by word, as the weights are.

/// How many kinds of feature there are.
pub(crate) const BLOCKS: usize = FeatureBlock::ALL.len();

/// A feature's *rarity* is its idf times this, rounded, so that it fits in a byte.
pub(crate) const RARITY_UNIT: f32 = 8.0;

/// A kind of feature. Each is normalised by itself, so that the many character n-grams do not drown
/// the few words.
#[derive(Clone, Copy)]
pub(crate) enum FeatureBlock {
    /// Words and phrases.
    Words,
    /// The character n-grams of words.
    Characters,
    /// Links, dictionaries' entries, and the cells of other columns.
    Extras,
}

impl FeatureBlock {
    /// In the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Words, Self::Characters, Self::Extras];
}

/// The rarity of a feature that is in so many `documents` of `all`.
pub(crate) fn rarity(documents: u32, all: usize) -> u8 {
    let idf = ((1 + all) as f32 / (1 + documents) as f32).ln() + 1.0;
    (RARITY_UNIT * idf).round() as u8
}

/// What each block is multiplied by, given its features' summed rarities. An empty block gets 0.
pub(crate) fn block_scales(rarities: [f32; BLOCKS]) -> [f32; BLOCKS] {
    let filled_blocks = rarities.iter().filter(|&&sum| sum > 0.0).count() as f32;
    rarities.map(|sum| {
        if sum > 0.0 {
            (RARITY_UNIT / (filled_blocks * sum)).sqrt()
        } else {
            0.0
        }
    })
}
