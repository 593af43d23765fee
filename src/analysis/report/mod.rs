//! One page that says what was fitted, how well it does on unseen rows, and what it rests on.

mod page;

use askama::Template;
use page::Page;

use super::sequence::{Scorer, logos};
use super::{
    Audit, Coefficients, DEPENDENCE_ROWS, Dependence, Importances, Judged, Outcome, Probe, SHUFFLED_ROWS, Tradeoff,
    edits_table, summarise_columns,
};
use crate::data::{Class, Problem, Role};
use crate::error::{Error, Result};
use crate::model::Metrics;
use crate::numeric::scalar::sigmoid;
use crate::numeric::{self, Threads};
use crate::plot::{Axis, Colour, Figure, Mark, Sheet, Stroke};
use crate::run::{Curves, Figures, Prepared, Run, Series, StepView};
use crate::settings::{Group, Setting};
use crate::solver::Status;
use crate::text;

const MOST_LINES: usize = 200;
const SUSPECTS: usize = 15;
const SUSPECTS_COLUMNS: usize = 12;
/// The letters that a table has room for across a printed page.
const PAGE_WIDTH: usize = 112;

/// With more classes, a confusion matrix is too wide for a page.
const MOST_IN_MATRIX: usize = 12;

struct Writer<'a> {
    page: Page,
    step_view: &'a StepView,
    figures: &'a Figures,
    threads: Threads,
}

/// `command` is the one that makes the same run. It fits many folds.
pub fn report(step_view: &StepView, curves: &Curves, command: Option<&str>) -> Result<String> {
    let prepared = &step_view.prepared;
    prepared.decided().threshold.clone()?;
    let threads = Threads::new(prepared.plan.threads);
    let figures = &step_view.examine(&threads);
    let Problem { train, classes, .. } = &*prepared.problem;
    let model = if step_view.is_svm() {
        format!("An SVM with the {} kernel", figures.model.kernel().name())
    } else {
        "Logistic regression".into()
    };
    let state = step_view.status.map_or("paused", Status::name);
    let lead = format!(
        "{model}: {}, fitted to {}; {state} at step {}.",
        classes.summary(),
        text::counted(train.len(), "row"),
        text::grouped(step_view.step)
    );

    let mut writer = Writer { page: Page::new(&train.dataset.name, &lead), step_view, figures, threads };
    writer.warnings();
    writer.evaluation();
    writer.explanation();
    writer.suspects();
    writer.data();
    writer.settings(curves, command);
    writer.page.render().map_err(|error| Error::data(error.to_string()))
}

