//! α against y·f. At the optimum every row is on a staircase.

use super::{PictureKind, scatter};
use crate::analysis::Field;
use crate::plot::{Axis, Colour, Figure, Mark, Point, Sheet, Stroke};
use crate::run::StepView;
use crate::text;

/// C is in sight while it is at most this many times the greatest α.
const FARTHEST_BOUND: f64 = 4.0;

pub fn sheet(step_view: &StepView, scores: &[f64]) -> Sheet {
    let title = PictureKind::Kkt.title();
    let Some(duals) = step_view.duals() else { return Sheet::saying(title, "There are no α yet.") };
    let dual = &duals.dual;
    // Where rows have bounds of their own, each α is a share of its bound, so that there is still one staircase.
    let is_relative = !dual.is_hard() && dual.bounds.iter().any(|&bound| bound != dual.bounds[0]);
    let bound = if is_relative { 1.0 } else { dual.bounds.iter().copied().fold(0.0, f64::max) };
    let height = |row: usize| duals.alpha[row] / if is_relative { dual.bounds[row] } else { 1.0 };
    let places: Vec<Point> = (0..dual.len()).map(|row| [dual.y[row] * scores[row], height(row)]).collect();

    let tallest = places.iter().map(|place| place[1]).fold(0.0, f64::max);
    let is_in_sight = bound.is_finite() && (tallest == 0.0 || bound <= FARTHEST_BOUND * tallest);
    let up = Axis::linear((0.0, if is_in_sight { bound } else { tallest })).padded(0.08);
    let across = Axis::around_bulk(places.iter().map(|place| place[0])).holding([0.0, 2.0]).padded(0.04);
    let mut figure = Figure::new(["y·f", if is_relative { "α / Cᵢ" } else { "α" }], [across, up]);
    let top = bound.min(2.0 * up.high);
    let staircase = vec![[across.low, top], [1.0, top], [1.0, 0.0], [across.high, 0.0]];
    figure.marks.push(Mark::Line(staircase, Colour::First, Stroke::Solid));
    figure.marks.push(scatter::rows(step_view, places.as_slice().into()));
    if is_in_sight {
        figure.marks.push(Mark::Label(
            [across.value(0.98), bound],
            format!("α = C{}", if is_relative { "ᵢ" } else { "" }),
            Colour::First,
        ));
    }

    let tol = step_view.prepared.plan.tol;
    let off = (0..dual.len()).filter(|&row| Field::violation(duals.status(row), places[row][0]) > tol).count();
    let state = match off {
        0 if dual.gram.is_definite() => "Every row is on the staircase, so α is optimal.".into(),
        0 => "Every row is on the staircase. Under this kernel that may be only a local optimum.".into(),
        _ => format!("{} off the staircase, by more than {}.", rows_are(off), text::short(tol)),
    };
    let why = if dual.is_hard() {
        "A row outside the margin has α = 0, and one on it may have any α: a hard margin sets no bound."
    } else {
        "α is a row's pull: 0 outside the margin, and any amount on it. Inside, slack costs C a unit, so no row can pull \
         harder than C."
    };
    let mut caption = vec![format!("{state} {why}")];
    caption.extend(is_relative.then(|| "Each row's own C is C times its weight.".into()));
    if !is_in_sight && bound.is_finite() {
        caption.push(format!("The bound, {}, is far above.", text::short(bound)));
    }
    caption.extend(scatter::outside(&figure, &places));
    let legend = [vec![("─", Colour::First, "KKT conditions".into())], scatter::class_legend(step_view)].concat();
    Sheet { legend, caption, ..Sheet::of(title, figure) }
}

fn rows_are(count: usize) -> String {
    format!("{} {}", text::counted(count, "row"), if count == 1 { "is" } else { "are" })
}
