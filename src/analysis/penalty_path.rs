//! The finished fit at each value of a penalty: weights shrinking, or support vectors coming and going.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{GridAxis, WeightNames};
use crate::data::Inputs;
use crate::diagnostic::say;
use crate::error::{Error, Result};
use crate::model::Metric;
use crate::plot::{Axis, Colour, Figure, Mark, Sheet, Stroke};
use crate::run::validation::{Cell, Grid, Validation};
use crate::run::{Prepared, Run, Setup, StepView};
use crate::settings::{ModelKind, Setting};
use crate::solver::Status;
use crate::solver::logistic::Likelihood;
use crate::solver::svm::AlphaStatus;
use crate::system::cancel::Cancel;
use crate::{numeric, text};

/// The weights that are followed: those that are largest anywhere on the path.
const MOST_FOLLOWED: usize = 200;
/// Those that are drawn in colour. Each ends in its number, so that it is known without its colour too.
const NAMED: [(&str, Colour); 6] = [
    ("1", Colour::First),
    ("2", Colour::Second),
    ("3", Colour::Positive),
    ("4", Colour::Negative),
    ("5", Colour::Third),
    ("6", Colour::Class(4)),
];
const MOST_DRAWN: usize = 40;
/// The round values in one power of ten, the finest first.
const RUNGS: [&[f64]; 3] = [&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], &[1.0, 2.0, 5.0], &[1.0, 3.0]];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Penalty {
    L1,
    L2,
    C,
}

/// The finished fit at one value of the penalty.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// The penalty's value.
    pub value: f64,
    /// How the fit ended.
    pub status: Status,
    /// How many weights are not 0, or how many support vectors there are.
    pub size: usize,
    /// Of the support vectors, those at C.
    pub bounded: usize,
    /// The names of the weights, or the ids of the rows, that have come since the next stronger penalty.
    pub came: Vec<String>,
    /// Those that have gone.
    pub went: Vec<String>,
    /// For each of [`PenaltyPath::features`], in the scaled units.
    pub weights: Vec<f64>,
}

/// Fits along `l1`, `l2` or `C`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PenaltyPath {
    /// In ascending order of the penalty's value.
    pub points: Vec<PathPoint>,
    /// Logistic regression's 200 largest weights, the largest first.
    pub features: Vec<String>,
    pub(crate) penalty: Penalty,
}

impl Penalty {
    pub fn setting(self) -> Setting {
        match self {
            Self::L1 => Setting::L1,
            Self::L2 => Setting::L2,
            Self::C => Setting::C,
        }
    }

