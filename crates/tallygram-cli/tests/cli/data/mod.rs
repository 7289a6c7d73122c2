//! Reading, writing and filtering rows.

mod filtering;
mod formats;
mod outputs;
mod tables;
