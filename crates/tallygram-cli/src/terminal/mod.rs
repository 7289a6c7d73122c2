//! Everything that reaches the terminal: results on stdout; notes, warnings and bars on stderr.
//!
//! `escaping` keeps users' text from acting on a terminal, and `progress` draws the bar. Every
//! command speaks through the [`Console`] in `console`. `numbers` and `table` lay figures out for
//! people, and `evaluation` and `description` do so for the two results that several commands share.
//! `paired_test` is what `eval --against` adds.
//! `labelling` shows what `suggest` and `audit` find.

mod escaping;
mod progress;

mod console;

pub mod numbers;
pub mod table;

pub mod description;
pub mod evaluation;
pub mod labelling;
pub mod paired_test;

pub use console::{Console, STANDARD_OUTPUT, print};
pub use escaping::{printable, write_json_line};
