//! Settings with every default filled in from the data.

use super::estimator::{
    Encoding, Estimator, LogisticMethod, LogisticParams, ModelKind, Optimizer, SvmMethod, SvmParams,
};
use super::table::Params;
use super::threshold::Policy;
use super::value::Weighting;
use crate::data::{Class, ClassPair, ClassWeights, Dataset, Features, Part, Problem, TwoClass, Whole};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::kernel::{Kernel, KernelName, KernelSpec};
use crate::numeric::Threads;
use crate::system::memory_limit;
use crate::text;

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub estimator: Estimator,
    pub encoding: Encoding,
    pub kernel_spec: KernelSpec,
    pub class_weights: ClassWeights,
    pub has_row_weights: bool,
    pub tol: f64,
    pub max_steps: u64,
    pub max_seconds: Option<f64>,
    pub threads: usize,
    pub cache_mb: usize,
    pub leaps: bool,
}

impl Plan {
    pub fn model(&self) -> ModelKind {
        self.estimator.model()
    }

    pub fn optimizer(&self) -> Optimizer {
        self.estimator.optimizer()
    }

    pub fn logistic(&self) -> Option<LogisticParams> {
        if let Estimator::Logistic(params) = self.estimator { Some(params) } else { None }
    }

    /// An SVM's C.
    pub fn c(&self) -> Option<f64> {
        if let Estimator::Svm(params) = self.estimator { Some(params.c) } else { None }
    }

    pub fn class_count(&self) -> usize {
        self.class_weights.0.len()
    }

    /// Whether it is logistic regression on more than two classes.
    pub fn is_softmax(&self) -> bool {
        self.class_count() > 2 && self.model() == ModelKind::Logistic
    }

    /// Whether it is an SVM for each pair of more than two classes.
    pub fn is_one_against_one(&self) -> bool {
        self.class_count() > 2 && self.model() == ModelKind::Svm
    }

    /// The plan for two of the classes, with the defaults that all of them gave.
    pub fn of_pair(&self, pair: ClassPair) -> Self {
        Self { class_weights: ClassWeights(pair.map(|class| self.class_weights[class]).into()), ..self.clone() }
    }

    /// Whether any cᵢ may differ from 1.
    pub fn is_weighted(&self) -> bool {
        self.has_row_weights || !self.class_weights.are_all_one()
    }

    /// Logistic regression's λ; 0 for an SVM, which has no such term.
    pub fn l2(&self) -> f64 {
        self.logistic().map_or(0.0, |params| params.l2)
    }

    /// Logistic regression's λ₁, likewise.
    pub fn l1(&self) -> f64 {
        self.logistic().map_or(0.0, |params| params.l1)
    }

    pub fn is_penalised(&self) -> bool {
        self.l1() > 0.0 || self.l2() > 0.0
    }

    /// Gradient descent's fixed rate.
    pub fn rate(&self) -> Option<f64> {
        if let LogisticMethod::Gd { rate } = self.logistic()?.method { rate } else { None }
    }

    /// Whether logistic regression's objective is just its NLL, with no penalty and no class weights.
    pub fn minimises_plain_nll(&self) -> bool {
        !self.is_penalised() && self.class_weights.are_all_one()
    }

