//! The rows in feature space, where f(x) = ⟨w, φ(x)⟩ + b is flat and so the boundary is straight.

use ndarray::{Array1, Array2};

use super::feature_plane::FeaturePlane;
use super::{PictureKind, scatter};
use crate::kernel::Kernel;
use crate::numeric::cholesky;
use crate::plot::{Colour, Field, Figure, Point, Sheet};
use crate::run::StepView;
use crate::text;

pub fn sheet(step_view: &StepView, scores: Option<&[f64]>, plane: &FeaturePlane) -> Sheet {
    let mut figure = Figure::new([&plane.names[0], &plane.names[1]], plane.ranges);
    let mut caption = vec![about(step_view, plane)];
    let mut legend = scatter::class_legend(step_view);
    if let Some(scores) = scores.filter(|scores| scores.iter().any(|&score| score != 0.0)) {
        let flat = fitted_plane(&plane.places, scores);
        let field = Field::new(2, Field::points(2, 2).map(|corner| flat(figure.point(corner))).collect());
        scatter::add_boundary(&mut figure, step_view, &field);
        legend.push(("─", Colour::Black, "f = 0".into()));
        if let count @ 1.. = scatter::misplaced(&figure, &plane.places, &field, scores) {
            let rows = text::counted(count, "row");
            caption.push(format!("f uses the other directions too, which put {rows} on another side than drawn."));
        }
    }
    figure.marks.push(scatter::rows(step_view, plane.places.clone()));
    caption.extend(scatter::outside(&figure, &plane.places));
    let placed = plane.places.iter().filter(|place| !place[0].is_nan()).count();
    caption
        .extend((placed < plane.places.len()).then(|| format!("Drawn: a sample of {}.", text::counted(placed, "row"))));
    Sheet { legend, caption, ..Sheet::of(PictureKind::Features.title(), figure) }
}

/// f over the plane, by least squares. That is f itself where the features not shown follow their trend in these two.
fn fitted_plane(places: &[Point], scores: &[f64]) -> impl Fn(Point) -> f64 + use<> {
    let rows = places.iter().zip(scores).filter(|(place, _)| !place[0].is_nan());
    let rows: Vec<[f64; 3]> = rows.map(|(&[x, y], &score)| [x, y, score]).collect();
    let mean = [0, 1, 2].map(|k| rows.iter().map(|row| row[k]).sum::<f64>() / rows.len() as f64);
    let product = |j: usize, k: usize| rows.iter().map(|row| (row[j] - mean[j]) * (row[k] - mean[k])).sum::<f64>();
    let normal = Array2::from_shape_fn((2, 2), |(j, k)| product(j, k));
    let slope = cholesky::solve(normal, &Array1::from_shape_fn(2, |k| product(k, 2)));
    move |[x, y]| mean[2] + slope[0] * (x - mean[0]) + slope[1] * (y - mean[1])
}

/// Whether the boundary is straight in the columns already.
pub fn is_straight(step_view: &StepView) -> bool {
    let spec = &step_view.prepared.plan.kernel_spec;
    matches!(spec.kernel, Kernel::Linear | Kernel::Poly { degree: 1, .. }) && !spec.normalize
}

fn about(step_view: &StepView, plane: &FeaturePlane) -> String {
    let kernel = &step_view.prepared.plan.kernel_spec.kernel;
    let [across, up] = &plane.names;
    match plane.dimension {
        _ if !kernel.is_definite() => {
            format!("This {} kernel is no inner product, so these components are only a likeness.", kernel.name())
        }
        _ if is_straight(step_view) => {
            "Under this kernel φ(x) is no more than x itself, so the boundary is straight in the columns too.".into()
        }
        Some(dimension) => {
            let columns = step_view.prepared.problem.preparation.feature_names();
            let is_square = |name: &&String| columns.iter().any(|column| name.strip_suffix('²') == Some(column));
            let is_column = |name: &&String| columns.iter().any(|column| column == *name);
            let curve = match [across, up] {
                names if names.iter().all(is_square) => "is a circle, an ellipse or a hyperbola",
                names if names.iter().all(is_column) => "is a line too, and it is the other features that bend it",
                _ => "is a curve",
            };
            format!(
                "The kernel is the inner product of {dimension} features φ(x), and the boundary is straight in them. \
                 A line a·{across} + b·{up} = c {curve} in the columns."
            )
        }
        None => "The kernel is an inner product of features φ(x), and the boundary is straight in them. These are two \
                 main directions of φ(x), found from K alone."
            .into(),
    }
}
