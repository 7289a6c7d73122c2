//! Labels mail by its mailbox, in the layouts of Maildir, Thunderbird, Apple Mail and plain mbox files.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use crate::file::{extension, without_compression};
use crate::input::files::{Source, SourceFile};
use crate::input::mail_signs::{MailEvidence, second_message_start, starts_mailbox};
use crate::input::options::Format;
use crate::{Error, Result};

/// How much of a file is looked at for a header.
pub(super) const START_BYTES: u64 = 16 << 10;

/// How much of a file is searched for a second message.
const MAILBOX_START_BYTES: u64 = 1 << 20;

/// How many of a folder's files are looked into.
const SAMPLED_FILES: usize = 9;

/// The indexes and settings that mail programs keep beside their mailboxes.
const INDEX_EXTENSIONS: [&str; 7] = [
    "emlxpart",
    "msf",
    "cmeta",
    "index",
    "plist",
    "ev-summary",
    "ev-summary-meta",
];
const INDEX_NAMES: [&str; 6] = [
    "table_of_contents",
    "msgFilterRules.dat",
    "popstate.dat",
    "filterlog.html",
    "maildirfolder",
    "subscriptions",
];

/// What Apple Mail adds to the name of a mailbox that is a folder, and Thunderbird to the folder of
/// a mailbox's children.
const APPLE_ENDING: &str = ".mbox";
const THUNDERBIRD_ENDING: &str = ".sbd";

pub(super) struct LabelledMail {
    pub files: Vec<SourceFile>,
    /// How many of them are messages in a Maildir.
    pub in_maildirs: usize,
}

/// The files of `source` that would hold its mail. It must be no pipe.
pub(super) fn labelled_mail(source: &Source) -> Result<LabelledMail> {
    let root =
        std::path::absolute(&source.name).map_err(|cause| Error::read(&source.name, cause))?;
    let names_mailboxes = has_loose_mailboxes(source)?;
    let mut maildirs = Maildirs::default();
    let mut files = Vec::new();
    let mut in_maildirs = 0;
    for file in &source.files {
        // A mailbox may happen to have such a name too.
        if source.is_folder && has_index_name(file) && !may_be_mail(file)? {
            continue;
        }
        let within = source.path_within(file);
        let absolute = if source.is_folder {
            root.join(within)
        } else {
            root.clone()
        };
        if source.is_folder && is_apple_attachment(&absolute) {
            continue;
        }
        let label = match maildirs.place_of(&absolute) {
            MaildirPlace::Message(maildir) => {
                in_maildirs += 1;
                Some(maildir_name(maildir, &root))
            }
            MaildirPlace::Undelivered if source.is_folder => continue,
            MaildirPlace::Aside if source.is_folder && !may_be_mail(file)? => continue,
            _ => mailbox_label(file, within, names_mailboxes),
        };
        files.push(SourceFile {
            label,
            ..file.clone()
        });
    }
    Ok(LabelledMail { files, in_maildirs })
}

/// A few of `files`, evenly spread. Empty ones show nothing.
pub(super) fn sample_of<'a>(files: impl Iterator<Item = &'a SourceFile>) -> Vec<&'a SourceFile> {
    let filled: Vec<_> = files.filter(|file| file.bytes != Some(0)).collect();
    let step = filled.len().div_ceil(SAMPLED_FILES).max(1);
    filled.into_iter().step_by(step).collect()
}

enum MaildirPlace<'a> {
    /// A message of this Maildir.
    Message(&'a Path),
    /// In its `tmp`, where a message is written before it is moved to `new`.
    Undelivered,
    /// Beside its folders, where the indexes are.
    Aside,
    Outside,
}

/// Which folders are Maildirs, so that each is looked at once.
#[derive(Default)]
struct Maildirs {
    known: HashMap<PathBuf, bool>,
}

