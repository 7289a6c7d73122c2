//! JSON, Parquet and workbooks, in and out.
