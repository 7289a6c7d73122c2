//! Reading, writing and filtering rows.

mod conditions;
mod duplicates;
mod filtering;
mod formats;
mod mail_headers;
mod outputs;
mod serving;
mod strangers;
mod tables;
