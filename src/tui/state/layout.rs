//! Where each pane is, for drawing and for the mouse alike.

use ratatui::layout::{Constraint, Layout as Split, Margin, Rect};

use super::{App, Curve, Pane, View};
use crate::settings::ModelKind;
use Constraint::{Fill, Length};

pub struct Layout {
    pub tabs: Rect,
    pub panes: Vec<(Pane, Rect)>,
    /// Every pane of this view that Tab visits, on screen or not.
    pub focusable: Vec<Pane>,
    pub banner: Rect,
    pub status: Rect,
    pub footer: Rect,
}

/// The area within a pane's border.
pub fn inside(area: Rect) -> Rect {
    area.inner(Margin::new(1, 1))
}

/// The lines of a list to show, so that the selected one stays near the middle.
pub fn window(selected: usize, count: usize, height: u16) -> std::ops::Range<usize> {
    let first = selected.saturating_sub(usize::from(height) / 2).min(count.saturating_sub(height.into()));
    first..count.min(first + usize::from(height))
}

fn across<const N: usize>(area: Rect, sizes: [Constraint; N]) -> [Rect; N] {
    Split::horizontal(sizes).areas(area)
}

fn down<const N: usize>(area: Rect, sizes: [Constraint; N]) -> [Rect; N] {
    Split::vertical(sizes).areas(area)
}

/// The room there is, and what is to go in it.
struct Room<'a> {
    app: &'a App,
    area: Rect,
    is_large: bool,
    is_svm: bool,
}

impl App {
    pub fn layout(&self) -> Layout {
        let (width, height) = self.size;
        let banner = self.headline().map_or(0, |finding| {
            let length = finding.text().chars().count() + crate::tui::notice::worded_remedy(finding).len() + 24;
            (length.div_ceil(usize::from(width.max(20)) - 4) as u16).min(3).min(height / 7)
        });
        let tall = u16::from(height >= 6);
        let [tabs, body, banner, status, footer] =
            down(Rect::new(0, 0, width, height), [Length(tall), Fill(1), Length(banner), Length(1), Length(tall)]);
        let is_svm = self.prepared().is_some_and(|prepared| prepared.plan.model() == ModelKind::Svm);
        let is_small = width < 72 || height < 20;
        let area = if is_small { Rect::new(0, 0, 120, 40) } else { body };
        let room = Room { app: self, area, is_large: area.width >= 116 && area.height >= 26, is_svm };
        let mut panes = match self.view {
            _ if self.snapshot.is_none() => Vec::new(),
            View::Train if self.shown(1).is_some() => room.side_by_side(),
            View::Train => room.train(),
            View::Vectors => room.vectors(),
            View::Formula => room.formula(),
            View::Data => room.data(),
            View::Weights => room.weights(),
            View::Evaluate => room.evaluate(),
            View::Tune => [Pane::Grid, Pane::Cell].into_iter().zip(down(area, [Fill(1), Length(4)])).collect(),
        };
        panes.retain(|pane| !pane.1.is_empty());
        let takes_keys = |pane: &Pane| is_small || !matches!(pane, Pane::Dataset | Pane::Now | Pane::Step | Pane::Cell);
        let focusable: Vec<Pane> = panes.iter().map(|pane| pane.0).filter(takes_keys).collect();
        if is_small || self.zoomed {
            panes = focusable
                .iter()
                .find(|&&pane| pane == self.focus)
                .or(focusable.first())
                .map(|&pane| (pane, body))
                .into_iter()
                .collect();
        }
        Layout { tabs, panes, focusable, banner, status, footer }
    }
}

