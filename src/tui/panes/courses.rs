//! The largest weights over the steps.

use ratatui::layout::Rect;

use super::{Later, Pane, Place};
use crate::analysis::Courses;
use crate::plot::Sheet;
use crate::tui::jobs::Need;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, StyledLine, below, figure, styled};

#[derive(Hash)]
pub struct WeightCourses;

impl Pane for WeightCourses {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(Courses(sheet)) = place.app.results.get::<Courses>().map(|known| &**known) else {
            return place.waiting(painter, Courses::TITLE, "");
        };
        let within = place.frame(painter, &sheet.title, &StyledLine::new());
        let legend = painter.theme.wrap(&figure::legend(painter.theme, &sheet.legend), within.width);
        let height = (legend.len() as u16).min(within.height / 3);
        painter.lines(Rect { height, ..within }, &legend);
        sheet.figures.iter().for_each(|courses| _ = figure::draw(painter, below(within, height), courses));
        painter.footnote(within, &styled![Dim "step"], Align::Right);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let Some(shown) = app.shown(0) else { return Vec::new() };
        let step_view = shown.step_view.clone();
        let trail = shown.trail.clone();
        vec![Need::of_step(&shown.step_view.prepared, app.snapshot_number(), move || Courses::new(&step_view, &trail))]
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let courses = app.results.get::<Courses>()?.clone();
        Some(Box::new(move || courses.0.clone()))
    }
}
