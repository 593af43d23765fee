//! The Tune view's grid of cross-validated cells.

mod curves;
mod heat_map;

use super::shared::tuning::{self, Tuning};
use super::{Key, Later, Pane, Place, Table};
use crate::analysis::GridAxis;
use crate::error::Error;
use crate::plot::Sheet;
use crate::run::validation::log::Log;
use crate::run::validation::{Cell, Metric, Point};
use crate::settings::{Group, SPECS, Setting, Settings, Spec};
use crate::tui::controller::Assignment;
use crate::tui::jobs::Need;
use crate::tui::keys::PaneAction;
use crate::tui::message::{DONE, Effect, Reply};
use crate::tui::notice::Notice;
use crate::tui::paths;
use crate::tui::requests::run::no_data;
use crate::tui::requests::settings::assign;
use crate::tui::state::{App, Picker, Purpose, Question};
use crate::tui::widgets::{Painter, styled};

#[derive(Hash)]
pub struct Grid;

impl Pane for Grid {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some((tuning, axes)) = grid(place.app) else { return place.waiting(painter, "Tune", "working…") };
        let source = if tuning.log.is_some() { "logged" } else { "cross-validated" };
        let done = tuning.places().filter(|&place| tuning.cell(place).is_some()).count();
        let progress = styled![Dim format!("{done} of {} cells", tuning.places().count())];
        let within = place.padded_frame(painter, &format!("Tune: {source} {}", tuning.metric.name()), &progress);
        match curves::along(tuning) {
            Some(along) => curves::draw(painter, within, tuning, axes, along),
            None => heat_map::draw(painter, within, tuning, axes),
        }
    }

    fn catch_up(&self, app: &mut App) {
        tuning::catch_up(app);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        tuning::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let tuning = app.kept.get::<Tuning>()?;
        let names = tuning.known().next()?.1.point.iter().map(|setting| setting.0.as_str());
        let of_spread = format!("sd:{}", tuning.metric.name());
        let heading: Vec<&str> = names.chain(Metric::ALL.map(Metric::name)).chain(["status", &of_spread]).collect();
        let row = |(_, cell): (_, &Cell)| {
            let values = cell.point.iter().map(|setting| setting.1.clone());
            let figures = Metric::ALL.map(|metric| Table::cell(cell.figure(metric)));
            values.chain(figures).chain([cell.status.name().into(), Table::cell(cell.sd(tuning.metric))]).collect()
        };
        Some(Table::new("the grid", &heading, tuning.known().map(row)))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let (tuning, axes) = grid(app)?;
        let mut sheet = match curves::along(tuning) {
            Some(along) => curves::sheet(tuning, axes, along),
            None => heat_map::sheet(tuning, axes),
        };
        sheet.title = format!("Cross-validated {}", tuning.metric.name());
        if let Some(log) = &tuning.log {
            let shared: Point = log.search.settings.clone().into_iter().collect();
            sheet.source = format!(
                "{} · a logged search · {}",
                app.prepared()?.problem.train.dataset.name,
                tuning::describe(&shared)
            );
        }
        Some(Box::new(|| sheet))
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        let Some((tuning, axes)) = grid(app) else { return Vec::new() };
        let settings = axes.iter().map(|axis| axis.name).filter(|name| !name.is_empty());
        [tuning.metric.name(), "standard-error", "folds"].into_iter().chain(settings).collect()
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        move_cursor(app, 0, by)
    }

    fn down(&self, app: &mut App, by: i8) -> Reply {
        move_cursor(app, 1, -by)
    }

    /// Goes to the best cell.
    fn end(&self, app: &mut App, _end: i8) -> Reply {
        change(app, |tuning| {
            let best = tuning.best();
            let place = tuning.known().find(|known| Some(known.1) == best).map(|known| known.0);
            tuning.cursor = place.unwrap_or(tuning.cursor);
        })
    }

    fn enter(&self, app: &mut App) -> Reply {
        adopt(app)
    }

    fn keys(&self) -> &'static [Key] {
        &[
            (PaneAction::ChooseAxis(0), |app| offer_settings(app, 0)),
            (PaneAction::ChooseAxis(1), |app| offer_settings(app, 1)),
            (PaneAction::Sort, next_metric),
        ]
    }

    fn answer(&self, app: &mut App, question: Question, text: &str) -> Option<Reply> {
        match question {
            Question::Axis(axis) => Some(choose_axis(app, axis, text)),
            Question::Logs => Some(read_logs(app, text)),
            Question::Filter
            | Question::Picture
            | Question::Page
            | Question::Penalty
            | Question::Edits
            | Question::Mutate
            | Question::Direction
            | Question::Relabel
            | Question::ClassToAdd => None,
        }
    }
}

fn grid(app: &App) -> Option<(&Tuning, &[GridAxis; 2])> {
    let tuning = app.kept.get::<Tuning>()?;
    Some((tuning, tuning.axes.as_ref()?))
}

