//! The picture: the boundary among the rows, or one of the diagrams that `g` goes through.

mod choice;
mod cursor;
mod highlights;
mod histogram;
mod panels;

pub use choice::choose;
use choice::{Chosen, chosen};
use crossterm::event::MouseEvent;
use cursor::{Cursor, Target};
use panels::Panels;
use ratatui::layout::Rect;
use ratatui::style::Modifier;

use super::shared::{derivation, pins};
use super::{Key, Later, Pane, Place, RankedHint, Table};
use crate::analysis::{Content, Path, Picture, PictureKind, Request, column_names};
use crate::data::Class;
use crate::error::Error;
use crate::plot::Sheet;
use crate::settings::ModelKind;
use crate::tui::controller::Shown;
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::requests::run::{self, no_data};
use crate::tui::state::{App, Examined, Identified, Picker, Purpose, Question, View};
use crate::tui::widgets::{Align, Dots, Painter, StyledLine, figure, scatter, styled};

/// The number is the run's side: 0 for the one in front, 1 for the other.
#[derive(Hash)]
pub struct Pictures(pub usize);

impl Pane for Pictures {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(picture) = self.picture(place.app) else {
            return place.waiting(painter, kind(place.app, self.0).title(), "drawing…");
        };
        let title = self.title_beside_the_other(place.app).unwrap_or(picture.sheet.title.clone());
        let within = place.frame(painter, &title, &self.remark(place.app, picture));
        if let Content::Histogram(counts) = &picture.content {
            return histogram::draw(painter, place, within, &picture.step_view, counts);
        }
        let panels = Panels::new(painter.theme, place.area, picture);
        for &(panel, area) in &panels.figures {
            let plot = figure::draw(painter, area, panel);
            highlights::draw(painter, place.app, &picture.step_view, panel, plot);
            if panels.figures.len() > 1 {
                painter.aligned(Rect { y: area.y - 1, ..area }, 0, &figure::axis_names(panel), Align::Right);
            } else {
                painter.footnote(within, &figure::axis_names(panel), Align::Right);
            }
        }
        painter.paragraphs(panels.of_words, &panels.paragraphs, place.line);
        let cursor = place.app.kept.copy::<Cursor>().at.filter(|_| place.is_focused && picture.plane().is_some());
        if let Some(at) = cursor.and_then(|shares| Dots::cell(panels.plot(), shares)) {
            painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::REVERSED);
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let side = self.0;
        let Some(shown) = app.shown(side) else { return Vec::new() };
        let kind = kind(app, side);
        let lacks_scores = kind.needs_scores() && shown.step_view.weights().is_none();
        let of_this_step = app.figures(side).map(|figures| (shown.step_view.clone(), figures.clone()));
        // A picture that is made of scores makes do with those of an earlier step.
        let of_earlier_step = (app.results.numbered::<Examined>(side))
            .filter(|_| lacks_scores)
            .map(|old| (old.step_view.clone(), old.figures.clone()));
        let (scored_at, figures) = of_this_step.or(of_earlier_step).unzip();

