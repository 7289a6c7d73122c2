//! The SVM against exact solutions. It leaves rows alone that are within [`SLACK`] of their optimum,
//! so it agrees with those only about so far.

use std::ops::Range;

use super::super::bayes::BayesTile;
use super::super::matrix::{FeatureCount, FeatureMatrix, MatrixFeature, SparseRowBuilder};
use super::super::problem::{LinearProblem, TrainingRows};
use super::super::tile::WIDE_TILE;
use super::*;
use crate::classify::calibrate::blend::WeightedLabels;
use crate::classify::features::keys::BLOCKS;
use crate::{Cancellation, ErrorKind};

/// `blocks` gives the features of each block.
fn matrix<const N: usize>(
    counts: &[[u32; N]],
    rarities: [u8; N],
    blocks: [Range<u32>; BLOCKS],
) -> FeatureMatrix {
    let mut rows = Vec::new();
    for row in counts {
        rows.push(SparseRowBuilder::default().build(&rarities, |block, out| {
            for feature in blocks[block as usize].clone() {
                let count = row[feature as usize];
                out.push(FeatureCount { feature, count });
            }
        }));
    }
    let features = rarities.map(|rarity| MatrixFeature {
        key: 0,
        documents: 1,
        rarity,
        origin: 0,
    });
    FeatureMatrix {
        features: features.into(),
        rows,
        least_documents: 1,
    }
}

fn problem<'a>(
    matrix: &'a FeatureMatrix,
    rows: &[(&'a [u32], f32)],
    boosts: &[f32],
) -> LinearProblem<'a> {
    let row = |&(labels, weight)| WeightedLabels { labels, weight };
    LinearProblem {
        matrix,
        rows: rows.iter().map(row).collect(),
        boosts: boosts.to_vec(),
        is_binary: boosts.len() == 1,
        is_multi_label: boosts.len() > 1,
        seed: 0,
    }
}

fn untrained<'a, const L: usize>(
    problem: &'a LinearProblem<'a>,
    training: &'a TrainingRows,
) -> SvmTile<'a, L> {
    SvmTile::new(BayesTile::new(problem, training, 0).unwrap().tile)
}

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    let is_near = (found - expected).abs() < tolerance;
    assert!(is_near, "{found} is not {expected}");
}

/// Two rows of opposite classes, each with a feature of its own whose idf is 1.
fn two_rows() -> FeatureMatrix {
    matrix(&[[1, 0], [0, 1]], [8, 8], [0..2, 0..0, 0..0])
}

/// Both features have the same r², so their scales are 1. By symmetry the bias is 0 and the weights
/// are w and −w. The objective w² + 2C · (1 − w)² is least at w = 2C / (1 + 2C).
#[test]
fn two_rows_get_the_weights_that_are_solved_by_hand() {
    let matrix = two_rows();
    let problem = problem(&matrix, &[(&[0], 1.0), (&[1], 1.0)], &[1.0]);
    let training = TrainingRows::all_but(&problem, &[]);
    let mut svm = untrained::<1>(&problem, &training);
    for (cost, weight) in [(0.2, 2.0 / 7.0), (1.0, 2.0 / 3.0), (10.0, 20.0 / 21.0)] {
        svm.train(cost, &JobContext::new()).unwrap();
        assert_near(svm.score(&matrix.rows[0])[0], weight, SLACK);
        assert_near(svm.score(&matrix.rows[1])[0], -weight, SLACK);
        assert_near(svm.bias[0], 0.0, SLACK);
    }
}

/// The expected numbers were made with NumPy and scikit-learn 1.9.1, for each label by itself. The
/// counts were normalised as `docs/methods.md` says, with idf = rarity / 8. `SCALES` is
/// √(½ + ½ r² / mean r²), where r = ln((p / Σp) / (q / Σq)), p and q are 1 plus the weighted counts in
/// the label's rows and in the rest, and the mean is weighted by each feature's summed squares. Then
/// `LinearSVC(C=cost, intercept_scaling=0.1**0.5, dual=True, tol=1e-10)` was fitted to the scaled
/// values, with each row's weight, times the boost if it has the label, as its `sample_weight`.
#[test]
fn weighted_rows_with_two_labels_get_the_weights_of_liblinear() {
    const SCALES: [[f32; 5]; 2] = [
        [0.9572, 0.8373, 0.8305, 1.4013, 0.8445],
        [0.9003, 1.2430, 1.1145, 0.8673, 0.7180],
    ];
    // For each cost and label: `coef_`, and then `intercept_`.
    const SOLUTIONS: [[[f32; 6]; 2]; 2] = [
        [
            [0.2865, -0.0916, 0.3482, -0.6398, 0.2966, 0.0190],
            [-0.2809, 0.7161, -0.5227, 0.1231, 0.0913, 0.0082],
        ],
        [
            [0.4263, 0.0600, 0.5334, -1.1168, 0.4891, 0.0497],
            [-0.5906, 1.1294, -1.0515, -0.0936, 0.3365, -0.0253],
        ],
    ];
    let counts = [
        [2, 0, 1, 0, 1],
        [1, 1, 0, 0, 2],
        [0, 1, 0, 1, 0],
        [0, 2, 1, 1, 0],
        [1, 0, 0, 1, 1],
        [0, 0, 3, 0, 1],
        [1, 1, 1, 0, 0],
        [0, 0, 1, 2, 1],
    ];
    let rows: [(&[u32], f32); 8] = [
        (&[0], 1.0),
        (&[0, 1], 1.0),
        (&[1], 2.0),
        (&[1], 1.0),
        (&[], 0.5),
        (&[0], 1.0),
        (&[0], 1.0),
        (&[], 0.5),
    ];
    let rarities = [8, 12, 8, 16, 10];
    let matrix = matrix(&counts, rarities, [0..2, 2..5, 0..0]);
    let problem = problem(&matrix, &rows, &[1.0, 2.0]);
    let training = TrainingRows::all_but(&problem, &[]);
    let mut svm = untrained::<WIDE_TILE>(&problem, &training);
    for (cost, solutions) in [0.2, 1.0].into_iter().zip(SOLUTIONS) {
        svm.train(cost, &JobContext::new()).unwrap();
        for (label, solution) in solutions.iter().enumerate() {
            for (feature, line) in svm.tile.lines.iter().enumerate() {
                let scale = line[SQUARED_SCALES][label].sqrt();
                let idf = f32::from(rarities[feature]) / 8.0;
                assert_near(scale / idf.sqrt(), SCALES[label][feature], 1e-4);
                assert_near(line[WEIGHTS][label] / scale, solution[feature], SLACK);
            }
            assert_near(svm.bias[label], solution[5], SLACK / 4.0);
        }
    }
}

#[test]
fn training_stops_when_the_job_is_cancelled() {
    let matrix = two_rows();
    let problem = problem(&matrix, &[(&[0], 1.0), (&[1], 1.0)], &[1.0]);
    let training = TrainingRows::all_but(&problem, &[]);
    let cancellation = Cancellation::new();
    cancellation.cancel();
    let job = JobContext::new().with_cancellation(cancellation);
    let outcome = untrained::<1>(&problem, &training).train(1.0, &job);
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
}
