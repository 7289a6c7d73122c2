//! What a text is to a linear model: features that are known only by their *keys*, which are hashes.
//!
//! `hashes` makes the keys. `blocks` names the three kinds of feature and says how each is
//! normalised. `compose` says which features a text has, and training, scoring and explaining all
//! ask it. Stored models depend on all three, so their results can never change.

mod hashes;

mod blocks;

mod compose;

pub(crate) use blocks::{BLOCKS, FeatureBlock, RARITY_UNIT, block_scales, rarity};
pub(crate) use compose::{Composer, FeatureScheme};
pub(crate) use hashes::token_key;
