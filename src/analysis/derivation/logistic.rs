//! From the likelihood to the matrix form, from the differential to the gradient, and on to the Hessian.

use ndarray::{Array1, Zip, s};

use super::{Line, Section, lasso};
use crate::analysis::PictureKind::Landscape;
use crate::analysis::weight_names::WeightNames;
use crate::run::StepView;
use crate::settings::Encoding::{self, PlusMinus, ZeroOne};
use crate::settings::Plan;
use crate::solver::logistic::{Likelihood, Objective, Weights};
use crate::{numeric, text};

/// The name of the usual direction.
pub const NEXT_STEP: &str = "the next step";

/// The most that any score moves in a first and in a second difference. Each balances rounding against curvature.
pub(super) const FIRST_DIFFERENCE: f64 = 1e-5;
const SECOND_DIFFERENCE: f64 = 1e-3;

/// The share by which a literal form, or a measured one, may be off before it is said to be.
pub(super) const LITERAL: f64 = 1e-7;
pub(super) const MEASURED: f64 = 1e-4;

const LISTED: usize = 3;

/// The symbols of the formulas, at this step.
struct Symbols<'a> {
    plan: &'a Plan,
    objective: &'a Objective,
    y: &'a Array1<f64>,
    c: &'a Array1<f64>,
    z: &'a Array1<f64>,
    lambda: f64,
    w: Array1<f64>,
    /// The direction, of unit length, and what it does to the scores.
    dw: Array1<f64>,
    db: f64,
    dz: Array1<f64>,
}

/// σ as it is written, with no care for overflow.
pub(super) fn sigma(z: f64) -> f64 {
    1.0 / (1.0 + (-z).exp())
}

/// One of two texts, by whether the rows have weights.
pub(super) fn by_weights<'a>(plan: &Plan, plain: &'a str, weighted: &'a str) -> &'a str {
    if plan.is_weighted() { weighted } else { plain }
}

pub(super) fn penalised(plan: &Plan, formula: &str, of_penalty: &str) -> String {
    if plan.l2() > 0.0 { format!("{formula} + {of_penalty}") } else { formula.into() }
}

pub(super) fn name_of_f(plan: &Plan) -> &'static str {
    if plan.l1() > 0.0 {
        "smooth part"
    } else if plan.minimises_plain_nll() {
        "NLL"
    } else {
        "objective"
    }
}

/// The objective's derivative in each score.
fn residual_formula(plan: &Plan, encoding: Encoding) -> &'static str {
    match encoding {
        ZeroOne => by_weights(plan, "(σ(z) − y)", "(c ⊙ (σ(z) − y))"),
        PlusMinus => by_weights(plan, "(−y ⊙ σ(−y ⊙ z))", "(−c ⊙ y ⊙ σ(−y ⊙ z))"),
    }
}

pub fn gradient_formula(plan: &Plan, encoding: Encoding) -> String {
    penalised(plan, &format!("∇w = Xᵀ{}", residual_formula(plan, encoding)), "λw")
}

