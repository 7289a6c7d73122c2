//! The library's errors as the package's exceptions.

use std::error::Error as _;
use std::io;

use pyo3::exceptions::{PyMemoryError, PyOSError};
use pyo3::import_exception;
use pyo3::prelude::*;
use tallygram::{Error, ErrorKind};

use crate::spelling::respell;

import_exception!(tallygram.errors, DataError);
import_exception!(tallygram.errors, FileError);
import_exception!(tallygram.errors, MissingFileError);
import_exception!(tallygram.errors, ModelError);
import_exception!(tallygram.errors, NoDataError);
import_exception!(tallygram.errors, SettingError);

pub trait Raise<T> {
    /// Turns the library's error into an exception.
    fn raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for tallygram::Result<T> {
    fn raise(self) -> PyResult<T> {
        self.map_err(|error| exception(&error))
    }
}

pub fn exception(error: &Error) -> PyErr {
    let message = respell(&error.to_string());
    // A file that does not suit a setting, or a temporary folder that is none, is bad data here.
    let is_unfit_file = matches!(error, Error::Refused { file: Some(_), .. });
    let exception = match error.kind() {
        ErrorKind::NotFound | ErrorKind::Io | ErrorKind::BadSetting if is_unfit_file => {
            DataError::new_err(message)
        }
        ErrorKind::NotFound => MissingFileError::new_err(message),
        ErrorKind::Io => FileError::new_err(message),
        ErrorKind::DamagedModel | ErrorKind::NewerModel => ModelError::new_err(message),
        ErrorKind::BadSetting => SettingError::new_err(message),
        ErrorKind::NoData => NoDataError::new_err(message),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        _ => DataError::new_err(message),
    };
    if let Some(cause) = error.source().and_then(|source| source.downcast_ref()) {
        Python::attach(|py| exception.set_cause(py, Some(os_error(cause))));
    }
    exception
}

/// The `OSError` that Python itself would have raised.
fn os_error(cause: &io::Error) -> PyErr {
    let Some(code) = cause.raw_os_error() else {
        return io::Error::new(cause.kind(), cause.to_string()).into();
    };
    // The arguments are `errno`, `strerror`, `filename` and `winerror`. Python chooses the subclass by
    // the last on Windows, and by the first elsewhere.
    PyOSError::new_err((code, cause.to_string(), None::<String>, code))
}
