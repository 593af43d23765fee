//! The Vectors view's table: the training rows, the most influential first.

use crossterm::event::MouseEvent;
use ratatui::layout::{Margin, Rect};

use super::pane::clicked_line;
use super::shared::selection::{self, Selection};
use super::{Key, Pane, Place, RankedHint, Table, detail};
use crate::analysis::{Field, Order, Ranking};
use crate::data::{Class, ClassPair, Edit, pair_of};
use crate::error::Error;
use crate::settings::ModelKind;
use crate::solver::svm::AlphaStatus;
use crate::text;
use crate::tui::controller::Command;
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::notation::{fixed, named, row_glyph};
use crate::tui::requests::pair::other_labels;
use crate::tui::requests::run::tell;
use crate::tui::state::{self, App, Dialog, Identified, Picker, Purpose, Question, View};

use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, below, styled, window};

const EDITED: &str = "*";

#[derive(Hash)]
pub struct Rows;

impl Pane for Rows {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(ranking) = place.app.results.get::<Ranking>() else {
            return place.waiting(painter, "Rows", "sorting…");
        };
        let step_view = &ranking.step_view;
        let selected = selection::place(place.app);
        let within = frame(painter, place, ranking, selected);
        let is_at_start = step_view.prepared.plan.model() == ModelKind::Svm
            && (0..step_view.prepared.problem.train.len()).all(|index| step_view.kind(index) == AlphaStatus::Zero);
        if is_at_start {
            let advice = styled![
                Plain "No support vectors yet: every α is 0. ",
                Key "n", Plain " takes a step, ", Key "space", Plain " runs and ", Key "f", Plain " finishes.",
            ];
            painter.paragraphs(below(within, 1).inner(Margin::new(1, 0)), &[advice], 0);
        } else if ranking.indices.is_empty() {
            let advice = styled![
                Plain "No row matches. Filter by id, class, free, bounded, sv or wrong; ", Key "Esc", Plain " clears it.",
            ];
            painter.paragraphs(below(within, 1), &[advice], 0);
        } else {
            list(painter, within, ranking, selected);
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        selection::need_ranking(app).into_iter().collect()
    }

    fn table(&self, app: &App) -> Option<Table> {
        let ranking = app.results.get::<Ranking>()?.clone();
        let fields = Field::of(&app.prepared()?.plan);
        let heading: Vec<&str> = fields.iter().map(|field| field.name()).collect();
        Some(Table::later("the rows", &heading, move || {
            let row = |&index: &u32| fields.iter().map(|&field| exact_cell(&ranking, index as usize, field)).collect();
            ranking.indices.iter().map(row).collect()
        }))
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        match app.prepared().map(|prepared| prepared.plan.model()) {
            Some(ModelKind::Svm) if app.has_many_classes() => vec!["support", "pairs", "alpha", "margin"],
            Some(ModelKind::Logistic) if app.has_many_classes() => vec!["loss", "softmax", "margin"],
            Some(ModelKind::Svm) => vec!["support", "alpha", "margin", "score", "slack", "violation"],
            Some(ModelKind::Logistic) | None => vec!["loss", "pull", "sigmoid", "score", "margin"],
        }
    }

    /// The selected row's class, and the other that comes nearest to having it.
    fn pair(&self, app: &App) -> Option<ClassPair> {
        let index = selection::index(app)?;
        let own = app.prepared()?.problem.train.class[index];
        let rival = app.figures(0)?.train.scores.rival(index, own);
        Some(pair_of(own, rival))
    }

    fn hints(&self, app: &App) -> &'static [RankedHint] {
        const DETAIL: RankedHint = (Rank::First, ("Enter", "detail"));
        const FILTER: RankedHint = (Rank::Second, ("/", "filter"));
        match app.has_many_classes() {
            true => &[
                DETAIL,
                (Rank::First, ("V", "its pair")),
                (Rank::First, ("t", "class")),
                (Rank::Second, ("s", "sort")),
                FILTER,
            ],
            false => &[DETAIL, (Rank::First, ("s", "sort")), FILTER],
        }
    }

    fn enter(&self, app: &mut App) -> Reply {
        detail::toggle(app, app.is_small())
    }

    fn keys(&self) -> &'static [Key] {
        &[
            (PaneAction::Filter, ask_for_filter),
            (PaneAction::Sort, sort_by_next_field),
            (PaneAction::Reverse, |app| reorder(app, |order| order.reversed = !order.reversed)),
            (PaneAction::Remove, |app| edit_selected(app, |row| Edit::Remove { row })),
            (PaneAction::Flip, flip),
        ]
    }

    fn answer(&self, app: &mut App, question: Question, text: &str) -> Option<Reply> {
        if question == Question::Relabel {
            let label = app.prepared()?.problem.train.dataset.label_code(text);
            return Some(edit_selected(app, |row| Edit::Relabel { row, label }));
        }
        (question == Question::Filter).then(|| reorder(app, |order| order.filter = text.into()))
    }

    fn back_out(&self, app: &mut App) -> bool {
        let clear = |selection: &mut Selection| !std::mem::take(&mut selection.order.filter).is_empty();
        app.view == View::Vectors && app.kept.change(clear)
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        let count = app.results.get::<Ranking>().map_or(0, |ranking| ranking.indices.len());
        let clicked = clicked_line(event, area, 1, selection::place(app).unwrap_or(0), count);
        clicked.map_or(DONE, |place| selection::select_place(app, place))
    }

    fn scroll(&self, app: &mut App, by: isize) -> Reply {
        selection::move_by(app, by)
    }
}

