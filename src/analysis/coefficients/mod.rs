//! Logistic regression's coefficients in the columns' own units, with Wald's errors, as R's `glm` gives them.

mod terms;
#[cfg(test)]
mod tests;

use ndarray::Array1;
use terms::{INTERCEPT, Reference, Term, Terms};

use crate::data::Class;
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::plot::{Colour, Figure, Interval, Sheet};
use crate::run::{Prepared, Run, StepView};
use crate::solver::Status;
use crate::solver::logistic::{Covariance, Variance};
use crate::{numeric, text};

/// The normal distribution's 97.5% point.
const Z_95: f64 = 1.959_963_984_540_054;
/// A level with fewer rows is flagged.
const FEW_ROWS: usize = 10;
/// The errors take the cube of the number of features.
const MOST_FEATURES: usize = 1500;
/// Past this tolerance an estimate may be far from the optimum, at which alone the errors hold.
const LOOSEST_TOL: f64 = 1e-3;
const MOST_DRAWN: usize = 24;

const COLLINEAR: &str = "collinear";
const SEPARATED: &str = "separated";
const FEW: &str = "few rows";

/// One term's effect on the log-odds of the positive class.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Coefficient {
    /// `(intercept)`, a column of numbers, or `column=level`.
    pub term: String,
    /// For one of the column's own units, or for the level against its reference.
    pub estimate: f64,
    /// `None` under a penalty or class weights, before convergence, and for a term that is collinear or separated.
    pub std_error: Option<f64>,
    /// A level's number of training rows.
    pub rows: Option<usize>,
    /// `collinear`, `separated` or `few rows`.
    pub flag: Option<&'static str>,
    spread: f64,
}

/// The intercept, and then the columns in file order.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Coefficients {
    /// Each category's reference level is left out.
    pub terms: Vec<Coefficient>,
    /// The most needed first.
    pub(crate) notes: Vec<Diagnostic>,
    positive: String,
}

impl Coefficient {
    /// Wald's statistic.
    pub fn z(&self) -> Option<f64> {
        Some(self.estimate / self.std_error?)
    }

    /// The two-sided p-value.
    pub fn p(&self) -> Option<f64> {
        Some(libm::erfc(self.z()?.abs() / std::f64::consts::SQRT_2))
    }

    /// The ends of the estimate's 95% interval.
    pub fn interval(&self) -> Option<[f64; 2]> {
        self.std_error.map(|error| [self.estimate - Z_95 * error, self.estimate + Z_95 * error])
    }

    /// exp(estimate).
    pub fn odds_ratio(&self) -> f64 {
        self.estimate.exp()
    }

    /// Whether it is the intercept, which a forest plot leaves out.
    pub fn is_intercept(&self) -> bool {
        self.term == INTERCEPT && self.rows.is_none()
    }

    /// For one standard deviation of a number, so that columns in different units can be compared.
    pub(crate) fn drawn(&self) -> Interval {
        Interval {
            name: self.term.clone(),
            value: self.estimate * self.spread,
            ends: self.interval().map(|ends| ends.map(|end| end * self.spread)),
            colour: if self.estimate == 0.0 {
                Colour::Grey
            } else {
                Colour::of_class(Class::of_side(self.estimate > 0.0))
            },
            sets_scale: self.flag != Some(SEPARATED) && !self.is_intercept(),
        }
    }
}

impl Coefficients {
    pub(crate) const HEADING: [&str; 10] =
        ["term", "estimate", "std_error", "z", "p", "low", "high", "odds_ratio", "rows", "flag"];
    pub(crate) const DRAWN_UNITS: &str = "log-odds for one s.d. of a number, or for a level";

    /// Says why a model has none, if it has none.
    pub(crate) fn check(prepared: &Prepared) -> Result<()> {
        let Prepared { problem, plan, .. } = prepared;
        let why = if problem.classes.are_many() {
            say![
                "coefficients are for two classes. Choose them with ",
                setting!("classes"),
                " or ",
                setting!("positive"),
                "."
            ]
        } else if plan.logistic().is_none() {
            say![
                "only logistic regression has coefficients. Use ",
                setting!("model"),
                " logistic, or look at the importance."
            ]
        } else if plan.kernel_spec.kernel != Kernel::Linear || plan.kernel_spec.normalize {
            say!["this kernel's weights are on its own features, and not on the columns. Look at the weights."]
        } else {
            return Ok(());
        };
        Err(Error::usage(why))
    }

