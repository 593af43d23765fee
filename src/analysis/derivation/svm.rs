//! From the margin through the Lagrangian to the dual.

use ndarray::{Array1, aview1};
use rustc_hash::FxHashMap;

use super::kernel_trick::{self, explicit_map};
use super::{Line, Section};
use crate::analysis::PictureKind::{Features, Kkt, Loss, Pair};
use crate::data::Class;
use crate::kernel::Term;
use crate::numeric::Threads;
use crate::run::StepView;
use crate::settings::{Optimizer, Plan};
use crate::solver::Step;
use crate::solver::svm::{DualSolution, Margins};
use crate::system::cancel;

/// The operations that a sum over all pairs of support vectors may take, and the features that writing w out may.
const MOST_OPERATIONS: usize = 400_000_000;
const MOST_FEATURES: usize = 3_000_000;

/// The symbols of the formulas, at this step.
struct Symbols<'a> {
    step_view: &'a StepView,
    duals: &'a DualSolution,
    margins: &'a Margins,
    is_hard: bool,
    /// Under coordinate descent, b is one more weight.
    penalises_bias: bool,
    alpha: Array1<f64>,
    y: Array1<f64>,
    f: Array1<f64>,
    b: f64,
    /// |w|², from Σ αᵢyᵢ⟨w, φ(xᵢ)⟩, with b² where that is penalised.
    squared_norm: f64,
    /// Cᵢ, ξᵢ and μᵢ. A hard margin has none of them, and then they are 0.
    c: Array1<f64>,
    xi: Array1<f64>,
    mu: Array1<f64>,
}

fn is_hard(plan: &Plan) -> bool {
    plan.c() == Some(f64::INFINITY)
}

pub fn lagrangian_formula(plan: &Plan) -> &'static str {
    if is_hard(plan) {
        "½|w|² − Σ αᵢ(yᵢfᵢ − 1)"
    } else {
        "½|w|² + Σ Cᵢξᵢ − Σ αᵢ(yᵢfᵢ − 1 + ξᵢ) − Σ μᵢξᵢ"
    }
}

pub fn chain(
    step_view: &StepView,
    duals: &DualSolution,
    margins: &Margins,
    row: Option<usize>,
) -> (String, Vec<Section>) {
    let symbols = Symbols::new(step_view, duals, margins);
    let train = &step_view.prepared.problem.train;
    let first_of = |class| train.indices_of(class).next().unwrap_or(0);
    let mut rows = match step_view.last.filter(|_| step_view.setup_before.is_none()) {
        Some(Step::Pair(pair)) => pair.rows.map(|row| row as usize),
        Some(Step::Descent(_) | Step::Sweep(_) | Step::Leap(_) | Step::ClassPair(_)) | None => {
            [Class::POSITIVE, Class::NEGATIVE].map(first_of)
        }
    };
    rows[0] = row.filter(|&row| row != rows[1] && row < train.len()).unwrap_or(rows[0]);
    let noun = train.dataset.row_noun();
    let [first, second] = rows.map(|row| train.short_id(row));

    let section = |title: String, is_equal, lines| Section { title, is_equal, lines };
    let sections = vec![
        section(format!("The margin of {noun} {first}"), true, symbols.margin_of(rows[0])),
        section("The widest margin".into(), false, symbols.to_primal()),
        section("The Lagrangian, and its derivatives".into(), false, symbols.to_conditions()),
        section("Putting those back gives the dual".into(), true, symbols.to_dual()),
        section(
            format!("The kernel trick, on {noun}s {first} and {second}"),
            true,
            kernel_trick::lines(step_view, rows),
        ),
    ];
    let mut definitions = "fᵢ = ⟨w, φ(xᵢ)⟩ + b,  y = ±1 under either encoding".to_owned();
    definitions.extend(symbols.penalises_bias.then_some(".  cd counts b² in |w|², and adds 1 to K"));
    (definitions, sections)
}

impl<'a> Symbols<'a> {
    fn new(step_view: &'a StepView, duals: &'a DualSolution, margins: &'a Margins) -> Self {
        let plan = &step_view.prepared.plan;
        let is_hard = is_hard(plan);
        let penalises_bias = plan.optimizer() == Optimizer::Cd;
        let [alpha, y, f] = [&duals.alpha[..], &duals.dual.y, &margins.scores].map(|values| aview1(values).to_owned());
        let b = margins.bias;
        let squared_norm = (&alpha * &y).dot(&(&f - b)) + f64::from(penalises_bias) * b * b;
        let [c, xi, mu] = if is_hard {
            [(); 3].map(|()| Array1::zeros(y.len()))
        } else {
            let c = aview1(&duals.dual.bounds).to_owned();
            let mu = &c - &alpha;
            [c, (1.0 - &y * &f).mapv(|short| short.max(0.0)), mu]
        };
        Self { step_view, duals, margins, is_hard, penalises_bias, alpha, y, f, b, squared_norm, c, xi, mu }
    }

