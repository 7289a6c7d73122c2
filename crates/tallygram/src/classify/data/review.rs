//! Refuses training data that cannot make a classifier, and points out what looks like a slip.

use super::classes::Classes;
use super::label_names::is_placeholder;
use crate::classify::options::{Balance, Method, Prior, TrainOptions};
use crate::classify::settings::spelled_as_label;
use crate::error::{counted, excerpt, some_of};
use crate::input::{Dataset, LABEL_PREFIX, warn_of_lookalikes};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// In fewer rows than this, labels that occur once may well be classes.
const LEAST_ROWS_TO_SUSPECT_IDS: u64 = 20;
/// If this much of the rows have a label that no other row has, the labels are taken for ids.
const UNIQUE_PERCENT_OF_IDS: u64 = 90;
const LABELS_SHOWN: usize = 3;
/// So many are listed for a user who has named one that is not there.
const LABELS_OFFERED: usize = 20;

/// Classes are very unequal if the largest has so many times the rows of the smallest.
const UNEQUAL_RATIO: u64 = 5;

const LIKELY_SEPARATORS: [char; 3] = [',', ';', '|'];
/// Each label is compared with all others, so only the commonest are examined for separators.
const LABELS_EXAMINED: usize = 200;

impl Classes {
    pub fn review(
        &self,
        dataset: &Dataset,
        options: &TrainOptions,
        job: &JobContext,
    ) -> Result<()> {
        if self.is_empty() {
            let problem = format!(
                "{}: there is no row with both a text and a label to train on",
                dataset.name()
            );
            return Err(Error::refused(ErrorKind::NoData, problem));
        }
        self.refuse_constant_labels(dataset)?;
        if !options.is_partial {
            self.check_none_label(dataset, options)?;
        }
        if !options.allow_unique_labels {
            self.refuse_ids(dataset)?;
        }
        if self.len() == 1 && !self.multi_label {
            job.warn(format!(
                "every row has the label {}, so the model will predict nothing else",
                excerpt(&self.labels[0])
            ));
        }
        let is_untreated = options.balance == Balance::None && options.prior == Prior::Empirical;
        if is_untreated && !self.multi_label {
            self.note_if_unequal(job);
        }
        warn_of_lookalikes(self.names(), job);
        self.warn_of_joined_labels(job);
        self.warn_of_placeholders(options, job);
        if let Some(obstacle) = self.obstacle_to_unlabelled(options)
            && dataset.unlabelled().is_some()
        {
            job.warn(format!(
                "the unlabelled rows are left out: {} needs {obstacle}",
                Setting::Unlabelled
            ));
        }
        // Quotes around a label show that its prefix is meant.
        let has_stray_prefix =
            |label: &&str| label.contains(LABEL_PREFIX) && !label.starts_with('"');
        if let Some(label) = self.names().find(has_stray_prefix) {
            job.warn(format!(
                "{} is taken as one label, together with its {LABEL_PREFIX}",
                excerpt(label)
            ));
        }
        Ok(())
    }

    /// What learning from unlabelled rows needs and lacks here, if anything.
    pub fn obstacle_to_unlabelled(&self, options: &TrainOptions) -> Option<String> {
        if self.multi_label {
            Some("one label to a row".into())
        } else if self.len() < 2 {
            Some("two classes or more".into())
        } else if options.method != Method::Auto {
            Some(format!("{} {}", Setting::Method, Method::Auto))
        } else {
            None
        }
    }

    fn warn_of_placeholders(&self, options: &TrainOptions, job: &JobContext) {
        let none_label = options.none_label.as_deref().map(spelled_as_label);
        let mut placeholders = Vec::new();
        let mut rows = 0;
        for (label, label_rows) in self.names().zip(&self.label_rows) {
            if is_placeholder(label, &self.labels) && none_label.as_deref() != Some(label) {
                placeholders.push(excerpt(label));
                rows += label_rows;
            }
        }
        if placeholders.is_empty() {
            return;
        }
        let mut warning = format!(
            "{} ({}) is learned as a class, but may mean no label; if so, empty those cells or \
             take the rows out",
            some_of(placeholders, LABELS_SHOWN),
            counted(rows, "row"),
        );
        if self.obstacle_to_unlabelled(options).is_none() {
            warning += &format!(", and give their texts to {}", Setting::Unlabelled);
        }
        job.warn(warning);
    }

