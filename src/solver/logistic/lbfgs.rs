//! L-BFGS: an estimate of −H⁻¹∇ from the last few steps, in the centred and scaled coordinates.

use std::collections::VecDeque;
use std::sync::Arc;

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::objective::slice;
use crate::numeric::vector;

const REMEMBERED: usize = 10;

/// A step, the change in the gradient over it, and their inner product.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Secant {
    step: Array1<f64>,
    change: Array1<f64>,
    product: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory(VecDeque<Arc<Secant>>);

impl Memory {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn has_length(&self, length: usize) -> bool {
        self.0.iter().all(|secant| secant.step.len() == length && secant.change.len() == length)
    }

    pub fn remember(&mut self, step: Array1<f64>, change: Array1<f64>) {
        let product = step.dot(&change);
        // A pair with no curvature would make the estimate indefinite.
        if product > 1e-12 * change.dot(&change) && product.is_normal() {
            if self.0.len() == REMEMBERED {
                self.0.pop_front();
            }
            self.0.push_back(Arc::new(Secant { step, change, product }));
        }
    }

    /// The two-loop recursion.
    pub fn direction(&self, gradient: &Array1<f64>) -> Array1<f64> {
        let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
        let mut shares = Vec::new();
        for secant in self.0.iter().rev() {
            let share = vector::dot(slice(&secant.step), &direction) / secant.product;
            vector::add_scaled(&mut direction, -share, slice(&secant.change));
            shares.push(share);
        }
        if let Some(newest) = self.0.back() {
            let scale = newest.product / newest.change.dot(&newest.change);
            direction.iter_mut().for_each(|value| *value *= scale);
        }
        for (secant, share) in self.0.iter().zip(shares.into_iter().rev()) {
            let correction = share - vector::dot(slice(&secant.change), &direction) / secant.product;
            vector::add_scaled(&mut direction, correction, slice(&secant.step));
        }
        direction.into()
    }
}