        let axes = app.kept.get::<Chosen>().and_then(|chosen| chosen.axes.get(&kind)).cloned().unwrap_or_default();
        let key = (app.snapshot_number(), scored_at.as_ref().map(|step_view| step_view.step), kind, axes.clone());
        let step_view = scored_at.unwrap_or_else(|| shown.step_view.clone());
        let paths = if kind == PictureKind::Landscape { paths(app, shown) } else { Vec::new() };
        let earlier = app.results.numbered::<Picture>(side).cloned();
        let request = Request { kind, axes, paths };
        let draw = move || Some(Picture::new(step_view, figures.as_deref(), request, earlier.as_deref()));
        let scores = app.need_figures(side).filter(|_| lacks_scores && app.motion().is_running());
        scores.into_iter().chain([Need::of_step(&shown.step_view.prepared, key, draw).numbered(side)]).collect()
    }

    /// The boundary's rows are given only when asked of it, since beside the curves it is they that are meant.
    fn table(&self, app: &App) -> Option<Table> {
        let is_meant = |picture: &&std::sync::Arc<Picture>| picture.kind.is_diagram() || app.focus == Some(self.id());
        let picture = self.picture(app).filter(|picture| !picture.sheet.figures.is_empty()).filter(is_meant)?.clone();
        Some(Table::with_heading("the picture's numbers", move || picture.table()))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let picture = self.picture(app).filter(|picture| !picture.sheet.figures.is_empty())?.clone();
        Some(Box::new(move || picture.sheet.clone()))
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        match kind(app, self.0) {
            PictureKind::Columns | PictureKind::Components | PictureKind::Histogram => vec!["boundary", "score"],
            PictureKind::Landscape => vec!["landscape", "gradient", "hessian", "newton"],
            PictureKind::Pair => vec!["pair", "eta", "clipping", "violation", "alpha"],
            PictureKind::Features => vec!["features", "kernel"],
            PictureKind::Loss => vec!["loss", "sigmoid", "slack"],
            PictureKind::Kkt => vec!["kkt", "alpha", "C"],
        }
    }

    fn hints(&self, app: &App) -> &'static [RankedHint] {
        const NEXT: RankedHint = (Rank::First, ("g", "picture"));
        match kind(app, self.0) {
            PictureKind::Columns | PictureKind::Components => {
                &[NEXT, (Rank::First, ("i I", "add")), (Rank::First, ("Enter", "move")), (Rank::First, ("x", "remove"))]
            }
            PictureKind::Landscape => &[NEXT, (Rank::First, ("p", "pin")), (Rank::Third, ("X Y", "weights"))],
            PictureKind::Features => &[NEXT, (Rank::First, ("X Y", "features"))],
            PictureKind::Histogram | PictureKind::Pair | PictureKind::Loss | PictureKind::Kkt => &[NEXT],
        }
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        if self.is_plane(app) { self.target(app).move_cursor(app, by, 0) } else { run::move_by(app, by.into()) }
    }

    fn down(&self, app: &mut App, by: i8) -> Reply {
        if self.is_plane(app) { self.target(app).move_cursor(app, 0, by) } else { self.scroll(app, by.into()) }
    }

    fn enter(&self, app: &mut App) -> Reply {
        if self.is_plane(app) {
            return Self(0).target(app).pick_up_or_drop(app);
        }
        app.zoomed = !app.zoomed;
        DONE
    }

    fn keys(&self) -> &'static [Key] {
        &[
            (PaneAction::NextPicture, next_picture),
            (PaneAction::ChooseAxis(0), |app| offer_axes(app, 0)),
            (PaneAction::ChooseAxis(1), |app| offer_axes(app, 1)),
            (PaneAction::AddPositive, |app| Self(0).target(app).add(app, Class::POSITIVE)),
            (PaneAction::AddNegative, |app| Self(0).target(app).add(app, Class::NEGATIVE)),
        ]
    }

    fn answer(&self, app: &mut App, question: Question, name: &str) -> Option<Reply> {
        match question {
            Question::Axis(axis) => Some(choose_axis(app, axis, name)),
            Question::Picture => {
                let named = app.prepared().ok_or_else(no_data).and_then(|prepared| PictureKind::named(name, prepared));
                Some(named.and_then(|kind| show(app, kind)))
            }
            Question::ClassToAdd => Some(Self(0).target(app).add_named(app, name)),
            Question::Filter
            | Question::Logs
            | Question::Page
            | Question::Penalty
            | Question::Edits
            | Question::Mutate
            | Question::Direction
            | Question::Relabel => None,
        }
    }

    fn let_go(&self, app: &mut App) -> bool {
        app.kept.change(|cursor: &mut Cursor| cursor.carried.take().is_some())
    }

    fn back_out(&self, app: &mut App) -> bool {
        app.kept.change(|cursor: &mut Cursor| cursor.at.take().is_some())
    }

    fn wheel(&self, app: &mut App, by: i8) -> Reply {
        run::move_by(app, by.into())
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, _area: Rect) -> Reply {
        self.target(app).mouse(app, event)
    }

    /// As many as its words have lines out of sight.
    fn line_count(&self, app: &App) -> usize {
        let Some((picture, area)) = self.picture(app).zip(app.area_of(self.id())) else { return 0 };
        let Panels { paragraphs, of_words, .. } = Panels::new(app.theme(), area, picture);
        let lines: usize = paragraphs.iter().map(|paragraph| app.theme().wrap(paragraph, of_words.width).len()).sum();
        lines + 1 - usize::from(of_words.height)
    }
}

impl Pictures {
    /// The newest that is of the kind wanted.
    fn picture<'a>(&self, app: &'a App) -> Option<&'a std::sync::Arc<Picture>> {
        app.results.numbered::<Picture>(self.0).filter(|picture| picture.kind == kind(app, self.0))
    }

    fn is_plane(&self, app: &App) -> bool {
        matches!(kind(app, self.0), PictureKind::Columns | PictureKind::Components)
    }

    fn target(&self, app: &App) -> Target {
        let picture = self.picture(app).cloned();
        let on_screen = picture.as_ref().filter(|picture| picture.plane().is_some()).zip(app.area_of(self.id()));
        let plot = on_screen.map_or(Rect::ZERO, |(picture, area)| Panels::new(app.theme(), area, picture).plot());
        Target { picture, plot, is_focused: app.focus == Some(self.id()) }
    }

    /// The step, where the picture lags behind the run; and else what the boundary's signs mean.
    fn remark(&self, app: &App, picture: &Picture) -> StyledLine {
        let step = picture.step_view.step;
        let is_crowd = picture.sheet.figures.iter().filter_map(|figure| figure.rows()).any(scatter::is_crowd);
        match (picture.kind, picture.step_view.prepared.plan.model()) {
            _ if app.shown(self.0).is_some_and(|shown| shown.figures.is_none() && shown.step_view.step != step) => {
                styled![Dim format!("at step {step}")]
            }
            (PictureKind::Histogram | PictureKind::Landscape | PictureKind::Pair, _) => StyledLine::new(),
            (_, ModelKind::Svm) if app.has_many_classes() => styled![Dim "support vectors in bold"],
            (_, ModelKind::Logistic) if app.has_many_classes() => StyledLine::new(),
            (_, ModelKind::Svm) if !is_crowd => styled![Dim "◆ free ■ at C"],
            (PictureKind::Columns | PictureKind::Components, ModelKind::Logistic) => styled![Dim "p = ½"],
            _ => StyledLine::new(),
        }
    }

    /// Where both models are on screen, the title says which this is.
    fn title_beside_the_other(&self, app: &App) -> Option<String> {
        let step_view = &app.shown(1).and(app.shown(self.0)).filter(|_| app.view == View::Train)?.step_view;
        let pointer = if self.0 == 0 { "▸ " } else { "" };
        let model = match step_view.prepared.plan.model() {
            ModelKind::Svm => "SVM",
            ModelKind::Logistic => "Logistic",
        };
        let state = step_view.status.map_or("at", |status| status.name());
        let kind = kind(app, self.0);
        let title = if kind.is_diagram() { format!(": {}", kind.title()) } else { String::new() };
        Some(format!("{pointer}{model} {state} step {}{title}", step_view.step))
    }
}

