use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::BoolishValueParser;
use tallygram::input::{Dataset, Format, ReadOptions, read_list};
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions, TrainOptions};
use tallygram::{Error, Result};

use crate::flags::size;
use crate::terminal::console::Console;

const IGNORED: &str = "Accepted, and not needed";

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
    #[arg(short = 'S', long)]
    memory: Option<String>,
    /// The folder for temporary files, or a prefix of their names
    #[arg(short = 'T', long)]
    temp_prefix: Option<PathBuf>,
    /// The text [default: standard input]
    #[arg(long)]
    text: Option<PathBuf>,
    /// The output [default: standard output]
    #[arg(long)]
    arpa: Option<PathBuf>,
    /// For each order, the count up to which its n-grams are dropped
    #[arg(long, num_args = 0..)]
    prune: Vec<String>,
    /// Drop the n-grams that have a word which this file does not list
    #[arg(long)]
    limit_vocab_file: Option<PathBuf>,
    /// Pass over <s>, </s> and <unk> in the text
    #[arg(long)]
    skip_symbols: bool,
    /// Always on, with the discounts 0.5, 1 and 1.5
    #[arg(long, num_args = 0.., help_heading = IGNORED)]
    discount_fallback: Vec<String>,
    /// Tuning
    #[arg(long, help_heading = IGNORED, visible_aliases = ["minimum_block", "sort_block", "block_count"])]
    vocab_estimate: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1, default_missing_value = "1", value_parser = BoolishValueParser::new())]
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

/// `None` for a share of the machine's memory, which the default is too.
fn memory(text: &str) -> Result<Option<u64>> {
    let with_unit = if text.ends_with(|last: char| last.is_ascii_digit()) {
        format!("{text}K")
    } else {
        text.to_owned()
    };
    (!text.ends_with('%'))
        .then(|| size(&with_unit))
        .transpose()
        .map_err(|problem| Error::Setting(format!("-S: {problem}")))
}

fn numbers<T: std::str::FromStr>(flag: &str, values: &[String]) -> Result<Vec<T>> {
    let parse = |value: &str| {
        value
            .parse()
            .map_err(|_| Error::Setting(format!("{flag} takes numbers, not {value:?}")))
    };
    values
        .iter()
        .flat_map(|value| value.split_whitespace())
        .map(parse)
        .collect()
}

impl Lmplz {
    pub fn run(self, console: &Console) -> Result<()> {
        let discounts: Vec<f64> = numbers("--discount_fallback", &self.discount_fallback)?;
        super::refuse([
            (
                "--discount_fallback with discounts of your own",
                !discounts.is_empty() && discounts != [0.5, 1.0, 1.5],
            ),
            (
                "--interpolate_unigrams 0",
                self.interpolate_unigrams == Some(false),
            ),
            ("--vocab_pad", self.vocab_pad > 0),
            ("--intermediate", self.intermediate.is_some()),
            ("--renumber", self.renumber),
            ("--collapse_values", self.collapse_values),
            ("--verbose_header", self.verbose_header),
        ])?;
        if let Some(name) = self.stray.iter().find(|name| !name.trim().is_empty()) {
            console.warn(&format!(
                "passing over the argument {name:?}, as lmplz does; name the input with --text"
            ));
        }
        let mut options = TrainOptions::default();
        options.order = self.order;
        options.keep_blank_lines = true;
        options.skip_markers = self.skip_symbols;
        options.prune = numbers("--prune", &self.prune)?;
        options.only_words = self.limit_vocab_file.as_ref().map(read_list).transpose()?;
        options.memory = self.memory.as_deref().map(memory).transpose()?.flatten();
        options.temp_dir = self.temp_prefix.map(|prefix| {
            if prefix.is_dir() {
                prefix
            } else {
                Path::new(".").join(prefix).with_file_name(".")
            }
        });

        let mut reading = ReadOptions::default();
        reading.format = Some(Format::Text);
        let dataset = Dataset::open([self.text.unwrap_or_else(|| "-".into())], reading)?
            .with_monitor(console.monitor());
        let output = self.arpa.unwrap_or_else(|| "/dev/stdout".into());
        tallygram::check_output(
            &output,
            dataset.files().chain(self.limit_vocab_file.as_deref()),
        )?;
        let mut saving = SaveOptions::default();
        saving.format = Some(OutputFormat::Arpa);
        saving.monitor = console.monitor();
        LanguageModel::train(&dataset, &options)?.save_with(output, &saving)
    }
}
