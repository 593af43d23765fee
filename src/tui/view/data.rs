//! The Data view's columns and rows.

use ratatui::layout::Rect;

use super::{Place, glyph};
use crate::data::{Content, Role};
use crate::solver::svm::AlphaStatus;
use crate::text;
use crate::tui::state::window;
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, chart, styled};

pub fn columns(painter: &mut Painter, place: &Place) {
    let Some(columns) = place.app.results.columns.get() else {
        return place.prose(painter, "Columns", &StyledLine::new(), &[styled![Dim "counting…"]]);
    };
    let selected = place.app.line(place.pane);
    let within = place.frame(
        painter,
        "Columns",
        &styled![Dim format!("{} of {}", (selected + 1).min(columns.len()), text::grouped(columns.len()))],
    );
    let is_wide = within.width >= 76;
    let name_width = (columns.iter().map(|column| column.name.chars().count()).max().unwrap_or(0) as u16)
        .clamp(6, (within.width / 4).max(6));
    let (kind_width, histograms) = if is_wide { (9, 21) } else { (0, 11) };
    let about_width = within.width.saturating_sub(name_width + kind_width + histograms + 10).min(44);
    let widths = [
        (1, Align::Left),
        (name_width, Align::Left),
        (kind_width, Align::Left),
        (about_width, Align::Left),
        (4, Align::Right),
        (histograms, Align::Left),
    ];
    let lay_out =
        |cells: [StyledLine; 6]| cells.into_iter().zip(widths).map(|(words, (width, align))| (words, width, align));
    let by_class = if is_wide {
        styled![Positive "● positive ", Negative "○ negative"]
    } else {
        styled![Positive "● pos ", Negative "○ neg"]
    };
    painter.cells(
        within,
        0,
        lay_out([
            StyledLine::new(),
            styled![Dim "name"],
            styled![Dim "type"],
            styled![Dim "values"],
            styled![Dim "miss"],
            by_class,
        ]),
    );
    let body = Rect { y: within.y + 1, height: within.height.saturating_sub(1), ..within };
    for (row, line) in (0..).zip(window(selected, columns.len(), body.height)) {
        let column = &columns[line];
        let bars = |positive: bool| {
            let bins = column.histograms[usize::from(positive)].chunks(if is_wide { 1 } else { 2 });
            let counts: Vec<usize> = bins.map(|bins| bins.iter().sum()).collect();
            let tallest = counts.iter().copied().max().unwrap_or(0).max(1) as f64;
            counts.iter().map(|&count| (count as f64 / tallest, TextRole::of_class(positive))).collect::<Vec<_>>()
        };
        let bars = [bars(true), vec![(0.0, TextRole::Plain)], bars(false)].concat();
        let (mark, text_role) = match column.role {
            Role::Feature | Role::Sequence => ("x", TextRole::Plain),
            Role::Label => ("y", TextRole::Accent),
            Role::Id | Role::Unused(_) => (" ", TextRole::Dim),
        };
        let missing = if column.missing > 0 { styled![Strong column.missing] } else { StyledLine::new() };
        let bars = bars.into_iter().map(|(share, text_role)| (text_role, chart::level(share).to_owned())).collect();
        painter.cells(
            body,
            row,
            lay_out([
                styled![Key mark],
                styled![(text_role) column.name],
                styled![Dim column.kind],
                styled![(text_role) column.about],
                missing,
                bars,
            ]),
        );
        if line == selected && place.is_focused() {
            painter.select(Rect { width: (name_width + 2).min(body.width), ..body }, row);
        }
    }
}

pub fn cells(painter: &mut Painter, place: &Place) {
    let problem = &place.step_view.prepared.problem;
    let train = &place.step_view.prepared.problem.train;
    let within = place.padded_frame(painter, "Rows", &styled![Dim "as read, before scaling"]);
    let first = place.app.line(place.pane).min(train.len().saturating_sub(usize::from(within.height.max(2)) - 1));
    let visible: Vec<usize> = (first..train.len()).take(usize::from(within.height.saturating_sub(1))).collect();
    let is_table = matches!(train.dataset.content, Content::Table(_));
    let values_of = |index: usize| {
        let cells = train.dataset.cells(train.rows[index] as usize, usize::from(within.width) / 3 + 1).into_iter();
        let cells = cells.map(|(name, value)| {
            if matches!(train.dataset.content, Content::Sparse { .. }) { format!("{name}:{value}") } else { value }
        });
        if is_table { cells.collect() } else { vec![cells.collect::<Vec<_>>().join(" ")] }
    };
    let names =
        train.dataset.columns().iter().map(|column| column.name.clone()).take(usize::from(within.width) / 3 + 1);
    let heading: Vec<String> =
        ["id".into(), "class".into()].into_iter().chain(names).chain((!is_table).then(|| "values".into())).collect();
    let class = |index: usize| {
        format!("{} {}", glyph(train.positive[index], AlphaStatus::Zero), problem.classes.name(train.positive[index]))
    };
    let lines: Vec<Vec<String>> =
        visible.iter().map(|&index| [vec![train.id(index), class(index)], values_of(index)].concat()).collect();
    let width = |column: usize| {
        let longest = lines
            .iter()
            .chain([&heading])
            .map(|line| painter.theme.width(&styled![Plain line[column]]))
            .max()
            .unwrap_or(0);
        longest.min(if is_table || column < 2 { 20 } else { within.width.into() }) as u16 + 1
    };
    let widths: Vec<u16> = (0..heading.len()).map(width).collect();
    painter.cells(within, 0, heading.iter().zip(&widths).map(|(name, &width)| (styled![Dim name], width, Align::Left)));
    for (row, (line, &index)) in (1..).zip(lines.iter().zip(&visible)) {
        let text_role = |column: usize, cell: &str| {
            if column == 1 {
                TextRole::of_class(train.positive[index])
            } else if cell == "missing" {
                TextRole::Dim
            } else {
                TextRole::Plain
            }
        };
        painter.cells(
            within,
            row,
            line.iter()
                .zip(&widths)
                .enumerate()
                .map(|(column, (cell, &width))| (styled![(text_role(column, cell)) cell], width, Align::Left)),
        );
    }
}
