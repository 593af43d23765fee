//! The confusion matrix of many classes.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Margin, Position, Rect};

use super::{about, show_rows};
use crate::analysis::{Judged, Outcome};
use crate::data::{Class, ClassPair, Classes, pair_of};
use crate::plot::{Figure, Sheet};
use crate::text::{self, amount};
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};

use crate::tui::panes::shared::evaluation::{self, AmongMany, ROLES, sets, shown_cell, shown_set};
use crate::tui::panes::{Key, Later, Pane, Place, RankedHint, Table};
use crate::tui::state::App;
use crate::tui::widgets::class_grid::{ClassGrid, GridCell};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, below, inside, styled};

/// The rows under the grid that its words need at least.
const FOOTING: u16 = 3;

#[derive(Hash)]
pub struct ClassMatrix;

fn outcomes(classes: &Classes) -> impl Iterator<Item = Outcome> + use<> {
    let all = classes.iter();
    classes.iter().flat_map(move |actual| all.clone().map(move |predicted| Outcome { actual, predicted }))
}

/// Mistakes are hot in proportion to the commonest, and the diagonal has no heat, which would drown them.
fn heat<'a>(set: &'a Judged, classes: &Classes) -> impl Fn(Outcome) -> Option<f64> + use<'a> {
    let mistakes =
        move |cell: Outcome| Some(set.total(cell, 0.0)).filter(|&total| cell.actual != cell.predicted && total > 0.0);
    let most = outcomes(classes).filter_map(mistakes).fold(0.0, f64::max);
    move |cell| Some(mistakes(cell)? / most)
}

fn cell_width(set: &Judged, classes: &Classes) -> u16 {
    let totals = outcomes(classes).map(|cell| set.total(cell, 0.0)).filter(|&total| total > 0.0);
    1 + totals.map(|total| amount(total).len()).max().unwrap_or(1).max(2) as u16
}

fn grid<'a>(app: &App, set: &Judged, classes: &'a Classes, within: Rect) -> ClassGrid<'a> {
    let area = Rect { height: within.height.saturating_sub(FOOTING).max(within.height.min(4)), ..within };
    let Outcome { actual, predicted } = shown_cell(app);
    ClassGrid::new(classes, area, [0..classes.len(), 0..classes.len()], [actual, predicted], cell_width(set, classes))
}

impl ClassMatrix {
    /// The width at which it shows every column.
    pub fn width(app: &App) -> u16 {
        let Some(problem) = app.prepared().map(|prepared| &prepared.problem) else { return 0 };
        let largest = problem.train.class_totals().into_iter().fold(0.0, f64::max);
        6 + problem.classes.len() as u16 * (1 + amount(largest.round()).len().max(2) as u16)
    }
}

