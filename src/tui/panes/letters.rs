//! What each letter of a sequence does to its score, and a place to change one and see.

use std::sync::Arc;

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::shared::explanation::{self, weighted_letter};
use super::shared::trial::{self, Subject, Trial};
use super::shared::{page, selection};
use super::{Key, Later, Pane, Place, RankedHint, Table};
use crate::analysis::sequence::{Effects, Scorer};
use crate::data::{Class, UNKNOWN};
use crate::error::Error;
use crate::numeric::{self, Threads};
use crate::plot::Sheet;
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::notation::{class_name, fixed};
use crate::tui::notice::worded;
use crate::tui::state::{App, Question, View};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, chart, styled};

/// Of a long sequence, the effects are worked out for the stretch around the cursor, which moves by so many letters.
const STRETCH: usize = 400;
/// The rows that are not bars or effects: the sequence, its numbers, and the cursor in words.
const OTHER_ROWS: u16 = 3;

#[derive(Hash)]
pub struct Letters;

struct Tried {
    subject: Subject,
    id: String,
    class: Class,
    /// The sequence as it is in the data.
    original: Vec<u8>,
    original_score: f64,
    effects: Effects,
}

fn tried(app: &App) -> Option<&Tried> {
    let known = app.results.success::<Tried>()?;
    (known.subject == trial::current(app)?.0).then_some(known)
}

fn cursor(app: &App, tried: &Tried) -> usize {
    let chosen = trial::current(app).and_then(|(_, trial)| trial.cursor);
    chosen.or_else(|| Some(tried.effects.strongest()?.0)).unwrap_or(0)
}

impl Pane for Letters {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(tried) = tried(place.app) else {
            let failure = place.app.results.failure::<Tried>();
            return place.waiting(
                painter,
                "Letters",
                &failure.map_or("working…".into(), |why| worded(why.diagnostic())),
            );
        };
        let Tried { subject, id, class, original, original_score, effects } = tried;
        let classes = &place.step_view.prepared.problem.classes;
        let title = format!(
            "{} {}",
            if subject.is_held_out { "Held-out" } else { "Training" },
            text::abridged(id, usize::from(place.area.width) / 3)
        );
        let is_stale = trial::current(place.app)
            .is_some_and(|(_, trial)| trial.changes.iter().any(|(&at, code)| effects.sequence.get(at) != Some(code)));
        let mut remark = styled![(TextRole::of_class(*class)) class_name(classes, *class, 22), Dim "  score "];
        if effects.sequence != *original {
            remark.extend(styled![Dim format!("{} → ", fixed(*original_score))]);
        }
        remark.extend(styled![Strong fixed(effects.score)]);
        let within = place.padded_frame(painter, &title, &remark);
        let [negative, positive] =
            explanation::sides_of(classes, explanation::class(place.app)).map(|name| text::abridged(name, 20));
        let legend = styled![Dim "a change towards  ", Positive format!("CAPITAL: {positive}"), Negative format!("  small: {negative}")];
        painter.footnote(within, &legend, Align::Right);
        if within.height > OTHER_ROWS && within.width > 2 && !effects.sequence.is_empty() {
            let at = cursor(place.app, tried);
            columns(painter, Rect { height: within.height - 1, ..within }, tried, at);
            let is_known = !is_stale && effects.positions.contains(&at);
            painter.line(
                within,
                within.height - 1,
                &if is_known { in_words(tried, at, within.width) } else { styled![Dim "working…"] },
            );
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let of_trial = || {
            let prepared = app.prepared()?.clone();
            let figures = app.figures(0)?.clone();
            let (subject, Trial { changes, cursor, .. }) = trial::current(app)?;
            let class = explanation::class(app);
            let first = (cursor.unwrap_or(0) / STRETCH).saturating_sub(1) * STRETCH;
            let key = (app.step_key(), subject, changes.clone(), first, class);
            let work = move || {
                let (part, index) = subject.find(&prepared)?;
                let original = part.x.sequences()?.get(index);
                let changed: Vec<u8> =
                    (0..).zip(original).map(|(at, code)| *changes.get(&at).unwrap_or(code)).collect();
                let scorer = Scorer::new(&figures.model, Some(class), Threads::new(prepared.plan.threads));
                Some(scorer.and_then(|scorer| {
                    Ok(Tried {
                        subject,
                        id: part.id(index),
                        class: part.class[index],
                        original: original.to_vec(),
                        original_score: scorer.scores([original])?[0],
                        effects: Effects::of_each(&scorer, &[&changed], first..first + 3 * STRETCH)?.remove(0),
                    })
                }))
            };
            Some(Need::of_step(app.prepared()?, key, work))
        };
        selection::need_ranking(app).into_iter().chain(of_trial()).collect()
    }

