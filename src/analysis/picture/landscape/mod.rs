//! The objective's contours over a plane of weights, with the paths that runs took across it.

mod drawing;
mod goal;
mod slice;

use std::sync::Arc;

pub use goal::Goal;
use ndarray::{Array1, aview1};
use slice::{Quadratic, Slice};

use super::AxisNames;
use crate::analysis::WeightNames;
use crate::numeric::{self, pca};
use crate::plot::{Axis, Colour, Field, Point};
use crate::run::{StepView, Trail};
use crate::settings::{LogisticMethod, Optimizer};
use crate::solver::logistic::Weights;
use crate::text::exact;

/// The loss terms that one view may take to work out, and the most points that it has.
const MOST_TERMS: usize = 1_200_000;
const MOST_POINTS: usize = 54 * 36;

/// The operations that a Newton step may take for the sake of the caption.
const MOST_FOR_NEWTON: usize = 50_000_000;

/// The steps in the close view. Newton's shrink so fast that more would hide the last.
const RECENT: usize = 8;
const RECENT_OF_NEWTON: usize = 1;

pub struct Path {
    pub name: String,
    pub colour: Colour,
    pub trail: Trail,
}

/// A path on the plane, with each point's step.
pub struct Track {
    name: String,
    colour: Colour,
    pub points: Vec<(u64, Point)>,
}

/// A window on the plane, and the objective over it.
pub struct View {
    /// What is taken from a place on the plane to give a place on these axes.
    origin: Point,
    pub axes: [Axis; 2],
    pub heights: Arc<Field>,
}

pub struct Landscape {
    /// The two weights; or none, on the path's own plane.
    weights: Option<[String; 2]>,
    pub now: Point,
    minimum: Option<Point>,
    /// This run's first.
    pub tracks: Vec<Track>,
    pub model: Quadratic,
    pub whole: View,
    close: Option<View>,
    /// The share of the paths' length that lies in the plane.
    held: f64,
    rows_used: usize,
    /// What a step down the gradient can gain, as a share of what Newton's does.
    gradient_share: Option<f64>,
    /// Whether another method than the present one took some of the path's steps.
    is_mixed: bool,
}

impl Path {
    /// The run's own.
    pub fn of(step_view: &StepView, trail: &Trail) -> Self {
        let mut methods: Vec<_> = trail.optimizers().into_iter().map(Optimizer::name).collect();
        methods.extend(methods.is_empty().then(|| step_view.prepared.plan.optimizer().name()));
        Self { name: methods.join(", then "), colour: Colour::First, trail: trail.clone() }
    }
}

impl Landscape {
    pub fn new(step_view: &StepView, goal: &Goal, paths: &[Path], names: &AxisNames) -> Result<Self, &'static str> {
        let weights = step_view.weights().ok_or("There are no weights yet.")?;
        let objective = &*weights.objective;
        let theta = objective.plain_theta(&weights.theta);
        if objective.n() + usize::from(objective.has_bias()) < 2 {
            return Err("A landscape needs two weights, and this model has one.");
        }
        if !step_view.stats.objective.is_finite() || goal.theta.len() != theta.len() {
            return Err("The objective is too large here to be drawn.");
        }
        let space = step_view.prepared.feature_space();
        let waypoints = |path: &'_ Path| path.trail.within(space, theta.len()).cloned().collect::<Vec<_>>();
        let trails: Vec<_> = paths.iter().map(waypoints).collect();
        let visited: Vec<&[f64]> = trails.iter().flatten().map(|point| &*point.theta).collect();
        let (directions, chosen) = match two_weights(step_view, weights, goal, names) {
            Some((places, names)) => {
                (places.map(|place| Array1::from_shape_fn(theta.len(), |k| f64::from(k == place))), Some(names))
            }
            None => (own_plane(weights, goal, &visited), None),
        };

