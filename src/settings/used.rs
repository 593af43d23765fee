//! The settings as a run uses them, for reports and the settings pane.

use serde_json::{Map, Value, json};

use super::{Group, Kind, ModelKind, Optimizer, Plan, SPECS, Settings, Spec, join_list, split_list};
use crate::data::{Content, Format, Missing, Problem, Scale};
use crate::kernel::{Kernel, KernelSpec};
use crate::text;

impl Settings {
    /// Each setting that applies, with its value; `None` where it is off or absent.
    pub(crate) fn used(&self, plan: &Plan, problem: &Problem) -> Vec<(&'static Spec, Option<String>)> {
        let dataset = &problem.train.dataset;
        let options = self.problem_options(dataset);
        let (logistic, is_table) = (plan.model == ModelKind::Logistic, matches!(dataset.content, Content::Table(_)));
        let has_columns = !dataset.reading.roles.is_empty();
        let held_from_training =
            problem.test.as_ref().is_none_or(|test| test.dataset.name == dataset.name && options.holdout.is_some());
        let kernel_values = plan.kernel_spec.settings();
        let of = |spec: &'static Spec| {
            let when = |applies: bool, value: &dyn ToString| applies.then(|| Some(value.to_string()));
            let as_set = |applies: bool| applies.then(|| self.get(spec.name).map(String::from));
            let listed = |columns: &[String]| {
                let applies = has_columns || dataset.sequences().is_none();
                applies.then(|| Some(join_list(columns)).filter(|list| !list.is_empty()))
            };
            match spec.name {
                "model" => when(true, &plan.model.name()),
                "encoding" => when(true, &plan.encoding.name()),
                "C" => when(!logistic, &text::exact(plan.c)),
                "optimizer" => when(true, &plan.optimizer.name()),
                "lr" => as_set(plan.optimizer == Optimizer::Gd),
                "l2" => when(logistic, &text::exact(plan.l2)),
                "no-intercept" => when(logistic, &!plan.intercept),
                "probability" => when(!logistic, &self.get(spec.name).unwrap_or("false")),
                "tol" => when(true, &text::exact(plan.tol)),
                "max-steps" => when(true, &plan.max_steps),
                "threads" => when(true, &plan.threads),
                "cache-mb" => when(plan.optimizer == Optimizer::Smo, &plan.cache_mb),
                "scale" => when(dataset.sequences().is_none(), &scale_name(options.scale)),
                "class-weight" => when(true, &self.get(spec.name).unwrap_or("none")),
                "holdout" => as_set(held_from_training),
                "positive" | "negative" => match problem.classes.members(spec.name == "positive") {
                    [only] => Some(Some(only.clone())),
                    _ => Some(None),
                },
                "missing" => when(is_table, &missing_name(options.missing)),
                "seed" => when(true, &options.seed),
                "sample" | "max-seconds" => as_set(true),
                "label" => has_columns.then(|| dataset.labels.as_ref().and_then(|labels| labels.column.clone())),
                // These come from the dataset, which a library's user may have opened under other settings.
                "use" => listed(&dataset.reading.chosen.only),
                "ignore" => listed(&dataset.reading.chosen.ignore),
                "id" => has_columns.then(|| dataset.reading.chosen.id.clone()),
                "sequence" => as_set(has_columns),
                "keep-case" => when(dataset.reading.format != Format::Toy, &self.get(spec.name).unwrap_or("false")),
                "alphabet" => dataset.sequences().map(|sequences| Some(sequences.alphabet.name().into())),
                name if spec.group == Group::Reading => {
                    dataset.reading.guesses.iter().find(|guess| guess.0 == name).map(|guess| Some(guess.1.clone()))
                }
                name => kernel_values.iter().find(|value| value.0 == name).map(|value| value.1.clone()),
            }
        };
        SPECS.iter().filter_map(|spec| Some((spec, of(spec)?))).collect()
    }

    /// [`Self::used`], with numbers as numbers. JSON has no infinity, so a hard margin's C is the text "inf".
    pub(crate) fn used_json(&self, plan: &Plan, problem: &Problem) -> Map<String, Value> {
        let typed = |(spec, value): (&Spec, Option<String>)| {
            (spec.name.to_owned(), value.map_or(Value::Null, |value| spec.json(&value)))
        };
        self.used(plan, problem).into_iter().map(typed).collect()
    }

    /// The settings of reading among those that [`Self::used_json`] gave.
    pub(crate) fn of_reading(used: &Map<String, Value>) -> Self {
        let mut settings = Self::new();
        for spec in SPECS.iter().filter(|spec| spec.group == Group::Reading) {
            let typed = match used.get(spec.name) {
                None | Some(Value::Null) => continue,
                Some(Value::String(text)) => text.clone(),
                Some(Value::Array(names)) => {
                    join_list(&names.iter().filter_map(Value::as_str).map(String::from).collect::<Vec<_>>())
                }
                Some(other) => other.to_string(),
            };
            // A separator that only a file's own sep= line can give has no flag, and is left to be found again.
            let _ = settings.set(spec.name, typed);
        }
        settings
    }

    /// Each given setting that has no effect, and why.
    pub(crate) fn ignored(&self, plan: &Plan, problem: &Problem) -> Vec<(&'static Spec, String)> {
        let used = self.used(plan, problem);
        let note = |spec: &'static Spec| {
            let why = match (spec.name, used.iter().find(|used| used.0.name == spec.name)) {
                ("optimizer", Some((_, value)))
                    if ![value.as_deref(), Some("auto")].contains(&self.get("optimizer")) =>
                {
                    format!("{} does not fit the {} model", self.get("optimizer")?, plan.model.name())
                }
                (_, Some(_)) => return None,
                ("lr", _) => "it applies only to logistic regression by gradient descent (--optimizer gd)".into(),
                ("holdout", _) => "--test gives the rows to test on".into(),
                ("C" | "l2" | "no-intercept" | "probability", _) => {
                    format!("it does not apply to the {} model", plan.model.name())
                }
                ("cache-mb", _) => format!("it does not apply to the {} optimiser", plan.optimizer.name()),
                _ if spec.group == Group::Model => {
                    format!("it does not apply to the {} kernel", plan.kernel_spec.kernel.name())
                }
                _ => "it does not apply to this kind of data".into(),
            };
            Some((spec, why))
        };
        SPECS.iter().filter(|spec| self.is_given(spec.name)).filter_map(note).collect()
    }
}

