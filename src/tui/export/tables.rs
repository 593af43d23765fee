//! Each pane's numbers as CSV, in full precision.

use std::path::Path;

use super::Later;
use crate::analysis::{ColumnSummary, Field, Judged, OUTCOMES, Ranking};
use crate::error::Result;
use crate::run::Series;
use crate::run::validation::Metric;
use crate::settings::{Encoding, ModelKind};
use crate::solver::logistic::Formula;
use crate::system;
use crate::text::{self, exact};
use crate::tui::state::{App, Pane};

type Rows = Vec<Vec<String>>;

pub fn write(path: &Path, rows: Rows) -> Result<()> {
    system::write_atomically(path, |file| {
        let mut csv = csv::WriterBuilder::new().flexible(true).from_writer(file);
        rows.iter().try_for_each(|row| csv.write_record(row.iter().map(|cell| text::csv_cell(cell))))?;
        csv.flush()
    })
}

fn headed(heading: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Rows {
    [heading.iter().map(|title| title.to_string()).collect()].into_iter().chain(rows).collect()
}

fn cell(value: Option<f64>) -> String {
    value.map(exact).unwrap_or_default()
}

/// What the table is, and its rows.
pub fn of(app: &App, pane: Pane) -> Option<(&'static str, Later<Rows>)> {
    let step_view = app.step_view()?.clone();
    let results = &app.results;
    let now = |what, rows: Rows| -> (&'static str, Later<Rows>) { (what, Box::new(|| rows)) };
    Some(match pane {
        Pane::Curve(side, _) => now("the curves", curves(app.shown(side)?)),
        Pane::Rows => {
            let ranking = results.ranking.get()?.clone();
            let fields = Field::of(step_view.prepared.plan.model());
            let heading: Vec<&str> = fields.iter().map(|field| field.name()).collect();
            let line = move |ranking: &Ranking, index: usize| {
                let problem = &ranking.step_view.prepared.problem;
                let value = |&field: &Field| match field {
                    Field::Id => problem.train.id(index),
                    Field::Class => problem.classes.name(problem.train.positive[index]).into(),
                    Field::Kind => ranking.kind(index).name().into(),
                    Field::Alpha
                    | Field::Score
                    | Field::Margin
                    | Field::Geometric
                    | Field::Slack
                    | Field::Violation
                    | Field::Loss
                    | Field::Pull
                    | Field::Probability => cell(ranking.value(index, field)),
                };
                fields.iter().map(value).collect()
            };
            (
                "the rows",
                Box::new(move || headed(&heading, ranking.indices.iter().map(|&index| line(&ranking, index as usize)))),
            )
        }
        Pane::Terms => {
            let weights = step_view.weights()?.clone();
            let line = move |index: usize| {
                let train = &step_view.prepared.problem.train;
                let z = weights.z[index];
                let terms = [Encoding::ZeroOne, Encoding::PlusMinus].map(|encoding| {
                    let formula = Formula::of(encoding);
                    let y = encoding.label(train.positive[index]);
                    [y, (formula.loss)(y, z), (formula.slope)(y, z)].map(exact)
                });
                [train.id(index), exact(z)].into_iter().chain(terms.into_iter().flatten()).collect()
            };
            let count = app.line_count(pane);
            (
                "each row's terms",
                Box::new(move || {
                    headed(
                        &["row", "z", "y_01", "loss_01", "slope_01", "y_pm1", "loss_pm1", "slope_pm1"],
                        (0..count).map(line),
                    )
                }),
            )
        }
        Pane::Columns => {
            let line = |column: &ColumnSummary| {
                vec![column.name.clone(), column.kind.into(), column.missing.to_string(), column.about.clone()]
            };
            now(
                "the columns",
                headed(&["column", "type", "missing", "values"], results.columns.get()?.iter().map(line)),
            )
        }
        Pane::Cells => ("the rows as read", Box::new(move || as_read(&step_view.prepared.problem))),
        Pane::Bars => {
            let figures = app.figures(0).filter(|figures| figures.model.kernel().has_feature_map())?.clone();
            let weights = move || {
                figures
                    .model
                    .weights(1 << 20)
                    .unwrap_or_default()
                    .into_iter()
                    .map(|(name, weight)| vec![name, exact(weight)])
            };
            ("the weights", Box::new(move || headed(&["feature", "weight"], weights())))
        }
        Pane::Positions => {
            let profile = results.explanation.get()?.profile.as_ref()?;
            let alphabet = step_view.prepared.problem.train.x.sequences()?.alphabet;
            let line = |(position, effects): (usize, &Vec<f64>)| {
                (0..)
                    .zip(effects)
                    .map(move |(code, effect)| vec![position.to_string(), alphabet.letter(code).into(), exact(*effect)])
                    .collect::<Rows>()
            };
            now(
                "the letters' effects",
                headed(&["position", "letter", "effect"], (1..).zip(&profile.effects).flat_map(line)),
            )
        }
        Pane::Confusion => {
            let classes = &step_view.prepared.problem.classes;
            let threshold = app.threshold;
            let lines = |set: &Judged| {
                OUTCOMES.map(|outcome| {
                    vec![
                        set.name(),
                        classes.name(outcome.0).into(),
                        classes.name(outcome.1).into(),
                        set.rows(outcome, threshold).len().to_string(),
                    ]
                })
            };
            now(
                "the confusion matrix",
                headed(&["set", "class", "prediction", "rows"], app.judged().into_iter().flatten().flat_map(lines)),
            )
        }
        Pane::Listed => {
            let chosen = app.line(Pane::Confusion);
            let set = app.judged()[chosen / 4]?;
            let line = |&(score, index): &(f64, u32)| vec![set.part().id(index as usize), exact(score)];
            now(
                "the cell's rows",
                headed(&["row", "score"], set.rows(OUTCOMES[chosen % 4], app.threshold).iter().map(line)),
            )
        }
        Pane::Roc | Pane::PrecisionRecall => {
            let heading = if pane == Pane::Roc {
                ["set", "false_positive_rate", "recall"]
            } else {
                ["set", "recall", "precision"]
            };
            let lines = |set: &Judged| {
                (if pane == Pane::Roc { &set.roc } else { &set.precision_recall })
                    .iter()
                    .map(|point| vec![set.name(), exact(point[0]), exact(point[1])])
                    .collect::<Rows>()
            };
            now("the curve", headed(&heading, app.judged().into_iter().flatten().flat_map(lines)))
        }
        Pane::Grid => {
            let names = results.tuning.known().next()?.1.point.iter().map(|setting| setting.0.as_str());
            let heading: Vec<&str> = names.chain(Metric::ALL.map(Metric::name)).chain(["status"]).collect();
            let line = |(_, known): (_, &crate::run::validation::Cell)| {
                known
                    .point
                    .iter()
                    .map(|setting| setting.1.clone())
                    .chain(Metric::ALL.map(|metric| cell(known.figure(metric))))
                    .chain([known.status.name().into()])
                    .collect()
            };
            now("the grid", headed(&heading, results.tuning.known().map(line)))
        }
        Pane::Dataset
        | Pane::Settings
        | Pane::Now
        | Pane::Boundary(_)
        | Pane::Step
        | Pane::Detail
        | Pane::Encoding(_)
        | Pane::Checks
        | Pane::Problem
        | Pane::Optimality
        | Pane::Reading
        | Pane::Matrix
        | Pane::Sample
        | Pane::Cell => return None,
    })
}

/// Late in a long run a line stands for several steps; `train --trace` writes them all.
fn curves(shown: &crate::tui::controller::Shown) -> Rows {
    let series: [(&str, Series); 5] = match shown.step_view.prepared.plan.model() {
        ModelKind::Logistic => [
            ("objective", Series::Objective),
            ("nll", Series::Nll),
            ("gradient_norm", Series::Residual),
            ("weight_norm", Series::WeightNorm),
            ("held_out_nll", Series::HeldOut),
        ],
        ModelKind::Svm => [
            ("dual", Series::Objective),
            ("primal", Series::Primal),
            ("kkt_violation", Series::Residual),
            ("support_vectors", Series::Support),
            ("bounded", Series::Bounded),
        ],
    };
    let mut lines = std::collections::BTreeMap::<u64, [Option<f64>; 5]>::new();
    for (column, (_, series)) in series.iter().enumerate() {
        shown.curves.points(*series).for_each(|(step, span)| lines.entry(step).or_default()[column] = Some(span[2]));
    }
    headed(
        &[&["step"], &series.map(|series| series.0)[..]].concat(),
        lines.into_iter().map(|(step, values)| [step.to_string()].into_iter().chain(values.map(cell)).collect()),
    )
}

fn as_read(problem: &crate::data::Problem) -> Rows {
    let train = &problem.train;
    let names: Vec<&str> = train.dataset.columns().iter().map(|column| column.name.as_str()).collect();
    let line = |index: usize| {
        let cells = train.dataset.cells(train.rows[index] as usize, usize::MAX).into_iter();
        let values = cells.map(
            |(name, value)| if names.is_empty() && name != "sequence" { format!("{name}:{value}") } else { value },
        );
        [train.id(index), problem.classes.name(train.positive[index]).into()].into_iter().chain(values).collect()
    };
    headed(&[&["row", "class"], &names[..]].concat(), (0..train.len()).map(line))
}
