//! The views that differ where there are many classes.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::Rect;

use super::{Placed, Room, across, at, down};
use crate::analysis::Tradeoff;
use crate::tui::panes::shared::page::Page;
use crate::tui::panes::*;
use crate::tui::state::{Identified, View};

impl Room<'_> {
    /// `None` where the view is as for two classes.
    pub(super) fn of_many_classes(&self) -> Option<Vec<Placed>> {
        let prepared = self.app.prepared()?;
        let kernel = &prepared.plan.kernel_spec.kernel;
        let is_plain_train = self.app.shown(1).is_none() && !self.app.boundary_first;
        match self.app.view {
            View::Train if self.is_svm && is_plain_train => Some(self.train_pairs()),
            View::Formula => Some(self.derivation()),
            View::Weights
                if Page::shown(self.app) == Page::Weights
                    && kernel.has_feature_map()
                    && prepared.problem.train.x.matrix().is_some() =>
            {
                Some(self.weights_by_class())
            }
            View::Evaluate => Some(self.evaluate_many()),
            View::Train | View::Vectors | View::Data | View::Weights | View::Tune => None,
        }
    }

    /// The pairs take the place of some curves, and come first so that Enter opens one.
    fn train_pairs(&self) -> Vec<Placed> {
        let mut panes = if self.is_large { self.large_train() } else { self.train() };
        let charts = [curve::Of::Objective, curve::Of::Residual, curve::Of::Size].map(|of| curve::Curve(0, of).id());
        let is_replaced = |(pane, _): &mut Placed| {
            charts.contains(&pane.id()) || !self.is_large && pane.id() == picture::Pictures(0).id()
        };
        let room = panes.extract_if(.., is_replaced).map(|(_, area)| area).reduce(Rect::union).unwrap_or_default();
        let wanted = pairs::Pairs::height(self.app);
        let [grid, rest] = down(room, [Length(if room.height < wanted + 2 { room.height } else { wanted }), Fill(1)]);
        panes.insert(0, at(pairs::Pairs, grid));
        match rest.height {
            8.. if !self.is_large => panes.push(at(picture::Pictures(0), rest)),
            12.. => panes.extend(self.named_curves(0, down(rest, [Fill(1); 2]))),
            5.. => panes.push(at(curve::Curve(0, curve::Of::Objective), rest)),
            _ => {
                let [grid, first, second] =
                    down(room, [Fill(1), Length(rest.height.min(1)), Length(rest.height.min(1))]);
                panes[0].1 = grid;
                panes.extend(self.named_curves(0, [first, second]));
            }
        }
        panes
    }

    fn derivation(&self) -> Vec<Placed> {
        let width = if self.is_large { (self.area.width * 58 / 100).max(78) } else { self.area.width };
        let [words, right] = across(self.area, [Length(width), Fill(1)]);
        let grid_height = if self.is_svm { pairs::Pairs::height(self.app).min(right.height / 2) } else { 0 };
        let [grid, boundary] = down(right, [Length(grid_height), Fill(1)]);
        vec![at(derivation::Derivation, words), at(pairs::Pairs, grid), at(picture::Pictures(0), boundary)]
    }

    fn weights_by_class(&self) -> Vec<Placed> {
        let features = self.app.prepared().map_or(0, |prepared| prepared.problem.preparation.width());
        let least = if self.is_large { self.area.height / 3 } else { 0 };
        let height = (features + 5).min((self.area.height - least).into()) as u16;
        let height = if height + 8 > self.area.height { self.area.height } else { height };
        let [top, rest] = down(self.area, [Length(height), Fill(1)]);
        let [bars, table] = across(top, [Length((top.width * 2 / 5).min(56)), Fill(1)]);
        let below = if self.is_svm { at(kernel_matrix::KernelMatrix, rest) } else { at(courses::WeightCourses, rest) };
        vec![at(weights::Weights, bars), at(weight_table::WeightsByClass, table), below]
    }

    fn evaluate_many(&self) -> Vec<Placed> {
        let classes = self.app.prepared().map_or(0, |prepared| prepared.problem.classes.len()) as u16;
        let width = confusion::ClassMatrix::width(self.app);
        let [matrix, by_class, listed, roc, precision] = if self.is_large && classes <= 8 {
            let [left, right] = across(self.area, [Fill(1); 2]);
            let [matrix, by_class, listed] =
                down(left, [Length((3 * classes + 9).min(left.height / 2)), Length(classes + 5), Fill(1)]);
            let [roc, precision] = down(right, [Fill(1); 2]);
            [matrix, by_class, listed, roc, precision]
        } else if self.is_large {
            let [top, bottom] = down(
                self.area,
                [Length((classes + 10).max(self.area.height * 2 / 5).min(self.area.height * 3 / 4)), Fill(1)],
            );
            let [matrix, by_class] = across(top, [Length(width.max(top.width / 2).min(top.width - 36)), Fill(1)]);
            let [listed, roc, precision] = across(bottom, [Fill(2), Fill(1), Fill(1)]);
            [matrix, by_class, listed, roc, precision]
        } else if self.app.shows_detail {
            let wanted = confusion::CellRows.line_count(self.app) + 3;
            let leaves_room = wanted + 10 <= self.area.height.into();
            let [listed, rest] =
                down(self.area, [Length(if leaves_room { wanted as u16 } else { self.area.height }), Fill(1)]);
            let [roc, precision] = across(rest, [Fill(1); 2]);
            [Rect::ZERO, Rect::ZERO, listed, roc, precision]
        } else {
            let [matrix, right] =
                across(self.area, [Length(width.clamp(44, self.area.width.saturating_sub(33).max(44))), Fill(1)]);
            let height = classes + 5;
            let [by_class, roc] =
                down(right, [Length(if height + 7 <= right.height { height } else { right.height - 8 }), Fill(1)]);
            [matrix, by_class, Rect::ZERO, roc, Rect::ZERO]
        };
        vec![
            at(confusion::ClassMatrix, matrix),
            at(by_class::ByClass, by_class),
            at(confusion::CellRows, listed),
            at(
                if shared::evaluation::shows_reliability(self.app) { Tradeoff::Reliability } else { Tradeoff::Roc },
                roc,
            ),
            at(Tradeoff::PrecisionRecall, precision),
        ]
    }
}
