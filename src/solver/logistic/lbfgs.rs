//! L-BFGS: an estimate of −H⁻¹∇ from the last few steps, in the centred and scaled coordinates.

use std::collections::VecDeque;
use std::sync::Arc;

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::objective::slice;
use crate::numeric::vector;

const REMEMBERED: usize = 10;

/// A step s, the change y in the gradient over it, and sᵀy. The names in quotes are those in saves.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Secant {
    #[serde(rename = "step")]
    s: Array1<f64>,
    #[serde(rename = "change")]
    y: Array1<f64>,
    #[serde(rename = "product")]
    sy: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory(VecDeque<Arc<Secant>>);

impl Memory {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn has_length(&self, length: usize) -> bool {
        self.0.iter().all(|secant| secant.s.len() == length && secant.y.len() == length)
    }

    pub fn remember(&mut self, s: Array1<f64>, y: Array1<f64>) {
        let sy = s.dot(&y);
        // A pair with no curvature would make the estimate indefinite.
        if sy > 1e-12 * y.dot(&y) && sy.is_normal() {
            if self.0.len() == REMEMBERED {
                self.0.pop_front();
            }
            self.0.push_back(Arc::new(Secant { s, y, sy }));
        }
    }

    /// The two-loop recursion: Nocedal and Wright's Algorithm 7.4, on −∇.
    pub fn direction(&self, gradient: &Array1<f64>) -> Array1<f64> {
        let dot = |a: &Array1<f64>, b: &Array1<f64>| vector::dot(slice(a), slice(b));
        let mut q = -gradient;
        let mut alphas = Vec::new();
        for Secant { s, y, sy } in self.0.iter().rev().map(Arc::as_ref) {
            let alpha = dot(s, &q) / sy;
            add_scaled(&mut q, -alpha, y);
            alphas.push(alpha);
        }
        let gamma = self.0.back().map_or(1.0, |newest| newest.sy / newest.y.dot(&newest.y));
        let mut r = q * gamma;
        for (Secant { s, y, sy }, alpha) in self.0.iter().map(Arc::as_ref).zip(alphas.into_iter().rev()) {
            let beta = dot(y, &r) / sy;
            add_scaled(&mut r, alpha - beta, s);
        }
        r
    }
}

/// In vector instructions, since with many features this is most of a step.
fn add_scaled(sum: &mut Array1<f64>, factor: f64, term: &Array1<f64>) {
    vector::add_scaled(sum.as_slice_mut().unwrap_or_default(), factor, slice(term));
}
