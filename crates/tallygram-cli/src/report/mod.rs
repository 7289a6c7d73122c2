//! Self-contained HTML pages. The templates escape all text, and the pages hold no scripts.

mod chart;
mod comparison;

pub use comparison::ComparisonPage;
