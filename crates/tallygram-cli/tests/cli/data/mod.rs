//! Reading, writing and filtering rows.

mod conditions;
mod duplicates;
mod filtering;
mod formats;
mod outputs;
mod tables;
