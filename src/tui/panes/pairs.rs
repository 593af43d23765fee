//! An SVM's pairs of classes, as a grid that fills in while they are fitted.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Margin, Position, Rect};

use super::{Key, Later, Pane, Place, RankedHint, Table};
use crate::data::{Class, ClassPair, place_of_pair};
use crate::plot::{Figure, Sheet};
use crate::run::{PairReport, StepView};
use crate::solver::Status;
use crate::solver::pairs::PairFit;
use crate::text;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::requests::pair;
use crate::tui::state::{App, PaneState};
use crate::tui::widgets::class_grid::{ClassGrid, GridCell};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, below, inside, styled};

#[derive(Hash)]
pub struct Pairs;

/// What the cells show.
#[derive(Default, Clone, Copy, PartialEq, strum::VariantArray)]
enum Shows {
    #[default]
    Support,
    Errors,
    Steps,
}

#[derive(Default, Clone)]
struct Chosen {
    /// Until the user moves it, the cursor follows the fit.
    cursor: Option<ClassPair>,
    shows: Shows,
}

impl PaneState for Chosen {}

impl Shows {
    fn name(self) -> &'static str {
        match self {
            Self::Support => "support vectors",
            Self::Errors => "training errors",
            Self::Steps => "solver steps",
        }
    }

    fn of(self, fit: &PairFit) -> u64 {
        match self {
            Self::Support => fit.support.len() as u64,
            Self::Errors => fit.errors.into(),
            Self::Steps => fit.steps,
        }
    }

    fn most(self, step_view: &StepView) -> u64 {
        step_view.pairs().and_then(|fits| fits.begun().map(|fit| self.of(fit)).max()).unwrap_or(0)
    }
}

fn shows(app: &App) -> Shows {
    app.kept.copy::<Chosen>().shows
}

fn fit_of(step_view: &StepView, pair: ClassPair) -> Option<&PairFit> {
    step_view.pairs()?.0[place_of_pair(pair, step_view.prepared.problem.classes.len())].as_deref()
}

fn cursor(app: &App, step_view: &StepView) -> ClassPair {
    let count = step_view.prepared.problem.classes.len();
    let last = step_view.last.and_then(|step| step.class_pair());
    app.kept.copy::<Chosen>().cursor.into_iter().chain(last).find(|pair| pair[1].index() < count).unwrap_or(Class::BOTH)
}

/// The rows under the grid, which tell of the selected pair.
fn footing(within: Rect) -> u16 {
    if within.height > 6 { 2 } else { 0 }
}

/// The later class is down the side. Cells too narrow for their numbers show heat alone, so that all are in sight.
fn grid<'a>(app: &App, step_view: &'a StepView, within: Rect) -> ClassGrid<'a> {
    let classes = &step_view.prepared.problem.classes;
    let area = Rect { height: within.height - footing(within), ..within };
    let [earlier, later] = cursor(app, step_view);
    let for_numbers = 1 + shows(app).most(step_view).to_string().len().max(2) as u16;
    let each = area.width.saturating_sub(2) / (classes.len() as u16 - 1);
    ClassGrid::new(
        classes,
        area,
        [1..classes.len(), 0..classes.len() - 1],
        [later, earlier],
        for_numbers.min(each).max(1),
    )
}

impl Pairs {
    /// The rows that it needs to show every pair.
    pub fn height(app: &App) -> u16 {
        app.prepared().map_or(0, |prepared| prepared.problem.classes.len() as u16 + 4).max(9)
    }

    fn move_cursor(app: &mut App, across: i8, down: i8) -> Reply {
        let Some(step_view) = app.step_view() else { return DONE };
        let last = step_view.prepared.problem.classes.len() - 1;
        let [earlier, later] = cursor(app, step_view).map(Class::index);
        let earlier = earlier.saturating_add_signed(across.into()).min(last - 1);
        let later = later.saturating_add_signed(down.into()).clamp(1, last);
        // At the diagonal the cursor slides along it.
        let moved = if down == 0 { [earlier, later.max(earlier + 1)] } else { [earlier.min(later - 1), later] };
        app.kept.change(|chosen: &mut Chosen| chosen.cursor = Some(moved.map(Class::at)));
        DONE
    }
}

