//! A kernel of the user's own, laid out as LIBSVM has it.
//!
//! A row's first feature is its number among the training rows, from 1; the others are its values with each of those.
//! So any subset of the rows still knows its kernel matrix, and a support vector needs only its number.

use crate::data::{Features, Matrix, Row, Sparse};

/// K(training, other). A row with no number, as a new one is, gives 0.
pub fn value(training: Row, other: Row, width: usize) -> f64 {
    let number = training.get(0) as usize;
    if (1..width).contains(&number) { other.get(number) } else { 0.0 }
}

/// These rows with only their numbers.
pub fn numbers_alone(x: &Features) -> Features {
    let Some(matrix) = x.matrix() else { return x.clone() };
    let mut numbers = Sparse::with_width(matrix.width());
    for row in 0..matrix.rows() {
        numbers.push(0, matrix.row(row).get(0));
        numbers.end_row();
    }
    Matrix::Sparse(numbers).into()
}
