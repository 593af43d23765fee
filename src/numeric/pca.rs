//! The leading principal components, by power iteration.

use ndarray::Array1;
use rand::RngExt;

use super::seeded;

/// Unit vectors and their variances, given the product of an `n`×`n` covariance matrix with a vector.
pub fn leading(
    count: usize,
    n: usize,
    covariance_times: impl Fn(&Array1<f64>) -> Array1<f64>,
) -> Vec<(Array1<f64>, f64)> {
    let mut rng = seeded(0);
    let mut found: Vec<(Array1<f64>, f64)> = Vec::new();
    for _ in 0..count {
        let orthonormal = |v: Array1<f64>| {
            let rest = found.iter().fold(v.clone(), |rest, (earlier, _)| &rest - &(earlier * earlier.dot(&rest)));
            let length = rest.dot(&rest).sqrt();
            (length > 1e-12 * v.dot(&v).sqrt()).then(|| (rest / length, length))
        };
        let random = Array1::from_shape_fn(n, |_| rng.random::<f64>() - 0.5);
        let mut direction = orthonormal(random.clone()).map_or(random, |unit| unit.0);
        let mut variance = 0.0;
        for _ in 0..60 {
            let Some(next) = orthonormal(covariance_times(&direction)) else { break };
            (direction, variance) = next;
        }
        // The sign is arbitrary, and is fixed so that a picture does not flip when a row is edited.
        let sign = direction.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0).signum();
        found.push((direction * sign, variance));
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_eigenvectors() {
        let covariance = ndarray::array![[2.0, 1.0, 0.0], [1.0, 2.0, 0.0], [0.0, 0.0, 1.5]];
        let [first, second] = &super::leading(2, 3, |v| covariance.dot(v))[..] else { panic!() };
        assert!((first.1 - 3.0).abs() < 1e-9 && (first.0[0] - 0.5f64.sqrt()).abs() < 1e-9);
        assert!((second.1 - 1.5).abs() < 1e-9 && (second.0[2] - 1.0).abs() < 1e-9);
    }
}
