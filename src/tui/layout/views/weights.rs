//! The Weights view's pages.

use std::sync::Arc;

use ratatui::layout::Constraint::{Fill, Length};

use super::{Placed, Room, across, at, down};
use crate::data::Sequences;
use crate::kernel::{FeatureMap, Kernel};
use crate::tui::panes::*;

impl Room<'_> {
    pub(super) fn coefficients(&self) -> Vec<Placed> {
        let terms = self.app.prepared().map_or(0, |prepared| prepared.problem.preparation.width() + 1);
        let wanted = (terms + 3).min(self.area.height.into()) as u16;
        let [forest, reading, courses] = if wanted + 13 <= self.area.height {
            down(self.area, [Length(wanted), Length(5), Fill(1)])
        } else if self.is_large {
            let [forest, right] = across(self.area, [Fill(2), Fill(1)]);
            let [reading, courses] = down(right, [Fill(1); 2]);
            [forest, reading, courses]
        } else {
            down(self.area, [Length(wanted.min(self.area.height.saturating_sub(5))), Fill(1), Length(0)])
        };
        vec![at(coefficients::Forest, forest), at(coefficients::Reading, reading), at(courses::WeightCourses, courses)]
    }

    pub(super) fn importance(&self) -> Vec<Placed> {
        let columns = self.app.prepared().map_or(0, |prepared| match prepared.problem.preparation.inputs().len() {
            0 => prepared.problem.preparation.width(),
            inputs => inputs,
        });
        let shares = [Fill(1), if self.is_large { Fill(1) } else { Length(0) }];
        let room_above = if self.is_large { self.area.height * 2 / 3 } else { self.area.height / 2 };
        let (list, [dependence, rows]) = if columns + 3 <= usize::from(room_above) {
            let [list, rest] = down(self.area, [Length(columns as u16 + 3), Fill(1)]);
            (list, across(rest, shares))
        } else {
            let [list, right] = across(self.area, [Fill(6), Fill(5)]);
            (list, down(right, shares))
        };
        vec![
            at(importance::ByImportance, list),
            at(importance::PartialDependence, dependence),
            at(picture::Pictures(0), rows),
        ]
    }

    pub(super) fn weights(&self) -> Vec<Placed> {
        let Some(prepared) = self.app.prepared() else { return Vec::new() };
        let spec = &prepared.plan.kernel_spec;
        if spec.kernel.inexact().is_some() {
            return self.weights_of_words();
        }
        let Some(count) = FeatureMap::dimension(spec, &prepared.problem.train.x) else {
            let [weights, matrix] = across(self.area, [Fill(1); 2]);
            let [weights, rows] = down(weights, [Fill(1), Length(if self.is_large { weights.height / 2 } else { 0 })]);
            return vec![
                at(weights::Weights, weights),
                at(kernel_matrix::KernelMatrix, matrix),
                at(picture::Pictures(0), rows),
            ];
        };
        // The kernel matrix is an SVM's own, and says nothing of plain logistic regression.
        let beside =
            |area| if self.is_svm { at(kernel_matrix::KernelMatrix, area) } else { at(courses::WeightCourses, area) };
        if count <= f64::from(self.area.height / 2) {
            let [top, rest] = down(self.area, [Length(count as u16 + 2), Fill(1)]);
            let [weights, features] = across(top, [Fill(1); 2]);
            return vec![at(weights::Weights, weights), beside(rest), at(features::RowFeatures, features)];
        }
        if prepared.problem.train.x.sequences().is_some() {
            return self.motifs();
        }
        if self.is_large || self.is_svm {
            let [weights, right] = across(self.area, [Fill(5), Fill(4)]);
            let [top, features] = down(right, [Fill(3), Fill(2)]);
            return vec![at(weights::Weights, weights), beside(top), at(features::RowFeatures, features)];
        }
        let [weights, features] = down(self.area, [Fill(1), Length(5)]);
        vec![at(weights::Weights, weights), at(features::RowFeatures, features)]
    }

    pub(super) fn logos(&self) -> Vec<Placed> {
        if self.has_no_word_weights() {
            return vec![at(letters::Letters, self.area)];
        }
        let height = (self.letter_count() + 5 + self.area.height / 8).min(self.area.height * 11 / 20);
        let [logos, letters] = down(self.area, [Fill(1), Length(height)]);
        vec![at(letters::Letters, letters), at(logos::Logos, logos)]
    }

    fn kernel(&self) -> Option<&Kernel> {
        Some(&self.app.prepared()?.plan.kernel_spec.kernel)
    }

    fn sequences(&self) -> Option<&Arc<Sequences>> {
        self.app.prepared()?.problem.train.x.sequences()
    }

    fn letter_count(&self) -> u16 {
        self.sequences().map_or(0, |sequences| sequences.alphabet.letters().len() as u16)
    }

    /// Whether the kernel allows mismatches, in words too long to be given a weight each.
    fn has_no_word_weights(&self) -> bool {
        let inexact = self.kernel().and_then(Kernel::inexact);
        inexact.zip(self.sequences()).is_some_and(|(inexact, sequences)| !inexact.has_table(sequences.alphabet))
    }

    /// For a kernel that allows mismatches.
    fn weights_of_words(&self) -> Vec<Placed> {
        if self.has_no_word_weights() {
            let [why, matrix] = down(self.area, [Length(4), Fill(1)]);
            return vec![at(weights::Weights, why), at(kernel_matrix::KernelMatrix, matrix)];
        }
        // With no features to list, the selected sequence needs only its own lines.
        let [weights, right] = across(self.area, [Fill(if self.is_large { 2 } else { 3 }), Fill(3)]);
        let longest = self.sequences().map_or(1, |all| all.length_range().1);
        let lines = longest.div_ceil(usize::from(right.width.max(5) - 4));
        let heights =
            [Fill(1), Length(if self.is_large { right.height / 3 } else { 0 }), Length(lines.min(5) as u16 + 2)];
        let [matrix, logos, features] = down(right, heights);
        vec![
            at(weights::Weights, weights),
            at(kernel_matrix::KernelMatrix, matrix),
            at(logos::Logos, logos),
            at(features::RowFeatures, features),
        ]
    }

    fn motifs(&self) -> Vec<Placed> {
        let is_positional = self.kernel().and_then(Kernel::counting).is_some_and(|counting| counting.positional);
        let positions_height = (self.letter_count() + 4 + self.area.height / 8).min(self.area.height * 2 / 3);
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
}