    pub fn name(self) -> &'static str {
        self.setting().name()
    }

    /// Those of a model, the usual one first.
    pub fn all_of(model: ModelKind) -> &'static [Self] {
        match model {
            ModelKind::Logistic => &[Self::L1, Self::L2],
            ModelKind::Svm => &[Self::C],
        }
    }

    /// With no name, the model's usual one.
    pub fn named(name: &str, model: ModelKind) -> Result<Self> {
        let all = Self::all_of(model);
        all.iter().copied().find(|own| name.is_empty() || own.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known: Vec<&str> = all.iter().map(|own| own.name()).collect();
            Error::usage(say![format!(
                "the {} model's path goes along {}, not {}.",
                model.name(),
                known.join(" or "),
                text::quoted(name)
            )])
        })
    }

    /// Round values, ascending. Those of λ₁ end where every weight is 0.
    pub fn axis(self, prepared: &Prepared) -> Result<GridAxis> {
        let weight = prepared.problem.train.total_weight();
        let (rungs, top, count): (&[f64], f64, usize) = match self {
            Self::L1 => {
                let (usual, steepest) = slopes_at_zero(prepared)?;
                // Unscaled columns enter far apart, and the path must still reach down to most of them.
                let decades = (steepest / (usual / 3.0)).log10();
                let rungs = RUNGS.into_iter().find(|rungs| decades * rungs.len() as f64 <= 16.0);
                (rungs.unwrap_or(&[1.0]), steepest, 16)
            }
            Self::L2 => (&[1.0, 2.0, 5.0], weight, 15),
            // Row weights multiply C, so the path is placed by their mean.
            Self::C => (&[1.0, 3.0], 300.0 * prepared.problem.train.len() as f64 / weight, 11),
        };
        let decade = top.clamp(1e-100, 1e100).log10().floor() as i32;
        let ladder = (decade - 16..=decade + 1)
            .flat_map(|power| rungs.iter().flat_map(move |rung| format!("{rung}e{power}").parse::<f64>()));
        let ladder: Vec<f64> = ladder.collect();
        let last = ladder.partition_point(|&rung| rung < top).clamp(count - 1, ladder.len() - 1);
        Ok(GridAxis {
            name: self.name(),
            values: ladder[last + 1 - count..=last].iter().map(|&value| text::exact(value)).collect(),
        })
    }

    fn setup_at(self, prepared: &Prepared, value: &str) -> Result<Setup> {
        Ok(Setup { settings: prepared.settings().clone().with(self.name(), value)?, ..prepared.setup.clone() })
    }

    fn run_at(self, prepared: &Prepared, value: &str) -> Result<Run> {
        let inputs = Inputs { train: prepared.problem.train.dataset.clone(), test: None };
        let at_value = Prepared::of_problem(prepared.problem.clone(), self.setup_at(prepared, value)?)?;
        Run::of_prepared(inputs, Arc::new(at_value), false)
    }
}

/// The median and the greatest |∇ⱼ| where only the bias is fitted. The greatest is the least λ₁ that leaves every weight 0.
fn slopes_at_zero(prepared: &Prepared) -> Result<(f64, f64)> {
    let mut run = Penalty::L1.run_at(prepared, "1e300")?;
    run.finish();
    let step_view = run.step_view();
    let of_two = step_view.weights().map(|fit| fit.objective.weights_of(&fit.plain_slopes()[0]).collect());
    let of_many = step_view.softmax().map(|fit| fit.objective.weights_of(&fit.plain_slopes()[0]).collect());
    let slopes: Vec<f64> = of_two.or(of_many).unwrap_or_default();
    let mut sizes: Vec<f64> = slopes.into_iter().map(f64::abs).filter(|&size| size > 0.0).collect();
    sizes.sort_by(f64::total_cmp);
    Ok(sizes.last().map_or((1.0, 1.0), |&steepest| (sizes[sizes.len() / 2], steepest)))
}

/// What a fit is made of: its places in θ that are not 0 with their weights, or its support vectors.
fn members(step_view: &StepView) -> FxHashMap<usize, f64> {
    let of_softmax = step_view.softmax().map(|fit| (&fit.theta, fit.objective.column().n()));
    match of_softmax.or(step_view.weights().map(|fit| (&fit.theta, fit.objective.n()))) {
        Some((theta, n)) => {
            theta.iter().copied().enumerate().filter(|&(place, weight)| place % (n + 1) < n && weight != 0.0).collect()
        }
        None => (0..step_view.prepared.problem.train.len())
            .filter(|&index| step_view.kind(index) != AlphaStatus::Zero)
            .map(|index| (index, 0.0))
            .collect(),
    }
}

