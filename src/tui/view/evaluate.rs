//! The Evaluate view: the confusion matrix at a threshold, its rows, and the ROC and precision-recall curves.

use ratatui::layout::Rect;

use super::{Place, fixed};
use crate::analysis::{Judged, OUTCOMES};
use crate::plot::Axis;
use crate::text;
use crate::tui::state::Pane;
use crate::tui::widgets::chart::Frame;
use crate::tui::widgets::{Align, Dots, Painter, StyledLine, TextRole, styled};

const INKS: [TextRole; 2] = [TextRole::Accent, TextRole::Second];

/// A figure of a set, given the counts of its confusion matrix.
type Measure<'a> = &'a dyn Fn(&Judged, [f64; 4]) -> String;

fn share(part: f64, whole: f64) -> String {
    if whole > 0.0 { text::percent(part / whole) } else { "n/a".into() }
}

pub fn confusion(painter: &mut Painter, place: &Place) {
    let app = place.app;
    let classes = &place.step_view.prepared.problem.classes;
    let sets = app.judged();
    let threshold = app.threshold;
    let within = place.padded_frame(
        painter,
        "Confusion",
        &styled![Dim "threshold ", Key "◂ ", Strong text::short(threshold), Key " ▸"],
    );
    let mut rule = format!("positive when f(x) ≥ {}", text::short(threshold));
    if place.step_view.weights().is_some() {
        rule += &format!(", p ≥ {:.2}", crate::numeric::scalar::sigmoid(threshold));
    }
    painter.footnote(within, &styled![Dim rule], Align::Right);
    let mut row = 0;
    let spacing = u16::from(within.height > 21);
    let column = (within.width.saturating_sub(14) / 2).min(16);
    let mut put = |painter: &mut Painter, cells: [StyledLine; 3]| {
        painter.cells(
            within,
            row,
            cells
                .into_iter()
                .zip([(12, Align::Left), (column, Align::Right), (column, Align::Right)])
                .map(|(words, (width, align))| (words, width, align)),
        );
        row += 1;
    };
    let class = |positive: bool| styled![(TextRole::of_class(positive)) classes.name(positive)];
    put(painter, [styled![Dim "predicted:"], class(true), class(false)]);
    for (number, (set, text_role)) in sets.iter().zip(INKS).enumerate() {
        let Some(set) = set else { continue };
        let count = |outcome: usize| {
            let is_chosen = app.line(Pane::Confusion) == 4 * number + outcome;
            let (actual, predicted) = OUTCOMES[outcome];
            let text_role = if actual == predicted || set.counts(threshold)[outcome] == 0.0 {
                TextRole::Strong
            } else {
                TextRole::Warning
            };
            styled![(if is_chosen { TextRole::Selected } else { text_role }) format!(" {} ", text::grouped(set.counts(threshold)[outcome]))]
        };
        (0..spacing).for_each(|_| put(painter, Default::default()));
        let caveat = set.failure.map_or("", |status| status.name());
        put(painter, [styled![(text_role) set.rows_name], styled![Warning caveat], StyledLine::new()]);
        [(true, 0), (false, 2)].into_iter().for_each(|(actual, first)| {
            put(painter, [[styled![Plain " "], class(actual)].concat(), count(first), count(first + 1)])
        });
    }
    put(painter, Default::default());
    let [first, second] =
        [0, 1].map(|number| sets[number].map_or(styled![Dim "…"], |set| styled![(INKS[number]) set.name()]));
    put(painter, [StyledLine::new(), first, second]);
    let area = |area: Option<f64>| area.map_or("n/a".into(), |area| format!("{area:.4}"));
    let figures: [(&str, Measure); 7] = [
        ("accuracy", &|_, [tp, r#fn, fp, tn]| share(tp + tn, tp + r#fn + fp + tn)),
        ("majority", &|_, [tp, r#fn, fp, tn]| share((tp + r#fn).max(fp + tn), tp + r#fn + fp + tn)),
        ("precision", &|_, [tp, _, fp, _]| share(tp, tp + fp)),
        ("recall", &|_, [tp, r#fn, ..]| share(tp, tp + r#fn)),
        ("specificity", &|_, [.., fp, tn]| share(tn, fp + tn)),
        ("auROC", &|set, _| area(set.metrics.auroc)),
        ("auPRC", &|set, _| area(set.metrics.auprc)),
    ];
    for (name, figure) in figures {
        let [first, second] =
            sets.map(|set| set.map_or(StyledLine::new(), |set| styled![Plain figure(set, set.counts(threshold))]));
        put(painter, [styled![Dim name], first, second]);
    }
    let about = match app.results.folds.get().map(|folds| folds.as_ref().as_ref()) {
        _ if place.step_view.prepared.problem.test.is_some() => {
            "Majority is the accuracy of always naming the larger class.".into()
        }
        Some(Err(error)) => error.to_string(),
        Some(Ok(_)) => "Training flatters. Folds pool scores from fits made without each row.".into(),
        None => "Fitting five folds in the background…".into(),
    };
    let rest = Rect { y: within.y + row + spacing, height: within.height.saturating_sub(row + spacing), ..within };
    painter.paragraphs(rest, &[styled![Dim about]], 0);
}

pub fn listed(painter: &mut Painter, place: &Place) {
    let chosen = place.app.line(Pane::Confusion);
    let classes = &place.step_view.prepared.problem.classes;
    let (Some(set), (actual, predicted)) = (place.app.judged()[chosen / 4], OUTCOMES[chosen % 4]) else {
        return place.prose(painter, "Rows", &StyledLine::new(), &[]);
    };
    let rows = set.rows((actual, predicted), place.app.threshold);
    let title = format!("{} predicted {}", classes.name(actual), classes.name(predicted));
    let within = place.padded_frame(
        painter,
        &title,
        &styled![Dim format!("{}, {}", set.name(), text::counted(rows.len(), "row"))],
    );
    let first = place.app.line(place.pane).min(rows.len().saturating_sub(usize::from(within.height.max(2)) - 1));
    let id_width = (within.width / 5).max(12);
    let lay_out = |[id, score, values]: [StyledLine; 3]| {
        [(id, id_width, Align::Left), (score, 8, Align::Right), (values, within.width, Align::Left)]
    };
    painter.cells(within, 0, lay_out(["id", "f(x)", " values"].map(|title| styled![Dim title])));
    // The most confident come first, on either side of the threshold.
    for (row, place) in (1..within.height).zip(first..rows.len()) {
        let (score, index) = rows[if predicted { place } else { rows.len() - 1 - place }];
        let values = set
            .part()
            .dataset
            .cells(set.part().rows[index as usize] as usize, 20)
            .into_iter()
            .map(|cell| cell.1)
            .collect::<Vec<_>>();
        painter.cells(
            within,
            row,
            lay_out([
                styled![Plain text::abridged(&set.part().id(index as usize), id_width.into())],
                styled![Strong fixed(score)],
                styled![Dim format!(" {}", values.join(" "))],
            ]),
        );
    }
}

pub fn curve(painter: &mut Painter, place: &Place) {
    let is_roc = place.pane == Pane::Roc;
    let sets = place.app.judged();
    let area = |set: &Judged| if is_roc { set.metrics.auroc } else { set.metrics.auprc };
    let areas = sets
        .iter()
        .zip(INKS)
        .filter_map(|(set, text_role)| Some((text_role, format!(" {:.3}", area((*set)?)?))))
        .collect();
    let within = place.frame(painter, if is_roc { "ROC" } else { "Precision-recall" }, &areas);
    painter.footnote(
        within,
        &styled![Dim if is_roc { "↑ recall  → false positive rate" } else { "↑ precision  → recall" }],
        Align::Right,
    );
    let unit = Axis::linear((0.0, 1.0));
    let plot = Frame { across: &unit, up: &unit, finest: [0.0; 2] }.draw(painter, within);
    let mut dots = Dots::new(plot, painter.theme.marks);
    let train = &place.step_view.prepared.problem.train;
    let chance = train.count(true) as f64 / train.len() as f64;
    dots.line([0.0, if is_roc { 0.0 } else { chance }], [1.0, if is_roc { 1.0 } else { chance }], TextRole::Dim);
    let drawn = || sets.iter().zip(INKS).filter_map(|(set, text_role)| Some(((*set)?, text_role)));
    drawn().for_each(|(set, text_role)| {
        (if is_roc { &set.roc } else { &set.precision_recall })
            .windows(2)
            .for_each(|pair| dots.line(pair[0], pair[1], text_role))
    });
    dots.draw(painter);
    for (set, text_role) in drawn() {
        let [tp, r#fn, fp, tn] = set.counts(place.app.threshold);
        let at = if is_roc { [fp / (fp + tn), tp / (tp + r#fn)] } else { [tp / (tp + r#fn), tp / (tp + fp)] };
        if let Some(at) = Dots::cell(plot, at) {
            painter.sign(at, if text_role == INKS[0] { "○" } else { "●" }, text_role);
        }
    }
}
