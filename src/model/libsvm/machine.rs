//! A model's numbers as LIBSVM arranges them.
//!
//! It has a function for each pair of classes (i, j), with i before j, and votes for i where that is above 0. A support
//! vector of class i has a coefficient for each other class. Of two classes the positive one comes first; of many, the
//! order is ours, and so each function is the negative of ours.

use std::sync::Arc;

use ndarray::Array2;

use crate::data::{Class, Matrix};
use crate::model::{Functions, Model, Predictor, Rule, Sums};
use crate::settings::ModelKind;

const ON_A_MAP: &str = "logistic regression on a feature map";

pub struct Machine {
    pub x: Arc<Matrix>,
    /// By class: a row of `x`, and its coefficients.
    pub vectors: Vec<Vec<(usize, Vec<f64>)>>,
    /// By pair: −b, and if there are probabilities, A and B in 1 / (1 + exp(A·f + B)).
    pub rho: Vec<f64>,
    pub platt: Vec<[f64; 2]>,
}

/// With the linear kernel, a w itself serves as a support vector.
fn as_rows(w: &[Vec<f64>]) -> Arc<Matrix> {
    Arc::new(Matrix::Dense(Array2::from_shape_fn((w.len(), w[0].len()), |(row, column)| w[row][column])))
}

/// The place of `other` among the coefficients of a vector of class `own`.
fn slot(own: Class, other: Class) -> usize {
    other.index() - usize::from(other > own)
}

impl Machine {
    /// An error names what LIBSVM cannot express.
    pub fn of(model: &Model) -> Result<Self, &'static str> {
        let (bias, predictor) = match &model.rule {
            Rule::Two { bias, predictor } => (bias, predictor),
            Rule::Many(functions) => return Self::of_many(model, functions),
        };
        let (x, coefficients) = match predictor {
            Predictor::Support(support) => {
                (support.features().matrix().ok_or("sequences")?.clone(), support.coefficients())
            }
            Predictor::Weights { map, w } if map.is_identity() => (as_rows(std::slice::from_ref(w)), vec![1.0]),
            Predictor::Weights { .. } => return Err(ON_A_MAP),
        };
        let all = coefficients.into_iter().map(|coefficient| vec![coefficient]).enumerate();
        let (positives, negatives) = all.partition(|(_, coefficients)| coefficients[0] > 0.0);
        // LIBSVM's threshold is always 0, so ours moves into the bias.
        let threshold = model.threshold();
        let platt = model.about.platt.iter().map(|platt| [-platt.slope, -platt.log_odds(threshold)]).collect();
        Ok(Self { x, vectors: vec![positives, negatives], rho: vec![threshold - bias], platt })
    }

    fn of_many(model: &Model, functions: &Functions) -> Result<Self, &'static str> {
        let classes = &model.classes;
        let pairs: Vec<_> = classes.pairs().collect();
        let zeros = || vec![0.0; classes.len() - 1];
        let mut vectors = vec![Vec::new(); classes.len()];
        let mut rho = functions.biases.clone();
        let x = match (&functions.sums, model.about.model) {
            (Sums::Weights { map, .. }, _) if !map.is_identity() => return Err(ON_A_MAP),
            // The class of the greatest z wins each of its pairs, under zᵢ − zⱼ.
            (Sums::Weights { w, .. }, ModelKind::Logistic) => {
                for own in classes.iter() {
                    let signs =
                        classes.iter().filter(|&other| other != own).map(|other| Class::of_side(other > own).sign());
                    vectors[own.index()].push((own.index(), signs.collect()));
                }
                rho = pairs.iter().map(|[i, j]| functions.biases[j.index()] - functions.biases[i.index()]).collect();
                as_rows(w)
            }
            (Sums::Weights { w, .. }, ModelKind::Svm) => {
                for (place, &[i, j]) in pairs.iter().enumerate() {
                    let mut coefficients = zeros();
                    coefficients[slot(j, i)] = -1.0;
                    vectors[j.index()].push((place, coefficients));
                }
                as_rows(w)
            }
            (Sums::Support(_), ModelKind::Logistic) => return Err("a model that was never fitted"),
            (Sums::Support(support), ModelKind::Svm) => {
                for (row, uses) in support.uses().into_iter().enumerate() {
                    let mut coefficients = zeros();
                    let mut class = None;
                    for (place, weight) in uses {
                        let [i, j] = pairs[place as usize];
                        let (own, other) = if weight > 0.0 { (j, i) } else { (i, j) };
                        coefficients[slot(own, other)] = -weight;
                        class = Some(own);
                    }
                    if let Some(class) = class {
                        vectors[class.index()].push((row, coefficients));
                    }
                }
                support.pool.matrix().ok_or("sequences")?.clone()
            }
        };
        let platt = model.about.platts.iter().map(|platt| [-platt.slope, platt.offset]).collect();
        Ok(Self { x, vectors, rho, platt })
    }
}