impl Room<'_> {
    /// The two curves that a model is known by.
    fn named_curves(side: usize, is_svm: bool) -> [Pane; 2] {
        [Pane::Curve(side, Curve::Objective), Pane::Curve(side, if is_svm { Curve::Size } else { Curve::Residual })]
    }

    fn train(&self) -> Vec<(Pane, Rect)> {
        if self.is_large {
            let curves_width = if self.app.boundary_first { 0 } else { (self.area.width - 36) * 43 / 100 };
            let [left, middle, right] = across(self.area, [Length(36), Fill(1), Length(curves_width)]);
            let [dataset, settings, now] = down(left, [Length(6), Fill(1), Length(if self.is_svm { 10 } else { 9 })]);
            let [boundary, step] = down(middle, [Fill(1), Length(if middle.width > 64 { 7 } else { 9 })]);
            let curves = [Curve::Objective, Curve::Residual, Curve::Size]
                .map(|curve| Pane::Curve(0, curve))
                .into_iter()
                .zip(down(right, [Fill(1); 3]));
            let others = [
                (Pane::Settings, settings),
                (Pane::Dataset, dataset),
                (Pane::Now, now),
                (Pane::Boundary(0), boundary),
                (Pane::Step, step),
            ];
            return others.into_iter().chain(curves).collect();
        }
        let [top, step] = down(self.area, [Fill(1), Length(if self.area.height > 26 { 6 } else { 4 })]);
        let [left, right] = across(top, [Length(32), Fill(1)]);
        let now_height = if left.height >= 24 { 9 } else { left.height.saturating_sub(11).min(5) };
        let [dataset, settings, now] =
            down(left, [Length(5), Fill(1), Length(if now_height < 3 { 0 } else { now_height })]);
        let mut panes =
            vec![(Pane::Settings, settings), (Pane::Dataset, dataset), (Pane::Now, now), (Pane::Step, step)];
        if self.app.boundary_first {
            panes.push((Pane::Boundary(0), right));
        } else {
            panes.extend(Self::named_curves(0, self.is_svm).into_iter().zip(down(right, [Fill(1); 2])));
        }
        panes
    }

    /// Logistic regression is always on the left, whichever model is in front.
    fn side_by_side(&self) -> Vec<(Pane, Rect)> {
        let [settings, logistic, svm] =
            across(self.area, [Length(if self.is_large { 32 } else { 0 }), Fill(1), Fill(1)]);
        let mut panes = vec![(Pane::Settings, settings)];
        for (column, is_svm) in [(logistic, false), (svm, true)] {
            let side = usize::from(is_svm != self.is_svm);
            let [boundary, first, second] = down(column, [Fill(if self.is_large { 4 } else { 3 }), Fill(2), Fill(2)]);
            panes.push((Pane::Boundary(side), boundary));
            panes.extend(Self::named_curves(side, is_svm).into_iter().zip([first, second]));
        }
        // The run in front comes first for Tab and z.
        panes.sort_by_key(|pane| matches!(pane.0, Pane::Boundary(1) | Pane::Curve(1, _)));
        panes
    }

    fn vectors(&self) -> Vec<(Pane, Rect)> {
        let has_edit = self.app.snapshot.as_ref().is_some_and(|snapshot| snapshot.before.is_some());
        let [top, step] = down(self.area, [Fill(1), Length(if has_edit { 5 } else { 0 })]);
        if self.is_large {
            let [rows, right] = across(top, [Length((top.width * 54 / 100).min(100)), Fill(1)]);
            let [boundary, detail] = down(right, [Fill(1), Length((right.height * 45 / 100).min(20))]);
            return vec![(Pane::Rows, rows), (Pane::Boundary(0), boundary), (Pane::Detail, detail), (Pane::Step, step)];
        }
        // The table is too narrow here for a sequence's letters, so the selected one's go below it.
        let has_letters = self.app.prepared().is_some_and(|prepared| prepared.problem.train.x.sequences().is_some());
        let [top, letters] = down(top, [Fill(1), Length(if has_letters { 4 } else { 0 })]);
        let [rows, right] = across(top, [Length((top.width * 55 / 100).max(44)), Fill(1)]);
        vec![
            (Pane::Rows, rows),
            (if self.app.rows.shows_detail { Pane::Detail } else { Pane::Boundary(0) }, right),
            (Pane::Sample, letters),
            (Pane::Step, step),
        ]
    }

    fn formula(&self) -> Vec<(Pane, Rect)> {
        if self.is_svm {
            let [top, bottom] = down(self.area, [Length(if self.is_large { 23 } else { self.area.height }), Fill(1)]);
            let [problem, optimality] = across(top, [Fill(1); 2]);
            let curves = [Curve::Objective, Curve::Residual]
                .map(|curve| Pane::Curve(0, curve))
                .into_iter()
                .zip(across(bottom, [Fill(1); 2]));
            return [(Pane::Problem, problem), (Pane::Optimality, optimality)]
                .into_iter()
                .chain(curves.filter(|curve| curve.1.height > 5))
                .collect();
        }
        let [top, checks, terms] = down(
            self.area,
            [Length(if self.is_large { 12 } else { 9 }), Length(if self.is_large { 10 } else { 6 }), Fill(1)],
        );
        let [zero_one, plus_minus] = across(top, [Fill(1); 2]);
        vec![
            (Pane::Terms, terms),
            (Pane::Encoding(0), zero_one),
            (Pane::Encoding(1), plus_minus),
            (Pane::Checks, checks),
        ]
    }

    fn data(&self) -> Vec<(Pane, Rect)> {
        let wanted = (self.app.line_count(Pane::Columns) + 3).max(self.app.line_count(Pane::Reading) + 2) as u16;
        let [top, cells] = down(self.area, [Length(wanted.min(self.area.height * 3 / 5)), Fill(1)]);
        let [reading, columns] = across(top, [Length(if self.is_large { 40 } else { 27 }), Fill(1)]);
        vec![(Pane::Columns, columns), (Pane::Reading, reading), (Pane::Cells, cells)]
    }

    fn evaluate(&self) -> Vec<(Pane, Rect)> {
        if self.is_large {
            let [top, listed] = down(self.area, [Length((self.area.height * 3 / 5).max(21)), Fill(1)]);
            let [confusion, roc, precision] = across(top, [Length(46), Fill(1), Fill(1)]);
            return vec![
                (Pane::Confusion, confusion),
                (Pane::Listed, listed),
                (Pane::Roc, roc),
                (Pane::PrecisionRecall, precision),
            ];
        }
        let [confusion, right] = across(self.area, [Length(40), Fill(1)]);
        let [roc, precision] = down(right, [Fill(1); 2]);
        let rest = if self.app.rows.shows_detail {
            vec![(Pane::Listed, right)]
        } else {
            vec![(Pane::Roc, roc), (Pane::PrecisionRecall, precision)]
        };
        [vec![(Pane::Confusion, confusion)], rest].concat()
    }

    fn weights(&self) -> Vec<(Pane, Rect)> {
        let prepared = self.app.prepared();
        let is_positional = prepared
            .and_then(|prepared| prepared.plan.kernel_spec.kernel.counting())
            .is_some_and(|counting| counting.positional);
        let letters = prepared
            .and_then(|prepared| prepared.problem.train.x.sequences())
            .map_or(0, |sequences| sequences.alphabet.letters().len() as u16);
        let positions_height =
            if is_positional { (letters + 4 + self.area.height / 8).min(self.area.height * 2 / 3) } else { 0 };
        let [positions, rest] = down(self.area, [Length(positions_height), Fill(1)]);
        if is_positional && !self.is_large {
            let [top, sample] = down(rest, [Fill(1), Length(4)]);
            let [bars, matrix] = across(top, [Fill(2), Fill(1)]);
            return vec![
                (Pane::Bars, bars),
                (Pane::Positions, positions),
                (Pane::Matrix, matrix),
                (Pane::Sample, sample),
            ];
        }
        let [bars, right] = across(rest, [Fill(1); 2]);
        let [matrix, sample] = down(right, [Fill(3), Fill(2)]);
        vec![(Pane::Bars, bars), (Pane::Positions, positions), (Pane::Matrix, matrix), (Pane::Sample, sample)]
    }
}
