//! Which picture is shown, and what goes across and up in it.

use rustc_hash::FxHashMap;

use crate::analysis::{AxisNames, PictureKind};
use crate::run::Prepared;
use crate::tui::state::{App, PaneState, View};

#[derive(Default, Clone)]
pub struct Chosen {
    /// The way that the boundary is drawn, in every view.
    of_boundary: Option<PictureKind>,
    /// By view, since a diagram that was wanted in one would be in the way in another.
    in_view: FxHashMap<View, PictureKind>,
    pub axes: FxHashMap<PictureKind, AxisNames>,
}

impl PaneState for Chosen {}

/// The chosen picture while it suits the run.
pub fn chosen(app: &App, prepared: &Prepared) -> Option<PictureKind> {
    let chosen = app.kept.get::<Chosen>()?;
    let own = chosen.in_view.get(&app.view).copied();
    let kind = own.or(chosen.of_boundary.filter(|_| app.view != View::Formula));
    Some(kind?.under(prepared.plan.model())).filter(|kind| PictureKind::choices(prepared).contains(kind))
}

pub fn choose(app: &mut App, kind: Option<PictureKind>) {
    let view = app.view;
    app.kept.change(|chosen: &mut Chosen| {
        chosen.in_view.remove(&view);
        match kind {
            Some(kind) if kind.is_diagram() || view == View::Formula => _ = chosen.in_view.insert(view, kind),
            Some(_) => chosen.of_boundary = kind,
            None => {}
        }
    });
}
