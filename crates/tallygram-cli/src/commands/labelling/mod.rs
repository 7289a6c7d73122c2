//! The commands for getting labels and checking them: `suggest` and `audit`.

mod audit;
mod suggest;

pub(super) use audit::Audit;
pub(super) use suggest::Suggest;