    fn table(&self, app: &App) -> Option<Table> {
        let Tried { id, effects, .. } = tried(app)?;
        let id = id.clone();
        let sequence = effects.sequence.clone();
        let figures = app.figures(0)?.clone();
        let class = explanation::class(app);
        let threads = Threads::new(app.prepared()?.plan.threads);
        // The pane has only the stretch around the cursor.
        Some(Table::attempted("the letters' effects", &Effects::HEADING, move || {
            let scorer = Scorer::new(&figures.model, Some(class), threads)?;
            let whole = Effects::of_each(&scorer, &[&sequence], 0..sequence.len())?.remove(0);
            Ok(whole.lines(&id).map(Vec::from).collect())
        }))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let Tried { id, effects, .. } = tried(app)?;
        let mut title = format!("Letters of {id}");
        if effects.positions.len() < effects.sequence.len() {
            title += &format!(", {} to {}", effects.positions.start + 1, effects.positions.end);
        }
        let sheet = effects.sheet(title);
        Some(Box::new(|| sheet))
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[
            (Rank::First, ("←→", "position")),
            (Rank::First, ("↑↓", "letter")),
            (Rank::First, ("PgDn", "sequence")),
            (Rank::Second, ("Esc", "restore")),
            (Rank::Second, ("s", "weights")),
        ]
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Mutate, |app| trial::open(app, None)), (PaneAction::Sort, page::turn)]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        move_cursor(app, by.into())
    }

    fn end(&self, app: &mut App, end: i8) -> Reply {
        move_cursor(app, isize::from(end) * isize::MAX)
    }

    fn wheel(&self, app: &mut App, by: i8) -> Reply {
        move_cursor(app, 10 * isize::from(by))
    }

    fn down(&self, app: &mut App, by: i8) -> Reply {
        let Some((tried, (_, trial))) = tried(app).zip(trial::current(app)) else { return DONE };
        let at = cursor(app, tried);
        let Some(&now) = trial.changes.get(&at).or(tried.original.get(at)) else { return DONE };
        let letters = tried.effects.alphabet.letters().len() as i16;
        let next = if now == UNKNOWN { 0 } else { (i16::from(now) + i16::from(by)).rem_euclid(letters) };
        change(app, at, next as u8)
    }

    /// Goes through the training rows as the Vectors view lists them, or the held-out rows in file order.
    fn page(&self, app: &mut App, by: i8) -> Reply {
        let Some(((subject, _), prepared)) = trial::current(app).zip(app.prepared().map(Arc::clone)) else {
            return DONE;
        };
        let Some((part, index)) = subject.find(&prepared).filter(|_| subject.is_held_out) else {
            selection::select(app, Some(subject.row));
            selection::move_by(app, by.into())?;
            app.kept.set(Trial::default());
            return DONE;
        };
        let row = part.rows[index.saturating_add_signed(by.into()).min(part.len() - 1)];
        app.kept.set(Trial { subject: Some(Subject { row, ..subject }), ..Trial::default() });
        DONE
    }

    fn back_out(&self, app: &mut App) -> bool {
        let is_shown = app.view == View::Weights && page::Page::shown(app) == page::Page::Motifs;
        is_shown && app.kept.change(|trial: &mut Trial| !std::mem::take(&mut trial.changes).is_empty())
    }

    fn answer(&self, app: &mut App, question: Question, typed: &str) -> Option<Reply> {
        (question == Question::Mutate)
            .then(|| if typed.is_empty() { trial::open(app, None) } else { change_as_typed(app, typed) })
    }
}

fn move_cursor(app: &mut App, by: isize) -> Reply {
    if let Some((tried, (_, trial))) = tried(app).zip(trial::current(app)) {
        let to = cursor(app, tried).saturating_add_signed(by).min(tried.original.len().saturating_sub(1));
        app.kept.set(Trial { cursor: Some(to), ..trial });
    }
    DONE
}

fn change(app: &mut App, position: usize, to: u8) -> Reply {
    if let Some((_, mut trial)) = trial::current(app) {
        trial.changes.insert(position, to);
        app.kept.set(Trial { cursor: Some(position), ..trial });
    }
    DONE
}

