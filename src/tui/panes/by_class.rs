//! Each of many classes' figures against the rest, under those of them all.

use super::shared::evaluation::{self, ROLES, positive, sets, shown_set};
use super::{Pane, Place, Table};
use crate::analysis::Judged;
use crate::data::Class;
use crate::text::{self, amount};
use crate::tui::jobs::Need;
use crate::tui::message::Reply;
use crate::tui::notation::named;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, below, styled, window};

/// As the pane narrows they are dropped from the end.
const COLUMNS: [(&str, u16); 5] = [("recall", 6), ("prec.", 6), ("auROC", 6), ("auPRC", 6), ("rows", 7)];

#[derive(Hash)]
pub struct ByClass;

/// In the order of [`COLUMNS`].
fn figures(set: &Judged, class: Class) -> [Option<f64>; 5] {
    let confusion = set.confusion(class, 0.0);
    let defined = |share: f64| Some(share).filter(|share| !share.is_nan());
    let tradeoffs = set.tradeoffs(class);
    [
        defined(confusion.recall()),
        defined(confusion.precision()),
        tradeoffs.auroc,
        tradeoffs.auprc,
        Some(confusion.positives()),
    ]
}

fn area(area: f64) -> String {
    format!("{area:.4}")
}

impl Pane for ByClass {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some((number, set)) = shown_set(place.app) else { return place.waiting(painter, "By class", "") };
        let classes = &place.step_view.prepared.problem.classes;
        let within = place.padded_frame(painter, "By class", &styled![(ROLES[number]) set.rows_name]);
        let overall = |(number, set): (usize, Option<&Judged>)| {
            let set = set?;
            let auroc = set.metrics.auroc.map(|auroc| format!(" auROC {}", area(auroc))).unwrap_or_default();
            Some(
                styled![(ROLES[number]) format!("{:9}", set.rows_name), Strong format!("{:>6}", text::percent(set.metrics.accuracy)), Dim auroc],
            )
        };
        let overall: Vec<StyledLine> = sets(place.app).into_iter().enumerate().filter_map(overall).collect();
        painter.lines(within, &overall);

        let table = below(within, overall.len() as u16);
        let glyphs = classes.glyphs();
        let name = |class: Class| named(glyphs[class.index()], classes.name(class));
        let longest = classes.iter().map(|class| name(class).chars().count()).max().unwrap_or(0).max(5);
        let name_width = longest.min(usize::from(table.width.saturating_sub(21)).max(5)) as u16;
        let mut put = |row: u16, name: StyledLine, cells: [StyledLine; 5]| {
            let ends = COLUMNS.iter().scan(name_width, |end, (_, width)| {
                *end += width + 1;
                Some((*end, *width))
            });
            let cells = cells
                .into_iter()
                .zip(ends)
                .filter(|(_, (end, _))| *end <= table.width)
                .map(|(cell, (_, width))| (cell, width, Align::Right));
            painter.cells(table, row, [(name, name_width, Align::Left)].into_iter().chain(cells));
        };
        put(0, styled![Dim "class"], COLUMNS.map(|(title, _)| styled![Dim title]));
        let selected = positive(place.app);
        let visible = window(selected.index(), classes.len(), table.height.saturating_sub(1));
        for (row, class) in (1..).zip(visible.clone().map(Class::at)) {
            let spellings = [text::percent, text::percent, area, area, amount];
            let values = figures(set, class);
            let text_role = if class == selected { TextRole::Key } else { TextRole::Plain };
            let cells = std::array::from_fn(
                |column| styled![(text_role) values[column].map_or("n/a".into(), spellings[column])],
            );
            put(
                row,
                styled![(TextRole::of_class(class)) named(glyphs[class.index()], &classes.short_name(class, usize::from(name_width) - 2))],
                cells,
            );
        }
        if let hidden @ 1.. = classes.len() - visible.len() {
            painter.footnote(within, &styled![Dim format!("↑↓ {hidden} more")], Align::Right);
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        evaluation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let classes = &app.prepared()?.problem.classes;
        let line = |set: &Judged, class| {
            [set.name(), classes.name(class).into()].into_iter().chain(figures(set, class).map(Table::cell)).collect()
        };
        let lines = sets(app).into_iter().flatten().flat_map(|set| classes.iter().map(move |class| line(set, class)));
        Some(Table::new(
            "the figures by class",
            &["set", "class", "recall", "precision", "auroc", "auprc", "rows"],
            lines,
        ))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["recall", "precision", "auroc", "auprc", "accuracy"]
    }

    fn scroll(&self, app: &mut App, by: isize) -> Reply {
        evaluation::move_cell(app, by, 0)
    }
}
