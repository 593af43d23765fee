//! Saved models: versioned JSON that reloads to the same scores, bit for bit.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{About, Model, Predictor, Support};
use crate::data::{Classes, Features, Input, Matrix, Preparation, Sequences};
use crate::error::{Error, Result};
use crate::kernel::{FeatureMap, Kernel, KernelSpec, kmers};
use crate::system;

const FORMAT: &str = "marginscope-model";
const VERSION: u32 = 2;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored<X = Features> {
    format: String,
    version: u32,
    classes: Classes,
    kernel: KernelSpec,
    bias: f64,
    about: About,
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
}

impl Model {
    /// Whether every number in it is finite, as it must be to be saved.
    pub(crate) fn is_finite(&self) -> bool {
        let numbers = match &self.predictor {
            Predictor::Weights { w, .. } => w,
            Predictor::Support(support) => &support.coefficients(),
        };
        let margins = self.about.vectors.iter().map(|vector| &vector.margin);
        numbers.iter().chain(margins).chain([&self.bias]).all(|number| number.is_finite())
    }

    /// The earliest version that can say all of this model, so that as many builds as can will open it.
    fn least_version(&self) -> u32 {
        let is_strict = |input: &Input| matches!(input, Input::Category { matching, .. } if !matching.is_default());
        let has_strict_names = !self.classes.matching.is_default() || self.preparation.inputs().iter().any(is_strict);
        if has_strict_names || !self.classes.positives.is_empty() { 2 } else { 1 }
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

    fn stored(&self) -> Result<Stored<&Support>> {
        if !self.is_finite() {
            return Err(Error::data("the model's numbers are not finite, so it is not saved. Mend the fit first."));
        }
        let predictor = match &self.predictor {
            Predictor::Weights { map, w } => StoredPredictor::Weights {
                keys: map.keys().iter().map(|key| format!("{key:x}")).collect(),
                w: w.clone(),
            },
            Predictor::Support(support) => {
                StoredPredictor::Support { coefficients: support.coefficients(), x: &**support }
            }
        };
        Ok(Stored {
            format: FORMAT.into(),
            version: self.least_version(),
            classes: self.classes.clone(),
            kernel: self.kernel_spec.clone(),
            bias: self.bias,
            about: self.about.clone(),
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

impl Stored {
    fn into_model(self) -> Option<Model> {
        let width = self.preparation.width();
        let (like, is_sound) = match &self.preparation {
            Preparation::Sequences(alphabet) => {
                let fits = |counting: kmers::Counting| {
                    (1..=kmers::longest(*alphabet)).contains(&counting.beta.len())
                        && counting.beta.iter().all(|beta| *beta >= 0.0)
                };
                let is_short = !matches!(self.kernel.kernel, Kernel::Spectrum { length: 51.., .. });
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
                    Kernel::Poly { degree, .. } => (1..=20).contains(degree),
                    kernel @ (Kernel::Rbf { .. } | Kernel::Gaussian { .. }) => kernel.decay() > Some(0.0),
                    Kernel::Spectrum { .. } | Kernel::MixedSpectrum { .. } | Kernel::WeightedDegree { .. } => false,
                };
                (Matrix::Dense(Array2::zeros((0, width))).into(), width > 0 && divides && is_for_vectors)
            }
        };
        (is_sound && self.about.platt.is_none_or(|platt| platt.slope > 0.0)).then_some(())?;
        let predictor = match self.predictor {
            StoredPredictor::Weights { keys, w } => {
                let keys = keys.iter().map(|key| u128::from_str_radix(key, 16).ok()).collect::<Option<_>>()?;
                let map = FeatureMap::with_keys(&self.kernel, &like, keys)
                    .ok()
                    .filter(|map| map.len() == w.len() && map.is_well_formed())?;
                Predictor::Weights { map: Arc::new(map), w }
            }
            StoredPredictor::Support { coefficients, x } => {
                let is_alike = match (&x, &like) {
                    (Features::Vectors { matrix, .. }, Features::Vectors { .. }) => {
                        matrix.width() == width && matrix.is_well_formed()
                    }
                    (Features::Sequences(own), Features::Sequences(like)) => own.alphabet == like.alphabet,
                    _ => false,
                };
                (is_alike && x.rows() == coefficients.len())
                    .then(|| Predictor::Support(Arc::new(Support::new(x, coefficients))))?
            }
        };
        Some(Model {
            classes: self.classes,
            preparation: self.preparation,
            kernel_spec: self.kernel,
            about: self.about,
            bias: self.bias,
            predictor,
        })
    }
}
