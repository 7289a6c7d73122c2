//! Flags that several commands share, and their translation into the library's settings.

mod values;

mod data;
mod model;
mod output;

mod conditions;
mod learning;

pub use conditions::Conditions;
pub use data::{Data, ExampleReading, Examples, READING, TextReading, Texts};
pub use learning::Learning;
pub use model::{Abstaining, Preparation, Scoring};
pub use output::{Annotation, Keeping, Reporting};
pub use values::{named, named_file, one_of, output_path, range, size};
