//! The `folded` tokeniser, to which text is the same however a phone or word processor spelled it.
//!
//! `characters` gives each character its plain form, and `syllables` cuts up the scripts that have
//! no spaces. `split` applies both, quickly. Stored models depend on every detail of these rules,
//! which `docs/model-format.md` states as `folded-1`. `plain` folds further, for comparing texts.

mod characters;
mod syllables;

mod plain;
mod split;

pub(super) use characters::fold;
pub(crate) use characters::is_typographic;
pub(super) use plain::plain;
pub(super) use split::append_folded;
pub(crate) use syllables::is_syllabic;
