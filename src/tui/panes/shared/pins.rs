//! The earlier runs that are drawn behind one, each with its name and colour.

use crate::plot::Colour;
use crate::run::Overlay;
use crate::tui::controller::Shown;
use crate::tui::state::App;

pub struct Pin<'a> {
    pub overlay: &'a Overlay,
    pub name: String,
    pub colour: Colour,
}

/// A pinned run has a colour of its own, and comes after one that was only replaced, which is grey.
pub fn behind<'a>(app: &'a App, shown: &Shown) -> Vec<Pin<'a>> {
    let prepared = &shown.step_view.prepared;
    let overlays = app.snapshot.iter().flat_map(|snapshot| &snapshot.overlays);
    let mut colours = (0..).map(Colour::of_pin);
    let pin = |overlay: &'a Overlay| {
        let colour = overlay.pinned.then(|| colours.next()).flatten().unwrap_or(Colour::Grey);
        let name = format!("{}: {}", if overlay.pinned { "pinned" } else { "earlier" }, overlay.name_beside(prepared));
        Pin { overlay, name, colour }
    };
    let mut pins: Vec<Pin> = overlays.filter(|overlay| overlay.model == prepared.plan.model()).map(pin).collect();
    pins.sort_by_key(|pin| pin.overlay.pinned);
    pins
}
