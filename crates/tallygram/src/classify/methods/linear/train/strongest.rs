//! The words and phrases that speak most for each class. A model keeps only the keys of its features,
//! so these must be named while the training texts are at hand.

use super::extract::Extracted;
use super::fit::WeightRows;
use super::problem::LinearProblem;
use crate::classify::methods::engine::STRONGEST;
use crate::classify::methods::linear::weights::decode;

#[derive(Clone, Copy)]
struct StrongFeature {
    /// Its weight, with frequent features preferred.
    strength: f32,
    origin: u32,
}

/// For each class, the names of its strongest features, the strongest first.
pub(super) fn strongest_names(
    problem: &LinearProblem<'_>,
    weights: &WeightRows,
    extracted: &Extracted,
) -> Vec<Vec<String>> {
    let mut rankings = vec![Vec::new(); problem.classes()];
    for (number, feature) in problem.matrix.features.iter().enumerate() {
        let origin = feature.origin;
        if !extracted.has_name(origin) {
            continue;
        }
        let ln_documents = (feature.documents as f32).ln_1p();
        for weight in weights.of(number) {
            let class = if weight.code > 0 {
                usize::from(weight.column)
            } else if problem.is_binary {
                // What speaks against the first of two classes speaks for the second.
                1
            } else {
                continue;
            };
            let strength = decode(weight.code).abs() * ln_documents;
            rank(&mut rankings[class], StrongFeature { strength, origin });
        }
    }

    let names = extracted.names(rankings.iter().flatten().map(|feature| feature.origin));
    let name = |feature: &StrongFeature| names.get(&feature.origin).cloned();
    let named = |ranking: &Vec<StrongFeature>| ranking.iter().filter_map(name).collect();
    rankings.iter().map(named).collect()
}

/// Puts `feature` in its place, if it is among the [`STRONGEST`]. In a tie the earlier one leads.
fn rank(ranking: &mut Vec<StrongFeature>, feature: StrongFeature) {
    let last = ranking.get(STRONGEST - 1);
    if last.is_none_or(|last| last.strength < feature.strength) {
        let place = ranking.partition_point(|other| other.strength >= feature.strength);
        ranking.insert(place, feature);
        ranking.truncate(STRONGEST);
    }
}
