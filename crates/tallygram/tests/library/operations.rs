//! Seeded properties of what is done with finished language models.

use std::collections::BTreeSet;

use proptest::prelude::*;
use tallygram::Monitor;
use tallygram::input::Dataset;
use tallygram::lm::{
    Decoder, GenerateOptions, LanguageModel, Pruning, ScoreOptions, Smoothing, Word,
};

use crate::support::*;

fn smoothers() -> impl Strategy<Value = Smoothing> {
    prop::sample::select(vec![
        Smoothing::KneserNey,
        Smoothing::Katz,
        Smoothing::WittenBell,
        Smoothing::AddK,
    ])
}

/// The relative rise in perplexity from dropping `gram` alone, by summing over the whole vocabulary.
fn rise(entries: &Entries, gram: &Gram) -> f64 {
    let context = &gram[..gram.len() - 1];
    let factor = |len: usize| match &context[..len] {
        [start] if start == "<s>" => entries.probability(&["</s>".to_owned()]),
        start => entries.probability(start),
    };
    let all = entries.extensions(context);
    let (listed, others): (Vec<_>, Vec<_>) = all
        .iter()
        .partition(|&other| other != gram && entries.0.contains_key(other));
    let left = 1.0
        - listed
            .iter()
            .map(|other| entries.probability(other))
            .sum::<f64>();
    let backoff = left
        / others
            .iter()
            .map(|other| entries.probability(&other[1..]))
            .sum::<f64>();
    let term = |other: &&Gram| {
        let before = entries.probability(other);
        before * (before / (backoff * entries.probability(&other[1..]))).ln()
    };
    ((1..gram.len()).map(factor).product::<f64>() * others.iter().map(term).sum::<f64>()).exp_m1()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn entropy_pruning_follows_its_definition(text in lines(12), order in 2..5usize, smoothing in smoothers(), power in 2..5i32) {
        let (model, threshold) = (train(&text, &options(order, smoothing)), 0.1f64.powi(power));
        let (entries, pruned) = (Entries::of(&model), model.prune(Pruning::Entropy(threshold), &Monitor::default()).unwrap());
        let rises: Vec<_> = entries.0.keys().filter(|gram| gram.len() > 1).map(|gram| (gram, rise(&entries, gram))).collect();
        let survivors = |threshold: f64| -> BTreeSet<&[String]> {
            let worthy = rises.iter().filter(|(_, rise)| *rise >= threshold);
            worthy.flat_map(|(gram, _)| (2..=gram.len()).flat_map(|n| gram.windows(n))).collect()
        };
        let after = Entries::of(&pruned);
        let kept: BTreeSet<&[String]> = after.0.keys().filter(|gram| gram.len() > 1).map(|gram| &gram[..]).collect();
        prop_assert!(kept.is_superset(&survivors(1.01 * threshold)) && kept.is_subset(&survivors(0.99 * threshold)));
        prop_assert!(after.0.iter().all(|(gram, entry)| entry.0 == entries.0[gram].0));
        assert_normalized(&pruned);

        let most = (model.ngram_counts()[0] + entries.0.len() as u64) / 2;
        let sized = model.prune(Pruning::MaxNgrams(most), &Monitor::default()).unwrap();
        prop_assert!(sized.ngram_counts().iter().sum::<u64>() <= most);
        assert_normalized(&sized);
    }

    #[test]
    fn a_mix_is_exact_for_listed_ngrams(texts in [lines(10), lines(10)], orders in [1..5usize, 1..5], smoothing in smoothers()) {
        let models = [train(&texts[0], &options(orders[0], smoothing)), train(&texts[1], &options(orders[1], Smoothing::KneserNey))];
        let mix = LanguageModel::mix(&models, &[3.0, 1.0], &Monitor::default()).unwrap();
        let (parts, mixed) = (models.each_ref().map(Entries::of), Entries::of(&mix));
        let share = |part: &Entries, gram: &Gram| {
            let knows = |word: &String| part.0.contains_key(std::slice::from_ref(word));
            let own: Gram = gram.iter().map(|word| if knows(word) { word.clone() } else { "<unk>".into() }).collect();
            if knows(&gram[gram.len() - 1]) { part.probability(&own) } else { 0.0 }
        };
        for gram in parts.iter().flat_map(|part| part.0.keys()) {
            prop_assert!((mixed.0[gram].0 - 0.75 * share(&parts[0], gram) - 0.25 * share(&parts[1], gram)).abs() < 1e-6, "{gram:?}");
        }
        assert_normalized(&mix);
    }

    #[test]
    fn an_arpa_file_may_lack_any_longer_ngrams(text in lines(20), order in 3..7usize, kept in prop::collection::vec(any::<bool>(), 11)) {
        let mut entries = Entries::of(&train(&text, &options(order, Smoothing::KneserNey)));
        let mut kept = kept.iter().cycle();
        entries.0.retain(|gram, _| gram.len() == 1 || *kept.next().unwrap());
        let (mut counts, mut sections) = (String::new(), String::new());
        for n in 1..=order {
            let listed = entries.0.iter().filter(|(gram, _)| gram.len() == n);
            counts += &format!("ngram {n}={}\n", listed.clone().count());
            sections += &format!("\\{n}-grams:\n");
            sections.extend(listed.map(|(gram, (p, backoff))| format!("{} {} {}\n", p.log10(), gram.join(" "), backoff.log10())));
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("\\data\\\n{counts}{sections}\\end\\\n")).unwrap();
        let model = LanguageModel::open(&file).unwrap();
        prop_assert!(Entries::of(&model).0.keys().eq(entries.0.keys()));
        for line in &text {
            let tokens = words(line, true);
            let factor = |end: usize| entries.probability(&tokens[end.saturating_sub(order)..end]).log10();
            prop_assert!((model.score(line).log10_probability - (2..=tokens.len()).map(factor).sum::<f64>()).abs() < 1e-4);
        }
    }

    #[test]
    fn every_way_of_asking_gives_the_same_probability(text in lines(30), test in lines(4), options in settings(1..7usize), compact: bool) {
        let mut model = train(&text, &options);
        if compact {
            let small = model.to_compact(&Monitor::default()).unwrap();
            let (exact, rounded) = (Entries::of(&model), Entries::of(&small));
            prop_assert!(exact.0.keys().eq(rounded.0.keys()));
            prop_assert!(exact.0.values().zip(rounded.0.values()).all(|(a, b)| (a.0 / b.0).ln().abs().max((a.1 / b.1).ln().abs()) < 0.03));
            model = small;
        }
        let decoder: Decoder = model.decoder().unwrap();
        let close = |a: f64, b: f64| a == b || (a - b).abs() < 1e-4;
        for line in test.iter().chain(&text[..1]) {
            let (factors, tokens) = (model.explain(line, ScoreOptions::default()), words(line, false));
            prop_assert!(close(factors[factors.len() - 1].log10_product, model.score(line).log10_probability));
            let mut state = if options.boundaries { decoder.sentence_start() } else { decoder.no_context() };
            for (at, factor) in factors.iter().enumerate() {
                let step = decoder.step(state, tokens.get(at).map_or(Word::END, |token| decoder.word(token)));
                prop_assert!(close(step.log10_probability.into(), factor.log10_probability));
                state = step.state;
                let next = model.next_words(&tokens[..at].join(" "), usize::MAX).unwrap();
                let found = next.iter().find(|next| next.word == if factor.oov { "<unk>" } else { &factor.word });
                prop_assert!(close(found.map_or(0.0, |next| next.probability).log10(), factor.log10_probability));
            }
        }
    }
}