pub fn chain(step_view: &StepView, weights: &Weights, along: Option<&str>) -> Option<(String, Vec<Section>)> {
    let plan = &step_view.prepared.plan;
    let objective = &*weights.objective;
    let n = objective.n();
    let names = WeightNames::of(step_view, objective);
    let named = along.and_then(|name| Some((name, names.place_of(name)?)));
    let direction = match named {
        Some((_, place)) => Array1::from_shape_fn(n + 1, |k| f64::from(k == place)),
        None => weights.next_direction(plan.logistic()?.method),
    };
    let direction = &direction / direction.dot(&direction).sqrt().max(f64::MIN_POSITIVE);
    let symbols = Symbols {
        plan,
        objective,
        y: &objective.y,
        c: &objective.weights,
        z: &weights.z,
        lambda: objective.l2,
        w: weights.w().iter().copied().collect(),
        dw: direction.slice(s![..n]).to_owned(),
        db: direction[n],
        dz: objective.scores(&objective.theta_of_plain(direction.clone())),
    };

    let slope = objective.plain_gradient(&objective.gradient(&weights.theta, &weights.z)).dot(&direction);
    let curvature = symbols.curvature();
    let along = named.map_or(NEXT_STEP, |named| named.0);
    let what = name_of_f(plan);
    let section = |title: String, is_equal, lines| Section { title, is_equal, lines };
    let smooth = step_view.stats.objective - objective.l1_penalty(&weights.theta);
    let mut sections = vec![
        section(format!("The {what} F, from the likelihood"), true, symbols.to_matrices(smooth)),
        section(format!("Its slope along {along}"), true, symbols.to_gradient(slope, &names)),
        section("Its curvature that way".into(), true, symbols.to_hessian(curvature)),
    ];
    let plain_step = || section("The step".into(), false, vec![best_length(slope, curvature)]);
    sections.push(lasso::section(step_view, weights).unwrap_or_else(plain_step));
    let mut definitions = "z = Xw + b,  p = σ(z) = 1/(1 + exp(−z)),  dz = X·dw + db".to_owned();
    definitions += by_weights(plan, "", ",  c: the rows' weights");
    definitions.extend((plan.l2() > 0.0).then(|| format!(",  λ = {}", text::short(plan.l2()))));
    definitions.extend((plan.l1() > 0.0).then(|| format!(",  λ₁ = {}", text::short(plan.l1()))));
    Some((definitions, sections))
}

