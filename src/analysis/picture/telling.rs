//! Choosing two features to draw the rows by.

use ndarray::Array1;

use crate::data::{Class, Matrix};
use crate::numeric::{self, Threads};

/// Fills in the axes that are not given with the features whose class means lie most deviations apart.
///
/// Features of one `column` never go together, and one with just two values comes last, since it piles the rows up.
pub fn pair_of_features(
    matrix: &Matrix,
    classes: &[Class],
    given: [Option<usize>; 2],
    column: impl Fn(usize) -> usize,
) -> Option<[usize; 2]> {
    let threads = &Threads::ONE;
    let all = matrix.moments(|_| 1.0, threads);
    let between = spread_of_means(matrix, classes, &all.mean);
    let is_graded = graded(matrix);
    let merit = |&feature: &usize| {
        if all.variance[feature] <= 1e-20 * all.mean[feature].powi(2) {
            return -1.0;
        }
        let apart = (between[feature] / all.variance[feature]).sqrt();
        f64::from(is_graded[feature]) + apart / (1.0 + apart)
    };
    let best_beside = |other: Option<usize>| {
        let free = (0..matrix.width()).filter(|&feature| other.is_none_or(|other| column(other) != column(feature)));
        numeric::largest(free, 1, merit).pop()
    };
    match given {
        [Some(across), Some(up)] if across != up => Some([across, up]),
        [Some(across), _] => Some([across, best_beside(Some(across))?]),
        [None, Some(up)] => Some([best_beside(Some(up))?, up]),
        [None, None] => {
            let first = best_beside(None)?;
            let second = best_beside(Some(first))?;
            Some([first.min(second), first.max(second)])
        }
    }
}

/// Each feature's variance between the classes' means.
fn spread_of_means(matrix: &Matrix, classes: &[Class], mean: &Array1<f64>) -> Array1<f64> {
    let mut rows: Vec<usize> = (0..classes.len()).collect();
    rows.sort_by_key(|&row| classes[row]);
    let mut between = Array1::zeros(matrix.width());
    for own in rows.chunk_by(|&a, &b| classes[a] == classes[b]) {
        let mut own_mean = vec![0.0; matrix.width()];
        own.iter().for_each(|&row| matrix.row(row).add_to(&mut own_mean, 1.0 / own.len() as f64));
        between.scaled_add(own.len() as f64 / classes.len() as f64, &(Array1::from(own_mean) - mean).pow2());
    }
    between
}

/// Whether each feature has more than two values, judged by its first few thousand rows.
fn graded(matrix: &Matrix) -> Vec<bool> {
    let rows = matrix.rows().min(4000);
    let mut values: Vec<Vec<f64>> = vec![Vec::new(); matrix.width()];
    let mut stored = vec![0; matrix.width()];
    for row in (0..rows).map(|place| place * matrix.rows() / rows) {
        matrix.row(row).for_each(|feature, value| {
            stored[feature] += 1;
            if values[feature].len() < 3 && !values[feature].contains(&value) {
                values[feature].push(value);
            }
        });
    }
    // A sparse row's zeros are not visited.
    values.iter().zip(stored).map(|(values, stored)| values.len() + usize::from(stored < rows) > 2).collect()
}