#[test]
fn states_merge_once_their_histories_no_longer_matter() {
    let model = train(
        &["a x y".into(), "b x z".into()],
        &options(3, Smoothing::KneserNey),
    );
    let decoder: Decoder<2> = model.decoder().unwrap();
    let after = |text: &str| {
        text.split(' ')
            .fold(decoder.sentence_start(), |state, word| {
                decoder.step(state, decoder.word(word)).state
            })
    };
    assert_ne!(after("a x"), after("b x"));
    assert_eq!(after("a x y"), after("b x y"));
    assert_eq!(after("y x"), after("z x"));
    assert!(model.decoder::<1>().is_err());
}

#[test]
fn learned_weights_are_the_likeliest() {
    // With P(a) = 0.8 in one model and 0.2 in the other, a text with 65% "a" is likeliest at 0.75.
    let mut unigrams = options(1, Smoothing::Mle);
    unigrams.boundaries = false;
    let models = ["a a a a b", "a b b b b"].map(|text| train(&[text.into()], &unigrams));
    let valid = Dataset::from_texts(["a ".repeat(13) + &"b ".repeat(7)]);
    assert!((LanguageModel::mixing_weights(&models, &valid).unwrap()[0] - 0.75).abs() < 1e-4);
}

#[test]
fn samples_follow_the_distribution() {
    let mut unigrams = options(1, Smoothing::Mle);
    unigrams.boundaries = false;
    let model = train(&["a a a a a a b b b c".into()], &unigrams);
    for (temperature, top_k, top_p, weights) in [
        (1.0, None, 1.0, [6.0, 3.0, 1.0]),
        (0.5, None, 1.0, [36.0, 9.0, 1.0]),
        (1.0, Some(2), 1.0, [6.0, 3.0, 0.0]),
        (1.0, None, 0.7, [6.0, 3.0, 0.0]),
        (0.0, None, 1.0, [1.0, 0.0, 0.0]),
    ] {
        let mut options = GenerateOptions::default();
        (
            options.temperature,
            options.top_k,
            options.top_p,
            options.max_tokens,
        ) = (temperature, top_k, top_p, 20_000);
        let text = model.generate(&options).unwrap().next().unwrap();
        for (word, weight) in ['a', 'b', 'c'].into_iter().zip(weights) {
            let share = text.matches(word).count() as f64 / 20_000.0;
            assert!(
                (share - weight / weights.iter().sum::<f64>()).abs() < 0.012,
                "{options:?}: {word} {share}"
            );
        }
    }
}
