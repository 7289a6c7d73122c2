//! `tallygram kenlm lmplz`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use clap::builder::BoolishValueParser;
use tallygram::input::{Dataset, Format, ReadOptions, read_list};
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions, TrainOptions};
use tallygram::{Error, JobContext, Result};

use super::unsupported::refuse_if;
use crate::flags::{STANDARD_INPUT, parse_size, with_limits};
use crate::terminal::{Console, STANDARD_OUTPUT};

/// A heading in the help.
const IGNORED: &str = "Accepted, and not needed";

/// The discounts that the library takes where it cannot estimate them. They are lmplz's default too.
const FALLBACK_DISCOUNTS: [f64; 3] = [0.5, 1.0, 1.5];

/// Estimate a Kneser-Ney model, and write it as ARPA
#[derive(Args)]
#[command(
    rename_all = "snake_case",
    infer_long_args = true,
    args_override_self = true
)]
pub struct Lmplz {
    /// The length of the longest n-grams
    #[arg(short, long)]
    order: usize,
    /// The memory to stay within, such as 8G or 80%; a bare number is in K
    #[arg(short = 'S', long, allow_hyphen_values = true)]
    memory: Option<String>,
    /// The folder for temporary files, or a prefix of their names
    #[arg(short = 'T', long, allow_hyphen_values = true)]
    temp_prefix: Option<PathBuf>,
    /// The text [default: standard input]
    #[arg(long, allow_hyphen_values = true)]
    text: Option<PathBuf>,
    /// The output [default: standard output]
    #[arg(long, allow_hyphen_values = true)]
    arpa: Option<PathBuf>,
    /// For each order, the count up to which its n-grams are dropped
    #[arg(long, num_args = 0..)]
    prune: Vec<String>,
    /// Drop the n-grams that have a word which this file does not list
    #[arg(long, allow_hyphen_values = true)]
    limit_vocab_file: Option<PathBuf>,
    /// Pass over <s>, </s> and <unk> in the text
    #[arg(long)]
    skip_symbols: bool,
    /// Always on, with the discounts 0.5, 1 and 1.5
    #[arg(long, num_args = 0.., help_heading = IGNORED)]
    discount_fallback: Vec<String>,
    /// Tuning
    #[arg(long, allow_hyphen_values = true, help_heading = IGNORED)]
    #[arg(visible_aliases = ["minimum_block", "sort_block", "block_count"])]
    vocab_estimate: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "1")]
    #[arg(value_parser = BoolishValueParser::new())]
    interpolate_unigrams: Option<bool>,
    #[arg(long, hide = true, default_value_t = 0)]
    vocab_pad: u64,
    #[arg(long, hide = true)]
    intermediate: Option<PathBuf>,
    #[arg(long, hide = true)]
    renumber: bool,
    #[arg(long, hide = true)]
    collapse_values: bool,
    #[arg(long, hide = true)]
    verbose_header: bool,
    /// Scripts pass empty arguments.
    #[arg(hide = true)]
    stray: Vec<String>,
}

impl Lmplz {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        self.refuse_unsupported()?;
        self.refuse_flags_as_values()?;
        if let Some(name) = self.stray.iter().find(|name| !name.trim().is_empty()) {
            console.warn(&format!(
                "passing over the argument {name:?}, as lmplz does; name the input with --text"
            ));
        }
        let options = self.options()?;
        let job = &with_limits(job, self.memory_bytes()?, self.temp_dir().as_deref());

        let mut reading = ReadOptions::default();
        reading.format = Some(Format::Text);
        let input = self.text.unwrap_or_else(|| STANDARD_INPUT.into());
        let dataset = Dataset::open([input], reading)?;
        let output = self.arpa.unwrap_or_else(|| STANDARD_OUTPUT.into());
        let inputs = dataset.files().chain(self.limit_vocab_file.as_deref());
        tallygram::check_output(&output, inputs)?;

        let model = LanguageModel::train_in(&dataset, &options, job)?;
        let mut saving = SaveOptions::default();
        saving.format = Some(OutputFormat::Arpa);
        model.save_in(output, &saving, job)
    }

    fn refuse_unsupported(&self) -> Result<()> {
        let discounts: Vec<f64> = parse_numbers("--discount_fallback", &self.discount_fallback)?;
        let has_other_discounts = !discounts.is_empty() && discounts != FALLBACK_DISCOUNTS;
        refuse_if(
            has_other_discounts,
            "--discount_fallback with discounts of your own",
        )?;
        refuse_if(
            self.interpolate_unigrams == Some(false),
            "--interpolate_unigrams 0",
        )?;
        refuse_if(self.vocab_pad > 0, "--vocab_pad")?;
        refuse_if(self.intermediate.is_some(), "--intermediate")?;
        refuse_if(self.renumber, "--renumber")?;
        refuse_if(self.collapse_values, "--collapse_values")?;
        refuse_if(self.verbose_header, "--verbose_header")
    }

    /// A script with an empty variable gives `-T --prune 0 1`. Unlike the other two programs, lmplz
    /// refuses some of this, and to take it would give another model than was asked for.
    fn refuse_flags_as_values(&self) -> Result<()> {
        let paths = [
            ("-T", &self.temp_prefix),
            ("--text", &self.text),
            ("--arpa", &self.arpa),
            ("--limit_vocab_file", &self.limit_vocab_file),
        ];
        let tuning = (
            "--vocab_estimate",
            &self.vocab_estimate.as_ref().map(PathBuf::from),
        );
        for (flag, value) in paths.into_iter().chain([tuning]) {
            let value = value.as_deref().and_then(Path::to_str).unwrap_or_default();
            if value.starts_with("--") || ["-o", "-S", "-T"].contains(&value) {
                return Err(Error::Setting(format!(
                    "{flag} needs a value, but is followed by {value}"
                )));
            }
        }
        Ok(())
    }

    fn options(&self) -> Result<TrainOptions> {
        let mut options = TrainOptions::default();
        options.order = self.order;
        options.keep_blank_lines = true;
        options.skip_markers = self.skip_symbols;
        options.prune = parse_numbers("--prune", &self.prune)?;
        if let Some(path) = &self.limit_vocab_file {
            options.only_words = Some(read_list(path)?);
        }
        Ok(options)
    }

    /// `None` also for a share of the machine's memory, which the default is too.
    fn memory_bytes(&self) -> Result<Option<u64>> {
        let mut size = match &self.memory {
            Some(size) if !size.ends_with('%') => size.clone(),
            _ => return Ok(None),
        };
        if size.ends_with(|last: char| last.is_ascii_digit()) {
            size.push('K');
        }
        match parse_size(&size) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(problem) => Err(Error::Setting(format!("-S: {problem}"))),
        }
    }

    fn temp_dir(&self) -> Option<PathBuf> {
        let prefix = self.temp_prefix.as_ref()?;
        if prefix.is_dir() {
            Some(prefix.clone())
        } else {
            // It is the start of the files' names, so they lie in the folder that holds it.
            Some(Path::new(".").join(prefix).with_file_name("."))
        }
    }
}

/// Scripts give several numbers as several arguments, or as one with spaces.
fn parse_numbers<T: FromStr>(flag: &str, arguments: &[String]) -> Result<Vec<T>> {
    let mut numbers = Vec::new();
    for word in arguments
        .iter()
        .flat_map(|argument| argument.split_whitespace())
    {
        let Ok(number) = word.parse() else {
            return Err(Error::Setting(format!(
                "{flag} takes numbers, not {word:?}"
            )));
        };
        numbers.push(number);
    }
    Ok(numbers)
}
