//! Saved models: versioned JSON that reloads to the same scores, bit for bit.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{About, Functions, Model, Predictor, Rule, Sums, Support};
use crate::data::{Class, Classes, Features, Input, Matrix, Preparation, Sequences};
use crate::error::{Error, Result};
use crate::kernel::{FeatureMap, Kernel, KernelSpec, Term, kmers};
use crate::settings::ModelKind;
use crate::system;

const FORMAT: &str = "marginscope-model";
const VERSION: u32 = 5;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a, X = Features> {
    format: String,
    version: u32,
    classes: Classes,
    kernel: KernelSpec,
    /// Of two classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bias: Option<f64>,
    /// Of many: for each class or each pair.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    biases: Vec<f64>,
    about: Cow<'a, About>,
    preparation: Preparation,
    predictor: StoredPredictor<X>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredPredictor<X> {
    /// A feature map's keys are in hexadecimal, since they outgrow the numbers that most JSON readers keep exact.
    Weights {
        keys: Vec<String>,
        w: Vec<f64>,
    },
    Support {
        coefficients: Vec<f64>,
        x: X,
    },
    /// A w for each class or each pair.
    #[serde(rename = "many-weights")]
    ManyWeights {
        keys: Vec<String>,
        w: Vec<Vec<f64>>,
    },
    /// For each pair, its rows of `x` and their α·y.
    #[serde(rename = "shared-support")]
    SharedSupport {
        terms: Vec<Vec<(u32, f64)>>,
        x: Features,
    },
}

fn spelled_keys(map: &FeatureMap) -> Vec<String> {
    map.keys().iter().map(|key| format!("{key:x}")).collect()
}

impl Model {
    /// Whether every number in it is finite, as it must be to be saved.
    pub(crate) fn is_finite(&self) -> bool {
        let are_finite = |numbers: &[f64]| numbers.iter().all(|number| number.is_finite());
        let is_rule_finite = match &self.rule {
            Rule::Two { bias, predictor: Predictor::Weights { w, .. } } => bias.is_finite() && are_finite(w),
            Rule::Two { bias, predictor: Predictor::Support(support) } => {
                bias.is_finite() && are_finite(&support.coefficients())
            }
            Rule::Many(functions) => functions.is_finite(),
        };
        is_rule_finite && self.about.vectors.iter().all(|vector| vector.margin.is_finite())
    }

    /// The earliest version that can say all of this model, so that as many builds as can will open it.
    fn least_version(&self) -> u32 {
        let is_strict = |input: &Input| matches!(input, Input::Category { matching, .. } if !matching.is_default());
        let has_strict_names = !self.classes.matching.is_default() || self.preparation.inputs().iter().any(is_strict);
        if self.kernel().inexact().is_some() || *self.kernel() == Kernel::Precomputed {
            5
        } else if self.about.threshold.is_some() {
            4
        } else if self.classes.are_many() {
            3
        } else if has_strict_names || self.classes.members(Class::POSITIVE).len() > 1 {
            2
        } else {
            1
        }
    }

    /// Writes the model as JSON. An existing file is replaced only once the new one is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let stored = self.stored()?;
        system::write_atomically(path.as_ref(), |file| {
            serde_json::to_writer(&mut *file, &stored)?;
            writeln!(file)
        })
    }

    /// The JSON that [`Self::save`] writes.
    ///
    /// ```
    /// use marginscope::{Dataset, Model, Run, Settings};
    ///
    /// let settings = Settings::new().with("kernel", "rbf")?;
    /// let data = Dataset::open("sonar", &settings)?;
    /// let mut run = Run::new(&data, &settings)?;
    /// run.finish();
    /// let model = run.model();
    /// assert_eq!(Model::from_json(model.to_json()?)?.scores(&data)?, model.clone().scores(&data)?);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string(&self.stored()?).map_err(|error| Error::data(error.to_string()))
    }

    fn stored(&self) -> Result<Stored<'_, &Support>> {
        if !self.is_finite() {
            return Err(Error::data("the model's numbers are not finite, so it is not saved. Mend the fit first."));
        }
        let predictor = match &self.rule {
            Rule::Two { predictor: Predictor::Weights { map, w }, .. } => {
                StoredPredictor::Weights { keys: spelled_keys(map), w: w.clone() }
            }
            Rule::Two { predictor: Predictor::Support(support), .. } => {
                StoredPredictor::Support { coefficients: support.coefficients(), x: &**support }
            }
            Rule::Many(functions) => match &functions.sums {
                Sums::Weights { map, w } => StoredPredictor::ManyWeights { keys: spelled_keys(map), w: w.clone() },
                Sums::Support(support) => {
                    let stored = |terms: &Vec<Term>| terms.iter().map(|term| (term.row, term.weight)).collect();
                    StoredPredictor::SharedSupport {
                        terms: support.terms.iter().map(stored).collect(),
                        x: support.pool.clone(),
                    }
                }
            },
        };
        Ok(Stored {
            format: FORMAT.into(),
            version: self.least_version(),
            classes: self.classes.clone(),
            kernel: self.kernel_spec.clone(),
            bias: self.functions().is_none().then(|| self.bias()),
            biases: self.functions().map(|functions| functions.biases.clone()).unwrap_or_default(),
            about: Cow::Borrowed(&self.about),
            preparation: self.preparation.clone(),
            predictor,
        })
    }

    /// Reads a model saved by this version or any earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&path.as_ref().display().to_string(), &system::read(path.as_ref())?)
    }

    /// As [`Self::load`], from a saved file's content or [`Self::to_json`].
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        Self::parse("the JSON", json.as_ref())
    }

    fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let unusable = |why: &dyn std::fmt::Display| {
            Error::data(format!(
                "{name} is not a marginscope model, or is damaged ({why}). Give a file from --out or :model."
            ))
        };
        let header: Header = serde_json::from_slice(bytes).map_err(|error| unusable(&error))?;
        if header.format != FORMAT {
            return Err(unusable(&format!("its format is {}", header.format)));
        }
        if header.version > VERSION {
            return Err(Error::data(format!(
                "{name} was saved by a newer marginscope (format {}). Upgrade to open it.",
                header.version
            )));
        }
        let stored: Stored = serde_json::from_slice(bytes).map_err(|error| unusable(&error))?;
        stored.into_model().ok_or_else(|| unusable(&"its parts do not fit together"))
    }
}

