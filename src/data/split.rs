//! Seeded, stratified choices of rows.

use rand::seq::SliceRandom;

use super::Class;
use crate::numeric::seeded;

/// The places of the negative rows and of the positive ones, each shuffled.
pub fn shuffled_classes(classes: &[Class], seed: u64) -> [Vec<usize>; 2] {
    let mut rng = seeded(seed);
    Class::BOTH.map(|class| {
        let mut places: Vec<usize> = (0..classes.len()).filter(|&place| classes[place] == class).collect();
        places.shuffle(&mut rng);
        places
    })
}

/// Marks `count` rows, in the classes' proportions. Each class has a row marked and `spare` unmarked, if it can.
pub fn choose(classes: &[Class], count: usize, spare: usize, seed: u64) -> Vec<bool> {
    let [negatives, positives] = shuffled_classes(classes, seed);
    let within = |wanted: usize, class: &[usize]| wanted.max(1).min(class.len().saturating_sub(spare));
    let share = (count as f64 * positives.len() as f64 / classes.len() as f64).round() as usize;
    let from_positives = within(share.min(count.saturating_sub(1)), &positives);
    let from_negatives = within(count.saturating_sub(from_positives), &negatives);
    let mut chosen = vec![false; classes.len()];
    positives[..from_positives].iter().chain(&negatives[..from_negatives]).for_each(|&place| chosen[place] = true);
    chosen
}
