//! The columns of a data frame as the library's table.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use tallygram::input::{Table, Value};

use super::strings::{bad_string, one_text, utf8_text};
use crate::errors::DataError;

/// Lists within lists are followed only so far, since one may hold itself.
const MOST_DEPTH: usize = 32;

/// `columns` has a list of values for each name.
pub(super) fn table(columns: &Bound<'_, PyDict>) -> PyResult<Table> {
    let mut table = Table::new();
    for (name, items) in columns {
        let mut values = Vec::new();
        for (position, item) in items.try_iter()?.enumerate() {
            values.push(value(position, &item?, 0)?);
        }
        table = table.with_column(one_text(name.cast()?)?, values);
    }
    Ok(table)
}

fn value(position: usize, item: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    if item.is_none() {
        return Ok(Value::Missing);
    }
    // A `bool` is an `int` too, so it is tried first.
    if let Ok(truth) = item.cast::<PyBool>() {
        return Ok(Value::Bool(truth.is_true()));
    }
    if item.is_instance_of::<PyInt>() {
        return integer_value(item);
    }
    if let Ok(number) = item.cast::<PyFloat>() {
        return Ok(Value::Number(number.value()));
    }
    if let Ok(bytes) = item.cast::<PyBytes>() {
        return Ok(utf8_text(position, bytes.as_bytes())?.into());
    }
    if item.is_instance_of::<PyList>() || item.is_instance_of::<PyTuple>() {
        if depth == MOST_DEPTH {
            return Err(DataError::new_err(format!(
                "the cell at position {position} has lists nested over {MOST_DEPTH} deep"
            )));
        }
        let mut values = Vec::new();
        for part in item.try_iter()? {
            values.push(value(position, &part?, depth + 1)?);
        }
        return Ok(Value::List(values));
    }
    if item.is_instance_of::<PyDict>() {
        return Err(DataError::new_err(format!(
            "the cell at position {position} is a dictionary; give its fields columns of their own"
        )));
    }
    // Anything else, such as a date, stands for its text.
    let text = match item.cast::<PyString>() {
        Ok(text) => text.clone(),
        Err(_) => item.str()?,
    };
    match text.to_str() {
        Ok(text) => Ok(text.into()),
        Err(_) => Err(bad_string(position, text.as_any())),
    }
}

/// As in a JSON file, an integer is exact up to 64 bits, and beyond them is rounded.
fn integer_value(integer: &Bound<'_, PyAny>) -> PyResult<Value> {
    if let Ok(signed) = integer.extract() {
        Ok(Value::Integer(signed))
    } else if let Ok(unsigned) = integer.extract::<u64>() {
        Ok(Value::Text(unsigned.to_string()))
    } else {
        let problem = |_| DataError::new_err("an integer in this frame is too large for a float");
        integer.extract().map(Value::Number).map_err(problem)
    }
}