impl Symbols<'_> {
    /// Σ c·term(y, z), and the penalty.
    fn sum(&self, term: impl Fn(f64, f64) -> f64) -> f64 {
        Zip::from(self.c).and(self.y).and(self.z).fold(0.0, |sum, c, &y, &z| sum + c * term(y, z)) + self.penalty()
    }

    fn penalty(&self) -> f64 {
        self.lambda / 2.0 * self.w.dot(&self.w)
    }

    fn to_matrices(&self, truth: f64) -> Vec<Line> {
        let Self { plan, y, c, z, .. } = *self;
        let sum = by_weights(plan, "Σ ", "Σ c·");
        let line =
            |name, formula: &str, value, reason| Line::new(name, penalised(plan, formula, "½λ|w|²"), value, reason);
        let lines = match plan.encoding {
            ZeroOne => [
                line(
                    "likelihood",
                    &format!("−{sum}[y·log p + (1 − y)·log(1 − p)]"),
                    self.sum(|y, z| -(y * sigma(z).ln() + (1.0 - y) * (1.0 - sigma(z)).ln())),
                    "A row's own label has the probability p if y = 1, and 1 − p if y = 0. The likelihood is their \
                     product, and −log makes it a sum to minimise.",
                ),
                line(
                    "gather",
                    &format!("−{sum}[y·log(p / (1 − p)) + log(1 − p)]"),
                    self.sum(|y, z| -(y * (sigma(z) / (1.0 - sigma(z))).ln() + (1.0 - sigma(z)).ln())),
                    "Gather the terms that have y in them.",
                ),
                line(
                    "log-odds",
                    &format!("{sum}[−y·z + log(1 + exp z)]"),
                    self.sum(|y, z| -y * z + (1.0 + z.exp()).ln()),
                    "The log-odds, log(p / (1 − p)), are z. And 1 − p = 1 / (1 + exp z).",
                ),
                line(
                    "as matrices",
                    by_weights(plan, "−yᵀz + 1ᵀlog(1 + exp z)", "−(c ⊙ y)ᵀz + cᵀlog(1 + exp z)"),
                    -(c * y).dot(z) + c.dot(&(1.0 + z.exp()).ln()) + self.penalty(),
                    "A sum over the rows is an inner product. log and exp act on each entry.",
                ),
            ],
            PlusMinus => [
                line(
                    "likelihood",
                    &format!("−{sum}log σ(y·z)"),
                    self.sum(|y, z| -sigma(y * z).ln()),
                    "Since 1 − σ(z) = σ(−z), a row's own label has the probability σ(y·z) for either y. The \
                     likelihood is their product, and −log makes it a sum to minimise.",
                ),
                line(
                    "write σ out",
                    &format!("−{sum}log(1 / (1 + exp(−y·z)))"),
                    self.sum(|y, z| -(1.0 + (-y * z).exp()).recip().ln()),
                    "Put in what σ is.",
                ),
                line(
                    "gather",
                    &format!("{sum}log(1 + exp(−y·z))"),
                    self.sum(|y, z| (1.0 + (-y * z).exp()).ln()),
                    "−log(1 / a) = log a.",
                ),
                line(
                    "as matrices",
                    by_weights(plan, "1ᵀlog(1 + exp(−y ⊙ z))", "cᵀlog(1 + exp(−y ⊙ z))"),
                    c.dot(&(1.0 + (-y * z).exp()).ln()) + self.penalty(),
                    "A sum over the rows is an inner product. ⊙, log and exp act on each entry.",
                ),
            ],
        };
        lines.map(|line| line.held_to(truth, LITERAL, |value| self.why_not_literal(value))).into()
    }

    fn why_not_literal(&self, value: f64) -> String {
        let farthest = text::significant(self.z.fold(0.0, |most: f64, z| most.max(z.abs())), 3);
        let what = if value.is_finite() {
            "digits cancel: a tiny loss is what is left of numbers near 1 or near z"
        } else {
            "it overflows: p rounds to 0 or 1 and its log is −∞, or exp passes 1e308"
        };
        format!(
            "As written {what}. |z| reaches {farthest}. The solver takes log(1 + exp z) as max(z, 0) + log1p(exp(−|z|))."
        )
    }

    /// F(w + h·dw), by the solver's own safe form.
    fn objective_at(&self, h: f64) -> f64 {
        let theta = (&self.w + &(h * &self.dw)).into_iter().chain([0.0]).collect();
        self.objective.value(&theta, &(self.z + &(h * &self.dz))).objective
    }

    /// The h at which no score moves by more than `most`.
    fn step_for(&self, most: f64) -> f64 {
        most / self.dz.fold(most, |farthest: f64, change| farthest.max(change.abs()))
    }

    fn to_gradient(&self, truth: f64, names: &WeightNames) -> Vec<Line> {
        let Self { plan, objective, y, c, z, ref dz, ref dw, db, .. } = *self;
        let of_penalty = self.lambda * self.w.dot(dw);
        let line =
            |name, formula: &str, value, reason| Line::new(name, penalised(plan, formula, "λwᵀdw"), value, reason);

        let h = self.step_for(FIRST_DIFFERENCE);
        let measured = Line::new(
            "measured",
            "(F(w + h·dw) − F(w − h·dw)) / 2h",
            (self.objective_at(h) - self.objective_at(-h)) / (2.0 * h),
            "Nudge w both ways along a direction dw of length 1, and see how F changes. No calculus yet.",
        );
        let (differential, r) = match plan.encoding {
            ZeroOne => (
                line(
                    "differential",
                    by_weights(plan, "−yᵀdz + 1ᵀ(σ(z) ⊙ dz)", "−(c ⊙ y)ᵀdz + cᵀ(σ(z) ⊙ dz)"),
                    -(c * y).dot(dz) + c.dot(&(z.mapv(sigma) * dz)) + of_penalty,
                    "Differentiate the matrix form term by term: d log(1 + exp z) = σ(z) ⊙ dz.",
                ),
                c * &(z.mapv(sigma) - y),
            ),
            PlusMinus => (
                line(
                    "differential",
                    by_weights(plan, "1ᵀ(σ(−y ⊙ z) ⊙ (−y ⊙ dz))", "cᵀ(σ(−y ⊙ z) ⊙ (−y ⊙ dz))"),
                    c.dot(&((-y * z).mapv(sigma) * (-y * dz))) + of_penalty,
                    "Differentiate the matrix form: d log(1 + exp u) = σ(u) ⊙ du, and here u = −y ⊙ z.",
                ),
                c * &(-y * (-y * z).mapv(sigma)),
            ),
        };
        let residual = residual_formula(plan, plan.encoding);
        let inner = line(
            "take dz out",
            &format!("{residual}ᵀdz"),
            r.dot(dz) + of_penalty,
            "1ᵀ(a ⊙ b) = aᵀb. What multiplies dz is each row's error: how far its p is from its label.",
        );

        let mut diagonal = 0.0;
        for (row, r) in r.iter().enumerate() {
            objective.x.row(row).for_each(|feature, value| diagonal += r * value * dw[feature]);
            diagonal += r * (objective.shift.dot(dw) + db);
        }
        let trace = line(
            "trace",
            &format!("tr({residual}ᵀ(X·dw + db))"),
            diagonal + of_penalty,
            "Put in dz. A number is its own trace, and dF = tr(∇ᵀdw) is what defines the gradient ∇.",
        );

        let of_rows = objective.x.transposed_times(&r.to_vec(), &objective.threads) + r.sum() * &objective.shift;
        let gradient = of_rows + self.lambda * &self.w;
        let steepest = numeric::largest(0..gradient.len(), LISTED, |&feature| gradient[feature].abs());
        let mut working: Vec<_> = steepest.into_iter().map(|j| (format!("∇ {}", names.name(j)), gradient[j])).collect();
        working.extend(objective.has_bias().then(|| ("∇b".into(), r.sum())));
        let read_off = Line::new(
            "gradient",
            gradient_formula(plan, plan.encoding),
            gradient.dot(dw) + r.sum() * db,
            "Read ∇ off as the transpose of what multiplies dw: the rows, each weighed by its error. For b it is the \
             errors' sum.",
        );

        let cancels = |_| "The slope is nearly 0, so it is what is left when large terms cancel.".into();
        let mut lines = vec![measured.held_to(truth, MEASURED, |_| cancelling("two"))];
        lines.extend(
            [differential, inner, trace, Line { working, ..read_off }.valued_as("∇ᵀdw")]
                .map(|line| line.held_to(truth, LITERAL, cancels)),
        );
        lines.into_iter().map(|line| line.beside(Landscape)).collect()
    }

    /// dwᵀH·dw, by the solver's own safe form.
    fn curvature(&self) -> f64 {
        (self.objective.curvatures(self.z) * &self.dz).dot(&self.dz) + self.lambda * self.dw.dot(&self.dw)
    }

    fn to_hessian(&self, truth: f64) -> Vec<Line> {
        let Self { plan, objective, c, z, ref dz, ref dw, db, .. } = *self;
        let h = self.step_for(SECOND_DIFFERENCE);
        let measured = Line::new(
            "measured",
            "(F(w + h·dw) − 2F(w) + F(w − h·dw)) / h²",
            (self.objective_at(h) - 2.0 * self.objective_at(0.0) + self.objective_at(-h)) / (h * h),
            "How fast the slope itself changes along dw.",
        );
        let p = z.mapv(sigma);
        let scaled = c * &p * (1.0 - &p) * dz;
        let of_rows =
            objective.x.transposed_times(&scaled.to_vec(), &objective.threads) + scaled.sum() * &objective.shift;
        let formula = by_weights(plan, "H = Xᵀdiag(p ⊙ (1 − p))X", "H = Xᵀdiag(c ⊙ p ⊙ (1 − p))X");
        let hessian = Line::new(
            "Hessian",
            penalised(plan, formula, "λI"),
            (of_rows + self.lambda * dw).dot(dw) + scaled.sum() * db,
            "Differentiate ∇ again: dσ = p·(1 − p)·dz, so rows near the boundary give the curvature.",
        );
        let rounds = |_| "As written, 1 − p loses its digits where p is nearly 1.".into();
        let lines = [
            measured.held_to(truth, MEASURED, |_| cancelling("three")),
            hessian.valued_as("dwᵀH·dw").held_to(truth, LITERAL, rounds),
        ];
        lines.map(|line| line.beside(Landscape)).into()
    }
}

pub(super) fn cancelling(how_many: &str) -> String {
    format!("The {how_many} values of F agree in nearly all their digits, so their difference is largely rounding.")
}

fn best_length(slope: f64, curvature: f64) -> Line {
    let reason = "The bottom of the parabola with that slope and curvature. Gradient descent takes dw along −∇, where \
                  the curvature is high and so the step short. Newton solves H·dw = −∇, which finds that bottom in \
                  all directions at once.";
    let line = Line::new("best length", "−slope / curvature", -slope / curvature, reason).beside(Landscape);
    if curvature > 0.0 { line } else { line.without_value("There is no curvature that way, or no step left to take.") }
}
