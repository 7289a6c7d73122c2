//! A batch as JSON Lines. Arrow's encoder does the work, apart from the values that it would lose
//! or refuse: infinities, text that is stored as bytes, and maps whose keys are not text.

use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex};

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, Float64Array, LargeBinaryArray, MapArray, RecordBatch, StructArray};
use arrow_cast::cast;
use arrow_json::writer::{Encoder, EncoderFactory, EncoderOptions, NullableEncoder, make_encoder};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};

use crate::error::excerpt;

static PLAIN_OPTIONS: LazyLock<EncoderOptions> = LazyLock::new(EncoderOptions::default);

pub(super) struct JsonLines {
    pub text: String,
    /// In the order of their rows.
    pub bad_rows: Vec<BadRow>,
}

pub(super) struct BadRow {
    /// Its index in the batch.
    pub index: usize,
    pub problem: String,
}

/// What is wrong with the row that is being encoded.
type RowProblem = Arc<Mutex<Option<String>>>;

/// Bytes in the columns at the `wanted` paths must be text.
pub(super) fn as_json_lines(
    batch: &RecordBatch,
    wanted: &[String],
) -> Result<JsonLines, ArrowError> {
    let problem = RowProblem::default();
    let factory = SpecialEncoders {
        wanted: wanted.iter().map(|path| format!(".{path}.")).collect(),
        problem: Arc::clone(&problem),
    };
    let options = EncoderOptions::default()
        .with_explicit_nulls(true)
        .with_encoder_factory(Arc::new(factory));
    let rows = StructArray::from(batch.clone());
    let field = Arc::new(Field::new("", rows.data_type().clone(), false));
    let mut encoder = make_encoder(&field, &rows, &options)?;

    let mut bytes = Vec::new();
    let mut bad_rows = Vec::new();
    for index in 0..batch.num_rows() {
        encoder.encode(index, &mut bytes);
        bytes.push(b'\n');
        if let Some(problem) = problem.lock().ok().and_then(|mut problem| problem.take()) {
            bad_rows.push(BadRow { index, problem });
        }
    }
    let text = String::from_utf8(bytes).map_err(|error| ArrowError::ExternalError(error.into()))?;
    Ok(JsonLines { text, bad_rows })
}

#[derive(Debug)]
struct SpecialEncoders {
    /// Each wanted path, with a dot at either end.
    wanted: Vec<String>,
    problem: RowProblem,
}

impl EncoderFactory for SpecialEncoders {
    fn make_default_encoder<'a>(
        &self,
        field: &'a FieldRef,
        array: &'a dyn Array,
        options: &'a EncoderOptions,
    ) -> Result<Option<NullableEncoder<'a>>, ArrowError> {
        let encoder: Box<dyn Encoder + 'a> = match array.data_type() {
            DataType::Float16 | DataType::Float32 | DataType::Float64 => {
                let numbers = cast(array, &DataType::Float64)?;
                Box::new(FloatEncoder {
                    numbers: numbers.as_primitive::<Float64Type>().clone(),
                    finite: make_encoder(field, array, &PLAIN_OPTIONS)?,
                })
            }
            DataType::Binary | DataType::LargeBinary | DataType::BinaryView => {
                let values = cast(array, &DataType::LargeBinary)?;
                let values = values.as_binary::<i64>().clone();
                let step = format!(".{}.", field.name());
                let is_wanted = self.wanted.iter().any(|path| path.contains(&step));
                if !is_wanted && !is_mostly_text(&values) {
                    return Ok(None);
                }
                Box::new(BytesEncoder {
                    name: field.name(),
                    values,
                    hexadecimal: make_encoder(field, array, &PLAIN_OPTIONS)?,
                    problem: is_wanted.then(|| Arc::clone(&self.problem)),
                })
            }
            DataType::Map(..) => {
                let maps = array.as_map();
                Box::new(MapEncoder {
                    maps,
                    keys: make_encoder(field, maps.keys(), options)?,
                    values: make_encoder(field, maps.values(), options)?,
                })
            }
            _ => return Ok(None),
        };
        Ok(Some(NullableEncoder::new(encoder, array.nulls().cloned())))
    }
}

/// Tells text with some bad bytes from hashes or images, a few of which are UTF-8 by chance.
fn is_mostly_text(values: &LargeBinaryArray) -> bool {
    let filled = values.iter().flatten();
    let texts = filled.filter(|value| simdutf8::basic::from_utf8(value).is_ok());
    2 * texts.count() >= values.len() - values.null_count()
}

/// JSON has no infinity, so that is text. NaN is null.
struct FloatEncoder<'a> {
    numbers: Float64Array,
    finite: NullableEncoder<'a>,
}

impl Encoder for FloatEncoder<'_> {
    fn encode(&mut self, index: usize, out: &mut Vec<u8>) {
        let number = self.numbers.value(index);
        if number.is_infinite() {
            // Writing to memory cannot fail.
            let _ = write!(out, "\"{number}\"");
        } else {
            self.finite.encode(index, out);
        }
    }
}

/// Some writers store text as untyped bytes.
struct BytesEncoder<'a> {
    name: &'a str,
    values: LargeBinaryArray,
    hexadecimal: NullableEncoder<'a>,
    /// Where to report a value that is not text, if the column is wanted.
    problem: Option<RowProblem>,
}

impl Encoder for BytesEncoder<'_> {
    fn encode(&mut self, index: usize, out: &mut Vec<u8>) {
        let bytes = self.values.value(index);
        let bad_byte = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => return push_string(text, out),
            Err(error) => bytes[error.valid_up_to()],
        };
        self.hexadecimal.encode(index, out);
        if let Some(Ok(mut problem)) = self.problem.as_deref().map(Mutex::lock) {
            let name = excerpt(self.name);
            *problem = Some(format!(
                "{name} holds the byte 0x{bad_byte:02X}, which is not UTF-8"
            ));
        }
    }
}

/// A key that is not text becomes the text of its JSON.
struct MapEncoder<'a> {
    maps: &'a MapArray,
    keys: NullableEncoder<'a>,
    values: NullableEncoder<'a>,
}

impl Encoder for MapEncoder<'_> {
    fn encode(&mut self, index: usize, out: &mut Vec<u8>) {
        let offsets = self.maps.value_offsets();
        let entries = offsets[index] as usize..offsets[index + 1] as usize;
        out.push(b'{');
        for entry in entries.clone() {
            if entry > entries.start {
                out.push(b',');
            }
            let key_start = out.len();
            push_nullable(&mut self.keys, entry, out);
            if out[key_start] != b'"' {
                let key = out.split_off(key_start);
                push_string(&String::from_utf8_lossy(&key), out);
            }
            out.push(b':');
            push_nullable(&mut self.values, entry, out);
        }
        out.push(b'}');
    }
}

fn push_nullable(encoder: &mut NullableEncoder<'_>, index: usize, out: &mut Vec<u8>) {
    if encoder.is_null(index) {
        out.extend_from_slice(b"null");
    } else {
        encoder.encode(index, out);
    }
}

fn push_string(text: &str, out: &mut Vec<u8>) {
    // Writing to memory cannot fail.
    let _ = serde_json::to_writer(out, text);
}
