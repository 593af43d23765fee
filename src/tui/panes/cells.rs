//! The Data view's rows, as they were read.

use super::{Pane, Place, Table};
use crate::data::{Content, Part};
use crate::tui::notation::class_name;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, lines_under_heading, styled};

const WIDEST_CELL: usize = 20;

#[derive(Hash)]
pub struct Cells;

/// A row's first values. A sparse row's go with their indices.
fn values(train: &Part, index: usize, most: usize) -> Vec<String> {
    let is_sparse = matches!(train.dataset.content, Content::Sparse { .. });
    let cells = train.dataset.cells(train.rows[index] as usize, most).into_iter();
    cells.map(|(name, value)| if is_sparse { format!("{name}:{value}") } else { value }).collect()
}

impl Pane for Cells {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let problem = &place.step_view.prepared.problem;
        let train = &problem.train;
        let within = place.padded_frame(painter, "Rows", &styled![Dim "as read, before scaling"]);
        let most = usize::from(within.width) / 3 + 1;
        let is_table = matches!(train.dataset.content, Content::Table(_));

        let names = train.dataset.columns().iter().take(most).map(|column| column.name.as_str());
        let titles = ["id", "class"].into_iter().chain(names).chain((!is_table).then_some("values"));
        let mut lines: Vec<Vec<StyledLine>> = vec![titles.map(|title| styled![Dim title]).collect()];
        let plain = |cell: String| if cell == "missing" { styled![Dim cell] } else { styled![Plain cell] };
        for index in lines_under_heading(place.line, train.len(), within) {
            let class = train.class[index];
            let mut line = vec![plain(train.id(index))];
            line.push(styled![(TextRole::of_class(class)) class_name(&problem.classes, class)]);
            let values = values(train, index, most);
            line.extend((if is_table { values } else { vec![values.join(" ")] }).into_iter().map(plain));
            lines.push(line);
        }

        let width = |column: usize| {
            let longest = lines.iter().map(|line| painter.theme.width(&line[column])).max().unwrap_or(0);
            longest.min(if is_table || column < 2 { WIDEST_CELL } else { within.width.into() }) as u16 + 1
        };
        let widths: Vec<u16> = (0..lines[0].len()).map(width).collect();
        for (row, line) in (0..).zip(lines) {
            painter.cells(within, row, line.into_iter().zip(&widths).map(|(cell, &width)| (cell, width, Align::Left)));
        }
    }

    fn table(&self, app: &App) -> Option<Table> {
        let problem = app.prepared()?.problem.clone();
        let names = app.prepared()?.problem.train.dataset.columns().iter().map(|column| column.name.as_str());
        let heading: Vec<&str> = ["row", "class"].into_iter().chain(names).collect();
        Some(Table::later("the rows as read", &heading, move || {
            let train = &problem.train;
            let row = |index: usize| {
                let class = problem.classes.name(train.class[index]);
                [vec![train.id(index), class.into()], values(train, index, usize::MAX)].concat()
            };
            (0..train.len()).map(row).collect()
        }))
    }

    fn line_count(&self, app: &App) -> usize {
        app.prepared().map_or(0, |prepared| prepared.problem.train.len())
    }
}
