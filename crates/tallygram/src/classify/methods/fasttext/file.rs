//! Opens the bytes of a `.bin` or `.ftz` file.
//!
//! It has a header, the dictionary, the input matrix and the output matrix, little-endian and without
//! padding. Functions that return an `Option` give `None` if it is cut off or contradicts itself.

use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;

use super::input::{END_OF_TEXT, InputLayer};
use super::matrix::{FileMatrix, read_flag, read_size};
use super::output::{FASTTEXT_OFFSET, OutputLayer, OutputLoss, huffman_tree};
use crate::file::Signature;
use crate::store::{ByteReader, Section};
use crate::text::Interner;
use crate::{Error, ErrorKind, Result};

const LATEST_VERSION: u32 = 12;
/// In this version a supervised model has no character n-grams, whatever its header says.
const VERSION_WITHOUT_SUBWORDS: u32 = 11;

/// The header's `model` for a classifier. The others are word vectors.
const SUPERVISED: u32 = 3;

// The values of the header's `loss`.
const HIERARCHICAL_SOFTMAX: u32 = 1;
const NEGATIVE_SAMPLING: u32 = 2;
const SOFTMAX: u32 = 3;
const ONE_VS_ALL: u32 = 4;

/// A quantised input matrix with up to so many values is decoded once, and not at every use.
const MOST_DECODED_VALUES: usize = 1 << 22;
/// The longest n-grams of words or characters, far above any in use.
const LONGEST_NGRAM: u32 = 1000;
/// The output matrix is always decoded. A file that claims more values for each of its bytes is
/// taken as damaged, or a small one could ask for any amount of memory.
const MOST_OUTPUT_VALUES_PER_BYTE: usize = 64;

/// What follows the signature. Settings that start with an underscore matter only in training.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FastTextHeader {
    version: u32,
    dimension: u32,
    _window: u32,
    _epochs: u32,
    _least_count: u32,
    _negatives: u32,
    longest_word_ngram: u32,
    loss: u32,
    model: u32,
    buckets: u32,
    shortest_char_ngram: u32,
    longest_char_ngram: u32,
    _rate_update_period: u32,
    _sampling_threshold: [u8; 8],
}

struct FileDictionary<'a> {
    /// Those of the words and then of the labels.
    spellings: Vec<&'a [u8]>,
    words: usize,
    /// How many training rows had each label.
    label_counts: Vec<u64>,
    /// In a pruned model, the place of each bucket that remains.
    remaining_buckets: Option<HashMap<u32, u32>>,
}

#[derive(Debug)]
pub(crate) struct FastTextModel {
    /// As the file spells them, each with the number of training rows that had it.
    pub labels: Vec<(String, u64)>,
    pub(super) input: InputLayer,
    pub(super) output: OutputLayer,
    /// How many input rows the end of a text has: 1, unless the dictionary lacks it.
    pub(super) rows_of_end: usize,
    pub(super) is_imitated: bool,
}

impl FastTextModel {
    /// `file` starts with fastText's signature. With `is_imitated`, the probabilities are just as
    /// fastText reports them.
    pub fn open(file: Section, name: &str, is_imitated: bool) -> Result<Self> {
        let damaged = || Error::damaged(name, "it is cut off, or its parts do not fit together");
        let mut reader = ByteReader {
            file: &file,
            at: Signature::FASTTEXT.len(),
        };
        let header: FastTextHeader = reader.value().ok_or_else(damaged)?;
        header.check_supported(name)?;
        Self::read(&file, &header, &mut reader, is_imitated).ok_or_else(damaged)
    }

    /// `reader` is just past the header.
    fn read(
        file: &Section,
        header: &FastTextHeader,
        reader: &mut ByteReader<'_>,
        is_imitated: bool,
    ) -> Option<Self> {
        let dictionary = FileDictionary::read(reader)?;
        let is_quantised = read_flag(reader)?;
        let input = FileMatrix::read(reader, is_quantised)?;
        // The output's flag may be set in a file that is not quantised at all.
        let is_output_quantised = read_flag(reader)? && is_quantised;
        let output = FileMatrix::read(reader, is_output_quantised)?;

        let dimension = header.dimension as usize;
        let fits = dimension > 0
            && input.columns == dimension
            && output.columns == dimension
            && input.rows >= dictionary.input_rows(header.buckets)
            && output.rows == dictionary.label_counts.len()
            && output.rows * dimension <= MOST_OUTPUT_VALUES_PER_BYTE * file.len()
            && header.longest_word_ngram <= LONGEST_NGRAM
            && header.longest_char_ngram <= LONGEST_NGRAM;
        if !fits {
            return None;
        }
        let has_end = dictionary.spellings[..dictionary.words].contains(&END_OF_TEXT);
        Some(Self {
            rows_of_end: has_end.into(),
            is_imitated,
            labels: dictionary.labels(),
            output: OutputLayer {
                loss: header.output_loss(&dictionary.label_counts)?,
                weights: output.decode(file),
                offset: if is_imitated { FASTTEXT_OFFSET } else { 0.0 },
            },
            input: input_layer(file, header, dictionary, input),
        })
    }
}

