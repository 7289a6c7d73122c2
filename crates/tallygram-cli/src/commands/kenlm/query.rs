use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use clap::Args;
use tallygram::input::{Dataset, Format, ReadOptions};
use tallygram::lm::{Decoder, LanguageModel, MAX_ORDER, Score, ScoreOptions, Word};
use tallygram::{Error, Result};

use crate::flags::Preparation;
use crate::terminal::console::{Console, print, printable};

/// Score the lines of standard input
#[derive(Args)]
pub struct Query {
    /// A language model of any format
    model: PathBuf,
    /// Put no <s> and </s> around lines
    #[arg(short = 'n')]
    no_boundaries: bool,
    /// What to print; may be repeated [default: all three]
    #[arg(short = 'v', value_name = "word|sentence|summary", hide_possible_values = true, value_parser = ["word", "sentence", "summary", "0", "1", "2"])]
    levels: Vec<String>,
    /// Answer each line at once, which is always done
    #[arg(short = 'b')]
    flush: bool,
    /// Tuning; accepted, and not needed
    #[arg(short = 'l', value_name = "METHOD")]
    loading: Option<String>,
}

impl Query {
    fn shows(&self, name: &str, level: &str) -> bool {
        self.levels.is_empty()
            || self
                .levels
                .iter()
                .any(|given| given == name || given.len() == 1 && given.as_str() >= level)
    }

    pub fn run(self, console: &Console) -> Result<()> {
        let model = Preparation::default().open(&self.model, console)?;
        console.clear_progress();
        let total = match self.shows("word", "2") {
            true if model.order() <= 6 => self.by_word(&model, &model.decoder::<5>()?),
            true => self.by_word(&model, &model.decoder::<MAX_ORDER>()?),
            false => self.by_line(&model),
        }?;
        if !self.shows("summary", "0") {
            return Ok(());
        }
        print(|out| {
            writeln!(out, "Perplexity including OOVs:\t{}", total.perplexity())?;
            writeln!(
                out,
                "Perplexity excluding OOVs:\t{}",
                total.perplexity_excluding_oovs()
            )?;
            writeln!(out, "OOVs:\t{}\nTokens:\t{}", total.oovs, total.tokens)
        })
    }

    fn end_line(&self, score: Score, total: &mut Score, out: &mut dyn Write) -> io::Result<()> {
        *total += score;
        if self.shows("sentence", "1") {
            writeln!(
                out,
                "Total: {} OOV: {}",
                score.log10_probability as f32, score.oovs
            )
        } else {
            Ok(())
        }
    }

    fn by_line(&self, model: &LanguageModel) -> Result<Score> {
        let (mut reading, mut options, mut total) = (
            ReadOptions::default(),
            ScoreOptions::default(),
            Score::default(),
        );
        reading.format = Some(Format::Text);
        options.boundaries = Some(!self.no_boundaries);
        model.score_rows(&Dataset::open(["-"], reading)?, options, |scores| {
            print(|out| {
                scores
                    .iter()
                    .try_for_each(|&score| self.end_line(score, &mut total, out))
            })
        })?;
        Ok(total)
    }

    fn by_word<const N: usize>(
        &self,
        model: &LanguageModel,
        decoder: &Decoder<'_, N>,
    ) -> Result<Score> {
        let (mut input, mut line, mut total) = (
            BufReader::with_capacity(1 << 16, io::stdin()),
            String::new(),
            Score::default(),
        );
        let mut lines = Vec::new();
        while input.read_line(&mut line).map_err(|cause| Error::Read {
            file: "standard input".into(),
            cause,
        })? > 0
        {
            lines.push(std::mem::take(&mut line));
            // Answers wait only while more lines are at hand.
            if !input.buffer().contains(&b'\n') {
                print(|out| {
                    lines.drain(..).try_for_each(|line| {
                        self.write_words(
                            &model.tokenizer().tokenize(&line),
                            decoder,
                            &mut total,
                            out,
                        )
                    })
                })?;
            }
        }
        Ok(total)
    }

    fn write_words<const N: usize>(
        &self,
        tokens: &[String],
        decoder: &Decoder<'_, N>,
        total: &mut Score,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (mut state, mut score) = (
            if self.no_boundaries {
                decoder.no_context()
            } else {
                decoder.sentence_start()
            },
            Score::default(),
        );
        for token in tokens
            .iter()
            .map(String::as_str)
            .chain((!self.no_boundaries).then_some("</s>"))
        {
            let word = decoder.word(token);
            let step = decoder.step(state, word);
            write!(
                out,
                "{}={} {} {}\t",
                printable(token),
                decoder.number(word),
                step.ngram_length,
                step.log10_probability + 0.0
            )?;
            state = step.state;
            score.tokens += 1;
            score.log10_probability += f64::from(step.log10_probability);
            match word {
                Word::UNKNOWN => score.oovs += 1,
                _ => score.log10_probability_excluding_oovs += f64::from(step.log10_probability),
            }
        }
        self.end_line(score, total, out)
    }
}