    pub(crate) fn new(step_view: &StepView) -> Result<Self> {
        let prepared = &step_view.prepared;
        Self::check(prepared)?;
        let weights =
            step_view.weights().ok_or_else(|| Error::data("the time ran out before there were any weights."))?;
        let theta = weights.plain_theta();
        let Terms { all, references } = Terms::of(prepared)?;
        let no_errors = why_no_errors(step_view);
        let covariance = no_errors.is_none().then(|| Covariance::of(weights));

        let coefficient = |Term { name, combination, rows, spread }| {
            let variance = covariance.as_ref().map(|covariance| {
                let mut factors = Array1::zeros(theta.len());
                combination.iter().for_each(|&(place, factor): &(usize, f64)| factors[place] = factor);
                covariance.variance(&factors)
            });
            let (std_error, flag) = match variance {
                Some(Variance::Of(variance)) => (Some(variance.sqrt()), None),
                Some(Variance::Collinear) => (None, Some(COLLINEAR)),
                Some(Variance::Separated) => (None, Some(SEPARATED)),
                None => (None, (step_view.status == Some(Status::Separable)).then_some(SEPARATED)),
            };
            let estimate = combination.iter().map(|&(place, factor)| factor * theta[place]).sum::<f64>() + 0.0;
            let flag = flag.or(rows.filter(|&rows| rows < FEW_ROWS).map(|_| FEW));
            Coefficient { term: name, estimate, std_error, rows, flag, spread }
        };
        let terms: Vec<Coefficient> = all.into_iter().map(coefficient).collect();

        let mut notes: Vec<Diagnostic> =
            no_errors.map(|why| say!["There are no standard errors", why, "."]).into_iter().collect();
        notes.extend(flagged(&terms, &references, covariance.is_some()));
        let train = &prepared.problem.train;
        if covariance.is_some() && train.total_weight() != train.len() as f64 {
            let copies = text::short(train.total_weight());
            notes.push(
                format!("A row's weight counts as that many copies, so the errors are those of {copies} rows.").into(),
            );
        }
        let kept = text::some_of(references.iter().filter(|own| theta[own.place] != 0.0).map(|own| &own.name), 8);
        if !kept.is_empty() && prepared.plan.logistic().is_some_and(|params| params.l1 > 0.0) {
            notes.push(format!("L1 kept these references, so their columns' dropped levels share an estimate that is not 0: {kept}.").into());
        }
        if prepared.plan.logistic().is_some_and(|params| !params.intercept)
            && terms.iter().any(Coefficient::is_intercept)
        {
            notes.push(
                "The bias is fixed at 0, but centring the columns and taking references leave an intercept.".into(),
            );
        }
        let named = text::some_of(references.iter().map(|reference| &reference.name), 20);
        notes.extend(
            (!references.is_empty())
                .then(|| say!["Levels are measured from {named}; ", setting!("reference"), " overrides."]),
        );
        Ok(Self { terms, notes, positive: prepared.problem.classes.name(Class::POSITIVE).into() })
    }

    /// What a reader must know: the references, the flagged terms, and why there are no errors if there are none.
    pub fn notes(&self) -> Vec<String> {
        self.notes.iter().map(ToString::to_string).collect()
    }

    pub(crate) fn units(&self) -> String {
        format!("Log-odds of {} for one of a column's own units, or for a level against its reference.", self.positive)
    }

    /// What one term says.
    pub(crate) fn in_words(&self, term: &Coefficient) -> String {
        // A bare "odds of 1" would read as a figure.
        let positive = if self.positive.parse::<f64>().is_ok() {
            format!("class {}", self.positive)
        } else {
            self.positive.clone()
        };
        let name = &term.term;
        let odds = |log_odds: f64| text::ratio(log_odds.exp());
        let ratio = odds(term.estimate);
        let says = match term.rows {
            _ if term.is_intercept() => {
                format!("With each number 0 and each level its reference, the odds of {positive} are {ratio}")
            }
            Some(rows) => {
                format!("{name} ({}) has {ratio} times its reference's odds of {positive}", text::counted(rows, "row"))
            }
            None => format!("Each 1 more of {name} multiplies the odds of {positive} by {ratio}"),
        };
        let interval = term.interval().map(|[low, high]| format!(" (95%: {} to {})", odds(low), odds(high)));
        let flag = term.flag.map(|flag| format!(" It is flagged: {flag}."));
        format!("{says}{}.{}", interval.unwrap_or_default(), flag.unwrap_or_default())
    }

    /// With the heading as the first line.
    pub(crate) fn table(&self, spell: fn(f64) -> String) -> Vec<Vec<String>> {
        self.table_with(spell, spell)
    }

    /// The same, rounded for reading.
    pub(crate) fn rounded_table(&self) -> Vec<Vec<String>> {
        self.table_with(text::figure, text::ratio)
    }

