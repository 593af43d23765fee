//! A stretch of a run under one set of settings and edits.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::diagnosis::{self, Finding};
use super::validation::{Decided, OutOfFold};
use crate::data::{Corrections, Edit, Inputs, Problem, Scale};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::kernel::KernelName;
use crate::model::Metric;
use crate::settings::{ModelKind, Optimizer, Params, Plan, Setting, Settings, Spec};
use crate::solver::svm::LEAP_BYTES;

/// Everything about a run that its user can change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub settings: Settings,
    pub edits: Vec<Edit>,
    /// The two classes that are looked at, of many. The rows of all still give the preparation and the defaults.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pair: Option<[String; 2]>,
}

/// A new setup, taken up at a step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub step: u64,
    pub setup: Setup,
    /// The step of the last change that gave the solver new work, from which `max-steps` counts.
    pub counted_from: u64,
}

pub struct Prepared {
    pub setup: Setup,
    pub problem: Arc<Problem>,
    pub plan: Plan,
    findings: OnceLock<Vec<Finding>>,
    feature_space: OnceLock<u32>,
    /// Shared with the setups before and after, for as long as they fit alike.
    pub(super) folds: Arc<OnceLock<Result<OutOfFold>>>,
    pub(super) decided: OnceLock<Decided>,
}

impl From<Settings> for Setup {
    fn from(settings: Settings) -> Self {
        Self { settings, edits: Vec::new(), pair: None }
    }
}

impl Prepared {
    /// Shares `earlier`'s problem if the rows are the same.
    pub fn new(inputs: &Inputs, setup: Setup, earlier: Option<&Prepared>) -> Result<Self> {
        let options = setup.settings.problem_options(&inputs.train);
        let has_same_rows = |earlier: &&Prepared| {
            earlier.setup.edits == setup.edits && earlier.setup.settings.problem_options(&inputs.train) == options
        };
        let earlier = earlier.filter(has_same_rows);
        if let Some(earlier) = earlier.filter(|earlier| earlier.setup.pair == setup.pair) {
            let mut new = Self::of_problem(earlier.problem.clone(), setup)?;
            let limits = |prepared: &Self| (prepared.plan.max_steps, prepared.plan.max_seconds, prepared.wants_platt());
            if new.aims_like(earlier) && limits(&new) == limits(earlier) {
                new.folds = earlier.folds.clone();
            }
            return Ok(new);
        }
        let whole = match earlier {
            Some(earlier) => earlier.problem.whole.as_ref().map_or(&earlier.problem, |whole| &whole.problem).clone(),
            None => Arc::new(Problem::new(inputs, &options, &setup.edits)?),
        };
        let problem = match &setup.pair {
            Some([one, other]) => Arc::new(whole.pair(whole.classes.pair_named(one, other)?)),
            None => whole,
        };
        Self::of_problem(problem, setup)
    }

