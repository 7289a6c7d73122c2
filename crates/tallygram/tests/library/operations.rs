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

/// A model whose probabilities are the shares of the words in `text`.
fn unigram_model(text: &str) -> LanguageModel {
    let mut options = options(1, Smoothing::Mle);
    options.boundaries = false;
    train(&[text.into()], &options)
}

/// The probability of `context` by the chain rule, where `<s>` is as likely as `</s>`.
fn context_probability(entries: &Entries, context: &[String]) -> f64 {
    let mut product = 1.0;
    for length in 1..=context.len() {
        product *= match &context[..length] {
            [word] if word == "<s>" => entries.probability(&["</s>".to_owned()]),
            prefix => entries.probability(prefix),
        };
    }
    product
}

/// The relative rise in perplexity from dropping `dropped` alone, by summing over the whole vocabulary.
fn rise(entries: &Entries, dropped: &Gram) -> f64 {
    let context = &dropped[..dropped.len() - 1];
    let mut left = 1.0;
    let mut backing_off = Vec::new();
    for gram in entries.extensions(context) {
        if gram != *dropped && entries.0.contains_key(&gram) {
            left -= entries.probability(&gram);
        } else {
            backing_off.push(gram);
        }
    }
    let shorter = |gram: &Gram| entries.probability(&gram[1..]);
    let backoff = left / backing_off.iter().map(shorter).sum::<f64>();
    let mut relative_entropy = 0.0;
    for gram in &backing_off {
        let before = entries.probability(gram);
        let after = backoff * shorter(gram);
        relative_entropy += before * (before / after).ln();
    }
    (context_probability(entries, context) * relative_entropy).exp_m1()
}

/// The n-grams above the unigrams.
fn prunable(entries: &Entries) -> impl Iterator<Item = &Gram> {
    entries.0.keys().filter(|gram| gram.len() > 1)
}

/// Those whose rise reaches `threshold`, and all that lie within them.
fn survivors<'a>(rises: &[(&'a Gram, f64)], threshold: f64) -> BTreeSet<&'a [String]> {
    let mut survivors = BTreeSet::new();
    for &(gram, rise) in rises {
        if rise >= threshold {
            survivors.extend((2..=gram.len()).flat_map(|length| gram.windows(length)));
        }
    }
    survivors
}

/// A model's probability in a mix: 0 for a word that it lacks, which is `<unk>` in a context.
fn probability_in_mix(entries: &Entries, gram: &Gram) -> f64 {
    let knows = |word: &String| entries.0.contains_key(std::slice::from_ref(word));
    if !knows(&gram[gram.len() - 1]) {
        return 0.0;
    }
    let mut known = gram.clone();
    for word in known.iter_mut().filter(|word| !knows(word)) {
        *word = "<unk>".into();
    }
    entries.probability(&known)
}

fn arpa_text(entries: &Entries, order: usize) -> String {
    let mut counts = String::new();
    let mut sections = String::new();
    for length in 1..=order {
        let listed = entries.0.iter().filter(|(gram, _)| gram.len() == length);
        counts += &format!("ngram {length}={}\n", listed.clone().count());
        sections += &format!("\\{length}-grams:\n");
        for (gram, (probability, backoff)) in listed {
            let words = gram.join(" ");
            sections += &format!("{} {words} {}\n", probability.log10(), backoff.log10());
        }
    }
    format!("\\data\\\n{counts}{sections}\\end\\\n")
}

#[track_caller]
fn assert_same_but_for_rounding(exact: &Entries, rounded: &Entries) {
    assert!(exact.0.keys().eq(rounded.0.keys()));
    for (gram, &(probability, backoff)) in &exact.0 {
        let (rounded_probability, rounded_backoff) = rounded.0[gram];
        // Two zeros give NaN, which `max` passes over.
        let probability_error = (probability / rounded_probability).ln().abs();
        let backoff_error = (backoff / rounded_backoff).ln().abs();
        assert!(probability_error.max(backoff_error) < 0.03, "{gram:?}");
    }
}

/// Two logarithms of zero are equal, though their difference is NaN.
#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!(
        found == expected || (found - expected).abs() < 1e-4,
        "{found} is not {expected}"
    );
}

