//! The confusion matrix of two classes, at a threshold.

use super::{about, show_rows};
use crate::analysis::{Confusion, Judged, Outcome};
use crate::data::Class;
use crate::numeric::scalar::sigmoid;
use crate::text::{self, amount};
use crate::tui::jobs::Need;
use crate::tui::keys::Rank;
use crate::tui::message::Reply;

use crate::tui::panes::shared::evaluation::{self, ROLES, sets, threshold};
use crate::tui::panes::{Pane, Place, RankedHint, Table};
use crate::tui::state::{App, Identified};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, below, styled};

const NAME_WIDTH: u16 = 12;

/// Its line is the selected cell, counted through one set's matrix and then the other's.
#[derive(Hash)]
pub struct Matrix;

/// A name, and a column for each class or each set.
type Line = [StyledLine; 3];

/// The selected cell's set, and the cell.
pub fn selected(app: &App) -> Option<(&Judged, Outcome)> {
    let line = Matrix.line(app);
    let cells = Outcome::ALL.len();
    Some((sets(app)[line / cells]?, Outcome::ALL[line % cells]))
}

impl Pane for Matrix {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let threshold = threshold(place.app);
        let remark = styled![Dim "threshold ", Key "◂ ", Strong text::significant(threshold, 3), Key " ▸"];
        let within = place.padded_frame(painter, "Confusion", &remark);
        painter.footnote(within, &styled![Dim rule(place)], Align::Right);

        let is_roomy = within.height > 24;
        let width = (within.width.saturating_sub(14) / 2).min(16);
        let mut lines = matrices(place, width, is_roomy);
        lines.extend((within.height > 18).then(Line::default));
        lines.extend(figures(place.app, usize::from(within.height).saturating_sub(lines.len() + 1)));
        let rest = below(within, lines.len() as u16 + u16::from(is_roomy));
        for (row, [name, first, second]) in (0..).zip(lines) {
            let cells = [(name, NAME_WIDTH, Align::Left), (first, width, Align::Right), (second, width, Align::Right)];
            painter.cells(within, row, cells);
        }
        painter.paragraphs(rest, &[styled![Dim about(place)]], 0);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        evaluation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let classes = &app.prepared()?.problem.classes;
        let row = |set: &Judged, outcome: Outcome| {
            let [actual, predicted] = [outcome.actual, outcome.predicted].map(|class| classes.name(class).into());
            vec![set.name(), actual, predicted, text::exact(set.total(outcome, threshold(app)))]
        };
        let rows = sets(app).into_iter().flatten().flat_map(|set| Outcome::ALL.map(|outcome| row(set, outcome)));
        Some(Table::new("the confusion matrix", &["set", "class", "prediction", "rows"], rows))
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[(Rank::First, ("←→", "threshold")), (Rank::First, ("↑↓", "cell")), (Rank::First, ("Enter", "rows"))]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        evaluation::move_threshold(app, by)
    }

    fn enter(&self, app: &mut App) -> Reply {
        self.set_line(app, self.line(app))?;
        show_rows(app, true)
    }

    fn line_count(&self, app: &App) -> usize {
        Outcome::ALL.len() * sets(app).iter().flatten().count()
    }

    /// Until the user picks a cell, the commoner mistake among the most honest scores.
    fn line(&self, app: &App) -> usize {
        let cells = Outcome::ALL.len();
        let size =
            |&line: &usize| sets(app)[line / cells].map_or(0, |set| set.rows(Outcome::ALL[line % cells], 0.0).len());
        let is_mistake = |line: &usize| Outcome::ALL[line % cells].actual != Outcome::ALL[line % cells].predicted;
        let mistakes = (0..self.line_count(app)).filter(is_mistake);
        let usual = || mistakes.max_by_key(|line| (size(line) > 0, line / cells, size(line)));
        app.lines.get(&self.id()).copied().or_else(usual).unwrap_or(0).min(self.line_count(app).saturating_sub(1))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        let of_classes = ["accuracy", "majority", "balanced-accuracy", "precision", "recall", "specificity", "f1"];
        [&["threshold"][..], &of_classes, &["auroc", "auprc", "logloss", "brier", "folds"]].concat()
    }
}

