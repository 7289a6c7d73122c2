//! `filter`'s conditions. Their order matters, which clap's derived parsers do not keep.
//!
//! A condition is a *test* flag with its three values. After it, *preparation* flags may say how its
//! model prepares text.

use std::path::Path;

use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, FromArgMatches};
use tallygram::classify::Classifier;
use tallygram::corpus::Condition;
use tallygram::{Error, JobContext, Result};

use super::model::{Holding, Opening, Preparation};

const HEADING: &str = "Conditions, which each row meets in the order given";

#[derive(Clone, Copy, PartialEq)]
enum Flag {
    Keep,
    Drop,
    Perplexity,
    Tokenizer,
    Case,
    Normalize,
}

impl Flag {
    const TESTS: [Self; 3] = [Self::Keep, Self::Drop, Self::Perplexity];
    const PREPARATIONS: [Self; 3] = [Self::Tokenizer, Self::Case, Self::Normalize];

    fn all() -> impl Iterator<Item = Self> {
        Self::TESTS.into_iter().chain(Self::PREPARATIONS)
    }

    fn is_test(self) -> bool {
        Self::TESTS.contains(&self)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Keep => "keep",
            Self::Drop => "drop",
            Self::Perplexity => "perplexity",
            Self::Tokenizer => "tokenizer",
            Self::Case => "case",
            Self::Normalize => "normalize",
        }
    }

    fn value_names(self) -> &'static [&'static str] {
        match self {
            Self::Keep | Self::Drop => &["MODEL", "LABEL", "MIN"],
            Self::Perplexity => &["MODEL", "MIN", "MAX"],
            Self::Tokenizer => &["NAME|FILE"],
            Self::Case => &["lower|keep"],
            Self::Normalize => &["ccnet"],
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Keep => {
                "Keep only rows with at least this probability of the label, or of any in a list such as en,de"
            }
            Self::Drop => "Drop such rows",
            Self::Perplexity => "Keep only rows whose perplexity is in this range; MAX may be inf",
            Self::Tokenizer => {
                "Where to split the text for the ARPA or KenLM model of the --perplexity before this"
            }
            Self::Case => {
                "What to do with capitals for the ARPA, KenLM or fastText model before this"
            }
            Self::Normalize => "How to normalise the text for that model",
        }
    }

    fn argument(self) -> Arg {
        Arg::new(self.name())
            .long(self.name())
            .action(ArgAction::Append)
            .num_args(self.value_names().len())
            .value_names(self.value_names())
            .help(self.help())
            .help_heading(HEADING)
    }
}

/// One use of a flag on the command line.
struct Occurrence {
    flag: Flag,
    /// That of its first value, among all arguments.
    position: usize,
    values: Vec<String>,
}

impl Occurrence {
    fn number(&self, text: &str) -> Result<f64> {
        let name = self.flag.name();
        let problem = |_| Error::Setting(format!("--{name} needs a number where it has {text:?}"));
        text.trim().parse().map_err(problem)
    }
}

pub struct Conditions {
    /// In the order given.
    occurrences: Vec<Occurrence>,
}

impl Args for Conditions {
    fn augment_args(command: Command) -> Command {
        let tests = ArgGroup::new("conditions")
            .args(Flag::TESTS.map(Flag::name))
            .required(true)
            .multiple(true);
        command.args(Flag::all().map(Flag::argument)).group(tests)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Conditions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut occurrences = Vec::new();
        for flag in Flag::all() {
            let Some(uses) = matches.get_occurrences::<String>(flag.name()) else {
                continue;
            };
            // clap gives a position for each value.
            let value_positions = matches.indices_of(flag.name()).unwrap_or_default();
            let positions = value_positions.step_by(flag.value_names().len());
            for (position, values) in positions.zip(uses) {
                let values = values.cloned().collect();
                occurrences.push(Occurrence {
                    flag,
                    position,
                    values,
                });
            }
        }
        occurrences.sort_by_key(|occurrence| occurrence.position);
        Ok(Self { occurrences })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Conditions {
    /// What may be files that they read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.occurrences
            .iter()
            .map(|occurrence| Path::new(&occurrence.values[0]))
    }

    pub fn open(&self, holding: Holding, job: &JobContext) -> Result<Vec<Condition>> {
        let mut conditions = Vec::new();
        // Each group is a test and the preparation flags after it.
        for group in self.occurrences.chunk_by(|_, next| !next.flag.is_test()) {
            let test = &group[0];
            if !test.flag.is_test() {
                let name = test.flag.name();
                return Err(Error::Setting(format!(
                    "--{name} must come after the --perplexity, --keep or --drop that it is for"
                )));
            }
            let opening = Opening {
                preparation: preparation_of(&group[1..])?,
                holding,
            };
            if test.flag == Flag::Perplexity {
                conditions.push(open_perplexity_test(test, &opening, job)?);
            } else {
                conditions.push(open_label_test(test, &opening, job)?);
            }
        }
        Ok(conditions)
    }
}

fn preparation_of(preparations: &[Occurrence]) -> Result<Preparation> {
    let mut preparation = Preparation::default();
    for given in preparations {
        let value = &given.values[0];
        match given.flag {
            Flag::Tokenizer => preparation.tokenizer = Some(value.clone()),
            Flag::Case => preparation.case = Some(value.parse()?),
            Flag::Normalize => preparation.normalize = Some(value.parse()?),
            Flag::Keep | Flag::Drop | Flag::Perplexity => unreachable!("a test starts a new group"),
        }
    }
    Ok(preparation)
}

fn open_perplexity_test(
    test: &Occurrence,
    opening: &Opening,
    job: &JobContext,
) -> Result<Condition> {
    let [path, min, max] = &test.values[..] else {
        unreachable!("clap requires three values");
    };
    let range = test.number(min)?..=test.number(max)?;
    let model = opening.open(Path::new(path), job)?;
    Condition::perplexity(model, range)
}

fn open_label_test(test: &Occurrence, opening: &Opening, job: &JobContext) -> Result<Condition> {
    let [path, label, min] = &test.values[..] else {
        unreachable!("clap requires three values");
    };
    let min_probability = test.number(min)?;
    let classifier = Classifier::open_in(path, &opening.open_options()?, job)?;
    // A label may itself have a comma.
    let labels: Vec<&str> = if classifier.labels().contains(label) {
        vec![label]
    } else {
        label.split(',').collect()
    };
    if test.flag == Flag::Keep {
        Condition::keep(classifier, &labels, min_probability)
    } else {
        Condition::drop(classifier, &labels, min_probability)
    }
}