    pub fn of_problem(problem: Arc<Problem>, setup: Setup) -> Result<Self> {
        let plan = setup.settings.params().plan(&problem)?;
        Ok(Self {
            plan,
            setup,
            problem,
            findings: OnceLock::new(),
            feature_space: OnceLock::new(),
            folds: Arc::default(),
            decided: OnceLock::new(),
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.setup.settings
    }

    pub fn wants_platt(&self) -> bool {
        self.plan.model() == ModelKind::Svm && self.settings().params().probability == Some(true)
    }

    /// Refuses a metric that this model's folds cannot give.
    pub fn check_metric(&self, metric: Metric) -> Result<()> {
        let name = metric.name();
        match self.plan.model() {
            ModelKind::Svm if metric.is_loss() && self.problem.classes.are_many() => {
                Err(Error::usage(format!("an SVM has {name} for two classes only. Use another metric.")))
            }
            ModelKind::Svm if metric.is_loss() && !self.wants_platt() => Err(Error::usage(say![
                "{name} needs probabilities, which an SVM has only with ",
                setting!("probability"),
                "."
            ])),
            ModelKind::Svm | ModelKind::Logistic => Ok(()),
        }
    }

    /// How many fits of this problem may run at once.
    pub fn fits_at_once(&self) -> usize {
        let train = &self.problem.train;
        self.plan.fits_at_once(train.len(), train.x.bytes(), LEAP_BYTES)
    }

    /// A checksum of what gives the weights their meaning. Two runs' weights can be compared where it is the same.
    pub fn feature_space(&self) -> u32 {
        *self.feature_space.get_or_init(|| {
            let scale = self.settings().problem_options(&self.problem.train.dataset).scale.to_string();
            let names = self.problem.preparation.feature_names();
            let mut checksum = crc32fast::Hasher::new();
            checksum.update(&serde_json::to_vec(&(&self.plan.kernel_spec, scale)).unwrap_or_default());
            names.iter().for_each(|name| checksum.update(name.as_bytes()));
            self.problem
                .classes
                .names()
                .iter()
                .filter(|_| self.plan.is_softmax())
                .for_each(|name| checksum.update(name.as_bytes()));
            checksum.finalize()
        })
    }

    /// Whether a training row was added, moved or given another class, or has had its label flipped an odd number of times.
    pub fn is_edited(&self, index: usize) -> bool {
        let train = &self.problem.train;
        let own = train.rows[index];
        let edits = || self.setup.edits.iter();
        let added = edits().filter(|edit| edit.adds_a_row()).count();
        own as usize + added >= train.dataset.len()
            || edits().any(|edit| matches!(*edit, Edit::Move { row, .. } | Edit::Relabel { row, .. } if row == own))
            || edits().filter(|&&edit| edit == Edit::Flip { row: own }).count() % 2 == 1
    }

    pub fn corrections(&self) -> Corrections {
        Corrections::of(&self.setup.edits, &self.problem)
    }

    /// Whether the rows are vectors that standardising would change.
    pub fn is_unscaled(&self) -> bool {
        let train = &self.problem.train;
        train.x.matrix().is_some() && self.settings().problem_options(&train.dataset).scale != Scale::Standard
    }

    /// A setting's named values that suit this model and data.
    pub fn choices(&self, spec: &Spec) -> Vec<String> {
        let train = &self.problem.train;
        if matches!(spec.id, Setting::Positive | Setting::Negative) {
            return train.dataset.labels.iter().flat_map(|labels| labels.names.clone()).collect();
        }
        let words = match (spec.id, self.plan.model()) {
            (Setting::Kernel, _) if train.x.sequences().is_some() => KernelName::all_for(true),
            (Setting::Kernel, ModelKind::Svm) => KernelName::all_for(false),
            (Setting::Kernel, ModelKind::Logistic) => [KernelName::Linear, KernelName::Poly].map(Into::into).into(),
            (Setting::Threshold, _) => Vec::new(),
            (Setting::Optimizer, ModelKind::Svm) => [Optimizer::Smo, Optimizer::Cd].map(Optimizer::name).into(),
            (Setting::Optimizer, ModelKind::Logistic) => {
                [Optimizer::Gd, Optimizer::Newton, Optimizer::Lbfgs].map(Optimizer::name).into()
            }
            _ => spec.kind.words().to_vec(),
        };
        words.into_iter().filter(|word| *word != "auto").map(String::from).collect()
    }

    /// Whether a solver's state under this holds under `other` too.
    pub fn aims_like(&self, other: &Self) -> bool {
        // A change of these starts the solver afresh even under the model that ignores them, and saves replay that.
        let costs =
            |params: &Params| (params.c.unwrap_or(1.0), params.l2.unwrap_or(0.0), params.no_intercept == Some(true));
        Arc::ptr_eq(&self.problem, &other.problem)
            && self.plan.aims_like(&other.plan)
            && costs(self.settings().params()) == costs(other.settings().params())
    }

    /// The model and the settings that shape it, on one line.
    pub fn describe(&self) -> String {
        let shapes_the_model = |spec: &Spec| spec.shapes_the_fit() && spec.id != Setting::MaxSteps;
        let word = |(spec, value): (&Spec, Option<String>)| match (
            spec.name,
            value.filter(|_| shapes_the_model(spec))?.as_str(),
        ) {
            (_, "false") | ("class-weight", "none") | ("l1", "0") => None,
            ("beta", _) if !self.settings().is_given(Setting::Beta) => None,
            ("model", value) => Some(value.to_owned()),
            (name, "true") => Some(name.to_owned()),
            (name, value) => Some(format!("{name} {}", value.parse().map_or(value.to_owned(), crate::text::short))),
        };
        self.settings().used(&self.plan, &self.problem).into_iter().filter_map(word).collect::<Vec<_>>().join(", ")
    }

    /// What can be said of the data and the settings before any step is taken.
    pub fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| diagnosis::of_prepared(self))
    }
}