impl Writer<'_> {
    fn warnings(&mut self) {
        self.page.section("Warnings and notes");
        let mut warnings = self.figures.said(true);
        warnings
            .extend(self.step_view.status.is_none().then(|| "The fit has not finished, though its folds have.".into()));
        if warnings.is_empty() {
            self.page.paragraph("There are no warnings.");
        }
        self.page.list("warnings", &warnings);
        self.page.list("notes", &self.figures.said(false));
    }

    fn evaluation(&mut self) {
        let prepared = &self.step_view.prepared;
        let problem = &prepared.problem;
        self.page.section("How well it does");
        let training = Judged::new("training", problem, false, &self.figures.train.scores);
        let unseen = match &self.figures.test {
            Some(test) => Ok(Judged::new("held out", problem, true, &test.scores)),
            None => Judged::by_folds(prepared),
        };
        self.page.paragraph(&match (&unseen, &problem.test) {
            (Err(why), _) => format!("There are only the training rows' figures, which flatter the model: {why}"),
            (Ok(_), Some(test)) => format!(
                "The {} took no part in the fit. The training rows' figures flatter it.",
                text::counted(test.len(), "held-out row")
            ),
            (Ok(_), None) => {
                "In the folds, each row is scored by a model fitted without it. The training rows' figures flatter it."
                    .into()
            }
        });
        if !problem.classes.are_many() {
            self.page.paragraph(&self.threshold());
        }
        let sets: Vec<&Judged> = [&training].into_iter().chain(&unseen).collect();
        self.page.table(figures_table(&sets), MOST_LINES);

        if problem.train.dataset.weights.is_some() {
            self.page.paragraph("Rows count by their weights, in the figures above and in the counts below.");
        }
        let set = sets[sets.len() - 1];
        let threshold = self.figures.model.threshold();
        if problem.classes.len() <= MOST_IN_MATRIX {
            self.page.table(matrix_table(set, problem, threshold), MOST_LINES);
        }
        if problem.classes.are_many() {
            return self.page.table(classes_table(set, problem), MOST_LINES);
        }
        let curves = [Tradeoff::Roc, Tradeoff::PrecisionRecall, Tradeoff::Reliability];
        let known = curves.into_iter().filter(|curve| !curve.curve(set, Class::POSITIVE).0.is_empty());
        self.page.figures(known.map(|curve| curve.sheet(&sets, Class::POSITIVE, threshold)));
    }

    fn threshold(&self) -> String {
        let prepared = &self.step_view.prepared;
        let model = &self.figures.model;
        let p = model.decision().platt.map(|platt| {
            format!(", a probability of {}", text::significant(sigmoid(platt.log_odds(model.threshold())), 3))
        });
        let chosen = prepared.settings().params().threshold.filter(|policy| policy.is_chosen()).map(|policy| {
            let caveat =
                if prepared.problem.test.is_none() { ", so their figures at it are a little hopeful" } else { "" };
            format!(" That was chosen for {policy} on folds of the training rows{caveat}.")
        });
        let positive = prepared.problem.classes.name(Class::POSITIVE);
        format!(
            "A row is called {positive} from a score of {}{}.{}",
            text::figure(model.threshold()),
            p.unwrap_or_default(),
            chosen.unwrap_or_default()
        )
    }

    fn explanation(&mut self) {
        self.page.section("What it goes by");
        let problem = &self.step_view.prepared.problem;
        let is_table = !problem.preparation.inputs().is_empty();
        if let Ok(coefficients) =
            Coefficients::check(&self.step_view.prepared).and_then(|()| Coefficients::new(self.step_view))
        {
            self.page.figures([coefficients.sheet()]);
            self.page.paragraph(&coefficients.units());
            self.page.list("notes", &coefficients.notes());
            if is_table || coefficients.terms.len() <= MOST_LINES {
                self.page.table(coefficients.rounded_table(), MOST_LINES);
            }
            return;
        }
        match Importances::of_step(self.step_view, SHUFFLED_ROWS, &self.threads) {
            Ok(importances) => {
                self.page.figures([importances.sheet()]);
                let probe = Probe::of_part(self.figures.model.clone(), &problem.train, DEPENDENCE_ROWS);
                let leading = importances.columns.iter().take(if problem.classes.are_many() { 0 } else { 2 });
                self.page.figures(
                    leading.flat_map(|own| Dependence::new(&probe, &own.column, &self.threads)).map(|own| own.sheet(0)),
                );
                self.page.table(importances.table(text::figure), MOST_LINES);
            }
            Err(why) => {
                self.page.paragraph(&text::capitalised(&why.to_string()));
                self.motifs();
                self.weights();
            }
        }
    }

    fn motifs(&mut self) {
        const DRAWN: usize = 3;
        let model = &self.figures.model;
        let Ok(scorer) = Scorer::new(model, None, self.threads.clone()) else { return };
        let motifs = scorer.motifs(DRAWN).ok().filter(|motifs| !motifs.is_empty());
        self.page.figures(motifs.map(|motifs| logos(&motifs, scorer.alphabet, model.classes.name(Class::POSITIVE))));
    }

    fn weights(&mut self) {
        const LISTED: usize = 20;
        let Ok(classes) = self.figures.model.weights_by_class(LISTED) else { return };
        let mut lines = vec![["feature", "weight", "class", "against"].map(String::from).into()];
        for set in classes {
            let against = set.against.unwrap_or_default();
            lines.extend(
                set.weights
                    .into_iter()
                    .map(|(name, weight)| vec![name, text::figure(weight), set.class.clone(), against.clone()]),
            );
        }
        self.page.table(lines, MOST_LINES);
    }

    fn suspects(&mut self) {
        self.page.section("Suspect labels");
        match Audit::new(&self.step_view.prepared) {
            Ok(audit) if audit.disputed == 0 => self.page.paragraph(&audit.about()),
            Ok(audit) => {
                self.page.paragraph(&format!(
                    "{} These are the surest, with their first values. Each may be a slip, or a hard case.",
                    audit.about()
                ));
                let mut lines = audit.table(Some(SUSPECTS.min(audit.disputed)), SUSPECTS_COLUMNS, text::figure);
                lines.iter_mut().flatten().for_each(|cell| *cell = text::abridged(cell, 60));
                self.page.table(within_page(lines), SUSPECTS);
            }
            Err(why) => self.page.paragraph(&format!("There are no folds to judge them by: {why}")),
        }
    }

    fn data(&mut self) {
        let prepared = &self.step_view.prepared;
        let Problem { train, test, classes, .. } = &*prepared.problem;
        self.page.section("How the data was read");
        let counts = train.counts();
        let counted = |class: Class| format!("{} ({})", classes.name(class), text::grouped(counts[class.index()]));
        let mut facts = vec![("training rows", text::grouped(train.len()))];
        facts.extend(
            test.as_ref()
                .map(|test| ("held-out rows", format!("{} of {}", text::grouped(test.len()), test.dataset.name))),
        );
        facts.push(("classes", text::some_of(classes.listed().into_iter().map(counted), 30)));
        facts.extend(train.dataset.provenance.guesses.iter().cloned());
        self.page.facts(facts);

        let mut lines = vec![["column", "type", "missing", "values"].map(String::from).into()];
        for column in summarise_columns(&prepared.problem) {
            let about = if let Role::Unused(unused) = column.role { unused.why().to_string() } else { column.about };
            let missing = (column.missing > 0).then(|| text::grouped(column.missing));
            lines.push(vec![column.name, column.kind.into(), missing.unwrap_or_default(), about]);
        }
        self.page.table(lines, MOST_LINES);

        if let Some(edits) = self.figures.model.edits() {
            self.page.paragraph(&format!("The data was edited: {edits}."));
            self.page.table(edits_table(prepared), MOST_LINES);
        }
    }

    fn settings(&mut self, curves: &Curves, command: Option<&str>) {
        let Prepared { problem, plan, .. } = &*self.step_view.prepared;
        self.page.section("How it was fitted");
        if let Some(command) = command {
            self.page.command(command);
        }
        let used = self.step_view.prepared.settings().used(plan, problem).into_iter();
        let shaping =
            used.filter(|(spec, _)| matches!(spec.group, Group::Model | Group::Rows) && spec.id != Setting::Encoding);
        self.page.facts(shaping.filter_map(|(spec, value)| Some((spec.name, value?))));
        let names = if self.step_view.is_svm() { ["Dual", "KKT violation"] } else { ["Objective", "Gradient norm"] };
        self.page.figures(
            names
                .into_iter()
                .zip([Series::Objective, Series::Residual])
                .filter_map(|(name, series)| course(name, curves, series)),
        );
    }
}