    /// A line that needs w to exist.
    fn of_w(&self, line: Line) -> Line {
        let why = "This kernel is not positive semi-definite, so no w or φ lies behind it.";
        if self.margins.squared_norm.is_some() { line } else { line.without_value(why) }
    }

    /// One that needs it to have a length too.
    fn of_length(&self, line: Line) -> Line {
        let why = "w is still 0, so there is no boundary to be distant from.";
        if self.margins.squared_norm == Some(0.0) { line.without_value(why) } else { self.of_w(line) }
    }

    fn margin_of(&self, row: usize) -> Vec<Line> {
        let functional = self.y[row] * self.f[row];
        let distance = functional / self.margins.norm().unwrap_or(f64::NAN);
        let norm = self.kernel_sum().0.max(0.0).sqrt();
        let geometric = Line {
            working: vec![("distance".into(), distance), ("|w|".into(), norm)],
            ..Line::new(
                "geometric",
                "distance × |w|",
                distance * norm,
                "f rises by |w| for each unit of distance from the boundary. So the functional margin is the \
                 geometric one times |w|, and doubling w and b would double it for nothing.",
            )
        };
        let reason = "The functional margin: above 0 when the row is on its own side of the boundary f = 0.";
        [Line::new("functional", "y·f", functional, reason), self.of_length(geometric)]
            .map(|line| line.beside(Features))
            .into()
    }

    fn to_primal(&self) -> Vec<Line> {
        let half_norm = self.squared_norm / 2.0;
        let widest = Line::new(
            "widest",
            "least ½|w|², with yᵢfᵢ ≥ 1",
            half_norm,
            "Fix that scale by asking y·f ≥ 1 of every row. The margin is then 1/|w| wide, so the widest has the least \
             |w|.",
        );
        let working = self.margins.margin().map(|margin| ("1/|w|".into(), margin)).into_iter().collect();
        let mut lines = vec![self.of_w(Line { working, ..widest }.valued_as("½|w|²")).beside(Features)];
        if !self.is_hard {
            let slack = Line::new(
                "slack",
                "least P = ½|w|² + Σ Cᵢξᵢ, yᵢfᵢ ≥ 1 − ξᵢ",
                half_norm + self.c.dot(&self.xi),
                "Where classes overlap no w will do, so let a row fall short by ξ ≥ 0, at a price of C for each unit. \
                 The least such ξ is the hinge loss.",
            );
            lines.push(
                self.of_w(Line { working: vec![("Σ ξᵢ".into(), self.xi.sum())], ..slack }.valued_as("P")).beside(Loss),
            );
        }
        lines
    }

    fn lagrangian(&self) -> f64 {
        let Self { alpha, y, f, c, xi, mu, .. } = self;
        self.squared_norm / 2.0 + c.dot(xi) - alpha.dot(&(y * f - 1.0 + xi)) - mu.dot(xi)
    }

    fn to_conditions(&self) -> Vec<Line> {
        let multipliers = if self.is_hard {
            "αᵢ ≥ 0"
        } else {
            "αᵢ ≥ 0 for yᵢfᵢ ≥ 1 − ξᵢ, and μᵢ ≥ 0 for ξᵢ ≥ 0"
        };
        let lagrangian = Line::new(
            "Lagrangian",
            format!("L = {}", lagrangian_formula(&self.step_view.prepared.plan)),
            self.lagrangian(),
            format!(
                "Each constraint gets a price: {multipliers}. For any prices, the least L is a floor under the primal."
            ),
        );
        let in_w = Line::new(
            "∂L/∂w = 0",
            "w = Σ αᵢyᵢφ(xᵢ)",
            self.squared_norm.sqrt(),
            "w is a sum of the rows, and only those with α > 0 are in it: the support vectors.",
        );
        let (formula, reason) = if self.penalises_bias {
            ("Σ αᵢyᵢ = b", "With b penalised it is one more weight, so each α can move alone.")
        } else {
            ("Σ αᵢyᵢ = 0", "The two classes pull equally. So no α can move alone, and SMO moves two.")
        };
        let in_b = Line::new("∂L/∂b = 0", formula, self.alpha.dot(&self.y), reason);
        let in_w = self.of_w(in_w.valued_as("|w|"));
        let mut lines = vec![lagrangian.beside(Kkt), in_w.beside(Features), in_b.valued_as("the sum").beside(Pair)];
        if !self.is_hard {
            let greatest = (0..self.alpha.len()).max_by(|&s, &t| self.alpha[s].total_cmp(&self.alpha[t])).unwrap_or(0);
            let in_xi = Line::new(
                "∂L/∂ξᵢ = 0",
                "αᵢ = Cᵢ − μᵢ ≤ Cᵢ",
                self.c[greatest] - self.mu[greatest],
                "Since μ ≥ 0, α cannot pass C: a row that asked for more would rather pay C for slack.",
            );
            let working = vec![("its C".into(), self.c[greatest]), ("its μ".into(), self.mu[greatest])];
            lines.push(Line { working, ..in_xi }.valued_as("greatest α").beside(Kkt));
        }
        lines
    }

