//! How long the entries of a column's dictionary are.

use std::fs::File;
use std::sync::Arc;

use parquet::basic::Type;
use parquet::column::page::{Page, PageReader};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

/// A column that stores no more than this is not worth reading: it bounds its entries well enough.
const SMALL_COLUMN_BYTES: i64 = 16 << 10;

/// At least the length of the longest string in the column's dictionary; 0 if it has none.
pub(super) fn longest_entry(file: &Arc<File>, column: &ColumnChunkMetaData) -> Result<usize> {
    if column.column_type() != Type::BYTE_ARRAY {
        return Ok(0);
    }
    if column.uncompressed_size() <= SMALL_COLUMN_BYTES {
        return Ok(usize::try_from(column.uncompressed_size()).unwrap_or(0));
    }
    let mut pages = SerializedPageReader::new(Arc::clone(file), column, 0, None)?;
    let starts_with_dictionary = pages.peek_next_page()?.is_some_and(|page| page.is_dict);
    if !starts_with_dictionary {
        return Ok(0);
    }
    let Some(Page::DictionaryPage { buf, .. }) = pages.get_next_page()? else {
        return Ok(0);
    };
    // Each entry is its length, in four bytes, and then its content.
    let mut rest = &buf[..];
    let mut longest = 0;
    while let Some((&length, after)) = rest.split_first_chunk() {
        let length = after.len().min(u32::from_le_bytes(length) as usize);
        longest = longest.max(length);
        rest = &after[length..];
    }
    Ok(longest)
}