fn reorder(app: &mut App, change: impl FnOnce(&mut Order)) -> Reply {
    app.kept.change(|selection: &mut Selection| change(&mut selection.order));
    DONE
}

fn ask_for_filter(app: &mut App) -> Reply {
    let earlier = app.kept.copy::<Selection>().order.filter;
    app.view = View::Vectors;
    app.dialog = Some(Dialog::Field(state::Field {
        question: Question::Filter,
        lead: "/",
        examples: "id, class, free, bounded, sv or wrong ",
        input: earlier.as_str().into(),
        earlier,
    }));
    DONE
}

fn sort_by_next_field(app: &mut App) -> Reply {
    let Some(prepared) = app.prepared().cloned() else { return DONE };
    let fields = Field::of(&prepared.plan);
    app.view = View::Vectors;
    reorder(app, |order| {
        let place = fields.iter().position(|&field| field == order.field(&prepared.plan));
        order.field = Some(fields[place.map_or(0, |place| (place + 1) % fields.len())]);
        order.reversed = false;
    })
}

/// It asks for the label if there is a choice.
fn flip(app: &mut App) -> Reply {
    let choice = selection::index(app).zip(app.prepared()).and_then(|(index, prepared)| {
        Some((index, &prepared.problem, other_labels(app, prepared.problem.train.class[index])?))
    });
    let Some((index, problem, choices)) = choice else { return edit_selected(app, |row| Edit::Flip { row }) };
    let train = &problem.train;
    let own = problem.classes.name(train.class[index]);
    let title = format!("Make {} {} which class, in place of {own}?", train.dataset.row_noun(), train.short_id(index));
    app.dialog = Some(Picker::dialog(title, Purpose::Pane(Question::Relabel), choices));
    DONE
}

fn edit_selected(app: &mut App, edit: impl Fn(u32) -> Edit) -> Reply {
    let Some(row) = selection::row(app) else {
        return Err(Error::usage("no row is selected. Press 2 and pick one, or pick a point in the boundary."));
    };
    // The edit may move the row anywhere in the list. The cursor stays, so that suspects can be taken in turn.
    match selection::place(app).filter(|_| app.focus == Some(Rows.id())) {
        Some(place) => selection::hold_place(app, place),
        None => selection::select(app, Some(row)),
    }
    tell(Command::Edit(edit(row)))
}

/// Draws the border with its counts, and returns the area within.
fn frame(painter: &mut Painter, place: &Place, ranking: &Ranking, selected: Option<usize>) -> Rect {
    let stats = &ranking.step_view.stats;
    let within = match ranking.step_view.prepared.plan.model() {
        ModelKind::Logistic => place.frame(
            painter,
            if ranking.step_view.has_many_classes() { "Rows by loss" } else { "Rows by loss and pull" },
            &styled![Key "m", Dim " for the SVM"],
        ),
        ModelKind::Svm if ranking.step_view.has_many_classes() => place.frame(
            painter,
            "Support vectors",
            &styled![Strong text::grouped(stats.free + stats.bounded), Dim " in any pair"],
        ),
        ModelKind::Svm => {
            let [free, bounded] = [stats.free, stats.bounded].map(text::grouped);
            let counts = styled![Strong free, Dim " free, ", Strong bounded, Dim " bounded"];
            // The counts matter more than a long title.
            let title = "Support vectors";
            let is_crowded = title.len() + painter.theme.width(&counts) + 6 > place.area.width.into();
            place.frame(painter, if is_crowded { "Vectors" } else { title }, &counts)
        }
    };
    let order = &ranking.order;
    if ranking.step_view.prepared.setup.edits.iter().any(|edit| !matches!(edit, Edit::Remove { .. })) {
        painter.footnote(within, &styled![Second EDITED, Dim " edited"], Align::Left);
    } else if *order == Order::default() {
        painter.footnote(within, &styled![Dim "most influential first"], Align::Left);
    }
    let filter = if order.filter.is_empty() { String::new() } else { format!("/{}  ", order.filter) };
    let position = format!("{} of {}", selected.map_or(0, |place| place + 1), text::grouped(ranking.indices.len()));
    painter.footnote(within, &styled![Accent filter, Dim position], Align::Right);
    within
}

