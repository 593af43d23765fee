//! Softmax from the likelihood to the gradient, and how for two classes it is the 0/1 formula.

use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::logistic::{FIRST_DIFFERENCE, LITERAL, MEASURED, by_weights, cancelling, name_of_f, penalised, sigma};
use super::{Line, Section, lasso};
use crate::analysis::WeightNames;
use crate::data::{Class, ClassPair, pair_of};
use crate::run::StepView;
use crate::settings::{Encoding, Plan};
use crate::solver::logistic::{Likelihood, Objective, Softmax, SoftmaxWeights};
use crate::{numeric, text};

const LISTED: usize = 3;

/// The symbols of the formulas, at this step. Matrices have a line for each row and a column for each class.
struct Symbols<'a> {
    plan: &'a Plan,
    softmax: &'a Softmax,
    theta: &'a Array1<f64>,
    c: &'a Array1<f64>,
    y: Array2<f64>,
    z: Array2<f64>,
}

/// `row` is a training row whose class, and its nearest rival, are the two to reduce to.
pub fn chain(step_view: &StepView, weights: &SoftmaxWeights, row: Option<usize>) -> (String, Vec<Section>) {
    let plan = &step_view.prepared.plan;
    let classes = &step_view.prepared.problem.classes;
    let softmax = &*weights.objective;
    let shape = (softmax.y.len(), softmax.classes);
    let symbols = Symbols {
        plan,
        softmax,
        theta: &weights.theta,
        c: &softmax.column().weights,
        y: Array2::from_shape_fn(shape, |(row, k)| f64::from(softmax.y[row].index() == k)),
        z: Array2::from_shape_fn(shape, |(row, k)| softmax.of_row(&weights.z, row)[k]),
    };
    let pair = row.filter(|&row| row < shape.0).map_or(Class::BOTH, |row| {
        let own = softmax.y[row];
        let others = classes.iter().filter(|&class| class != own);
        let rival = numeric::largest(others, 1, |class| symbols.z[[row, class.index()]])[0];
        pair_of(own, rival)
    });
    let [a, b] = pair.map(|class| classes.short_name(class, 16));

    let what = name_of_f(plan);
    let names = WeightNames::of(step_view, softmax.column());
    let section = |title: String, lines| Section { title, is_equal: true, lines };
    let smooth = step_view.stats.objective - softmax.l1_penalty(&weights.theta);
    let mut sections = vec![
        section(format!("The {what} F, from the likelihood"), symbols.to_matrices(smooth)),
        section("Its slope, straight downhill".into(), symbols.to_gradient(&names)),
        section(format!("With only i = {a} and j = {b}, it is the two-class NLL"), symbols.reduced(pair)),
        section("And the two-class gradient".into(), symbols.reduced_gradient(pair)),
    ];
    sections.splice(2..2, lasso::section(step_view, weights));
    let mut definitions = "Z = XW + 1bᵀ,  pₖ = exp zₖ / Σ exp z,  Y: 1 in each row's own class, else 0".to_owned();
    definitions += by_weights(plan, "", ",  c: the rows' weights");
    definitions.extend((plan.l2() > 0.0).then(|| format!(",  λ = {}", text::short(plan.l2()))));
    definitions.extend((plan.l1() > 0.0).then(|| format!(",  λ₁ = {}", text::short(plan.l1()))));
    (definitions, sections)
}

/// As it is written, with no care for overflow.
fn literal_softmax(z: &Array2<f64>) -> Array2<f64> {
    let powers = z.exp();
    &powers / &powers.sum_axis(Axis(1)).insert_axis(Axis(1))
}

fn overflows(_: f64) -> String {
    "As written it overflows or cancels. The solver takes each row's greatest z out before exp.".into()
}

