//! The sequence whose letters the user is trying out, and the changes made to it. They touch no data.

use std::collections::BTreeMap;

use super::page::Page;
use super::selection;
use crate::data::Part;
use crate::run::Prepared;
use crate::tui::message::Reply;
use crate::tui::state::{App, PaneState};

/// A row of the training rows' dataset, or of the held-out rows'.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Subject {
    pub is_held_out: bool,
    pub row: u32,
}

#[derive(Default, Clone)]
pub struct Trial {
    /// With none, it is the selected training row.
    pub subject: Option<Subject>,
    /// The letter that stands at each changed position.
    pub changes: BTreeMap<usize, u8>,
    /// With none, it is where a change does most.
    pub cursor: Option<usize>,
}

impl PaneState for Trial {
    const POINTS_AT_ROWS: bool = true;
}

impl Subject {
    /// The rows that it is among, and its index there.
    pub fn find(self, prepared: &Prepared) -> Option<(&Part, usize)> {
        let part = if self.is_held_out { prepared.problem.test.as_ref()? } else { &prepared.problem.train };
        Some((part, part.index_of(self.row)?))
    }
}

/// The trial in force, which has a subject.
pub fn current(app: &App) -> Option<(Subject, Trial)> {
    let prepared = app.prepared()?;
    let trial = app.kept.copy::<Trial>();
    if let Some(subject) = trial.subject.filter(|subject| subject.find(prepared).is_some()) {
        return Some((subject, trial));
    }
    let row = selection::row(app).or_else(|| prepared.problem.train.rows.first().copied())?;
    let subject = Subject { is_held_out: false, row };
    Some((subject, Trial { subject: Some(subject), ..Trial::default() }))
}

/// Shows a sequence's letters; with none, the selected training row's.
pub fn open(app: &mut App, subject: Option<Subject>) -> Reply {
    let selected = selection::row(app).map(|row| Subject { is_held_out: false, row });
    app.kept.set(Trial { subject: subject.or(selected), ..Trial::default() });
    app.shows_detail = false;
    Page::Motifs.show(app)
}
