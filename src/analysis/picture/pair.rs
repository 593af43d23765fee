//! One SMO step as Platt (1998) draws it: a box, a line through it, and a parabola along the line.
//!
//! The variable along the line is αⱼ. η is the solver's aᵢⱼ, and the violation its bᵢⱼ.

use super::{PictureKind, scatter};
use crate::kernel::Term;
use crate::numeric::{self, Threads};
use crate::plot::{Axis, Colour, Figure, Mark, Point, Sheet, Stroke};
use crate::run::{Figures, StepView};
use crate::settings::Optimizer;
use crate::solver::svm::{AlphaStatus, ONE_BLOCK};
use crate::solver::{PairStep, Step};
use crate::text::{exact, significant};

/// A peak is in sight while it is at most this many times as far out as the step went, and a bound up to twice that.
/// The parabola alone goes further.
const FARTHEST: f64 = 4.0;
const FARTHEST_ON_PARABOLA: f64 = 14.0;

/// The dual in two α, with all others fixed.
pub struct Subproblem {
    pub step: PairStep,
    y: [f64; 2],
    bounds: [f64; 2],
    /// η = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ.
    pub eta: f64,
    /// L and H: the αⱼ at which the line leaves the box.
    pub limits: [f64; 2],
    /// The αⱼ at the parabola's peak. It is infinite where η ≤ 0 leaves no peak.
    pub unclipped: f64,
}

fn three(value: f64) -> String {
    significant(value, 3).replace("inf", "∞")
}

impl Subproblem {
    /// That of the step which led here, if it was a pair's.
    pub fn of(step_view: &StepView) -> Option<Self> {
        let Step::Pair(step) = step_view.last.filter(|_| step_view.setup_before.is_none())? else { return None };
        let dual = &step_view.duals()?.dual;
        let y = step.rows.map(|row| dual.y[row as usize]);
        let bounds = step.rows.map(|row| dual.bounds[row as usize]);
        let kernel = dual.gram.matrix(&step.rows, &Threads::ONE);
        let eta = kernel[0] + kernel[3] - 2.0 * kernel[1];
        let [alpha_i, alpha_j] = step.before;
        let [low, high] = if y[0] == y[1] {
            [alpha_i + alpha_j - bounds[0], alpha_i + alpha_j]
        } else {
            [alpha_j - alpha_i, alpha_j - alpha_i + bounds[0]]
        };
        let unclipped = alpha_j - y[1] * step.violation / eta.max(0.0);
        Some(Self { step, y, bounds, eta, limits: [low.max(0.0), high.min(bounds[1])], unclipped })
    }

    /// (αⱼ, αᵢ) on the line that keeps Σ α·y.
    pub fn on_line(&self, alpha_j: f64) -> Point {
        [alpha_j, self.step.before[0] + self.y[0] * self.y[1] * (self.step.before[1] - alpha_j)]
    }

    /// How much higher the dual is there than before the step.
    pub fn gain_at(&self, alpha_j: f64) -> f64 {
        let d = self.y[1] * (self.step.before[1] - alpha_j);
        d * (self.step.violation - d * self.eta / 2.0)
    }

    /// The old α, the new ones and the peak.
    fn add_signs(&self, figure: &mut Figure, place: impl Fn(f64) -> Point) {
        figure.marks.push(Mark::Sign(place(self.step.before[1]), "○", Colour::Black));
        figure.marks.push(Mark::Sign(place(self.unclipped), "×", Colour::Second));
        figure.marks.push(Mark::Sign(place(self.step.after[1]), "●", Colour::Third));
    }

    fn box_figure(&self, names: &[String; 2]) -> Figure {
        let PairStep { before, after, .. } = self.step;
        let reached = before.into_iter().chain(after).fold(0.0, f64::max);
        let peak = Some(self.on_line(self.unclipped)).filter(|at| at[0].abs().max(at[1].abs()) <= FARTHEST * reached);
        let corner = [self.bounds[1], self.bounds[0]];
        let axes = [0, 1].map(|k| {
            let side = if corner[k] <= 2.0 * FARTHEST * reached { corner[k] } else { 1.5 * reached };
            Axis::linear((0.0, side)).holding(peak.map(|at| at[k])).padded(0.12)
        });
        let mut figure = Figure::new([&names[1], &names[0]], axes);
        let [right, top] = [0, 1].map(|k| corner[k].min(2.0 * axes[k].high));
        let outline = vec![[0.0, 0.0], [right, 0.0], [right, top], [0.0, top], [0.0, 0.0]];
        figure.marks.push(Mark::Line(outline, Colour::Grey, Stroke::Solid));
        let whole = [axes[0].low, axes[0].high];
        let allowed = [self.limits[0], self.limits[1].min(whole[1])];
        figure.marks.push(Mark::Line(whole.map(|at| self.on_line(at)).into(), Colour::First, Stroke::Dashed));
        figure.marks.push(Mark::Line(allowed.map(|at| self.on_line(at)).into(), Colour::First, Stroke::Solid));
        for (limit, name) in self.limits.into_iter().zip(["L", "H"]) {
            figure.marks.push(Mark::Label(self.on_line(limit), name.into(), Colour::Black));
        }
        self.add_signs(&mut figure, |at| self.on_line(at));
        figure
    }

