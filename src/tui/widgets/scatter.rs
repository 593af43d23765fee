//! Rows on a plot: each by its glyph while they are few, and as density when they crowd the cells.

use ratatui::layout::Rect;
use ratatui::style::Modifier;

use super::{Dots, Marks, Painter, StyledLine, TextRole, Theme, styled};
use crate::data::Class;
use crate::plot::{Figure, Point, Rows};
use crate::solver::svm::AlphaStatus;

/// Past this many rows, a sample of them is counted.
const MOST_ROWS: usize = 100_000;

/// Density takes over from this many rows on.
const CROWD: usize = 2000;

/// In a crowd, support vectors keep their glyphs while they are in at most this share of the cells with rows.
const FEW: f64 = 0.25;

/// A class with under this share of a cell's rows never gets the cell.
const MINORITY: f64 = 0.25;

/// Class and kind are told by shape as well as by colour: filled for positive, hollow for negative.
pub fn glyph(class: Class, kind: AlphaStatus) -> &'static str {
    let (hollow, filled) = match kind {
        AlphaStatus::Zero => ("○", "●"),
        AlphaStatus::Free => ("◇", "◆"),
        AlphaStatus::Bounded => ("□", "■"),
    };
    if class.is_positive() { filled } else { hollow }
}

fn density_signs(theme: Theme, class: Class) -> [&'static str; 4] {
    match (theme.marks == Marks::Ascii, class.is_positive()) {
        (false, true) => ["∙", "•", "●", "█"],
        (false, false) => ["◦", "○", "◎", "▒"],
        (true, true) => ["`", "+", "*", "#"],
        (true, false) => [",", "o", "O", "@"],
    }
}

/// Many classes keep their glyphs, however many the rows.
pub fn is_crowd(rows: &Rows) -> bool {
    rows.places.len() >= CROWD && rows.glyphs.is_none()
}

/// The rows in a cell from which it takes each sign.
fn counts(rows: &Rows) -> [usize; 4] {
    if rows.places.len() < 10 * CROWD { [1, 3, 10, 100] } else { [1, 10, 100, 1000] }
}

/// What the signs of density stand for.
pub fn density_legend(theme: Theme, rows: &Rows) -> StyledLine {
    let [negative, positive] = Class::BOTH.map(|class| density_signs(theme, class));
    let entry = |(level, count): (usize, usize)| styled![Positive positive[level], Negative negative[level], Dim format!("\u{a0}{count}+ ")];
    counts(rows).into_iter().enumerate().flat_map(entry).chain(styled![Dim "rows"]).collect()
}

/// One class's rows in a cell.
#[derive(Clone, Copy)]
struct Tally {
    count: usize,
    highest: AlphaStatus,
}

/// A cell shows its commonest class, in bold if it has a support vector there.
fn draw_many(painter: &mut Painter, plot: Rect, figure: &Figure, rows: &Rows, glyphs: &[&str]) {
    let stride = rows.places.len().div_ceil(MOST_ROWS / 4).max(1);
    let placed = |(&place, &(class, kind)): (&Point, &(Class, AlphaStatus))| {
        Some((Dots::cell(plot, figure.shares(place))?, class, kind))
    };
    let mut placed: Vec<_> = rows.places.iter().zip(&*rows.kinds).step_by(stride).filter_map(placed).collect();
    placed.sort_unstable();
    for cell in placed.chunk_by(|a, b| a.0 == b.0) {
        let commonest = cell.chunk_by(|a, b| a.1 == b.1).max_by_key(|own| own.len());
        let Some(&(at, class, kind)) = commonest.and_then(<[_]>::last) else { continue };
        painter.sign(at, glyphs[class.index()], TextRole::of_class(class));
        if kind != AlphaStatus::Zero {
            painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::BOLD);
        }
    }
}

/// Says whether they crowd the cells.
pub fn draw(painter: &mut Painter, plot: Rect, figure: &Figure, rows: &Rows) -> bool {
    if let Some(glyphs) = &rows.glyphs {
        draw_many(painter, plot, figure, rows, glyphs);
        return rows.places.len() >= CROWD;
    }
    let mut cells = vec![Class::BOTH.map(|_| Tally { count: 0, highest: AlphaStatus::Zero }); plot.area() as usize];
    let stride = rows.places.len().div_ceil(MOST_ROWS).max(1);
    for (&place, &(class, kind)) in rows.places.iter().zip(&*rows.kinds).step_by(stride) {
        let Some(at) = Dots::cell(plot, figure.shares(place)) else { continue };
        let cell = usize::from(at.y - plot.y) * usize::from(plot.width) + usize::from(at.x - plot.x);
        let tally = &mut cells[cell][class.index()];
        tally.count += stride;
        tally.highest = kind.max(tally.highest);
    }
    let has_rows = |cell: &[Tally; 2]| cell.iter().any(|tally| tally.count > 0);
    let has_support = |cell: &[Tally; 2]| cell.iter().any(|tally| tally.highest != AlphaStatus::Zero);
    let count = |has: &dyn Fn(&[Tally; 2]) -> bool| cells.iter().filter(|cell| has(cell)).count() as f64;
    let shows_support = count(&has_support) <= FEW * count(&has_rows);
    for (at, cell) in plot.positions().zip(cells).filter(|(_, cell)| has_rows(cell)) {
        if is_crowd(rows) && !(shows_support && has_support(&cell)) {
            let total: usize = cell.iter().map(|tally| tally.count).sum();
            // A mixed region is drawn as a chequerboard of the two classes.
            let turn = Class::of_side((at.x + at.y).is_multiple_of(2));
            let class = if cell[turn.index()].count as f64 >= MINORITY * total as f64 { turn } else { turn.opposite() };
            let level = counts(rows)[1..].iter().filter(|&&count| total >= count).count();
            painter.sign(at, density_signs(painter.theme, class)[level], TextRole::of_class(class));
        } else {
            // A cell shows a class with a support vector there, and else its commoner class.
            let claim = |class: &Class| (cell[class.index()].highest != AlphaStatus::Zero, cell[class.index()].count);
            let Some(class) = Class::BOTH.into_iter().rev().max_by_key(claim) else { continue };
            let kind = cell[class.index()].highest;
            painter.sign(at, glyph(class, kind), TextRole::of_class(class));
            if kind != AlphaStatus::Zero {
                painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::BOLD);
            }
        }
    }
    is_crowd(rows)
}