fn change(app: &mut App, change: impl FnOnce(&mut Tuning)) -> Reply {
    app.kept.change(change);
    DONE
}

fn move_cursor(app: &mut App, on_screen: usize, by: i8) -> Reply {
    change(app, |tuning| {
        // Curves run across, whichever of the two settings they follow.
        let axis = if curves::along(tuning) == Some(1) { 1 - on_screen } else { on_screen };
        let last = tuning.size()[axis].saturating_sub(1);
        tuning.cursor[axis] = tuning.cursor[axis].saturating_add_signed(by.into()).min(last);
    })
}

/// Of those that the model has. A log may be of another model.
fn next_metric(app: &mut App) -> Reply {
    let prepared = app.prepared().ok_or_else(no_data)?.clone();
    change(app, |tuning| {
        let mut following = Metric::ALL.into_iter().skip_while(|&metric| metric != tuning.metric).skip(1);
        let next = following.find(|&metric| tuning.log.is_some() || prepared.check_metric(metric).is_ok());
        tuning.metric = next.unwrap_or_default();
    })
}

fn offer_settings(app: &mut App, axis: usize) -> Reply {
    let names = GridAxis::choices(app.prepared().ok_or_else(no_data)?);
    let title = ["Which setting goes across?", "Which setting goes up?"][axis];
    let choices = names.into_iter().map(|name| (name.into(), String::new()));
    app.dialog = Some(Picker::dialog(title, Purpose::Pane(Question::Axis(axis)), choices));
    DONE
}

fn choose_axis(app: &mut App, axis: usize, name: &str) -> Reply {
    let prepared = app.prepared().ok_or_else(no_data)?.clone();
    let chosen = GridAxis::new(&prepared, Settings::spec(name)?.name);
    change(app, |tuning| {
        let live = tuning.axes.take().filter(|_| tuning.log.is_none() && tuning.path.is_none());
        tuning.path = None;
        let mut axes = live.unwrap_or_else(|| GridAxis::usual(&prepared));
        if axes[1 - axis].name == chosen.name {
            axes.swap(0, 1);
        }
        axes[axis] = chosen;
        tuning.show(axes);
    })
}

/// Shows the logs in the files typed, or with none the live grid again.
fn read_logs(app: &App, typed: &str) -> Reply {
    let words = paths::words(typed)?;
    let data = app.prepared().ok_or_else(no_data)?.problem.train.dataset.provenance.fingerprint;
    let read = move || {
        let files: Vec<_> = words.iter().flat_map(|word| paths::expand_star(word)).collect();
        match Log::read(&files)? {
            Some(log) if log.search.data != data => {
                Err(Error::usage("those logs are of other data. Open that data first."))
            }
            Some(log) => Ok(Tuning::of_log(log)),
            None if words.is_empty() => Ok(Tuning::default()),
            None => Err(Error::usage("those logs hold no finished path yet.")),
        }
    };
    let show = |app: &mut App, mut read: Tuning| {
        change(app, |tuning| {
            read.metric = tuning.metric;
            *tuning = read;
        })
    };
    Ok(vec![Effect::then(read, show)])
}

/// Gives the run the selected cell's settings.
fn adopt(app: &mut App) -> Reply {
    let Some((prepared, tuning)) = app.prepared().zip(app.kept.get::<Tuning>()) else { return DONE };
    let known = tuning.cell(tuning.cursor).and_then(Result::ok);
    let point = known.map_or_else(|| tuning.point(tuning.cursor), |cell| cell.point.clone());
    let is_the_model = |assignment: &Assignment| assignment.0 == Setting::Model.name();
    let (model, mut others): (Vec<_>, Vec<_>) = settings_behind(tuning, &point).partition(is_the_model);
    let is_in_force = |(name, value): &Assignment| prepared.settings().get(name) == value.as_deref();
    if model.iter().all(is_in_force) {
        others.retain(|assignment| !is_in_force(assignment));
    }
    let adopted = tuning::describe(&point);
    app.notice = Some(Notice::info(format!("Adopted {adopted}. 1 shows the fit, and f finishes it.")));
    let mut effects = assign(app, model)?;
    effects.extend(assign(app, others)?);
    Ok(effects)
}

/// A cell's own settings, and for a logged cell those of its search, which need not be the workbench's.
fn settings_behind(tuning: &Tuning, point: &Point) -> impl Iterator<Item = Assignment> {
    // How many rows a search used is its own affair.
    let left_alone = [Setting::Encoding, Setting::Holdout, Setting::Sample, Setting::Seed];
    let bears = move |spec: &&Spec| matches!(spec.group, Group::Model | Group::Rows) && !left_alone.contains(&spec.id);
    SPECS.iter().filter(bears).filter_map(|spec| {
        let varied = point.iter().find(|setting| setting.0 == spec.name).map(|setting| Some(setting.1.clone()));
        let shared = tuning.log.as_ref().map(|log| log.search.settings.get(spec.name).cloned());
        Some((spec.name, varied.or(shared)?))
    })
}
