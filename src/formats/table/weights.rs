//! The column that weighs the rows.

use super::column::{Cells, Fault, Need};
use crate::data::{Values, is_weight};
use crate::diagnostic::say;
use crate::text;

pub fn read(cells: Cells, decimal_comma: bool) -> Result<Vec<f64>, Fault> {
    let name = text::quoted(&cells.name);
    let Values::Numbers(weights) = cells.into_numbers(decimal_comma, Need::EveryCell)? else { return Ok(Vec::new()) };
    let Some(row) = weights.iter().position(|&weight| !is_weight(weight)) else { return Ok(weights) };
    let what = match weights[row] {
        weight if weight.is_nan() => "missing".into(),
        weight if weight < 0.0 => format!("negative, {}", text::short(weight)),
        weight => format!("too large to compute with, {}", text::short(weight)),
    };
    Err((row, say!["the weight in column {name} is {what}. Give a number from 0 up; 0 leaves the row out."]))
}
