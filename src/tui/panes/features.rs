//! The selected row's features φ(x), and for a sequence each letter's share of its score.

use ratatui::layout::Rect;

use super::shared::explanation::{self, bars_sheet, signed_bars, weighted_letter};
use super::shared::selection;
use super::{Later, Pane, Place};
use crate::analysis::Explanation;
use crate::plot::Sheet;
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::message::Reply;
use crate::tui::notation::with_class;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, below, styled};

#[derive(Hash)]
pub struct RowFeatures;

impl Pane for RowFeatures {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(known) = place.app.results.get::<Explanation>() else { return place.waiting(painter, "Row", "") };
        let prepared = &known.step_view.prepared;
        let train = &prepared.problem.train;
        let title =
            &format!("{} of {}", if known.shares.is_some() { "Letters" } else { "φ(x)" }, train.dataset.row_noun());
        let name =
            text::abridged(&train.id(known.index), usize::from(place.area.width).saturating_sub(title.len() + 10));
        let within = place.padded_frame(painter, title, &with_class(&known.step_view, name, known.index));
        if known.shares.is_some() {
            let used = letters(painter, within, known, place.line);
            if known.feature_count == 0 {
                return;
            }
            let mut listed = styled![Strong "φ(x) ", Dim format!("{} not 0:  ", text::grouped(known.feature_count))];
            for (name, value) in &known.features {
                listed.extend(styled![Plain format!("{name}\u{a0}"), Dim format!("{}  ", text::short(*value))]);
            }
            painter.lines(below(within, used), &painter.theme.wrap(&listed, within.width));
        } else {
            signed_bars(painter, within, &known.features, place.line, explanation::SIGNS);
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        explanation::needs(app)
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let known = app.results.get::<Explanation>()?;
        let train = &known.step_view.prepared.problem.train;
        let title = format!("Largest features of {} {}", train.dataset.row_noun(), train.id(known.index));
        let sheet = bars_sheet(&title, "value, in the scaled units", &known.features);
        Some(Box::new(|| sheet))
    }

    /// Up and down choose the row, so these scroll.
    fn across(&self, app: &mut App, by: i8) -> Reply {
        self.set_line(app, self.line(app).saturating_add_signed(by.into()))
    }

    fn scroll(&self, app: &mut App, by: isize) -> Reply {
        selection::move_by(app, by)
    }
}

/// Writes the selected sequence from line `first`, each letter by its share of the score. Returns the rows used.
fn letters(painter: &mut Painter, area: Rect, known: &Explanation, first: usize) -> u16 {
    let (Some((shares, bias)), Some(sequences)) = (&known.shares, known.step_view.prepared.problem.train.x.sequences())
    else {
        return 0;
    };
    let width = usize::from(area.width.max(1));
    let strongest = shares.iter().fold(f64::MIN_POSITIVE, |most, share| most.max(share.abs()));
    let lines = shares.len().div_ceil(width);
    let skipped = first.min(lines.saturating_sub(area.height.into())) * width;
    for (at, (&code, share)) in area.positions().zip(sequences.get(known.index).iter().zip(shares).skip(skipped)) {
        let letter = sequences.alphabet.letter(code);
        weighted_letter(painter, at, letter, share / strongest, letter);
    }
    let sum: f64 = shares.iter().sum();
    let classes = &known.step_view.prepared.problem.classes;
    let whose = if classes.are_many() {
        format!("{} against the rest: ", classes.short_name(known.class, 12))
    } else {
        String::new()
    };
    let sums = format!("{whose}letters {} + b {} = ", text::significant(sum, 3), text::significant(*bias, 3));
    let total = styled![Strong text::significant(sum + bias, 3)];
    let in_full = [styled![Dim sums], total.clone()].concat();
    let fits = painter.theme.width(&in_full) + 2 <= width;
    painter.footnote(area, &if fits { in_full } else { [styled![Dim "score "], total].concat() }, Align::Right);
    lines.min(area.height.into()) as u16
}
