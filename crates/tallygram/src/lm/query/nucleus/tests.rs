use super::*;
use crate::input::Dataset;
use crate::lm::{GenerateOptions, LanguageModel, Smoothing, TrainOptions};
use crate::random::Random;
use crate::text::END;

/// The plain way scores and sorts all words. Only rounding may make the two differ, which is rare.
#[test]
fn it_draws_the_words_that_scoring_them_all_does() {
    let mut random = Random::new(1);
    let mut word = || format!("w{}", (300.0 * random.fraction().powi(4)) as u32);
    let lines: Vec<String> = (0..1500)
        .map(|_| [(); 6].map(|()| word()).join(" "))
        .collect();
    for smoothing in [
        Smoothing::KneserNey,
        Smoothing::Katz,
        Smoothing::Mle,
        Smoothing::Stupid,
    ] {
        let options = TrainOptions {
            order: 4,
            smoothing,
            ..TrainOptions::default()
        };
        let model = LanguageModel::train(&Dataset::from_texts(&lines), &options).unwrap();
        for (temperature, top_k, top_p) in [
            (1.0, None, 1.0),
            (1.0, None, 0.9137),
            (0.6, Some(20), 0.8137),
            (2.0, Some(5), 1.0),
            (0.0, None, 1.0),
        ] {
            let options = GenerateOptions {
                temperature,
                top_k,
                top_p,
                ..GenerateOptions::default()
            };
            let mut nucleus = Nucleus::new(model.tables(), &Sampler::new(&options).unwrap());
            let mut history = vec![BEGIN];
            let mut log10_probabilities = Vec::new();
            let mut agreed = 0;
            for seed in 0..200 {
                let sampler = || {
                    Sampler::new(&GenerateOptions {
                        seed,
                        ..options.clone()
                    })
                    .unwrap()
                };
                model
                    .any_tables()
                    .distribution(&history, &[], &mut log10_probabilities);
                let expected = sampler().draw(&log10_probabilities).unwrap();
                let drawn = nucleus.draw(&history, &mut sampler());
                // At the temperature 0, it may leave the choice to the plain way.
                agreed += usize::from(drawn.map_or(temperature == 0.0, |word| word == expected));
                history.push(expected);
                if expected == END {
                    history.truncate(1);
                }
            }
            assert!(agreed >= 198, "{smoothing}, {options:?}: {agreed}");
        }
    }
}
