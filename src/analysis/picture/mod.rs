//! The pictures of a step. Each has a file that works out its numbers, and makes a sheet of them.

mod boundary;
mod feature_plane;
mod features;
mod histogram;
mod kind;
mod kkt;
mod landscape;
mod loss;
mod pair;
mod scatter;
mod strips;
mod telling;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use boundary::column_names;
use feature_plane::FeaturePlane;
pub use histogram::Histogram;
pub use kind::PictureKind;
pub use landscape::Path;
use landscape::{Goal, Landscape};
pub use pair::Subproblem;

use super::WeightNames;
use crate::plot::{Plane, Sheet};
use crate::run::{Figures, StepView};
use crate::text::exact;

const NO_SCORES: &str = "Shown once the rows' scores are known.";

/// What goes across and up, by name. An absent or unknown name leaves the choice to the picture.
pub type AxisNames = [Option<String>; 2];

pub struct Request {
    pub kind: PictureKind,
    pub axes: AxisNames,
    /// For the landscape: this run's path, and then those of pinned runs.
    pub paths: Vec<Path>,
}

pub struct Picture {
    pub step_view: Arc<StepView>,
    pub kind: PictureKind,
    pub sheet: Sheet,
    pub content: Content,
    axes: AxisNames,
}

/// The numbers behind a sheet. Those in an `Arc` do not depend on the step, and pass to the next picture.
pub enum Content {
    /// The sheet holds all that there is.
    Plain,
    Plane(Arc<Plane>),
    Histogram(Histogram),
    Landscape(Arc<Goal>, Option<Box<Landscape>>),
    Pair(Subproblem),
    Features(Arc<FeaturePlane>),
}

/// What a picture is made from.
struct Easel<'a> {
    step_view: &'a StepView,
    figures: Option<&'a Figures>,
    kind: PictureKind,
    axes: &'a AxisNames,
    /// The content of the last picture of the same kind, rows and axes.
    kept: Option<&'a Content>,
}

impl Easel<'_> {
    /// Each training row's f(x), which only two classes have.
    fn scores(&self) -> Option<&[f64]> {
        let of_weights = self.step_view.weights().and_then(|weights| weights.z.as_slice());
        let of_two = self.figures.filter(|_| !self.step_view.has_many_classes());
        of_weights.or(of_two.map(|figures| figures.train.scores.of_positive()))
    }

    fn saying(&self, why: &str) -> (Content, Sheet) {
        (Content::Plain, Sheet::saying(self.kind.title(), why))
    }

    fn of_scores(&self, sheet: fn(&StepView, &[f64]) -> Sheet) -> (Content, Sheet) {
        self.scores().map_or_else(|| self.saying(NO_SCORES), |scores| (Content::Plain, sheet(self.step_view, scores)))
    }

    fn histogram(&self) -> (Content, Sheet) {
        if self.step_view.has_many_classes() {
            let sheet = |figures: &Figures| (Content::Plain, strips::sheet(self.step_view, &figures.train.scores));
            return self.figures.map_or_else(|| self.saying(NO_SCORES), sheet);
        }
        let Some(scores) = self.scores() else { return self.saying(NO_SCORES) };
        let histogram = Histogram::new(self.step_view, scores);
        let sheet = histogram.sheet(self.step_view);
        (Content::Histogram(histogram), sheet)
    }

    fn boundary(&self) -> (Content, Sheet) {
        let known = if let Some(Content::Plane(plane)) = self.kept { Some(plane.clone()) } else { None };
        let afresh = || boundary::plane(&self.step_view.prepared.problem, self.kind, self.axes).map(Arc::new);
        let Some(plane) = known.or_else(afresh) else { return self.saying("A plane needs two columns.") };
        let sheet = boundary::sheet(self.step_view, self.figures, &plane);
        (Content::Plane(plane), sheet)
    }

    fn landscape(&self, paths: &[Path]) -> (Content, Sheet) {
        let known = if let Some(Content::Landscape(goal, _)) = self.kept { Some(goal.clone()) } else { None };
        let goal = known.unwrap_or_else(|| Arc::new(Goal::of(&self.step_view.prepared)));
        let landscape = Landscape::new(self.step_view, &goal, paths, self.axes);
        let sheet =
            landscape.as_ref().map_or_else(|why| self.saying(why).1, |landscape| landscape.sheet(self.step_view));
        (Content::Landscape(goal, landscape.ok().map(Box::new)), sheet)
    }

    fn pair(&self) -> (Content, Sheet) {
        let subproblem = Subproblem::of(self.step_view);
        let sheet = pair::sheet(self.step_view, self.figures, subproblem.as_ref());
        (subproblem.map_or(Content::Plain, Content::Pair), sheet)
    }

    fn features(&self) -> (Content, Sheet) {
        let prepared = &self.step_view.prepared;
        let known = if let Some(Content::Features(plane)) = self.kept { Some(plane.clone()) } else { None };
        let Some(plane) = known.or_else(|| FeaturePlane::new(prepared, self.axes).map(Arc::new)) else {
            return self.saying(
                "These rows lie on one line in feature space, so there is no plane. The histogram shows that line.",
            );
        };
        let mut sheet = features::sheet(self.step_view, self.scores(), &plane);
        // Over two columns, the same boundary can be seen bent as well.
        if prepared.problem.preparation.width() == 2 && !features::is_straight(self.step_view) {
            let columns = boundary::plane(&prepared.problem, PictureKind::Columns, &[None, None]);
            sheet.figures.extend(
                columns.iter().flat_map(|columns| boundary::sheet(self.step_view, self.figures, columns).figures),
            );
        }
        (Content::Features(plane), sheet)
    }
}