impl Spec {
    pub fn json(&self, value: &str) -> Value {
        let number = |text: &str| text.parse().ok().filter(|x: &f64| x.is_finite()).map_or(json!(text), |x| json!(x));
        match self.kind {
            Kind::Number(..) => number(value),
            Kind::Whole(..) => value.parse::<u64>().map_or(json!(value), |n| json!(n)),
            Kind::Switch | Kind::Truth => json!(value == "true"),
            Kind::Columns => json!(split_list(value)),
            Kind::Weights => value.split(',').map(number).collect(),
            Kind::Choice(_) | Kind::Text | Kind::Charset | Kind::ClassWeights => json!(value),
        }
    }
}

impl KernelSpec {
    /// The settings that make this kernel.
    pub(crate) fn settings(&self) -> Vec<(&'static str, Option<String>)> {
        let number = |name, x: f64| (name, Some(text::exact(x)));
        let mut values = match self.kernel {
            Kernel::Poly { degree, gamma, coef0 } => {
                vec![number("degree", degree.into()), number("gamma", gamma), number("coef0", coef0)]
            }
            Kernel::Gaussian { sigma } => vec![number("sigma", sigma)],
            Kernel::Rbf { gamma } => vec![number("gamma", gamma)],
            Kernel::Tanh { k1, k2 } => vec![number("k1", k1), number("k2", k2)],
            _ => Vec::new(),
        };
        if let Some(counting) = self.kernel.counting() {
            values.push(number("length", counting.beta.len() as f64));
            if !counting.positional {
                values.extend([
                    ("split", counting.split.map(|split| split.to_string())),
                    ("revcomp", Some(counting.revcomp.to_string())),
                ]);
            }
            if !matches!(self.kernel, Kernel::Spectrum { .. }) {
                values.push((
                    "beta",
                    Some(counting.beta.iter().map(|&beta| text::exact(beta)).collect::<Vec<_>>().join(",")),
                ));
            }
        }
        values.extend([("kernel", Some(self.kernel.name().into())), ("normalize", Some(self.normalize.to_string()))]);
        values
    }
}

fn scale_name(scale: Scale) -> &'static str {
    ["none", "standard", "maxabs"][scale as usize]
}

fn missing_name(missing: Missing) -> &'static str {
    ["mean", "drop", "error"][missing as usize]
}
