//! An output for some of a dataset's rows, in the input's own unit: rows, messages or whole files.
//!
//! `folder` checks a folder that is to mirror the input's files. `mailbox` writes messages into one
//! file, and `files` writes documents and mailboxes into a folder. `output` chooses between those
//! two and a table's rows, and `split` pairs the outputs of the kept and the rejected rows. `mirror`
//! has such a pair for each shard, and `unit` says whether text files are shards.

mod folder;

mod files;
mod mailbox;
mod unit;

mod output;

mod split;

mod mirror;

pub(super) use folder::{check_apart, check_folder, means_folder, warn_of_leftovers};
pub(super) use mirror::{Mirror, PreparedFolders};
pub(super) use output::SubsetOutput;
pub(super) use split::{SplitColumns, SplitOutput, SplitPaths, SplitResults};
pub(super) use unit::takes_documents;
