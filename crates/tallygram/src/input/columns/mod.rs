//! Which column holds what.

pub(super) mod choose;
pub(super) mod fields;
pub(super) mod header;
pub(super) mod labels;
pub(super) mod roles;
