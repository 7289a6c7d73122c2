//! Self-contained HTML pages. The templates escape all text, and the pages hold no scripts.
//!
//! Each struct here fills the file in `templates/` that it names. `axis`, `chart` and `heat_map` are
//! the pictures, `provenance`, `learning_curve` and `paired_test` are sections, and `audit`,
//! `comparison` and `evaluation` the pages that show them.

mod axis;
mod chart;
mod heat_map;
mod learning_curve;
mod paired_test;
mod provenance;

mod audit;
mod comparison;
mod evaluation;

pub use audit::AuditPage;
pub use comparison::ComparisonPage;
pub use evaluation::EvaluationPage;
pub use provenance::Provenance;
