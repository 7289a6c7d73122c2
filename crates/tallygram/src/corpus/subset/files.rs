//! Documents and mail into a folder, under the names that they had.
//!
//! A file of one document or message is copied or left out. A mailbox gives a mailbox with the
//! messages that were chosen.

use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::error::folder_of;
use crate::file::{Stream, copy_whole, extension, remove_leftovers, write_whole};
use crate::input::{Dataset, Original};
use crate::{Error, JobContext, Result};

/// Mail programs open a Maildir only if it has all of these.
const MAILDIR_FOLDERS: [&str; 3] = ["cur", "new", "tmp"];

pub(super) struct FilesWriter<'a> {
    folder: &'a Path,
    /// Each input's path within the folder.
    names: HashMap<&'a Path, &'a Path>,
    /// The input whose rows are arriving.
    current: Option<JudgedFile>,
    prepared_folders: HashSet<PathBuf>,
    job: &'a JobContext,
}

struct JudgedFile {
    path: Arc<Path>,
    rows: usize,
    chosen_rows: usize,
    /// Where the chosen messages are in the decompressed file.
    chosen_messages: Vec<Range<u64>>,
}

impl<'a> FilesWriter<'a> {
    pub fn new(dataset: &'a Dataset, folder: &'a Path, job: &'a JobContext) -> Result<Self> {
        let mut writer = Self {
            folder,
            names: dataset.file_names().collect(),
            current: None,
            prepared_folders: HashSet::new(),
            job,
        };
        writer.prepare_folder(folder)?;
        Ok(writer)
    }

    /// Takes every row in turn, whether it is chosen or not.
    pub fn add(&mut self, original: Original, is_chosen: bool) -> Result<()> {
        if let Some(finished) = self.current.take_if(|file| file.path != original.file) {
            self.write(&finished)?;
        }
        let file = self.current.get_or_insert_with(|| JudgedFile {
            path: original.file,
            rows: 0,
            chosen_rows: 0,
            chosen_messages: Vec::new(),
        });
        file.rows += 1;
        if is_chosen {
            file.chosen_rows += 1;
            if let Some(message) = original.message {
                let end = message.offset + message.bytes.len() as u64;
                file.chosen_messages.push(message.offset..end);
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        match self.current.take() {
            Some(last) => self.write(&last),
            None => Ok(()),
        }
    }

    fn write(&mut self, file: &JudgedFile) -> Result<()> {
        self.job.check_cancelled()?;
        let output = self.folder.join(self.names[&*file.path]);
        self.complete_maildir(&file.path, &output)?;
        let is_mailbox = file.rows > 1 || extension(&file.path) == "mbox";
        if !is_mailbox && file.chosen_rows == 0 {
            return self.remove_earlier_copy(&file.path, &output);
        }
        self.prepare_folder(folder_of(&output))?;
        if is_mailbox {
            self.copy_messages(file, &output)
        } else {
            copy_whole(&file.path, &output)
        }
    }

    /// Reading the mailbox again takes less memory than holding its messages would.
    fn copy_messages(&self, mailbox: &JudgedFile, output: &Path) -> Result<()> {
        let mut content = Stream::open(&mailbox.path, &self.job.silent())?.into_reader();
        let mut position = 0;
        write_whole(output, |out| {
            for message in &mailbox.chosen_messages {
                self.job.check_cancelled()?;
                let mut before = content.by_ref().take(message.start - position);
                let mut bytes = vec![0; (message.end - message.start) as usize];
                io::copy(&mut before, &mut io::sink())
                    .and_then(|_| content.read_exact(&mut bytes))
                    .map_err(|cause| Error::read(mailbox.path.display(), cause))?;
                out.write_all(&bytes)
                    .map_err(|cause| Error::write(output, cause))?;
                position = message.end;
            }
            Ok(())
        })
    }

    /// A run with other settings may have chosen the file. Only an exact copy is deleted, so that
    /// nothing is lost.
    fn remove_earlier_copy(&self, input: &Path, output: &Path) -> Result<()> {
        let Ok(existing) = fs::read(output) else {
            return Ok(());
        };
        if fs::read(input).is_ok_and(|content| content == existing) {
            return fs::remove_file(output).map_err(|cause| Error::write(output, cause));
        }
        self.job.warn(format!(
            "{} is not from this run, which leaves {} out; delete it if it is left from an earlier one",
            output.display(),
            input.display()
        ));
        Ok(())
    }

    /// Gives the output of a Maildir's message the folders that the input has around it.
    fn complete_maildir(&mut self, input: &Path, output: &Path) -> Result<()> {
        let holder = folder_of(output);
        let is_in_maildir = holder.ends_with("cur") || holder.ends_with("new");
        if !is_in_maildir || holder == self.folder || self.prepared_folders.contains(holder) {
            return Ok(());
        }
        for name in MAILDIR_FOLDERS {
            if folder_of(input).with_file_name(name).is_dir() {
                self.prepare_folder(&holder.with_file_name(name))?;
            }
        }
        Ok(())
    }

    /// Makes a folder and clears it of what a killed run left, only once.
    fn prepare_folder(&mut self, folder: &Path) -> Result<()> {
        if self.prepared_folders.insert(folder.to_owned()) {
            fs::create_dir_all(folder).map_err(|cause| Error::write(folder, cause))?;
            remove_leftovers(folder);
        }
        Ok(())
    }
}
