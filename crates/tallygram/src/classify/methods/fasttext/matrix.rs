//! A matrix in a fastText file: plain floats, or codes into codebooks.

use std::ops::Range;

use crate::machine::vector::prefetch;
use crate::store::{Cursor, value_at};

const CENTROIDS: usize = 256;

/// Ranges are of the file's bytes.
#[derive(Debug)]
pub(crate) struct Matrix {
    pub rows: usize,
    pub columns: usize,
    values: Range<usize>,
    codebook: Option<Codebook>,
    /// A code for each row's length, and what the codes stand for.
    norms: Option<(Range<usize>, Codebook)>,
}

#[derive(Debug)]
struct Codebook {
    /// How many pieces a row has, and the width of all but the last.
    pieces: usize,
    width: usize,
    centroids: Vec<f32>,
}

fn span(cursor: &mut Cursor<'_>, count: usize, size: usize) -> Option<Range<usize>> {
    let length = cursor.take(count, size)?.len();
    Some(cursor.at - length..cursor.at)
}

impl Codebook {
    fn read(cursor: &mut Cursor<'_>, columns: usize) -> Option<Self> {
        let [own, pieces, width, last] = cursor.value::<[u32; 4]>()?.map(|size| size as usize);
        let fits = own == columns
            && (1..=width).contains(&last)
            && pieces.checked_sub(1)? * width + last == columns;
        let centroids =
            bytemuck::pod_collect_to_vec(cursor.take(columns, 4 * CENTROIDS).filter(|_| fits)?);
        Some(Self {
            pieces,
            width,
            centroids,
        })
    }
}

impl Matrix {
    pub fn read(cursor: &mut Cursor<'_>, is_quantised: bool) -> Option<Self> {
        let has_norms = is_quantised && cursor.value::<u8>()? != 0;
        let [rows, columns] = cursor.value::<[u64; 2]>()?.map(|size| size as usize);
        if !is_quantised {
            return Some(Self {
                rows,
                columns,
                values: span(cursor, rows, columns.checked_mul(4)?)?,
                codebook: None,
                norms: None,
            });
        }
        let codes = cursor.value::<u32>()? as usize;
        let values = span(cursor, codes, 1)?;
        let codebook = Codebook::read(cursor, columns)
            .filter(|codebook| rows.checked_mul(codebook.pieces) == Some(codes))?;
        let norms = if has_norms {
            Some((span(cursor, rows, 1)?, Codebook::read(cursor, 1)?))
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

    fn row_bytes(&self) -> usize {
        self.codebook
            .as_ref()
            .map_or(4 * self.columns, |codebook| codebook.pieces)
    }

    #[inline(always)]
    pub fn prefetch(&self, file: &[u8], row: usize) {
        (0..self.row_bytes().min(512))
            .step_by(64)
            .for_each(|at| prefetch(file, self.values.start + row * self.row_bytes() + at));
    }

    /// Adds a row, which must exist, to `sum`.
    #[inline(always)]
    pub fn add(&self, file: &[u8], row: usize, sum: &mut [f32]) {
        let bytes = &file[self.values.start + row * self.row_bytes()..][..self.row_bytes()];
        let Some(Codebook {
            width, centroids, ..
        }) = &self.codebook
        else {
            return sum
                .iter_mut()
                .zip(bytes.as_chunks().0)
                .for_each(|(sum, &value)| *sum += f32::from_le_bytes(value));
        };
        let norm = self.norms.as_ref().map_or(1.0, |(codes, norms)| {
            norms.centroids[usize::from(value_at::<u8>(file, codes.start + row))]
        });
        for ((piece, centroids), &code) in sum
            .chunks_mut(*width)
            .zip(centroids.chunks(CENTROIDS * width))
            .zip(bytes)
        {
            let centroid = &centroids[usize::from(code) * piece.len()..];
            piece
                .iter_mut()
                .zip(centroid)
                .for_each(|(sum, value)| *sum += norm * value);
        }
    }

    /// All rows, one after another.
    pub fn decoded(&self, file: &[u8]) -> Vec<f32> {
        let mut values = vec![0.0; self.rows * self.columns];
        values
            .chunks_mut(self.columns)
            .enumerate()
            .for_each(|(row, sum)| self.add(file, row, sum));
        values
    }
}
