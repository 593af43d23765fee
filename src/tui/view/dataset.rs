//! The Dataset pane.

use ratatui::layout::Rect;

use super::{Place, glyph, label};
use crate::solver::svm::AlphaStatus;
use crate::text;
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, styled};

pub fn draw(painter: &mut Painter, place: &Place) {
    let prepared = &place.step_view.prepared;
    let problem = &prepared.problem;
    let train = &prepared.problem.train;
    let name = train
        .dataset
        .name
        .split(" + ")
        .map(|path| path.rsplit('/').next().unwrap_or(path))
        .collect::<Vec<_>>()
        .join(" + ");
    let room = usize::from(place.area.width.saturating_sub(14));
    let name = if name.chars().count() > room {
        name.chars().take(room.saturating_sub(1)).chain(['…']).collect()
    } else {
        name
    };
    let within = place.padded_frame(painter, "Dataset", &styled![Accent name]);
    let shape = match train.x.sequences().map(|sequences| sequences.length_range()) {
        Some((shortest, longest)) if shortest == longest => text::counted(longest, "letter"),
        Some((shortest, longest)) => format!("{shortest}–{longest} letters"),
        None => text::counted(problem.preparation.width(), "feature"),
    };
    painter.line(within, 0, &styled![Plain format!("{} · {shape}", text::counted(train.len(), "row"))]);
    let count_width = text::grouped(train.count(true).max(train.count(false))).len() as u16;
    for (row, positive) in [(1, true), (2, false)] {
        let class = styled![(TextRole::of_class(positive)) format!("{} {}", glyph(positive, AlphaStatus::Zero), problem.classes.name(positive))];
        let cells = [
            (class, within.width.saturating_sub(count_width + 9), Align::Left),
            (styled![Plain text::grouped(train.count(positive))], count_width, Align::Right),
            (styled![Dim " y = ", Strong format!("{:>2}", label(prepared.plan.encoding, positive))], 7, Align::Right),
        ];
        painter.cells(within, row, cells);
    }
    let column = train.dataset.labels.as_ref().and_then(|labels| labels.column.clone());
    let mut facts = vec![column.as_ref().map(|column| format!("y = {column}"))];
    facts.push(problem.test.as_ref().map(|test| format!("{} held out", text::grouped(test.len()))));
    facts.push((!prepared.setup.edits.is_empty()).then(|| text::counted(prepared.setup.edits.len(), "edit")));
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    let notes = place.app.findings().len();
    let notes =
        if notes > 0 { styled![Key "d", Dim format!(" {}", text::counted(notes, "note"))] } else { StyledLine::new() };
    if within.height > 3 {
        painter.paragraphs(
            Rect { y: within.y + 3, height: within.height - 3, ..within },
            &[styled![Dim facts.join(" · ")]],
            0,
        );
    } else if let Some(fact) = facts.first() {
        painter.footnote(
            Rect { x: within.x.saturating_sub(1), width: within.width.saturating_sub(10), ..within },
            &styled![Dim fact],
            Align::Left,
        );
    }
    if !notes.is_empty() {
        painter.footnote(within, &notes, Align::Right);
    }
}
