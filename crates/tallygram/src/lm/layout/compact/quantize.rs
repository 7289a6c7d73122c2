//! Chooses the few values that stand for all of a level's probabilities or backoffs.

/// Values are first gathered in cells of this many to the unit, up to [`RANGE`] either side of zero.
const CELLS_PER_UNIT: f32 = 1024.0;
const RANGE: f32 = 30.0;
const GRID: usize = 2 * (CELLS_PER_UNIT * RANGE) as usize + 1;
/// Values that must stay what they are get a cell each, after the grid. The last stands for all
/// below the grid, which in practice is ARPA's -99.
const SPECIAL: usize = 4;

fn cell_of(value: f32) -> usize {
    match value {
        _ if value.is_nan() => GRID,
        f32::NEG_INFINITY => GRID + 1,
        0.0 => GRID + 2,
        _ if value < -RANGE => GRID + 3,
        _ => ((value.min(RANGE) + RANGE) * CELLS_PER_UNIT) as usize,
    }
}

/// How many values each cell has, and their sum.
pub(crate) struct Histogram(Vec<(f64, f64)>);

/// A cell that is not empty.
#[derive(Clone, Copy)]
struct Point {
    cell: usize,
    weight: f64,
    value: f64,
}

pub(crate) struct Codebook {
    pub values: Vec<f32>,
    codes: Vec<u16>,
}

impl Histogram {
    pub fn new() -> Self {
        Self(vec![(0.0, 0.0); GRID + SPECIAL])
    }

    pub fn add(&mut self, value: f32) {
        let cell = &mut self.0[cell_of(value)];
        *cell = (cell.0 + 1.0, cell.1 + f64::from(value));
    }

    /// Starts from one cluster, and keeps splitting the one with the greatest squared error at its mean.
    pub fn codebook(&self, bits: u32) -> Codebook {
        let cells = self
            .0
            .iter()
            .enumerate()
            .filter(|(_, (weight, _))| *weight > 0.0);
        let points: Vec<_> = cells
            .map(|(cell, &(weight, sum))| Point {
                cell,
                weight,
                value: sum / weight,
            })
            .collect();
        let (grid, special) = points.split_at(points.partition_point(|point| point.cell < GRID));
        let mut clusters: Vec<(&[Point], f64)> =
            special.chunks(1).map(|alone| (alone, 0.0)).collect();
        if points.len() <= 1 << bits {
            clusters.extend(grid.chunks(1).map(|alone| (alone, 0.0)));
        } else {
            clusters.push((grid, error(grid)));
        }
        while clusters.len() < points.len().min(1 << bits) {
            let worst = clusters
                .iter_mut()
                .filter(|(points, _)| points.len() > 1)
                .max_by(|a, b| a.1.total_cmp(&b.1));
            let Some(worst) = worst else { break };
            let (points, centre) = (worst.0, mean(worst.0));
            let (low, high) = points.split_at(
                points
                    .partition_point(|point| point.value < centre)
                    .clamp(1, points.len() - 1),
            );
            *worst = (low, error(low));
            clusters.push((high, error(high)));
        }
        let mut codes = vec![0; self.0.len()];
        for (code, (points, _)) in clusters.iter().enumerate() {
            points
                .iter()
                .for_each(|point| codes[point.cell] = code as u16);
        }
        // Arithmetic does not fix a NaN's bits, and the file's must be the same everywhere.
        let value = |points| {
            Some(mean(points) as f32)
                .filter(|value| !value.is_nan())
                .unwrap_or(f32::NAN)
        };
        Codebook {
            values: clusters.iter().map(|(points, _)| value(points)).collect(),
            codes,
        }
    }
}

fn mean(points: &[Point]) -> f64 {
    let sum = |of: fn(&Point) -> f64| points.iter().map(of).sum::<f64>();
    sum(|point| point.weight * point.value) / sum(|point| point.weight)
}

fn error(points: &[Point]) -> f64 {
    let centre = mean(points);
    points
        .iter()
        .map(|point| point.weight * (point.value - centre) * (point.value - centre))
        .sum()
}

impl Codebook {
    pub fn code(&self, value: f32) -> u64 {
        self.codes[cell_of(value)].into()
    }

    pub fn bits(&self) -> u32 {
        self.values.len().next_power_of_two().ilog2()
    }
}
