//! Searches for the most features that a model can keep within a size limit.

use crate::store::Container;
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// The search ends once it could gain no more than one feature in so many.
const PRECISION: usize = 200;

/// A trial has at most so many times the features of the last one that fitted. Small models are quick
/// to store, so the search starts with those.
const MOST_GROWTH: usize = 4;

/// A stored model with so many of its strongest features.
pub(super) struct TrimmedModel {
    pub container: Container,
    pub features: usize,
}

/// `store` makes the container with a given number of `all_features`.
pub(super) fn largest_within(
    max_size: Option<u64>,
    all_features: usize,
    store: impl Fn(usize) -> Result<Container>,
    job: &JobContext,
) -> Result<TrimmedModel> {
    let whole = TrimmedModel {
        container: store(all_features)?,
        features: all_features,
    };
    let limit = match max_size {
        Some(limit) if whole.container.file_size() > limit => limit,
        _ => return Ok(whole),
    };

    let mut best = TrimmedModel {
        container: store(all_features.min(1))?,
        features: 1,
    };
    let least_size = best.container.file_size();
    if least_size > limit {
        let problem = format!(
            "with one feature the model takes {least_size} bytes, so {} {limit} cannot be met",
            Setting::MaxSize
        );
        return Err(Error::refused(ErrorKind::Limit, problem));
    }
    let mut too_many = all_features;
    while too_many - best.features > 1 + best.features / PRECISION {
        job.check_cancelled()?;
        let features = best
            .features
            .midpoint(too_many)
            .min(MOST_GROWTH * best.features);
        let container = store(features)?;
        if container.file_size() <= limit {
            best = TrimmedModel {
                container,
                features,
            };
        } else {
            too_many = features;
        }
    }
    Ok(best)
}
