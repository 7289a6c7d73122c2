//! Keeps an output from replacing labels, which are somebody's work.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::rows::request;
use crate::error::counted;
use crate::input::{Dataset, ReadOptions, RowRequest, Rows};
use crate::{Error, ErrorKind, Event, JobContext, Monitor, Result};

/// Fails if there is a file at `path` that holds labels, or that may: one that cannot be read, or
/// in which it is not evident where labels would be.
pub fn check_holds_no_labels(path: &Path, job: &JobContext) -> Result<()> {
    let has_content = |found: std::fs::Metadata| found.is_file() && found.len() > 0;
    if !path.metadata().is_ok_and(has_content) {
        return Ok(());
    }
    let finding = match job.run(|| count_labelled_rows(path, job)) {
        Ok(Some(0)) => return Ok(()),
        Ok(Some(rows)) => format!("holds the labels of {}", counted(rows, "row")),
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Ok(None) | Err(_) => "may hold labels".to_owned(),
    };
    let problem =
        format!("this file {finding}, so it is not replaced; choose another output, or delete it");
    Err(Error::in_file(
        ErrorKind::WouldOverwrite,
        path.display(),
        problem,
    ))
}

/// `None` if it finds none, but some could be elsewhere: in another column, or on another sheet.
fn count_labelled_rows(path: &Path, job: &JobContext) -> Result<Option<u64>> {
    let has_warned = Arc::new(AtomicBool::new(false));
    let warning = Arc::clone(&has_warned);
    let monitor = Monitor::new(move |event| {
        warning.fetch_or(matches!(event, Event::Warning(_)), Ordering::Relaxed);
    });
    let job = job.clone().with_monitor(monitor);

    let request = RowRequest {
        may_lack_labels: true,
        ..request(None, false)
    };
    let count = |(): &mut (), rows: &Rows| {
        if !rows.has_label_column() {
            let is_only_text = rows.declared_columns().count() <= 1;
            return Ok((rows.len() == 0 || is_only_text).then_some(0));
        }
        let labelled = (0..rows.len()).filter(|&row| rows.labels(row, 0).is_some());
        Ok(Some(labelled.count() as u64))
    };
    let mut total = Some(0);
    let add = |rows: Option<u64>| {
        total = total.zip(rows).map(|(total, rows)| total + rows);
        Ok(())
    };
    Dataset::open([path], ReadOptions::default())?.read(&job, request, |_| (), count, add)?;
    Ok(total.filter(|&rows| rows > 0 || !has_warned.load(Ordering::Relaxed)))
}