    fn table_with(&self, spell: fn(f64) -> String, spell_ratio: fn(f64) -> String) -> Vec<Vec<String>> {
        let line = |term: &Coefficient| {
            let [low, high] = [0, 1].map(|end| term.interval().map(|ends| ends[end]));
            let numbers = [Some(term.estimate), term.std_error, term.z(), term.p(), low, high];
            let rest = [
                Some(spell_ratio(term.odds_ratio())),
                term.rows.map(|rows| rows.to_string()),
                term.flag.map(String::from),
            ];
            let cells = numbers.into_iter().map(|number| number.map(spell)).chain(rest).map(Option::unwrap_or_default);
            [term.term.clone()].into_iter().chain(cells).collect()
        };
        [Self::HEADING.map(String::from).into()].into_iter().chain(self.terms.iter().map(line)).collect()
    }

    /// The forest plot. Of many terms it has those that the data speaks for most clearly, still in file order.
    pub(crate) fn sheet(&self) -> Sheet {
        let all = self.terms.iter().filter(|term| !term.is_intercept());
        let has_errors = self.terms.iter().any(|term| term.std_error.is_some());
        let clarity = |(_, term): &(usize, &Coefficient)| {
            if has_errors { term.z().unwrap_or(0.0) } else { term.drawn().value }.abs()
        };
        let mut shown = numeric::largest(all.clone().enumerate(), MOST_DRAWN, clarity);
        shown.sort_by_key(|(place, _)| *place);
        let intervals: Vec<Interval> = shown.iter().map(|(_, term)| term.drawn()).collect();

        let count = all.count();
        let which = if has_errors { "of greatest |z|" } else { "of greatest size" };
        let caption = [
            (count > MOST_DRAWN).then(|| format!("The {MOST_DRAWN} {which}, of {} terms.", text::grouped(count))),
            has_errors.then(|| "Lines are 95% intervals, and a mark is hollow where its interval holds 0.".into()),
        ];
        Sheet {
            legend: vec![
                ("●", Colour::Positive, format!("towards {}", self.positive)),
                ("●", Colour::Negative, "away from it".into()),
            ],
            caption: caption.into_iter().flatten().collect(),
            ..Sheet::of("Coefficients", Figure::of_intervals(Self::DRAWN_UNITS, &intervals))
        }
    }
}

/// The end of a sentence.
fn why_no_errors(step_view: &StepView) -> Option<&'static str> {
    let Prepared { problem, plan, .. } = &*step_view.prepared;
    Some(match step_view.status {
        _ if plan.is_penalised() => " under a penalty, which pulls each estimate towards 0",
        _ if !plan.class_weights.are_all_one() => " under class weights, which count rows that are not there",
        _ if problem.preparation.width() > MOST_FEATURES => " past 1,500 features",
        Some(Status::Converged) if plan.tol > LOOSEST_TOL => " at so loose a tolerance",
        Some(Status::Converged) => return None,
        Some(Status::Separable) => ", and the estimates mean nothing: the classes are separable",
        _ => " until the fit has converged",
    })
}

fn flagged(terms: &[Coefficient], references: &[Reference], has_errors: bool) -> impl Iterator<Item = Diagnostic> {
    let named = |flag| {
        text::some_of(terms.iter().filter(|term| has_errors && term.flag == Some(flag)).map(|term| &term.term), 8)
    };
    let levels = terms.iter().filter_map(|term| Some((&term.term, term.rows?)));
    let few = levels.chain(references.iter().map(|own| (&own.name, own.rows))).filter(|level| level.1 < FEW_ROWS);
    [
        ("Terms that are separated, and so really infinite, with no error", named(SEPARATED)),
        ("Terms that are collinear, so that other estimates fit as well, with no error", named(COLLINEAR)),
        ("Levels with few rows", text::some_of(few.map(|(name, rows)| format!("{name} ({rows})")), 8)),
    ]
    .into_iter()
    .filter(|(_, names)| !names.is_empty())
    .map(|(what, names)| format!("{what}: {names}.").into())
}

impl Run {
    /// Two-class logistic regression's coefficients at the current step.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let dose = vec![0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
    /// let data = Dataset::from_columns([("dose", dose)], &["no", "no", "no", "yes", "no", "yes", "yes"])?;
    /// let mut run = Run::new(&data, &Settings::new())?;
    /// run.finish();
    /// let dose = &run.coefficients()?.terms[1];
    /// assert!((dose.odds_ratio() - 6.0).abs() < 1e-4 && dose.p() > Some(0.05));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn coefficients(&self) -> Result<Coefficients> {
        Coefficients::new(&self.step_view())
    }
}
