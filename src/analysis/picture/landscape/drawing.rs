//! The landscape as a sheet.

use super::{Landscape, View};
use crate::analysis::PictureKind;
use crate::plot::{Colour, Figure, Mark, Point, Sheet, Stroke};
use crate::run::StepView;
use crate::settings::Optimizer;
use crate::text;

const CONTOURS: u32 = 6;

/// A path with no more points than this has each of them marked.
const COUNTABLE: usize = 16;

/// The gradient's arrow is as long as a line search would make it, within these shares of the window.
const ARROW: [f64; 2] = [0.14, 0.6];

impl Landscape {
    pub fn sheet(&self, step_view: &StepView) -> Sheet {
        let [across, up] = self.axis_names();
        let [wide, tall] = self.whole.axes.map(|axis| axis.high - axis.low);
        let magnified =
            if self.weights.is_none() && tall < wide / 3.0 { format!("{up} (magnified)") } else { up.clone() };
        let mut figures = vec![self.figure(&self.whole, step_view.step, [&across, &magnified])];
        let of_change = [format!("{across}, close up"), up];
        let close = |view| self.figure(view, step_view.step, [&of_change[0], &of_change[1]]);
        figures.extend(self.close.as_ref().map(close));

        let drawn = self.tracks.iter().filter(|track| !track.points.is_empty());
        let mut legend: Vec<_> = drawn.map(|track| ("─", track.colour, track.name.clone())).collect();
        legend.push(("▸", Colour::Third, "−gradient".into()));
        legend.extend(self.model.bottom().map(|_| ("×", Colour::Second, "Newton's model".into())));
        legend.extend(self.minimum.map(|_| ("★", Colour::Black, "minimum".into())));
        let optimizer = step_view.prepared.plan.optimizer().name();
        let of_mixed =
            self.is_mixed.then(|| format!("This path is not all {optimizer}'s. Restart the run to see its own."));
        let caption = of_mixed.into_iter().chain([self.lesson(step_view), self.about_the_plane(step_view)]).collect();
        Sheet { title: PictureKind::Landscape.title().into(), figures, legend, caption, ..Sheet::default() }
    }

    fn figure(&self, view: &View, step: u64, names: [&str; 2]) -> Figure {
        let mut figure = Figure::new(names, view.axes);
        let shown = |place: Point| [0, 1].map(|k| place[k] - view.origin[k]);
        let now = shown(self.now);
        let from_now = |d: Point| [now[0] + d[0], now[1] + d[1]];

        // In a round bowl these levels give evenly spaced rings.
        let area_within = |ring: u32| (f64::from(ring) / f64::from(CONTOURS + 1)).powi(2);
        let levels: Vec<f64> = (1..=CONTOURS).map(|ring| view.heights.quantile(area_within(ring))).collect();
        figure.marks.push(Mark::Depths(view.heights.clone(), levels.clone()));
        levels.into_iter().for_each(|level| figure.contour(&view.heights, level, Colour::Grey, Stroke::Dashed));
        if let Some(ellipse) = self.model.ellipse() {
            figure.marks.push(Mark::Line(ellipse.into_iter().map(from_now).collect(), Colour::Second, Stroke::Dashed));
        }

        for track in &self.tracks[1..] {
            let points = track.points.iter().map(|point| shown(point.1));
            figure.marks.push(Mark::Line(points.collect(), track.colour, Stroke::Solid));
        }
        let own = &self.tracks[0];
        let part = |is_in: &dyn Fn(u64) -> bool| {
            own.points.iter().filter(|point| is_in(point.0)).map(|point| shown(point.1)).collect()
        };
        figure.marks.push(Mark::Line(part(&|at| at >= step), own.colour, Stroke::Dashed));
        figure.marks.push(Mark::Line(part(&|at| at <= step), own.colour, Stroke::Solid));

        for track in self.tracks.iter().filter(|track| track.points.len() <= COUNTABLE) {
            figure.marks.extend(track.points.iter().map(|point| Mark::Sign(shown(point.1), "•", track.colour)));
        }

        let downhill = self.model.steepest_step();
        let share = |k: usize| downhill[k] / (view.axes[k].high - view.axes[k].low);
        let length = share(0).hypot(share(1));
        // A gradient that is all but gone gets no arrow, which would be the longest thing in sight.
        if length > ARROW[0] / 100.0 {
            let stretch = length.clamp(ARROW[0], ARROW[1]) / length;
            figure.marks.push(Mark::Arrow([now, from_now(downhill.map(|entry| stretch * entry))], Colour::Third));
        }
        figure.marks.extend(self.minimum.map(|minimum| Mark::Sign(shown(minimum), "★", Colour::Black)));
        figure.marks.extend(self.model.bottom().map(|bottom| Mark::Sign(from_now(bottom), "×", Colour::Second)));
        figure.marks.push(Mark::Sign(now, "●", own.colour));
        figure
    }

    fn lesson(&self, step_view: &StepView) -> String {
        if step_view.prepared.plan.l1() > 0.0 {
            return "The L1 penalty creases the contours where a weight is 0, and the minimum often lies in a crease. The \
        arrow and × are the smooth part's, which the penalty holds back.".into();
        }
        let Some((times, share)) = self.model.condition().zip(self.gradient_share) else {
            return "Here the objective is flat along some direction, so Newton's model has no bottom.".into();
        };
        let plan = &step_view.prepared.plan;
        let valley =
            format!("In this plane the valley is {} times as curved across as along.", text::significant(times, 2));
        let only = if share < 0.5 { "only " } else { "" };
        let share_text = format!("{only}{}%", text::significant(100.0 * share, 2));
        let method = match plan.optimizer() {
            Optimizer::Newton => {
                format!("Newton allows for that, and goes to ×. A gradient step would gain {share_text} as much.")
            }
            Optimizer::Lbfgs => {
                "L-BFGS learns that curvature from its last steps, and so comes to aim near Newton's ×.".into()
            }
            Optimizer::Gd | Optimizer::Smo | Optimizer::Cd => {
                let then = if share < 0.5 && plan.rate().is_none() { ", and zigzags" } else { "" };
                format!("A gradient step can gain {share_text} as much as Newton's to ×{then}.")
            }
        };
        format!("{valley} {method}")
    }

    fn about_the_plane(&self, step_view: &StepView) -> String {
        let objective = if step_view.prepared.plan.minimises_plain_nll() { "NLL" } else { "objective" };
        let plane = match self.weights {
            Some(_) => "with any other weights held as they are now".into(),
            None => format!("over a plane that holds {} of the path", text::percent(self.held)),
        };
        let is_sample = self.rows_used < step_view.prepared.problem.train.len();
        let sample = if is_sample { format!(", from {}", text::counted(self.rows_used, "row")) } else { String::new() };
        format!("Contours of the {objective} {plane}{sample}. The ellipse is the model's contour through ●.")
    }
}
