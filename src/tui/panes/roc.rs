//! The ROC and precision-recall curves, with the threshold's place on each.

use super::shared::evaluation::{self, ROLES, positive, sets, threshold};
use super::{Later, Pane, Place, Table};
use crate::analysis::{Confusion, Judged, Tradeoffs};
use crate::data::{Class, Part};
use crate::plot::{Axis, Colour, Figure, Mark, Sheet, Stroke};
use crate::text::exact;
use crate::tui::jobs::Need;
use crate::tui::message::Reply;
use crate::tui::state::App;
use crate::tui::widgets::chart::Frame;
use crate::tui::widgets::{Align, Dots, Painter, TextRole, styled};

#[derive(Hash)]
pub enum Tradeoff {
    Roc,
    PrecisionRecall,
}

impl Tradeoff {
    /// The title, and what goes across and up.
    fn names(&self) -> [&'static str; 3] {
        match self {
            Self::Roc => ["ROC", "false positive rate", "recall"],
            Self::PrecisionRecall => ["Precision-recall", "recall", "precision"],
        }
    }

    /// Among many classes, it names the one that is set against the rest.
    fn title(&self, app: &App) -> String {
        let classes = app.prepared().map(|prepared| &prepared.problem.classes).filter(|classes| classes.are_many());
        let class = classes.map(|classes| format!(" of {}", crate::text::abridged(classes.name(positive(app)), 12)));
        self.names()[0].to_owned() + &class.unwrap_or_default()
    }

    /// A set's curve, and the area under it.
    fn curve<'a>(&self, app: &App, set: &'a Judged) -> (&'a [[f64; 2]], Option<f64>) {
        let Tradeoffs { roc, precision_recall, auroc, auprc } = set.tradeoffs(positive(app));
        match self {
            Self::Roc => (roc, *auroc),
            Self::PrecisionRecall => (precision_recall, *auprc),
        }
    }

    fn point(&self, confusion: Confusion) -> [f64; 2] {
        match self {
            Self::Roc => [confusion.false_positive_rate(), confusion.recall()],
            Self::PrecisionRecall => [confusion.recall(), confusion.precision()],
        }
    }

    /// The heights at either end of the line that guessing gives.
    fn chance(&self, train: &Part, class: Class) -> [f64; 2] {
        match self {
            Self::Roc => [0.0, 1.0],
            Self::PrecisionRecall => [train.class_totals()[class.index()] / train.total_weight(); 2],
        }
    }
}

/// The sets that are known, each with its number.
fn known_sets(app: &App) -> impl Iterator<Item = (usize, &Judged)> {
    sets(app).into_iter().enumerate().filter_map(|(number, set)| Some((number, set?)))
}

impl Pane for Tradeoff {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let [_, across, up] = self.names();
        let area = |(number, set): (usize, _)| Some((ROLES[number], format!(" {:.3}", self.curve(place.app, set).1?)));
        let within = place.frame(painter, &self.title(place.app), &known_sets(place.app).filter_map(area).collect());
        painter.footnote(within, &styled![Dim format!("↑ {up}  → {across}")], Align::Right);
        let unit = Axis::linear((0.0, 1.0));
        let plot = Frame::new(&unit, &unit, [0.0; 2]).draw(painter, within);

        let mut dots = Dots::new(plot, painter.theme.marks);
        let [left, right] = self.chance(&place.step_view.prepared.problem.train, positive(place.app));
        dots.line([0.0, left], [1.0, right], TextRole::Dim);
        for (number, set) in known_sets(place.app) {
            self.curve(place.app, set).0.windows(2).for_each(|ends| dots.line(ends[0], ends[1], ROLES[number]));
        }
        dots.draw(painter);
        for (number, set) in known_sets(place.app) {
            if let Some(at) = Dots::cell(plot, self.point(set.confusion(positive(place.app), threshold(place.app)))) {
                painter.sign(at, ["○", "●"][number], ROLES[number]);
            }
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        evaluation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let [_, across, up] = self.names().map(|name| name.replace(' ', "_"));
        let rows = known_sets(app)
            .flat_map(|(_, set)| self.curve(app, set).0.iter().map(|&[x, y]| vec![set.name(), exact(x), exact(y)]));
        Some(Table::new("the curve", &["set", &across, &up], rows))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let [_, across, up] = self.names();
        let title = self.title(app);
        let mut figure = Figure::new([across, up], [Axis::linear((0.0, 1.0)).padded(0.01); 2]);
        let mut legend = Vec::new();
        for (number, set) in known_sets(app) {
            let colour = [Colour::First, Colour::Second][number];
            let (points, area) = self.curve(app, set);
            figure.marks.push(Mark::Line(points.into(), colour, Stroke::Solid));
            legend.push(("─", colour, format!("{}: area {:.4}", set.name(), area.unwrap_or(f64::NAN))));
        }
        Some(Box::new(move || Sheet { legend, ..Sheet::of(title, figure) }))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        match self {
            Self::Roc => vec!["auroc", "recall"],
            Self::PrecisionRecall => vec!["auprc", "precision"],
        }
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        evaluation::move_threshold(app, by)
    }
}
