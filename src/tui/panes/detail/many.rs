//! One row among many classes: how they rank for it, and the pairs that it supports.

use crate::analysis::Detail;
use crate::data::{Class, pair_of, place_of_pair};
use crate::numeric::{self, scalar::sigmoid};
use crate::text;
use crate::tui::notation::fixed;
use crate::tui::widgets::{StyledLine, TextRole, styled};

const LISTED: usize = 5;

pub fn lines(detail: &Detail, width: u16) -> Vec<StyledLine> {
    [ranking(detail, width.into()), pairs(detail)].concat()
}

fn ranking(detail: &Detail, width: usize) -> Vec<StyledLine> {
    let problem = &detail.step_view.prepared.problem;
    let own = problem.train.class[detail.index];
    let score = |class: Class| detail.figures.train.scores.of(detail.index, class);
    let mut best = numeric::largest(problem.classes.iter(), LISTED, |&class| score(class));
    best.extend((!best.contains(&own)).then_some(own));
    let name = |class: Class| problem.classes.short_name(class, 12);
    let name_width = best.iter().map(|&class| name(class).chars().count()).max().unwrap_or(0);
    let most_votes = (problem.classes.len() - 1) as f64;
    let line = |&class: &Class| {
        let (share, figure) = match detail.step_view.is_svm() {
            true => (score(class).round() / most_votes, format!("{:>3}", score(class).round() + 0.0)),
            false => (sigmoid(score(class)), format!("{:>6}", text::percent(sigmoid(score(class))))),
        };
        let room = width.saturating_sub(name_width + figure.len() + 3).min(24);
        let text_role = TextRole::of_class(class);
        styled![Key if class == own { "▸" } else { "\u{a0}" }, (text_role) format!("{:name_width$} ", name(class)), Strong figure, (text_role) format!(" {}", "▇".repeat((share * room as f64).round() as usize))]
    };
    let title = if detail.step_view.is_svm() { "Votes" } else { "Probabilities" };
    [styled![Strong title, Dim "  ▸ its own class"]].into_iter().chain(best.iter().map(line)).collect()
}

fn pairs(detail: &Detail) -> Vec<StyledLine> {
    let Some(fits) = detail.step_view.pairs() else { return Vec::new() };
    let problem = &detail.step_view.prepared.problem;
    let own = problem.train.class[detail.index];
    let against = |other: Class| {
        let fit = fits.0[place_of_pair(pair_of(own, other), problem.classes.len())].as_ref()?;
        Some((other, fit.vector_at(detail.index)?))
    };
    let supported = problem.classes.iter().filter(|&other| other != own).filter_map(against);
    let supported = numeric::largest(supported, usize::MAX, |(_, vector)| vector.alpha);
    let title = styled![Strong format!("Supports {}", text::counted(supported.len(), "pair"))];
    let lines = supported.into_iter().map(|(other, vector)| {
        let name = problem.classes.short_name(other, 12);
        styled![Dim "vs ", (TextRole::of_class(other)) name, Dim " α ", Plain fixed(vector.alpha), Dim " y·f ", Plain fixed(vector.margin)]
    });
    [title].into_iter().chain(lines).collect()
}