    fn parabola(&self, name: &str) -> Figure {
        let from = self.step.before[1];
        let moved = (self.step.after[1] - from).abs();
        let to_peak = self.unclipped - from;
        // The parabola is back at its first height twice as far out as its peak.
        let reach = match to_peak.abs() / moved {
            ..=FARTHEST => 2.0 * to_peak,
            ..=FARTHEST_ON_PARABOLA => 1.15 * to_peak,
            _ => FARTHEST * moved * to_peak.signum(),
        };
        let across = Axis::linear((from.min(from + reach), from.max(from + reach))).padded(0.12);
        let whole = [across.low, across.high];
        let heights = whole.into_iter().chain([self.unclipped.clamp(whole[0], whole[1])]).map(|at| self.gain_at(at));
        let up = Axis::linear(numeric::extent(heights).unwrap_or_default()).padded(0.1);
        let mut figure = Figure::new([name, "rise in the dual"], [across, up]);
        for (limit, name) in self.limits.into_iter().zip(["L", "H"]) {
            figure.rule(limit, Colour::Grey, Stroke::Solid);
            figure.marks.push(Mark::Sign([limit, up.value(0.97)], name, Colour::Black));
        }
        let allowed = [self.limits[0].max(whole[0]), self.limits[1].min(whole[1])];
        figure.graph(whole, |at| self.gain_at(at), Colour::Grey, Stroke::Dashed);
        figure.graph(allowed, |at| self.gain_at(at), Colour::First, Stroke::Solid);
        self.add_signs(&mut figure, |at| [at, self.gain_at(at)]);
        figure
    }

    /// Why the step ended where it did. `statuses` are those of the new α.
    fn outcome(&self, names: &[String; 2], statuses: [AlphaStatus; 2], c: Option<f64>) -> String {
        let [low, high] = self.limits.map(three);
        let eta = three(self.eta);
        let peak = if self.unclipped.is_finite() {
            format!("The dual peaks at {} = {}", names[1], three(self.unclipped))
        } else {
            "The dual rises all along the line".into()
        };
        if !self.step.clipped {
            return format!("Not clipped. {peak}, between L = {low} and H = {high}. η = {eta}.");
        }
        let end = if self.unclipped > self.step.before[1] { "H" } else { "L" };
        let stop = |side: usize| match statuses[side] {
            AlphaStatus::Zero => Some(format!("{} would fall below 0", names[side])),
            AlphaStatus::Free => None,
            AlphaStatus::Bounded if Some(self.bounds[side]) == c => Some(format!("{} would pass C", names[side])),
            AlphaStatus::Bounded => {
                Some(format!("{} would pass C × its weight, {}", names[side], three(self.bounds[side])))
            }
        };
        let stop = stop(1).or(stop(0)).unwrap_or("the line leaves the box".into());
        format!("Clipped at {end}. {peak}, but beyond {end}, {stop}. L = {low}, H = {high}, η = {eta}.")
    }

    pub fn table(&self) -> Vec<Vec<String>> {
        let PairStep { before, after, violation, gain, .. } = self.step;
        let values = [
            ("alpha_i_before", before[0]),
            ("alpha_j_before", before[1]),
            ("alpha_i_after", after[0]),
            ("alpha_j_after", after[1]),
            ("alpha_j_unclipped", self.unclipped),
            ("L", self.limits[0]),
            ("H", self.limits[1]),
            ("eta", self.eta),
            ("violation", violation),
            ("gain", gain),
        ];
        [0, 1].map(|line| values.map(|(name, value)| if line == 0 { name.into() } else { exact(value) }).into()).into()
    }
}

/// Each row's y − f(x), and its α, before the pair moved; or with no pair, as they are.
pub fn shortfalls(step_view: &StepView, figures: &Figures, step: Option<&PairStep>) -> Option<Vec<Point>> {
    let duals = step_view.duals()?;
    let dual = &duals.dual;
    let margins = figures.margins.as_ref()?;
    let mut alpha = duals.alpha.to_vec();
    let mut gradient: Vec<f64> = dual.y.iter().zip(&margins.scores).map(|(y, f)| y - f + margins.bias).collect();
    let mut bias = margins.bias;
    if let Some(step) = step {
        let moved = [0, 1].map(|side| {
            let row = step.rows[side];
            alpha[row as usize] = step.before[side];
            Term { row, weight: dual.y[row as usize] * (step.after[side] - step.before[side]) }
        });
        let changes = dual.gram.sums(&moved, &dual.gram.all_rows(), &Threads::ONE);
        gradient.iter_mut().zip(changes).for_each(|(gradient, change)| *gradient += change);
        bias = dual.bias(&alpha, gradient.iter().copied().enumerate());
    }
    Some(gradient.into_iter().zip(alpha).map(|(gradient, alpha)| [gradient - bias, alpha]).collect())
}

/// Spreads rows evenly about their line, so that equal ones do not hide each other.
fn jitter(row: usize) -> f64 {
    0.6 * ((row as f64 * std::f64::consts::GOLDEN_RATIO).fract() - 0.5)
}