/// Without the last columns, if they would run off a printed page. One that has the row's values always stays.
fn within_page(mut lines: Vec<Vec<String>>) -> Vec<Vec<String>> {
    const LEAST: usize = 5;
    let mut used = 0;
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count() + 2).max().unwrap_or(0);
    let fitting = (0..lines[0].len()).take_while(|&column| {
        used += width(column);
        used <= PAGE_WIDTH
    });
    let count = fitting.count().max(LEAST);
    lines.iter_mut().for_each(|line| line.truncate(count));
    lines
}

fn course(name: &str, curves: &Curves, series: Series) -> Option<Sheet> {
    let is_log = series == Series::Residual;
    let points = curves.points(series).map(|(step, span)| [step as f64, span[2]]);
    let points: Vec<_> = points.filter(|point| !is_log || point[1] > 0.0).collect();
    let extent = numeric::extent(points.iter().map(|point| point[1])).filter(|_| points.len() > 1)?;
    let up = if is_log { Axis::log(extent) } else { Axis::linear(extent) }.padded(0.04);
    let mut figure = Figure::new(["step", &name.to_lowercase()], [Axis::steps(curves.last_step(), false), up]);
    figure.marks.push(Mark::Line(points, Colour::First, Stroke::Solid));
    Some(Sheet::of(name, figure))
}

fn figures_table(sets: &[&Judged]) -> Vec<Vec<String>> {
    let columns = |metrics: &Metrics| {
        let share = |share: Option<f64>| share.map(text::percent);
        let figure = |figure: Option<f64>| figure.map(|figure| format!("{figure:.4}"));
        [
            ("auROC", figure(metrics.auroc)),
            ("auPRC", figure(metrics.auprc)),
            ("accuracy", share(Some(metrics.accuracy))),
            ("balanced", share(metrics.balanced_accuracy)),
            ("precision", share(metrics.precision)),
            ("recall", share(metrics.recall)),
            ("F1", figure(metrics.f1)),
            ("log loss", figure(metrics.logloss)),
            ("Brier", figure(metrics.brier)),
        ]
    };
    let heading =
        ["rows"].into_iter().chain(columns(&sets[0].metrics).map(|column| column.0)).map(String::from).collect();
    let line = |set: &&Judged| {
        [set.name()].into_iter().chain(columns(&set.metrics).map(|column| column.1.unwrap_or_default())).collect()
    };
    [heading].into_iter().chain(sets.iter().rev().map(line)).collect()
}

fn matrix_table(set: &Judged, Problem { classes, .. }: &Problem, threshold: f64) -> Vec<Vec<String>> {
    let listed = classes.listed();
    let called = listed.iter().map(|&class| format!("called {}", classes.short_name(class, 16)));
    let line = |&actual: &Class| {
        let totals = listed.iter().map(|&predicted| text::amount(set.total(Outcome { actual, predicted }, threshold)));
        [classes.name(actual).into()].into_iter().chain(totals).collect()
    };
    [[set.name()].into_iter().chain(called).collect()].into_iter().chain(listed.iter().map(line)).collect()
}

fn classes_table(set: &Judged, Problem { classes, .. }: &Problem) -> Vec<Vec<String>> {
    let line = |class: Class| {
        let confusion = set.confusion(class, 0.0);
        let tradeoffs = set.tradeoffs(class);
        let shares =
            [confusion.recall(), confusion.precision()].map(|share| (!share.is_nan()).then(|| text::percent(share)));
        let areas = [tradeoffs.auroc, tradeoffs.auprc].map(|area| area.map(|area| format!("{area:.4}")));
        [classes.name(class).into()]
            .into_iter()
            .chain(shares.into_iter().chain(areas).map(Option::unwrap_or_default))
            .collect()
    };
    [["class", "recall", "precision", "auROC", "auPRC"].map(String::from).into()]
        .into_iter()
        .chain(classes.iter().map(line))
        .collect()
}

impl Run {
    /// The current step as one self-contained HTML page, as `report` writes it. It fits some twenty folds.
    pub fn report(&self) -> Result<String> {
        report(&self.step_view(), self.curves(), None)
    }
}
