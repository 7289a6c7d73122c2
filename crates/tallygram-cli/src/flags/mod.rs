//! Flags that several commands share, and their translation into the library's settings.

mod values;

mod data;
mod model;
mod output;

mod learning;

pub use data::{Data, ExampleReading, Examples, READING, TextReading, Texts};
pub use learning::Learning;
pub use model::{Abstaining, Preparation, Scoring};
pub use output::{Annotation, Reporting};
pub use values::{named, named_file, one_of, output_path, range, size};
