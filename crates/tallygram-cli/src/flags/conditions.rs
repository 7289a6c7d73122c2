//! `filter`'s conditions. Their order matters, which clap's derived parsers do not keep.
//!
//! A condition is a *test* flag with its values. After it, *preparation* flags may say how it
//! prepares text.

use std::path::Path;

use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, FromArgMatches};
use tallygram::classify::Classifier;
use tallygram::corpus::{Condition, PerplexityBound};
use tallygram::input::{Dataset, ReadOptions};
use tallygram::{Error, JobContext, Result, Tokenizer};

use super::comparing::Comparing;
use super::model::{Holding, Opening, Preparation};
use super::prose::Prose;

const HEADING: &str = "Conditions, which each row meets in the order given";

#[derive(Clone, Copy, PartialEq)]
enum Flag {
    Keep,
    Drop,
    Perplexity,
    DropOverlap,
    OverlapText,
    Tokenizer,
    Case,
    Normalize,
    SplitSentences,
    Alphabet,
}

impl Flag {
    const TESTS: [Self; 4] = [Self::Keep, Self::Drop, Self::Perplexity, Self::DropOverlap];
    const PREPARATIONS: [Self; 6] = [
        Self::OverlapText,
        Self::Tokenizer,
        Self::Case,
        Self::Normalize,
        Self::SplitSentences,
        Self::Alphabet,
    ];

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
            Self::DropOverlap => "drop-overlap",
            Self::OverlapText => "overlap-text",
            Self::Tokenizer => "tokenizer",
            Self::Case => "case",
            Self::Normalize => "normalize",
            Self::SplitSentences => "split-sentences",
            Self::Alphabet => "alphabet",
        }
    }

    fn value_names(self) -> &'static [&'static str] {
        match self {
            Self::Keep | Self::Drop => &["MODEL", "LABEL", "MIN"],
            Self::Perplexity => &["MODEL", "MIN", "MAX"],
            Self::DropOverlap => &["DATA", "N"],
            Self::OverlapText => &["COL"],
            Self::Tokenizer => &["NAME|FILE"],
            Self::Case => &["lower|keep"],
            Self::Normalize => &["ccnet|plain"],
            Self::SplitSentences => &[],
            Self::Alphabet => &["FILE"],
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Keep => {
                "Keep only rows with at least this probability of the label, or of any in a list such as en,de"
            }
            Self::Drop => "Drop such rows",
            Self::Perplexity => {
                "Keep only rows whose perplexity is in this range; MAX may be inf, and either may be a percentile of the rows that reach it, such as 30%"
            }
            Self::DropOverlap => {
                "Drop rows that share a run of N tokens with a row of DATA, whatever the capitals, accents and punctuation"
            }
            Self::OverlapText => {
                "The text's column in the DATA of the --drop-overlap before this; may be repeated [default: recognised]"
            }
            Self::Tokenizer => {
                "Where to split the text for the ARPA or KenLM model of the --perplexity before this, or for a --drop-overlap"
            }
            Self::Case => {
                "What to do with capitals for the ARPA, KenLM or fastText model before this, or for a --drop-overlap"
            }
            Self::Normalize => {
                "How to normalise the text for that model; a --drop-overlap has plain, unless this is none"
            }
            Self::SplitSentences => {
                "Split each row into sentences for the ARPA or KenLM model before this"
            }
            Self::Alphabet => "The alphabet that the text of that model was spelled in",
        }
    }

    fn argument(self) -> Arg {
        let argument = Arg::new(self.name())
            .long(self.name())
            .action(ArgAction::Append)
            .num_args(self.value_names().len())
            .help(self.help())
            .help_heading(HEADING);
        match self.value_names() {
            // Only a value has a position, so a switch is given one.
            [] => argument.default_missing_value(""),
            names => argument.value_names(names),
        }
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

    fn bound(&self, text: &str) -> Result<PerplexityBound> {
        match text.trim().strip_suffix('%') {
            Some(percent) => self.number(percent).map(PerplexityBound::Percentile),
            None => self.number(text).map(PerplexityBound::Value),
        }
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
            let positions = value_positions.step_by(flag.value_names().len().max(1));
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
            if test.flag == Flag::DropOverlap {
                conditions.push(open_overlap_test(test, &group[1..], job)?);
                continue;
            }
            if group.iter().any(|given| given.flag == Flag::OverlapText) {
                return Err(Error::Setting(
                    "--overlap-text must come after the --drop-overlap that it is for".into(),
                ));
            }
            if !test.flag.is_test() {
                let name = test.flag.name();
                return Err(Error::Setting(format!(
                    "--{name} must come after the --perplexity, --keep, --drop or --drop-overlap that it is for"
                )));
            }
            let opening = opening_of(&group[1..], holding)?;
            if test.flag == Flag::Perplexity {
                conditions.push(open_perplexity_test(test, &opening, job)?);
            } else {
                conditions.push(open_label_test(test, &opening, job)?);
            }
        }
        Ok(conditions)
    }
}

