//! The boundary's picture.

use std::sync::Arc;

use crate::data::{Class, Problem};
use crate::numeric;
use crate::plot::{Axes, Axis, Field, Plane, histogram};
use crate::run::{Figures, StepView};

/// Finer than any pane, which adds neighbouring bins together.
const BINS: usize = 2048;

/// Operations spent on the boundary's shading. A rough one, of a large run in motion, takes little from the solver.
const FINE: f64 = 3e8;
const ROUGH: f64 = 4e7;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PictureKind {
    Plane(Axes),
    Histogram,
}

pub struct Picture {
    pub step_view: Arc<StepView>,
    pub plane: Option<Arc<Plane>>,
    pub field: Option<Field>,
    /// The range of the scores, and their counts in the negative class and the positive one.
    pub scores: Option<(Axis, [Vec<usize>; 2])>,
    pub figures: Option<Arc<Figures>>,
}

impl PictureKind {
    /// The kinds that suit a problem, the usual one first.
    pub fn choices(problem: &Problem) -> Vec<Self> {
        let columns = Self::Plane(Axes::Columns(0, 1));
        let components = Self::Plane(Axes::Components);
        match problem.preparation.width() {
            0 | 1 => vec![Self::Histogram],
            2 => vec![columns, Self::Histogram],
            3..5000 => vec![components, columns, Self::Histogram],
            _ => vec![Self::Histogram, components, columns],
        }
    }
}

impl Picture {
    pub fn new(
        step_view: Arc<StepView>,
        figures: Option<Arc<Figures>>,
        kind: PictureKind,
        earlier: Option<&Self>,
    ) -> Self {
        let problem = step_view.prepared.problem.clone();
        let mut picture = Self { step_view, plane: None, field: None, scores: None, figures };
        if let (PictureKind::Plane(axes), Some(matrix)) = (kind, problem.train.x.matrix()) {
            let same = earlier
                .filter(|old| Arc::ptr_eq(&old.step_view.prepared.problem, &problem))
                .and_then(|old| old.plane.clone());
            let plane =
                same.filter(|plane| plane.axes == axes).unwrap_or_else(|| Arc::new(Plane::new(&problem, matrix, axes)));
            picture.field = match &picture.figures {
                Some(figures) => plane.field(&figures.model, FINE),
                None => picture.step_view.rough_model().and_then(|model| plane.field(&model, ROUGH)),
            };
            picture.plane = Some(plane);
        } else if let Some(scores) = picture.figures.as_ref().map(|figures| &figures.train.scores) {
            let axis = Axis::linear(numeric::extent(scores.iter().copied().chain([-1.2, 1.2])).unwrap_or_default())
                .padded(0.03);
            let of_class = |class| problem.train.indices_of(class).map(|index| scores[index]);
            picture.scores = Some((axis, Class::BOTH.map(|class| histogram(of_class(class), &axis, BINS))));
        }
        picture
    }
}
