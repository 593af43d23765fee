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
        let scores = step_view.weights().and_then(|weights| weights.z.as_slice());
        let scores = scores.or(figures.map(|figures| &figures.train.scores[..]));
        let (content, mut sheet) = match (kind, scores) {
            (PictureKind::Columns | PictureKind::Components, _) => {
                let known = if let Some(Content::Plane(plane)) = kept { Some(plane.clone()) } else { None };
                match known.or_else(|| boundary::plane(&prepared.problem, kind, &axes).map(Arc::new)) {
                    Some(plane) => (Content::Plane(plane.clone()), boundary::sheet(&step_view, figures, &plane)),
                    None => (Content::Plain, Sheet::saying(kind.title(), "A plane needs two columns.")),
                }
            }
            (PictureKind::Landscape, _) => {
                let known = if let Some(Content::Landscape(goal, _)) = kept { Some(goal.clone()) } else { None };
                let goal = known.unwrap_or_else(|| Arc::new(Goal::of(prepared)));
                let landscape = Landscape::new(&step_view, &goal, &paths, &axes);
                let sheet = match &landscape {
                    Ok(landscape) => landscape.sheet(&step_view),
                    Err(why) => Sheet::saying(kind.title(), *why),
                };
                (Content::Landscape(goal, landscape.ok().map(Box::new)), sheet)
            }
            (PictureKind::Pair, _) => {
                let subproblem = Subproblem::of(&step_view);
                let sheet = pair::sheet(&step_view, figures, subproblem.as_ref());
                (subproblem.map_or(Content::Plain, Content::Pair), sheet)
            }
            (PictureKind::Features, _) => {
                let known = if let Some(Content::Features(plane)) = kept { Some(plane.clone()) } else { None };
                match known.or_else(|| FeaturePlane::new(prepared, &axes).map(Arc::new)) {
                    Some(plane) => (Content::Features(plane.clone()), features::sheet(&step_view, scores, &plane)),
                    None => (Content::Plain, Sheet::saying(kind.title(), "The kernel cannot tell these rows apart.")),
                }
            }
            (PictureKind::Histogram | PictureKind::Loss | PictureKind::Kkt, None) => {
                (Content::Plain, Sheet::saying(kind.title(), "Shown once the rows' scores are known."))
            }
            (PictureKind::Histogram, Some(scores)) => {
                let histogram = Histogram::new(&prepared.problem.train, scores);
                let sheet = histogram.sheet(&step_view);
                (Content::Histogram(histogram), sheet)
            }
            (PictureKind::Loss, Some(scores)) => (Content::Plain, loss::sheet(&step_view, scores)),
            (PictureKind::Kkt, Some(scores)) => (Content::Plain, kkt::sheet(&step_view, scores)),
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
