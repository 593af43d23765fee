//! Rows as they were read, under their columns' names.

use ratatui::layout::Rect;

use crate::data::{Content, Part};
use crate::text;
use crate::tui::widgets::{Align, Painter, StyledLine, styled};

const WIDEST_CELL: usize = 20;

/// A row's first values. A sparse row's go with their indices.
pub fn of_row(part: &Part, index: usize, most: usize) -> Vec<String> {
    let is_sparse = matches!(part.dataset.content, Content::Sparse { .. });
    let cells = part.dataset.cells(part.rows[index] as usize, most).into_iter();
    cells.map(|(name, value)| if is_sparse { format!("{name}:{value}") } else { value }).collect()
}

/// Each row comes with a cell of the pane's own, which goes under `title` between its id and its values.
pub fn draw(
    painter: &mut Painter,
    area: Rect,
    part: &Part,
    title: &str,
    rows: impl Iterator<Item = (usize, StyledLine)>,
) {
    let most = usize::from(area.width) / 3 + 1;
    let is_table = matches!(part.dataset.content, Content::Table(_));
    let short =
        |words: &str| if words.parse::<f64>().is_ok() { words.into() } else { text::abridged(words, WIDEST_CELL) };

    let names = part.dataset.columns().iter().take(most).map(|column| column.name.as_str());
    let titles = [part.dataset.id_noun()].into_iter().chain(names).chain((!is_table).then_some("values"));
    let mut lines: Vec<Vec<StyledLine>> = vec![titles.map(|title| styled![Dim short(title)]).collect()];
    lines[0].insert(1, styled![Dim title]);
    for (index, own) in rows {
        let mut line = vec![styled![Plain short(&part.id(index))], own];
        let values = of_row(part, index, most);
        let cell = |value: &String| if value == "missing" { styled![Dim value] } else { styled![Plain short(value)] };
        if is_table {
            line.extend(values.iter().map(cell));
        } else {
            line.push(styled![Plain values.join(" ")]);
        }
        lines.push(line);
    }

    let mut widths = Vec::new();
    let mut used = 0;
    for column in 0..lines[0].len() {
        let longest = lines.iter().map(|line| painter.theme.width(&line[column])).max().unwrap_or(0);
        let width = if is_table || column < 2 { longest.min(2 * WIDEST_CELL) } else { area.width.into() };
        // Half a number would be another number, so a column that does not fit is left out.
        if is_table && used + width > area.width.into() {
            let more = part.dataset.columns().len() + 2 - column;
            painter.footnote(area, &styled![Dim format!("{} more", text::counted(more, "column"))], Align::Right);
            break;
        }
        widths.push(width as u16 + 1);
        used += width + 2;
    }
    for (row, line) in (0..).zip(lines) {
        painter.cells(area, row, line.into_iter().zip(&widths).map(|(cell, &width)| (cell, width, Align::Left)));
    }
}
