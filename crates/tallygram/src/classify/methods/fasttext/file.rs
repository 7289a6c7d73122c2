//! Opens a `.bin` or `.ftz` file.

use hashbrown::HashMap;

use super::matrix::Matrix;
use crate::store::{Cursor, Section};
use crate::text::Interner;
use crate::{Error, Result};

pub(crate) const SIGNATURE: [u8; 4] = 793_712_314u32.to_le_bytes();
/// A quantised input matrix with up to so many values is decoded once, and not at every use.
const DECODED_VALUES: usize = 1 << 22;
/// The longest n-grams of words or characters, far above any in use.
const LONGEST_NGRAM: usize = 1000;

#[derive(Debug)]
pub(crate) enum Loss {
    Softmax,
    Sigmoids,
    /// Hierarchical softmax: each inner node's two children. Leaves are the labels, and come first.
    Tree(Vec<[usize; 2]>),
}

#[derive(Debug)]
pub(crate) struct FastText {
    pub bytes: Section,
    /// As the file spells them, each with its count.
    pub labels: Vec<(String, u64)>,
    /// Whether to report fastText's own numbers, which have 1e-5 added at each step.
    pub(crate) is_imitated: bool,
    pub(crate) loss: Loss,
    /// The words and then the labels.
    pub(crate) entries: Interner,
    pub(crate) words: usize,
    pub(crate) word_ngrams: usize,
    /// The shortest and the longest character n-grams.
    pub(crate) char_ngrams: [usize; 2],
    pub(crate) buckets: u32,
    /// In a pruned model, the row of each bucket that remains.
    pub(crate) pruned: Option<HashMap<u32, u32>>,
    pub(crate) input: Matrix,
    /// Empty, or all of `input`.
    pub(crate) decoded: Vec<f32>,
    pub(crate) output: Vec<f32>,
}

impl FastText {
    pub fn open(bytes: Section, name: &str, is_imitated: bool) -> Result<Self> {
        let damaged = || Error::damaged(name, "it is cut off, or its parts do not fit together");
        let mut cursor = Cursor {
            file: &bytes,
            at: SIGNATURE.len(),
        };
        let settings = cursor.value::<[u32; 15]>().ok_or_else(damaged)?;
        match (settings[0], settings[8]) {
            (11 | 12, 3) => {
                Self::read(bytes.clone(), cursor, settings, is_imitated).ok_or_else(damaged)
            }
            (11 | 12, _) => Err(Error::unusable(
                name,
                "this fastText model holds word vectors, and only supervised ones classify",
            )),
            (version, _) => Err(Error::unusable(
                name,
                format!("this fastText file has version {version}, and only 11 and 12 are known"),
            )),
        }
    }

    fn read(
        bytes: Section,
        mut cursor: Cursor<'_>,
        settings: [u32; 15],
        is_imitated: bool,
    ) -> Option<Self> {
        let [
            version,
            columns,
            _,
            _,
            _,
            _,
            word_ngrams,
            loss,
            _,
            buckets,
            shortest,
            longest,
            ..,
        ] = settings.map(|value| value as usize);
        let ([count, words, labels], [_, pairs]) = (
            cursor.value::<[u32; 3]>()?.map(|size| size as usize),
            cursor.value::<[i64; 2]>()?,
        );
        let entries = (0..count).map(|_| {
            Some((
                cursor.string().filter(|word| !word.is_empty())?,
                cursor.value::<u64>()?,
                cursor.value::<u8>()?,
            ))
        });
        let entries = entries
            .collect::<Option<Vec<_>>>()
            .filter(|_| labels > 0 && words + labels == count)?;
        let pruned = match usize::try_from(pairs) {
            Ok(pairs) => Some(
                cursor
                    .take(pairs, 8)?
                    .chunks(8)
                    .map(|pair| bytemuck::pod_read_unaligned::<[u32; 2]>(pair).into())
                    .collect::<HashMap<u32, u32>>(),
            ),
            Err(_) => None,
        };
        let is_quantised = cursor.value::<u8>()? != 0;
        let input = Matrix::read(&mut cursor, is_quantised)?;
        let output_is_quantised = cursor.value::<u8>()? != 0 && is_quantised;
        let output = Matrix::read(&mut cursor, output_is_quantised)?;
        let rows = pruned.as_ref().map_or(buckets, |rows| {
            rows.values().max().map_or(0, |&last| last as usize + 1)
        });
        let fits = columns > 0
            && [input.columns, output.columns] == [columns; 2]
            && output.rows == labels
            && input.rows >= words + rows;
        if !fits
            || word_ngrams.max(longest) > LONGEST_NGRAM
            || output.rows * columns > 64 * bytes.len()
        {
            return None;
        }
        let labels: Vec<_> = entries[words..]
            .iter()
            .map(|&(label, count, _)| (String::from_utf8_lossy(label).into_owned(), count))
            .collect();
        Some(Self {
            loss: match loss {
                1 => Loss::Tree(huffman(labels.iter().map(|label| label.1).collect())),
                2 | 4 => Loss::Sigmoids,
                3 => Loss::Softmax,
                _ => return None,
            },
            entries: Interner::stored(entries.iter().map(|entry| entry.0)),
            decoded: if is_quantised && input.rows * columns <= DECODED_VALUES {
                input.decoded(&bytes)
            } else {
                Vec::new()
            },
            output: output.decoded(&bytes),
            char_ngrams: [
                shortest,
                if version == 11 || buckets == 0 {
                    0
                } else {
                    longest
                },
            ],
            word_ngrams: if buckets == 0 { 1 } else { word_ngrams },
            buckets: buckets as u32,
            bytes,
            labels,
            is_imitated,
            words,
            pruned,
            input,
        })
    }
}

/// The inner nodes of the Huffman tree over labels with these falling counts.
fn huffman(mut counts: Vec<u64>) -> Vec<[usize; 2]> {
    let (labels, mut nodes) = (counts.len(), Vec::new());
    let (mut leaves, mut next) = (labels, labels);
    for _ in 1..labels {
        let children = [(); 2].map(|()| {
            if leaves > 0
                && counts
                    .get(next)
                    .is_none_or(|&node| counts[leaves - 1] < node)
            {
                leaves -= 1;
                leaves
            } else {
                next += 1;
                next - 1
            }
        });
        counts.push(counts[children[0]].saturating_add(counts[children[1]]));
        nodes.push(children);
    }
    nodes
}
