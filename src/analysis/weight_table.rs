//! The largest weights of many classes, side by side.

use rustc_hash::FxHashMap;

use crate::model::Model;

/// The weights that are looked at for each class.
const LISTED: usize = 500;

pub struct WeightTable {
    /// Each feature's name and its weight for each class, the largest anywhere first. A weight that is not among its
    /// class's largest is `None`.
    pub lines: Vec<(String, Vec<Option<f64>>)>,
    /// The greatest magnitude.
    pub largest: f64,
}

impl WeightTable {
    pub fn new(model: &Model) -> Option<Self> {
        let mut by_feature = FxHashMap::<String, Vec<Option<f64>>>::default();
        for class in model.classes.iter() {
            for (name, weight) in model.of_class(class).weights(LISTED).ok()? {
                by_feature.entry(name).or_insert_with(|| vec![None; model.classes.len()])[class.index()] = Some(weight);
            }
        }
        let size =
            |weights: &[Option<f64>]| weights.iter().flatten().fold(0.0, |most: f64, weight| most.max(weight.abs()));
        let mut lines: Vec<_> = by_feature.into_iter().collect();
        lines.sort_by(|a, b| size(&b.1).total_cmp(&size(&a.1)).then_with(|| a.0.cmp(&b.0)));
        lines.truncate(LISTED);
        Some(Self { largest: lines.first().map_or(0.0, |line| size(&line.1)), lines })
    }
}
