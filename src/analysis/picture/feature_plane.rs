//! Two coordinates of each row in the kernel's feature space: features of φ(x), or kernel principal components.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis as Along};

use super::{AxisNames, telling};
use crate::analysis::MOST_CHOICES;
use crate::data::{Class, Matrix};
use crate::kernel::{FeatureMap, FittedKernel, Kernel, Term};
use crate::numeric::{Threads, pca};
use crate::plot::{Axis, Point};
use crate::run::Prepared;
use crate::text;

/// The most values of φ(X) that are written out.
const MOST_VALUES: f64 = 1e7;

/// Kernel components are those of a sample of this many rows of each of two classes, and the first few are on offer.
const SAMPLED: usize = 128;
const COMPONENTS: usize = 8;

/// A component whose variance is under this share of the first's is rounding error.
const NEGLIGIBLE: f64 = 1e-9;

/// The operations that placing the rows on two components may take. Past it, only some rows are placed.
const MOST_OPERATIONS: usize = 2_000_000_000;

pub struct FeaturePlane {
    pub names: [String; 2],
    pub ranges: [Axis; 2],
    pub places: Arc<[Point]>,
    /// What else could go across or up.
    pub choices: Vec<String>,
    /// How many features φ has, if the axes are two of them.
    pub dimension: Option<usize>,
}

impl FeaturePlane {
    pub fn new(prepared: &Prepared, names: &AxisNames) -> Option<Self> {
        Self::of_features(prepared, names).or_else(|| Self::of_components(prepared, names))
    }

    fn of_places(names: [String; 2], places: Vec<Point>, choices: Vec<String>, dimension: Option<usize>) -> Self {
        let ranges = [0, 1].map(|k| Axis::around_bulk(places.iter().map(|place| place[k])).padded(0.06));
        Self { names, ranges, places: places.into(), choices, dimension }
    }

    /// Where φ has few features. Many columns as they are, or motifs' counts, say little two at a time.
    fn of_features(prepared: &Prepared, names: &AxisNames) -> Option<Self> {
        let spec = &prepared.plan.kernel_spec;
        let train = &prepared.problem.train;
        let dimension = FeatureMap::dimension(spec, &train.x)?;
        let is_telling = matches!(spec.kernel, Kernel::Poly { .. }) || train.x.matrix()?.width() == 2;
        if !is_telling || dimension > MOST_CHOICES as f64 || dimension * train.len() as f64 > MOST_VALUES {
            return None;
        }
        let map = FeatureMap::fit(spec, &train.x).ok()?;
        let phi = map.apply(&train.x, &Threads::ONE).matrix()?.clone();
        let columns = prepared.problem.preparation.feature_names();
        let choices: Vec<String> = (0..map.len()).map(|feature| map.name(map.key(feature), &columns)).collect();
        let chosen = telling::pair_of_features(&phi, &train.class, places_among(&choices, names), |feature| feature)?;
        let places = (0..train.len()).map(|row| chosen.map(|feature| phi.row(row).get(feature))).collect();
        Some(Self::of_places(chosen.map(|feature| choices[feature].clone()), places, choices, Some(map.len())))
    }

    /// Kernel PCA (Schölkopf, Smola and Müller 1998). Of the first few components, the two that tell the classes best.
    fn of_components(prepared: &Prepared, names: &AxisNames) -> Option<Self> {
        let threads = &Threads::ONE;
        let train = &prepared.problem.train;
        let class_count = train.counts().len();
        let of_class =
            |class| train.indices_of(class).step_by((train.count(class) * class_count).div_ceil(2 * SAMPLED).max(1));
        let mut sample: Vec<u32> = Class::first(class_count).flat_map(of_class).map(|index| index as u32).collect();
        sample.sort_unstable();
        let size = sample.len();
        let fitted = FittedKernel::fit(&prepared.plan.kernel_spec, &train.x, threads).ok()?;
        let embedded = fitted.embed(&train.x, threads);
        let kernel = Array2::from_shape_vec((size, size), fitted.matrix(&embedded, &sample, &sample, threads)).ok()?;

        // Centring φ on the sample's mean takes the row and column means from K.
        let means = kernel.mean_axis(Along(0))?;
        let centred = &kernel - &means - means.view().insert_axis(Along(1)) + means.mean()?;
        let mut components = pca::leading(COMPONENTS.min(size), size, |v| centred.dot(v));
        let greatest = components.first()?.1;
        let is_real = |(v, value): &(Array1<f64>, f64)| *value > NEGLIGIBLE * greatest && v.dot(&centred.dot(v)) > 0.0;
        components.retain(is_real);
        let share = |value: f64| text::percent(value / centred.diag().sum());
        let choices: Vec<String> = (1..=components.len()).map(|number| format!("kernel PC{number}")).collect();

        let of_sample = Matrix::Dense(Array2::from_shape_fn((size, components.len()), |(row, k)| components[k].0[row]));
        let classes: Vec<Class> = sample.iter().map(|&row| train.class[row as usize]).collect();
        let chosen = telling::pair_of_features(&of_sample, &classes, places_among(&choices, names), |k| k)?;

        let stride = (2 * train.len() * size * (embedded.cost() + 20)).div_ceil(MOST_OPERATIONS).max(1);
        let placed: Vec<u32> = (0..train.len() as u32).step_by(stride).collect();
        let mut places = vec![[f64::NAN; 2]; train.len()];
        for (axis, (v, value)) in chosen.iter().map(|&k| &components[k]).enumerate() {
            // The component is Σ aₛ·φ(xₛ), where a = v / √λ gives it unit length.
            let a = (v - v.mean()?) / value.sqrt();
            let terms: Vec<Term> = sample.iter().zip(&a).map(|(&row, &weight)| Term { row, weight }).collect();
            for (&row, sum) in placed.iter().zip(fitted.sums(&embedded, &terms, &embedded, &placed, threads)) {
                places[row as usize][axis] = sum - a.dot(&means);
            }
        }
        let names = chosen.map(|k| format!("{} {}", choices[k], share(components[k].1)));
        Some(Self::of_places(names, places, choices, None))
    }
}

fn places_among(choices: &[String], names: &AxisNames) -> [Option<usize>; 2] {
    names.each_ref().map(|name| choices.iter().position(|choice| Some(choice) == name.as_ref()))
}