    /// The training rows as a binary solver takes them.
    pub fn two_class<'a>(&self, train: &'a Part) -> TwoClass<'a> {
        TwoClass::new(train, Class::POSITIVE, &self.class_weights)
    }

    /// The cache for each of so many fits at once, in MiB. Together they take at most a third of the memory allowed.
    pub fn cache_share_mb(&self, fits: usize) -> usize {
        self.cache_mb.min((memory_limit() / 3.0) as usize >> 20) / fits
    }

    /// How many fits of so many rows and bytes may run at once: one for each thread, as far as half the memory allowed
    /// holds them, and half the cache the leaps of all but one.
    pub fn fits_at_once(&self, rows: usize, bytes: usize, most_leap_bytes: usize) -> usize {
        /// A block's kernel matrix, the rows being packed, and a thread's stack and heap.
        const WORKING_BYTES: usize = 48 << 20;
        let each = 3 * bytes + 140 * rows + WORKING_BYTES;
        let by_memory = (memory_limit() / 2.0) as usize / each;
        let may_leap = self.leaps && self.optimizer() == Optimizer::Smo;
        let leap_bytes = if may_leap { most_leap_bytes.min(16 * rows * rows) } else { 0 };
        let by_cache = (self.cache_mb << 19).checked_div(leap_bytes).map_or(usize::MAX, |others| others + 1);
        by_memory.min(by_cache).clamp(1, self.threads)
    }

    /// Whether `other` has the same optimum and the same method, so that a solver's state holds under both.
    pub fn aims_like(&self, other: &Self) -> bool {
        let Self { encoding, max_steps, max_seconds, threads, cache_mb, leaps, .. } = *self;
        *self == Self { encoding, max_steps, max_seconds, threads, cache_mb, leaps, ..other.clone() }
    }

    /// Whether `other`, which aims alike, differs in anything that a solver holds.
    pub fn needs_new_solver(&self, other: &Self) -> bool {
        self.model() == ModelKind::Logistic && self.encoding != other.encoding
            || (self.threads, self.cache_mb, self.leaps) != (other.threads, other.cache_mb, other.leaps)
            || self.is_one_against_one() && self.max_steps != other.max_steps
    }
}

impl Params {
    pub(crate) fn model_kind(&self, dataset: &Dataset) -> ModelKind {
        let suggests_svm =
            dataset.sequences().is_some() || dataset.provenance.is_gram || self.kernel.is_some() || self.c.is_some();
        self.model.unwrap_or(if suggests_svm { ModelKind::Svm } else { ModelKind::Logistic })
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(Threads::default_count)
    }

    pub(crate) fn plan(&self, problem: &Problem) -> Result<Plan> {
        if let Some(Whole { problem, pair }) = &problem.whole {
            return Ok(self.plan(problem)?.of_pair(*pair));
        }
        let train = &problem.train;
        let model = self.model_kind(&train.dataset);
        self.check_threshold(problem, model)?;
        self.references(&train.dataset)?;
        let (usual_kernel, usual_tol) = match model {
            ModelKind::Logistic => (KernelName::Linear, 1e-6),
            ModelKind::Svm => (KernelName::Rbf, 1e-3),
        };
        let kernel_spec = self.kernel_spec(&train.dataset, &train.x, &|index| train.weight(index), usual_kernel)?;
        kernel_spec.kernel.check_parts(train, problem.test.as_ref())?;
        let estimator = match model {
            ModelKind::Logistic => Estimator::Logistic(self.logistic(&kernel_spec.kernel, problem)?),
            ModelKind::Svm => Estimator::Svm(self.svm(&kernel_spec.kernel)?),
        };
        let is_smo = estimator.optimizer() == Optimizer::Smo;
        let usual_steps = if is_smo { 10_000_000.max(100 * train.len() as u64) } else { 100_000 };
        Ok(Plan {
            estimator,
            encoding: self.encoding.unwrap_or(Encoding::ZeroOne),
            class_weights: self.class_weights(problem)?,
            has_row_weights: train.weights.is_some(),
            kernel_spec,
            tol: self.tol.unwrap_or(usual_tol),
            max_steps: self.max_steps.unwrap_or(usual_steps),
            max_seconds: self.max_seconds,
            threads: self.thread_count(),
            cache_mb: self.cache_mb.unwrap_or(1024),
            leaps: self.leaps.unwrap_or(true),
        })
    }

    fn check_threshold(&self, problem: &Problem, model: ModelKind) -> Result<()> {
        match self.threshold {
            Some(_) if problem.classes.are_many() => Err(Error::usage(say![
                setting!("threshold"),
                format!(
                    " is for two classes, and there are {}. Leave it out, or choose two with ",
                    problem.classes.len()
                ),
                setting!("positive"),
                " or ",
                setting!("classes"),
                "."
            ])),
            Some(Policy::Probability(_)) if model == ModelKind::Svm && self.probability != Some(true) => {
                Err(Error::usage(say![
                    "a threshold on p needs probabilities, which an SVM has only with ",
                    setting!("probability"),
                    ". Add that, or give ",
                    setting!("threshold"),
                    " score=X."
                ]))
            }
            Some(_) | None => Ok(()),
        }
    }

