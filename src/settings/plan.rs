//! Settings with every default filled in from the data.

use serde::{Deserialize, Serialize};

use super::{SEQUENCE_KERNELS, Settings, VECTOR_KERNELS, value};
use crate::data::{Alphabet, Features, Matrix, Moments, Problem};
use crate::error::{Error, Result};
use crate::kernel::{Kernel, KernelSpec, default_beta, kmers};
use crate::numeric::Threads;
use crate::system::memory_limit;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    Logistic,
    Svm,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    ZeroOne,
    PlusMinus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Optimizer {
    Gd,
    Newton,
    Lbfgs,
    Smo,
    Cd,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub model: ModelKind,
    pub encoding: Encoding,
    pub optimizer: Optimizer,
    pub rate: Option<f64>,
    pub l2: f64,
    pub intercept: bool,
    pub c: f64,
    pub kernel_spec: KernelSpec,
    /// For the negative class and the positive one.
    pub class_weights: [f64; 2],
    pub tol: f64,
    pub max_steps: u64,
    pub max_seconds: Option<f64>,
    pub threads: usize,
    pub cache_mb: usize,
}

impl ModelKind {
    pub fn name(self) -> &'static str {
        if self == Self::Svm { "svm" } else { "logistic" }
    }

    pub fn other(self) -> Self {
        if self == Self::Svm { Self::Logistic } else { Self::Svm }
    }
}

impl Encoding {
    pub fn name(self) -> &'static str {
        if self == Self::ZeroOne { "01" } else { "pm1" }
    }

    pub fn other(self) -> Self {
        if self == Self::ZeroOne { Self::PlusMinus } else { Self::ZeroOne }
    }

    pub fn label(self, positive: bool) -> f64 {
        match self {
            _ if positive => 1.0,
            Self::ZeroOne => 0.0,
            Self::PlusMinus => -1.0,
        }
    }
}

impl Optimizer {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gd => "gd",
            Self::Newton => "newton",
            Self::Lbfgs => "lbfgs",
            Self::Smo => "smo",
            Self::Cd => "cd",
        }
    }
}

impl Plan {
    pub fn weight(&self, positive: bool) -> f64 {
        self.class_weights[usize::from(positive)]
    }

    /// The most that an α of this class may be.
    pub fn bound(&self, positive: bool) -> f64 {
        self.c * self.weight(positive)
    }

    /// The cache for each of so many fits at once, in MiB. Together they take at most a third of the memory allowed.
    pub fn cache_share_mb(&self, fits: usize) -> usize {
        self.cache_mb.min((memory_limit() / 3.0) as usize >> 20) / fits
    }

    /// Whether `other` has the same optimum and the same way to it, so that a solver's state holds under both.
    pub fn aims_like(&self, other: &Self) -> bool {
        let Self { encoding, max_steps, max_seconds, threads, cache_mb, .. } = *self;
        *self == Self { encoding, max_steps, max_seconds, threads, cache_mb, ..other.clone() }
    }

    /// Whether `other`, which aims alike, differs in anything that a solver holds.
    pub fn needs_new_solver(&self, other: &Self) -> bool {
        self.model == ModelKind::Logistic && self.encoding != other.encoding
            || (self.threads, self.cache_mb) != (other.threads, other.cache_mb)
    }
}

/// 1 / (n · the columns' mean variance).
pub fn default_gamma(moments: &Moments) -> f64 {
    Some(moments.variance.sum().recip()).filter(|gamma| gamma.is_normal()).unwrap_or(1.0)
}

impl Settings {
    pub(crate) fn model_kind(&self, has_sequences: bool) -> ModelKind {
        match self.get("model") {
            Some("logistic") => ModelKind::Logistic,
            None if !has_sequences && self.get("kernel").is_none() && self.get("C").is_none() => ModelKind::Logistic,
            _ => ModelKind::Svm,
        }
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.parsed("threads").unwrap_or_else(Threads::default_count)
    }

    pub(crate) fn plan(&self, problem: &Problem) -> Result<Plan> {
        let train = &problem.train;
        let model = self.model_kind(train.x.sequences().is_some());
        let kernel_spec = self.kernel_spec(&train.x, if model == ModelKind::Svm { "rbf" } else { "linear" })?;
        let kernel = &kernel_spec.kernel;
        kernel.check_parts(train, problem.test.as_ref())?;
        if model == ModelKind::Logistic && !kernel.has_feature_map() {
            return Err(Error::usage(format!(
                "logistic regression needs a kernel with a finite feature map, and this {} kernel has none. Use --model svm, \
                 or --kernel linear or poly.",
                kernel.name()
            )));
        }
        let c = self.parsed("C").unwrap_or(1.0);
        let optimizer = match (model, self.get("optimizer")) {
            (ModelKind::Svm, Some("cd")) if *kernel == Kernel::Linear && c < f64::INFINITY => Optimizer::Cd,
            (ModelKind::Svm, Some("cd")) => {
                return Err(Error::usage("--optimizer cd needs --kernel linear and a finite C. Use smo."));
            }
            (ModelKind::Svm, _) => Optimizer::Smo,
            (_, Some("gd")) => Optimizer::Gd,
            (_, Some("newton")) => Optimizer::Newton,
            (_, Some("lbfgs")) => Optimizer::Lbfgs,
            _ if suits_newton(kernel, &train.x) => Optimizer::Newton,
            _ => Optimizer::Lbfgs,
        };
        let usual_steps = if optimizer == Optimizer::Smo { 10_000_000.max(100 * train.len() as u64) } else { 100_000 };
        Ok(Plan {
            model,
            encoding: if self.get("encoding") == Some("pm1") { Encoding::PlusMinus } else { Encoding::ZeroOne },
            optimizer,
            rate: self.parsed("lr").filter(|_| optimizer == Optimizer::Gd),
            l2: self.parsed("l2").unwrap_or(0.0),
            intercept: self.get("no-intercept") != Some("true"),
            c,
            class_weights: self.class_weights(problem)?,
            kernel_spec,
            tol: self.parsed("tol").unwrap_or(if model == ModelKind::Svm { 1e-3 } else { 1e-6 }),
            max_steps: self.parsed("max-steps").unwrap_or(usual_steps),
            max_seconds: self.parsed("max-seconds"),
            threads: self.thread_count(),
            cache_mb: self.parsed("cache-mb").unwrap_or(1024),
        })
    }

