//! `filter`'s conditions. Their order matters, which clap's derived parsers do not keep.

use std::path::Path;

use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, FromArgMatches};
use tallygram::classify::Classifier;
use tallygram::corpus::Condition;
use tallygram::{Case, Error, Normalization, Result};

use super::model::Preparation;
use crate::terminal::console::Console;

const TESTS: [(&str, [&str; 3], &str); 3] = [
    (
        "keep",
        ["MODEL", "LABEL", "MIN"],
        "Keep only rows with at least this probability of the label, or of any in a list such as en,de",
    ),
    ("drop", ["MODEL", "LABEL", "MIN"], "Drop such rows"),
    (
        "perplexity",
        ["MODEL", "MIN", "MAX"],
        "Keep only rows whose perplexity is in this range; MAX may be inf",
    ),
];
const PREPARING: [(&str, &str, &str); 3] = [
    (
        "tokenizer",
        "NAME|FILE",
        "Where to split the text for the ARPA or KenLM model of the --perplexity before this",
    ),
    (
        "case",
        "lower|keep",
        "What to do with capitals for that model",
    ),
    (
        "normalize",
        "ccnet",
        "How to normalise the text for that model",
    ),
];
const HEADING: &str = "Conditions, which each row meets in the order given";

/// Each flag with its values, in order.
pub struct Conditions(Vec<(&'static str, Vec<String>)>);

impl Args for Conditions {
    fn augment_args(command: Command) -> Command {
        let flag = |name: &'static str| {
            Arg::new(name)
                .long(name)
                .action(ArgAction::Append)
                .help_heading(HEADING)
        };
        command
            .args(
                TESTS.map(|(name, values, help)| {
                    flag(name).num_args(3).value_names(values).help(help)
                }),
            )
            .args(PREPARING.map(|(name, value, help)| flag(name).value_name(value).help(help)))
            .group(
                ArgGroup::new("conditions")
                    .args(TESTS.map(|test| test.0))
                    .required(true)
                    .multiple(true),
            )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Conditions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Vec::new();
        for (name, values) in TESTS
            .map(|test| (test.0, 3))
            .into_iter()
            .chain(PREPARING.map(|flag| (flag.0, 1)))
        {
            let places = matches
                .indices_of(name)
                .into_iter()
                .flatten()
                .step_by(values);
            let occurrences = matches
                .get_occurrences::<String>(name)
                .into_iter()
                .flatten();
            flags.extend(
                places
                    .zip(occurrences)
                    .map(|(place, values)| (place, (name, values.cloned().collect()))),
            );
        }
        flags.sort_by_key(|flag| flag.0);
        Ok(Self(flags.into_iter().map(|flag| flag.1).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Conditions {
    /// What may be files that they read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(_, values)| Path::new(&values[0]))
    }

    pub fn open(&self, console: &Console) -> Result<Vec<Condition>> {
        let tests = self.0.chunk_by(|_, next| next.1.len() == 1);
        tests.map(|flags| open(flags, console)).collect()
    }
}

/// `flags` are a test and those that say how its model prepares text.
fn open(flags: &[(&str, Vec<String>)], console: &Console) -> Result<Condition> {
    let (kind, values) = (flags[0].0, &flags[0].1);
    let mut preparation = Preparation::default();
    for (name, values) in flags.iter().filter(|flag| flag.1.len() == 1) {
        match *name {
            _ if kind != "perplexity" => {
                return Err(Error::Setting(format!(
                    "--{name} must come after the --perplexity that it is for"
                )));
            }
            "tokenizer" => preparation.tokenizer = Some(values[0].clone()),
            "case" => preparation.case = Some(values[0].parse::<Case>()?),
            _ => preparation.normalize = Some(values[0].parse::<Normalization>()?),
        }
    }
    let number = |at: usize| {
        values[at].trim().parse::<f64>().map_err(|_| {
            Error::Setting(format!(
                "--{kind} needs a number where it has {:?}",
                values[at]
            ))
        })
    };
    if kind == "perplexity" {
        let range = number(1)?..=number(2)?;
        return Condition::perplexity(preparation.open(values[0].as_ref(), console)?, range);
    }
    let (least, classifier) = (number(2)?, Classifier::open(&values[0])?);
    let labels: Vec<&str> = if classifier.labels().contains(&values[1]) {
        vec![&values[1]]
    } else {
        values[1].split(',').collect()
    };
    if kind == "keep" {
        Condition::keep(classifier, &labels, least)
    } else {
        Condition::drop(classifier, &labels, least)
    }
}
