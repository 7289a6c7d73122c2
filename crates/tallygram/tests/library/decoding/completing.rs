use tallygram::JobContext;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions, ScoreOptions, Smoothing};
use tempfile::TempDir;

use crate::support::{large_text, options, train};

/// A model in each layout, and then the folder with their files.
fn layouts(smoothing: Smoothing) -> (Vec<LanguageModel>, TempDir) {
    let model = train(&large_text(3, 600, 14), &options(3, smoothing));
    let folder = TempDir::new().unwrap();
    let mut models = vec![model.to_compact_in(&JobContext::new()).unwrap()];
    for format in [OutputFormat::Kenlm, OutputFormat::KenlmTrie] {
        let path = folder.path().join(format.to_string());
        let mut saving = SaveOptions::default();
        saving.format = Some(format);
        model.save_with(&path, &saving).unwrap();
        models.push(LanguageModel::open(&path).unwrap());
    }
    models.push(model);
    (models, folder)
}

#[test]
fn completions_are_the_next_words_that_start_so() {
    for smoothing in [Smoothing::KneserNey, Smoothing::Katz, Smoothing::Mle] {
        let (models, _folder) = layouts(smoothing);
        for model in &models {
            for text in ["", "w1", "w2 w1", "w1 w1", "w77 w3", "w1 unheard"] {
                let all = model.next_words(text, usize::MAX).unwrap();
                for prefix in ["", "w", "w1", "w2", "w35", "w100", "x", "a"] {
                    for top in [0, 1, 3, 40, usize::MAX] {
                        let starting = all.iter().filter(|next| next.word.starts_with(prefix));
                        let expected: Vec<_> = starting.take(top).copied().collect();
                        let found = model.completions(text, prefix, top).unwrap();
                        assert_eq!(found, expected, "{smoothing} {text:?} {prefix:?} {top}");
                    }
                }
            }
        }
    }
}

#[test]
fn an_unfinished_sentence_lacks_only_the_last_factor() {
    let (models, _folder) = layouts(Smoothing::KneserNey);
    let texts = large_text(3, 30, 14);
    let mut unfinished = ScoreOptions::default();
    unfinished.no_end = true;
    for model in &models {
        let scores = model.scorer(unfinished).score_batch(&texts);
        for (text, score) in texts.iter().zip(scores) {
            let mut factors = model.explain(text, ScoreOptions::default());
            factors.pop();
            assert_eq!(model.explain(text, unfinished), factors);
            assert_eq!(score.tokens, factors.len() as u64);
            let expected = factors[factors.len() - 1].log10_product;
            assert!((score.log10_probability - expected).abs() < 1e-4, "{text}");
        }
        assert!(model.contains("w1") && model.contains("</s>"));
        assert!(!model.contains("w") && !model.contains("<unk>") && !model.contains("w1 w2"));
    }
}