impl Pane for ClassMatrix {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some((number, set)) = shown_set(place.app) else {
            return place.waiting(painter, "Confusion", "Shown once this step's scores are known.");
        };
        let classes = &place.step_view.prepared.problem.classes;
        let weighted = if set.part().weights.is_some() { ", weighted" } else { "" };
        let within =
            place.padded_frame(painter, "Confusion", &styled![Key "s ", (ROLES[number]) set.name(), Dim weighted]);
        let grid = grid(place.app, set, classes, within);
        let heat = heat(set, classes);
        grid.draw(painter, |[actual, predicted]| {
            let cell = Outcome { actual, predicted };
            Some(match set.total(cell, 0.0) {
                0.0 => GridCell { words: "·".into(), text_role: TextRole::Dim, heat: None },
                total => GridCell {
                    words: amount(total),
                    text_role: if actual == predicted { TextRole::Plain } else { TextRole::Warning },
                    heat: heat(cell),
                },
            })
        });
        let rest = below(within, grid.height() + u16::from(within.height > grid.height() + FOOTING + 2));
        let mut words = vec![selected(set, classes, shown_cell(place.app)), most_confused(set, classes)];
        words.extend(place.step_view.prepared.problem.test.is_none().then(|| styled![Dim about(place)]));
        painter.paragraphs(rest, &words, 0);
        painter.footnote(within, &styled![Dim "↓ class  → called"], Align::Right);
        grid.more().into_iter().for_each(|more| painter.footnote(within, &styled![Dim more], Align::Left));
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        evaluation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let classes = &app.prepared()?.problem.classes;
        let line = |set: &Judged, cell: Outcome| {
            vec![
                set.name(),
                classes.name(cell.actual).into(),
                classes.name(cell.predicted).into(),
                text::exact(set.total(cell, 0.0)),
            ]
        };
        let lines = sets(app).into_iter().flatten().flat_map(|set| outcomes(classes).map(move |cell| line(set, cell)));
        Some(Table::new(
            "the confusion matrix",
            &["set", "class", "prediction", if app.prepared()?.plan.has_row_weights { "weight" } else { "rows" }],
            lines,
        ))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let classes = &app.prepared()?.problem.classes;
        let (_, set) = shown_set(app)?;
        let heat = heat(set, classes);
        let filled = outcomes(classes).filter(|&cell| set.total(cell, 0.0) > 0.0);
        let cells = filled.map(|cell| ([cell.actual, cell.predicted], heat(cell), amount(set.total(cell, 0.0))));
        let figure = Figure::of_classes(["called", "class"], classes, cells);
        let sheet = Sheet {
            scale: Some(["few mistakes".into(), "most".into()]),
            ..Sheet::of(format!("Confusion, {}", set.name()), figure)
        };
        Some(Box::new(|| sheet))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["confusion", "accuracy", "folds"]
    }

    /// On the diagonal, the class and the one that it is taken for most.
    fn pair(&self, app: &App) -> Option<ClassPair> {
        let Outcome { actual, predicted } = shown_cell(app);
        let (_, set) = shown_set(app)?;
        let mistaken = |&predicted: &Class| set.total(Outcome { actual, predicted }, 0.0);
        let others = app.prepared()?.problem.classes.iter().filter(|&class| class != actual);
        let other = if predicted == actual { crate::numeric::largest(others, 1, mistaken).pop()? } else { predicted };
        Some(pair_of(actual, other))
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[(Rank::First, ("Enter", "rows")), (Rank::First, ("V", "open pair")), (Rank::Second, ("s", "set"))]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        evaluation::move_cell(app, 0, by.into())
    }

    fn scroll(&self, app: &mut App, by: isize) -> Reply {
        evaluation::move_cell(app, by, 0)
    }

    fn enter(&self, app: &mut App) -> Reply {
        evaluation::move_cell(app, 0, 0)?;
        show_rows(app, true)
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Sort, |app| {
            app.kept.change(|chosen: &mut AmongMany| chosen.shows_training = !chosen.shows_training);
            DONE
        })]
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        let known =
            shown_set(app).zip(app.prepared()).filter(|_| event.kind == MouseEventKind::Down(MouseButton::Left));
        let Some(((_, set), prepared)) = known else { return DONE };
        let grid = grid(app, set, &prepared.problem.classes, inside(area).inner(Margin::new(1, 0)));
        if let Some([actual, predicted]) = grid.cell_at(Position::new(event.column, event.row)) {
            app.kept.change(|chosen: &mut AmongMany| chosen.cell = Some(Outcome { actual, predicted }));
        }
        DONE
    }
}

fn named(classes: &Classes, class: Class) -> (TextRole, String) {
    (TextRole::of_class(class), classes.short_name(class, 16))
}

fn selected(set: &Judged, classes: &Classes, cell: Outcome) -> StyledLine {
    let rows = text::counted(set.rows(cell, 0.0).len(), "row");
    let [actual, predicted] = [cell.actual, cell.predicted].map(|class| vec![named(classes, class)]);
    let weight = set.part().weights.as_ref().map(|_| format!(", of weight {}", amount(set.total(cell, 0.0))));
    [
        styled![Key "▸ ", Strong rows, Plain " of "],
        actual,
        styled![Plain " called "],
        predicted,
        styled![Dim weight.unwrap_or_default()],
    ]
    .concat()
}

fn most_confused(set: &Judged, classes: &Classes) -> StyledLine {
    let Some((cell @ Outcome { actual, predicted }, total)) = set.most_confused() else {
        return styled![Good "No row is called another class."];
    };
    let [one, other] = pair_of(actual, predicted).map(|class| vec![named(classes, class)]);
    [
        styled![Plain "Most confused: "],
        one,
        styled![Plain " and "],
        other,
        styled![Dim format!(" ({} + {} mistakes)", amount(set.total(cell, 0.0)), amount(total - set.total(cell, 0.0)))],
    ]
    .concat()
}
