//! Text in the characters that a decoder can write.
//!
//! `listing` reads which those are, and `forms` says what each other character becomes. `spell`
//! applies that to a text, and keeps count of the `losses`. Stored models depend on these rules,
//! which `docs/model-format.md` states as `alphabet-1`.

mod forms;
mod listing;
mod losses;

mod spell;

pub use losses::Losses;
pub use spell::Alphabet;