impl Symbols<'_> {
    fn lambda(&self) -> f64 {
        self.softmax.column().l2
    }

    fn to_matrices(&self, truth: f64) -> Vec<Line> {
        let Self { plan, c, y, z, .. } = self;
        let penalty = self.lambda() / 2.0 * self.softmax.dot_of_weights(self.theta, self.theta);
        let line = |name, formula: &str, value: f64, reason| {
            Line::new(name, penalised(plan, formula, "½λ|W|²"), value + penalty, reason)
        };
        let sum = by_weights(plan, "Σ ", "Σ c·");
        let of_own = |matrix: &Array2<f64>| (y * matrix).sum_axis(Axis(1));
        let log_sums = z.exp().sum_axis(Axis(1)).ln();
        let lines = [
            line(
                "likelihood",
                &format!("−{sum}log p(own class)"),
                -c.dot(&of_own(&literal_softmax(z)).ln()),
                "Each class has a score z. exp makes them positive, and dividing by their sum makes them probabilities.",
            ),
            line(
                "write p out",
                &format!("{sum}[log Σₖ exp zₖ − z(own class)]"),
                c.dot(&(&log_sums - of_own(z))),
                "The log of a quotient is a difference. Adding one number to all of a row's z changes nothing, so the \
                 weights are kept summing to 0 over the classes.",
            ),
            line(
                "as matrices",
                by_weights(plan, "1ᵀlog(exp(Z)·1) − tr(YᵀZ)", "cᵀlog(exp(Z)·1) − tr(Yᵀdiag(c)Z)"),
                c.dot(&log_sums) - (&(y * z) * &c.view().insert_axis(Axis(1))).sum(),
                "Y picks out each row's own score. Its labels are 0/1, in a column for each class.",
            ),
        ];
        lines.map(|line| line.held_to(truth, LITERAL, overflows)).into()
    }

    fn to_gradient(&self, names: &WeightNames) -> Vec<Line> {
        let Self { plan, softmax, theta, c, y, z } = self;
        let flat = |matrix: &Array2<f64>| matrix.iter().copied().collect::<Array1<f64>>();
        let plain = |gradient| softmax.by_column(&gradient, Objective::plain_gradient);
        let of_solver = plain(softmax.pull_back(theta, &softmax.slopes(&flat(z))));
        let length = of_solver.dot(&of_solver).sqrt();
        let direction = -&of_solver / length.max(f64::MIN_POSITIVE);
        let change = softmax.by_column(&direction, |objective, plain| objective.theta_of_plain(plain.clone()));
        let dz = softmax.scores(&change);

        let h = FIRST_DIFFERENCE / dz.fold(FIRST_DIFFERENCE, |farthest: f64, change| farthest.max(change.abs()));
        let objective_at = |h: f64| softmax.value(&(*theta + &(h * &change)), &(flat(z) + h * &dz)).objective;
        let measured = Line::new(
            "measured",
            "(F(W + h·dW) − F(W − h·dW)) / 2h",
            (objective_at(h) - objective_at(-h)) / (2.0 * h),
            "Nudge W both ways along a direction dW of length 1, and see how F changes. No calculus yet.",
        );
        let errors = flat(&((literal_softmax(z) - y) * c.view().insert_axis(Axis(1))));
        let residual = by_weights(plan, "(P − Y)", "diag(c)(P − Y)");
        let differential = Line::new(
            "differential",
            penalised(plan, &format!("tr(dZᵀ{residual})"), "λ·tr(WᵀdW)"),
            errors.dot(&dz) + self.lambda() * softmax.dot_of_weights(theta, &change),
            "d log Σ exp z = Σ pₖ·dzₖ. What multiplies each dz is that class's error in that row: p less its 0 or 1.",
        );
        let gradient = plain(softmax.pull_back(theta, &errors));
        let steepest = numeric::largest(0..gradient.len(), LISTED, |&place| gradient[place].abs());
        let working = steepest.into_iter().map(|place| (format!("∇ {}", names.name(place)), gradient[place])).collect();
        let read_off = Line::new(
            "gradient",
            penalised(plan, &format!("∇W = Xᵀ{residual}"), "λW"),
            gradient.dot(&direction),
            "Put in dZ = X·dW, and read ∇ off. Column by column it is the 0/1 formula, Xᵀ(p − y).",
        );
        let cancels = |_| "The slope is nearly 0, so it is what is left when large terms cancel.".into();
        vec![
            measured.held_to(-length, MEASURED, |_| cancelling("two")),
            differential.held_to(-length, LITERAL, cancels),
            Line { working, ..read_off }.valued_as("tr(∇ᵀdW)").held_to(-length, LITERAL, cancels),
        ]
    }

    /// Each row of the two classes: its place, whether it is of the later one, and its two scores.
    fn rows_of(&self, pair: ClassPair) -> impl Iterator<Item = (usize, bool, [f64; 2])> {
        let rows = self.softmax.y.iter().enumerate().filter(move |(_, class)| pair.contains(class));
        rows.map(move |(row, &class)| (row, class == pair[1], pair.map(|class| self.z[[row, class.index()]])))
    }

    fn reduced(&self, pair: ClassPair) -> Vec<Line> {
        let encoding = self.plan.encoding;
        let sum = by_weights(self.plan, "Σ ", "Σ c·");
        let total = |term: &dyn Fn(bool, [f64; 2]) -> f64| {
            self.rows_of(pair).map(|(row, is_j, z)| self.c[row] * term(is_j, z)).sum::<f64>()
        };
        let of_two = Line::new(
            "two columns",
            format!("−{sum}log(exp z(own class) / (exp zᵢ + exp zⱼ))"),
            total(&|is_j, z| -(z[usize::from(is_j)].exp() / (z[0].exp() + z[1].exp())).ln()),
            "Keep the rows of these two classes, and their two columns of Z. A row chosen in Vectors picks the two.",
        );
        let by_sigma = Line::new(
            "divide",
            format!("−{sum}log p(own class), with pⱼ = σ(z)"),
            total(&|is_j, [a, b]| -(if is_j { sigma(b - a) } else { 1.0 - sigma(b - a) }).ln()),
            "Divide above and below by exp zⱼ. Only z = zⱼ − zᵢ is left, so one w = wⱼ − wᵢ does the work of two.",
        );
        let binary = match encoding {
            Encoding::ZeroOne => Line::new(
                "labels 0/1",
                format!("{sum}[−y·z + log(1 + exp z)]"),
                total(&|is_j, [a, b]| -encoding.label(is_j) * (b - a) + (1.0 + (b - a).exp()).ln()),
                "With y = 1 for j and 0 for i, which is Y's column for j. e shows it for ±1.",
            ),
            Encoding::PlusMinus => Line::new(
                "labels ±1",
                format!("{sum}log(1 + exp(−y·z))"),
                total(&|is_j, [a, b]| (1.0 + (-encoding.label(is_j) * (b - a)).exp()).ln()),
                "With y = +1 for j and −1 for i. e shows it for 0/1.",
            ),
        };
        let truth = total(&|is_j, [a, b]| numeric::scalar::softplus(if is_j { a - b } else { b - a }));
        [of_two, by_sigma, binary].map(|line| line.held_to(truth, LITERAL, overflows)).into()
    }

    fn reduced_gradient(&self, pair: ClassPair) -> Vec<Line> {
        let column = self.softmax.column();
        let length = |error: &dyn Fn(f64, [f64; 2]) -> f64| {
            let mut errors = vec![0.0; self.c.len()];
            self.rows_of(pair).for_each(|(row, is_j, z)| errors[row] = self.c[row] * error(f64::from(is_j), z));
            let gradient =
                column.x.transposed_times(&errors, &column.threads) + ArrayView1::from(&errors).sum() * &column.shift;
            gradient.dot(&gradient).sqrt()
        };
        let of_column = length(&|y, [a, b]| b.exp() / (a.exp() + b.exp()) - y);
        let of_two = length(&|y, [a, b]| sigma(b - a) - y);
        vec![
            Line::new(
                "j's column",
                by_weights(self.plan, "Xᵀ(pⱼ − y)", "Xᵀ(c ⊙ (pⱼ − y))"),
                of_column,
                "Of softmax's gradient on these rows. The column for i is its negative.",
            )
            .valued_as("|∇|")
            .held_to(of_two, LITERAL, overflows),
            Line::new(
                "labels 0/1",
                by_weights(self.plan, "Xᵀ(σ(z) − y)", "Xᵀ(c ⊙ (σ(z) − y))"),
                of_two,
                "pⱼ = σ(z), so it is the gradient of plain logistic regression.",
            )
            .valued_as("|∇|"),
        ]
    }
}
