//! A model of many classes, taken apart into models of two.

use std::sync::Arc;

use super::{Functions, Sums};
use crate::data::{Class, ClassPair, place_of_pair};
use crate::error::Result;
use crate::model::support::Support;
use crate::model::{About, Model, Predictor, Rule, SupportVector};
use crate::settings::ModelKind;

/// The weights that speak for one of many classes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClassWeights {
    /// The class that a positive weight speaks for.
    pub class: String,
    /// For an SVM, the other class of the pair.
    pub against: Option<String>,
    /// By feature name, the greatest in magnitude first, in the scaled units.
    pub weights: Vec<(String, f64)>,
    /// `b`.
    pub bias: f64,
}

impl Model {
    /// The two-class model that tells one class from another: an SVM's own for that pair, or softmax's difference of
    /// two columns. The later name in [`Self::classes`] is the positive one.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new().with("kernel", "rbf")?;
    /// let data = Dataset::open("digits", &settings)?;
    /// let mut run = Run::new(&data, &settings)?;
    /// run.finish();
    /// let pair = run.model().pair("8", "3")?;
    /// assert_eq!(pair.classes(), ["3", "8"]);
    /// assert!(pair.metrics(&data)?.accuracy > 0.99);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn pair(&self, one: &str, other: &str) -> Result<Self> {
        Ok(self.of_pair(self.classes.pair_named(one, other)?))
    }

    pub(crate) fn of_pair(&self, pair: ClassPair) -> Self {
        let Some(functions) = self.functions() else { return self.clone() };
        let place = place_of_pair(pair, self.classes.len());
        let [negative, positive] = pair.map(Class::index);
        let rule = match &functions.sums {
            Sums::Weights { map, w } if self.about.model == ModelKind::Logistic => {
                let w = w[positive].iter().zip(&w[negative]).map(|(positive, negative)| positive - negative).collect();
                Rule::Two {
                    bias: functions.biases[positive] - functions.biases[negative],
                    predictor: Predictor::Weights { map: map.clone(), w },
                }
            }
            Sums::Weights { .. } | Sums::Support(_) => {
                Rule::Two { bias: functions.biases[place], predictor: functions.predictor(place) }
            }
        };
        let names = pair.map(|class| self.classes.name(class));
        let in_pair = |vector: &SupportVector| {
            let side = names.iter().position(|&name| Some(name) == vector.class.as_deref())?;
            let own = vector.pairs.iter().find(|own| *own.against == *names[1 - side])?;
            Some(SupportVector::of_two(vector.row.clone(), side == 1, own.alpha, own.bounded, own.margin))
        };
        let about = About {
            platt: self.about.platts.get(place).copied().filter(|platt| platt.slope > 0.0),
            vectors: self.about.vectors.iter().filter_map(in_pair).collect(),
            ..self.about.bare()
        };
        Self { classes: self.classes.of_pair(pair), about, ..self.with_rule(rule) }
    }

    /// The same preparation and kernel under another rule, with no support vectors to list.
    fn with_rule(&self, rule: Rule) -> Self {
        Self {
            classes: self.classes.clone(),
            preparation: self.preparation.clone(),
            kernel_spec: self.kernel_spec.clone(),
            about: self.about.bare(),
            rule,
        }
    }

    /// One of the functions by itself, for its weights.
    pub(super) fn of_function(&self, functions: &Functions, function: usize) -> Self {
        self.with_rule(Rule::Two { bias: functions.biases[function], predictor: functions.predictor(function) })
    }

    /// The `most` weights of greatest magnitude: of each class under softmax, where they sum to zero over the classes,
    /// and of each pair of an SVM. Two classes have one set.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new().with("l2", 1)?;
    /// let mut run = Run::new(&Dataset::open("iris", &settings)?, &settings)?;
    /// run.finish();
    /// let virginica = &run.model().weights_by_class(1)?[2];
    /// assert_eq!((&*virginica.class, &*virginica.weights[0].0), ("virginica", "petal_width"));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn weights_by_class(&self, most: usize) -> Result<Vec<ClassWeights>> {
        let name = |class| self.classes.name(class).to_owned();
        let set = |model: &Self, class, against: Option<Class>| {
            Ok(ClassWeights {
                class: name(class),
                against: against.map(name),
                weights: model.weights(most)?,
                bias: model.bias(),
            })
        };
        let Some(functions) = self.functions() else {
            return Ok(vec![set(self, Class::POSITIVE, Some(Class::NEGATIVE))?]);
        };
        let of_class = |class: Class| set(&self.of_function(functions, class.index()), class, None);
        let of_pair = |(place, [negative, positive]): (usize, ClassPair)| {
            set(&self.of_function(functions, place), positive, Some(negative))
        };
        match self.about.model {
            ModelKind::Logistic => self.classes.iter().map(of_class).collect(),
            ModelKind::Svm => self.classes.pairs().enumerate().map(of_pair).collect(),
        }
    }

    /// What speaks for a class against all the others: its column of W, or the mean of its pairs' functions.
    pub(crate) fn of_class(&self, class: Class) -> Self {
        let Some(functions) = self.functions() else { return self.clone() };
        if self.about.model == ModelKind::Logistic {
            return self.of_function(functions, class.index());
        }
        let share = ((self.classes.len() - 1) as f64).recip();
        let own = self.classes.pairs().enumerate().filter(|(_, pair)| pair.contains(&class));
        let own: Vec<(usize, f64)> =
            own.map(|(place, [_, positive])| (place, share * Class::of_side(class == positive).sign())).collect();
        let predictor = match &functions.sums {
            Sums::Weights { map, w } => {
                let mean = (0..map.len()).map(|j| own.iter().map(|&(place, share)| share * w[place][j]).sum());
                Predictor::Weights { map: map.clone(), w: mean.collect() }
            }
            Sums::Support(support) => {
                let mut coefficients = vec![0.0; support.pool.rows()];
                for &(place, share) in &own {
                    support.terms[place].iter().for_each(|term| coefficients[term.row as usize] += share * term.weight);
                }
                Predictor::Support(Arc::new(Support::new(support.pool.clone(), coefficients)))
            }
        };
        self.with_rule(Rule::Two {
            bias: own.iter().map(|&(place, share)| share * functions.biases[place]).sum(),
            predictor,
        })
    }
}