/// The rows that can still ask for a higher f on one line, and those that can ask for a lower on another.
fn violations(step_view: &StepView, shortfalls: &[Point], pair: Option<[u32; 2]>) -> Option<Figure> {
    let dual = &step_view.duals()?.dual;
    let place = |(row, &[shortfall, alpha]): (usize, &Point)| {
        let sets = dual.index_sets(row, alpha);
        // A free row is in both sets, and is drawn between them.
        [shortfall, f64::from(sets.up == 0.0) - f64::from(sets.low == 0.0) + jitter(row)]
    };
    let places: Vec<Point> = shortfalls.iter().enumerate().map(place).collect();
    let breaks = |&&[shortfall, side]: &&Point| shortfall * side.round() >= 0.0;
    let worst = places.iter().filter(breaks).map(|place| place[0].abs()).fold(0.0, f64::max);
    let chosen = pair.into_iter().flatten().map(|row| places[row as usize][0]);
    let across = Axis::linear((-worst, worst)).holding(chosen).padded(0.25);
    let name = if pair.is_some() { "y − f before the step" } else { "y − f" };
    let mut figure = Figure::new([name, "which way α·y can move"], [across, Axis::linear((-1.6, 1.6))]);
    figure.ticks[1] = Some([(-1.0, "fall"), (0.0, "both"), (1.0, "rise")].map(|(at, word)| (at, word.into())).into());
    figure.rule(0.0, Colour::Grey, Stroke::Dashed);
    figure.marks.push(scatter::rows(step_view, places.as_slice().into()));
    for row in pair.into_iter().flatten().map(|row| row as usize) {
        figure.marks.push(Mark::Label(places[row], step_view.prepared.problem.train.short_id(row), Colour::Black));
    }
    Some(figure)
}

pub fn sheet(step_view: &StepView, figures: Option<&Figures>, subproblem: Option<&Subproblem>) -> Sheet {
    let train = &step_view.prepared.problem.train;
    let step = subproblem.map(|subproblem| &subproblem.step);
    let shortfalls = figures.and_then(|figures| shortfalls(step_view, figures, step));
    let of_rows = shortfalls.as_ref().and_then(|all| violations(step_view, all, step.map(|step| step.rows)));
    let mut sheet = Sheet { title: PictureKind::Pair.title().into(), ..Sheet::default() };
    let Some(subproblem) = subproblem else {
        let rule = "SMO pairs the row whose α·y can rise and whose y − f is greatest with one whose α·y can fall and \
                    whose y − f is less.";
        let caption = vec![why_no_pair(step_view).into(), rule.into()];
        return Sheet { figures: Vec::from_iter(of_rows), legend: scatter::class_legend(step_view), caption, ..sheet };
    };

    let rows = subproblem.step.rows.map(|row| row as usize);
    let ids = rows.map(|row| train.short_id(row));
    let names = ids.each_ref().map(|id| format!("α({id})"));
    sheet.figures =
        [subproblem.box_figure(&names), subproblem.parabola(&names[1])].into_iter().chain(of_rows).collect();
    sheet.legend = vec![
        ("○", Colour::Black, "before".into()),
        ("●", Colour::Third, "after".into()),
        ("×", Colour::Second, "unclipped".into()),
        ("─", Colour::First, "Σ α·y = 0".into()),
        ("─", Colour::Grey, "0 ≤ α ≤ C".into()),
    ];
    sheet.legend.retain(|entry| entry.0 != "×" || subproblem.step.clipped && subproblem.unclipped.is_finite());
    let noun = train.dataset.row_noun();
    let values = shortfalls.map(|all| rows.map(|row| three(all[row][0])));
    let apart = match values {
        Some([i, j]) => format!("y − f was {i} at {noun} {} and {j} at {}", ids[0], ids[1]),
        None => format!("y − f was greater at {noun} {} than at {}", ids[0], ids[1]),
    };
    let among = if train.len() > ONE_BLOCK { " within its block" } else { "" };
    sheet.caption = vec![
        subproblem.outcome(&names, rows.map(|row| step_view.kind(row)), step_view.prepared.plan.c()),
        format!("Chosen{among} as {apart}: a violation of {}.", three(subproblem.step.violation)),
        "Of the rows whose α·y can rise, the first has the greatest y − f. Its partner is the one that promises most gain.".into(),
    ];
    let to_peak = "The violation is the parabola's first slope, and η = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ its curvature, so the peak lies violation / η away.";
    sheet.caption.extend((subproblem.eta > 0.0).then(|| to_peak.into()));
    sheet
}

fn why_no_pair(step_view: &StepView) -> &'static str {
    match step_view.last {
        _ if step_view.prepared.plan.optimizer() == Optimizer::Cd => {
            "Coordinate descent moves one α at a time, so it has no pairs. They are SMO's."
        }
        Some(Step::Leap(_)) => "This step was a leap, which moved many α and no pair.",
        Some(_) => "No pair has moved since the last change. The next step shows its box and its parabola.",
        None => "No pair has moved yet. The first step shows its box and its parabola.",
    }
}
