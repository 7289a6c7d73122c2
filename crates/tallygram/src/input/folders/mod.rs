//! Which of a folder's files hold its rows, by the layouts that other programs give their folders.
//!
//! `shards` finds the files of a table, and `versioned` refuses tables whose files do not show
//! which rows count. `mail` tells whether files are e-mail, and `mailboxes` labels them.

mod versioned;

mod shards;

mod mailboxes;

mod mail;

pub(super) use mail::{MailFiles, find_mail};
pub(super) use shards::{line_shards, table_shards, without_unfinished_work};
pub(super) use versioned::check_is_not_versioned;
