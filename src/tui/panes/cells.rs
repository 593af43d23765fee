//! The Data view's rows, as they were read.

use super::shared::values;
use super::{Pane, Place, Table};
use crate::tui::notation::class_name;
use crate::tui::state::App;
use crate::tui::widgets::{Painter, TextRole, lines_under_heading, styled};

#[derive(Hash)]
pub struct Cells;

impl Pane for Cells {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let problem = &place.step_view.prepared.problem;
        let train = &problem.train;
        let within = place.padded_frame(painter, "Rows", &styled![Dim "as read, before scaling"]);
        let with_class = |index: usize| {
            let class = train.class[index];
            (index, styled![(TextRole::of_class(class)) class_name(&problem.classes, class, 16)])
        };
        values::draw(
            painter,
            within,
            train,
            "class",
            lines_under_heading(place.line, train.len(), within).map(with_class),
        );
    }

    fn table(&self, app: &App) -> Option<Table> {
        let problem = app.prepared()?.problem.clone();
        let names = app.prepared()?.problem.train.dataset.columns().iter().map(|column| column.name.as_str());
        let heading: Vec<&str> = ["row", "class"].into_iter().chain(names).collect();
        Some(Table::later("the rows as read", &heading, move || {
            let train = &problem.train;
            let row = |index: usize| {
                let class = problem.classes.name(train.class[index]);
                [vec![train.id(index), class.into()], values::of_row(train, index, usize::MAX)].concat()
            };
            (0..train.len()).map(row).collect()
        }))
    }

    fn line_count(&self, app: &App) -> usize {
        app.prepared().map_or(0, |prepared| prepared.problem.train.len())
    }
}
