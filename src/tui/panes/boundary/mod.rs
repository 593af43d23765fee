//! The boundary: rows on a plane with the level lines of f(x), or each class's histogram of f(x).

mod cursor;
mod figures;
mod histogram;
mod plane;

use crossterm::event::MouseEvent;
use ratatui::layout::Rect;

use super::{Key, Later, Pane, Place, RankedHint};
use crate::analysis::{Picture, PictureKind};
use crate::data::Class;
use crate::error::Error;
use crate::plot::Axes;
use crate::plot::svg::Figure;
use crate::settings::ModelKind;
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::requests::run;
use crate::tui::state::{App, Examined, Identified, PaneState, Picker, Purpose, Question, View};
use crate::tui::widgets::{Painter, StyledLine, styled};

/// The most columns that a picker lists.
const MOST_COLUMNS: usize = 5000;

/// The number is the run's side: 0 for the one in front, 1 for the other.
#[derive(Hash)]
pub struct Boundary(pub usize);

/// The picture that the user chose, if any.
#[derive(Default, Clone)]
struct Chosen(Option<PictureKind>);

impl PaneState for Chosen {}

impl Pane for Boundary {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(picture) = place.app.results.numbered::<Picture>(self.0) else {
            return place.waiting(painter, "Boundary", "drawing…");
        };
        let shown = place.app.shown(self.0);
        let lags = shown.is_some_and(|shown| shown.figures.is_none() && shown.step_view.step != picture.step_view.step);
        let (title, legend) = match (&picture.plane, picture.step_view.prepared.plan.model()) {
            (None, _) => ("Scores f(x) by class", StyledLine::new()),
            (Some(plane), ModelKind::Svm) => (figures::title(plane), styled![Dim "◆ free ■ at C"]),
            (Some(plane), ModelKind::Logistic) => (figures::title(plane), styled![Dim "p = ½"]),
        };
        let title = self.title_beside_the_other(place.app, picture).unwrap_or(title.into());
        let remark = if lags { styled![Dim format!("at step {}", picture.step_view.step)] } else { legend };
        let within = place.frame(painter, &title, &remark);
        match &picture.plane {
            Some(plane) => plane::draw(painter, place, within, picture, plane),
            None => histogram::draw(painter, place, within, picture),
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let side = self.0;
        let Some(shown) = app.shown(side) else { return Vec::new() };
        let prepared = &shown.step_view.prepared;
        let kind = kind(app);
        let is_histogram = kind == PictureKind::Histogram;
        let of_this_step = app.figures(side).map(|figures| (shown.step_view.clone(), figures.clone()));
        // A histogram is made of scores, so it makes do with those of an earlier step.
        let of_earlier_step = (app.results.numbered::<Examined>(side))
            .filter(|_| is_histogram)
            .map(|old| (old.step_view.clone(), old.figures.clone()));
        let (scored_at, figures) = of_this_step.or(of_earlier_step).unzip();

        let key = (app.snapshot_number(), scored_at.as_ref().map(|step_view| step_view.step), kind);
        let step_view = scored_at.unwrap_or_else(|| shown.step_view.clone());
        let earlier = app.results.numbered::<Picture>(side).cloned();
        let draw = move || Some(Picture::new(step_view, figures, kind, earlier.as_deref()));
        let scores = app.need_figures(side).filter(|_| is_histogram && app.motion().is_running());
        scores.into_iter().chain([Need::of_step(prepared, key, draw).numbered(side)]).collect()
    }

    fn figure(&self, app: &App) -> Option<Later<Figure>> {
        let picture = app.results.numbered::<Picture>(self.0)?.clone();
        match (picture.plane.clone(), picture.scores.clone()) {
            (Some(plane), _) => Some(Box::new(move || figures::plane(&picture, &plane))),
            (None, Some((axis, counts))) => Some(Box::new(move || figures::histogram(&picture, axis, &counts))),
            (None, None) => None,
        }
    }