impl Stored<'_> {
    fn into_model(self) -> Option<Model> {
        let width = self.preparation.width();
        let (like, is_sound) = match &self.preparation {
            Preparation::Sequences(alphabet) => {
                let fits = |counting: kmers::Counting| {
                    (1..=kmers::longest(*alphabet)).contains(&counting.beta.len())
                        && counting.beta.iter().all(|beta| *beta >= 0.0)
                };
                // The length is checked first, since counting makes a list as long.
                let is_short = !matches!(self.kernel.kernel, Kernel::Spectrum { length: 51.., .. })
                    && self.kernel.kernel.inexact().is_none_or(|inexact| inexact.is_sound(*alphabet));
                (
                    Features::Sequences(Arc::new(Sequences::new(Vec::new(), Vec::new(), Some(*alphabet)))),
                    is_short && self.kernel.kernel.counting().is_some_and(fits),
                )
            }
            vectors @ (Preparation::Table(_) | Preparation::Sparse { .. }) => {
                let divides = match vectors {
                    Preparation::Table(inputs) => {
                        inputs.iter().all(|input| !matches!(input, Input::Number { divisor: 0.0, .. }))
                    }
                    Preparation::Sparse { .. } | Preparation::Sequences(_) => {
                        vectors.units().len() == width && vectors.units().iter().all(|unit| unit.1 != 0.0)
                    }
                };
                let is_for_vectors = match &self.kernel.kernel {
                    Kernel::Linear | Kernel::Tanh { .. } => true,
                    Kernel::Precomputed => !self.kernel.normalize,
                    Kernel::Poly { degree, .. } => (1..=20).contains(degree),
                    kernel @ (Kernel::Rbf { .. } | Kernel::Gaussian { .. }) => kernel.decay() > Some(0.0),
                    Kernel::Spectrum { .. }
                    | Kernel::MixedSpectrum { .. }
                    | Kernel::WeightedDegree { .. }
                    | Kernel::Gkm { .. }
                    | Kernel::Gapped { .. }
                    | Kernel::Mismatch { .. } => false,
                };
                (Matrix::Dense(Array2::zeros((0, width))).into(), width > 0 && divides && is_for_vectors)
            }
        };
        (is_sound && self.about.platt.is_none_or(|platt| platt.slope > 0.0)).then_some(())?;
        let map_of = |keys: Vec<String>, columns: &[Vec<f64>]| {
            let keys = keys.iter().map(|key| u128::from_str_radix(key, 16).ok()).collect::<Option<_>>()?;
            let map = FeatureMap::with_keys(&self.kernel, &like, keys).ok().filter(FeatureMap::is_well_formed)?;
            columns.iter().all(|w| w.len() == map.len()).then(|| Arc::new(map))
        };
        let is_alike = |x: &Features| match (x, &like) {
            (Features::Vectors { matrix, .. }, Features::Vectors { .. }) => {
                matrix.width() == width && matrix.is_well_formed()
            }
            (Features::Sequences(own), Features::Sequences(like)) => own.alphabet == like.alphabet,
            _ => false,
        };
        let two = |predictor| Some(Rule::Two { bias: self.bias.filter(|_| !self.classes.are_many())?, predictor });
        let many = |sums, count: usize| {
            let is_svm = self.about.model == ModelKind::Svm;
            let wanted = if is_svm { self.classes.pairs().count() } else { self.classes.len() };
            let is_whole = self.classes.are_many()
                && [count, self.biases.len()] == [wanted; 2]
                && [0, wanted].contains(&self.about.platts.len())
                && self.about.platt.is_none()
                && self.about.threshold.is_none();
            is_whole.then(|| Rule::Many(Arc::new(Functions { biases: self.biases.clone(), sums })))
        };
        let rule = match self.predictor {
            StoredPredictor::Weights { keys, w } => {
                two(Predictor::Weights { map: map_of(keys, std::slice::from_ref(&w))?, w })?
            }
            StoredPredictor::Support { coefficients, x } => {
                (is_alike(&x) && x.rows() == coefficients.len()).then_some(())?;
                two(Predictor::Support(Arc::new(Support::new(x, coefficients))))?
            }
            StoredPredictor::ManyWeights { keys, w } => {
                let count = w.len();
                many(Sums::Weights { map: map_of(keys, &w)?, w }, count)?
            }
            StoredPredictor::SharedSupport { terms, x } => {
                (is_alike(&x) && terms.iter().flatten().all(|term| (term.0 as usize) < x.rows())).then_some(())?;
                let count = terms.len();
                let of_pair =
                    |terms: Vec<(u32, f64)>| terms.into_iter().map(|(row, weight)| Term { row, weight }).collect();
                many(Sums::of_support(x, terms.into_iter().map(of_pair).collect()), count)?
            }
        };
        Some(Model {
            classes: self.classes,
            preparation: self.preparation,
            kernel_spec: self.kernel,
            about: self.about.into_owned(),
            rule,
        })
    }
}
