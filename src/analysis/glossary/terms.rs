//! The figures on the screen, and the ideas behind them.

use super::Context;
use crate::analysis::Subproblem;
use crate::data::Class;
use crate::model::Metrics;
use crate::solver::svm::Margins;
use crate::solver::{Status, Step};
use crate::text::{self, counted, figure, percent};

pub struct Term {
    /// In lower case. The first is the one that is listed.
    pub names: &'static [&'static str],
    pub title: &'static str,
    pub what: &'static str,
    pub here: fn(Context) -> Option<String>,
}

const NOTHING: fn(Context) -> Option<String> = |_| None;

impl<'a> Context<'a> {
    fn margins(self) -> Option<&'a Margins> {
        self.figures?.margins.as_ref()
    }

    fn rows(self) -> usize {
        self.step_view.prepared.problem.train.len()
    }

    fn total_weight(self) -> f64 {
        self.step_view.prepared.problem.train.total_weight()
    }

    /// A figure of the training rows, and of any held-out ones.
    fn of_both(self, of: impl Fn(&Metrics) -> Option<String>) -> Option<String> {
        let figures = self.figures?;
        let training = of(&figures.train.metrics)?;
        Some(match figures.test.as_ref().and_then(|test| of(&test.metrics)) {
            Some(held_out) => format!("It is {training} on the training rows, and {held_out} on the held-out ones."),
            None => format!("It is {training} on the training rows, which flatter the model."),
        })
    }

    /// Of the training rows that `is_among` picks by their class and the predicted one, how many are predicted right.
    fn right_among(self, what: &str, is_among: fn(Class, Class) -> bool) -> Option<String> {
        if self.step_view.has_many_classes() {
            return Some("Among many classes, each in turn is the positive one.".into());
        }
        let scores = &self.figures?.train.scores;
        let classes = self.step_view.prepared.problem.train.class.iter().enumerate();
        let outcomes = classes.map(|(row, &class)| (class, scores.predicted(row)));
        let among: Vec<bool> = outcomes.filter(|row| is_among(row.0, row.1)).map(|row| row.0 == row.1).collect();
        let right = text::grouped(among.iter().filter(|&&is_right| is_right).count());
        Some(format!(
            "At f ≥ {} it is {right} of the {} {what}.",
            text::short(scores.decision.threshold),
            counted(among.len(), "training row")
        ))
    }

    fn ending(self, status: Status) -> Option<String> {
        let has = if self.step_view.status == Some(status) { "has" } else { "has not" };
        Some(format!("At step {} this run {has} ended that way.", self.step_view.step))
    }
}

fn support(context: Context) -> Option<String> {
    let stats = context.step_view.is_svm().then_some(context.step_view.stats)?;
    let [free, bounded] = [stats.free, stats.bounded].map(text::grouped);
    Some(format!("Of {}, {free} are free and {bounded} are at C.", counted(context.rows(), "row")))
}

fn violation(context: Context) -> Option<String> {
    let tol = text::short(context.step_view.prepared.plan.tol);
    Some(format!(
        "The worst pair breaks them by {}, and the run stops under {tol}.",
        figure(context.margins()?.violation)
    ))
}

fn last_pair(context: Context) -> Option<String> {
    let pair = Subproblem::of(context.step_view)?;
    let [low, high, peak, end] = [pair.limits[0], pair.limits[1], pair.unclipped, pair.step.after[1]].map(figure);
    Some(format!(
        "The last step had η = {}, L = {low} and H = {high}. It aimed at {peak}, and ended at {end}.",
        figure(pair.eta)
    ))
}

fn last_descent(context: Context) -> Option<String> {
    let Step::Descent(step) = context.step_view.last? else { return None };
    let optimizer = context.step_view.prepared.plan.optimizer().name();
    Some(format!(
        "This run uses {optimizer}. Its last step moved w by {} and gained {}.",
        figure(step.distance),
        figure(step.objective_fall)
    ))
}

fn bounds_of_optimum(context: Context) -> Option<String> {
    let margins = context.margins()?;
    let [dual, primal, gap] = [margins.dual, margins.primal?, margins.gap()?].map(figure);
    Some(format!("The optimum lies between D = {dual} and P = {primal}, a gap of {gap}."))
}

