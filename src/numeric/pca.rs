//! The two leading principal components, by power iteration.

use ndarray::Array1;
use rand::RngExt;

use super::seeded;

/// Unit vectors and their variances, given the product of an `n`×`n` covariance matrix with a vector.
pub fn leading_two(n: usize, covariance_times: impl Fn(&Array1<f64>) -> Array1<f64>) -> [(Array1<f64>, f64); 2] {
    let mut rng = seeded(0);
    let mut find = |found: &Array1<f64>| {
        let mut direction = Array1::from_shape_fn(n, |_| rng.random::<f64>() - 0.5);
        let mut variance = 0.0;
        let orthonormal = |v: Array1<f64>| {
            let rest = &v - &(found * found.dot(&v));
            let length = rest.dot(&rest).sqrt();
            (length > 1e-12 * v.dot(&v).sqrt()).then(|| (rest / length, length))
        };
        direction = orthonormal(direction.clone()).map_or(direction, |unit| unit.0);
        for _ in 0..60 {
            let Some(next) = orthonormal(covariance_times(&direction)) else { break };
            (direction, variance) = next;
        }
        // The sign is arbitrary, and is fixed so that a picture does not flip when a row is edited.
        let sign = direction.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0).signum();
        (direction * sign, variance)
    };
    let first = find(&Array1::zeros(n));
    let second = find(&first.0);
    [first, second]
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_eigenvectors() {
        let covariance = ndarray::array![[2.0, 1.0, 0.0], [1.0, 2.0, 0.0], [0.0, 0.0, 1.5]];
        let [first, second] = super::leading_two(3, |v| covariance.dot(v));
        assert!((first.1 - 3.0).abs() < 1e-9 && (first.0[0] - 0.5f64.sqrt()).abs() < 1e-9);
        assert!((second.1 - 1.5).abs() < 1e-9 && (second.0[2] - 1.0).abs() < 1e-9);
    }
}
