//! Each setting's meaning, and what its value comes to.

use super::Context;

use crate::settings::{Optimizer, Setting, Spec};
use crate::text::{self, counted, figure, short};

/// One sentence, which fits a line of a small screen.
pub fn meaning(setting: Setting) -> &'static str {
    match setting {
        Setting::Model => "Logistic regression fits probabilities; an SVM fits the widest margin.",
        Setting::Encoding => "How the two labels are written. The formulas change, and the fit does not.",
        Setting::Kernel => "How alike two rows are taken to be, and so what shapes a boundary can have.",
        Setting::C => "The price of a row inside the margin. Higher follows the rows more closely.",
        Setting::Gamma => "How much distances or products are magnified. Higher bends the boundary more.",
        Setting::Sigma => "How far likeness reaches. Higher makes the boundary smoother.",
        Setting::Degree => "The most columns multiplied in one feature. 2 gives circles and ellipses.",
        Setting::Coef0 => "How much the lower powers count beside the highest.",
        Setting::K1 => "How quickly the tanh kernel saturates as the inner product grows.",
        Setting::K2 => "Where along the inner product the tanh kernel turns.",
        Setting::Length => "How many letters a motif has. Longer is more specific, and needs more rows.",
        Setting::Informative => "How many of a motif's letters are compared at a time. Fewer forgives more.",
        Setting::Mismatches => "In how many letters two motifs may differ and still count as alike.",
        Setting::Genome => "Where the letters of a BED file's intervals come from.",
        Setting::Negatives => "Stands in for a background, with the sequences' composition but no motifs.",
        Setting::Gram => "A kernel that was computed elsewhere. The data then gives only the labels.",
        Setting::TestGram => "That kernel's values between the rows to test on and the training rows.",
        Setting::Split => "Lets a motif count differently before and after a place in the sequence.",
        Setting::Beta => "How much motifs of each length count.",
        Setting::Revcomp => "Makes the two strands of DNA alike, for sites that can face either way.",
        Setting::Optimizer => "How each step is chosen, and so how many steps the fit takes.",
        Setting::Lr => "How far each step goes along the gradient. Too high overshoots.",
        Setting::L1 => "λ₁, the price of any weight. Higher leaves fewer columns in the model.",
        Setting::Threshold => "Where the positive class begins. Raising it trades recall for precision.",
        Setting::Reference => "The level that a column's other levels are compared with.",
        Setting::Categorical => "Columns whose numbers are codes, so that each value gets its own weight.",
        Setting::L2 => "λ, the price of large weights. Higher gives a more cautious model.",
        Setting::Scale => "Puts the columns in like units, so that none counts more for being large.",
        Setting::ClassWeight => "Makes mistakes on one class cost more, as when that class is rare.",
        Setting::Holdout => "Keeps rows out of the fit, to measure it on rows that it has not seen.",
        Setting::Normalize => "Gives every row the same length in feature space.",
        Setting::Probability => "Turns an SVM's scores into probabilities, when the model is saved.",
        Setting::NoIntercept => "Makes the boundary pass through the origin.",
        Setting::Tol => "How near the optimum is near enough. Lower takes more steps.",
        Setting::Classes => "The classes to fit. More than two take softmax, or an SVM for each pair.",
        Setting::Weight => "The column that says how many rows each stands for.",
        Setting::Positive => "The class whose scores are above 0, and which recall is about.",
        Setting::Negative => "The class whose scores are below 0.",
        Setting::Missing => "Whether a blank cell is filled with the mean, drops its row, or is an error.",
        Setting::Sample => "Fits on fewer rows, for a quick look at large data.",
        Setting::Seed => "Fixes every random choice, so that a run can be repeated.",
        Setting::MaxSteps => "Ends a run after this many steps, converged or not.",
        Setting::MaxSeconds => "Ends a run after this much time, converged or not.",
        Setting::Threads => "How many cores are used. The result is the same for any number.",
        Setting::CacheMb => "Memory that spares computing kernel values again.",
        Setting::Leaps => "Lets SMO take one large step where many small ones would zigzag.",
        Setting::Label => "The column that the model learns to predict.",
        Setting::Use => "The only columns that the model may see.",
        Setting::Ignore => "Columns that the model may not see.",
        Setting::Id => "Names the rows in lists and files. It is never a feature.",
        Setting::Sequence => "The column whose text is read as DNA or protein.",
        Setting::Alphabet => "Whether letters are read as DNA or as protein.",
        Setting::Format => "How the file is laid out.",
        Setting::Sheet => "Which of a workbook's sheets holds the data.",
        Setting::TestSheet => "Which of a workbook's sheets holds the rows to test on.",
        Setting::Charset => "How the file's bytes stand for letters. Change it if names look garbled.",
        Setting::Separator => "How a line is cut into cells.",
        Setting::Decimal => "Whether one and a half is written 1.5 or 1,5.",
        Setting::Header => "Whether the first line is names or data.",
        Setting::KeepCase => "Whether Yes and yes are two values or one.",
        Setting::Skip => "Passes over a title or notes at the top of the file.",
    }
}