        let project = |theta: &[f64]| directions.each_ref().map(|direction| direction.dot(&aview1(theta)));
        let now = project(&theta.to_vec());
        let mut tracks = Vec::new();
        for (path, trail) in paths.iter().zip(&trails) {
            let points = trail.iter().map(|point| (point.step, project(&point.theta))).collect();
            tracks.push(Track { name: path.name.clone(), colour: path.colour, points });
        }
        let own = &mut tracks.first_mut().ok_or("There is no path yet.")?.points;
        let reached = own.partition_point(|point| point.0 < step_view.step);
        own.splice(reached..own.partition_point(|point| point.0 <= step_view.step), [(step_view.step, now)]);
        let is_newton = step_view.prepared.plan.optimizer() == Optimizer::Newton;
        let first_recent = reached.checked_sub(if is_newton { RECENT_OF_NEWTON } else { RECENT });
        let recent = first_recent.filter(|&first| first > 0).map(|first| own[first..=reached].to_vec());

        let slice = Slice::new(weights, &directions);
        let goal_place = project(&goal.theta.to_vec());
        let on_the_way = tracks.iter().flat_map(|track| &track.points).map(|point| point.1);
        let first_step = slice.model.steepest_step();
        let ahead = (step_view.step == 0).then_some([now[0] + first_step[0], now[1] + first_step[1]]);
        let whole = View::new(&slice, now, [0.0; 2], on_the_way.chain([[0.0; 2], goal_place]).chain(ahead).collect());
        let aim = slice.model.bottom().filter(|_| is_newton).map(|bottom| [now[0] + bottom[0], now[1] + bottom[1]]);
        let close =
            recent.map(|recent| View::new(&slice, now, now, recent.iter().map(|point| point.1).chain(aim).collect()));

        let squared = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
        let mut in_plane = 0.0;
        let mut in_all = 0.0;
        for ends in trails.iter().flat_map(|trail| trail.windows(2)) {
            let step: Vec<f64> = ends[1].theta.iter().zip(&*ends[0].theta).map(|(to, from)| to - from).collect();
            in_plane += squared(&project(&step)).sqrt();
            in_all += squared(&step).sqrt();
        }
        Ok(Self {
            weights: chosen,
            now,
            minimum: goal.is_minimum.then_some(goal_place),
            tracks,
            model: slice.model,
            whole,
            close,
            held: if in_all > 0.0 { in_plane / in_all } else { 1.0 },
            rows_used: slice.rows_used(),
            gradient_share: gradient_share(weights).or_else(|| slice.model.gradient_share()),
            is_mixed: paths[0].trail.optimizers().iter().any(|&method| method != step_view.prepared.plan.optimizer()),
        })
    }

    pub fn table(&self) -> Vec<Vec<String>> {
        let heading = [&["run".into(), "step".into()], &self.axis_names()[..]].concat();
        let lines = self.tracks.iter().flat_map(|track| {
            track.points.iter().map(|&(step, [x, y])| vec![track.name.clone(), step.to_string(), exact(x), exact(y)])
        });
        [heading].into_iter().chain(lines).collect()
    }

    fn axis_names(&self) -> [String; 2] {
        self.weights.clone().unwrap_or_else(|| ["along".into(), "across".into()])
    }
}

/// Over all the weights, where a Newton step is cheap enough. Each gain is slope² / (2·curvature) along its direction.
fn gradient_share(weights: &Weights) -> Option<f64> {
    let objective = &*weights.objective;
    if objective.x.stored() * objective.n().min(200) > MOST_FOR_NEWTON {
        return None;
    }
    let directions =
        [LogisticMethod::Gd { rate: None }, LogisticMethod::Newton].map(|method| weights.next_direction(method));
    let Quadratic { gradient, hessian } = Slice::new(weights, &directions).model;
    let [down_gradient, by_newton] = [0, 1].map(|k| gradient[k].powi(2) / hessian[k][k]);
    Some(down_gradient / by_newton).filter(|share| share.is_finite()).map(|share| share.min(1.0))
}

