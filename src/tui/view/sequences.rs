//! Weights along a sequence: by position, by letter and position, and letter by letter in one row.

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::Place;
use crate::analysis::Explanation;
use crate::numeric;
use crate::text;
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, chart, styled};

/// Writes a letter as strongly as `share`, from −1 to 1, says: in reverse, in colour, or faintly.
/// One that counts against the positive class is in lower case, so that the sign shows without colour too.
fn weighted_letter(painter: &mut Painter, at: Position, letter: char, share: f64, faint: char) {
    let letter = if share < 0.0 { letter.to_ascii_lowercase() } else { letter };
    if share.abs() < 0.15 {
        return painter.sign(at, &faint.to_string(), TextRole::Dim);
    }
    painter.sign(at, &letter.to_string(), TextRole::of_class(share > 0.0));
    if share.abs() >= 0.6 {
        painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::REVERSED | Modifier::BOLD);
    }
}

pub fn positions(painter: &mut Painter, place: &Place) {
    let known = place.app.results.explanation.get();
    let profile = known.and_then(|known| {
        Some((known.profile.as_ref()?, known.step_view.prepared.problem.train.x.sequences()?.alphabet))
    });
    let Some((profile, alphabet)) = profile else {
        return place.prose(painter, "Positions", &StyledLine::new(), &[styled![Dim "working…"]]);
    };
    let length = profile.effects.len();
    let letters = alphabet.letters().len() as u16;
    let best = |position: usize| {
        numeric::largest(0..letters as u8, 1, |&code| profile.effects[position][usize::from(code)])[0]
    };
    let mut top =
        numeric::largest((0..length).filter(|&position| profile.importance(position) > 0.0), 4, |&position| {
            profile.importance(position)
        });
    let named =
        top.iter().map(|&position| format!("{}@{}", alphabet.letter(best(position)), position + 1)).collect::<Vec<_>>();
    let within = place.padded_frame(
        painter,
        "Importance by position",
        &if top.is_empty() { StyledLine::new() } else { styled![Dim "most: ", Strong named.join(" ")] },
    );
    if within.width < 6 || within.height < 3 || length == 0 {
        return;
    }
    let room = usize::from(within.width - 2);
    let cell = (room / length).clamp(1, 3);
    // A long sequence opens on its most important position, until the user scrolls.
    top.truncate(1);
    let centred = top.first().map_or(0, |position| position.saturating_sub(room / 2));
    let has_scrolled = place.app.lines.iter().any(|line| line.0 == place.pane);
    let first =
        (if has_scrolled { place.app.line(place.pane) } else { centred }).min(length.saturating_sub(room / cell));
    let map_height = letters.min(within.height - 2);
    let bars = Rect { x: within.x + 2, width: within.width - 2, height: within.height - map_height - 1, ..within };
    let tallest = (0..length).map(|position| profile.importance(position)).fold(f64::MIN_POSITIVE, f64::max);
    let strongest = profile.effects.iter().flatten().fold(f64::MIN_POSITIVE, |most, effect| most.max(effect.abs()));
    let is_whole_map = map_height == letters;
    (0..letters).filter(|_| is_whole_map).for_each(|code| {
        painter.sign(
            Position::new(within.x, bars.bottom() + code),
            &alphabet.letter(code as u8).to_string(),
            TextRole::Dim,
        )
    });
    for (column, position) in (first..length).take(room / cell).enumerate() {
        let x = (column * cell) as u16;
        let effects = &profile.effects[position];
        chart::column(painter, bars, x, profile.importance(position) / tallest, TextRole::Accent);
        // With too few rows for every letter, each position lists its strongest.
        let codes = if is_whole_map {
            (0..effects.len()).collect()
        } else {
            numeric::largest(0..effects.len(), map_height.into(), |&code| effects[code].abs())
        };
        for (row, code) in (0..).zip(codes) {
            weighted_letter(
                painter,
                Position::new(bars.x + x, bars.bottom() + row),
                alphabet.letter(code as u8),
                effects[code] / strongest,
                '·',
            );
        }
        let number = (position + 1).to_string();
        if ((position + 1) % (if cell > 1 { 5 } else { 10 }) == 0 || position == 0)
            && x + number.len() as u16 <= bars.width
        {
            painter.line(
                Rect { x: bars.x + x, width: number.len() as u16, ..within },
                within.height - 1,
                &styled![Dim number],
            );
        }
    }
    let classes = &place.step_view.prepared.problem.classes;
    let scroll = if room / cell < length { "←→ scroll  " } else { "" };
    painter.footnote(within, &styled![Dim scroll, Positive format!("CAPITAL: {}", classes.positive), Negative format!("  small: {}", classes.negative)], Align::Right);
}

/// Writes the selected sequence from line `first`, each letter by its share of the score. Returns the rows used.
pub fn letters(painter: &mut Painter, area: Rect, known: &Explanation, first: usize) -> u16 {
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
    let sums = format!("letters {} + b {} = ", text::significant(sum, 3), text::significant(*bias, 3));
    painter.footnote(area, &styled![Dim sums, Strong text::significant(sum + bias, 3)], Align::Right);
    lines.min(area.height.into()) as u16
}
