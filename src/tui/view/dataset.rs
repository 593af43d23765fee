//! The Dataset pane.

use ratatui::layout::Rect;

use super::{Place, glyph, label};
use crate::solver::svm::AlphaStatus;
use crate::text;
use crate::tui::widgets::{Align, Ink, Pen, Words, words};

pub fn draw(pen: &mut Pen, place: &Place) {
    let stage = &place.moment.stage;
    let (problem, train) = (&stage.problem, &stage.problem.train);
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
    let within = place.padded_frame(pen, "Dataset", &words![Accent name]);
    let shape = match train.x.sequences().map(|sequences| sequences.length_range()) {
        Some((shortest, longest)) if shortest == longest => text::counted(longest, "letter"),
        Some((shortest, longest)) => format!("{shortest}–{longest} letters"),
        None => text::counted(problem.preparation.width(), "feature"),
    };
    pen.line(within, 0, &words![Plain format!("{} · {shape}", text::counted(train.len(), "row"))]);
    let count_width = text::grouped(train.count(true).max(train.count(false))).len() as u16;
    for (row, positive) in [(1, true), (2, false)] {
        let class = words![(Ink::of_class(positive)) format!("{} {}", glyph(positive, AlphaStatus::Zero), problem.classes.name(positive))];
        let cells = [
            (class, within.width.saturating_sub(count_width + 9), Align::Left),
            (words![Plain text::grouped(train.count(positive))], count_width, Align::Right),
            (words![Dim " y = ", Strong format!("{:>2}", label(stage.plan.encoding, positive))], 7, Align::Right),
        ];
        pen.cells(within, row, cells);
    }
    let column = train.dataset.labels.as_ref().and_then(|labels| labels.column.clone());
    let mut facts = vec![column.as_ref().map(|column| format!("y = {column}"))];
    facts.push(problem.test.as_ref().map(|test| format!("{} held out", text::grouped(test.len()))));
    facts.push((!stage.setup.edits.is_empty()).then(|| text::counted(stage.setup.edits.len(), "edit")));
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    let notes = place.app.findings().len();
    let notes =
        if notes > 0 { words![Key "d", Dim format!(" {}", text::counted(notes, "note"))] } else { Words::new() };
    if within.height > 3 {
        pen.paragraphs(
            Rect { y: within.y + 3, height: within.height - 3, ..within },
            &[words![Dim facts.join(" · ")]],
            0,
        );
    } else if let Some(fact) = facts.first() {
        pen.footnote(
            Rect { x: within.x.saturating_sub(1), width: within.width.saturating_sub(10), ..within },
            &words![Dim fact],
            Align::Left,
        );
    }
    if !notes.is_empty() {
        pen.footnote(within, &notes, Align::Right);
    }
}
