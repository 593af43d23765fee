//! Preconditioned conjugate gradients for Newton's system H·x = −g: Nocedal and Wright's Algorithm 5.3.
//!
//! H is to be in centred and scaled coordinates, where rounding has a known size.

use ndarray::Array1;

/// A direction with no more curvature than this has only what rounding gives.
const LEAST_CURVATURE: f64 = 1e-14;

/// The products with H that `unguided` may take.
const MOST_PRODUCTS: usize = 500;

/// Where the iteration ended. Short of the accuracy, `x` still leads downhill.
pub struct Iterate {
    pub x: Array1<f64>,
    pub is_accurate: bool,
}

/// With no preconditioner. It may leave the share `accuracy` of the gradient unexplained.
pub fn unguided(
    hessian_times: impl Fn(&Array1<f64>) -> Array1<f64>,
    gradient: &Array1<f64>,
    accuracy: f64,
) -> Array1<f64> {
    guided(hessian_times, Clone::clone, gradient, accuracy, MOST_PRODUCTS).x
}

/// With an estimate of H⁻¹ as the preconditioner.
pub fn guided(
    hessian_times: impl Fn(&Array1<f64>) -> Array1<f64>,
    estimated_inverse: impl Fn(&Array1<f64>) -> Array1<f64>,
    gradient: &Array1<f64>,
    accuracy: f64,
    most_products: usize,
) -> Iterate {
    let mut x = Array1::zeros(gradient.len());
    let mut residual = -gradient;
    let mut search = estimated_inverse(&residual);
    // Under a good estimate, about twice what the quadratic model has still to gain.
    let mut left = residual.dot(&search);
    let enough = accuracy * accuracy * left;
    for _ in 0..most_products {
        let product = hessian_times(&search);
        let curvature = search.dot(&product);
        if curvature <= LEAST_CURVATURE * search.dot(&search) {
            break;
        }
        x.scaled_add(left / curvature, &search);
        residual.scaled_add(-left / curvature, &product);
        let preconditioned = estimated_inverse(&residual);
        let before = std::mem::replace(&mut left, residual.dot(&preconditioned));
        if left <= enough {
            return Iterate { x, is_accurate: true };
        }
        search = search * (left / before) + preconditioned;
    }
    Iterate { x, is_accurate: false }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_true_inverse_solves_in_one_product_what_takes_two_without_it() {
        let hessian = array![[4.0, 1.0], [1.0, 3.0]];
        let inverse = array![[3.0, -1.0], [-1.0, 4.0]] / 11.0;
        let gradient = array![-1.0, -2.0];
        let times = |v: &Array1<f64>| hessian.dot(v);
        let is_solved = |x: &Array1<f64>| (x - array![1.0, 7.0] / 11.0).iter().all(|error: &f64| error.abs() < 1e-14);

        assert!(!guided(times, Clone::clone, &gradient, 1e-10, 1).is_accurate);
        assert!(is_solved(&unguided(times, &gradient, 1e-10)));
        let at_once = guided(times, |v| inverse.dot(v), &gradient, 1e-10, 1);
        assert!(at_once.is_accurate && is_solved(&at_once.x));
    }
}
