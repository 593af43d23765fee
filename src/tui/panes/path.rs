//! The Tune view's path: the finished fit at each value of a penalty, under the cross-validated curve.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::grid::Grid;
use super::shared::tuning::{self, Tuning};
use super::{Key, Later, Pane, Place, Table};
use crate::analysis::{Penalty, PenaltyPath};
use crate::error::Result;
use crate::plot::{Colour, Mark, Sheet, Stroke};
use crate::run::validation::Cell;
use crate::tui::jobs::Need;
use crate::tui::keys::PaneAction;
use crate::tui::message::{DONE, Reply};
use crate::tui::notice::worded;
use crate::tui::requests::run::no_data;
use crate::tui::state::{App, Question, View};
use crate::tui::widgets::{Align, Painter, below, figure, styled};

#[derive(Hash)]
pub struct Path;

impl Path {
    /// `None` while Tune shows a grid.
    pub fn penalty(app: &App) -> Option<Penalty> {
        app.kept.get::<Tuning>()?.path
    }
}

fn known(app: &App) -> Option<&Arc<Result<PenaltyPath>>> {
    app.results.get().filter(|_| app.kept.get::<Tuning>().is_some_and(|tuning| tuning.axes.is_some()))
}

fn path(app: &App) -> Option<&PenaltyPath> {
    known(app)?.as_ref().as_ref().ok()
}

fn failure(app: &App) -> Option<String> {
    let of_axis = tuning::path_axis(&app.results, app.prepared()?, Path::penalty(app)?)?.as_ref().err();
    Some(worded(of_axis.or_else(|| known(app)?.as_ref().as_ref().err())?.diagnostic()))
}

impl Pane for Path {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some((path, tuning)) = path(place.app).zip(place.app.kept.get::<Tuning>()) else {
            return place.waiting(painter, "Path", &failure(place.app).unwrap_or("Fitting along the path…".into()));
        };
        let Sheet { title, legend, mut figures, .. } = path.sheet();
        let within = place.padded_frame(painter, &title, &styled![Dim "finished fits, on all training rows"]);
        let legend = figure::wrapped_legend(painter.theme, &legend, within.width, (within.height / 4).max(1));
        let height = legend.len() as u16;
        painter.lines(Rect { height, ..within }, &legend);
        let selected = tuning.cursor[0];
        for courses in &mut figures {
            let rule = [courses.axes[1].low, courses.axes[1].high].map(|y| [selected as f64, y]);
            courses.marks.insert(0, Mark::Line(rule.into(), Colour::Black, Stroke::Dashed));
            figure::draw_aligned(painter, below(within, height), courses);
        }
        let mut wordings =
            (0..=3).rev().filter_map(|names| path.about(selected, names)).map(|words| styled![Plain words]);
        let fitting = wordings.find(|words| painter.theme.width(words) + 2 <= usize::from(within.width));
        painter.footnote(within, &fitting.unwrap_or_default(), Align::Left);
    }

    fn catch_up(&self, app: &mut App) {
        tuning::catch_up(app);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let of_path = || {
            let penalty = Self::penalty(app)?;
            let prepared = app.prepared()?.clone();
            let axis = app.kept.get::<Tuning>()?.axes.as_ref()?[0].clone();
            let subject = tuning::subject_of_path(&prepared, penalty);
            Some(Need::of_fits(subject, move || PenaltyPath::new(&prepared, penalty, &axis)))
        };
        of_path().into_iter().chain(tuning::needs(app)).collect()
    }

    fn table(&self, app: &App) -> Option<Table> {
        let tuning = app.kept.get::<Tuning>()?;
        let cells: Option<Vec<Cell>> = tuning.places().map(|place| tuning.cell(place)?.ok().cloned()).collect();
        let lines = path(app)?.table(&cells.unwrap_or_default(), tuning.metric);
        Some(Table::with_heading("the path", || lines))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let sheet = path(app)?.sheet();
        Some(Box::new(|| sheet))
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        ["path"].into_iter().chain(Self::penalty(app).map(Penalty::name)).collect()
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        Grid.across(app, by)
    }

    fn end(&self, app: &mut App, end: i8) -> Reply {
        Grid.end(app, end)
    }

    fn enter(&self, app: &mut App) -> Reply {
        Grid.enter(app)
    }

    fn close(&self, app: &mut App) {
        app.kept.change(|tuning: &mut Tuning| tuning.begin(None));
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::NextPath, next_path)]
    }

    fn answer(&self, app: &mut App, question: Question, name: &str) -> Option<Reply> {
        let model = app.prepared()?.plan.model();
        (question == Question::Penalty).then(|| show(app, Some(Penalty::named(name, model)?)))
    }
}

/// Through the model's penalties, and then back to the grid.
fn next_path(app: &mut App) -> Reply {
    let all = Penalty::all_of(app.prepared().ok_or_else(no_data)?.plan.model());
    let next = match Path::penalty(app) {
        None => all.first().copied(),
        Some(shown) if app.view != View::Tune => Some(shown),
        Some(shown) => all.iter().copied().skip_while(|&penalty| penalty != shown).nth(1),
    };
    show(app, next)
}

fn show(app: &mut App, path: Option<Penalty>) -> Reply {
    if Path::penalty(app) != path {
        app.kept.change(|tuning: &mut Tuning| tuning.begin(path));
    }
    app.go_to(View::Tune);
    app.focus = None;
    DONE
}
