//! Prose to sentences.
//!
//! `paragraphs` joins wrapped lines, and `stops` finds where sentences end in the result, with the
//! help of `abbreviations` and `quotations`. No decision looks further ahead than a quotation may be
//! long, so time is linear and an unclosed one does no harm. Stored models depend on
//! these rules, which `docs/model-format.md` states as `sentences-1`.

mod abbreviations;
mod quotations;

mod stops;

mod paragraphs;

pub(super) use paragraphs::{for_each_sentence, is_sure_break};
