//! Results in bulk.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// Numbers as the bytes of a NumPy array, which needs no particular NumPy.
pub fn number_array<'py, T: bytemuck::Pod>(
    py: Python<'py>,
    values: &[T],
) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(values))
}
