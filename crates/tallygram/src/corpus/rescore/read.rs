//! Reads candidates, scores them, and gathers them in groups.

use std::f64::consts::LN_10;

use indexmap::IndexMap;

use super::candidate::{Candidate, LN_IMPOSSIBLE};
use super::options::RescoreOptions;
use crate::error::{counted, excerpt};
use crate::input::{Dataset, NamedColumn, Role, RowNumbering, RowRequest, Rows, parse_number};
use crate::lm::{LanguageModel, Scorer, UnknownWords};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// The index of the groups among the named columns.
pub(super) const GROUP_COLUMN: usize = 0;

/// Where a candidate's row is.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub block: usize,
    pub row: usize,
    /// Among the data rows of its file, from 1.
    pub number: u64,
}

#[derive(Default)]
pub(super) struct Group {
    pub candidates: Vec<Candidate>,
    /// One for each candidate.
    pub origins: Vec<Origin>,
    /// Empty if no row gives it.
    pub truth: String,
}

/// The whole input.
#[derive(Default)]
pub(super) struct Lists {
    pub blocks: Vec<Rows>,
    /// By name, in the order of their first rows.
    pub groups: IndexMap<String, Group>,
    /// Whether a score such as `-6,51` has shown what the comma of `-2,194` is.
    has_decimal_commas: bool,
}

impl Lists {
    pub fn read(
        model: &LanguageModel,
        dataset: &Dataset,
        options: &RescoreOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let columns = NamedColumns::of(options);
        let request = RowRequest {
            named: &columns.all,
            whole: options.output.is_some(),
            ..RowRequest::new(&[Role::Text], None)
        };
        let unknown_words = UnknownWords::default();
        let score_block = |scorer: &mut Scorer<'_>, rows: &mut Rows| {
            columns.check_text(rows)?;
            let scores = scorer.score_batch(rows.texts());
            unknown_words.add_scores(&scores, model, options.scoring);
            Ok((std::mem::take(rows), scores))
        };

        let mut lists = Self::default();
        let mut numbering = RowNumbering::default();
        let mut skipped = Vec::new();
        let start = |_| model.scorer(options.scoring);
        dataset.read_mut(job, request, start, score_block, |(rows, scores)| {
            let block = lists.blocks.len();
            lists.has_decimal_commas |= columns.shows_decimal_comma(&rows);
            for (row, number) in numbering.numbers(rows.tally()).enumerate() {
                let origin = Origin { block, row, number };
                let log10_probability = scores[row].log10_probability;
                if let Err(problem) = lists.add(&rows, origin, log10_probability, &columns) {
                    let error = Error::malformed(rows.file(), rows.place(row), problem);
                    if !dataset.options().skip_bad_rows {
                        return Err(error);
                    }
                    skipped.push(error);
                }
            }
            lists.blocks.push(rows);
            Ok(())
        })?;
        if let Some(first) = skipped.first() {
            let count = counted(skipped.len() as u64, "candidate");
            job.warn(format!("skipped {count}; the first is {first}"));
        }
        unknown_words.report(&[model], job);
        Ok(lists)
    }

    /// Fails with what is wrong with the row.
    fn add(
        &mut self,
        rows: &Rows,
        origin: Origin,
        log10_probability: f64,
        columns: &NamedColumns<'_>,
    ) -> Result<(), String> {
        let cell = |column: usize| rows.named_cell(origin.row, column).content().trim();
        let called = |column: usize| format!("the column {}", excerpt(columns.all[column].name));
        if cell(GROUP_COLUMN).is_empty() {
            let column = called(GROUP_COLUMN);
            return Err(format!("{column} is empty; give every candidate its group"));
        }
        let mut score = 0.0;
        if let Some(column) = columns.score {
            let mut number = parse_number(cell(column));
            if self.has_decimal_commas {
                number = number.or_else(|problem| {
                    parse_number(&cell(column).replace(',', ".")).map_err(|_| problem)
                });
            }
            let number = number.map_err(|problem| format!("{} holds {problem}", called(column)))?;
            score = number.ok_or_else(|| format!("{} has no score", called(column)))?;
        }

        let group = self.groups.entry(cell(GROUP_COLUMN).into()).or_default();
        let truth = columns.truth.map_or("", cell);
        if group.truth.is_empty() {
            group.truth = truth.into();
        } else if !truth.is_empty() && truth != group.truth {
            return Err(format!(
                "its truth is {}, and that of an earlier row of its group is {}",
                excerpt(truth),
                excerpt(&group.truth)
            ));
        }
        group.origins.push(origin);
        group.candidates.push(Candidate {
            score,
            ln_probability: (log10_probability * LN_10).max(LN_IMPOSSIBLE),
            words: rows.text(origin.row).split_whitespace().count() as f64,
            errors: 0,
        });
        Ok(())
    }
}

/// The columns beside the text, and where the optional ones are among them.
struct NamedColumns<'a> {
    all: Vec<NamedColumn<'a>>,
    score: Option<usize>,
    truth: Option<usize>,
}

impl<'a> NamedColumns<'a> {
    fn of(options: &'a RescoreOptions) -> Self {
        let mut all = Vec::new();
        let mut add = |name: &'a str, setting| {
            all.push(NamedColumn { name, setting });
            all.len() - 1
        };
        add(&options.group, Setting::Group);
        let score = options.score.as_deref();
        let score = score.map(|name| add(name, Setting::Score));
        let truth = options.truth.as_deref();
        let truth = truth.map(|name| add(name, Setting::Truth));
        Self { all, score, truth }
    }

    fn shows_decimal_comma(&self, rows: &Rows) -> bool {
        let Some(column) = self.score else {
            return false;
        };
        let shows_it = |row: usize| {
            let cell = rows.named_cell(row, column).content();
            let has_one_mark = cell.matches([',', '.']).eq([","]);
            has_one_mark && parse_number(cell).is_ok()
        };
        (0..rows.len()).any(shows_it)
    }

    /// A truth that is called `text` would be recognised as the candidates too, and all would be right.
    fn check_text(&self, rows: &Rows) -> Result<()> {
        for &text_column in rows.text_columns() {
            let name = rows.column_name(text_column);
            let number = (text_column + 1).to_string();
            for named in &self.all {
                if named.name.eq_ignore_ascii_case(name.trim()) || named.name == number {
                    let problem = format!(
                        "the column {} is given for {}; name that of the candidates with {} COL",
                        excerpt(name),
                        named.setting,
                        Setting::Text
                    );
                    return Err(Error::in_file(ErrorKind::Ambiguous, rows.file(), problem));
                }
            }
        }
        Ok(())
    }
}