    fn hints(&self) -> &'static [RankedHint] {
        &[
            (Rank::First, ("g", "picture")),
            (Rank::First, ("i I", "add")),
            (Rank::First, ("Enter", "move")),
            (Rank::First, ("x", "remove")),
        ]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        self.target(app).move_cursor(app, by, 0)
    }

    fn down(&self, app: &mut App, by: i8) -> Reply {
        self.target(app).move_cursor(app, 0, by)
    }

    fn enter(&self, app: &mut App) -> Reply {
        Self(0).target(app).pick_up_or_drop(app)
    }

    fn keys(&self) -> &'static [Key] {
        &[
            (PaneAction::NextPicture, next_picture),
            (PaneAction::ChooseAxis(0), |app| offer_columns(app, 0)),
            (PaneAction::ChooseAxis(1), |app| offer_columns(app, 1)),
            (PaneAction::AddPositive, |app| Self(0).target(app).add(app, Class::POSITIVE)),
            (PaneAction::AddNegative, |app| Self(0).target(app).add(app, Class::NEGATIVE)),
        ]
    }

    fn answer(&self, app: &mut App, question: Question, name: &str) -> Option<Reply> {
        let Question::Axis(axis) = question else { return None };
        let column = app.prepared()?.problem.preparation.feature_names().iter().position(|known| known == name)?;
        let mut columns =
            if let PictureKind::Plane(Axes::Columns(across, up)) = kind(app) { [across, up] } else { [0, 1] };
        if columns[1 - axis] == column {
            columns.swap(0, 1);
        }
        columns[axis] = column;
        Some(show(app, Some(PictureKind::Plane(Axes::Columns(columns[0], columns[1])))))
    }

    fn let_go(&self, app: &mut App) -> bool {
        app.kept.change(|cursor: &mut plane::Cursor| cursor.carried.take().is_some())
    }

    fn back_out(&self, app: &mut App) -> bool {
        app.kept.change(|cursor: &mut plane::Cursor| cursor.at.take().is_some())
    }

    fn wheel(&self, app: &mut App, by: i8) -> Reply {
        run::move_by(app, by.into())
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, _area: Rect) -> Reply {
        self.target(app).mouse(app, event)
    }
}

impl Boundary {
    fn target(&self, app: &App) -> cursor::Target {
        let picture = app.results.numbered::<Picture>(self.0).cloned();
        cursor::Target::new(picture, app.area_of(self.id()), app.focus == Some(self.id()))
    }

    /// Where both models are on screen, the title says which this is.
    fn title_beside_the_other(&self, app: &App, picture: &Picture) -> Option<String> {
        let step_view = &app.shown(1).and(app.shown(self.0))?.step_view;
        let pointer = if self.0 == 0 { "▸ " } else { "" };
        let model = match picture.step_view.prepared.plan.model() {
            ModelKind::Svm => "SVM",
            ModelKind::Logistic => "Logistic",
        };
        let state = step_view.status.map_or("at", |status| status.name());
        Some(format!("{pointer}{model} {state} step {}", step_view.step))
    }
}

/// The chosen picture while it fits the data, and else the usual one.
fn kind(app: &App) -> PictureKind {
    let Some(problem) = app.prepared().map(|prepared| &prepared.problem) else { return PictureKind::Histogram };
    let choices = PictureKind::choices(problem);
    let fits = |kind: &PictureKind| match *kind {
        PictureKind::Plane(Axes::Columns(across, up)) => across.max(up) < problem.preparation.width() && across != up,
        kind @ (PictureKind::Plane(_) | PictureKind::Histogram) => choices.contains(&kind),
    };
    app.kept.copy::<Chosen>().0.filter(fits).unwrap_or(choices[0])
}

/// Chooses a picture, and brings the boundary on screen if it is not.
fn show(app: &mut App, kind: Option<PictureKind>) -> Reply {
    app.kept.set(Chosen(kind));
    if app.area_of(Boundary(0).id()).is_none() {
        app.go_to(View::Train);
        app.boundary_first = true;
        app.focus = Some(Boundary(0).id());
    }
    DONE
}

fn next_picture(app: &mut App) -> Reply {
    let Some(choices) = app.prepared().map(|prepared| PictureKind::choices(&prepared.problem)) else { return DONE };
    let now = match kind(app) {
        PictureKind::Plane(Axes::Columns(..)) => PictureKind::Plane(Axes::Columns(0, 1)),
        other @ (PictureKind::Plane(_) | PictureKind::Histogram) => other,
    };
    let place = choices.iter().position(|&kind| kind == now);
    show(app, place.map(|place| choices[(place + 1) % choices.len()]))
}

fn offer_columns(app: &mut App, axis: usize) -> Reply {
    let names = app.prepared().map(|prepared| prepared.problem.preparation.feature_names());
    let Some(names) = names.filter(|names| names.len() >= 2) else {
        return Err(Error::usage("a plane needs two features, so this data has the histogram only."));
    };
    let title = ["Which column goes across?", "Which column goes up?"][axis];
    let choices = names.iter().take(MOST_COLUMNS).map(|name| (name.into(), String::new()));
    app.dialog = Some(Picker::dialog(title, Purpose::Pane(Question::Axis(axis)), choices));
    DONE
}
