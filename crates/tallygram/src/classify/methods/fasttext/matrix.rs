//! A matrix in a fastText file: plain floats, or quantised ones.
//!
//! A quantised row is cut into *pieces* of a few columns, and has one byte for each: the number of
//! one of that piece's *centroids*. Rows may have been scaled to length 1 first. Their lengths are
//! then quantised in the same way.

use std::ops::Range;

use crate::machine::vector::{CACHE_LINE_BYTES, prefetch};
use crate::store::{ByteReader, value_at};

/// How many centroids each piece has.
const CENTROIDS: usize = 256;

/// So much of a row is prefetched. The processor sees the pattern by then.
const PREFETCHED_BYTES: usize = 512;

/// Ranges are of the file's bytes.
#[derive(Debug)]
pub(super) struct FileMatrix {
    pub rows: usize,
    pub columns: usize,
    /// The floats or the codes, row after row.
    values: Range<usize>,
    codebook: Option<ProductQuantiser>,
    norms: Option<QuantisedNorms>,
}

#[derive(Debug)]
struct ProductQuantiser {
    pieces: usize,
    /// The columns of each piece. The last may have fewer.
    width: usize,
    /// Those of one piece after another.
    centroids: Vec<f32>,
}

/// The rows' lengths.
#[derive(Debug)]
struct QuantisedNorms {
    /// A byte for each row.
    codes: Range<usize>,
    codebook: ProductQuantiser,
}

/// Passes over `count` items of `size` bytes each, and returns where they are.
fn skip(reader: &mut ByteReader<'_>, count: usize, size: usize) -> Option<Range<usize>> {
    let start = reader.at;
    reader.take(count, size)?;
    Some(start..reader.at)
}

pub(super) fn read_flag(reader: &mut ByteReader<'_>) -> Option<bool> {
    Some(reader.value::<u8>()? != 0)
}

pub(super) fn read_size(reader: &mut ByteReader<'_>) -> Option<usize> {
    Some(reader.value::<u32>()? as usize)
}

fn read_long_size(reader: &mut ByteReader<'_>) -> Option<usize> {
    usize::try_from(reader.value::<u64>()?).ok()
}

impl ProductQuantiser {
    fn read(reader: &mut ByteReader<'_>, columns: usize) -> Option<Self> {
        let stated_columns = read_size(reader)?;
        let pieces = read_size(reader)?;
        let width = read_size(reader)?;
        let last_width = read_size(reader)?;
        let before_last = pieces.checked_sub(1)?.checked_mul(width)?;
        let fits = stated_columns == columns
            && (1..=width).contains(&last_width)
            && before_last.checked_add(last_width) == Some(columns);
        if !fits {
            return None;
        }
        let centroids = reader.take(columns, CENTROIDS * size_of::<f32>())?;
        Some(Self {
            pieces,
            width,
            centroids: bytemuck::pod_collect_to_vec(centroids),
        })
    }

    /// Adds `norm` times the row that has these `codes` to `sum`.
    #[inline(always)]
    fn add_row(&self, codes: &[u8], norm: f32, sum: &mut [f32]) {
        let centroids_by_piece = self.centroids.chunks(CENTROIDS * self.width);
        let pieces = sum.chunks_mut(self.width).zip(centroids_by_piece);
        for ((piece, centroids), &code) in pieces.zip(codes) {
            let centroid = &centroids[usize::from(code) * piece.len()..];
            for (sum, value) in piece.iter_mut().zip(centroid) {
                *sum += norm * value;
            }
        }
    }
}

impl FileMatrix {
    /// `None` means that the matrix is cut off or contradicts itself.
    pub fn read(reader: &mut ByteReader<'_>, is_quantised: bool) -> Option<Self> {
        if is_quantised {
            Self::read_quantised(reader)
        } else {
            Self::read_dense(reader)
        }
    }

    fn read_dense(reader: &mut ByteReader<'_>) -> Option<Self> {
        let rows = read_long_size(reader)?;
        let columns = read_long_size(reader)?;
        Some(Self {
            rows,
            columns,
            values: skip(reader, rows, columns.checked_mul(size_of::<f32>())?)?,
            codebook: None,
            norms: None,
        })
    }

    fn read_quantised(reader: &mut ByteReader<'_>) -> Option<Self> {
        let has_norms = read_flag(reader)?;
        let rows = read_long_size(reader)?;
        let columns = read_long_size(reader)?;
        let code_count = read_size(reader)?;
        let values = skip(reader, code_count, 1)?;
        let codebook = ProductQuantiser::read(reader, columns)?;
        if rows.checked_mul(codebook.pieces) != Some(code_count) {
            return None;
        }
        let norms = if has_norms {
            Some(QuantisedNorms {
                codes: skip(reader, rows, 1)?,
                codebook: ProductQuantiser::read(reader, 1)?,
            })
        } else {
            None
        };
        Some(Self {
            rows,
            columns,
            values,
            codebook: Some(codebook),
            norms,
        })
    }

    pub fn is_quantised(&self) -> bool {
        self.codebook.is_some()
    }

    #[inline(always)]
    fn row_bytes(&self) -> usize {
        match &self.codebook {
            Some(codebook) => codebook.pieces,
            None => self.columns * size_of::<f32>(),
        }
    }

    #[inline(always)]
    fn row_start(&self, row: usize) -> usize {
        self.values.start + row * self.row_bytes()
    }

    #[inline(always)]
    pub fn prefetch_row(&self, file: &[u8], row: usize) {
        let length = self.row_bytes().min(PREFETCHED_BYTES);
        for offset in (0..length).step_by(CACHE_LINE_BYTES) {
            prefetch(file, self.row_start(row) + offset);
        }
    }

    /// Adds a row, which must exist, to `sum`.
    #[inline(always)]
    pub fn add_row(&self, file: &[u8], row: usize, sum: &mut [f32]) {
        let bytes = &file[self.row_start(row)..][..self.row_bytes()];
        if let Some(codebook) = &self.codebook {
            codebook.add_row(bytes, self.norm(file, row), sum);
        } else {
            let (values, _) = bytes.as_chunks();
            for (sum, &value) in sum.iter_mut().zip(values) {
                *sum += f32::from_le_bytes(value);
            }
        }
    }

    #[inline(always)]
    fn norm(&self, file: &[u8], row: usize) -> f32 {
        let Some(norms) = &self.norms else {
            return 1.0;
        };
        let code: u8 = value_at(file, norms.codes.start + row);
        norms.codebook.centroids[usize::from(code)]
    }

    /// All rows, one after another.
    pub fn decode(&self, file: &[u8]) -> Vec<f32> {
        let mut values = vec![0.0; self.rows * self.columns];
        for (row, sum) in values.chunks_mut(self.columns).enumerate() {
            self.add_row(file, row, sum);
        }
        values
    }
}
