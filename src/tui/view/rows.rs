//! The Vectors view's table.

use ratatui::layout::Rect;

use super::{Place, fixed, glyph};
use crate::analysis::{Field, Ranking};
use crate::settings::ModelKind;
use crate::solver::svm::AlphaStatus;
use crate::text;
use crate::tui::state::window;
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, styled};

/// The columns that fit, with their widths; and the width left over for a sequence's letters.
fn columns(ranking: &Ranking, visible: &[u32], width: u16) -> (Vec<(Field, u16)>, u16) {
    let problem = &ranking.step_view.prepared.problem;
    let model = ranking.step_view.prepared.plan.model();
    let longest_id =
        visible.iter().map(|&index| problem.train.id(index as usize).chars().count()).max().unwrap_or(0) as u16;
    let longest_class = problem.classes.positive.chars().count().max(problem.classes.negative.chars().count()) as u16;
    let id = longest_id.clamp(4, (width / 4).max(4));
    let size = |field: Field| match field {
        Field::Id => id,
        Field::Class => (longest_class + 2).clamp(6, width.saturating_sub(id + 26).clamp(6, 14)),
        Field::Geometric => 10,
        Field::Alpha
        | Field::Kind
        | Field::Score
        | Field::Margin
        | Field::Slack
        | Field::Violation
        | Field::Loss
        | Field::Pull
        | Field::Probability => 7,
    };
    let for_letters = if problem.train.x.sequences().is_some() && width > 70 { width / 3 } else { 0 };
    let mut chosen = Vec::new();
    let mut used = 0;
    for &field in Field::of(model) {
        // The letters give way to the columns that even a narrow table has.
        if used + size(field) + if chosen.len() < 5 { 0 } else { for_letters } > width {
            break;
        }
        chosen.push((field, size(field)));
        used += size(field) + 1;
    }
    // The column that orders the rows is always shown.
    let sorted = ranking.order.field(model);
    if chosen.iter().all(|column| column.0 != sorted)
        && let Some(last) = chosen.last_mut()
    {
        last.0 = sorted;
    }
    (chosen, width.saturating_sub(used))
}

fn align(field: Field) -> Align {
    if matches!(field, Field::Id | Field::Class | Field::Kind) { Align::Left } else { Align::Right }
}

fn cell(ranking: &Ranking, index: usize, field: Field, width: u16) -> StyledLine {
    let problem = &ranking.step_view.prepared.problem;
    let kind = ranking.kind(index);
    let positive = problem.train.positive[index];
    match (field, ranking.value(index, field)) {
        (Field::Id, _) => styled![Plain text::abridged(&problem.train.id(index), width.into())],
        (Field::Class, _) => {
            styled![(TextRole::of_class(positive)) format!("{} {}", glyph(positive, kind), problem.classes.name(positive))]
        }
        (Field::Kind, _) => styled![Plain kind.name()],
        (_, None) => styled![Dim if ranking.figures.is_some() { "n/a" } else { "…" }],
        (Field::Margin | Field::Geometric, Some(value)) if value < 0.0 => styled![Warning fixed(value)],
        (_, Some(value)) => styled![(if value == 0.0 { TextRole::Dim } else { TextRole::Plain }) fixed(value)],
    }
}

pub fn draw(painter: &mut Painter, place: &Place) {
    let Some(ranking) = place.app.results.ranking.get() else {
        return place.prose(painter, "Rows", &StyledLine::new(), &[styled![Dim "sorting…"]]);
    };
    let step_view = &ranking.step_view;
    let order = &ranking.order;
    let model = step_view.prepared.plan.model();
    let stats = &step_view.stats;
    let count = ranking.indices.len();
    let (title, remark) = match model {
        ModelKind::Svm => (
            "Support vectors",
            styled![Strong text::grouped(stats.free), Dim " free, ", Strong text::grouped(stats.bounded), Dim " bounded"],
        ),
        ModelKind::Logistic => ("Rows by loss and pull", styled![Key "m", Dim " for the SVM"]),
    };
    // The counts matter more than a long title.
    let is_crowded = title.len() + painter.theme.width(&remark) + 6 > place.area.width.into();
    let within = place.frame(painter, if is_crowded && model == ModelKind::Svm { "Vectors" } else { title }, &remark);
    let selected = place.app.selected_row().and_then(|row| ranking.place_of(row));
    let filter = if order.filter.is_empty() { String::new() } else { format!("/{}  ", order.filter) };
    if order.field.is_none() && !order.reversed && order.filter.is_empty() {
        painter.footnote(within, &styled![Dim "most influential first"], Align::Left);
    }
    painter.footnote(
        within,
        &styled![Accent filter, Dim format!("{} of {}", selected.map_or(0, |place| place + 1), text::grouped(count))],
        Align::Right,
    );
    let body = Rect { y: within.y + 1, height: within.height.saturating_sub(1), ..within };
    if model == ModelKind::Svm
        && (0..step_view.prepared.problem.train.len()).all(|index| step_view.kind(index) == AlphaStatus::Zero)
    {
        let advice = styled![Plain "No support vectors yet: every α is 0. ", Key "n", Plain " takes a step, ", Key "space", Plain " runs and ", Key "f", Plain " finishes."];
        return painter.paragraphs(body.inner(ratatui::layout::Margin::new(1, 0)), &[advice], 0);
    }
    if count == 0 {
        return painter.paragraphs(body, &[styled![Plain "No row matches. Filter by id, class, free, bounded, sv or wrong; ", Key "Esc", Plain " clears it."]], 0);
    }
    let visible = window(selected.unwrap_or(0), count, body.height);
    let (columns, spare) = columns(ranking, &ranking.indices[visible.clone()], within.width);
    let heading = |&(field, width): &(Field, u16)| {
        let arrow = if order.is_descending(model) { "▼" } else { "▲" };
        (
            if field == order.field(model) {
                styled![Key format!("{}{arrow}", field.title())]
            } else {
                styled![Dim field.title()]
            },
            width,
            align(field),
        )
    };
    let sequences = step_view.prepared.problem.train.x.sequences().filter(|_| spare >= 8);
    painter.cells(
        within,
        0,
        columns.iter().map(heading).chain(sequences.map(|_| (styled![Dim "letters"], spare, Align::Left))),
    );
    for (row, place) in (0..).zip(visible) {
        let index = ranking.indices[place] as usize;
        let letters = sequences
            .map(|sequences| (styled![Dim sequences.spell(index, usize::from(spare) + 1)], spare, Align::Left));
        painter.cells(
            body,
            row,
            columns
                .iter()
                .map(|&(field, width)| (cell(ranking, index, field, width), width, align(field)))
                .chain(letters),
        );
        if Some(place) == selected {
            painter.select(body, row);
        }
    }
}