/// Checks scoring, a decoder and the list of next words against the explanation of `line`.
fn assert_queries_agree(model: &LanguageModel, line: &str) {
    let factors = model.explain(line, ScoreOptions::default());
    assert_close(
        factors[factors.len() - 1].log10_product,
        model.score(line).log10_probability,
    );

    let tokens = words(line, false);
    let decoder: Decoder = model.decoder().unwrap();
    let mut state = if model.boundaries() {
        decoder.sentence_start()
    } else {
        decoder.no_context()
    };
    for (position, factor) in factors.iter().enumerate() {
        let word = tokens
            .get(position)
            .map_or(Word::END, |token| decoder.word(token));
        let step = decoder.step(state, word);
        assert_close(step.log10_probability.into(), factor.log10_probability);
        state = step.state;

        let candidates = model
            .next_words(&tokens[..position].join(" "), usize::MAX)
            .unwrap();
        let spelling = if factor.oov { "<unk>" } else { &factor.word };
        let listed = candidates.iter().find(|next| next.word == spelling);
        let probability = listed.map_or(0.0, |next| next.probability);
        assert_close(probability.log10(), factor.log10_probability);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn entropy_pruning_follows_its_definition(
        text in lines(12),
        order in 2..5usize,
        smoothing in smoothers(),
        power in 2..5i32,
    ) {
        let model = train(&text, &options(order, smoothing));
        let threshold = 0.1f64.powi(power);
        let pruned = model.prune(Pruning::Entropy(threshold), &Monitor::default()).unwrap();

        let before = Entries::of(&model);
        let after = Entries::of(&pruned);
        let rises: Vec<_> = prunable(&before).map(|gram| (gram, rise(&before, gram))).collect();
        let kept: BTreeSet<&[String]> = prunable(&after).map(Vec::as_slice).collect();
        // Rounding may put an n-gram that is close to the threshold on either side.
        prop_assert!(kept.is_superset(&survivors(&rises, 1.01 * threshold)));
        prop_assert!(kept.is_subset(&survivors(&rises, 0.99 * threshold)));
        for gram in after.0.keys() {
            prop_assert_eq!(after.probability(gram), before.probability(gram));
        }
        assert_normalized(&pruned);

        let most = (model.ngram_counts()[0] + before.0.len() as u64) / 2;
        let sized = model.prune(Pruning::MaxNgrams(most), &Monitor::default()).unwrap();
        prop_assert!(sized.ngram_counts().iter().sum::<u64>() <= most);
        assert_normalized(&sized);
    }

    #[test]
    fn a_mix_is_exact_for_listed_ngrams(
        texts in [lines(10), lines(10)],
        orders in [1..5usize, 1..5],
        smoothing in smoothers(),
    ) {
        let models = [
            train(&texts[0], &options(orders[0], smoothing)),
            train(&texts[1], &options(orders[1], Smoothing::KneserNey)),
        ];
        let mix = LanguageModel::mix(&models, &[3.0, 1.0], &Monitor::default()).unwrap();

        let [first, second] = models.each_ref().map(Entries::of);
        let mixed = Entries::of(&mix);
        for gram in first.0.keys().chain(second.0.keys()) {
            let (found, _) = mixed.0[gram];
            let expected =
                0.75 * probability_in_mix(&first, gram) + 0.25 * probability_in_mix(&second, gram);
            prop_assert!((found - expected).abs() < 1e-6, "{gram:?}");
        }
        assert_normalized(&mix);
    }

    #[test]
    fn an_arpa_file_may_lack_any_longer_ngrams(
        text in lines(20),
        order in 3..7usize,
        kept in prop::collection::vec(any::<bool>(), 11),
    ) {
        let mut entries = Entries::of(&train(&text, &options(order, Smoothing::KneserNey)));
        let mut kept = kept.iter().cycle();
        entries.0.retain(|gram, _| gram.len() == 1 || *kept.next().unwrap());
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, arpa_text(&entries, order)).unwrap();

        let model = LanguageModel::open(&file).unwrap();
        prop_assert!(Entries::of(&model).0.keys().eq(entries.0.keys()));
        for line in &text {
            let tokens = words(line, true);
            let mut expected = 0.0;
            for end in 2..=tokens.len() {
                expected += entries.probability(&tokens[end.saturating_sub(order)..end]).log10();
            }
            prop_assert!((model.score(line).log10_probability - expected).abs() < 1e-4);
        }
    }

    #[test]
    fn every_way_of_asking_gives_the_same_probability(
        text in lines(30),
        test in lines(4),
        options in settings(1..7usize),
        compact: bool,
    ) {
        let mut model = train(&text, &options);
        if compact {
            let small = model.to_compact(&Monitor::default()).unwrap();
            assert_same_but_for_rounding(&Entries::of(&model), &Entries::of(&small));
            model = small;
        }
        for line in test.iter().chain(&text[..1]) {
            assert_queries_agree(&model, line);
        }
    }
}

#[test]
fn states_merge_once_their_histories_no_longer_matter() {
    let text = ["a x y".into(), "b x z".into()];
    let model = train(&text, &options(3, Smoothing::KneserNey));
    let decoder: Decoder<2> = model.decoder().unwrap();
    let after = |text: &str| {
        let mut state = decoder.sentence_start();
        for word in text.split(' ') {
            state = decoder.step(state, decoder.word(word)).state;
        }
        state
    };
    assert_ne!(after("a x"), after("b x"));
    assert_eq!(after("a x y"), after("b x y"));
    assert_eq!(after("y x"), after("z x"));
    assert!(model.decoder::<1>().is_err());
}

#[test]
fn learned_weights_are_the_likeliest() {
    // With P(a) = 0.8 in one model and 0.2 in the other, a text with 65% "a" is likeliest at 0.75.
    let models = ["a a a a b", "a b b b b"].map(unigram_model);
    let valid = Dataset::from_texts(["a ".repeat(13) + &"b ".repeat(7)]);
    let weights = LanguageModel::mixing_weights(&models, &valid).unwrap();
    assert_close(weights[0], 0.75);
}

#[test]
fn samples_follow_the_distribution() {
    const TOKENS: usize = 20_000;
    let model = unigram_model("a a a a a a b b b c");
    for (temperature, top_k, top_p, weights) in [
        (1.0, None, 1.0, [6.0, 3.0, 1.0]),
        (0.5, None, 1.0, [36.0, 9.0, 1.0]),
        (1.0, Some(2), 1.0, [6.0, 3.0, 0.0]),
        (1.0, None, 0.7, [6.0, 3.0, 0.0]),
        (0.0, None, 1.0, [1.0, 0.0, 0.0]),
    ] {
        let mut options = GenerateOptions::default();
        options.temperature = temperature;
        options.top_k = top_k;
        options.top_p = top_p;
        options.max_tokens = TOKENS;
        let text = model.generate(&options).unwrap().next().unwrap();
        for (word, weight) in ['a', 'b', 'c'].into_iter().zip(weights) {
            let share = text.matches(word).count() as f64 / TOKENS as f64;
            let expected = weight / weights.iter().sum::<f64>();
            assert!(
                (share - expected).abs() < 0.012,
                "{options:?}: {word} {share}"
            );
        }
    }
}
