//! The largest weights, or motifs, as signed bars.

use super::shared::explanation::{self, bars_figure, signed_bars};
use super::{Later, Pane, Place, Table};
use crate::analysis::Explanation;
use crate::plot::svg::Figure;
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::notice::worded;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, StyledLine, styled};

const MOST_EXPORTED: usize = 1 << 20;

#[derive(Hash)]
pub struct Weights;

fn weights(app: &App) -> Option<&[(String, f64)]> {
    app.results.get::<Explanation>()?.weights.as_deref().ok()
}

impl Pane for Weights {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let problem = &place.step_view.prepared.problem;
        let title = if problem.train.x.sequences().is_some() { "Top motifs" } else { "Weights" };
        let weights = match place.app.results.get::<Explanation>().map(|known| &known.weights) {
            None => return place.waiting(painter, title, "working…"),
            Some(Err(why)) => return place.prose(painter, title, &StyledLine::new(), &[styled![Plain worded(why)]]),
            Some(Ok(weights)) => weights,
        };
        if weights.iter().all(|weight| weight.1 == 0.0) {
            let advice = styled![
                Plain "Every weight is still 0. ", Key "f", Plain " finishes the fit, and ", Key "n", Plain " takes a step.",
            ];
            return place.prose(painter, title, &StyledLine::new(), &[advice]);
        }
        let bias = place.app.figures(0).map(|figures| styled![Dim "b = ", Strong text::figure(figures.model.bias())]);
        let within = place.padded_frame(painter, title, &bias.unwrap_or_default());
        signed_bars(painter, within, weights, place.line);
        let negative = format!("◂ {}", problem.classes.negative);
        let positive = format!("{} ▸", problem.classes.positive);
        painter.footnote(within, &styled![Negative negative, Plain "  ", Positive positive], Align::Right);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        explanation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let figures = app.figures(0).filter(|figures| figures.model.kernel().has_feature_map())?.clone();
        Some(Table::later("the weights", &["feature", "weight"], move || {
            let weights = figures.model.weights(MOST_EXPORTED).unwrap_or_default();
            weights.into_iter().map(|(name, weight)| vec![name, text::exact(weight)]).collect()
        }))
    }

    fn figure(&self, app: &App) -> Option<Later<Figure>> {
        let figure = bars_figure("Largest weights", weights(app)?);
        Some(Box::new(|| figure))
    }

    fn line_count(&self, app: &App) -> usize {
        weights(app).map_or(0, <[_]>::len)
    }
}