impl Picture {
    /// `figures` are the step's own, if they are known. `earlier` spares the work that does not depend on the step.
    pub fn new(step_view: Arc<StepView>, figures: Option<&Figures>, request: Request, earlier: Option<&Self>) -> Self {
        let Request { kind, axes, paths } = request;
        let prepared = &step_view.prepared;
        let is_alike = |old: &&Self| {
            let old_prepared = &old.step_view.prepared;
            (old.kind, &old.axes) == (kind, &axes)
                && Arc::ptr_eq(&old_prepared.problem, &prepared.problem)
                && old_prepared.plan.kernel_spec == prepared.plan.kernel_spec
                && (kind != PictureKind::Landscape || old_prepared.aims_like(prepared))
        };
        let kept = earlier.filter(is_alike).map(|old| &old.content);
        let easel = Easel { step_view: &step_view, figures, kind, axes: &axes, kept };
        let (content, mut sheet) = match kind {
            PictureKind::Columns | PictureKind::Components => easel.boundary(),
            PictureKind::Histogram => easel.histogram(),
            PictureKind::Landscape => easel.landscape(&paths),
            PictureKind::Pair => easel.pair(),
            PictureKind::Features => easel.features(),
            PictureKind::Loss => easel.of_scores(loss::sheet),
            PictureKind::Kkt => easel.of_scores(kkt::sheet),
        };
        sheet.source = step_view.source();
        Self { step_view, kind, sheet, content, axes }
    }

    pub fn plane(&self) -> Option<&Arc<Plane>> {
        if let Content::Plane(plane) = &self.content { Some(plane) } else { None }
    }

    /// The names that can go across or up.
    pub fn axis_choices(&self) -> Vec<String> {
        match (&self.content, self.step_view.weights()) {
            (Content::Landscape(..), Some(weights)) => WeightNames::of(&self.step_view, &weights.objective).all(),
            (Content::Features(plane), _) => plane.choices.clone(),
            _ if self.kind == PictureKind::Columns => column_names(&self.step_view.prepared.problem),
            _ => Vec::new(),
        }
    }

    /// Its numbers, with the heading as the first line.
    pub fn table(&self) -> Vec<Vec<String>> {
        match &self.content {
            Content::Landscape(_, Some(landscape)) => landscape.table(),
            Content::Pair(subproblem) => subproblem.table(),
            Content::Histogram(histogram) => histogram.table(),
            Content::Plain | Content::Plane(_) | Content::Features(_) | Content::Landscape(_, None) => self.rows(),
        }
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let problem = &self.step_view.prepared.problem;
        let found = self.sheet.figures.iter().find_map(|figure| Some((figure, figure.rows()?)));
        let Some((figure, rows)) = found else { return Vec::new() };
        let heading = [&["row".into(), "class".into()], &figure.names[..]].concat();
        let line = |(index, &[x, y]): (usize, &[f64; 2])| {
            let class = problem.classes.name(problem.train.class[index]);
            (!x.is_nan()).then(|| vec![problem.train.id(index), class.into(), exact(x), exact(y)])
        };
        [heading].into_iter().chain(rows.places.iter().enumerate().filter_map(line)).collect()
    }
}