pub fn here(spec: &Spec, context: Context) -> String {
    let prepared = &context.step_view.prepared;
    let used = prepared.settings().used(&prepared.plan, &prepared.problem);
    let Some((_, value)) = used.into_iter().find(|used| used.0.id == spec.id) else {
        return format!("It does not apply to this run ({}).", prepared.describe());
    };
    let value = value.map_or("not set".into(), |value| {
        value.parse().map_or(
            value,
            |number: f64| {
                if number.fract() == 0.0 { text::exact(number) } else { short(number) }
            },
        )
    });
    let whose = if prepared.settings().is_given(spec.id) { "" } else { ", by default" };
    format!("It is {value}{whose}. {}", consequence(spec.id, context).unwrap_or_default())
}

#[expect(clippy::wildcard_enum_match_arm, reason = "most settings have no figure of their own")]
fn consequence(setting: Setting, Context { step_view, figures }: Context) -> Option<String> {
    let problem = &step_view.prepared.problem;
    let plan = &step_view.prepared.plan;
    let stats = &step_view.stats;
    let rows = counted(problem.train.len(), "row");
    Some(match setting {
        Setting::C if plan.c()?.is_infinite() => "No row may be inside the margin, so α has no bound.".into(),
        Setting::C => format!(
            "α cannot pass C{}, which is all that a unit of slack costs. {} of {rows} are at that bound, and {} below it.",
            if plan.is_weighted() { " times its row's weight" } else { "" },
            text::grouped(stats.bounded),
            text::grouped(stats.free)
        ),
        Setting::Gamma | Setting::Sigma => {
            let reach = (2f64.ln() / plan.kernel_spec.kernel.decay()?).sqrt();
            format!("K falls to a half at a distance of {}, in the scaled columns.", text::significant(reach, 3))
        }
        Setting::Kernel | Setting::Degree | Setting::Length => {
            match crate::kernel::FeatureMap::dimension(&plan.kernel_spec, &problem.train.x) {
                Some(count) => format!("The boundary is straight in {} features.", text::exact(count)),
                None => "Its features cannot be listed, so only K is ever used.".into(),
            }
        }
        Setting::L1 => format!(
            "{} not 0.",
            match stats.nonzero? {
                1 => "1 weight is".into(),
                count => format!("{} weights are", text::grouped(count)),
            }
        ),
        Setting::Threshold => format!(
            "A row is positive from a score of {}. p=X or score=X sets it; recall=X, precision=X or cost=X chooses it on folds.",
            short(figures?.model.threshold())
        ),
        Setting::L2 if !plan.is_penalised() => {
            "With no penalty, separable classes would make |w| grow for ever.".into()
        }
        Setting::L2 => {
            let penalty = plan.l2() / 2.0 * stats.weight_norm?.powi(2);
            format!("The penalty ½λ|w|² is {} of an objective of {}.", figure(penalty), figure(stats.objective))
        }
        Setting::Lr if plan.rate().is_none() => "So a line search finds each step's length.".into(),
        Setting::Optimizer => match plan.optimizer() {
            Optimizer::Gd => "Gradient descent goes straight downhill, and zigzags in a narrow valley.",
            Optimizer::Newton => "Newton's method also uses the curvature, so it needs few steps.",
            Optimizer::Lbfgs => "L-BFGS estimates the curvature from its last ten steps.",
            Optimizer::Smo => "SMO moves two α at a time, to their best values.",
            Optimizer::Cd => {
                "Coordinate descent moves each α in turn. It penalises the bias too, so its optimum differs a little."
            }
        }
        .into(),
        Setting::Tol => format!("The run is {} times that from stopping.", text::significant(stats.remaining?, 3)),
        Setting::Holdout => {
            let held = counted(problem.test.as_ref()?.len(), "row");
            let accuracy = figures?.test.as_ref()?.metrics.accuracy;
            format!("On the {held} held out, the accuracy is {}.", text::percent(accuracy))
        }
        Setting::ClassWeight | Setting::Classes | Setting::Positive | Setting::Negative => {
            let of = |class| {
                let count = counted(problem.train.count(class), "row");
                format!("{} has {count} of weight {}", problem.classes.name(class), short(plan.class_weights[class]))
            };
            match problem.classes.listed()[..] {
                [positive, negative] => format!("{}, and {}.", of(positive), of(negative)),
                ref many => format!("{}.", text::some_of(many.iter().map(|&class| of(class)), 4)),
            }
        }
        Setting::Weight => format!("The {rows} count for {}.", short(problem.train.total_weight())),
        Setting::Encoding if plan.is_softmax() => {
            "Softmax has a 0/1 column for each class. This changes only the two-class formula in view 3.".into()
        }
        Setting::Encoding if plan.is_one_against_one() => "It shows only within a pair.".into(),
        Setting::Sample | Setting::Missing => format!("The fit has {rows}."),
        Setting::Use | Setting::Ignore => format!("The fit has {}.", counted(problem.preparation.width(), "feature")),
        Setting::MaxSteps => format!("The run is at step {}.", text::grouped(step_view.step)),
        _ => return None,
    })
}
