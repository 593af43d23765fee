//! A derivation, line by line. The selected line gives its reason, and so does every line where there is room.

use std::ops::Range;

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Margin, Rect};

use super::shared::derivation::{self, Walk};
use super::{Key, Pane, Place, RankedHint, Table, picture};
use crate::analysis::{Chain, Line, NEXT_STEP, WeightNames};
use crate::error::Error;
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::notation::encoding_name;
use crate::tui::requests::run::no_data;
use crate::tui::state::{App, Identified, Picker, Purpose, Question, View};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, Theme, below, inside, styled};

const NAME_WIDTH: usize = 13;
const DIGITS: usize = 8;

/// How far a reason is set in.
const INDENT: &str = "   ";

#[derive(Hash)]
pub struct Derivation;

/// The chain as rows of the screen.
struct Page {
    definitions: Vec<StyledLine>,
    rows: Vec<StyledLine>,
    /// The rows of each line.
    spans: Vec<Range<usize>>,
    visible: Range<usize>,
}

impl Pane for Derivation {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(chain) = place.app.results.get::<Chain>() else {
            return place.waiting(painter, "Derivation", "Shown once this step's scores are known.");
        };
        let remark = match &chain.step_view {
            old if old.step != place.step_view.step && place.app.is_running() => format!("at step {}", old.step),
            of_svm if of_svm.is_svm() => "of the SVM".into(),
            of_many if of_many.has_many_classes() => "of softmax".into(),
            of_logistic => format!("labels {}", encoding_name(of_logistic.prepared.plan.encoding)),
        };
        let within = place.padded_frame(painter, "Derivation", &styled![Dim remark]);
        let page = Page::new(painter.theme, chain, place.line, within);
        painter.lines(within, &page.definitions);
        painter.lines(below(within, page.definitions.len() as u16), &page.rows[page.visible.clone()]);
        let more = if page.visible.end < page.rows.len() { "▼ " } else { "" };
        let position = format!("{more}line {} of {}", place.line + 1, page.spans.len());
        painter.footnote(within, &styled![Dim position], Align::Right);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        derivation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let chain = app.results.get::<Chain>()?.clone();
        Some(Table::with_heading("the derivation", move || chain.table()))
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        if app.has_many_classes() {
            if app.is_svm() { vec!["pairs", "dual", "support"] } else { vec!["softmax", "nll", "gradient", "trace"] }
        } else if app.is_svm() {
            vec!["margin", "slack", "lagrangian", "alpha", "dual", "features"]
        } else {
            vec!["nll", "sigmoid", "differential", "trace", "gradient", "hessian", "newton"]
        }
    }

    fn hints(&self, app: &App) -> &'static [RankedHint] {
        const LINE: RankedHint = (Rank::First, ("↑↓", "line"));
        if app.step_view().is_some_and(|step_view| step_view.weights().is_some()) {
            &[LINE, (Rank::Second, ("X", "direction"))]
        } else {
            &[LINE]
        }
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Derive, toggle), (PaneAction::ChooseDirection, offer_directions)]
    }

    /// While it has the focus, what goes across is its direction.
    fn takes(&self, action: PaneAction) -> PaneAction {
        if action == PaneAction::ChooseAxis(0) { PaneAction::ChooseDirection } else { action }
    }

    fn answer(&self, app: &mut App, question: Question, text: &str) -> Option<Reply> {
        (question == Question::Direction).then(|| derive_along(app, text))
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        let Some(chain) = app.results.get::<Chain>().filter(|_| event.kind == MouseEventKind::Down(MouseButton::Left))
        else {
            return DONE;
        };
        let within = inside(area).inner(Margin::new(1, 0));
        let page = Page::new(app.theme(), chain, self.line(app), within);
        let offset = usize::from(event.row).checked_sub(usize::from(within.y) + page.definitions.len());
        let clicked =
            offset.and_then(|offset| page.spans.iter().position(|span| span.contains(&(page.visible.start + offset))));
        clicked.map_or(DONE, |line| self.set_line(app, line))
    }

    fn wheel(&self, app: &mut App, by: i8) -> Reply {
        self.scroll(app, by.into())
    }

    fn line_count(&self, app: &App) -> usize {
        derivation::line_count(app)
    }

    fn line(&self, app: &App) -> usize {
        derivation::place(app)
    }

    /// A new line brings its own picture back.
    fn set_line(&self, app: &mut App, line: usize) -> Reply {
        derivation::select(app, line);
        picture::choose(app, None);
        DONE
    }
}

fn open(app: &mut App) -> Reply {
    app.go_to(View::Formula);
    app.shows_detail = true;
    app.focus = Some(Derivation.id());
    DONE
}

fn toggle(app: &mut App) -> Reply {
    if app.view == View::Formula && std::mem::take(&mut app.shows_detail) { DONE } else { open(app) }
}

fn names_of_weights(app: &App) -> Result<WeightNames<'_>, Error> {
    let step_view = app.step_view().ok_or_else(no_data)?;
    let weights = step_view
        .weights()
        .ok_or_else(|| Error::usage("only two-class logistic regression has a direction to choose."))?;
    Ok(WeightNames::of(step_view, &weights.objective))
}

fn offer_directions(app: &mut App) -> Reply {
    let choices = [NEXT_STEP.into()].into_iter().chain(names_of_weights(app)?.all()).map(|name| (name, String::new()));
    app.dialog =
        Some(Picker::dialog("Differentiate along which direction?", Purpose::Pane(Question::Direction), choices));
    DONE
}

