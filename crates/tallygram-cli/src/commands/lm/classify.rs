//! `tallygram lm classify`.

use std::path::PathBuf;

use clap::Args;
use tallygram::classify::Classifier;
use tallygram::lm::ScoreOptions;
use tallygram::{Error, JobContext, Result};

use crate::commands::classifier::Predicting;
use crate::flags::{Opening, parse_named_file};
use crate::terminal::Console;

/// Label each row with the class whose language model finds it likeliest
#[derive(Args)]
pub struct Classify {
    /// A class and its model; repeat it for each
    #[arg(long, value_name = "NAME=MODEL", required = true, value_parser = parse_named_file)]
    class: Vec<(String, PathBuf)>,
    /// How likely each class is beforehand: 0.9,0.1 in the order of the classes, or ham=0.9,spam=0.1 [default: equal]
    #[arg(long, value_delimiter = ',', value_parser = parse_prior)]
    priors: Vec<ClassPrior>,
    /// Score lines without <s> and </s>
    #[arg(long)]
    no_boundaries: bool,
    #[command(flatten)]
    opening: Opening,
    #[command(flatten)]
    predicting: Predicting,
}

/// One entry of `--priors`.
#[derive(Clone)]
struct ClassPrior {
    /// Without one, the entry's position says which class it is for.
    class: Option<String>,
    weight: f64,
}

fn parse_prior(text: &str) -> Result<ClassPrior, String> {
    let (class, number) = match text.rsplit_once('=') {
        Some((class, number)) => (Some(class.trim().to_owned()), number),
        None => (None, text),
    };
    match number.trim().parse() {
        Ok(weight) => Ok(ClassPrior { class, weight }),
        Err(_) => Err("expected a number, or a class, = and a number".into()),
    }
}

impl Classify {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let mut classes = Vec::new();
        let mut model_files = Vec::new();
        for (position, (label, path)) in self.class.iter().enumerate() {
            let prior = self.prior_of(label, position)?;
            let model = self.opening.open(path, job)?;
            classes.push((label, model, prior));
            model_files.push(path.as_path());
        }
        let mut options = ScoreOptions::default();
        options.boundaries = self.no_boundaries.then_some(false);
        let classifier = Classifier::of_language_models(classes, options)?;
        self.predicting.run(&classifier, &model_files, console, job)
    }

    fn prior_of(&self, label: &str, position: usize) -> Result<f64> {
        if self.priors.is_empty() {
            return Ok(1.0);
        }
        let classes = self.class.len();
        let by_name = self
            .priors
            .iter()
            .find(|prior| prior.class.as_deref() == Some(label));
        let by_position = self
            .priors
            .get(position)
            .filter(|prior| prior.class.is_none());
        match by_name.or(by_position) {
            Some(prior) if self.priors.len() == classes => Ok(prior.weight),
            _ => Err(Error::Setting(format!(
                "--priors needs one number for each of the {classes} classes"
            ))),
        }
    }
}
