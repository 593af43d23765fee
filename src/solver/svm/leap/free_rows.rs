//! A leap over the free rows: with every other α fixed, the dual's maximum over these is one linear system.
//!
//! In β = Δ(α·y) the dual rises by gᵀβ − ½βᵀKβ, where g is the rows' gradient. Under 1ᵀβ = 0 that is greatest at
//! β = K⁻¹(g − b·1). The leap walks towards that point. A row that meets a bound stays there, and the walk goes on
//! without it.

use super::landing::Landing;
use crate::numeric::factor::Factor;
use crate::numeric::{Threads, vector};
use crate::solver::svm::problem::{AlphaStatus, DualProblem};
use crate::system::cancel;

/// The most rows in one leap, since their kernel matrix is held twice.
pub const MOST_ROWS: usize = 1800;

/// K's diagonal is raised by this share. Along a direction in which K is singular, the walk then goes to a bound.
const RIDGE: f64 = 1e-12;

/// `gradient` must be up to date on the free rows. `None` if there is no pair of them.
pub fn walk(dual: &DualProblem, alpha: &[f64], gradient: &[f64], threads: &Threads) -> Option<Landing> {
    let (rows, g) = free_rows(dual, alpha, gradient)?;
    let kernel = dual.gram.matrix(&rows, threads);
    let mut factor = Factor::new(&kernel, RIDGE, &[&g, &vec![1.0; rows.len()]], threads);
    let y: Vec<f64> = rows.iter().map(|&row| dual.y[row as usize]).collect();
    let bounds: Vec<f64> = rows.iter().map(|&row| dual.bounds[row as usize]).collect();
    let start: Vec<f64> = rows.iter().map(|&row| alpha[row as usize]).collect();

    let mut alpha = start.clone();
    // After going the share t of the way, the gradient of the rows that are left is (1 − t) times what it was.
    let mut left_of_gradient = 1.0;
    let mut stopped = 0;
    while let Some(beta) = direction(&factor) {
        cancel::check();
        let change = |t: usize| left_of_gradient * y[t] * beta[t];
        let limit = |t: usize| if change(t) > 0.0 { bounds[t] } else { 0.0 };
        let reaches = (0..rows.len()).filter(|&t| change(t) != 0.0).map(|t| (t, (limit(t) - alpha[t]) / change(t)));
        let first_met = reaches.filter(|reach| reach.1 < 1.0).min_by(|a, b| a.1.total_cmp(&b.1));
        let share = first_met.map_or(1.0, |met| met.1);
        for t in 0..rows.len() {
            alpha[t] = (alpha[t] + share * change(t)).clamp(0.0, bounds[t]);
        }
        let Some((met, _)) = first_met else { break };
        alpha[met] = limit(met);
        factor.take_out(met);
        left_of_gradient *= 1.0 - share;
        stopped += 1;
    }

    let beta: Vec<f64> = (0..rows.len()).map(|t| y[t] * (alpha[t] - start[t])).collect();
    let k_beta: Vec<f64> = kernel.chunks(rows.len()).map(|line| vector::dot(line, &beta)).collect();
    let gain = vector::dot(&g, &beta) - vector::dot(&beta, &k_beta) / 2.0;
    Some(Landing { rows, alpha, iterations: stopped, gain })
}

/// The free rows, and their gradient less its mean. Of too many, those whose gradient is farthest from it.
fn free_rows(dual: &DualProblem, alpha: &[f64], gradient: &[f64]) -> Option<(Vec<u32>, Vec<f64>)> {
    let mut rows = dual.gram.all_rows();
    rows.retain(|&row| dual.status(row as usize, alpha[row as usize]) == AlphaStatus::Free);
    let mean = rows.iter().map(|&row| gradient[row as usize]).sum::<f64>() / rows.len() as f64;
    let centred = |&row: &u32| gradient[row as usize] - mean;
    if rows.len() > MOST_ROWS {
        rows = crate::numeric::largest(rows, MOST_ROWS, |row| centred(row).abs());
    }
    // The rows likeliest to leave come last, where taking them out of the factor costs least.
    rows.sort_by(|&a, &b| {
        let room = |row: u32| alpha[row as usize].min(dual.bounds[row as usize] - alpha[row as usize]);
        room(b).total_cmp(&room(a))
    });
    let g = rows.iter().map(centred).collect();
    (rows.len() >= 2).then_some((rows, g))
}

/// β = K⁻¹(g − b·1) over the rows still in the factor, with the b that makes 1ᵀβ = 0. `None` if no pair is left.
fn direction(factor: &Factor) -> Option<Vec<f64>> {
    let mut z = factor.half_solved(0);
    let ones = factor.half_solved(1);
    let b = vector::dot(&ones, &z) / vector::dot(&ones, &ones);
    vector::add_scaled(&mut z, -b, &ones);
    let mut beta = factor.back_substitute(&z);

    // Where K is nearly singular, rounding leaves a sum that matters.
    let moving: Vec<usize> = (0..beta.len()).filter(|&t| factor.is_in(t)).collect();
    let excess = beta.iter().sum::<f64>() / moving.len() as f64;
    moving.iter().for_each(|&t| beta[t] -= excess);
    (moving.len() >= 2 && excess.is_finite()).then_some(beta)
}