impl PenaltyPath {
    /// Each fit starts from the one at the next stronger penalty.
    pub(crate) fn new(prepared: &Prepared, penalty: Penalty, axis: &GridAxis) -> Result<Self> {
        let mut values: Vec<&String> = axis.values.iter().collect();
        if penalty != Penalty::C {
            values.reverse();
        }
        let mut run = penalty.run_at(prepared, values[0])?;
        let first = run.step_view();
        let objective =
            first.softmax().map(|fit| fit.objective.column()).or(first.weights().map(|fit| &*fit.objective));
        let names = objective.map(|objective| WeightNames::of(&first, objective));
        let name =
            |place: usize| names.as_ref().map_or_else(|| prepared.problem.train.id(place), |names| names.name(place));

        let mut points = Vec::new();
        let mut all_members: Vec<FxHashMap<usize, f64>> = Vec::new();
        let none = FxHashMap::default();
        for value in values {
            run.change_setup(penalty.setup_at(prepared, value)?)?;
            let status = run.finish();
            let step_view = run.step_view();
            let now = members(&step_view);
            let before = all_members.last().unwrap_or(&none);
            let only_in = |these: &FxHashMap<usize, f64>, others: &FxHashMap<usize, f64>| {
                let mut places: Vec<usize> =
                    these.keys().copied().filter(|place| !others.contains_key(place)).collect();
                places.sort_unstable();
                places.into_iter().map(name).collect()
            };
            points.push(PathPoint {
                value: value.parse().unwrap_or(0.0),
                status,
                size: now.len(),
                bounded: step_view.stats.bounded as usize,
                came: only_in(&now, before),
                went: only_in(before, &now),
                weights: Vec::new(),
            });
            all_members.push(now);
        }

        let followed = if names.is_some() { largest_overall(&all_members) } else { Vec::new() };
        for (point, members) in points.iter_mut().zip(&all_members) {
            point.weights = followed.iter().map(|place| members.get(place).copied().unwrap_or(0.0)).collect();
        }
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        Ok(Self { points, features: followed.into_iter().map(name).collect(), penalty })
    }

    /// Five-fold figures for each point.
    pub(crate) fn cross_validated(&self, prepared: &Arc<Prepared>, axis: &GridAxis) -> Result<Vec<Cell>> {
        let grid = Grid::new(prepared.settings().clone(), vec![(axis.name, axis.values.clone())])?;
        let validation = Validation::usual(prepared, grid.visits())?;
        let paths = validation.search(&grid, &[0], &|_, _| Ok(()), &|| {}, &Cancel::default())?;
        let mut cells: Vec<Cell> = paths.into_iter().flat_map(|path| path.1).collect();
        if self.penalty != Penalty::C {
            cells.reverse();
        }
        Ok(cells)
    }

