//! Solving H·x = g for a positive semi-definite H.

use ndarray::{Array1, Array2, s};

/// Solves `h·x = g`, reading the lower triangle of `h`.
///
/// A column that the earlier ones already explain, to within rounding, gets `x = 0`. So collinear columns are
/// no obstacle: the result solves the system within the span of the others.
pub fn solve(mut h: Array2<f64>, g: &Array1<f64>) -> Array1<f64> {
    let n = g.len();
    for j in 0..n {
        let row = h.slice(s![j, ..j]).to_owned();
        let pivot = h[[j, j]] - row.dot(&row);
        let root = if pivot > 1e-13 * h[[j, j]] && pivot > 1e-300 { pivot.sqrt() } else { f64::INFINITY };
        h[[j, j]] = root;
        for i in j + 1..n {
            h[[i, j]] = (h[[i, j]] - h.slice(s![i, ..j]).dot(&row)) / root;
        }
    }
    let mut x = g.clone();
    for i in 0..n {
        x[i] = (x[i] - h.slice(s![i, ..i]).dot(&x.slice(s![..i]))) / h[[i, i]];
    }
    for i in (0..n).rev() {
        x[i] = (x[i] - h.slice(s![i + 1.., i]).dot(&x.slice(s![i + 1..]))) / h[[i, i]];
    }
    x
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    #[test]
    fn solves_a_singular_system() {
        let h = array![[2.0, 2.0, 1.0], [2.0, 2.0, 1.0], [1.0, 1.0, 3.0]];
        let g = array![4.0, 4.0, 7.0];
        let x = super::solve(h.clone(), &g);
        assert!((h.dot(&x) - g).iter().all(|error| error.abs() < 1e-12), "{x}");
    }
}