    fn check_none_label(&self, dataset: &Dataset, options: &TrainOptions) -> Result<()> {
        let Some(label) = options.none_label.as_deref().map(spelled_as_label) else {
            return Ok(());
        };
        let problem = if !self.labels.contains(&label) {
            let mut labels: Vec<&str> = self.names().collect();
            // One that differs only in its case comes first.
            labels.sort_by_key(|other| other.to_lowercase() != label.to_lowercase());
            let labels = some_of(labels.into_iter().map(excerpt), LABELS_OFFERED);
            format!(
                "no row has the label {}, which {} names; the labels are {labels}",
                excerpt(&label),
                Setting::NoneLabel
            )
        } else if self.len() == 1 {
            format!(
                "every row has the label that {} names, so there is no class to learn",
                Setting::NoneLabel
            )
        } else {
            return Ok(());
        };
        Err(Error::in_file(
            ErrorKind::UnfitLabels,
            dataset.name(),
            problem,
        ))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(String::as_str)
    }

    /// Marks for yes and no that are taken for labels give every row both, and a perfect score.
    fn refuse_constant_labels(&self, dataset: &Dataset) -> Result<()> {
        let is_constant = self.label_rows.iter().all(|&rows| rows == self.rows);
        if self.rows < 2 || self.len() < 2 || !is_constant {
            return Ok(());
        }
        let problem = format!(
            "{}: every row has the same labels ({}), so there is nothing to learn; if these are \
             marks for yes and no, list the labels' names instead, or give each label a column \
             of 1 and 0 and name each with {}",
            dataset.name(),
            some_of(self.names().map(excerpt), LABELS_SHOWN),
            Setting::Label,
        );
        Err(Error::refused(ErrorKind::UnfitLabels, problem))
    }

    fn refuse_ids(&self, dataset: &Dataset) -> Result<()> {
        let unique = self.label_rows.iter().filter(|&&rows| rows == 1).count() as u64;
        // With several labels to a row, there may be more labels than rows.
        let out_of = self.rows.max(self.len() as u64);
        if self.rows < LEAST_ROWS_TO_SUSPECT_IDS || 100 * unique < UNIQUE_PERCENT_OF_IDS * out_of {
            return Ok(());
        }
        // Rows that were chosen to be unlike each other may well bring a new label each.
        if dataset.is_form() {
            return Ok(());
        }
        let problem = format!(
            "{}: {unique} of the {} rows have a label that no other row has ({}), so the label \
             column seems to hold unique ids or free text, not classes; choose another with {}, \
             or pass {}",
            dataset.name(),
            self.rows,
            some_of(self.names().take(LABELS_SHOWN).map(excerpt), LABELS_SHOWN),
            Setting::Label,
            Setting::AllowUniqueLabels,
        );
        Err(Error::refused(ErrorKind::UnfitLabels, problem))
    }

    fn note_if_unequal(&self, job: &JobContext) {
        let rarest = self.len() - 1;
        if self.label_rows[0] < UNEQUAL_RATIO * self.label_rows[rarest] {
            return;
        }
        let rows_of = |class: usize| {
            format!(
                "{} for {}",
                self.label_rows[class],
                excerpt(&self.labels[class])
            )
        };
        job.note(format!(
            "the classes are very unequal (rows: {}, {}); if the rare ones matter as much, try {} {}",
            rows_of(0),
            rows_of(rarest),
            Setting::Balance,
            Balance::Weights,
        ));
    }

    /// Warns of the first label that is only other labels with a separator between them.
    fn warn_of_joined_labels(&self, job: &JobContext) {
        let is_label = |part: &str| self.names().any(|label| label == part.trim());
        for label in self.names().take(LABELS_EXAMINED) {
            for separator in LIKELY_SEPARATORS {
                if label.contains(separator) && label.split(separator).all(is_label) {
                    job.warn(format!(
                        "{} is taken as one label; if it is several, pass {} '{separator}'",
                        excerpt(label),
                        Setting::LabelSeparator,
                    ));
                    return;
                }
            }
        }
    }
}
