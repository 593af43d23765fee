//! Seeded, stratified choices of rows.

use rand::seq::SliceRandom;

use super::{Class, Dataset};
use crate::numeric::seeded;

/// The places of each class's rows, shuffled.
pub fn shuffled_classes(classes: &[Class], seed: u64) -> Vec<Vec<usize>> {
    let mut rng = seeded(seed);
    let mut by_class = vec![Vec::new(); classes.iter().max().map_or(0, |last| last.index() + 1)];
    classes.iter().enumerate().for_each(|(place, class)| by_class[class.index()].push(place));
    by_class.iter_mut().for_each(|places| places.shuffle(&mut rng));
    by_class
}

/// Marks `count` rows, in the classes' proportions. Each class has a row marked and `spare` unmarked, if it can.
pub fn choose(classes: &[Class], count: usize, spare: usize, seed: u64) -> Vec<bool> {
    let mut chosen = vec![false; classes.len()];
    let mut wanted = count;
    let mut rows_left = classes.len();
    for (classes_left, places) in shuffled_classes(classes, seed).iter().enumerate().rev() {
        let share = (wanted as f64 * places.len() as f64 / rows_left as f64).round() as usize;
        let taken = share.min(wanted.saturating_sub(classes_left)).max(1).min(places.len().saturating_sub(spare));
        places[..taken].iter().for_each(|&place| chosen[place] = true);
        wanted = wanted.saturating_sub(taken);
        rows_left -= places.len();
    }
    chosen
}

/// Puts each shuffled negative where its positive is. Apart, their likeness would count against a model.
///
/// `rows` are of `dataset` and ascend, and `places` has one entry for each.
pub fn keep_shuffles_beside<T: Copy>(dataset: &Dataset, rows: &[u32], places: &mut [T]) {
    let positives = dataset.len() as u32 / 2;
    for (index, row) in rows.iter().enumerate().filter(|_| dataset.provenance.has_shuffles) {
        if let Some(source) = row.checked_sub(positives).and_then(|source| rows.binary_search(&source).ok()) {
            places[index] = places[source];
        }
    }
}