/// Such as `17 G`.
fn change_as_typed(app: &mut App, typed: &str) -> Reply {
    page::Page::Motifs.show(app)?;
    let found = trial::current(app).zip(app.prepared()).and_then(|((subject, _), prepared)| subject.find(prepared));
    let Some((sequences, index)) = found.and_then(|(part, index)| Some((part.x.sequences()?, index))) else {
        return DONE;
    };
    let length = sequences.get(index).len();
    let parsed = typed.split_once(' ').and_then(|(position, letter)| {
        let position = position.parse::<usize>().ok().filter(|position| (1..=length).contains(position))?;
        let [code] = sequences.alphabet.encode(letter.trim().as_bytes())[..] else { return None };
        (code != UNKNOWN).then_some((position - 1, code))
    });
    let (position, code) = parsed.ok_or_else(|| {
        Error::usage(format!("give a position from 1 to {length} and a letter, such as :mutate 1 G."))
    })?;
    change(app, position, code)
}

/// Bars of each letter's worth where there is room, the sequence, the effect of each other letter, and numbers.
fn columns(painter: &mut Painter, area: Rect, Tried { original, effects, .. }: &Tried, cursor: usize) {
    let letters = effects.alphabet.letters().len();
    let rows = letters.min(usize::from(area.height - 2));
    let bars = Rect { x: area.x + 2, width: area.width - 2, height: area.height - 2 - rows as u16, ..area };
    let room = usize::from(bars.width);
    let first = cursor.saturating_sub(room / 2).min(effects.sequence.len().saturating_sub(room));
    let strongest = effects.deltas.fold(f64::MIN_POSITIVE, |most, delta| most.max(delta.abs()));
    let tallest =
        effects.positions.clone().fold(f64::MIN_POSITIVE, |most, position| most.max(effects.worth(position).abs()));
    for (y, code) in (bars.bottom() + 1..).zip(0..letters as u8).filter(|_| rows == letters) {
        painter.sign(Position::new(area.x, y), &effects.alphabet.letter(code).to_string(), TextRole::Dim);
    }

    for (x, position) in (0..bars.width).zip(first..effects.sequence.len()) {
        let worth = effects.worth(position);
        chart::column(painter, bars, x, worth.abs() / tallest, TextRole::of_sign(worth > 0.0));
        let own = effects.sequence[position];
        let cell = Rect::new(bars.x + x, bars.bottom(), 1, 1);
        let role = if own == original[position] { TextRole::Plain } else { TextRole::Warning };
        painter.sign(cell.as_position(), &effects.alphabet.letter(own).to_string(), role);
        if own != original[position] {
            painter.emphasise(cell, Modifier::UNDERLINED | Modifier::BOLD);
        }
        // With too few rows for every letter, each position lists its strongest.
        let all = 0..letters as u8;
        let listed = if rows == letters {
            all.collect()
        } else {
            numeric::largest(all, rows, |&code| effects.delta(position, code).abs())
        };
        for (y, code) in (cell.bottom()..).zip(listed).filter(|&(_, code)| code != own) {
            let share = effects.delta(position, code) / strongest;
            weighted_letter(painter, Position::new(cell.x, y), effects.alphabet.letter(code), share, '·');
        }

        let number = (position + 1).to_string();
        let below = Rect { x: cell.x, y: area.bottom() - 1, width: number.len() as u16, height: 1 };
        let is_clear = cursor < position || cursor > position + number.len();
        if position == cursor {
            painter.emphasise(cell, Modifier::REVERSED);
            painter.sign(below.as_position(), "▲", TextRole::Key);
        } else if (position + 1) % 10 == 0 && is_clear && below.right() <= area.right() {
            painter.line(below, 0, &styled![Dim number]);
        }
    }
}

/// The letter at the cursor, and as many of the others as fit, those that do most first.
fn in_words(Tried { original, effects, .. }: &Tried, cursor: usize, width: u16) -> StyledLine {
    /// What one other letter takes, and what comes before them.
    const EACH: usize = 12;
    const LEAD: usize = 26;
    let letter = |code| effects.alphabet.letter(code);
    let Some((&own, &was)) = effects.sequence.get(cursor).zip(original.get(cursor)) else { return StyledLine::new() };
    let was = if was == own { String::new() } else { format!(" (was {})", letter(was)) };
    let mut words = styled![Strong format!("{} at {}", letter(own), cursor + 1), Dim was, Dim ".  To"];
    let others = (0..effects.alphabet.letters().len() as u8).filter(|&code| code != own);
    let room = usize::from(width).saturating_sub(LEAD).max(EACH) / EACH;
    for code in numeric::largest(others, room, |&code| effects.delta(cursor, code).abs()) {
        let delta = effects.delta(cursor, code);
        let sign = if delta > 0.0 { "+" } else { "" };
        words.extend(styled![Plain format!("  {} ", letter(code)), (TextRole::of_sign(delta > 0.0)) format!("{sign}{}", fixed(delta))]);
    }
    words
}
