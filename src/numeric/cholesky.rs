//! Solving H·x = g for a positive semi-definite H.

use ndarray::{Array1, Array2, s};

/// Solves `h·x = g`, reading the lower triangle of `h`.
///
/// A column that the earlier ones already explain, to within rounding, gets `x = 0`. So collinear columns are
/// no obstacle: the result solves the system within the span of the others.
pub fn solve(h: Array2<f64>, g: &Array1<f64>) -> Array1<f64> {
    let Factor(l) = &Factor::new(h, 1e-13);
    let mut x = forward_substitute(l, g);
    back_substitute(l, &mut x, g.len());
    x
}

/// For each column of `h` that the earlier ones explain but for the share `least_pivot`, the v with `h·v ≈ 0` that says how.
pub fn null_vectors(h: Array2<f64>, least_pivot: f64) -> Vec<Array1<f64>> {
    Factor::new(h, least_pivot).null_vectors()
}

/// Whether `h` is positive definite. It reads the lower triangle.
pub fn is_definite(h: Array2<f64>) -> bool {
    factor(h, 0.0).diag().iter().all(|root| root.is_finite())
}

/// L, where H = L·Lᵀ within the span of the columns that are kept.
pub struct Factor(Array2<f64>);

impl Factor {
    /// Reads the lower triangle. A column is left out if the earlier ones explain it but for the share `least_pivot`.
    pub fn new(h: Array2<f64>, least_pivot: f64) -> Self {
        Self(factor(h, least_pivot))
    }

    /// See [`null_vectors`].
    pub fn null_vectors(&self) -> Vec<Array1<f64>> {
        let l = &self.0;
        let of_column = |j: usize| {
            let mut v = Array1::zeros(l.nrows());
            v.slice_mut(s![..j]).assign(&-&l.slice(s![j, ..j]));
            back_substitute(l, &mut v, j);
            v[j] = 1.0;
            v
        };
        (0..l.nrows()).filter(|&j| l[[j, j]].is_infinite()).map(of_column).collect()
    }

    /// cᵀH⁻¹c, for a c that is at right angles to the null vectors.
    pub fn inverse_form(&self, c: &Array1<f64>) -> f64 {
        forward_substitute(&self.0, c).pow2().sum()
    }
}

/// Solves L·x = b.
fn forward_substitute(l: &Array2<f64>, b: &Array1<f64>) -> Array1<f64> {
    let mut x = b.clone();
    for i in 0..b.len() {
        x[i] = (x[i] - l.slice(s![i, ..i]).dot(&x.slice(s![..i]))) / l[[i, i]];
    }
    x
}

/// The lower triangle becomes L. A column that is explained already gets an infinite diagonal, which takes it out.
fn factor(mut h: Array2<f64>, least_pivot: f64) -> Array2<f64> {
    for j in 0..h.nrows() {
        crate::system::cancel::check();
        let row = h.slice(s![j, ..j]).to_owned();
        let pivot = h[[j, j]] - row.dot(&row);
        let root = if pivot > least_pivot * h[[j, j]] && pivot > 1e-300 { pivot.sqrt() } else { f64::INFINITY };
        h[[j, j]] = root;
        for i in j + 1..h.nrows() {
            h[[i, j]] = (h[[i, j]] - h.slice(s![i, ..j]).dot(&row)) / root;
        }
    }
    h
}

/// Solves Lᵀ·x = b in place, in the first `n` rows and columns.
fn back_substitute(l: &Array2<f64>, x: &mut Array1<f64>, n: usize) {
    for i in (0..n).rev() {
        x[i] = (x[i] - l.slice(s![i + 1..n, i]).dot(&x.slice(s![i + 1..n]))) / l[[i, i]];
    }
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
        let null = super::null_vectors(h, 1e-10);
        assert!(null.len() == 1 && (&null[0] - array![-1.0, 1.0, 0.0]).iter().all(|error| error.abs() < 1e-12));
    }
}
