//! The settings as a run uses them, for reports and the settings pane.

use serde_json::{Map, Value, json};

use super::{Group, Kind, ModelKind, Optimizer, Plan, SPECS, Scope, Setting, Settings, Spec, join_list, split_list};
use crate::data::{ALL_CLASSES, Class, Content, Dataset, Format, Problem, Role};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::text;

/// The value of a setting that applies; `None` where it is off or absent.
type Used = Option<String>;

impl Settings {
    /// Each setting that applies, with its value.
    pub(crate) fn used(&self, plan: &Plan, problem: &Problem) -> Vec<(&'static Spec, Used)> {
        let dataset = &problem.train.dataset;
        let of_kernel = plan.kernel_spec.settings();
        let with_defaults = self.with_defaults(plan, problem);
        let is_held_from_training = |test: &Dataset| test.name == dataset.name && self.params().holdout > Some(0.0);
        let has_test_file = problem.test.as_ref().is_some_and(|test| !is_held_from_training(&test.dataset));
        let of_data = self.of_data(dataset, has_test_file);
        let of = |spec: &Spec| {
            let among = |values: &[(Setting, Used)]| Some(values.iter().find(|value| value.0 == spec.id)?.1.clone());
            let value = || among(&with_defaults).unwrap_or_else(|| self.text(spec.id).map(String::from));
            let when = |applies: bool| applies.then(value);
            match spec.scope {
                Scope::Always => when(spec.id != Setting::Threshold || plan.class_count() == 2),
                Scope::Logistic => when(plan.model() == ModelKind::Logistic),
                Scope::Svm => when(plan.model() == ModelKind::Svm),
                Scope::Gd => when(plan.optimizer() == Optimizer::Gd),
                Scope::Smo => when(plan.optimizer() == Optimizer::Smo),
                Scope::NoTestFile => when(!has_test_file),
                Scope::Kernel => among(&of_kernel),
                Scope::Data => among(&of_data),
            }
        };
        SPECS.iter().filter_map(|spec| Some((spec, of(spec)?))).collect()
    }

    /// The settings of the fit that have a default, with it filled in.
    fn with_defaults(&self, plan: &Plan, problem: &Problem) -> Vec<(Setting, Used)> {
        let as_set_or = |setting, default: &str| (setting, Some(self.text(setting).unwrap_or(default).into()));
        let only_member = |class| match problem.classes.members(class) {
            [only] if !problem.classes.are_many() => Some(only.clone()),
            _ => None,
        };
        let all_of_many = problem.classes.are_many().then_some(ALL_CLASSES);
        vec![
            (Setting::Model, Some(plan.model().name().into())),
            (Setting::Encoding, Some(plan.encoding.name().into())),
            (Setting::C, plan.c().map(text::exact)),
            (Setting::Optimizer, Some(plan.optimizer().name().into())),
            (Setting::L1, Some(text::exact(plan.l1()))),
            (Setting::L2, Some(text::exact(plan.l2()))),
            as_set_or(Setting::NoIntercept, "false"),
            as_set_or(Setting::Probability, "false"),
            as_set_or(Setting::ClassWeight, "none"),
            (Setting::Tol, Some(text::exact(plan.tol))),
            (Setting::MaxSteps, Some(plan.max_steps.to_string())),
            (Setting::Threads, Some(plan.threads.to_string())),
            (Setting::CacheMb, Some(plan.cache_mb.to_string())),
            (Setting::Leaps, Some(plan.leaps.to_string())),
            (Setting::Seed, Some(self.seed().to_string())),
            (Setting::Classes, self.text(Setting::Classes).or(all_of_many).map(String::from)),
            (Setting::Positive, only_member(Class::POSITIVE)),
            (Setting::Negative, only_member(Class::NEGATIVE)),
        ]
    }

