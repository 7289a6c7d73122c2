//! How often each feature occurs in each group of rows.

use hashbrown::HashMap;

/// The first groups get an array, which is several times faster than a map and is all that most
/// data needs. With hundreds of groups, arrays would be mostly zeros.
const DENSE_GROUPS: usize = 4;

#[derive(Default)]
pub(crate) struct PairCounts {
    /// By group, and then by feature.
    dense: [Vec<u64>; DENSE_GROUPS],
    /// By feature and group.
    sparse: HashMap<(u32, u32), u64>,
}

impl PairCounts {
    /// Counts each of `features`, whose numbers are below `limit`, `weight` times.
    pub fn add(&mut self, group: u32, features: &[u32], limit: usize, weight: u64) {
        if let Some(counts) = self.dense.get_mut(group as usize) {
            counts.resize(limit.max(counts.len()), 0);
            let counts = counts.as_mut_slice();
            for &feature in features {
                counts[feature as usize] += weight;
            }
        } else {
            for &feature in features {
                *self.sparse.entry((feature, group)).or_default() += weight;
            }
        }
    }

    /// Each feature and group with their count, unless it is zero, in no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, u64)> {
        let dense = (0..).zip(&self.dense).flat_map(|(group, counts)| {
            (0..)
                .zip(counts)
                .map(move |(feature, &count)| (feature, group, count))
        });
        let sparse = self
            .sparse
            .iter()
            .map(|(&(feature, group), &count)| (feature, group, count));
        dense.chain(sparse).filter(|&(_, _, count)| count > 0)
    }
}
