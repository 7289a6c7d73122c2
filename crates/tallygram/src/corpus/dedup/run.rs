//! The ways into a search for duplicates: one streaming pass, into a file, a folder or memory.

use std::path::Path;

use super::digest::{Comparison, Digest, DigestBuffers};
use super::judge::{Judge, Verdict};
use super::lines::{LineCutter, cut_rows};
use super::options::{DedupOptions, DedupSummary, Duplicates};
use super::places::Places;
use crate::corpus::subset::{
    Mirror, PreparedFolders, SplitColumns, SplitOutput, SplitPaths, SplitResults, means_folder,
    takes_documents,
};
use crate::input::{Dataset, Role, RowRequest, Rows};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// Writes the rows of `dataset` to `output`, in order, without those that repeat a kept one. In
/// their own format they are unchanged.
///
/// The output is a file or a folder, as for [`filter`](crate::corpus::filter()). In a folder each
/// shard also loses the rows that an earlier shard has, so every call does them all.
///
/// ```no_run
/// use tallygram::JobContext;
/// use tallygram::corpus::{DedupOptions, dedup};
/// use tallygram::input::{Dataset, ReadOptions};
///
/// let crawl = Dataset::open(["crawl"], ReadOptions::default())?;
/// let mut options = DedupOptions::default();
/// options.similarity = Some(0.8);
/// let summary = dedup(&crawl, "unique/", &options, &JobContext::new())?;
/// println!("kept {} of {} rows", summary.rows_out, summary.rows_in);
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn dedup(
    dataset: &Dataset,
    output: impl AsRef<Path>,
    options: &DedupOptions,
    job: &JobContext,
) -> Result<DedupSummary> {
    let paths = SplitPaths::new(output.as_ref(), options.rejected.as_deref())?;
    job.run(|| {
        let comparison = Comparison::new(options)?;
        let mut dedup = Dedup {
            judge: Judge::new(&comparison, job)?,
            comparison: &comparison,
            request: request_for(dataset, Some(paths.kept), options, job)?,
            places: Places::new(dataset),
            options,
            job,
        };
        let mut shards = 1;
        if means_folder(paths.kept, dataset) {
            let mirror = Mirror::new(dataset, &dedup.request, paths, job)?;
            dedup.write_folders(&mirror)?;
            shards = mirror.shard_count();
        } else {
            dedup.write_files(dataset, paths)?;
        }
        Ok(DedupSummary {
            shards,
            ..dedup.judge.summary
        })
    })
}

/// Tells what [`dedup()`] would do with each row, and writes nothing.
///
/// ```
/// use tallygram::JobContext;
/// use tallygram::corpus::{DedupOptions, find_duplicates};
/// use tallygram::input::Dataset;
///
/// let texts = Dataset::from_texts(["Where is my parcel?", "Refund me", "where is my parcel"]);
/// let mut options = DedupOptions::default();
/// options.similarity = Some(0.8);
/// let found = find_duplicates(&texts, &options, &JobContext::new())?;
/// assert_eq!(found.duplicate_of, [None, None, Some(0)]);
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn find_duplicates(
    dataset: &Dataset,
    options: &DedupOptions,
    job: &JobContext,
) -> Result<Duplicates> {
    let comparison = Comparison::new(options)?;
    let request = request_for(dataset, None, options, job)?;
    let mut judge = Judge::new(&comparison, job)?;
    let mut found = Duplicates::default();
    read_digests(dataset, request, &comparison, job, |rows, digest| {
        for (verdict, text) in judge.judge(digest)?.into_iter().zip(rows.texts()) {
            let row = found.duplicate_of.len() as u64;
            found.duplicate_of.push(None);
            match verdict {
                Verdict::Kept => {}
                Verdict::Shortened(are_kept) => {
                    let left = LineCutter::new(text, &are_kept).cut(text);
                    found.shortened.extend(left.map(|left| (row, left)));
                }
                Verdict::Duplicate(of) => found.duplicate_of[row as usize] = Some(of),
            }
        }
        Ok(())
    })?;
    found.summary = judge.summary;
    Ok(found)
}

fn request_for(
    dataset: &Dataset,
    output: Option<&Path>,
    options: &DedupOptions,
    job: &JobContext,
) -> Result<RowRequest<'static>> {
    // A document in a folder is copied whole, so to lose lines its file must be read as lines.
    let cuts_files = options.lines && output.is_some_and(|path| means_folder(path, dataset));
    let mut request = RowRequest {
        documents: !cuts_files,
        originals: options.rejected.is_some(),
        ..RowRequest::new(&[Role::Text], None)
    };
    request.documents = takes_documents(dataset, &request, output, job)?;
    Ok(request)
}

