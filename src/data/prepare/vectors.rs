//! The vectors of a LIBSVM file as features.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Scale;
use crate::data::{Features, Matrix, Sparse, Texts};
use crate::numeric::pages;

pub fn divisors(matrix: &Matrix, rows: &[u32], weight: impl Fn(u32) -> f64, scale: Scale) -> Vec<f64> {
    if scale == Scale::None {
        return vec![1.0; matrix.width()];
    }
    let each_value = |visit: &mut dyn FnMut(f64, usize, f64)| {
        rows.iter().for_each(|&row| matrix.row(row as usize).for_each(|j, value| visit(weight(row), j, value)));
    };
    let m: f64 = rows.iter().map(|&row| weight(row)).sum();
    let n = matrix.width();
    let mut count = vec![0.0; n];
    let mut sum = vec![0.0; n];
    let mut size = vec![0.0; n];
    let mut squares = vec![0.0; n];
    each_value(&mut |c, j, value| {
        count[j] += c;
        sum[j] += c * value;
        size[j] = value.abs().max(size[j]);
    });
    each_value(&mut |c, j, value| squares[j] += c * (value - sum[j] / m).powi(2));
    let divisor = |j: usize| {
        let deviation = ((squares[j] + (m - count[j]) * (sum[j] / m).powi(2)) / m).sqrt();
        match scale {
            _ if deviation <= 1e-13 * size[j] || !deviation.is_finite() => 1.0,
            Scale::MaxAbs => size[j],
            Scale::None | Scale::Standard => deviation,
        }
    };
    (0..n).map(divisor).collect()
}

pub fn apply(known: (&Arc<Texts>, &[f64], bool), matrix: &Arc<Matrix>, names: &Arc<Texts>, rows: &[u32]) -> Features {
    let (known, divisors, dense) = known;
    let is_as_trained = Arc::ptr_eq(known, names) && dense == matches!(**matrix, Matrix::Dense(_));
    if is_as_trained && rows.len() == matrix.rows() && divisors.iter().all(|&divisor| divisor == 1.0) {
        return Features::Vectors { matrix: matrix.clone(), unseen: Arc::default() };
    }
    let places: Vec<Option<usize>> = if Arc::ptr_eq(known, names) {
        (0..names.len()).map(Some).collect()
    } else {
        let by_name: FxHashMap<&str, usize> = known.iter().zip(0..).collect();
        names.iter().map(|name| by_name.get(name).copied()).collect()
    };
    let mut unseen = vec![0.0; if places.contains(&None) { rows.len() } else { 0 }];
    let mut each_value = |index: usize, store: &mut dyn FnMut(usize, f64)| {
        matrix.row(rows[index] as usize).for_each(|column, value| match places[column] {
            Some(place) => store(place, value / divisors[place]),
            None => unseen[index] += value * value,
        });
    };
    let prepared = if dense {
        let mut dense = pages::zeros(rows.len(), known.len());
        (0..rows.len()).for_each(|index| each_value(index, &mut |place, value| dense[[index, place]] = value));
        Matrix::Dense(dense)
    } else {
        let mut sparse = Sparse::with_width(known.len());
        let mut entries = Vec::new();
        for index in 0..rows.len() {
            each_value(index, &mut |place, value| entries.push((place, value)));
            entries.sort_unstable_by_key(|&(place, _)| place);
            entries.drain(..).for_each(|(place, value)| sparse.push(place, value));
            sparse.end_row();
        }
        Matrix::Sparse(sparse)
    };
    Features::Vectors { matrix: Arc::new(prepared), unseen: unseen.into() }
}
