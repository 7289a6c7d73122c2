//! `tallygram eval`.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::classify::Classifier;
use tallygram::evaluate::{Comparison, EvaluateOptions, Evaluation};
use tallygram::input::{Columns, Dataset};
use tallygram::{JobContext, Result};

use crate::flags::{Abstaining, ClassifierOpening, ConfusionForm, Examples, Reporting};
use crate::report::{EvaluationPage, Provenance};
use crate::terminal::Console;
use crate::terminal::evaluation::write_evaluation;
use crate::terminal::paired_test::write_paired_test;

/// How many of the most confident mistakes a report shows.
const REPORTED_MISTAKES: usize = 20;

/// Measure a classifier on labelled text that it was not trained on
#[derive(Args)]
pub struct Eval {
    /// A classifier
    model: PathBuf,
    /// Compare it row by row with another classifier, and test whether the difference is more than chance
    #[arg(long, value_name = "MODEL")]
    against: Option<PathBuf>,
    #[command(flatten)]
    opening: ClassifierOpening,
    #[command(flatten)]
    abstaining: Abstaining,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    confusion: ConfusionForm,
    #[command(flatten)]
    examples: Examples,
}

impl Eval {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let classifier = self.opening.open(&self.model, job)?;
        let dataset = self.examples.open(Columns::default(), console)?;
        let inputs = dataset.files().chain([self.model.as_path()]);
        self.reporting
            .check(inputs.chain(self.against.as_deref()))?;
        if let Some(other_path) = &self.against {
            return self.compare(&classifier, other_path, &dataset, console, job);
        }
        let options = evaluate_options(&self.abstaining, &self.reporting);
        let mut evaluation = Evaluation::of_classifier_in(&classifier, &dataset, options, job)?;
        self.confusion.apply_to(&mut evaluation);
        let provenance = || self.provenance(&classifier, &dataset);
        show_evaluation(&evaluation, provenance, &self.reporting, console)
    }

    fn compare(
        &self,
        this: &Classifier,
        other_path: &Path,
        dataset: &Dataset,
        console: &Console,
        job: &JobContext,
    ) -> Result<()> {
        let other = self.opening.open(other_path, job)?;
        let options = evaluate_options(&self.abstaining, &self.reporting);
        let mut comparison = Comparison::of_classifiers_in(this, &other, dataset, options, job)?;
        self.confusion.apply_to(&mut comparison.evaluation);
        self.reporting.write(console, || {
            let provenance =
                self.provenance(this, dataset)
                    .with_model("the other model", &other, other_path);
            EvaluationPage::new(&comparison.evaluation, provenance).against(&comparison.against)
        })?;
        console.result(&comparison, |out| {
            write_evaluation(out, &comparison.evaluation)?;
            write_paired_test(out, &comparison.against)
        })
    }

    fn provenance(&self, classifier: &Classifier, dataset: &Dataset) -> Provenance {
        Provenance::default()
            .with_data("data", dataset)
            .with_optional("min probability", self.abstaining.min_probability)
            .with_model("model", classifier, &self.model)
    }
}

pub(super) fn evaluate_options(abstaining: &Abstaining, reporting: &Reporting) -> EvaluateOptions {
    let mut options = EvaluateOptions::default();
    options.min_probability = abstaining.min_probability;
    options.mistakes = if reporting.is_wanted() {
        REPORTED_MISTAKES
    } else {
        0
    };
    options
}

pub(super) fn show_evaluation(
    evaluation: &Evaluation,
    provenance: impl FnOnce() -> Provenance,
    reporting: &Reporting,
    console: &Console,
) -> Result<()> {
    reporting.write(console, || EvaluationPage::new(evaluation, provenance()))?;
    console.result(evaluation, |out| write_evaluation(out, evaluation))
}
