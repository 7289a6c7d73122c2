//! Flags that several commands share, and their translation into the library's settings.

mod data;
mod model;
mod output;
mod values;

pub use data::{Data, Examples, READING, TextReading, Texts};
pub use model::{Abstaining, Preparation, Scoring};
pub use output::{Annotation, Reporting};
pub use values::{one_of, output_path, range, size};