/// How the threshold reads, and what it was chosen for.
fn rule(place: &Place) -> String {
    let threshold = threshold(place.app);
    let platt = place.app.figures(0).and_then(|figures| figures.model.decision().platt);
    let on_p = platt.map(|platt| format!(", p ≥ {}", text::significant(sigmoid(platt.log_odds(threshold)), 2)));
    let chosen = place.step_view.prepared.settings().params().threshold.filter(|policy| policy.is_chosen());
    let lead = chosen.map_or("positive at".into(), |policy| format!("{policy}:"));
    format!("{lead} f ≥ {}{}", text::significant(threshold, 3), on_p.unwrap_or_default())
}

fn matrices(place: &Place, width: u16, is_roomy: bool) -> Vec<Line> {
    let classes = &place.step_view.prepared.problem.classes;
    let name = |class: Class, width: u16| styled![(TextRole::of_class(class)) classes.short_name(class, width.into())];
    let mut lines = vec![[styled![Dim "predicted:"], name(Class::POSITIVE, width), name(Class::NEGATIVE, width)]];
    for (number, set) in sets(place.app).into_iter().enumerate() {
        let Some(set) = set else { continue };
        let count = |cell: usize| {
            let outcome = Outcome::ALL[cell];
            let count = set.total(outcome, threshold(place.app));
            let text_role = if place.line == number * Outcome::ALL.len() + cell {
                TextRole::Selected
            } else if outcome.actual != outcome.predicted && count > 0.0 {
                TextRole::Warning
            } else {
                TextRole::Strong
            };
            styled![(text_role) format!(" {} ", amount(count))]
        };
        lines.extend(is_roomy.then(Line::default));
        let failure = set.failure.map_or("", |status| status.name());
        lines.push([styled![(ROLES[number]) set.rows_name], styled![Warning failure], StyledLine::new()]);
        for first in [0, 2] {
            let actual = [styled![Plain " "], name(Outcome::ALL[first].actual, NAME_WIDTH - 1)].concat();
            lines.push([actual, count(first), count(first + 1)]);
        }
    }
    lines
}

/// A heading, and as many figures as there is `room` for.
fn figures(app: &App, room: usize) -> Vec<Line> {
    let sets = sets(app);
    let line = |name: &str, figure: &dyn Fn(&Judged) -> Option<String>| {
        let shown = |set| styled![Plain figure(set).unwrap_or("n/a".into())];
        let [first, second] = sets.map(|set| set.map(shown).unwrap_or_default());
        [styled![Dim name], first, second]
    };
    let share = |name: &str, of: fn(Confusion) -> f64| {
        line(name, &|set| {
            Some(of(set.confusion(Class::POSITIVE, threshold(app)))).filter(|share| !share.is_nan()).map(text::percent)
        })
    };
    let area = |area: Option<f64>| area.map(|area| format!("{area:.4}"));
    let title = |number: usize| sets[number].map_or(styled![Dim "…"], |set| styled![(ROLES[number]) set.rows_name]);
    // Each has its turn to be left out, the highest first.
    let of_losses = if evaluation::shows_reliability(app) { 0 } else { 4 };
    let mut lines = vec![
        (0, share("accuracy", Confusion::accuracy)),
        (1, share("majority", Confusion::majority)),
        (2, share("balanced", Confusion::balanced_accuracy)),
        (0, share("precision", Confusion::precision)),
        (0, share("recall", Confusion::recall)),
        (3, share("specificity", Confusion::specificity)),
        (2, share("F1", Confusion::f1)),
        (0, line("auROC", &|set| area(set.metrics.auroc))),
        (1, line("auPRC", &|set| area(set.metrics.auprc))),
    ];
    if sets.iter().flatten().any(|set| set.metrics.brier.is_some()) {
        lines.push((of_losses, line("log-loss", &|set| area(set.metrics.logloss))));
        lines.push((of_losses, line("Brier", &|set| area(set.metrics.brier))));
    }
    while let Some(last) = (0..lines.len()).max_by_key(|&place| lines[place].0).filter(|_| lines.len() > room) {
        lines.remove(last);
    }
    [[StyledLine::new(), title(0), title(1)]].into_iter().chain(lines.into_iter().map(|line| line.1)).collect()
}
