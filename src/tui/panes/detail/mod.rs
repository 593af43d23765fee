//! One row in full: its figures, its α over time, its score taken apart, its neighbours and its values.

mod many;

use ratatui::layout::Rect;

use super::shared::selection;
use super::{Pane, Place, RankedHint};
use crate::analysis::{Detail, Field};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::Rank;
use crate::tui::message::{DONE, Reply};
use crate::tui::notation::{fixed, row_name};
use crate::tui::state::{App, Identified};
use crate::tui::widgets::{Painter, StyledLine, TextRole, chart, styled};

/// From this width on, the text is in two columns.
const WIDE: u16 = 64;

#[derive(Hash)]
pub struct RowDetail;

impl Pane for RowDetail {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(detail) = place.app.results.get::<Detail>() else {
            let has_no_row = place.app.figures(0).is_some() && selection::row(place.app).is_none();
            let why = if has_no_row { "No row is selected." } else { "Shown once this step's scores are known." };
            return place.waiting(painter, "Detail", why);
        };
        let problem = &detail.step_view.prepared.problem;
        let class = problem.train.class[detail.index];
        let kind = detail.step_view.kind(detail.index).name();
        let remark = styled![(TextRole::of_class(class)) problem.classes.name(class), Dim format!(" {kind}")];
        let within = place.padded_frame(
            painter,
            &format!("{} {}", text::capitalised(problem.train.dataset.row_noun()), problem.train.id(detail.index)),
            &remark,
        );
        let own = |width| match problem.classes.are_many() {
            true => many::lines(detail, width),
            false => [figures(detail), course(place.app, detail, width).unwrap_or_default(), parts(detail)].concat(),
        };
        if within.width >= WIDE {
            let left = Rect { width: within.width / 2 - 1, ..within };
            let right = Rect { x: left.right() + 2, width: within.width - left.width - 2, ..within };
            painter.paragraphs(left, &own(left.width), place.line);
            painter.paragraphs(right, &surroundings(detail), place.line);
        } else {
            painter.paragraphs(within, &[own(within.width), surroundings(detail)].concat(), place.line);
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        selection::need_ranking(app).into_iter().chain(need_detail(app)).collect()
    }

    fn watched_row(&self, app: &App) -> Option<u32> {
        selection::row(app)
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[(Rank::First, ("Esc", "close"))]
    }

    fn enter(&self, app: &mut App) -> Reply {
        toggle(app, false)
    }
}

/// Opens the selected row's detail, or closes it. The focus goes to the list, unless that would hide the detail.
pub fn toggle(app: &mut App, needs_focus: bool) -> Reply {
    selection::select(app, selection::row(app));
    app.shows_detail = !app.shows_detail;
    app.zoomed = false;
    app.focus = (app.shows_detail && needs_focus).then(|| RowDetail.id());
    DONE
}

fn need_detail(app: &App) -> Option<Need> {
    let step_view = app.step_view()?.clone();
    let figures = app.figures(0)?.clone();
    let index = selection::index(app)?;
    Some(Need::of_step(app.prepared()?, (app.step_key(), index), move || Some(Detail::new(step_view, figures, index))))
}

/// The row's numbers, two to a line.
fn figures(detail: &Detail) -> Vec<StyledLine> {
    let is_told_elsewhere = |field: &Field| matches!(field, Field::Id | Field::Class | Field::Kind | Field::Score);
    let figure = |field: &Field| {
        let value = fixed(field.value(&detail.step_view, Some(&detail.figures), detail.index)?);
        Some(styled![Dim format!("{} ", field.title()), Strong format!("{value}  ")])
    };
    let fields = Field::of(&detail.step_view.prepared.plan).iter().filter(|field| !is_told_elsewhere(field));
    let figures: Vec<StyledLine> = fields.filter_map(figure).collect();
    figures.chunks(2).map(<[StyledLine]>::concat).collect()
}

/// The row's α over the steps, as a line of bars.
fn course(app: &App, detail: &Detail, width: u16) -> Option<Vec<StyledLine>> {
    let step = detail.step_view.step;
    let now = detail.step_view.duals().filter(|_| step > 0)?.alpha[detail.index];
    let (since, moves) = &app.snapshot.as_ref()?.watched;
    let since = step.min(*since);
    // At any step, α is what the next move started from.
    let alpha_at = |step: u64| moves.get(moves.partition_point(|moved| moved.0 <= step)).map_or(now, |next| next.1[0]);
    let width = u64::from(width);
    let course: Vec<f64> = (1..=width).map(|column| alpha_at(since + column * (step - since) / width)).collect();
    let tallest = course.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let bar = |alpha: f64| {
        let text_role = if alpha > 0.0 { TextRole::Accent } else { TextRole::Dim };
        (text_role, chart::level((alpha / tallest).max(1e-9)).to_owned())
    };
    let caption = styled![Dim format!("α since step {since}: {}", text::counted(moves.len(), "move"))];
    Some(vec![caption, course.into_iter().map(bar).collect()])
}

fn parts(detail: &Detail) -> Vec<StyledLine> {
    let is_svm = detail.step_view.duals().is_some();
    let noun = detail.step_view.prepared.problem.train.dataset.row_noun();
    let signed = |value: f64, what: String| styled![(TextRole::of_sign(value >= 0.0)) format!("{:>9} ", fixed(value)), Plain what];
    let score = detail.figures.train.scores[detail.index];
    let mut lines = vec![
        styled![Strong format!("f(x) = {}", fixed(score)), Dim if is_svm { " = Σ α·y·K + b" } else { " = Σ w·x + b" }],
    ];
    lines.extend(
        detail
            .terms
            .iter()
            .map(|(name, value)| signed(*value, if is_svm { format!("{noun} {name}") } else { name.clone() })),
    );
    lines.extend(
        (detail.others > 0).then(|| signed(detail.rest, format!("the other {}", text::grouped(detail.others)))),
    );
    lines.push(signed(detail.figures.model.bias(), "b".into()));
    lines
}

fn surroundings(detail: &Detail) -> Vec<StyledLine> {
    let step_view = &detail.step_view;
    let train = &detail.step_view.prepared.problem.train;
    let mut lines = vec![styled![Strong "Values"]];
    let cells = train.dataset.cells(train.rows[detail.index] as usize, 200);
    let value = |(name, value): &(String, String)| styled![Dim format!("{name} "), Plain value];
    let (first, rest) = cells.split_at(cells.len().min(6));
    lines.extend(first.iter().map(value));
    lines.push(styled![Strong "Nearest in feature space"]);
    let neighbour = |&(other, value): &(usize, f64)| {
        [
            styled![Dim "K ", Plain format!("{:8}", fixed(value))],
            row_name(step_view, other),
            styled![Dim format!(" {}", step_view.kind(other).name())],
        ]
        .concat()
    };
    lines.extend(detail.nearest.iter().map(neighbour));
    lines.extend((!rest.is_empty()).then(|| styled![Strong "More values"]));
    lines.extend(rest.iter().map(value));
    lines
}