pub const TERMS: &[Term] = &[
    Term {
        names: &["nll", "likelihood", "log-likelihood", "held-out-nll"],
        title: "NLL",
        what: "The negative log-likelihood: the sum over the rows of −log p of each one's own class. Lower fits better.",
        here: |context| {
            let nll = context.step_view.stats.nll?;
            let typical = percent((-nll / context.total_weight()).exp());
            let chance = match context.step_view.prepared.problem.classes.len() {
                2 => "A coin would give 50%".into(),
                count => format!("Guessing would give {}", percent(1.0 / count as f64)),
            };
            Some(format!("It is {}, as if each training row's own class got {typical}. {chance}.", figure(nll)))
        },
    },
    Term {
        names: &["objective"],
        title: "objective",
        what: "What the solver improves. Logistic regression lowers the weighted NLL plus ½λ|w|², and an SVM raises its dual.",
        here: |context| {
            Some(format!("It is {} at step {}.", figure(context.step_view.stats.objective), context.step_view.step))
        },
    },
    Term {
        names: &["gradient", "gradient-norm", "∇"],
        title: "gradient",
        what: "The objective's slope in each weight: the rows, each weighed by its error. It is 0 at the minimum.",
        here: |context| {
            let norm = context.step_view.stats.nll.and(context.step_view.stats.residual)?;
            Some(format!(
                "Its length is {}: a move of 0.01 straight downhill would gain about {}.",
                figure(norm),
                figure(norm / 100.0)
            ))
        },
    },
    Term {
        names: &["differential", "dz", "dw"],
        title: "differential",
        what: "The change in a quantity when w moves by a small dw, keeping only what is linear in dw. It obeys the chain rule, matrices and all.",
        here: NOTHING,
    },
    Term {
        names: &["trace", "tr"],
        title: "trace",
        what: "The sum of a matrix's diagonal; a number is its own. Once a differential is written as tr(A·dw), the gradient is Aᵀ.",
        here: NOTHING,
    },
    Term {
        names: &["hessian", "curvature"],
        title: "Hessian",
        what: "The objective's curvature in every direction. Where it is much greater one way than another, the \
               objective is a narrow valley.",
        here: last_descent,
    },
    Term {
        names: &["newton", "newton's-method"],
        title: "Newton's method",
        what: "Fits a quadratic bowl with the objective's slope and curvature, and goes to its bottom. Near the \
               minimum the bowl is almost exact, so each step doubles the correct digits.",
        here: last_descent,
    },
    Term {
        names: &["gd", "gradient-descent", "zigzag", "line-search", "rate"],
        title: "gradient descent",
        what: "Steps straight downhill, as far as a line search finds good. In a narrow valley downhill is mostly \
               across, so it zigzags, and needs steps in proportion to the valley's narrowness.",
        here: last_descent,
    },
    Term {
        names: &["lbfgs", "l-bfgs"],
        title: "L-BFGS",
        what: "Newton's method with the curvature estimated from the last ten steps, so that a step costs little more \
               than a gradient.",
        here: last_descent,
    },
    Term {
        names: &["landscape", "contour"],
        title: "landscape",
        what: "The objective as the height of a ground over the weights. Each contour joins weights that fit equally well.",
        here: last_descent,
    },
    Term {
        names: &["weights", "w", "|w|", "norm", "weight-norm"],
        title: "weights",
        what: "How much the score rises for one unit of each scaled feature. Their length |w| is how steeply it rises \
               across the boundary.",
        here: |context| {
            let norm = context.step_view.stats.weight_norm.or_else(|| context.margins()?.norm())?;
            Some(format!("|w| is {}.", figure(norm)))
        },
    },
    Term {
        names: &["bias", "b", "intercept"],
        title: "bias",
        what: "The constant b in the score. It moves the boundary without turning it.",
        here: |context| match &context.figures?.model.biases()[..] {
            [bias] => Some(format!("It is {}.", figure(*bias))),
            all => Some(format!(
                "There are {}, one for each {}.",
                all.len(),
                if context.step_view.is_svm() { "pair" } else { "class" }
            )),
        },
    },
    Term {
        names: &["score", "f", "f(x)", "z", "log-odds", "histogram"],
        title: "score",
        what: "f(x), or z: above 0 a row is called positive. In logistic regression it is the log-odds of that class. \
               Of many classes each has one, and the greatest wins.",
        here: |context| {
            let (low, high) = crate::numeric::extent(context.figures?.train.scores.rows().flatten().copied())?;
            Some(format!("The training rows' scores run from {} to {}.", figure(low), figure(high)))
        },
    },
    Term {
        names: &["sigmoid", "σ", "p", "p(+)"],
        title: "sigmoid",
        what: "σ(z) = 1 / (1 + exp(−z)) turns a score into the probability of the positive class: 0 gives ½, and 3 gives 95%.",
        here: NOTHING,
    },
    Term {
        names: &["softmax", "multinomial"],
        title: "softmax",
        what: "Logistic regression for many classes. Each has its own weights and score z, and pₖ = exp zₖ / Σ exp z. With two it is the sigmoid of their difference.",
        here: NOTHING,
    },
    Term {
        names: &["pairs", "one-against-one", "votes", "vote"],
        title: "one against one",
        what: "An SVM for each pair of classes, fitted on those rows alone. The class with the most votes wins, and a tie goes to the larger sum of scores.",
        here: |context| {
            let pairs = context.step_view.pairs()?.0.len();
            Some(format!(
                "{} of {} are fitted. Here n fits the next one; within a pair it is one step of its solver.",
                context.step_view.stats.pairs,
                counted(pairs, "pair")
            ))
        },
    },
    Term {
        names: &["confusion", "confusion-matrix"],
        title: "confusion matrix",
        what: "The rows by their class and by the class that they are called. Those on the diagonal are right.",
        here: NOTHING,
    },
    Term {
        names: &["loss", "hinge", "0-1"],
        title: "loss",
        what: "What one row costs, by its margin y·f. The logistic loss never reaches 0; the hinge loss does at 1, \
               which is why an SVM rests on few rows.",
        here: |context| match context.step_view.stats.nll {
            Some(nll) => Some(format!("The mean logistic loss is {}.", figure(nll / context.total_weight()))),
            None => Some(format!("The hinge losses cost Σ C·ξ = {}.", figure(context.margins()?.slack_cost))),
        },
    },
    Term {
        names: &["pull"],
        title: "pull",
        what: "The length of one row's term in the gradient: its error times its size. Such rows move the fit most.",
        here: NOTHING,
    },
    Term {
        names: &["boundary", "slice", "components", "columns"],
        title: "boundary",
        what: "Where the score is 0. With more than two features only a slice can be drawn, so a row may lie on one \
               side in the picture and on the other in the model.",
        here: |context| {
            let width = context.step_view.prepared.problem.preparation.width();
            (width > 0).then(|| format!("This data has {}.", counted(width, "feature")))
        },
    },
    Term {
        names: &["features", "feature", "feature-space", "phi", "φ", "kernel-trick"],
        title: "feature space",
        what: "The features φ(x) whose inner product is the kernel. The boundary is straight in them, and so curved in \
               the columns: x² + y² = r² is a line in x² and y².",
        here: |context| {
            let prepared = &context.step_view.prepared;
            let count = crate::kernel::FeatureMap::dimension(&prepared.plan.kernel_spec, &prepared.problem.train.x);
            let count = count.map_or("no finite list of".into(), text::exact);
            Some(format!("The {} kernel has {count} features here.", prepared.plan.kernel_spec.kernel.name()))
        },
    },
    Term {
        names: &["kernel-matrix", "gram", "k"],
        title: "kernel matrix",
        what: "K between every two rows. With the rows sorted by class, a kernel that suits the data shows two bright \
               blocks. A bright diagonal alone means that no row is like another.",
        here: NOTHING,
    },
    Term {
        names: &["alpha", "α"],
        title: "α",
        what: "A row's pull on the boundary: w = Σ α·y·φ(x). It is 0 outside the margin, and cannot pass C, the price \
               of slack.",
        here: support,
    },
    Term {
        names: &["support", "support-vector", "sv", "vector", "free", "bounded", "kind"],
        title: "support vectors",
        what: "The rows with α > 0, which alone make the model. A free one lies on the margin, and one at C inside it \
               or beyond.",
        here: support,
    },
    Term {
        names: &["margin", "geometric", "functional"],
        title: "margin",
        what: "A row's margin is y·f, which is above 0 on its own side. An SVM's is the distance 1/|w| from the \
               boundary to where y·f = 1.",
        here: |context| Some(format!("This SVM's is {}, in feature space.", figure(context.margins()?.margin()?))),
    },
    Term {
        names: &["slack", "xi", "ξ"],
        title: "slack",
        what: "ξ = max(0, 1 − y·f): how far a row falls short of the margin. Over 1, the row is on the wrong side.",
        here: |context| Some(format!("All slack costs Σ C·ξ = {}.", figure(context.margins()?.slack_cost))),
    },
    Term {
        names: &["lagrangian", "mu", "μ", "multiplier"],
        title: "Lagrangian",
        what: "The primal with a price on each constraint: α for the margin, and μ for ξ ≥ 0. Its derivative in ξ gives \
               α = C − μ, so α ≤ C.",
        here: support,
    },
    Term {
        names: &["primal"],
        title: "primal",
        what: "P = ½|w|² + Σ C·ξ: a narrow margin and rows inside it both cost. The SVM is its minimum.",
        here: bounds_of_optimum,
    },
    Term {
        names: &["dual", "dual-objective"],
        title: "dual",
        what: "The same problem in α alone. Any α gives a floor under the primal, and each step raises that floor.",
        here: bounds_of_optimum,
    },
    Term {
        names: &["gap", "duality-gap"],
        title: "duality gap",
        what: "The primal less the dual. It bounds how far the fit is from the optimum, where it is 0.",
        here: bounds_of_optimum,
    },
    Term {
        names: &["kkt", "staircase"],
        title: "KKT conditions",
        what: "What holds at the optimum: y·f ≥ 1 where α = 0, y·f = 1 where α is free, and y·f ≤ 1 where α = C.",
        here: violation,
    },
    Term {
        names: &["violation", "kkt-violation"],
        title: "KKT violation",
        what: "How badly the KKT conditions fail: the most by which one row needs a higher bias than another allows.",
        here: violation,
    },
    Term {
        names: &["pair", "smo"],
        title: "SMO's pair",
        what: "Σ α·y must stay 0, so the least that can move is two α, along a line. The dual is a parabola there, and \
               its peak has a formula.",
        here: last_pair,
    },
    Term {
        names: &["eta", "η"],
        title: "η",
        what: "Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ, the squared distance between the pair in feature space. It is the parabola's curvature, \
               so near rows take long steps.",
        here: last_pair,
    },
    Term {
        names: &["clipping", "clipped", "clip", "l", "h"],
        title: "clipping",
        what: "The pair's line leaves the box 0 ≤ α ≤ C at L and at H. A step whose peak lies beyond stops there.",
        here: last_pair,
    },
    Term {
        names: &["leap"],
        title: "leap",
        what: "One step that moves many α at once. SMO takes one when its pair steps have zigzagged for about as long \
               as a leap takes.",
        here: NOTHING,
    },
    Term {
        names: &["accuracy"],
        title: "accuracy",
        what: "The share of rows whose class is predicted right. Hold it against that of always naming the larger class.",
        here: |context| context.of_both(|metrics| Some(percent(metrics.accuracy))),
    },
    Term {
        names: &["majority"],
        title: "majority",
        what: "The accuracy of always naming the larger class. A model is of use only above it.",
        here: |context| {
            let largest = context.step_view.prepared.problem.train.class_totals().into_iter().fold(0.0, f64::max);
            Some(format!("It is {} on the training rows.", percent(largest / context.total_weight())))
        },
    },
    Term {
        names: &["precision"],
        title: "precision",
        what: "Of the rows that are called positive, the share that are.",
        here: |context| context.right_among("called positive", |_, predicted| predicted.is_positive()),
    },
    Term {
        names: &["recall", "sensitivity"],
        title: "recall",
        what: "Of the positive rows, the share that are found.",
        here: |context| context.right_among("that are positive", |actual, _| actual.is_positive()),
    },
    Term {
        names: &["specificity"],
        title: "specificity",
        what: "Of the negative rows, the share that are called negative.",
        here: |context| context.right_among("that are negative", |actual, _| !actual.is_positive()),
    },
    Term {
        names: &["auroc", "auc", "roc"],
        title: "auROC",
        what: "The chance that a positive row scores above a negative one. 0.5 is guessing, and no threshold changes it. \
               Of many classes it is the mean over each against the rest.",
        here: |context| context.of_both(|metrics| Some(format!("{:.4}", metrics.auroc?))),
    },
    Term {
        names: &["auprc", "precision-recall"],
        title: "auPRC",
        what: "The mean precision over all levels of recall. Guessing gives the share of positives, so it suits a rare class.",
        here: |context| context.of_both(|metrics| Some(format!("{:.4}", metrics.auprc?))),
    },
    Term {
        names: &["balanced-accuracy", "balanced"],
        title: "balanced accuracy",
        what: "The mean of the classes' recalls. Always naming one of two classes gives 50%, however rare the other is.",
        here: |context| context.of_both(|metrics| metrics.balanced_accuracy.map(percent)),
    },
    Term {
        names: &["f1"],
        title: "F1",
        what: "The harmonic mean of precision and recall, which is high only if both are.",
        here: |context| context.of_both(|metrics| metrics.f1.map(figure)),
    },
    Term {
        names: &["logloss", "log-loss"],
        title: "log loss",
        what: "The mean of −log p for each row's own class. Less is better, and a confident mistake costs dearly.",
        here: |context| context.of_both(|metrics| metrics.logloss.map(figure)),
    },
    Term {
        names: &["brier"],
        title: "Brier score",
        what: "The mean squared difference between p and the 0/1 label. Less is better, and always saying ½ gives 0.25.",
        here: |context| context.of_both(|metrics| metrics.brier.map(figure)),
    },
    Term {
        names: &["reliability", "calibration"],
        title: "reliability",
        what: "Rows are grouped by p, and each group's share of positives is set against it. True probabilities lie on \
       the diagonal.",
        here: NOTHING,
    },
    Term {
        names: &["coefficient", "odds-ratio", "forest"],
        title: "coefficient",
        what: "The change in the log-odds for one unit of a column, or for a level against its reference, with the other \
       columns held. Its exp is the odds ratio.",
        here: NOTHING,
    },
    Term {
        names: &["standard-error", "sd", "interval", "p-value"],
        title: "standard error",
        what: "How much a figure would vary with other rows like these. Two that are within one of each other cannot be \
       told apart, and 1.96 either way make a 95% interval.",
        here: NOTHING,
    },
    Term {
        names: &["importance", "permutation"],
        title: "importance",
        what: "How much worse the model does on unseen rows when a column is shuffled. Columns that say the same can \
       cover for each other, and each look unimportant.",
        here: NOTHING,
    },
    Term {
        names: &["dependence", "partial-dependence"],
        title: "partial dependence",
        what: "The model's mean answer when every row is given the same value of one column. It shows what the model \
       does, and not what causes the label.",
        here: NOTHING,
    },
    Term {
        names: &["suspect", "audit"],
        title: "suspect",
        what: "A row whose label is unlikely to models fitted without it. It may be a slip, or only a hard case: check \
       its source before changing it.",
        here: NOTHING,
    },
    Term {
        names: &["path"],
        title: "path",
        what: "The finished fit at each value of a penalty. The strongest penalty within one standard error of the best \
       gives the simplest model that does as well.",
        here: NOTHING,
    },
    Term {
        names: &["subgradient", "lasso"],
        title: "least subgradient",
        what: "Under L1 the objective has a corner where a weight is 0. Of its slopes there this is the one nearest 0, so \
       a weight stays 0 until its gradient passes λ₁.",
        here: NOTHING,
    },
    Term {
        names: &["folds", "fold", "cross-validation", "cv", "out-of-fold", "held-out", "tune"],
        title: "folds",
        what: "The rows are cut into five parts, and each is scored by a fit to the other four. So no row is scored by a \
               model that saw it.",
        here: |context| Some(format!("Each fit has about {}.", counted(context.rows() * 4 / 5, "row"))),
    },
    Term {
        names: &["separable"],
        title: "separable",
        what: "Some boundary has every row on its own side. A longer w then always lowers the NLL, so with no penalty \
               there is no minimum.",
        here: |context| context.ending(Status::Separable),
    },
    Term {
        names: &["converged"],
        title: "converged",
        what: "The fit is at its optimum, to within tol. That says nothing of how well it will predict.",
        here: |context| context.ending(Status::Converged),
    },
];
