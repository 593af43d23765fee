//! Which picture is shown, and what goes across and up in it.

use rustc_hash::FxHashMap;
use strum::VariantNames;

use crate::analysis::{AxisNames, PictureKind};
use crate::error::{Error, Result};
use crate::run::Prepared;
use crate::text;
use crate::tui::state::{App, PaneState, View};

/// Stands for the usual picture of the data.
const BOUNDARY: &str = "boundary";

#[derive(Default, Clone)]
pub struct Chosen {
    /// The Formula view has a choice of its own, so that looking there leaves the others as they were.
    in_formula: Option<PictureKind>,
    elsewhere: Option<PictureKind>,
    pub axes: FxHashMap<PictureKind, AxisNames>,
}

impl PaneState for Chosen {}

/// The chosen picture while it suits the run.
pub fn chosen(app: &App, prepared: &Prepared) -> Option<PictureKind> {
    let chosen = app.kept.get::<Chosen>()?;
    let kind = if app.view == View::Formula { chosen.in_formula } else { chosen.elsewhere };
    Some(kind?.under(prepared.plan.model())).filter(|kind| PictureKind::choices(prepared).contains(kind))
}

pub fn choose(app: &mut App, kind: Option<PictureKind>) {
    let is_in_formula = app.view == View::Formula;
    app.kept.change(|chosen: &mut Chosen| {
        *(if is_in_formula { &mut chosen.in_formula } else { &mut chosen.elsewhere }) = kind
    });
}

pub fn names() -> impl Iterator<Item = &'static str> {
    [BOUNDARY].into_iter().chain(PictureKind::VARIANTS.iter().copied())
}

/// The picture of a name, if the run has it.
pub fn named(name: &str, prepared: &Prepared) -> Result<PictureKind> {
    let choices = PictureKind::choices(prepared);
    let kind = match name.to_lowercase().as_str() {
        BOUNDARY => choices[0],
        lowercase => lowercase.parse().map_err(|_| {
            let own = text::some_of(choices.iter().map(|kind| kind.name()), choices.len());
            let nearest = text::suggestion(name, names());
            Error::usage(format!("there is no picture {}.{nearest} This run has {own}.", text::quoted(name)))
        })?,
    };
    let remedy = if kind.is_diagram() { " m switches the model." } else { "" };
    if choices.contains(&kind) { Ok(kind) } else { Err(Error::usage(format!("{}.{remedy}", kind.why_not()))) }
}