/// The places in θ and the names of the weights that were asked for, or of the only two that there are.
fn two_weights(
    step_view: &StepView,
    weights: &Weights,
    goal: &Goal,
    asked: &AxisNames,
) -> Option<([usize; 2], [String; 2])> {
    let names = WeightNames::of(step_view, &weights.objective);
    let largest_but = |taken: usize| {
        numeric::largest(names.places().filter(|&place| place != taken), 1, |&place| goal.theta[place].abs()).pop()
    };
    let places = match asked.each_ref().map(|asked| names.place_of(asked.as_deref()?)) {
        [Some(across), Some(up)] if across != up => [across, up],
        [Some(across), _] => [across, largest_but(across)?],
        [None, Some(up)] => [largest_but(up)?, up],
        [None, None] if names.places().count() == 2 => [0, 1],
        [None, None] => return None,
    };
    let is_bias = |place: usize| place == weights.objective.n();
    Some((places, places.map(|place| if is_bias(place) { "b".into() } else { format!("w of {}", names.name(place)) })))
}

/// u points from 0 to the goal, and v the way that the paths most stray from that line.
fn own_plane(weights: &Weights, goal: &Goal, visited: &[&[f64]]) -> [Array1<f64>; 2] {
    let objective = &*weights.objective;
    let length = goal.theta.len();
    let unit = |vector: Array1<f64>| {
        let norm = vector.dot(&vector).sqrt();
        (norm > 1e-150).then(|| vector / norm)
    };
    let nth = |place: usize| Array1::from_shape_fn(length, |k| f64::from(k == place));
    let u = unit(goal.theta.clone()).unwrap_or_else(|| nth(0));
    let off_line = |vector: Array1<f64>| &vector - &(&u * u.dot(&vector));

    // The first gradient stands in until there is a path, and fixes v's sign so that the picture never flips.
    let start = Array1::zeros(length);
    let first_move = off_line(-objective.plain_gradient(&objective.gradient(&start, &objective.scores(&start))));
    let strays: Vec<Array1<f64>> = visited.iter().map(|theta| off_line(aview1(theta).to_owned())).collect();
    let spread = |v: &Array1<f64>| strays.iter().fold(Array1::zeros(length), |sum, stray| sum + stray * stray.dot(v));
    let of_paths = pca::leading(1, length, spread).pop().filter(|found| found.1 > 1e-18 * goal.theta.dot(&goal.theta));
    let least_used = if u[0].abs() < u[1].abs() { 0 } else { 1 };
    let candidates = of_paths.map(|found| found.0).into_iter().chain([first_move.clone(), nth(least_used)]);
    let is_off_line = |v: &Array1<f64>| v.dot(v) > 1e-12;
    let v = candidates.filter_map(unit).map(off_line).find(is_off_line).and_then(unit).unwrap_or_else(|| nth(1));
    let sign = if v.dot(&first_move) < 0.0 { -1.0 } else { 1.0 };
    [u, v * sign]
}

impl View {
    /// A window that holds `places`.
    fn new(slice: &Slice, now: Point, origin: Point, places: Vec<Point>) -> Self {
        let range = |k: usize| numeric::extent(places.iter().map(|place| place[k] - origin[k])).unwrap_or_default();
        let [across, up] = [0, 1].map(range);
        // A straight path has no width, so the valley's own gives the window one.
        let hessian = slice.model.hessian;
        let natural = (across.1 - across.0) * (hessian[0][0] / hessian[1][1]).sqrt().min(1.0);
        let lacking = ((natural / 8.0 - (up.1 - up.0)) / 2.0).max(0.0);
        let axes = [Axis::linear(across).padded(0.15), Axis::linear((up.0 - lacking, up.1 + lacking)).padded(0.35)];

        let points = (MOST_TERMS / slice.rows_used()).min(MOST_POINTS) as f64;
        let [columns, rows] = [1.5, 1.0 / 1.5].map(|aspect| (aspect * points).sqrt() as usize);
        let from_now = |shares: [f64; 2]| [0, 1].map(|k| axes[k].value(shares[k]) + (origin[k] - now[k]));
        let heights = slice.heights(&Field::points(columns, rows).map(from_now).collect::<Vec<_>>());
        Self { origin, axes, heights: Arc::new(Field::new(columns, heights)) }
    }
}
