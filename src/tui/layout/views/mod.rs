//! Which panes each view has, and where they lie.

mod many;
mod weights;

use ratatui::layout::Constraint::{self, Fill, Length};
use ratatui::layout::{Layout as Split, Rect};

use crate::analysis::Tradeoff;
use crate::settings::{Encoding, ModelKind};
use crate::solver::Status;
use crate::tui::panes::shared::page::Page;
use crate::tui::panes::*;
use crate::tui::state::{App, View};

pub type Placed = (Box<dyn Pane>, Rect);

/// The panes whose keys work from every view. Of two with one key, the first has it.
pub const RESIDENTS: &[&dyn Pane] = &[
    &rows::Rows,
    &picture::Pictures(0),
    &derivation::Derivation,
    &suspects::Suspects,
    &edits::Edits,
    &columns::Columns,
    &coefficients::Forest,
    &Tradeoff::Reliability,
    &path::Path,
    &letters::Letters,
];

/// The room there is, and what is to go in it.
struct Room<'a> {
    app: &'a App,
    area: Rect,
    is_large: bool,
    is_svm: bool,
}

/// A pane with an empty area is left out.
pub fn arrange(app: &App, area: Rect) -> Vec<Placed> {
    let Some(prepared) = app.prepared() else { return Vec::new() };
    let is_large = app.is_large() || app.is_small();
    let room = Room { app, area, is_large, is_svm: prepared.plan.model() == ModelKind::Svm };
    if let Some(panes) = app.has_many_classes().then(|| room.of_many_classes()).flatten() {
        return panes;
    }
    match app.view {
        View::Train if app.shown(1).is_some() => room.side_by_side(),
        View::Train if is_large => room.large_train(),
        View::Train if app.boundary_first && picture::is_diagram_chosen(app) => room.diagram(),
        View::Train => room.train(),
        View::Vectors if suspects::Suspects::is_shown(app) => room.audit(),
        View::Vectors => room.vectors(),
        View::Formula => room.formula(),
        View::Data => room.data(),
        View::Weights => match Page::shown(app) {
            Page::Coefficients => room.coefficients(),
            Page::Weights => room.weights(),
            Page::Motifs => room.logos(),
            Page::Importance => room.importance(),
        },
        View::Evaluate => room.evaluate(),
        View::Tune => room.tune(),
    }
}

fn at(pane: impl Pane + 'static, area: Rect) -> Placed {
    (Box::new(pane), area)
}

fn across<const N: usize>(area: Rect, sizes: [Constraint; N]) -> [Rect; N] {
    Split::horizontal(sizes).areas(area)
}

fn down<const N: usize>(area: Rect, sizes: [Constraint; N]) -> [Rect; N] {
    Split::vertical(sizes).areas(area)
}

