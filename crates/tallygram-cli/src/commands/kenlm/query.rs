//! `tallygram kenlm query`.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use clap::Args;
use tallygram::input::{Dataset, Format, ReadOptions};
use tallygram::lm::{Decoder, LanguageModel, MAX_ORDER, Score, ScoreOptions, Word};
use tallygram::{Error, JobContext, Monitor, Result};

use crate::flags::{Holding, STANDARD_INPUT};
use crate::terminal::{Console, print, printable};

/// A decoder's state is copied at every word, so most models get one with room for only so many.
const SHORT_CONTEXT: usize = 5;

/// From here on, KenLM prints a number with an exponent.
const LEAST_WITH_EXPONENT: f64 = 1e21;

const INPUT_BUFFER_BYTES: usize = 64 << 10;

/// Score the lines of standard input
#[derive(Args)]
#[command(args_override_self = true)]
pub struct Query {
    /// A language model of any format
    model: PathBuf,
    /// Put no <s> and </s> around lines
    #[arg(short = 'n')]
    no_boundaries: bool,
    /// What to print; may be repeated [default: all three]
    #[arg(
        short = 'v',
        value_name = "word|sentence|summary",
        hide_possible_values = true
    )]
    #[arg(value_parser = ["word", "sentence", "summary", "0", "1", "2"])]
    levels: Vec<String>,
    /// Answer each line at once, which is always done
    #[arg(short = 'b')]
    flush: bool,
    /// Tuning; accepted, and not needed
    #[arg(short = 'l', value_name = "METHOD", allow_hyphen_values = true)]
    loading: Option<String>,
    #[command(flatten)]
    holding: Holding,
}

impl Query {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let model = LanguageModel::open_in(&self.model, &self.holding.open_options(), job)?;
        console.clear_progress();
        let mut scorer = InputScorer {
            model: &model,
            boundaries: !self.no_boundaries,
            prints_sentences: self.prints("sentence", 1),
            total: Score::default(),
        };
        if !self.prints("word", 2) {
            scorer.score_lines(job)?;
        } else if model.order() <= SHORT_CONTEXT + 1 {
            scorer.score_words::<SHORT_CONTEXT>(job)?;
        } else {
            scorer.score_words::<MAX_ORDER>(job)?;
        }
        if self.prints("summary", 0) {
            print(|out| write_summary(out, scorer.total))?;
        }
        Ok(())
    }

    /// Whether `-v` asks for a part: by its name, or by a number that is at least its `level`.
    fn prints(&self, name: &str, level: u8) -> bool {
        let asks = |given: &String| match given.parse::<u8>() {
            Ok(number) => number >= level,
            Err(_) => given == name,
        };
        self.levels.is_empty() || self.levels.iter().any(asks)
    }
}

fn write_summary(out: &mut dyn Write, total: Score) -> io::Result<()> {
    let with_oovs = all_digits(total.perplexity());
    let without_oovs = all_digits(total.perplexity_excluding_oovs());
    writeln!(out, "Perplexity including OOVs:\t{with_oovs}")?;
    writeln!(out, "Perplexity excluding OOVs:\t{without_oovs}")?;
    writeln!(out, "OOVs:\t{}", total.oovs)?;
    writeln!(out, "Tokens:\t{}", total.tokens)
}

fn all_digits(perplexity: f64) -> String {
    if perplexity < LEAST_WITH_EXPONENT {
        perplexity.to_string()
    } else {
        format!("{perplexity:e}")
    }
}

/// Scores standard input, prints what is asked of each line, and keeps the total.
struct InputScorer<'a> {
    model: &'a LanguageModel,
    boundaries: bool,
    prints_sentences: bool,
    total: Score,
}

impl InputScorer<'_> {
    /// The fast way, on all threads, which gives no figures for words.
    fn score_lines(&mut self, job: &JobContext) -> Result<()> {
        let mut reading = ReadOptions::default();
        reading.format = Some(Format::Text);
        let lines = Dataset::open([STANDARD_INPUT], reading)?;
        let mut options = ScoreOptions::default();
        options.boundaries = Some(self.boundaries);
        // Like the way by words, it makes no remarks on its input.
        let job = job.clone().with_monitor(Monitor::default());
        let model = self.model;
        let print_block = |scores: &[Score]| {
            print(|out| {
                for &score in scores {
                    self.end_line(out, score)?;
                }
                Ok(())
            })
        };
        model.score_rows_in(&lines, options, print_block, &job)
    }

    fn score_words<const N: usize>(&mut self, job: &JobContext) -> Result<()> {
        let decoder = self.model.decoder::<N>()?;
        let mut input = BufReader::with_capacity(INPUT_BUFFER_BYTES, io::stdin());
        let mut waiting = Vec::new();
        while let Some(line) = read_line(&mut input)? {
            waiting.push(line);
            // Answers wait only while more lines are at hand.
            if input.buffer().contains(&b'\n') {
                continue;
            }
            job.check_models()?;
            print(|out| {
                for line in waiting.drain(..) {
                    self.write_words(out, &line, &decoder)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn write_words<const N: usize>(
        &mut self,
        out: &mut dyn Write,
        line: &str,
        decoder: &Decoder<'_, N>,
    ) -> io::Result<()> {
        let tokens = self.model.tokenizer().tokenize(line);
        let end = self.boundaries.then_some("</s>");
        let mut state = if self.boundaries {
            decoder.sentence_start()
        } else {
            decoder.no_context()
        };
        let mut score = Score::default();
        for token in tokens.iter().map(String::as_str).chain(end) {
            let word = decoder.word(token);
            let step = decoder.step(state, word);
            state = step.state;
            // Adding zero turns -0 into 0.
            let log10_probability = step.log10_probability + 0.0;
            write!(out, "{}={} ", printable(token), decoder.number(word))?;
            write!(out, "{} {log10_probability}\t", step.ngram_length)?;

            score.tokens += 1;
            score.log10_probability += f64::from(log10_probability);
            if word == Word::UNKNOWN {
                score.oovs += 1;
            } else {
                score.log10_probability_excluding_oovs += f64::from(log10_probability);
            }
        }
        self.end_line(out, score)
    }

    fn end_line(&mut self, out: &mut dyn Write, score: Score) -> io::Result<()> {
        self.total += score;
        if self.prints_sentences {
            let log10_probability = score.log10_probability as f32;
            writeln!(out, "Total: {log10_probability} OOV: {}", score.oovs)?;
        }
        Ok(())
    }
}

/// `None` at the end of the input.
fn read_line(input: &mut impl BufRead) -> Result<Option<String>> {
    let mut line = String::new();
    match input.read_line(&mut line) {
        Ok(0) => Ok(None),
        Ok(_) => {
            // A subword tokeniser could make a piece of the line's end.
            line.truncate(line.trim_end_matches(['\n', '\r']).len());
            Ok(Some(line))
        }
        Err(cause) => Err(Error::Read {
            file: "standard input".into(),
            cause,
        }),
    }
}
