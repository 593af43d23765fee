//! The ROC, precision-recall and reliability curves of the Evaluate view.

use super::shared::evaluation::{self, ROLES, ShowsReliability, positive, sets, threshold};
use super::{Key, Later, Pane, Place, RankedHint, Table};
use crate::analysis::{Judged, Tradeoff};
use crate::model::Metric;
use crate::plot::{Axis, Sheet};
use crate::text::{self, exact};
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::notice::worded;
use crate::tui::state::{App, Identified, View};
use crate::tui::widgets::chart::Frame;
use crate::tui::widgets::{Align, Dots, Painter, StyledLine, TextRole, styled};

/// Among many classes, it names the one that is set against the rest.
fn title(tradeoff: Tradeoff, app: &App) -> String {
    let classes = app.prepared().map(|prepared| &prepared.problem.classes).filter(|classes| classes.are_many());
    let class = classes.map(|classes| format!(" of {}", classes.short_name(positive(app), 12)));
    tradeoff.names()[0].to_owned() + &class.unwrap_or_default()
}

/// The sets that are known, each with its number.
fn known_sets(app: &App) -> impl Iterator<Item = (usize, &Judged)> {
    sets(app).into_iter().enumerate().filter_map(|(number, set)| Some((number, set?)))
}

fn why_no_probabilities(app: &App) -> String {
    let lacking = app.prepared().and_then(|prepared| prepared.check_metric(Metric::Brier).err());
    let failed = || app.prepared().filter(|prepared| prepared.is_decided())?.decided().platts.clone().err();
    lacking.or_else(failed).map_or("working…".into(), |why| text::capitalised(&worded(why.diagnostic())))
}

fn toggle_reliability(app: &mut App) -> Reply {
    let is_shown = app.view == View::Evaluate && evaluation::shows_reliability(app);
    app.kept.set(ShowsReliability(!is_shown));
    app.go_to(View::Evaluate);
    app.shows_detail = false;
    app.focus = (!is_shown).then(|| Tradeoff::Reliability.id());
    DONE
}

impl Pane for Tradeoff {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let app = place.app;
        let class = positive(app);
        let [_, across, up] = self.names();
        let summary = |(number, set): (usize, _)| Some((ROLES[number], format!(" {:.3}", self.curve(set, class).1?)));
        let mut remark: StyledLine = known_sets(app).filter_map(summary).collect();
        if *self == Self::Reliability {
            if remark.is_empty() {
                return place.waiting(painter, "Reliability", &why_no_probabilities(app));
            }
            remark.insert(0, (TextRole::Dim, self.summary().into()));
        }
        let within = place.frame(painter, &title(*self, app), &remark);
        painter.footnote(within, &styled![Dim format!("↑ {up}  → {across}")], Align::Right);
        let unit = Axis::linear((0.0, 1.0));
        let plot = Frame::new(&unit, &unit, [0.0; 2]).draw(painter, within);

        let mut dots = Dots::new(plot, painter.theme.marks);
        let [left, right] = self.baseline(&place.step_view.prepared.problem.train, class);
        dots.line([0.0, left], [1.0, right], TextRole::Dim);
        for (number, set) in known_sets(app) {
            self.curve(set, class).0.windows(2).for_each(|ends| dots.line(ends[0], ends[1], ROLES[number]));
        }
        dots.draw(painter);
        for (number, set) in known_sets(app) {
            let marked = self.marked(set, class, threshold(app));
            for at in marked.into_iter().filter_map(|point| Dots::cell(plot, point)) {
                painter.sign(at, ["○", "●"][number], ROLES[number]);
            }
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        evaluation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let [_, across, up] = self.names().map(|name| name.replace(' ', "_"));
        let rows = known_sets(app).flat_map(|(_, set)| {
            self.curve(set, positive(app)).0.iter().map(|&[x, y]| vec![set.name(), exact(x), exact(y)])
        });
        Some(Table::new("the curve", &["set", &across, &up], rows))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let sets: Vec<&Judged> = known_sets(app).map(|(_, set)| set).collect();
        let sheet = Sheet { title: title(*self, app), ..self.sheet(&sets, positive(app), threshold(app)) };
        Some(Box::new(move || sheet))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        match self {
            Self::Roc => vec!["auroc", "recall"],
            Self::PrecisionRecall => vec!["auprc", "precision"],
            Self::Reliability => vec!["reliability", "brier", "logloss"],
        }
    }

    fn hints(&self, app: &App) -> &'static [RankedHint] {
        if app.has_many_classes() { &[] } else { &[(Rank::First, ("←→", "threshold"))] }
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Reliability, toggle_reliability)]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        evaluation::move_threshold(app, by)
    }
}
