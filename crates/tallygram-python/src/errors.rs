//! The library's errors as the package's exceptions.

use std::io::ErrorKind;

use pyo3::exceptions::PyMemoryError;
use pyo3::{PyErr, PyResult, import_exception};
use tallygram::Error;

import_exception!(tallygram.errors, DataError);
import_exception!(tallygram.errors, FileError);
import_exception!(tallygram.errors, MissingFileError);
import_exception!(tallygram.errors, ModelError);
import_exception!(tallygram.errors, SettingError);

pub trait Raise<T> {
    fn raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for tallygram::Result<T> {
    fn raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let new: fn(String) -> PyErr = match &error {
                Error::Read { cause, .. } | Error::Write { cause, .. }
                    if cause.kind() == ErrorKind::NotFound =>
                {
                    MissingFileError::new_err
                }
                Error::Read { .. } | Error::Write { .. } | Error::Spill { .. } => {
                    FileError::new_err
                }
                Error::Damaged { .. } | Error::Newer { .. } => ModelError::new_err,
                Error::Setting(_) => SettingError::new_err,
                Error::Memory { .. } => PyMemoryError::new_err,
                _ => DataError::new_err,
            };
            new(error.to_string())
        })
    }
}
