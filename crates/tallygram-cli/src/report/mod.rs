//! Self-contained HTML pages. The templates escape all text, and the pages hold no scripts.

mod chart;
mod comparison;
mod evaluation;
mod heat_map;

pub use comparison::ComparisonPage;
pub use evaluation::EvaluationPage;