impl Room<'_> {
    /// The two curves that a model is known by. On separable classes it is |w| that tells the story.
    fn named_curves(&self, side: usize, [first, second]: [Rect; 2]) -> [Placed; 2] {
        let step_view = self.app.shown(side).map(|shown| &shown.step_view);
        let is_of_size = step_view.is_some_and(|step| step.is_svm() || step.status == Some(Status::Separable));
        let of = if is_of_size { curve::Of::Size } else { curve::Of::Residual };
        [at(curve::Curve(side, curve::Of::Objective), first), at(curve::Curve(side, of), second)]
    }

    fn large_train(&self) -> Vec<Placed> {
        let curves_width = if self.app.boundary_first { 0 } else { (self.area.width - 36) * 43 / 100 };
        let [left, middle, right] = across(self.area, [Length(36), Fill(1), Length(curves_width)]);
        let [dataset, settings, now] = down(left, [Length(6), Fill(1), Length(if self.is_svm { 10 } else { 9 })]);
        // In a tall window the step's words go under the settings, and leave the picture its whole column.
        let (settings, step, boundary) = if settings.height >= 29 {
            let [settings, step] = down(settings, [Fill(1), Length(11)]);
            (settings, step, middle)
        } else {
            let [boundary, step] = down(middle, [Fill(1), Length(if middle.width > 64 { 7 } else { 9 })]);
            (settings, step, boundary)
        };
        let [objective, residual, size] = down(right, [Fill(1); 3]);
        vec![
            at(settings::Settings::All, settings),
            at(dataset::Dataset, dataset),
            at(now::Now, now),
            at(picture::Pictures(0), boundary),
            at(step::LastStep, step),
            at(curve::Curve(0, curve::Of::Objective), objective),
            at(curve::Curve(0, curve::Of::Residual), residual),
            at(curve::Curve(0, curve::Of::Size), size),
        ]
    }

    fn train(&self) -> Vec<Placed> {
        let [top, step] = down(self.area, [Fill(1), Length(if self.area.height > 26 { 6 } else { 4 })]);
        let [left, right] = across(top, [Length(32), Fill(1)]);
        let now_height = match left.height {
            24.. => 9,
            14.. => (left.height - 11).min(5),
            _ => 0,
        };
        let [dataset, settings, now] = down(left, [Length(5), Fill(1), Length(now_height)]);
        let mut panes = vec![
            at(settings::Settings::All, settings),
            at(dataset::Dataset, dataset),
            at(now::Now, now),
            at(step::LastStep, step),
        ];
        let has_a_curve = |shown| !shared::pins::behind(self.app, shown).is_empty() || shown.head > 0;
        if self.app.boundary_first || !self.app.shown(0).is_some_and(has_a_curve) {
            // The curves are folded to their titles and values.
            let [boundary, first, second] = down(right, [Fill(1), Length(1), Length(1)]);
            panes.push(at(picture::Pictures(0), boundary));
            panes.extend(self.named_curves(0, [first, second]));
        } else {
            panes.extend(self.named_curves(0, down(right, [Fill(1); 2])));
        }
        panes
    }

    /// A diagram has the whole width, since it comes with words.
    fn diagram(&self) -> Vec<Placed> {
        let [diagram, step] = down(self.area, [Fill(1), Length(if self.area.height > 26 { 6 } else { 0 })]);
        vec![at(picture::Pictures(0), diagram), at(step::LastStep, step)]
    }

    /// Logistic regression is always on the left. The run in front comes first for Tab and z.
    fn side_by_side(&self) -> Vec<Placed> {
        let settings_width = if self.is_large { 32 } else { 0 };
        let [settings, logistic, svm] = across(self.area, [Length(settings_width), Fill(1), Fill(1)]);
        let mut panes = vec![at(settings::Settings::All, settings)];
        for (side, is_svm) in [(0, self.is_svm), (1, !self.is_svm)] {
            let heights = [Fill(if self.is_large { 4 } else { 3 }), Fill(2), Fill(2)];
            let [boundary, first, second] = down(if is_svm { svm } else { logistic }, heights);
            panes.push(at(picture::Pictures(side), boundary));
            panes.extend(self.named_curves(side, [first, second]));
        }
        panes
    }

    fn vectors(&self) -> Vec<Placed> {
        let has_edit = self.app.snapshot.as_ref().is_some_and(|snapshot| snapshot.before.is_some());
        let [top, step] = down(self.area, [Fill(1), Length(if has_edit { 5 } else { 0 })]);
        if self.is_large {
            let [rows, right] = across(top, [Length((top.width * 54 / 100).min(100)), Fill(1)]);
            let [boundary, detail] = down(right, [Fill(1), Length((right.height * 45 / 100).min(20))]);
            return vec![
                at(rows::Rows, rows),
                at(picture::Pictures(0), boundary),
                at(detail::RowDetail, detail),
                at(step::LastStep, step),
            ];
        }
        // The table is too narrow here for a sequence's letters, so the selected one's go below it.
        let has_letters = self.app.prepared().is_some_and(|prepared| prepared.problem.train.x.sequences().is_some());
        let [top, letters] = down(top, [Fill(1), Length(if has_letters { 4 } else { 0 })]);
        let [rows, right] = across(top, [Length((top.width * 55 / 100).max(44)), Fill(1)]);
        vec![
            at(rows::Rows, rows),
            if self.app.shows_detail { at(detail::RowDetail, right) } else { at(picture::Pictures(0), right) },
            at(features::RowFeatures, letters),
            at(step::LastStep, step),
        ]
    }

    fn audit(&self) -> Vec<Placed> {
        if self.is_large {
            let [list, bottom] = down(self.area, [Fill(1), Length((self.area.height * 2 / 5).min(20))]);
            let [edits, detail, rows] = across(bottom, [Length(44), Fill(1), Fill(1)]);
            return vec![
                at(suspects::Suspects, list),
                at(edits::Edits, edits),
                at(detail::RowDetail, detail),
                at(picture::Pictures(0), rows),
            ];
        }
        if self.app.shows_detail {
            let [list, detail] = down(self.area, [Length(6), Fill(1)]);
            return vec![at(suspects::Suspects, list), at(detail::RowDetail, detail)];
        }
        let count = edits::Edits.line_count(self.app).clamp(1, (self.area.height / 5).max(1).into());
        let [list, edits] = down(self.area, [Fill(1), Length(count.max(2) as u16 + 2)]);
        vec![at(suspects::Suspects, list), at(edits::Edits, edits)]
    }

    /// The formulas, or under `D` their derivation. A wider window adds the picture, and the widest has all three.
    fn formula(&self) -> Vec<Placed> {
        let is_deriving = self.app.shows_detail;
        if !self.is_large {
            return if is_deriving {
                vec![at(derivation::Derivation, self.area)]
            } else {
                self.formulas(self.area, true)
            };
        }
        let has_all = self.area.width >= 156 && self.area.height >= 38 && !is_deriving;
        let [left, right] =
            across(self.area, [Length(if is_deriving { (self.area.width * 53 / 100).max(76) } else { 78 }), Fill(1)]);
        if !has_all {
            let words = if is_deriving { vec![at(derivation::Derivation, left)] } else { self.formulas(left, true) };
            return words.into_iter().chain([at(picture::Pictures(0), right)]).collect();
        }
        let [formulas, diagram] = down(right, [Length(if self.is_svm { 17 } else { 18 }), Fill(1)]);
        let [chain, terms] = down(left, [Fill(1), Length(if self.is_svm { 0 } else { 8 })]);
        let mut panes = vec![at(derivation::Derivation, chain), at(terms::Terms, terms)];
        panes.extend(self.formulas(formulas, false));
        panes.push(at(picture::Pictures(0), diagram));
        panes
    }

    /// `fills` says whether to use up a tall area, with each row's terms or an SVM's curves.
    fn formulas(&self, area: Rect, fills: bool) -> Vec<Placed> {
        if self.is_svm {
            let [top, bottom] = down(area, [Length(if area.height > 30 { 23 } else { area.height }), Fill(1)]);
            let [problem, optimality] = across(top, [Fill(1); 2]);
            let [objective, residual] = across(bottom, [Fill(1); 2]);
            return vec![
                at(primal_dual::PrimalDual, problem),
                at(optimality::Optimality, optimality),
                at(curve::Curve(0, curve::Of::Objective), objective),
                at(curve::Curve(0, curve::Of::Residual), residual),
            ];
        }
        let of_agreement = if !fills { Fill(1) } else { Length(if area.height > 26 { 9 } else { 6 }) };
        let [top, agreement, terms] = down(area, [Length(9), of_agreement, Fill(u16::from(fills))]);
        let [zero_one, plus_minus] = across(top, [Fill(1); 2]);
        vec![
            at(terms::Terms, terms),
            at(encoding::Formulas(Encoding::ZeroOne), zero_one),
            at(encoding::Formulas(Encoding::PlusMinus), plus_minus),
            at(encoding::Agreement, agreement),
        ]
    }

    fn data(&self) -> Vec<Placed> {
        let for_columns = columns::Columns.line_count(self.app) + 3;
        let for_reading = settings::Settings::OfReading.line_count(self.app) + 2;
        let height = for_columns.max(for_reading).min((self.area.height * 3 / 5).into()) as u16;
        let [top, cells] = down(self.area, [Length(height), Fill(1)]);
        let [reading, columns] = across(top, [Length(if self.is_large { 40 } else { 27 }), Fill(1)]);
        // A few columns leave room to see the rows as well.
        let is_narrow =
            self.app.prepared().is_some_and(|prepared| (1..=4).contains(&prepared.problem.preparation.inputs().len()));
        let [cells, rows] =
            across(cells, [Fill(1), Length(if self.is_large && is_narrow { cells.width * 2 / 5 } else { 0 })]);
        vec![
            at(columns::Columns, columns),
            at(settings::Settings::OfReading, reading),
            at(cells::Cells, cells),
            at(picture::Pictures(0), rows),
        ]
    }

    fn evaluate(&self) -> Vec<Placed> {
        let is_asked = shared::evaluation::shows_reliability(self.app);
        let mut reliability = Rect::ZERO;
        let [confusion, listed, roc, precision] = if self.is_large {
            let [top, bottom] = down(self.area, [Length((self.area.height * 3 / 5).max(21)), Fill(1)]);
            let [confusion, roc, precision] = across(top, [Length(46), Fill(1), Fill(1)]);
            let has_probabilities = self.app.prepared().is_some_and(|prepared| !self.is_svm || prepared.wants_platt());
            let width = if has_probabilities || is_asked { precision.width } else { 0 };
            let listed;
            [listed, reliability] = across(bottom, [Fill(1), Length(width)]);
            [confusion, listed, roc, precision]
        } else if is_asked && !self.app.shows_detail {
            let confusion;
            [confusion, reliability] = across(self.area, [Length(40), Fill(1)]);
            [confusion, Rect::ZERO, Rect::ZERO, Rect::ZERO]
        } else if self.app.shows_detail {
            let wanted = confusion::CellRows.line_count(self.app) + 3;
            let leaves_room = wanted + 10 <= self.area.height.into();
            let [listed, rest] =
                down(self.area, [Length(if leaves_room { wanted as u16 } else { self.area.height }), Fill(1)]);
            let [roc, precision] = across(rest, [Fill(1); 2]);
            [Rect::ZERO, listed, roc, precision]
        } else {
            let [confusion, right] = across(self.area, [Length(40), Fill(1)]);
            let [roc, precision] = down(right, [Fill(1); 2]);
            [confusion, Rect::ZERO, roc, precision]
        };
        vec![
            at(confusion::Matrix, confusion),
            at(confusion::CellRows, listed),
            at(Tradeoff::Roc, roc),
            at(Tradeoff::PrecisionRecall, precision),
            at(Tradeoff::Reliability, reliability),
        ]
    }

    fn tune(&self) -> Vec<Placed> {
        let has_path = path::Path::penalty(self.app).is_some();
        let [top, cell] = down(self.area, [Fill(1), Length(if has_path && !self.is_large { 3 } else { 5 })]);
        let of_path = if has_path { Fill(5) } else { Length(0) };
        let [grid, path] = down(top, [Fill(3), of_path]);
        vec![at(grid::Grid, grid), at(path::Path, path), at(grid_cell::SelectedCell, cell)]
    }
}