    fn logistic(&self, kernel: &Kernel, problem: &Problem) -> Result<LogisticParams> {
        if *kernel == Kernel::Precomputed {
            return Err(Error::usage(say![
                "a kernel matrix has no features for logistic regression. Use ",
                setting!("model"),
                " svm."
            ]));
        }
        if kernel.inexact().is_some() {
            return Err(Error::usage(say![
                format!("the {} kernel is for the SVM alone. Use ", kernel.name()),
                setting!("model"),
                " svm, or ",
                setting!("kernel"),
                " spectrum."
            ]));
        }
        if !kernel.has_feature_map() {
            return Err(Error::usage(say![
                format!(
                    "logistic regression needs a kernel with a finite feature map, and this {} kernel has none. Use ",
                    kernel.name()
                ),
                setting!("model"),
                " svm, or ",
                setting!("kernel"),
                " linear or poly."
            ]));
        }
        let l1 = self.l1.unwrap_or(0.0);
        let method = match self.optimizer {
            _ if l1 > 0.0 => LogisticMethod::Newton,
            Some(Optimizer::Gd) => LogisticMethod::Gd { rate: self.lr },
            Some(Optimizer::Newton) => LogisticMethod::Newton,
            Some(Optimizer::Lbfgs) => LogisticMethod::Lbfgs,
            None | Some(Optimizer::Smo | Optimizer::Cd)
                if suits_newton(kernel, &problem.train.x, problem.classes.len()) =>
            {
                LogisticMethod::Newton
            }
            None | Some(Optimizer::Smo | Optimizer::Cd) => LogisticMethod::Lbfgs,
        };
        Ok(LogisticParams { method, l1, l2: self.l2.unwrap_or(0.0), intercept: self.no_intercept != Some(true) })
    }

    fn svm(&self, kernel: &Kernel) -> Result<SvmParams> {
        let c = self.c.unwrap_or(1.0);
        let method = match self.optimizer {
            Some(Optimizer::Cd) if *kernel == Kernel::Linear && c.is_finite() => SvmMethod::Cd,
            Some(Optimizer::Cd) => {
                return Err(Error::usage(say![
                    setting!("optimizer"),
                    " cd needs ",
                    setting!("kernel"),
                    " linear and a finite C. Use smo."
                ]));
            }
            None | Some(Optimizer::Smo | Optimizer::Gd | Optimizer::Newton | Optimizer::Lbfgs) => SvmMethod::Smo,
        };
        Ok(SvmParams { method, c })
    }

    fn class_weights(&self, problem: &Problem) -> Result<ClassWeights> {
        let Problem { train, classes, .. } = problem;
        let named = match &self.class_weight {
            None => &[][..],
            Some(Weighting::ByName(named)) => named,
            Some(Weighting::Balanced) => {
                let all = train.total_weight();
                let balanced = |total: f64| all / (classes.len() as f64 * total);
                return Ok(ClassWeights(train.class_totals().into_iter().map(balanced).collect()));
            }
        };
        let listed = match classes.names() {
            [negative, positive] => format!("{positive} and {negative}"),
            many => text::some_of(many, 20),
        };
        let mut weights = vec![1.0; classes.len()];
        for (name, weight) in named {
            let class = classes.named(name).ok_or_else(|| {
                Error::usage(say![
                    setting!("class-weight"),
                    " names {name}, but the classes are {listed}.",
                    train.dataset.label_caveat()
                ])
            })?;
            weights[class.index()] = *weight;
        }
        Ok(ClassWeights(weights))
    }
}

/// Newton needs few steps, but each costs the square of the number of weights.
fn suits_newton(kernel: &Kernel, x: &Features, classes: usize) -> bool {
    let features = match (kernel, x, kernel.counting()) {
        (_, Features::Sequences(sequences), Some(counting)) => {
            counting.dimension(sequences.alphabet, sequences.length_range().1)
        }
        (&Kernel::Poly { degree, .. }, Features::Vectors { matrix, .. }, _) => {
            (matrix.width() as f64 + 1.0).powi(degree as i32) / f64::from(degree)
        }
        _ => x.matrix().map_or(0.0, |matrix| matrix.width() as f64),
    };
    if classes > 2 { (features + 1.0) * (classes - 1) as f64 <= 600.0 } else { features <= 300.0 }
}
