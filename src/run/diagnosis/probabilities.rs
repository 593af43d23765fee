//! Where a model's probabilities say something other than a reader would take them to.

use super::finding::{Code, Finding};
use crate::data::{Class, Part};
use crate::model::Scores;
use crate::numeric::scalar::sigmoid;
use crate::run::{Prepared, StepView};
use crate::settings::Setting;
use crate::text;

/// The threshold that does for two classes what balanced weights would, with the fit left as it is.
pub fn balancing_threshold(prepared: &Prepared) -> String {
    let totals = prepared.problem.train.class_totals();
    let rounded = |x: f64| text::short(text::significant(x, 2).parse().unwrap_or(x));
    if prepared.plan.logistic().is_some() {
        format!("p={}", rounded((totals[1] / (totals[0] + totals[1])).min(0.99)))
    } else {
        format!("cost={}", rounded(totals[0] / totals[1]))
    }
}

fn mean_probability(scores: &Scores, train: &Part, class: Class) -> Option<f64> {
    let terms = (0..train.len()).map(|row| Some(train.weight(row) * sigmoid(scores.log_odds(row, class)?)));
    Some(terms.sum::<Option<f64>>()? / train.total_weight())
}

/// Logistic regression fits the weighted classes' shares, and not the true ones.
pub fn bent(step_view: &StepView, scores: &Scores) -> Option<Finding> {
    let Prepared { problem, plan, .. } = &*step_view.prepared;
    let weights = &plan.class_weights;
    let heaviest = problem.classes.iter().max_by(|&a, &b| weights[a].total_cmp(&weights[b]))?;
    if plan.logistic().is_none()
        || step_view.status.is_none()
        || weights.0.iter().all(|&weight| weight == weights[heaviest])
    {
        return None;
    }
    let class = if problem.classes.are_many() { heaviest } else { Class::POSITIVE };
    let mean = text::significant(mean_probability(scores, &problem.train, class)?, 2);
    let share = text::significant(problem.train.class_totals()[class.index()] / problem.train.total_weight(), 2);
    let name = problem.classes.name(class);
    let text = format!(
        "Class weights bend the probabilities: that of {name} averages {mean}, where its share of the rows is {share}."
    );
    if problem.classes.are_many() || step_view.prepared.settings().params().threshold.is_some() {
        return Some(Finding::note(Code::BentProbabilities, text));
    }
    // Weighing the classes by c₋ and c₊ moves the boundary to where the unweighted p is c₋ / (c₋ + c₊).
    let p = (weights[Class::NEGATIVE] / weights.0.iter().sum::<f64>()).clamp(1e-9, 0.999);
    let finding =
        Finding::note(Code::BentProbabilities, text + " A threshold moves the classes, and leaves them true.");
    Some(finding.set(Setting::ClassWeight, "none").set(Setting::Threshold, format!("p={}", text::short(p))))
}

/// An SVM's class turns at f = 0, and Platt's p at ½ wherever the folds put that.
pub fn against_label(step_view: &StepView, scores: &Scores) -> Option<Finding> {
    let prepared = &step_view.prepared;
    let platt = scores.decision.platt.filter(|_| step_view.duals().is_some() && step_view.status.is_some())?;
    let differs = |&&score: &&f64| (score >= 0.0) != (platt.log_odds(score) >= 0.0);
    let count = scores.of_positive().iter().filter(differs).count();
    let text = format!(
        "On {} the class and the probability disagree: the class turns at f = 0, where p is {}.",
        text::counted(count, "training row"),
        text::significant(sigmoid(platt.offset), 2)
    );
    (count > 0 && prepared.settings().params().threshold.is_none())
        .then(|| Finding::note(Code::LabelAgainstProbability, text).set(Setting::Threshold, "p=0.5"))
}
