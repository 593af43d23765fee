//! Which picture is shown, and what goes across and up in it.

use rustc_hash::FxHashMap;

use crate::analysis::{AxisNames, PictureKind};
use crate::run::Prepared;
use crate::tui::state::{App, PaneState, View};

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