    /// The settings that this kind of data has. Values come from the dataset where it has them, since a library's
    /// user may have opened it under other settings.
    fn of_data(&self, dataset: &Dataset, has_test_file: bool) -> Vec<(Setting, Used)> {
        let provenance = &dataset.provenance;
        let options = self.problem_options(dataset);
        let listed = |columns: &[String]| Some(join_list(columns)).filter(|list| !list.is_empty());
        let has_columns = !provenance.roles.is_empty();
        let mut used = vec![match dataset.sequences() {
            Some(sequences) => (Setting::Alphabet, Some(sequences.alphabet.name().into())),
            None => (Setting::Scale, Some(options.scale.to_string())),
        }];
        if provenance.is_gram {
            used.clear();
        }
        let of_some_data = [
            (Setting::Genome, provenance.format == Format::Bed),
            (Setting::Negatives, dataset.sequences().is_some()),
            (Setting::Gram, provenance.is_gram),
            (Setting::TestGram, provenance.is_gram && has_test_file),
            (Setting::TestSheet, has_test_file),
        ];
        let applying = of_some_data.into_iter().filter(|(_, applies)| *applies);
        used.extend(applying.map(|(setting, _)| (setting, self.text(setting).map(String::from))));
        if matches!(dataset.content, Content::Table(_)) {
            used.push((Setting::Missing, Some(options.missing.to_string())));
            used.push((Setting::Categorical, self.text(Setting::Categorical).map(String::from)));
        }
        if has_columns {
            used.push((Setting::Label, dataset.labels.as_ref().and_then(|labels| labels.column.clone())));
            used.push((Setting::Weight, dataset.column_in_role(&Role::Weight)));
            used.push((Setting::Id, provenance.chosen.id.clone()));
            used.push((Setting::Sequence, self.params().sequence.clone()));
        }
        if !provenance.is_gram && (has_columns || dataset.sequences().is_none()) {
            used.push((Setting::Use, listed(&provenance.chosen.only)));
            used.push((Setting::Ignore, listed(&provenance.chosen.ignore)));
        }
        if provenance.format != Format::Toy {
            used.push((Setting::KeepCase, Some(self.text(Setting::KeepCase).unwrap_or("false").into())));
        }
        let guessed = |(name, value): &(&str, String)| Some((Spec::named(name)?.id, Some(value.clone())));
        used.extend(provenance.guesses.iter().filter_map(guessed));
        used
    }

    /// [`Self::used`], with numbers as numbers. JSON has no infinity, so a hard margin's C is the text "inf".
    pub(crate) fn used_json(&self, plan: &Plan, problem: &Problem) -> Map<String, Value> {
        let typed = |(spec, value): (&Spec, Option<String>)| {
            (spec.name.to_owned(), value.map_or(Value::Null, |value| spec.json(&value)))
        };
        // These are told only where they are in force.
        let if_any = [
            Setting::Classes,
            Setting::Weight,
            Setting::Categorical,
            Setting::Threshold,
            Setting::Reference,
            Setting::Genome,
            Setting::Negatives,
            Setting::Gram,
            Setting::TestGram,
            Setting::TestSheet,
        ];
        let is_told = |(spec, value): &(&Spec, Used)| value.is_some() || !if_any.contains(&spec.id);
        self.used(plan, problem).into_iter().filter(is_told).map(typed).collect()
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
    pub(crate) fn ignored(&self, plan: &Plan, problem: &Problem) -> Vec<(&'static Spec, Diagnostic)> {
        let used = self.used(plan, problem);
        let model = plan.model().name();
        let why = |spec: &Spec| match spec.scope {
            Scope::Always => {
                let asked =
                    self.params().optimizer.filter(|&asked| spec.id == Setting::Optimizer && asked != plan.optimizer());
                asked.map(|asked| match plan.l1() > 0.0 {
                    true => say![setting!("l1"), " is fitted by proximal Newton steps"],
                    false => say![asked.name(), " does not fit the {model} model"],
                })
            }
            _ if used.iter().any(|used| used.0.id == spec.id) => None,
            Scope::Logistic | Scope::Svm => Some(say!["it does not apply to the {model} model"]),
            Scope::Gd => Some(say![
                "it applies only to logistic regression by gradient descent (",
                setting!("optimizer"),
                " gd)"
            ]),
            Scope::Smo => Some(say!["it does not apply to the ", plan.optimizer().name(), " optimiser"]),
            Scope::Kernel => Some(say!["it does not apply to the ", plan.kernel_spec.kernel.name(), " kernel"]),
            Scope::Data => Some("it does not apply to this kind of data".into()),
            Scope::NoTestFile => Some("--test gives the rows to test on".into()),
        };
        SPECS.iter().filter(|spec| self.is_given(spec.id)).filter_map(|spec| Some((spec, why(spec)?))).collect()
    }
}

impl Spec {
    pub fn json(&self, value: &str) -> Value {
        let number = |text: &str| text.parse().ok().filter(|x: &f64| x.is_finite()).map_or(json!(text), |x| json!(x));
        match self.kind {
            Kind::Number(..) => number(value),
            Kind::Whole(..) => value.parse::<u64>().map_or(json!(value), |n| json!(n)),
            Kind::Switch | Kind::Truth => json!(value == "true"),
            Kind::Columns | Kind::Classes | Kind::Levels => json!(split_list(value)),
            Kind::Weights => value.split(',').map(number).collect(),
            Kind::Choice(_) | Kind::Text | Kind::File | Kind::Charset | Kind::ClassWeights | Kind::Threshold => {
                json!(value)
            }
        }
    }
}
