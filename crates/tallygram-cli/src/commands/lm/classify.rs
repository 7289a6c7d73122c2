use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::classify::Classifier;
use tallygram::lm::ScoreOptions;
use tallygram::{Error, Result};

use crate::commands::classifier::predict::Predicting;
use crate::flags::{Preparation, named_file};
use crate::terminal::console::Console;

/// Label each row with the class whose language model finds it likeliest
#[derive(Args)]
pub struct Classify {
    /// A class and its model; repeat it for each
    #[arg(long, value_name = "NAME=MODEL", required = true, value_parser = named_file)]
    class: Vec<(String, PathBuf)>,
    /// How likely each class is beforehand: 0.9,0.1 in the order of the classes, or ham=0.9,spam=0.1 [default: equal]
    #[arg(long, value_delimiter = ',', value_parser = prior)]
    priors: Vec<(Option<String>, f64)>,
    /// Score lines without <s> and </s>
    #[arg(long)]
    no_boundaries: bool,
    #[command(flatten)]
    preparation: Preparation,
    #[command(flatten)]
    predicting: Predicting,
}

fn prior(text: &str) -> Result<(Option<String>, f64), String> {
    let (name, number) = text
        .rsplit_once('=')
        .map_or((None, text), |(name, number)| {
            (Some(name.trim().to_owned()), number)
        });
    Ok((
        name,
        number
            .trim()
            .parse()
            .map_err(|_| "expected a number, or a class, = and a number")?,
    ))
}

impl Classify {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut classes = Vec::new();
        for (index, (label, path)) in self.class.iter().enumerate() {
            let named = self
                .priors
                .iter()
                .find(|(name, _)| name.as_ref() == Some(label));
            let prior = match named.or(self.priors.get(index).filter(|(name, _)| name.is_none())) {
                _ if self.priors.is_empty() => 1.0,
                Some(&(_, prior)) if self.priors.len() == self.class.len() => prior,
                _ => {
                    return Err(Error::Setting(format!(
                        "--priors needs one number for each of the {} classes",
                        self.class.len()
                    )));
                }
            };
            classes.push((label, self.preparation.open(path, console)?, prior));
        }
        let mut options = ScoreOptions::default();
        options.boundaries = self.no_boundaries.then_some(false);
        let models: Vec<&Path> = self.class.iter().map(|(_, path)| path.as_path()).collect();
        self.predicting.run(
            &Classifier::of_language_models(classes, options)?,
            &models,
            console,
        )
    }
}