fn list(painter: &mut Painter, within: Rect, ranking: &Ranking, selected: Option<usize>) {
    let prepared = &ranking.step_view.prepared;
    let body = below(within, 1);
    let visible = window(selected.unwrap_or(0), ranking.indices.len(), body.height);
    let (columns, spare) = columns(ranking, &ranking.indices[visible.clone()], within.width);
    let sequences = prepared.problem.train.x.sequences().filter(|_| spare >= 8);

    let sorted = ranking.order.field(&prepared.plan);
    let arrow = if ranking.order.is_descending(&prepared.plan) { "▼" } else { "▲" };
    let title = |field: Field| {
        let title = if field == Field::Id { prepared.problem.train.dataset.id_noun() } else { field.title() };
        if field == sorted { styled![Key format!("{title}{arrow}")] } else { styled![Dim title] }
    };
    let heading = columns.iter().map(|&(field, width)| (title(field), width, align(field)));
    painter.cells(within, 0, heading.chain(sequences.map(|_| (styled![Dim "letters"], spare, Align::Left))));

    for (row, place) in (0..).zip(visible) {
        let index = ranking.indices[place] as usize;
        let cells = columns.iter().map(|&(field, width)| (cell(ranking, index, field, width), width, align(field)));
        let letters = sequences.map(|sequences| styled![Dim sequences.spell(index, usize::from(spare) + 1)]);
        painter.cells(body, row, cells.chain(letters.map(|letters| (letters, spare, Align::Left))));
        if Some(place) == selected {
            painter.select(body, row);
        }
    }
}

/// The columns that fit, with their widths; and the width left over for a sequence's letters.
fn columns(ranking: &Ranking, visible: &[u32], width: u16) -> (Vec<(Field, u16)>, u16) {
    let problem = &ranking.step_view.prepared.problem;
    let plan = &ranking.step_view.prepared.plan;
    let longest_id =
        visible.iter().map(|&index| problem.train.id(index as usize).chars().count()).max().unwrap_or(0) as u16;
    let longest_class = problem.classes.names().iter().map(|name| name.chars().count()).max().unwrap_or(0) as u16;
    let id = (longest_id + 1).clamp(5, (width / 4).max(5));
    let size = |field: Field| match field {
        Field::Id => id,
        Field::Class => (longest_class + 2).clamp(6, width.saturating_sub(id + 26).clamp(6, 14)),
        Field::Geometric => 10,
        Field::Predicted => longest_class.clamp(7, width.saturating_sub(id + 30).clamp(7, 12)),
        Field::Pairs => 5,
        Field::Alpha
        | Field::Kind
        | Field::Score
        | Field::Margin
        | Field::Slack
        | Field::Violation
        | Field::Loss
        | Field::Pull
        | Field::Probability
        | Field::OwnProbability => 7,
    };
    let for_letters = if problem.train.x.sequences().is_some() && width > 70 { width / 3 } else { 0 };
    let mut chosen = Vec::new();
    let mut used = 0;
    for &field in Field::of(plan) {
        // The letters give way to the columns that even a narrow table has.
        if used + size(field) + if chosen.len() < 5 { 0 } else { for_letters } > width {
            break;
        }
        chosen.push((field, size(field)));
        used += size(field) + 1;
    }
    // The column that orders the rows is always shown.
    let sorted = ranking.order.field(plan);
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
    let class = problem.train.class[index];
    match (field, ranking.value(index, field)) {
        (Field::Id, _) if ranking.step_view.prepared.is_edited(index) => {
            styled![Plain text::abridged(&problem.train.id(index), usize::from(width) - 1), Second EDITED]
        }
        (Field::Id, _) => styled![Plain text::abridged(&problem.train.id(index), width.into())],
        (Field::Class, _) => {
            let name = problem.classes.short_name(class, usize::from(width).saturating_sub(2));
            styled![(TextRole::of_class(class)) named(row_glyph(&problem.classes, class, kind), &name)]
        }
        (Field::Predicted, Some(called)) => {
            let called = Class::at(called as usize);
            styled![(if called == class { TextRole::Dim } else { TextRole::Warning }) problem.classes.short_name(called, width.into())]
        }
        (Field::Pairs, Some(count)) => styled![Plain count],
        (Field::Kind, _) => styled![Plain kind.name()],
        (_, None) => styled![Dim if ranking.figures.is_some() { "n/a" } else { "…" }],
        (Field::Margin | Field::Geometric, Some(value)) if value < 0.0 => styled![Warning fixed(value)],
        (_, Some(value)) => styled![(if value == 0.0 { TextRole::Dim } else { TextRole::Plain }) fixed(value)],
    }
}

fn exact_cell(ranking: &Ranking, index: usize, field: Field) -> String {
    let problem = &ranking.step_view.prepared.problem;
    match (field, ranking.value(index, field)) {
        (Field::Id, _) => problem.train.id(index),
        (Field::Class, _) => problem.classes.name(problem.train.class[index]).into(),
        (Field::Kind, _) => ranking.kind(index).name().into(),
        (Field::Predicted, Some(called)) => problem.classes.names()[called as usize].clone(),
        (_, value) => Table::cell(value),
    }
}
