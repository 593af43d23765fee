//! A run that has been replaced or pinned, kept to draw later ones over.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Curves, Prepared, Run, Trail};
use crate::settings::{Group, ModelKind, Setting, Spec};
use crate::text;

/// Stands among the settings for the number of edits.
const EDITS: &str = "edits";
const NONE: &str = "none";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Overlay {
    pub model: ModelKind,
    pub label: String,
    pub pinned: bool,
    pub curves: Arc<Curves>,
    #[serde(default, skip_serializing_if = "Trail::is_empty")]
    pub trail: Trail,
    /// The settings that it ran under. A save may lack them, and then the label names it.
    #[serde(default)]
    settings: BTreeMap<String, String>,
}

impl Overlay {
    pub fn of(run: &Run, pinned: bool) -> Self {
        let prepared = run.prepared();
        Self {
            model: prepared.plan.model(),
            label: prepared.describe(),
            pinned,
            curves: Arc::new(run.curves().clone()),
            trail: run.trail().clone(),
            settings: telling_settings(prepared).into_iter().collect(),
        }
    }

    /// Its name beside another run, such as "optimizer gd": those of its settings that differ.
    pub fn name_beside(&self, other: &Prepared) -> String {
        if self.settings.is_empty() {
            return self.label.clone();
        }
        let differing = telling_settings(other).into_iter().filter_map(|(name, others)| {
            let own = self.settings.get(&name).filter(|own| **own != others)?;
            Some(if own == NONE { format!("no {name}") } else { format!("{name} {own}") })
        });
        match text::some_of(differing, 3) {
            none if none.is_empty() => "same settings".into(),
            some => some,
        }
    }
}

/// The settings that can tell two runs apart, in the table's order.
fn telling_settings(prepared: &Prepared) -> Vec<(String, String)> {
    let tells = |spec: &Spec| match spec.group {
        // These two follow the optimiser and the machine, unless they are given.
        _ if [Setting::MaxSteps, Setting::Threads].contains(&spec.id) => prepared.settings().is_given(spec.id),
        Group::Model | Group::Rows | Group::Reading | Group::Limits => true,
    };
    let spelled = |value: String| if value.contains('.') { value.parse().map_or(value, text::short) } else { value };
    let used = prepared.settings().used(&prepared.plan, &prepared.problem).into_iter().filter(|used| tells(used.0));
    let settings = used.map(|(spec, value)| (spec.name.into(), value.map_or(NONE.into(), spelled)));
    settings.chain([(EDITS.into(), prepared.setup.edits.len().to_string())]).collect()
}
