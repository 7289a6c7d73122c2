//! fastText's files, on one that is small enough to work by hand. `bench/check` has real ones.

use tallygram::classify::{Classifier, PredictOptions};
use tallygram::{Model, OpenOptions};

/// One dimension; the words `</s>`, `up` and `down` with the rows 0, 4 and -2; three labels with the
/// output rows 1, 0 and -1.
pub fn tiny(loss: i32) -> Vec<u8> {
    let mut file: Vec<u8> = [
        793_712_314,
        12,
        1,
        5,
        5,
        1,
        5,
        1,
        loss,
        3,
        0,
        0,
        0,
        100,
        0,
        0,
        6,
        3,
        3,
        9,
        0,
        -1,
        -1,
    ]
    .into_iter()
    .flat_map(i32::to_le_bytes)
    .collect();
    for (entry, count) in [
        ("</s>", 9),
        ("up", 2),
        ("down", 1),
        ("__label__a", 5),
        ("__label__b", 3),
        ("__label__c", 1i64),
    ] {
        file.extend(
            [
                entry.as_bytes(),
                &[0],
                &count.to_le_bytes(),
                &[entry.starts_with('_').into()],
            ]
            .concat(),
        );
    }
    for rows in [[0.0f32, 4.0, -2.0], [1.0, 0.0, -1.0]] {
        file.extend(
            [
                &[0][..],
                &3i64.to_le_bytes(),
                &1i64.to_le_bytes(),
                rows.map(f32::to_le_bytes).as_flattened(),
            ]
            .concat(),
        );
    }
    file
}

#[test]
fn each_loss_follows_its_formula() {
    let folder = tempfile::tempdir().unwrap();
    let (path, e) = (folder.path().join("m.bin"), 2f64.exp());
    let (sum, sigmoid) = (e + 1.0 + 1.0 / e, e / (1.0 + e));
    // The tree joins c and b first, and then that node and a.
    for (loss, expected) in [
        (3, [e / sum, 1.0 / sum, 1.0 / e / sum]),
        (4, [sigmoid, 0.5, 1.0 - sigmoid]),
        (1, [0.5, sigmoid / 2.0, (1.0 - sigmoid) / 2.0]),
    ] {
        std::fs::write(&path, tiny(loss)).unwrap();
        let model = Classifier::open(&path).unwrap();
        assert_eq!(model.labels(), ["a", "b", "c"]);
        let found = model
            .predictor(PredictOptions::default())
            .probabilities("up __label__c other </s> down")
            .to_vec();
        assert!(
            found
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() < 1e-6),
            "{loss}: {found:?}"
        );
        let class = &model.explain("up down up").classes[0];
        assert!(
            (class
                .features
                .iter()
                .map(|feature| feature.share)
                .sum::<f64>()
                - class.probability.ln())
            .abs()
                < 1e-9
        );
        assert!(model.save(folder.path().join("m.tgm")).is_err());
    }
    let mut options = OpenOptions::default();
    options.imitate_fasttext = true;
    let Model::Classifier(model) = Model::open_with(&path, &options).unwrap() else {
        panic!()
    };
    assert_eq!(model.predict("up").label(), Some("__label__a"));
    assert!((model.predict("up").probability() - 0.50001).abs() < 1e-9);
    for length in 0..tiny(3).len() {
        std::fs::write(&path, &tiny(3)[..length]).unwrap();
        assert!(Model::open(&path).is_err());
    }
}