/// Hands `consume` each block with its digest, in their order.
fn read_digests(
    dataset: &Dataset,
    request: RowRequest<'_>,
    comparison: &Comparison,
    job: &JobContext,
    mut consume: impl FnMut(&mut Rows, &Digest) -> Result<()> + Send,
) -> Result<()> {
    let start = |_| DigestBuffers::default();
    let work = |buffers: &mut DigestBuffers, rows: &mut Rows| {
        let digest = comparison.digest(rows, buffers);
        Ok((std::mem::take(rows), digest))
    };
    let consume = |(mut rows, digest): (Rows, Digest)| consume(&mut rows, &digest);
    dataset.read_mut(job, request, start, work, consume)?;
    Ok(())
}

/// What lasts from one shard to the next.
struct Dedup<'a> {
    comparison: &'a Comparison,
    request: RowRequest<'a>,
    options: &'a DedupOptions,
    job: &'a JobContext,
    judge: Judge,
    places: Places,
}

impl Dedup<'_> {
    fn write_folders(&mut self, mirror: &Mirror<'_>) -> Result<()> {
        if let Some(documents) = &mirror.documents {
            self.write(documents, &SplitOutput::folders(documents, mirror.folders))?;
        }
        let mut prepared = PreparedFolders::default();
        for (name, input) in &mirror.shards {
            let kept = mirror.folders.kept.join(name);
            let rejected = mirror.folders.rejected.map(|folder| folder.join(name));
            let paths = SplitPaths::new(&kept, rejected.as_deref())?;
            for path in paths.iter() {
                prepared.prepare_for(path)?;
            }
            self.write_files(input, paths)?;
        }
        mirror.warn_of_leftovers(self.job);
        Ok(())
    }

    fn write_files(&mut self, dataset: &Dataset, paths: SplitPaths<'_>) -> Result<()> {
        let columns = SplitColumns {
            kept: Vec::new(),
            rejected: self.places.columns(),
        };
        let write = &self.options.write;
        let output = SplitOutput::files(dataset, &self.request, paths, columns, write)?;
        self.write(dataset, &output)
    }

    fn write(&mut self, dataset: &Dataset, output: &SplitOutput<'_>) -> Result<()> {
        let format = output.kept.row_format();
        if self.options.lines && format.is_none() {
            let problem = format!(
                "messages and documents are written unchanged, so no line can be cut out of them; end the output's name in .jsonl, .csv or .parquet, or for text files pass {} text",
                Setting::Format
            );
            let input = dataset.name();
            return Err(Error::in_file(ErrorKind::WrongFormat, input, problem));
        }
        let request = output.kept.request(self.request);
        output.write(self.job, |sink| {
            read_digests(
                dataset,
                request,
                self.comparison,
                self.job,
                |rows, digest| {
                    let verdicts = self.judge.judge(digest)?;
                    if let Some(format) = format {
                        cut_rows(rows, line_cuts(&verdicts), format)?;
                    }
                    let results = self.results_of(rows, &verdicts);
                    sink(output.prepare(rows, &results)?)
                },
            )
        })
    }

    fn results_of(&mut self, rows: &Rows, verdicts: &[Verdict]) -> SplitResults {
        let kept_result = |verdict: &Verdict| match verdict {
            Verdict::Kept | Verdict::Shortened(_) => Some(Vec::new()),
            Verdict::Duplicate(_) => None,
        };
        let mut results = SplitResults {
            kept: verdicts.iter().map(kept_result).collect(),
            rejected: Vec::new(),
        };
        if self.options.rejected.is_some() {
            self.places.add(rows);
            for verdict in verdicts {
                results.rejected.push(match verdict {
                    Verdict::Kept | Verdict::Shortened(_) => None,
                    Verdict::Duplicate(of) => Some(self.places.cells(*of)),
                });
            }
        }
        results
    }
}

/// The rows that lose some lines, and which they keep.
fn line_cuts(verdicts: &[Verdict]) -> impl Iterator<Item = (usize, &[bool])> {
    let numbered = verdicts.iter().enumerate();
    numbered.filter_map(|(row, verdict)| match verdict {
        Verdict::Shortened(are_kept) => Some((row, &are_kept[..])),
        Verdict::Kept | Verdict::Duplicate(_) => None,
    })
}
