//! Whether a table's numbers have a decimal point or a decimal comma.

use super::Table;
use super::cell::Kind;
use super::column::Cells;
use super::roles::Plan;
use crate::data::{Provenance, Role};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Question, Result};
use crate::formats::ReadOptions;
use crate::text;

impl Table {
    /// Whether each column has a decimal comma. A column's own cells settle it, or else the other columns'.
    pub(super) fn decimal_marks(
        &self,
        plans: &[Plan],
        options: &ReadOptions,
        separator: u8,
        provenance: &mut Provenance,
    ) -> Result<Vec<bool>> {
        let counts: Vec<Spellings> = self.columns.iter().zip(plans).map(Spellings::count).collect();
        let own = |counts: &Spellings| (counts.commas + counts.points > 0).then_some(counts.commas > counts.points);
        let any_comma = counts.iter().any(|c| own(c) == Some(true));
        let any_point = counts.iter().any(|c| own(c) == Some(false));
        let trained = options.like.as_ref().and_then(|schema| schema.spelling.decimal_comma);
        let shared = options.decimal_comma.or((any_comma != any_point).then_some(any_comma)).or(trained);
        provenance.spelling.decimal_comma = shared;
        let mut marks = Vec::new();
        for ((column, counts), plan) in self.columns.iter().zip(&counts).zip(plans) {
            // Among commas that separate cells, one quoted column is too little to turn another's 1.234 into thousands.
            let is_rash =
                separator == b',' && trained.is_none() && shared == Some(true) && counts.has_point_or_thousands;
            let mark = options.decimal_comma.or(own(counts)).or(shared.filter(|_| !is_rash));
            // Semicolons go with decimal commas, so there a lone 1.234 may be thousands too.
            let doubtful = |kind| {
                kind == Kind::CommaOrThousands
                    || kind == Kind::PointOrThousands && (is_rash || separator == b';' && counts.has_whole)
            };
            if mark.is_none()
                && is_numeric(plan)
                && let Some((row, kind)) = column.number_kinds().enumerate().find(|&(_, kind)| doubtful(kind))
            {
                let name = text::quoted(&column.name);
                let example = if kind == Kind::CommaOrThousands { "1,234" } else { "1.234" };
                let prompt = format!(
                    "column {name} has numbers like {example}, where the mark may be decimal or group thousands."
                );
                let choices =
                    [("point", "1,234.5"), ("comma", "1.234,5")].map(|(mark, example)| (mark.into(), example.into()));
                let question = Question {
                    setting: "decimal",
                    prompt: "Which is the decimal mark?".into(),
                    choices: choices.into(),
                };
                let message = say!["{prompt} Give ", setting!("decimal"), " comma or ", setting!("decimal"), " point."];
                return Err(Error::at_line(&self.file, self.lines[row], message).asking(question));
            }
            marks.push(mark.unwrap_or(false));
        }
        provenance.guesses.push(("decimal", if shared == Some(true) { "comma" } else { "point" }.into()));
        if any_comma && options.decimal_comma.is_none() {
            provenance.notes.push(
                say!["read commas in numbers as decimal marks; ", setting!("decimal"), " overrides"]
                    .in_file(&self.file),
            );
        }
        Ok(marks)
    }
}

/// What a column's numbers say of its decimal mark.
#[derive(Default)]
struct Spellings {
    commas: usize,
    points: usize,
    has_point_or_thousands: bool,
    has_whole: bool,
}

impl Spellings {
    fn count((column, &(_, is_numbers)): (&Cells, &Plan)) -> Self {
        let mut counts = Self::default();
        if !is_numbers {
            return counts;
        }
        for kind in column.number_kinds() {
            counts.commas += usize::from(kind == Kind::Comma);
            counts.points += usize::from(kind == Kind::Point);
            counts.has_point_or_thousands |= kind == Kind::PointOrThousands;
            counts.has_whole |= kind == Kind::Whole;
        }
        counts
    }
}

fn is_numeric(plan: &Plan) -> bool {
    matches!(plan, (Role::Feature, true) | (Role::Weight, _))
}
