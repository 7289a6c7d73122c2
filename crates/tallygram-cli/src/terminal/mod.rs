//! What people read in a terminal.

pub mod console;
pub mod evaluation;
pub mod table;
