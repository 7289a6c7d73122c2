//! `tallygram audit`.

use clap::Args;
use tallygram::input::{Columns, Dataset};
use tallygram::labelling::{AuditOptions, audit, check_holds_no_labels};
use tallygram::{Error, JobContext, Result};

use crate::flags::{Examples, Filling, Reporting};
use crate::report::{AuditPage, Provenance};
use crate::terminal::Console;
use crate::terminal::labelling::{note_label_findings, rows, write_audit};

/// How many rows people are shown, unless they ask for another number.
const ROWS_SHOWN: usize = 20;

/// List labelled rows, the likeliest to be wrong first
#[derive(Args)]
pub struct Audit {
    /// How many rows to list [default: those worth a look; without --json, the first 20 of them]
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    #[command(flatten)]
    filling: Filling,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    examples: Examples,
}

impl Audit {
    pub fn run(self, seed: u64, console: &Console, job: &JobContext) -> Result<()> {
        let dataset = self.examples.open(Columns::default(), console)?;
        self.check_report(&dataset, job)?;
        let mut options = AuditOptions::default();
        options.top = self.top;
        options.multi_label = self.filling.multi_label;
        options.output.clone_from(&self.filling.output);
        options.write = self.filling.write_options();
        options.seed = seed;

        let findings = audit(&dataset, &options, job)?;
        let has_several_inputs = dataset.files().count() > 1;
        self.reporting.write(console, || {
            let provenance = Provenance::default().with_data("data", &dataset);
            AuditPage::new(&findings, provenance.with("seed", seed), has_several_inputs)
        })?;
        if options.output.is_none() || console.wants_summaries() {
            let shown = self.top.unwrap_or(ROWS_SHOWN);
            console.results(&findings.rows, |out| {
                write_audit(out, &findings, shown, has_several_inputs)
            })?;
        }
        note_label_findings(&findings, console);
        if let Some(path) = &options.output {
            console.note(&format!(
                "wrote all rows to {}, with a reason beside the {} worth a look",
                path.display(),
                rows(findings.doubted_rows)
            ));
        }
        Ok(())
    }

    /// A page may replace an earlier one, but neither labels nor the table.
    fn check_report(&self, dataset: &Dataset, job: &JobContext) -> Result<()> {
        self.reporting.check(dataset.files())?;
        let Some(page) = self.reporting.path() else {
            return Ok(());
        };
        if self.filling.output.as_deref() == Some(page) {
            let problem = "--report and --output must be different files";
            return Err(Error::Setting(problem.into()));
        }
        let extension = page.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "html" || extension == "htm" {
            return Ok(());
        }
        check_holds_no_labels(page, job)
    }
}
