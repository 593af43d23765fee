//! Each row's loss and slope, under both encodings.

use super::{Pane, Place, Table};
use crate::data::Class;
use crate::settings::Encoding;
use crate::solver::logistic::Formula;
use crate::text::{exact, significant};
use crate::tui::notation::{fixed, label, row_name};
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, lines_under_heading, styled};

const ENCODINGS: [Encoding; 2] = [Encoding::ZeroOne, Encoding::PlusMinus];

#[derive(Hash)]
pub struct Terms;

/// A row's label, loss and slope.
fn terms(encoding: Encoding, class: Class, z: f64) -> [f64; 3] {
    let formula = Formula::of(encoding);
    let y = encoding.label(class.is_positive());
    [y, (formula.loss)(y, z), (formula.slope)(y, z)]
}

impl Pane for Terms {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let step_view = place.step_view;
        let train = &step_view.prepared.problem.train;
        let within =
            place.padded_frame(painter, "Each row's terms", &styled![Dim "slope is the loss's derivative in z"]);
        let Some(weights) = step_view.weights() else { return };
        let wide = within.width.saturating_sub(41) / 4;
        let number = |value: f64| if wide > 12 { significant(value, 9) } else { fixed(value) };
        let mut put = |row: u16, name: StyledLine, numbers: Vec<StyledLine>| {
            let numbers = numbers.into_iter().zip([8, 7, wide, wide, 7, wide, wide]);
            let numbers = numbers.map(|(words, width)| (words, width, Align::Right));
            painter.cells(within, row, [(name, 10, Align::Left)].into_iter().chain(numbers));
        };
        let titles = ["z", "y 0/1", "loss", "slope", "y ±1", "loss", "slope"];
        put(0, styled![Dim train.dataset.id_noun()], titles.map(|title| styled![Dim title]).into());
        for (row, index) in (1..).zip(lines_under_heading(place.line, train.len(), within)) {
            let class = train.class[index];
            let mut numbers = vec![styled![Plain fixed(weights.z[index])]];
            for encoding in ENCODINGS {
                let is_active = step_view.prepared.plan.encoding == encoding;
                let text_role = if is_active { TextRole::Accent } else { TextRole::Plain };
                let [_, loss, slope] = terms(encoding, class, weights.z[index]).map(number);
                numbers.extend([label(encoding, class).into(), loss, slope].map(|cell| styled![(text_role) cell]));
            }
            put(row, row_name(step_view, index), numbers);
        }
    }

    fn table(&self, app: &App) -> Option<Table> {
        let weights = app.step_view()?.weights()?.clone();
        let problem = app.prepared()?.problem.clone();
        let heading = ["row", "z", "y_01", "loss_01", "slope_01", "y_pm1", "loss_pm1", "slope_pm1"];
        Some(Table::later("each row's terms", &heading, move || {
            let row = |(index, &z): (usize, &f64)| {
                let terms = ENCODINGS.into_iter().flat_map(|encoding| terms(encoding, problem.train.class[index], z));
                [problem.train.id(index), exact(z)].into_iter().chain(terms.map(exact)).collect()
            };
            weights.z.iter().enumerate().map(row).collect()
        }))
    }

    fn line_count(&self, app: &App) -> usize {
        app.prepared().map_or(0, |prepared| prepared.problem.train.len())
    }
}
