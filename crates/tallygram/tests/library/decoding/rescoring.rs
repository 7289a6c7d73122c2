use tallygram::JobContext;
use tallygram::corpus::{RescoreOptions, rescore};
use tallygram::input::{Dataset, ReadOptions, Table};
use tallygram::lm::Smoothing;

use crate::support::{TestRandom, large_text, options, train};

/// Five candidates for each truth, with words dropped or replaced, and scores that hint at how many.
fn noisy_lists(truths: &[String]) -> Dataset {
    const CANDIDATES: usize = 5;
    let mut random = TestRandom::new(5);
    let mut texts = Vec::new();
    let mut scores = Vec::new();
    for truth in truths.iter().cycle().take(CANDIDATES * truths.len()) {
        let mut words = Vec::new();
        let mut score = -6.0 * random.fraction();
        for word in truth.split(' ') {
            match random.below(8) {
                0 => score -= 1.0,
                1 => words.push(format!("w{}", random.below(300))),
                _ => words.push(word.to_owned()),
            }
        }
        texts.push(words.join(" "));
        scores.push(score);
    }
    let groups = (0..texts.len()).map(|row| (row % truths.len()) as i64);
    let table = Table::new()
        .with_column("clip", groups)
        .with_column("truth", truths.iter().cycle().take(texts.len()))
        .with_column("text", texts)
        .with_column("score", scores);
    Dataset::from_table(table, ReadOptions::default()).unwrap()
}

#[test]
fn learned_rescoring_weights_beat_a_grid_and_can_be_given_again() {
    let text = large_text(4, 200, 9);
    let model = train(&text, &options(2, Smoothing::KneserNey));
    let lists = noisy_lists(&text[..60]);
    let run = |lm_weight, word_bonus| {
        let mut options = RescoreOptions::new("clip");
        options.score = Some("score".into());
        options.truth = Some("truth".into());
        options.lm_weight = lm_weight;
        options.word_bonus = word_bonus;
        rescore(&model, &lists, &options, &JobContext::new()).unwrap()
    };
    let rate = |lm_weight, word_bonus| run(lm_weight, word_bonus).errors.unwrap().word_error_rate;

    let learned = run(None, None);
    let rates = learned.errors.unwrap();
    assert!(rates.oracle_word_error_rate <= rates.word_error_rate);
    assert!(rates.word_error_rate < rates.word_error_rate_before);
    assert_eq!(
        run(Some(learned.lm_weight), Some(learned.word_bonus)),
        learned
    );
    for lm_weight in [0.0, 0.1, 0.3, 1.0, 3.0] {
        let with_best_bonus = rate(Some(lm_weight), None);
        for word_bonus in [-1.0, 0.0, 1.0, 3.0, 10.0] {
            let on_grid = rate(Some(lm_weight), Some(word_bonus));
            assert!(with_best_bonus <= on_grid && rates.word_error_rate <= on_grid);
        }
    }
}
