//! The logistic loss for labels in {0, 1}.
//!
//! NLL = −yᵀz + 1ᵀ log(1 + exp(z)), and ∇w = Xᵀ(σ(z) − y).

use crate::numeric::scalar::sigmoid;

/// −y·z + log(1 + exp(z)), grouped so that the large terms cancel before the small one is added.
pub fn loss(y: f64, z: f64) -> f64 {
    (z.max(0.0) - y * z) + (-z.abs()).exp().ln_1p()
}

/// σ(z) − y, written so that it stays accurate when σ(z) is nearly 1.
pub fn slope(y: f64, z: f64) -> f64 {
    (1.0 - y) * sigmoid(z) - y * sigmoid(-z)
}