fn opening_of(preparations: &[Occurrence], holding: Holding) -> Result<Opening> {
    let mut prose = Prose::default();
    let mut preparation = Preparation::default();
    for given in preparations {
        let value = &given.values[0];
        match given.flag {
            Flag::Tokenizer => preparation.tokenizer = Some(value.clone()),
            Flag::Case => preparation.case = Some(value.parse()?),
            Flag::Normalize => preparation.normalize = Some(value.parse()?),
            Flag::SplitSentences => prose.split_sentences = true,
            Flag::Alphabet => prose.alphabet = Some(value.into()),
            _ => unreachable!("a test starts a new group, and a model has no column"),
        }
    }
    Ok(Opening {
        preparation,
        prose,
        holding,
    })
}

fn open_perplexity_test(
    test: &Occurrence,
    opening: &Opening,
    job: &JobContext,
) -> Result<Condition> {
    let [path, min, max] = &test.values[..] else {
        unreachable!("clap requires three values");
    };
    let min = test.bound(min)?;
    let max = test.bound(max)?;
    let model = opening.open(Path::new(path), job)?;
    Condition::perplexity_between(model, min, max)
}

fn open_overlap_test(
    test: &Occurrence,
    preparations: &[Occurrence],
    job: &JobContext,
) -> Result<Condition> {
    let [path, tokens] = &test.values[..] else {
        unreachable!("clap requires two values");
    };
    let tokens = tokens.trim().parse().map_err(|_| {
        Error::Setting(format!(
            "--drop-overlap needs a number of tokens, such as 13, where it has {tokens:?}"
        ))
    })?;
    let mut comparing = Comparing::default();
    let mut reading = ReadOptions::default();
    for given in preparations {
        let value = given.values[0].clone();
        match given.flag {
            Flag::OverlapText => reading.columns.text.push(value),
            Flag::Tokenizer => comparing.tokenizer = Some(value),
            Flag::Case => comparing.case = Some(value.parse()?),
            Flag::Normalize => comparing.normalize = Some(value),
            Flag::SplitSentences | Flag::Alphabet => {
                let name = given.flag.name();
                return Err(Error::Setting(format!(
                    "--{name} must come after the --perplexity that it is for"
                )));
            }
            _ => unreachable!("a test starts a new group"),
        }
    }
    let tokenizer = comparing.tokenizer(true)?.unwrap_or_else(Tokenizer::plain);
    let benchmark = Dataset::open([path], reading)?;
    Condition::drop_overlap(&benchmark, tokens, &tokenizer, job).map_err(|mut error| {
        // The library's advice names the flag for the rows that are filtered.
        if let Error::Refused { problem, .. } = &mut error {
            *problem = problem.replace("--text", "--overlap-text");
        }
        error
    })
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
