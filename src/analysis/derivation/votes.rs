//! One against one: from the pairs' duals to their sum, and from their scores to one row's class.

use super::{Line, Section};
use crate::data::Class;
use crate::numeric::{self, Threads};
use crate::run::{Figures, StepView};
use crate::solver::pairs::PairFits;

const LISTED: usize = 12;

/// With no `row`, the example is the one whose own class does worst.
pub fn chain(
    step_view: &StepView,
    fits: &PairFits,
    figures: &Figures,
    row: Option<usize>,
) -> Option<(String, Vec<Section>)> {
    let train = &step_view.prepared.problem.train;
    let scores = &figures.train.scores;
    let worst =
        || (0..train.len()).min_by(|&a, &b| scores.of(a, train.class[a]).total_cmp(&scores.of(b, train.class[b])));
    let row = row.filter(|&row| row < train.len()).or_else(worst)?;
    let own = step_view.prepared.problem.classes.name(train.class[row]);
    let title = format!("The vote on {} {}, of class {own}", train.dataset.row_noun(), train.short_id(row));
    let sections = vec![
        Section { title: "An SVM for each pair of classes".into(), is_equal: false, lines: of_pairs(step_view, fits) },
        Section { title, is_equal: false, lines: vote(step_view, figures, row)? },
    ];
    Some(("K classes. A pair (i, j) has y = −1 for i and +1 for j, and its own α, b and f.".into(), sections))
}

fn of_pairs(step_view: &StepView, fits: &PairFits) -> Vec<Line> {
    let classes = &step_view.prepared.problem.classes;
    let duals = fits.0.iter().zip(classes.pairs()).filter_map(|(fit, pair)| Some((pair, fit.as_ref()?.dual)));
    let hardest = numeric::largest(duals, LISTED / 2, |(_, dual)| *dual);
    let working = hardest.into_iter().map(|(pair, dual)| (format!("D({})", classes.pair_name(pair)), dual)).collect();
    let sum = Line::new(
        "objective",
        "Σ D(i, j), where D = Σ α − ½ΣΣ αα′yy′K",
        fits.begun().map(|fit| fit.dual).sum(),
        "The pairs share no α, so each dual is raised by itself. A large one marks two classes that are hard to part. \
         V opens a pair, with the whole derivation of its dual.",
    );
    let support = step_view.stats.free + step_view.stats.bounded;
    vec![
        Line::new(
            "pairs",
            "K(K − 1) / 2",
            fits.0.len() as f64,
            "A margin has two sides. So each pair is fitted on its own rows alone, with the scaling and the kernel that \
             all the rows gave.").of_counts(),
        Line { working, ..sum },
        Line::new(
            "support",
            "rows with α > 0 in any pair",
            support.into(),
            "A row is in K − 1 pairs, and is kept once however many of them it supports.").of_counts(),
    ]
}

fn vote(step_view: &StepView, figures: &Figures, row: usize) -> Option<Vec<Line>> {
    let problem = &step_view.prepared.problem;
    let classes = &problem.classes;
    let own = problem.train.class[row];
    let scores = &figures.train.scores;
    let leads = figures.model.leads_of(&[own], &problem.train.x.select(&[row as u32]), &Threads::ONE).ok()?;
    let others = || classes.iter().filter(|&class| class != own);
    let listed = |what: &str, classes_listed: Vec<Class>, value: &dyn Fn(Class) -> f64| {
        classes_listed.into_iter().map(|class| (format!("{what} {}", classes.name(class)), value(class))).collect()
    };

    let closest = numeric::largest(others(), LISTED, |&class| -leads.of(0, class));
    let least = Line::new(
        "its pairs",
        "y·f(x) against each other class",
        leads.of(0, closest[0]),
        "Each pair votes for the class on whose side the row lies, also the pairs that never saw its class. One that is not fitted yet has no vote.",
    );
    let best = numeric::largest(classes.iter(), LISTED / 2, |&class| scores.of(row, class));
    let votes = Line::new(
        "votes",
        "the pairs that vote for a class",
        scores.of(row, own).round(),
        "The most votes win. A class can get K − 1.",
    )
    .of_counts();
    let winner = classes.name(scores.predicted(row));
    let score = Line::new(
        "score",
        "votes + S / (3(|S| + 1))",
        scores.of(row, own),
        format!(
            "S is the sum of a class's scores in its pairs. It adds under a third of a vote, so it only breaks ties. The row is called {winner}."
        ),
    );
    Some(vec![
        Line { working: listed("against", closest, &|class| leads.of(0, class)), ..least }.valued_as("least"),
        Line { working: listed("for", best.clone(), &|class| scores.of(row, class).round()), ..votes }.valued_as("own"),
        Line { working: listed("for", best, &|class| scores.of(row, class)), ..score }.valued_as("own"),
    ])
}
