//! Chooses the few values that stand for all of a level's probabilities or backoffs.
//!
//! The log10 values are gathered in the cells of a fine grid, and the cells are then clustered. A
//! value's code is the number of its cluster, and stands for the cluster's mean.

/// The grid has this many cells to the unit, up to [`RANGE`] either side of zero.
const CELLS_PER_UNIT: f32 = 1024.0;
const RANGE: f32 = 30.0;
const GRID_CELLS: usize = 2 * (CELLS_PER_UNIT * RANGE) as usize + 1;

// Values that must stay what they are get a cell each, after the grid.
const NAN_CELL: usize = GRID_CELLS;
const NEG_INFINITY_CELL: usize = GRID_CELLS + 1;
const ZERO_CELL: usize = GRID_CELLS + 2;
/// For all values below the grid, which in practice are ARPA's -99.
const BELOW_GRID_CELL: usize = GRID_CELLS + 3;
const CELLS: usize = GRID_CELLS + 4;

fn cell_of(value: f32) -> usize {
    if value.is_nan() {
        NAN_CELL
    } else if value == f32::NEG_INFINITY {
        NEG_INFINITY_CELL
    } else if value == 0.0 {
        ZERO_CELL
    } else if value < -RANGE {
        BELOW_GRID_CELL
    } else {
        ((value.min(RANGE) + RANGE) * CELLS_PER_UNIT) as usize
    }
}

pub(crate) struct Histogram {
    cells: Vec<CellTotal>,
}

#[derive(Clone, Copy, Default)]
struct CellTotal {
    count: f64,
    sum: f64,
}

/// A cell that is not empty.
#[derive(Clone, Copy)]
struct Point {
    cell: usize,
    count: f64,
    mean: f64,
}

impl Histogram {
    pub fn new() -> Self {
        Self {
            cells: vec![CellTotal::default(); CELLS],
        }
    }

    pub fn add(&mut self, value: f32) {
        let total = &mut self.cells[cell_of(value)];
        total.count += 1.0;
        total.sum += f64::from(value);
    }

    /// At most so many codes for the values that were added.
    pub fn codebook(&self, most_codes: usize) -> Codebook {
        let points = self.points();
        let mut codes = vec![0; CELLS];
        let mut values = Vec::new();
        for (code, cluster) in cluster(&points, most_codes).iter().enumerate() {
            for point in cluster.points {
                codes[point.cell] = code as u16;
            }
            // Arithmetic does not fix a NaN's bits, and the file's must be the same everywhere.
            let value = mean(cluster.points) as f32;
            values.push(if value.is_nan() { f32::NAN } else { value });
        }
        Codebook { values, codes }
    }

    fn points(&self) -> Vec<Point> {
        let mut points = Vec::new();
        for (cell, total) in self.cells.iter().enumerate() {
            if total.count > 0.0 {
                points.push(Point {
                    cell,
                    count: total.count,
                    mean: total.sum / total.count,
                });
            }
        }
        points
    }
}

/// A run of points that share a code.
struct Cluster<'a> {
    points: &'a [Point],
    squared_error: f64,
}

impl<'a> Cluster<'a> {
    fn new(points: &'a [Point]) -> Self {
        let centre = mean(points);
        let error = |point: &Point| point.count * (point.mean - centre) * (point.mean - centre);
        Self {
            points,
            squared_error: points.iter().map(error).sum(),
        }
    }

    fn single(point: &'a Point) -> Self {
        Self {
            points: std::slice::from_ref(point),
            squared_error: 0.0,
        }
    }

    /// Keeps the points below the mean, and returns the others. Neither part is empty.
    fn split_off(&mut self) -> Self {
        let centre = mean(self.points);
        let below = self.points.partition_point(|point| point.mean < centre);
        let (low, high) = self.points.split_at(below.clamp(1, self.points.len() - 1));
        *self = Self::new(low);
        Self::new(high)
    }
}

/// Starts with the whole grid as one cluster, and keeps splitting the one with the greatest squared error.
fn cluster(points: &[Point], most_clusters: usize) -> Vec<Cluster<'_>> {
    let on_grid = points.partition_point(|point| point.cell < GRID_CELLS);
    let (grid, special) = points.split_at(on_grid);
    let mut clusters: Vec<Cluster<'_>> = special.iter().map(Cluster::single).collect();
    if points.len() <= most_clusters {
        clusters.extend(grid.iter().map(Cluster::single));
        return clusters;
    }
    clusters.push(Cluster::new(grid));
    while clusters.len() < most_clusters {
        let worst = clusters
            .iter_mut()
            .filter(|cluster| cluster.points.len() > 1)
            .max_by(|a, b| a.squared_error.total_cmp(&b.squared_error));
        let Some(worst) = worst else { break };
        let upper = worst.split_off();
        clusters.push(upper);
    }
    clusters
}

fn mean(points: &[Point]) -> f64 {
    let sum: f64 = points.iter().map(|point| point.count * point.mean).sum();
    let count: f64 = points.iter().map(|point| point.count).sum();
    sum / count
}

pub(crate) struct Codebook {
    /// What each code stands for.
    pub values: Vec<f32>,
    /// Each cell's code.
    codes: Vec<u16>,
}

impl Codebook {
    pub fn code(&self, value: f32) -> u64 {
        self.codes[cell_of(value)].into()
    }

    /// How many bits a code takes.
    pub fn bits(&self) -> u32 {
        self.values.len().next_power_of_two().ilog2()
    }
}
