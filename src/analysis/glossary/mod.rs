//! What each setting and figure is, and what it comes to in this run.

mod settings;
mod terms;

pub use settings::meaning;
use terms::TERMS;

use crate::run::{Figures, StepView};
use crate::settings::{SPECS, Spec};

pub struct Explained {
    pub title: String,
    pub what: String,
    /// What it means for this run, where that is known.
    pub here: Option<String>,
}

/// The step that a word is explained at.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub step_view: &'a StepView,
    pub figures: Option<&'a Figures>,
}

pub fn words() -> impl Iterator<Item = &'static str> {
    SPECS.iter().map(|spec| spec.name).chain(TERMS.iter().map(|term| term.names[0]))
}

/// The glossary's own word for one that was typed. Case is ignored, and a space stands for a hyphen.
pub fn word_for(typed: &str) -> Option<&'static str> {
    let typed = typed.trim().to_lowercase().replace([' ', '_'], "-");
    let symbols = [
        ("λ", "l2"),
        ("lambda", "l2"),
        ("penalty", "l2"),
        ("γ", "gamma"),
        ("learning-rate", "lr"),
        ("tolerance", "tol"),
    ];
    let typed = symbols.into_iter().find(|symbol| symbol.0 == typed).map_or(typed.as_str(), |symbol| symbol.1);
    let of_term = |name: &str| TERMS.iter().find(|term| term.names.contains(&name)).map(|term| term.names[0]);
    let of_any = |name: &str| Spec::named(name).map(|spec| spec.name).or(of_term(name));
    of_any(typed).or_else(|| of_any(typed.strip_suffix('s')?))
}

/// `word` is one of [`words`].
pub fn explain(word: &str, context: Context) -> Option<Explained> {
    if let Some(spec) = Spec::named(word) {
        let what = meaning(spec.id).into();
        return Some(Explained { title: spec.name.into(), what, here: Some(settings::here(spec, context)) });
    }
    let term = TERMS.iter().find(|term| term.names[0] == word)?;
    Some(Explained { title: term.title.into(), what: term.what.into(), here: (term.here)(context) })
}