/// With no name, the direction stays as it is.
fn derive_along(app: &mut App, name: &str) -> Reply {
    if !name.is_empty() {
        let names = names_of_weights(app)?;
        let direction = names.place_of(name).map(|place| names.name(place));
        if direction.is_none() && ![NEXT_STEP, "step"].contains(&name) {
            let nearest = text::suggestion(name, names.all().iter().map(String::as_str));
            let quoted = text::quoted(name);
            return Err(Error::usage(format!("there is no feature {quoted}.{nearest} Name a feature, bias or step.")));
        }
        app.kept.change(|walk: &mut Walk| walk.direction = direction);
    }
    if app.area_of(Derivation.id()).is_some() && !name.is_empty() { DONE } else { open(app) }
}

impl Page {
    fn new(theme: Theme, chain: &Chain, selected: usize, within: Rect) -> Self {
        let definitions = theme.wrap(&styled![Dim chain.definitions], within.width);
        let height = usize::from(within.height).saturating_sub(definitions.len());
        let lay_out = |reach: usize| rows(theme, chain, selected, reach, within.width);
        // As many of the selected line's neighbours give their reasons as there is room for.
        let roomiest = (1..chain.lines().count()).rev().map(lay_out).find(|(rows, _)| rows.len() <= height);
        let (rows, spans) = roomiest.unwrap_or_else(|| lay_out(0));
        let span = spans.get(selected).cloned().unwrap_or_default();
        let centred = span.start.saturating_sub(height.saturating_sub(span.len()) / 2);
        let first = centred.min(rows.len().saturating_sub(height));
        Self { definitions, visible: first..rows.len().min(first + height), rows, spans }
    }
}

/// The rows, and those of each line. Lines up to `reach` away from the selected one are written out.
fn rows(
    theme: Theme,
    chain: &Chain,
    selected: usize,
    reach: usize,
    width: u16,
) -> (Vec<StyledLine>, Vec<Range<usize>>) {
    let mut rows = Vec::new();
    let mut spans = Vec::new();
    for section in &chain.sections {
        rows.push(styled![Strong section.title]);
        for (place, line) in section.lines.iter().enumerate() {
            let start = rows.len();
            let is_selected = spans.len() == selected;
            rows.extend(statement(theme, line, is_selected, section.is_equal && place > 0, width));
            if spans.len().abs_diff(selected) <= reach {
                let paragraphs = explanation(line, is_selected).into_iter();
                let wrapped =
                    paragraphs.flat_map(|paragraph| theme.wrap(&paragraph, width.saturating_sub(INDENT.len() as u16)));
                rows.extend(wrapped.map(|row| [styled![Plain INDENT], row].concat()));
            }
            spans.push(start..rows.len());
        }
    }
    (rows, spans)
}

/// The name, the formula and the value in three columns. A long formula goes on below, and its value comes at its end.
fn statement(theme: Theme, line: &Line, is_selected: bool, is_equal: bool, width: u16) -> Vec<StyledLine> {
    let padding = |used: &StyledLine, to: usize| styled![Plain " ".repeat(to.saturating_sub(theme.width(used)))];
    let name = if is_selected { styled![Key "▸", Selected line.name] } else { styled![Plain " ", Dim line.name] };
    let number = match line.value {
        Some(value) if value.is_nan() => "NaN".into(),
        Some(value) if line.is_count => text::exact(value),
        Some(value) => text::significant(value, DIGITS),
        None => "n/a".into(),
    };
    let is_off = line.caveat.is_some() && line.value.is_some();
    let value = if is_off { styled![Second format!("! {number}")] } else { styled![Strong number] };
    let value_of = if line.value_of.is_empty() { String::new() } else { format!("{} = ", line.value_of) };
    let value = [styled![Dim value_of], value].concat();
    let after_name = usize::from(width).saturating_sub(1 + NAME_WIDTH);
    let room = after_name.saturating_sub(theme.width(&value) + 2).max(12);
    let sign = if is_equal && !line.formula.contains(" = ") { "= " } else { "" };
    let formula = theme.wrap(
        &styled![Dim sign, (if is_selected { TextRole::Key } else { TextRole::Accent }) line.formula],
        room as u16,
    );
    let last = formula.len() - 1;
    let row = |(place, part): (usize, StyledLine)| {
        let lead = if place == 0 { name.clone() } else { StyledLine::new() };
        let end = if place == last { value.clone() } else { StyledLine::new() };
        let gap = padding(&[part.clone(), end.clone()].concat(), after_name);
        [lead.clone(), padding(&lead, 1 + NAME_WIDTH), part, gap, end].concat()
    };
    formula.into_iter().enumerate().map(row).collect()
}

fn explanation(line: &Line, is_selected: bool) -> Vec<StyledLine> {
    let mut paragraphs = vec![if is_selected { styled![Plain line.reason] } else { styled![Dim line.reason] }];
    if is_selected {
        paragraphs.extend(line.caveat.iter().map(|caveat| styled![Second "! ", Plain caveat]));
        let term = |(name, value): &(String, f64)| {
            let value = if line.is_count { text::exact(*value) } else { text::figure(*value) };
            let unbroken = format!("{name} = {value}").replace(' ', "\u{a0}");
            styled![Second unbroken, Plain "   "]
        };
        paragraphs.extend((!line.working.is_empty()).then(|| line.working.iter().flat_map(term).collect()));
    }
    paragraphs
}
