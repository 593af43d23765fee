//! The largest weights, or motifs, as signed bars.

use super::shared::explanation::{self, bars_sheet, signed_bars};
use super::shared::page;
use super::{Key, Later, Pane, Place, RankedHint, Table};
use crate::analysis::{Explanation, weights_of_rows};
use crate::data::{Input, Scale};
use crate::model::SupportVector;
use crate::plot::{Colour, Sheet};
use crate::run::StepView;
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::PaneAction;
use crate::tui::message::Reply;
use crate::tui::notice::worded;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, StyledLine, below, styled};

const MOST_EXPORTED: usize = 1 << 20;

const LEAST_NAME: usize = 8;

#[derive(Hash)]
pub struct Weights;

fn weights(app: &App) -> Option<&[(String, f64)]> {
    app.results.get::<Explanation>()?.weights.as_deref().ok()
}

fn title(step_view: &StepView) -> &'static str {
    let prepared = &step_view.prepared;
    match (prepared.plan.kernel_spec.kernel.has_weights(), prepared.problem.train.x.sequences()) {
        (false, _) => "Weights of rows",
        (true, Some(_)) => "Top motifs",
        (true, None) => "Weights",
    }
}

/// What a column's weight is for.
fn units(step_view: &StepView) -> &'static str {
    let prepared = &step_view.prepared;
    let has_levels = prepared.problem.preparation.inputs().iter().any(|input| matches!(input, Input::Category { .. }));
    match prepared.settings().problem_options(&prepared.problem.train.dataset).scale {
        Scale::Standard if has_levels => "per s.d. or level",
        Scale::Standard => "per s.d.",
        Scale::MaxAbs if has_levels => "per max |x| or level",
        Scale::MaxAbs => "per max |x|",
        Scale::None => "own units",
    }
}

impl Pane for Weights {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let [negative, positive] = explanation::sides(place.app);
        let title = title(place.step_view);
        let title = &if place.step_view.has_many_classes() {
            format!("{title} for {}", text::abridged(positive, 16))
        } else {
            title.into()
        };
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
        let bias = place
            .app
            .results
            .get::<Explanation>()
            .and_then(|known| known.bias)
            .filter(|_| place.app.figures(0).is_some());
        let bias = bias.map(|bias| styled![Dim "b = ", Strong text::figure(bias)]);
        let within = place.padded_frame(painter, title, &bias.unwrap_or_default());
        let kernel = &place.step_view.prepared.plan.kernel_spec.kernel;
        let why = format!(
            "The {} kernel has no finite feature map, so its weights are on rows: f(x) = Σ α·y·K(row, x) + b.",
            kernel.name()
        );
        let whys = [
            (!kernel.has_weights()).then_some(why),
            place.step_view.pairs().map(|_| "These are means over the class's pairs.".into()),
        ];
        let why = whys.into_iter().flatten().collect::<Vec<String>>().join(" ");
        let lead = if why.is_empty() { Vec::new() } else { painter.theme.wrap(&styled![Dim why], within.width) };
        painter.lines(within, &lead);
        let roles = explanation::side_roles(place.app);
        signed_bars(painter, below(within, lead.len() as u16), weights, place.line, roles);
        let is_of_columns = kernel.has_feature_map() && place.step_view.prepared.problem.train.x.matrix().is_some();
        let units = styled![Dim units(place.step_view)];
        if is_of_columns {
            painter.footnote(within, &units, Align::Left);
        }
        let room =
            usize::from(within.width).saturating_sub(painter.theme.width(&units) * usize::from(is_of_columns) + 10);
        // A name cut shorter than this could not be read.
        if room / 2 < LEAST_NAME.min(negative.chars().count().max(positive.chars().count())) {
            return;
        }
        let [negative, positive] = [negative, positive].map(|name| text::abridged(name, room / 2));
        let negative = format!("◂ {negative}");
        let positive = format!("{positive} ▸");
        painter.footnote(within, &styled![(roles[0]) negative, Plain "  ", (roles[1]) positive], Align::Right);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        explanation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let figures = app.figures(0)?.clone();
        if app.has_many_classes() {
            let step_view = app.step_view()?.clone();
            let class = explanation::class(app);
            let side = explanation::sides(app)[1].to_owned();
            return Some(Table::attempted("the class's weights", &["feature", "weight", "class"], move || {
                let weights = if figures.model.kernel().has_weights() {
                    figures.model.of_class(class).weights(MOST_EXPORTED)?
                } else {
                    weights_of_rows(&step_view, class, MOST_EXPORTED)
                };
                Ok(weights.into_iter().map(|(name, weight)| vec![name, text::exact(weight), side.clone()]).collect())
            }));
        }
        if !figures.model.kernel().has_weights() {
            return Some(Table::later("the rows' weights", &["row", "weight"], move || {
                let signed = |vector: &SupportVector| if vector.positive { vector.alpha } else { -vector.alpha };
                figures
                    .model
                    .support_vectors()
                    .iter()
                    .map(|vector| vec![vector.row.clone(), text::exact(signed(vector))])
                    .collect()
            }));
        }
        Some(Table::attempted("the weights", &["feature", "weight"], move || {
            let weights = figures.model.weights(MOST_EXPORTED)?;
            Ok(weights.into_iter().map(|(name, weight)| vec![name, text::exact(weight)]).collect())
        }))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let [negative, positive] = explanation::sides(app);
        let towards = |(colour, side)| ("■", colour, format!("towards {side}"));
        let sheet = bars_sheet(title(app.step_view()?), "weight, in the scaled units", weights(app)?);
        let sheet =
            Sheet { legend: [(Colour::Positive, positive), (Colour::Negative, negative)].map(towards).into(), ..sheet };
        Some(Box::new(|| sheet))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["weights", "bias", "scale"]
    }

    fn hints(&self, app: &App) -> &'static [RankedHint] {
        page::hints(app)
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Sort, page::turn)]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        explanation::next_class_or_step(app, by)
    }

    fn line_count(&self, app: &App) -> usize {
        weights(app).map_or(0, <[_]>::len)
    }
}
