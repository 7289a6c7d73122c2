//! Arrow's arrays of strings. Nothing in them is taken on trust: Spark, for one, puts any bytes into a
//! string. So they are imported as arrays of bytes, and each text is checked as it is borrowed.

use std::fmt::Display;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::types::{BinaryViewType, ByteViewType, StringViewType};
use arrow_array::{
    Array, ArrayRef, BinaryArray, LargeBinaryArray, LargeStringArray, StringArray, make_array,
};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::strings::{not_text, utf8_text};
use crate::errors::DataError;

/// The strings of `source` as an array of bytes, whose first text is at `position` of the input.
#[allow(unsafe_code)]
pub(super) fn import(source: &Bound<'_, PyAny>, position: usize) -> PyResult<Option<ArrayRef>> {
    let (schema_capsule, array_capsule): (Bound<'_, PyCapsule>, Bound<'_, PyCapsule>) =
        source.call_method0("__arrow_c_array__")?.extract()?;
    let schema = schema_capsule.pointer_checked(Some(c"arrow_schema"))?;
    let array = array_capsule.pointer_checked(Some(c"arrow_array"))?;
    // SAFETY: by Arrow's protocol, capsules of these names hold these structures, and both are alive
    // here. The schema is only borrowed; `from_raw` moves the array out and leaves a released one.
    let (schema, array) = unsafe {
        (
            schema.cast::<FFI_ArrowSchema>().as_ref(),
            FFI_ArrowArray::from_raw(array.cast().as_ptr()),
        )
    };
    // What a released structure points to is gone.
    if schema.release().is_none() || array.is_released() {
        return Err(unreadable("it has been used up by another reader"));
    }
    // SAFETY: neither is released. We rely on the protocol only for what cannot be checked: that the
    // buffers are as long as the array says, and that nobody writes to them. Nothing reads the result
    // before `build` has validated its offsets, views and nulls.
    let data = unsafe { from_ffi(array, schema) }.map_err(unreadable)?;
    if data.is_empty() {
        return Ok(None);
    }
    let bytes_type = match data.data_type() {
        found if *found == StringArray::DATA_TYPE => BinaryArray::DATA_TYPE,
        found if *found == LargeStringArray::DATA_TYPE => LargeBinaryArray::DATA_TYPE,
        found if *found == StringViewType::DATA_TYPE => BinaryViewType::DATA_TYPE,
        found if found.is_null() => return Err(not_text(position, "null")),
        found => return Err(not_text(position, format!("of the type {found}"))),
    };
    let validated = data.into_builder().data_type(bytes_type).build();
    Ok(Some(make_array(validated.map_err(unreadable)?)))
}

fn unreadable(cause: impl Display) -> PyErr {
    DataError::new_err(format!("this Arrow array cannot be read: {cause}"))
}

/// Adds the texts of an array that [`import`] gave.
pub(super) fn append<'a>(texts: &mut Vec<&'a str>, array: &'a ArrayRef) -> PyResult<()> {
    texts.reserve(array.len());
    if let Some(cells) = array.as_binary_opt::<i32>() {
        append_cells(texts, cells)
    } else if let Some(cells) = array.as_binary_opt::<i64>() {
        append_cells(texts, cells)
    } else {
        append_cells(texts, array.as_binary_view())
    }
}

fn append_cells<'a>(
    texts: &mut Vec<&'a str>,
    cells: impl IntoIterator<Item = Option<&'a [u8]>>,
) -> PyResult<()> {
    for cell in cells {
        let position = texts.len();
        let bytes = cell.ok_or_else(|| not_text(position, "null"))?;
        texts.push(utf8_text(position, bytes)?);
    }
    Ok(())
}
