//! Data on its way from Python to the library, and numbers on their way back.
//!
//! `strings` checks one text, and `arrow` imports Arrow's arrays. `texts` borrows many texts, and `frame`
//! copies the columns of a data frame. `source` tells these and files apart, and makes a dataset of any.
//! `numbers` is the way back.

mod strings;

mod arrow;

mod frame;
mod texts;

mod source;

mod numbers;

pub use numbers::number_array;
pub use source::{Source, read_texts};
pub use strings::one_text;
pub use texts::Texts;