    fn to_dual(&self) -> Vec<Line> {
        let Self { alpha, y, f, b, c, xi, mu, .. } = self;
        let total = alpha.sum();
        let pull = alpha * y;
        let gathered = Line::new(
            "gather",
            format!("½|w|² − Σ αᵢyᵢfᵢ + Σ αᵢ{}", if self.is_hard { "" } else { " + Σ (Cᵢ − αᵢ − μᵢ)ξᵢ" }),
            self.squared_norm / 2.0 - pull.dot(f) + total + (c - alpha - mu).dot(xi),
            "L again, with its terms sorted by what they multiply.",
        );
        let vanishing = if self.is_hard { "" } else { " The bracket is 0, so ξ and μ are gone." };
        let cancelled = Line::new(
            "cancel",
            "Σ αᵢ − ½|w|²",
            total - self.squared_norm / 2.0,
            format!("By the derivatives in w and b, Σ αᵢyᵢfᵢ = |w|².{vanishing}"),
        );

        let of_bias = f64::from(self.penalises_bias) * b * b;
        let explicit = self.explicit_squared_norm().or_else(|| self.squared_norm_by_series());
        let in_features = Line::new(
            "put in w",
            "Σ αᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼ⟨φ(xᵢ), φ(xⱼ)⟩",
            total - (explicit.unwrap_or(f64::NAN) + of_bias) / 2.0,
            "Only α is left, and the rows appear only in inner products. The value is from φ's own terms, without K.",
        );
        let cancels = |_| "As written, φ's series overflows or cancels. K itself does not.".into();
        let in_features = match explicit {
            Some(_) => in_features.held_to(self.margins.dual, 1e-3, cancels),
            None if self.margins.squared_norm.is_none() => self.of_w(in_features),
            None => {
                in_features.without_value("φ has too many features to be written out for all these support vectors.")
            }
        };
        let (kernel_sum, is_afresh) = self.kernel_sum();
        let dual = Line::new(
            "dual",
            "D = Σ αᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼK(xᵢ, xⱼ)",
            total - (kernel_sum + of_bias) / 2.0,
            "So K can take their place. The solver raises this floor until it meets the primal.",
        );
        let working = self.margins.gap().map(|gap| ("P − D".into(), gap)).into_iter().collect();
        let caveat =
            (!is_afresh).then(|| "With so many support vectors, this is from the solver's running sums.".into());
        let dual = Line { working, caveat, ..dual };
        vec![gathered.beside(Kkt), cancelled.beside(Kkt), in_features.beside(Features), dual.beside(Pair)]
    }

    /// ΣΣ αᵢαⱼyᵢyⱼK(xᵢ, xⱼ), and whether it was cheap enough to compute afresh.
    fn kernel_sum(&self) -> (f64, bool) {
        let gram = &self.duals.dual.gram;
        let terms = self.duals.terms();
        let passes = if gram.fitted.is_linear() { 1 } else { terms.len() };
        if passes * terms.len() * (gram.embedded.cost() + 20) > MOST_OPERATIONS {
            return (self.squared_norm - f64::from(self.penalises_bias) * self.b * self.b, false);
        }
        let rows: Vec<u32> = terms.iter().map(|term| term.row).collect();
        (terms.iter().zip(gram.sums(&terms, &rows, &Threads::ONE)).map(|(term, sum)| term.weight * sum).sum(), true)
    }

    /// The same for an RBF kernel, each of whose inner products is a series.
    fn squared_norm_by_series(&self) -> Option<f64> {
        let prepared = &self.step_view.prepared;
        let gamma = prepared.plan.kernel_spec.kernel.decay()?;
        let x = prepared.problem.train.x.matrix()?;
        let terms =
            Some(self.duals.terms()).filter(|terms| terms.len().pow(2) * (x.width() + 50) <= MOST_FEATURES * 4)?;
        let product = |i: &Term, j: &Term| {
            kernel_trick::series(gamma, [i.row, j.row].map(|row| x.row(row as usize))).sum::<f64>()
        };
        Some(terms.iter().flat_map(|i| terms.iter().map(move |j| i.weight * j.weight * product(i, j))).sum())
    }

    /// |Σ αᵢyᵢφ(xᵢ)|², where φ can be written out.
    fn explicit_squared_norm(&self) -> Option<f64> {
        let x = &self.step_view.prepared.problem.train.x;
        let map = explicit_map(self.step_view)?;
        let terms = self.duals.terms();
        if terms.len() * map.features_of(x, 0).len() > MOST_FEATURES {
            return None;
        }
        let mut w = FxHashMap::<_, f64>::default();
        for term in terms {
            cancel::check();
            for (key, value) in map.features_of(x, term.row as usize) {
                *w.entry(key).or_default() += term.weight * value;
            }
        }
        Some(w.values().map(|weight| weight * weight).sum())
    }
}