    fn noun(&self) -> &'static str {
        if self.penalty == Penalty::C { "support vector" } else { "weight" }
    }

    /// One point in words, which name up to `most_names` of what came and went.
    pub(crate) fn about(&self, place: usize, most_names: usize) -> Option<String> {
        let point = self.points.get(place)?;
        let mut words = text::counted(point.size, self.noun());
        words += &if self.penalty == Penalty::C {
            format!(", {} at C", text::grouped(point.bounded))
        } else {
            " not 0".into()
        };
        words.extend((point.status != Status::Converged).then(|| format!(" ({})", point.status.name())));
        let is_strongest = place == if self.penalty == Penalty::C { 0 } else { self.points.len() - 1 };
        for (verb, names) in [("in", &point.came), ("out", &point.went)].into_iter().filter(|_| !is_strongest) {
            let told = if most_names == 0 {
                format!("{} {verb}", text::grouped(names.len()))
            } else {
                format!("{verb}: {}", text::some_of(names, most_names))
            };
            words.extend((!names.is_empty()).then(|| format!("; {told}")));
        }
        Some(words)
    }

    /// With the heading as the first line. `cells` add a metric, if there is one for each point.
    pub(crate) fn table(&self, cells: &[Cell], metric: Metric) -> Vec<Vec<String>> {
        let counts: &[&str] = if self.penalty == Penalty::C { &["support_vectors", "bounded"] } else { &["nonzero"] };
        let of_cells: &[&str] = if cells.is_empty() { &[] } else { &[metric.name(), "sd"] };
        let heading = [&[self.penalty.name(), "status"], of_cells, counts, &["came", "went"]]
            .concat()
            .into_iter()
            .map(String::from);
        let line = |(place, point): (usize, &PathPoint)| {
            let figures = cells.get(place).into_iter().flat_map(|cell| [cell.figure(metric), cell.sd(metric)]);
            let counts =
                [point.size, point.bounded].into_iter().take(counts.len()).chain([point.came.len(), point.went.len()]);
            [text::exact(point.value), point.status.name().into()]
                .into_iter()
                .chain(figures.map(|figure| figure.map(text::exact).unwrap_or_default()))
                .chain(counts.map(|count| count.to_string()))
                .chain(point.weights.iter().map(|&weight| text::exact(weight)))
                .collect()
        };
        let heading = heading.chain(self.features.iter().map(|name| format!("weight:{name}"))).collect();
        [heading].into_iter().chain(self.points.iter().enumerate().map(line)).collect()
    }

    /// The points lie evenly across, as the cells of a grid do.
    pub(crate) fn sheet(&self) -> Sheet {
        let course = |of: &dyn Fn(&PathPoint) -> f64| {
            (0..).zip(&self.points).map(|(place, point)| [f64::from(place), of(point)]).collect::<Vec<_>>()
        };
        let (title, up, courses): (_, _, Vec<_>) = if self.penalty == Penalty::C {
            let all = ("all".to_owned(), course(&|point| point.size as f64));
            let bounded = ("at C".to_owned(), course(&|point| point.bounded as f64));
            let free = ("free".to_owned(), course(&|point| (point.size - point.bounded) as f64));
            ("Support vectors", "rows", vec![all, bounded, free])
        } else {
            let of_feature = |(place, name): (usize, &String)| (name.clone(), course(&|point| point.weights[place]));
            (
                "Weights",
                "weight, in the scaled units",
                self.features.iter().take(MOST_DRAWN).enumerate().map(of_feature).collect(),
            )
        };
        let heights = courses.iter().flat_map(|course| &course.1).map(|point| point[1]).chain([0.0]);
        let axes = [
            Axis::linear((-0.5, self.points.len() as f64 - 0.5)),
            Axis::linear(numeric::extent(heights).unwrap_or_default()).padded(0.05),
        ];
        let mut figure = Figure::new([self.penalty.name(), up], axes);
        figure.ticks[0] =
            Some((0..).zip(&self.points).map(|(place, point)| (f64::from(place), text::short(point.value))).collect());

        for (number, (_, points)) in courses.iter().enumerate().rev() {
            figure.marks.push(Mark::Line(
                points.clone(),
                NAMED.get(number).map_or(Colour::Grey, |looks| looks.1),
                Stroke::Solid,
            ));
        }
        let mut legend = Vec::new();
        for ((name, points), (sign, colour)) in courses.into_iter().zip(NAMED) {
            figure.marks.push(Mark::Sign(points[0], sign, colour));
            legend.push((sign, colour, name));
        }
        Sheet { legend, ..Sheet::of(format!("{title} along {}", self.penalty.name()), figure) }
    }
}

/// By their sum along the path, so that one that lasts comes before one that is large only at its weak end.
fn largest_overall(fits: &[FxHashMap<usize, f64>]) -> Vec<usize> {
    let mut sizes = std::collections::BTreeMap::<usize, f64>::new();
    for (&place, weight) in fits.iter().flatten() {
        *sizes.entry(place).or_default() += weight.abs();
    }
    numeric::largest(sizes, MOST_FOLLOWED, |size| size.1).into_iter().map(|size| size.0).collect()
}

impl Run {
    /// Fits the current settings afresh at round values of `l1`, `l2` or `C`.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new();
    /// let path = Run::new(&Dataset::open("breast-cancer", &settings)?, &settings)?.path("l1")?;
    /// let [.., weaker, strongest] = &path.points[..] else { unreachable!() };
    /// assert!(strongest.size == 0 && weaker.came.contains(&"worst_concave_points".into()));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn path(&self, along: &str) -> Result<PenaltyPath> {
        let penalty = Penalty::named(along, self.prepared().plan.model())?;
        PenaltyPath::new(self.prepared(), penalty, &penalty.axis(self.prepared())?)
    }
}