    /// The kernel for `x`. `usual` is the one for vectors when none is set.
    pub(crate) fn kernel_spec(&self, x: &Features, usual: &str) -> Result<KernelSpec> {
        let (usual, fitting, data) = match x {
            Features::Vectors { .. } => (usual, VECTOR_KERNELS, "numbers"),
            Features::Sequences(_) => ("spectrum", SEQUENCE_KERNELS, "sequences"),
        };
        let name = self.get("kernel").unwrap_or(usual);
        if !fitting.contains(&name) {
            let fitting = fitting.join(", ");
            return Err(Error::data(format!(
                "the {name} kernel does not fit this data, which holds {data}. Give --kernel one of {fitting}."
            )));
        }
        let kernel = match x {
            Features::Vectors { matrix, .. } => self.vector_kernel(name, matrix),
            Features::Sequences(sequences) => self.sequence_kernel(name, sequences.alphabet)?,
        };
        Ok(KernelSpec { kernel, normalize: self.parsed("normalize").unwrap_or(x.sequences().is_some()) })
    }

    fn vector_kernel(&self, name: &str, matrix: &Matrix) -> Kernel {
        let number = |name, usual| self.parsed(name).unwrap_or(usual);
        let usual_gamma = || default_gamma(&matrix.moments(|_| 1.0, &Threads::ONE));
        match name {
            "poly" => Kernel::Poly {
                degree: self.parsed("degree").unwrap_or(3),
                gamma: number("gamma", 1.0),
                coef0: number("coef0", 1.0),
            },
            "gaussian" => {
                Kernel::Gaussian { sigma: self.parsed("sigma").unwrap_or_else(|| (0.5 / usual_gamma()).sqrt()) }
            }
            "rbf" => Kernel::Rbf { gamma: self.parsed("gamma").unwrap_or_else(usual_gamma) },
            "tanh" => Kernel::Tanh { k1: number("k1", 1.0 / matrix.width() as f64), k2: number("k2", 0.0) },
            _ => Kernel::Linear,
        }
    }

    fn sequence_kernel(&self, name: &str, alphabet: Alphabet) -> Result<Kernel> {
        let listed = self.get("beta").filter(|_| name != "spectrum");
        let listed: Option<Vec<f64>> = listed.map(|list| list.split(',').flat_map(str::parse).collect());
        let length = self.parsed("length").or(listed.as_ref().map(Vec::len)).unwrap_or(3);
        let beta = listed.unwrap_or_else(|| default_beta(length));
        if beta.len() != length {
            return Err(Error::usage(format!(
                "--beta lists {} weights, but --length is {length}. Give one for each length.",
                beta.len()
            )));
        }
        if length > kmers::longest(alphabet) {
            return Err(Error::usage(format!(
                "--length must be from 1 to {} for {} sequences.",
                kmers::longest(alphabet),
                alphabet.name()
            )));
        }
        let (split, revcomp) = (self.parsed("split"), self.parsed("revcomp").unwrap_or(false));
        match name {
            "weighted-degree" => Ok(Kernel::WeightedDegree { beta }),
            _ if revcomp && alphabet != Alphabet::Dna => Err(Error::data(
                "--revcomp is for DNA, and these sequences are protein. Leave it out, or give --alphabet dna.",
            )),
            "mixed-spectrum" => Ok(Kernel::MixedSpectrum { beta, split, revcomp }),
            _ => Ok(Kernel::Spectrum { length, split, revcomp }),
        }
    }

    fn class_weights(&self, problem: &Problem) -> Result<[f64; 2]> {
        let (train, classes) = (&problem.train, &problem.classes);
        if self.get("class-weight") == Some("balanced") {
            return Ok([false, true].map(|side| train.len() as f64 / (2.0 * train.count(side) as f64)));
        }
        let mut weights = [1.0; 2];
        for (name, weight) in self.get("class-weight").and_then(value::class_weights).unwrap_or_default() {
            let side = classes.side_named(&name).ok_or_else(|| {
                let (negative, positive, caveat) = (&classes.negative, &classes.positive, train.dataset.label_caveat());
                Error::usage(format!(
                    "--class-weight names {name}, but the classes are {positive} and {negative}.{caveat}"
                ))
            })?;
            weights[usize::from(side)] = weight;
        }
        Ok(weights)
    }
}

/// Newton needs few steps, but each costs the square of the number of features.
fn suits_newton(kernel: &Kernel, x: &Features) -> bool {
    let features = match (kernel, x, kernel.counting()) {
        (_, Features::Sequences(sequences), Some(counting)) => {
            counting.dimension(sequences.alphabet, sequences.length_range().1)
        }
        (&Kernel::Poly { degree, .. }, Features::Vectors { matrix, .. }, _) => {
            (matrix.width() as f64 + 1.0).powi(degree as i32) / f64::from(degree)
        }
        _ => x.matrix().map_or(0.0, |matrix| matrix.width() as f64),
    };
    features <= 300.0
}