impl Maildirs {
    fn place_of<'a>(&mut self, file: &'a Path) -> MaildirPlace<'a> {
        let Some(folder) = file.parent() else {
            return MaildirPlace::Outside;
        };
        let outer = folder.parent().unwrap_or(folder);
        let holds_messages = folder.ends_with("cur") || folder.ends_with("new");
        if holds_messages && self.has(outer) {
            MaildirPlace::Message(outer)
        } else if folder.ends_with("tmp") && self.has(outer) {
            MaildirPlace::Undelivered
        } else if self.has(folder) {
            MaildirPlace::Aside
        } else {
            MaildirPlace::Outside
        }
    }

    fn has(&mut self, folder: &Path) -> bool {
        let known = self.known.entry(folder.to_owned());
        *known.or_insert_with(|| Source::is_maildir(folder))
    }
}

/// Its path beneath `root`, or else its own name, without the dots that hide folders.
fn maildir_name(maildir: &Path, root: &Path) -> String {
    let own_name = Path::new(maildir.file_name().unwrap_or_default());
    let beneath = maildir
        .strip_prefix(root)
        .ok()
        .filter(|path| path.file_name().is_some());
    let mut names = Vec::new();
    for name in beneath.unwrap_or(own_name) {
        names.push(name.to_string_lossy().trim_start_matches('.').to_owned());
    }
    names.join("/")
}

fn may_be_mail(file: &SourceFile) -> Result<bool> {
    let has_mail_name = Format::of_input(&file.path) == Some(Format::Mail);
    Ok(has_mail_name || MailEvidence::of(&file.start(START_BYTES)?) >= MailEvidence::Possible)
}

/// Apple Mail keeps attachments in a folder beside that of their messages.
fn is_apple_attachment(file: &Path) -> bool {
    let mut folders = file.ancestors().skip(1);
    let has_messages_beside = |folder: &Path| {
        folder.ends_with("Attachments") && folder.with_file_name("Messages").is_dir()
    };
    folders.any(has_messages_beside)
        && folders.any(|folder| folder.to_string_lossy().ends_with(APPLE_ENDING))
}

fn has_index_name(file: &SourceFile) -> bool {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    INDEX_NAMES.contains(&&*name)
        || INDEX_EXTENSIONS.contains(&extension(&file.path).as_str())
        || name.starts_with("dovecot.")
        || name.starts_with("dovecot-")
}

/// Whether the file that the user named, or those directly in the folder, are mailboxes although
/// their names do not say so. Files of one message may start with a separator too, but are numbered.
fn has_loose_mailboxes(source: &Source) -> Result<bool> {
    if source.is_folder && source.has_siblings {
        return Ok(false);
    }
    let is_candidate = |file: &&SourceFile| {
        let is_loose = source.path_within(file).iter().count() == 1;
        is_loose && Format::of_input(&file.path).is_none()
    };
    for file in sample_of(source.files.iter().filter(is_candidate)) {
        if !starts_mailbox(&file.start(START_BYTES)?) {
            continue;
        }
        let is_numbered = mailbox_name(&file.path).contains(|letter: char| letter.is_ascii_digit());
        if !is_numbered || second_message_start(&file.start(MAILBOX_START_BYTES)?).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The label of a file outside any Maildir, which has the path `within` its source.
fn mailbox_label(file: &SourceFile, within: &Path, names_mailboxes: bool) -> Option<String> {
    let name = mailbox_name(within);
    let folders = within.parent().into_iter().flatten();
    let folders: Vec<_> = folders.map(|folder| folder.to_string_lossy()).collect();
    // Apple Mail calls every such file `mbox`, and names the folder around it.
    if folders.is_empty() && names_mailboxes && name != "mbox" && extension(within) != "eml" {
        return Some(name);
    }
    let parents = folders
        .iter()
        .map(|folder| folder.strip_suffix(THUNDERBIRD_ENDING));
    if let Some(parents) = parents.collect::<Option<Vec<_>>>()
        && !parents.is_empty()
    {
        return Some(format!("{}/{name}", parents.join("/")));
    }
    let class = file.label.as_deref()?;
    Some(class.strip_suffix(APPLE_ENDING).unwrap_or(class).to_owned())
}

/// A file's name, without any extension that tells its format.
fn mailbox_name(path: &Path) -> String {
    let name = without_compression(path);
    let has_extension = matches!(extension(path).as_str(), "mbox" | "mbx" | "txt");
    let stem = name.file_stem().filter(|_| has_extension);
    stem.unwrap_or(name.as_os_str())
        .to_string_lossy()
        .into_owned()
}
