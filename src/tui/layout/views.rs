//! Which panes each view has, and where they lie.

use ratatui::layout::Constraint::{self, Fill, Length};
use ratatui::layout::{Layout as Split, Rect};

use crate::settings::{Encoding, ModelKind};
use crate::tui::panes::*;
use crate::tui::state::{App, View};

pub type Placed = (Box<dyn Pane>, Rect);

/// The panes whose keys work from every view.
pub const RESIDENTS: &[&dyn Pane] = &[&rows::Rows, &boundary::Boundary(0)];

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
    let is_large = area.width >= 116 && area.height >= 26;
    let room = Room { app, area, is_large, is_svm: prepared.plan.model() == ModelKind::Svm };
    match app.view {
        View::Train if app.shown(1).is_some() => room.side_by_side(),
        View::Train if is_large => room.large_train(),
        View::Train => room.train(),
        View::Vectors => room.vectors(),
        View::Formula if room.is_svm => room.svm_formula(),
        View::Formula => room.logistic_formula(),
        View::Data => room.data(),
        View::Weights => room.weights(),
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

/// The two curves that a model is known by.
fn named_curves(side: usize, is_svm: bool, [first, second]: [Rect; 2]) -> [Placed; 2] {
    let of = if is_svm { curve::Of::Size } else { curve::Of::Residual };
    [at(curve::Curve(side, curve::Of::Objective), first), at(curve::Curve(side, of), second)]
}

impl Room<'_> {
    fn large_train(&self) -> Vec<Placed> {
        let curves_width = if self.app.boundary_first { 0 } else { (self.area.width - 36) * 43 / 100 };
        let [left, middle, right] = across(self.area, [Length(36), Fill(1), Length(curves_width)]);
        let [dataset, settings, now] = down(left, [Length(6), Fill(1), Length(if self.is_svm { 10 } else { 9 })]);
        let [boundary, step] = down(middle, [Fill(1), Length(if middle.width > 64 { 7 } else { 9 })]);
        let [objective, residual, size] = down(right, [Fill(1); 3]);
        vec![
            at(settings::Settings::All, settings),
            at(dataset::Dataset, dataset),
            at(now::Now, now),
            at(boundary::Boundary(0), boundary),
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
        if self.app.boundary_first {
            panes.push(at(boundary::Boundary(0), right));
        } else {
            panes.extend(named_curves(0, self.is_svm, down(right, [Fill(1); 2])));
        }
        panes
    }

    /// Logistic regression is always on the left. The run in front comes first for Tab and z.
    fn side_by_side(&self) -> Vec<Placed> {
        let settings_width = if self.is_large { 32 } else { 0 };
        let [settings, logistic, svm] = across(self.area, [Length(settings_width), Fill(1), Fill(1)]);
        let mut panes = vec![at(settings::Settings::All, settings)];
        for (side, is_svm) in [(0, self.is_svm), (1, !self.is_svm)] {
            let heights = [Fill(if self.is_large { 4 } else { 3 }), Fill(2), Fill(2)];
            let [boundary, first, second] = down(if is_svm { svm } else { logistic }, heights);
            panes.push(at(boundary::Boundary(side), boundary));
            panes.extend(named_curves(side, is_svm, [first, second]));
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
                at(boundary::Boundary(0), boundary),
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
            if self.app.shows_detail { at(detail::RowDetail, right) } else { at(boundary::Boundary(0), right) },
            at(features::RowFeatures, letters),
            at(step::LastStep, step),
        ]
    }

    fn svm_formula(&self) -> Vec<Placed> {
        let [top, bottom] = down(self.area, [Length(if self.is_large { 23 } else { self.area.height }), Fill(1)]);
        let [problem, optimality] = across(top, [Fill(1); 2]);
        let [objective, residual] = across(if bottom.height > 5 { bottom } else { Rect::ZERO }, [Fill(1); 2]);
        vec![
            at(primal_dual::PrimalDual, problem),
            at(optimality::Optimality, optimality),
            at(curve::Curve(0, curve::Of::Objective), objective),
            at(curve::Curve(0, curve::Of::Residual), residual),
        ]
    }

    fn logistic_formula(&self) -> Vec<Placed> {
        let heights = if self.is_large { [Length(12), Length(10), Fill(1)] } else { [Length(9), Length(6), Fill(1)] };
        let [top, agreement, terms] = down(self.area, heights);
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
        vec![at(columns::Columns, columns), at(settings::Settings::OfReading, reading), at(cells::Cells, cells)]
    }

    fn weights(&self) -> Vec<Placed> {
        let prepared = self.app.prepared();
        let counting = prepared.and_then(|prepared| prepared.plan.kernel_spec.kernel.counting());
        let is_positional = counting.is_some_and(|counting| counting.positional);
        let sequences = prepared.and_then(|prepared| prepared.problem.train.x.sequences());
        let letters = sequences.map_or(0, |sequences| sequences.alphabet.letters().len() as u16);
        let positions_height = (letters + 4 + self.area.height / 8).min(self.area.height * 2 / 3);
        let [positions, rest] = down(self.area, [Length(if is_positional { positions_height } else { 0 }), Fill(1)]);
        let [weights, matrix, features] = if is_positional && !self.is_large {
            let [top, features] = down(rest, [Fill(1), Length(4)]);
            let [weights, matrix] = across(top, [Fill(2), Fill(1)]);
            [weights, matrix, features]
        } else {
            let [weights, right] = across(rest, [Fill(1); 2]);
            let [matrix, features] = down(right, [Fill(3), Fill(2)]);
            [weights, matrix, features]
        };
        vec![
            at(weights::Weights, weights),
            at(positions::Positions, positions),
            at(kernel_matrix::KernelMatrix, matrix),
            at(features::RowFeatures, features),
        ]
    }

    fn evaluate(&self) -> Vec<Placed> {
        let [confusion, listed, roc, precision] = if self.is_large {
            let [top, listed] = down(self.area, [Length((self.area.height * 3 / 5).max(21)), Fill(1)]);
            let [confusion, roc, precision] = across(top, [Length(46), Fill(1), Fill(1)]);
            [confusion, listed, roc, precision]
        } else {
            let [confusion, right] = across(self.area, [Length(40), Fill(1)]);
            let [roc, precision] = down(right, [Fill(1); 2]);
            if self.app.shows_detail {
                [confusion, right, Rect::ZERO, Rect::ZERO]
            } else {
                [confusion, Rect::ZERO, roc, precision]
            }
        };
        vec![
            at(confusion::Matrix, confusion),
            at(confusion::CellRows, listed),
            at(roc::Tradeoff::Roc, roc),
            at(roc::Tradeoff::PrecisionRecall, precision),
        ]
    }

    fn tune(&self) -> Vec<Placed> {
        let [grid, cell] = down(self.area, [Fill(1), Length(4)]);
        vec![at(grid::Grid, grid), at(grid_cell::SelectedCell, cell)]
    }
}