/// The chosen picture, or else the one that suits the view.
fn kind(app: &App, side: usize) -> PictureKind {
    let Some(shown) = app.shown(side) else { return PictureKind::Histogram };
    let prepared = &shown.step_view.prepared;
    match (chosen(app, prepared), PictureKind::choices(prepared)[0]) {
        (Some(kind), _) => kind,
        (None, _) if app.view == View::Formula && !app.has_many_classes() => derivation::picture(app),
        // Before the first step every score is 0, and a histogram would show nothing of the data.
        (None, PictureKind::Histogram) if shown.head == 0 && prepared.problem.train.x.sequences().is_some() => {
            PictureKind::Features
        }
        (None, usual) => usual,
    }
}

/// Whether the user has asked for a picture that needs room for its words.
pub fn is_diagram_chosen(app: &App) -> bool {
    app.prepared().and_then(|prepared| chosen(app, prepared)).is_some_and(PictureKind::is_diagram)
}

fn paths(app: &App, shown: &Shown) -> Vec<Path> {
    let own = Path::of(&shown.step_view, &shown.trail);
    let of_pin = |pin: pins::Pin| Path { name: pin.name, colour: pin.colour, trail: pin.overlay.trail.clone() };
    [own].into_iter().chain(pins::behind(app, shown).into_iter().map(of_pin)).collect()
}

/// Chooses a picture, and brings it on screen if it is not.
fn show(app: &mut App, kind: PictureKind) -> Reply {
    let pane = Pictures(0).id();
    if app.area_of(pane).is_none() {
        app.go_to(View::Train);
        app.focus = Some(pane);
    }
    // In a small window the picture would give way to the curves at the first step.
    app.boundary_first |= app.view == View::Train && !app.is_large();
    app.lines.remove(&pane);
    choose(app, Some(kind));
    DONE
}

fn next_picture(app: &mut App) -> Reply {
    let Some(choices) = app.prepared().map(|prepared| PictureKind::choices(prepared)) else { return DONE };
    if app.area_of(Pictures(0).id()).is_none() {
        app.go_to(View::Train);
    }
    let place = choices.iter().position(|&choice| choice == kind(app, 0)).unwrap_or(0);
    show(app, choices[(place + 1) % choices.len()])
}

/// The picture on screen, if it has axes of its own to choose.
fn with_own_axes(app: &App) -> Option<&Picture> {
    let picture = Pictures(0).picture(app).filter(|_| app.area_of(Pictures(0).id()).is_some())?;
    matches!(picture.kind, PictureKind::Landscape | PictureKind::Features).then_some(picture)
}

fn offer_axes(app: &mut App, axis: usize) -> Reply {
    let prepared = app.prepared().ok_or_else(no_data)?;
    let (noun, names) = match with_own_axes(app) {
        Some(picture) => {
            (if picture.kind == PictureKind::Landscape { "weight" } else { "feature" }, picture.axis_choices())
        }
        None if PictureKind::choices(prepared).contains(&PictureKind::Columns) => {
            ("column", column_names(&prepared.problem))
        }
        None => return Err(Error::usage("a plane needs two columns. g goes through this data's pictures.")),
    };
    let title = format!("Which {noun} goes {}?", ["across", "up"][axis]);
    let choices = names.into_iter().map(|name| (name, String::new()));
    app.dialog = Some(Picker::dialog(title, Purpose::Pane(Question::Axis(axis)), choices));
    DONE
}

fn choose_axis(app: &mut App, axis: usize, name: &str) -> Reply {
    let kind = with_own_axes(app).map_or(PictureKind::Columns, |picture| picture.kind);
    app.kept.change(|chosen: &mut Chosen| {
        let names = chosen.axes.entry(kind).or_default();
        if names[1 - axis].as_deref() == Some(name) {
            names.swap(0, 1);
        }
        names[axis] = Some(name.into());
    });
    show(app, kind)
}
