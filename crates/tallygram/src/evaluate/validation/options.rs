//! The settings of cross-validation.

use std::path::PathBuf;

use crate::corpus::WriteOptions;
use crate::evaluate::classifier::EvaluateOptions;
use crate::input::NamedColumn;
use crate::named::named_enum;
use crate::{Error, Result, Setting};

named_enum! {
    /// What the numbers of a date such as `01/02/03` stand for.
    pub enum DateOrder ("date order") {
        /// The day, the month and the year.
        DayFirst = "dmy",
        /// The month, the day and the year.
        MonthFirst = "mdy",
        /// The year, the month and the day. Only a year of two digits needs this.
        YearFirst = "ymd",
    }
}

/// Settings for [`Evaluation::cv`](crate::evaluate::Evaluation::cv).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CvOptions {
    /// How many parts are tested on; 5 by default.
    pub folds: usize,
    /// A column, by name or number. Rows with the same value there stay in one fold.
    pub group: Option<String>,
    /// A column of dates or times. The rows are cut into one more period than there are folds, and
    /// each period but the first is tested with a model of all earlier ones.
    pub time: Option<String>,
    /// How to read those dates, where they do not show it themselves.
    pub date_order: Option<DateOrder>,
    /// Whether to measure the [learning curve](crate::evaluate::Evaluation::learning_curve), which
    /// takes about twice the time.
    pub learning_curve: bool,
    /// A table to write each row to, with its prediction, its `fold` and whether it is a `new_text`.
    pub output: Option<PathBuf>,
    /// How to write it.
    pub writing: WriteOptions,
    /// How to judge the predictions.
    pub evaluating: EvaluateOptions,
}

impl Default for CvOptions {
    fn default() -> Self {
        Self {
            folds: 5,
            group: None,
            time: None,
            date_order: None,
            learning_curve: false,
            output: None,
            writing: WriteOptions::default(),
            evaluating: EvaluateOptions::default(),
        }
    }
}

impl CvOptions {
    pub(super) fn check(&self) -> Result<()> {
        let problem = if self.folds < 2 {
            "cross-validation needs at least 2 folds".to_owned()
        } else if self.group.is_some() && self.time.is_some() {
            format!(
                "a group's rows cannot both stay together and follow their dates; give {} or {}, not both",
                Setting::Group,
                Setting::Time
            )
        } else if self.date_order.is_some() && self.time.is_none() {
            format!(
                "{} says how to read dates, so name their column with {}",
                Setting::DateOrder,
                Setting::Time
            )
        } else {
            return Ok(());
        };
        Err(Error::Setting(problem))
    }

    /// The column that decides the folds, if one does.
    pub(super) fn deciding_column(&self) -> Option<NamedColumn<'_>> {
        let (name, setting) = match (&self.group, &self.time) {
            (Some(name), _) => (name, Setting::Group),
            (None, Some(name)) => (name, Setting::Time),
            (None, None) => return None,
        };
        Some(NamedColumn { name, setting })
    }
}