impl Pane for Pairs {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Place { app, step_view, .. } = *place;
        let Some(fits) = step_view.pairs() else { return };
        let progress = styled![Strong text::grouped(step_view.stats.pairs), Dim format!(" of {} fitted", text::grouped(fits.0.len()))];
        let within = place.padded_frame(painter, "Pairs", &progress);
        let shows = shows(app);
        let most = shows.most(step_view).max(1) as f64;
        let grid = grid(app, step_view, within);
        grid.draw(painter, |[later, earlier]| {
            let cell = |words: &str, text_role| GridCell { words: words.into(), text_role, heat: None };
            (earlier < later).then(|| {
                match fit_of(step_view, [earlier, later])
                    .map(|fit| (fit, fit.status(step_view.prepared.plan.max_steps)))
                {
                    None => cell("·", TextRole::Dim),
                    Some((_, None)) => cell("…", TextRole::Key),
                    Some((fit, Some(Status::Converged))) => GridCell {
                        heat: Some(shows.of(fit) as f64 / most),
                        ..cell(&shows.of(fit).to_string(), TextRole::Plain)
                    },
                    Some((_, Some(_))) => cell("!", TextRole::Warning),
                }
            })
        });
        let foot = below(within, within.height - footing(within));
        painter.paragraphs(foot, &[about(step_view, cursor(app, step_view))], 0);
        painter.footnote(within, &styled![Key "s", Dim format!(" {}", shows.name())], Align::Left);
        grid.more().into_iter().for_each(|more| painter.footnote(within, &styled![Dim more], Align::Right));
    }

    fn table(&self, app: &App) -> Option<Table> {
        let step_view = app.step_view()?;
        let fits = step_view.pairs()?;
        let line = |(pair, fit): (PairReport, &Option<std::sync::Arc<PairFit>>)| {
            let counts =
                [pair.steps, pair.rows as u64, pair.support_vectors.total.into(), pair.support_vectors.bounded.into()];
            let names = [pair.negative, pair.positive, pair.status.map_or("", Status::name).into()];
            let figures =
                [fit.as_ref().map(|fit| fit.errors.into()), Some(pair.objective), pair.margin].map(Table::cell);
            [&names[..], &counts.map(|count| count.to_string()), &figures].concat()
        };
        let heading = [
            "negative",
            "positive",
            "status",
            "steps",
            "rows",
            "support_vectors",
            "bounded",
            "training_errors",
            "dual",
            "margin",
        ];
        Some(Table::new("the pairs", &heading, PairReport::all(step_view, fits).into_iter().zip(&fits.0).map(line)))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let step_view = app.step_view()?;
        let classes = &step_view.prepared.problem.classes;
        let shows = shows(app);
        let most = shows.most(step_view);
        let cell = |pair @ [earlier, later]: ClassPair| {
            let value = shows.of(fit_of(step_view, pair)?);
            Some(([later, earlier], Some(value as f64 / most.max(1) as f64), value.to_string()))
        };
        let figure =
            Figure::of_classes(["negative class", "positive class"], classes, classes.pairs().filter_map(cell));
        let sheet = Sheet {
            scale: Some(["0".into(), most.to_string()]),
            ..Sheet::of(format!("Pairs: {}", shows.name()), figure)
        };
        Some(Box::new(|| sheet))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["pairs", "support", "dual"]
    }

    fn pair(&self, app: &App) -> Option<ClassPair> {
        Some(cursor(app, app.step_view()?))
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[(Rank::First, ("Enter", "open pair")), (Rank::Third, ("s", "figure"))]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        Self::move_cursor(app, by, 0)
    }

    fn scroll(&self, app: &mut App, by: isize) -> Reply {
        Self::move_cursor(app, 0, by.clamp(-127, 127) as i8)
    }

    fn enter(&self, app: &mut App) -> Reply {
        self.pair(app).map_or(DONE, |chosen| pair::open(app, chosen))
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Sort, |app| {
            let all = <Shows as strum::VariantArray>::VARIANTS;
            app.kept.change(|chosen: &mut Chosen| chosen.shows = all[(chosen.shows as usize + 1) % all.len()]);
            DONE
        })]
    }

    /// A click selects a pair, and another opens it.
    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        let Some(step_view) = app.step_view().filter(|_| event.kind == MouseEventKind::Down(MouseButton::Left)) else {
            return DONE;
        };
        let clicked =
            grid(app, step_view, inside(area).inner(Margin::new(1, 0))).cell_at(Position::new(event.column, event.row));
        let Some([later, earlier]) = clicked.filter(|[later, earlier]| earlier < later) else { return DONE };
        let before = app.kept.change(|chosen: &mut Chosen| chosen.cursor.replace([earlier, later]));
        if before == Some([earlier, later]) { self.enter(app) } else { DONE }
    }
}

fn about(step_view: &StepView, pair: ClassPair) -> StyledLine {
    let name = styled![Strong step_view.prepared.problem.classes.pair_name(pair), Plain ": "];
    let Some(fit) = fit_of(step_view, pair) else { return [name, styled![Dim "not fitted yet."]].concat() };
    let ending = match fit.status(step_view.prepared.plan.max_steps) {
        Some(Status::Converged) => StyledLine::new(),
        Some(status) => styled![Warning status.name(), Plain ", "],
        None => styled![Plain "under way, "],
    };
    let support = text::counted(fit.support.len(), "support vector");
    let facts = format!(
        "{support}, {} of {} wrong, {}.",
        text::grouped(fit.errors),
        text::counted(fit.rows as usize, "row"),
        text::counted(fit.steps as usize, "step")
    );
    [name, ending, styled![Plain facts]].concat()
}
