//! The model's motifs, as logos.

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::shared::{explanation, page};
use super::{Key, Later, Pane, Place, RankedHint, Table};
use crate::analysis::sequence::{Motif, Scorer, letter_colour, logos};
use crate::data::Alphabet;
use crate::error::Result;
use crate::numeric::Threads;
use crate::plot::Sheet;
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::PaneAction;
use crate::tui::message::Reply;
use crate::tui::notice::worded;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, below, styled};

const MOST: usize = 8;
/// The rows of a logo with its heading, at the least, before another goes under it.
const LEAST_HEIGHT: u16 = 12;
/// The cells between two logos, and the least that one takes, for its heading.
const GAP: u16 = 4;
const LEAST_WIDTH: u16 = 30;

#[derive(Hash)]
pub struct Logos;

struct Gathered {
    motifs: Vec<Motif>,
    alphabet: Alphabet,
    /// The class that they speak for.
    class: String,
}

fn gathered(app: &App) -> Option<&Gathered> {
    app.results.success()
}

impl Pane for Logos {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Gathered { motifs, alphabet, class } =
            match place.app.results.get::<Result<Gathered>>().map(|known| &**known) {
                None => return place.waiting(painter, "Motifs", "working…"),
                Some(Err(why)) => return place.waiting(painter, "Motifs", &worded(why.diagnostic())),
                Some(Ok(gathered)) if gathered.motifs.is_empty() => {
                    return place.waiting(
                        painter,
                        "Motifs",
                        "No word has any weight yet. f finishes the fit, and n takes a step.",
                    );
                }
                Some(Ok(gathered)) => gathered,
            };
        let title = format!("Motifs of {}", text::abridged(class, 24));
        let within = place.padded_frame(
            painter,
            &title,
            &styled![Dim format!("height: 0 to {:.1} bits", motifs[0].most_bits())],
        );
        // Logos that all fit side by side take the whole height, and wider letters.
        let side_by_side = |letter_width: u16| {
            let width = |motif: &Motif| (letter_width * motif.probabilities.nrows() as u16).max(LEAST_WIDTH) + GAP;
            motifs[place.line.min(motifs.len())..].iter().map(width).sum::<u16>() <= within.width + GAP
        };
        let roomy = [5, 3].into_iter().find(|&width| side_by_side(width) && within.height >= 4 * width);
        let bands = if roomy.is_some() { 1 } else { (within.height / LEAST_HEIGHT).max(1) };
        let height = (within.height + 1) / bands - 1;
        let letter_width = roomy.unwrap_or(if within.width >= 120 { 3 } else { 2 });

        let mut left = motifs.iter().zip(1..).skip(place.line).peekable();
        let mut last = place.line;
        for y in (0..bands).map(|band| within.y + band * (height + 1)) {
            let mut x = within.x;
            while let Some(&(motif, number)) = left.peek() {
                let positions = motif.probabilities.nrows() as u16;
                let letter_width = letter_width.min(within.width / positions).max(1);
                let width = (letter_width * positions).max(LEAST_WIDTH).min(within.width);
                if x + width > within.right() {
                    break;
                }
                let area = Rect { x, y, width, height };
                painter.line(area, 0, &styled![Strong format!("{number}  "), Dim motif.about()]);
                logo(painter, below(area, 1), motif, *alphabet, letter_width);
                x += width + GAP;
                last = number;
                left.next();
            }
        }
        painter.footnote(
            within,
            &styled![Dim format!("{} to {last} of {}", place.line + 1, motifs.len())],
            Align::Left,
        );
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let Some((prepared, figures)) = app.prepared().zip(app.figures(0).cloned()) else { return Vec::new() };
        let class = explanation::class(app);
        let gather = move || {
            let scorer = Scorer::new(&figures.model, Some(class), Threads::ONE)?;
            Ok(Gathered {
                motifs: scorer.motifs(MOST)?,
                alphabet: scorer.alphabet,
                class: figures.model.classes.name(class).into(),
            })
        };
        vec![Need::of_step::<Result<Gathered>>(prepared, (app.step_key(), class), move || Some(gather()))]
    }

    fn table(&self, app: &App) -> Option<Table> {
        let Gathered { motifs, alphabet, .. } = gathered(app)?;
        let mut lines = Vec::new();
        for (number, motif) in (1..).zip(motifs) {
            for ((position, code), &p) in motif.probabilities.indexed_iter() {
                lines.push(vec![
                    format!("{number}"),
                    format!("{}", position + 1),
                    alphabet.letter(code as u8).into(),
                    text::exact(p),
                ]);
            }
        }
        Some(Table::new("the motifs", &["motif", "position", "letter", "probability"], lines))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let Gathered { motifs, alphabet, class } = gathered(app)?;
        let sheet = logos(motifs, *alphabet, class);
        Some(Box::new(|| sheet))
    }

    fn hints(&self, app: &App) -> &'static [RankedHint] {
        page::hints(app)
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Sort, page::turn)]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        explanation::next_class_or_step(app, by)
    }

    fn line_count(&self, app: &App) -> usize {
        gathered(app).map_or(0, |gathered| gathered.motifs.len())
    }
}

/// A letter has as many rows as its height rounds to.
fn logo(painter: &mut Painter, area: Rect, motif: &Motif, alphabet: Alphabet, letter_width: u16) {
    let bits_in_a_row = motif.most_bits() / f64::from(area.height);
    for position in 0..motif.probabilities.nrows().min((area.width / letter_width).into()) {
        let x = area.x + position as u16 * letter_width;
        let rows_of = |(code, height): (u8, f64)| std::iter::repeat_n(code, (height / bits_in_a_row).round() as usize);
        for (code, y) in motif.stack(position).into_iter().flat_map(rows_of).zip((area.y..area.bottom()).rev()) {
            let letter = alphabet.letter(code);
            for cell in 0..letter_width {
                let sign = if cell == (letter_width - 1) / 2 { letter } else { ' ' };
                painter.sign(Position::new(x + cell, y), &sign.to_string(), letter_colour(alphabet, letter).into());
            }
            painter.emphasise(Rect::new(x, y, letter_width, 1), Modifier::REVERSED);
        }
    }
}
