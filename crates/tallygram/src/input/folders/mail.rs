//! Whether the files of a source are e-mail.

use super::mailboxes::{LabelledMail, START_BYTES, labelled_mail, sample_of};
use crate::Result;
use crate::input::files::{Source, SourceFile};
use crate::input::mail_signs::MailEvidence;
use crate::input::options::Format;

/// A source as it would be read if it were mail.
pub(crate) struct MailFiles {
    /// Without the indexes of mail programs, and labelled by mailbox.
    pub source: Source,
    /// Whether most files' names or folders say that they are mail, so that nothing is guessed.
    pub is_named_so: bool,
    /// What most of the files show.
    pub evidence: MailEvidence,
}

/// The source must be no pipe.
pub(crate) fn find_mail(source: &Source) -> Result<MailFiles> {
    let LabelledMail { files, in_maildirs } = labelled_mail(source)?;
    let is_most = |count: usize| 2 * count > files.len();
    let has_mail_name = |file: &&SourceFile| Format::of_input(&file.path) == Some(Format::Mail);
    let mut is_named_so = is_most(files.iter().filter(has_mail_name).count());
    let mut evidence = MailEvidence::Certain;
    if !is_named_so {
        evidence = usual_evidence(&files)?;
        is_named_so = is_most(in_maildirs) && evidence >= MailEvidence::Possible;
    }
    Ok(MailFiles {
        source: Source {
            name: source.name.clone(),
            files,
            ..*source
        },
        is_named_so,
        evidence: if is_named_so {
            MailEvidence::Certain
        } else {
            evidence
        },
    })
}

/// The most that over half of a sample of the files show.
fn usual_evidence(files: &[SourceFile]) -> Result<MailEvidence> {
    let mut found = Vec::new();
    for file in sample_of(files.iter()) {
        found.push(MailEvidence::of(&file.start(START_BYTES)?));
    }
    found.sort();
    let lower_median = found.get(found.len().saturating_sub(1) / 2);
    Ok(lower_median.copied().unwrap_or(MailEvidence::None))
}
