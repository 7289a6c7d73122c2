//! What the writers of KenLM's two structures share.

use std::path::Path;

use crate::file::write_whole;
use crate::lm::layout::level::Entry;
use crate::lm::layout::tables::Tables;
use crate::text::{END, UNKNOWN};
use crate::{Error, ErrorKind, JobContext, Result};

/// How many buckets a hash table has for each entry. It is `build_binary`'s default, which a trie's header states too.
pub(super) const BUCKETS_PER_ENTRY: f32 = 1.5;

/// The highest order that KenLM loads as it is compiled by default.
const KENLM_DEFAULT_MAX_ORDER: usize = 6;

/// By convention this stands for the logarithm of zero.
const LOG10_OF_ZERO: f32 = -99.0;

/// How many bytes are written between two checks for cancellation.
const BYTES_PER_WRITE: usize = 16 << 20;

/// Refuses a model that KenLM cannot load, and tells the user what it will make of an unusual one.
pub(super) fn check_model(tables: &Tables<'_>, job: &JobContext) -> Result<()> {
    let order = tables.order();
    if order == 1 {
        let problem = "KenLM cannot load a model of order 1";
        return Err(Error::refused(ErrorKind::Unsupported, problem));
    }
    if order > KENLM_DEFAULT_MAX_ORDER {
        job.warn(format!(
            "KenLM loads this model only if it was compiled with KENLM_MAX_ORDER of {order} or more"
        ));
    }
    if !tables.lists(END) {
        job.note("the model has no </s>, which KenLM needs; it gets the probabilities of <unk>, so the scores stay the same");
    }
    Ok(())
}

/// A model without `</s>` scores the end of a sentence as `<unk>`, and so must its file. These are
/// the last words with which such a model's n-gram that ends in `word` is written.
pub(super) fn endings_without_end(word: u32) -> impl Iterator<Item = u32> {
    let as_it_is = (word != END).then_some(word);
    let as_end = (word == UNKNOWN).then_some(END);
    as_it_is.into_iter().chain(as_end)
}

/// A finite number. Adding zero clears the sign of a zero, which would be read as a flag.
#[inline]
pub(super) fn storable(log10: f32) -> f32 {
    if log10.is_finite() {
        log10 + 0.0
    } else {
        LOG10_OF_ZERO
    }
}

/// An n-gram's log10 backoff, which is -0 if it has none and is the context of no longer n-gram.
#[inline]
pub(super) fn flagged_backoff(entry: Entry) -> f32 {
    if entry.log10_backoff == 0.0 && entry.block.is_empty() {
        -0.0
    } else {
        storable(entry.log10_backoff)
    }
}

/// The spellings, each followed by a zero byte.
pub(super) fn terminated_spellings<'a>(words: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut spellings = Vec::new();
    for word in words {
        spellings.extend_from_slice(word);
        spellings.push(0);
    }
    spellings
}

pub(super) fn write_sections(path: &Path, sections: &[&[u8]], job: &JobContext) -> Result<()> {
    write_whole(path, |out| {
        for piece in sections
            .iter()
            .flat_map(|section| section.chunks(BYTES_PER_WRITE))
        {
            job.check_cancelled()?;
            out.write_all(piece)
                .map_err(|cause| Error::write(path, cause))?;
        }
        Ok(())
    })
}
