//! Reading, writing and filtering rows.

mod conditions;
mod filtering;
mod formats;
mod outputs;
mod tables;
