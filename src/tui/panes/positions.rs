//! Weights along a sequence: each position's importance, and each letter's effect there.

use ratatui::layout::{Position, Rect};

use super::shared::explanation::{self, weighted_letter};
use super::{Later, Pane, Place, Table};
use crate::analysis::Explanation;
use crate::data::Alphabet;
use crate::model::Profile;
use crate::plot::{Axis, Colour, Figure, Mark, Sheet};
use crate::tui::jobs::Need;
use crate::tui::message::Reply;
use crate::tui::state::{App, Identified};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, chart, styled};
use crate::{numeric, text};

const TITLE: &str = "Importance by position";

#[derive(Hash)]
pub struct Positions;

fn profile(app: &App) -> Option<(&Profile, Alphabet)> {
    let known = app.results.get::<Explanation>()?;
    Some((known.profile.as_ref()?, known.step_view.prepared.problem.train.x.sequences()?.alphabet))
}

impl Pane for Positions {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some((profile, alphabet)) = profile(place.app) else {
            return place.waiting(painter, "Positions", "working…");
        };
        let length = profile.effects.len();
        let telling = (0..length).filter(|&position| profile.importance(position) > 0.0);
        let top = numeric::largest(telling, 4, |&position| profile.importance(position));
        let within = place.padded_frame(painter, TITLE, &most_important(profile, alphabet, &top));
        if within.width < 6 || within.height < 3 || length == 0 {
            return;
        }
        let room = usize::from(within.width - 2);
        let spacing = (room / length).clamp(1, 3);
        let fitting = room / spacing;
        // A long sequence opens on its most important position, until the user scrolls.
        let first = if place.app.lines.contains_key(&self.id()) {
            place.line
        } else {
            top.first().map_or(0, |position| position.saturating_sub(room / 2))
        };
        let first = first.min(length.saturating_sub(fitting));
        let shown: Vec<(u16, usize)> = (0..).step_by(spacing).zip((first..length).take(fitting)).collect();
        columns(painter, within, profile, alphabet, &shown);
        numbers(painter, within, &shown, if spacing > 1 { 5 } else { 10 });

        let [negative, positive] = explanation::sides(place.app);
        let legend = styled![
            Dim if fitting < length { "←→ scroll  " } else { "" },
            Positive format!("CAPITAL: {positive}"),
            Negative format!("  small: {negative}"),
        ];
        painter.footnote(within, &legend, Align::Right);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        explanation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let (profile, alphabet) = profile(app)?;
        let mut rows = Vec::new();
        for (position, effects) in (1..).zip(&profile.effects) {
            for (code, &effect) in (0..).zip(effects) {
                rows.push(vec![format!("{position}"), alphabet.letter(code).into(), text::exact(effect)]);
            }
        }
        Some(Table::new("the letters' effects", &["position", "letter", "effect"], rows))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let (profile, _) = profile(app)?;
        let heights: Vec<f64> = (0..profile.effects.len()).map(|position| profile.importance(position)).collect();
        let tallest = numeric::extent(heights.iter().copied())?.1;
        let axes = [Axis::linear((0.0, heights.len() as f64 + 1.0)), Axis::linear((0.0, 1.05 * tallest))];
        let mut figure = Figure::new(["position", "spread of the letters' effects"], axes);
        for (position, height) in (1..).map(f64::from).zip(heights) {
            figure.marks.push(Mark::Box([[position - 0.4, 0.0], [position + 0.4, height]], Colour::First, 1.0));
        }
        Some(Box::new(|| Sheet::of(TITLE, figure)))
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        self.scroll(app, 10 * isize::from(by))
    }

    fn line_count(&self, app: &App) -> usize {
        profile(app).map_or(0, |(profile, _)| profile.effects.len())
    }
}

/// Names the `top` positions, each with its best letter.
fn most_important(profile: &Profile, alphabet: Alphabet, top: &[usize]) -> StyledLine {
    let name = |&position: &usize| {
        let effects = &profile.effects[position];
        let best = numeric::largest(0..effects.len(), 1, |&code| effects[code])[0];
        format!("{}@{}", alphabet.letter(best as u8), position + 1)
    };
    let names: Vec<String> = top.iter().map(name).collect();
    if names.is_empty() { StyledLine::new() } else { styled![Dim "most: ", Strong names.join(" ")] }
}

/// A bar for each position shown, and its letters under it. `shown` gives each one's column.
fn columns(painter: &mut Painter, within: Rect, profile: &Profile, alphabet: Alphabet, shown: &[(u16, usize)]) {
    let letters = alphabet.letters().len();
    let rows = letters.min(usize::from(within.height - 2));
    let bars = Rect { x: within.x + 2, width: within.width - 2, height: within.height - rows as u16 - 1, ..within };
    let importances = (0..profile.effects.len()).map(|position| profile.importance(position));
    let tallest = importances.fold(f64::MIN_POSITIVE, f64::max);
    let strongest = profile.effects.iter().flatten().fold(f64::MIN_POSITIVE, |most, effect| most.max(effect.abs()));
    if rows == letters {
        for (y, code) in (bars.bottom()..).zip(0..letters as u8) {
            painter.sign(Position::new(within.x, y), &alphabet.letter(code).to_string(), TextRole::Dim);
        }
    }
    for &(x, position) in shown {
        chart::column(painter, bars, x, profile.importance(position) / tallest, TextRole::Accent);
        let effects = &profile.effects[position];
        // With too few rows for every letter, each position lists its strongest.
        let codes = if rows == letters {
            (0..letters).collect()
        } else {
            numeric::largest(0..letters, rows, |&code| effects[code].abs())
        };
        for (y, code) in (bars.bottom()..).zip(codes) {
            let letter = alphabet.letter(code as u8);
            weighted_letter(painter, Position::new(bars.x + x, y), letter, effects[code] / strongest, '·');
        }
    }
}

/// Numbers the first position, and then every so many.
fn numbers(painter: &mut Painter, within: Rect, shown: &[(u16, usize)], every: usize) {
    for &(x, position) in shown.iter().filter(|&&(_, position)| position == 0 || (position + 1) % every == 0) {
        let number = (position + 1).to_string();
        let area = Rect { x: within.x + 2 + x, width: number.len() as u16, ..within };
        if area.right() <= within.right() {
            painter.line(area, within.height - 1, &styled![Dim number]);
        }
    }
}
