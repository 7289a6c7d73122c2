//! An output for some of a dataset's rows, in the input's own unit: rows, messages or whole files.
//!
//! `folder` checks a folder that is to mirror the input's files. `mailbox` writes messages into one
//! file, and `files` writes documents and mailboxes into a folder. `output` is the way in, and
//! chooses between those two and a table's rows.

mod folder;

mod files;
mod mailbox;

mod output;

pub(super) use folder::{check_apart, check_folder, means_folder, resolved, warn_of_leftovers};
pub(super) use output::{SubsetBlock, SubsetOutput, SubsetSink};
