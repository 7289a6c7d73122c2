//! Makes one finished model from others.
//!
//! Most of these jobs list a model's n-grams, change the lists, and assemble new tables from them.
//! `convert` changes only the layout, and `save` writes a model in any file format, warning of
//! misleading `names`. `limit` drops words. `normalize` sets the backoffs of a model whose n-grams have changed, for `prune`, which drops
//! n-grams, and for `mix`, which interpolates models. `mixing_weights` learns how much each should count.
//! `size` says how large a model's file would be, and `fit` finds the largest model within a limit.
//! `boost` makes names and terms likelier.

mod convert;

mod names;
mod save;

pub(super) mod size;

pub(super) mod fit;

mod limit;

mod normalize;

mod prune;

pub(super) mod boost;

mod mix;

mod mixing_weights;