fn input_layer(
    file: &Section,
    header: &FastTextHeader,
    dictionary: FileDictionary<'_>,
    matrix: FileMatrix,
) -> InputLayer {
    let is_small = matrix.rows * matrix.columns <= MOST_DECODED_VALUES;
    let decoded = if matrix.is_quantised() && is_small {
        matrix.decode(file)
    } else {
        Vec::new()
    };
    let mut longest_word_ngram = header.longest_word_ngram as usize;
    let mut longest_char_ngram = header.longest_char_ngram as usize;
    if header.buckets == 0 {
        // There is nothing to hash n-grams into.
        longest_word_ngram = 1;
        longest_char_ngram = 0;
    } else if header.version == VERSION_WITHOUT_SUBWORDS {
        longest_char_ngram = 0;
    }
    InputLayer {
        file: file.clone(),
        matrix,
        decoded,
        dictionary: Interner::stored(dictionary.spellings.iter().copied()),
        words: dictionary.words,
        buckets: header.buckets,
        remaining_buckets: dictionary.remaining_buckets,
        longest_word_ngram,
        char_ngrams: header.shortest_char_ngram as usize..=longest_char_ngram,
    }
}

impl FastTextHeader {
    fn check_supported(&self, name: &str) -> Result<()> {
        let version = self.version;
        if ![VERSION_WITHOUT_SUBWORDS, LATEST_VERSION].contains(&version) {
            let problem =
                format!("this fastText file has version {version}, and only 11 and 12 are known");
            return Err(Error::in_file(ErrorKind::Unsupported, name, problem));
        }
        if self.model != SUPERVISED {
            let problem =
                "this fastText model holds word vectors, and only supervised ones classify";
            return Err(Error::in_file(ErrorKind::WrongKindOfModel, name, problem));
        }
        Ok(())
    }

    fn output_loss(&self, label_counts: &[u64]) -> Option<OutputLoss> {
        match self.loss {
            HIERARCHICAL_SOFTMAX => Some(OutputLoss::Tree(huffman_tree(label_counts))),
            NEGATIVE_SAMPLING | ONE_VS_ALL => Some(OutputLoss::Sigmoids),
            SOFTMAX => Some(OutputLoss::Softmax),
            _ => None,
        }
    }
}

impl<'a> FileDictionary<'a> {
    fn read(reader: &mut ByteReader<'a>) -> Option<Self> {
        let entries = read_size(reader)?;
        let words = read_size(reader)?;
        let labels = read_size(reader)?;
        let _training_tokens: u64 = reader.value()?;
        let remaining_count: i64 = reader.value()?;
        if labels == 0 || words.checked_add(labels) != Some(entries) {
            return None;
        }

        let mut spellings = Vec::new();
        let mut label_counts = Vec::new();
        for entry in 0..entries {
            spellings.push(reader.string().filter(|spelling| !spelling.is_empty())?);
            let count: u64 = reader.value()?;
            let _is_label = read_flag(reader)?;
            if entry >= words {
                label_counts.push(count);
            }
        }

        // The count is -1 in a model that was not pruned.
        let remaining_buckets = match usize::try_from(remaining_count) {
            Ok(count) => Some(read_remaining_buckets(reader, count)?),
            Err(_) => None,
        };
        Some(Self {
            spellings,
            words,
            label_counts,
            remaining_buckets,
        })
    }

    /// How many rows the input matrix needs for the words and the buckets.
    fn input_rows(&self, buckets: u32) -> usize {
        let Some(places) = &self.remaining_buckets else {
            return self.words.saturating_add(buckets as usize);
        };
        match places.values().max() {
            Some(&last) => (self.words + 1).saturating_add(last as usize),
            None => self.words,
        }
    }

    fn labels(&self) -> Vec<(String, u64)> {
        let spellings = self.spellings[self.words..].iter();
        let names = spellings.map(|label| String::from_utf8_lossy(label).into_owned());
        names.zip(self.label_counts.iter().copied()).collect()
    }
}

fn read_remaining_buckets(reader: &mut ByteReader<'_>, count: usize) -> Option<HashMap<u32, u32>> {
    const PAIR_BYTES: usize = size_of::<[u32; 2]>();
    // The bytes are taken first, so that a false count claims no memory.
    let pairs = reader.take(count, PAIR_BYTES)?;
    let mut places = HashMap::with_capacity(count);
    for pair in pairs.chunks(PAIR_BYTES) {
        let [bucket, place]: [u32; 2] = bytemuck::pod_read_unaligned(pair);
        places.insert(bucket, place);
    }
    Some(places)
}
