//! The logistic loss for labels in {−1, +1}.
//!
//! NLL = 1ᵀ log(1 + exp(−y ⊙ z)), and ∇w = Xᵀ(−y ⊙ 1 / (1 + exp(y ⊙ z))).

use crate::numeric::scalar::softplus;

/// log(1 + exp(−y·z)).
pub fn loss(y: f64, z: f64) -> f64 {
    softplus(-y * z)
}

/// −y / (1 + exp(y·z)). Where exp overflows the quotient is 0, which is right.
pub fn slope(y: f64, z: f64) -> f64 {
    -y / (1.0 + (y * z).exp())
}
