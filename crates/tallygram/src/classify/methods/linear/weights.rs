//! A feature's weights: one for each *column*, each coded in a byte.
//!
//! A column is a class, except that a choice between two classes needs only one column.

use crate::classify::data::classes::Classes;

/// A code q stands for the weight q · |q| times this, so small weights get the finer steps.
pub(super) const WEIGHT_UNIT: f32 = 1.0 / 256.0;

/// A weight that is not zero.
#[derive(Clone, Copy)]
pub(super) struct CodedWeight {
    pub column: u16,
    pub code: i8,
}

/// The code whose root is nearest to the weight's.
pub(super) fn encode(weight: f32) -> i8 {
    let magnitude = (weight.abs() / WEIGHT_UNIT).sqrt().min(i8::MAX.into());
    (magnitude + 0.5).copysign(weight) as i8
}

/// The weight in units of [`WEIGHT_UNIT`].
#[inline(always)]
pub(super) fn decode(code: i8) -> f32 {
    f32::from(code) * f32::from(code).abs()
}

/// Whether one column decides between two classes.
pub(super) fn is_binary(classes: &Classes) -> bool {
    classes.len() == 2 && !classes.multi_label
}

pub(super) fn column_count(classes: &Classes) -> usize {
    if is_binary(classes) { 1 } else { classes.len() }
}

/// What such a column is multiplied by: ½ for class 0, and −½ for class 1. The two scores then
/// differ by the column's value.
#[inline(always)]
pub(super) fn binary_factor(class: usize) -> f32 {
    0.5 - class as f32
}
