//! The terms of a table of coefficients, each as a combination of the weights that were fitted.

use std::ops::Range;

use crate::data::{Input, Part, Problem};
use crate::error::{Error, Result};
use crate::numeric::Threads;
use crate::run::Prepared;
use crate::text;

pub const INTERCEPT: &str = "(intercept)";
/// Rows with no category have 0 in each of its features, and so are a level of their own.
const BLANK: &str = "(blank)";

pub struct Term {
    pub name: String,
    /// Places in θ, with their factors. The bias comes after the weights.
    pub combination: Vec<(usize, f64)>,
    /// A level's training rows.
    pub rows: Option<usize>,
    /// A number's standard deviation; 1 for a level.
    pub spread: f64,
}

pub struct Terms {
    pub all: Vec<Term>,
    pub references: Vec<Reference>,
}

pub struct Reference {
    /// As `column=level`.
    pub name: String,
    pub rows: usize,
    /// Its place in θ.
    pub place: usize,
}

impl Terms {
    pub fn of(prepared: &Prepared) -> Result<Self> {
        let Problem { train, preparation, .. } = &*prepared.problem;
        let asked = prepared.settings().params().references(&train.dataset)?;
        let units = preparation.units();
        let variances = train.moments(&Threads::ONE).map(|moments| &moments.variance);
        let has_bias = prepared.plan.logistic().is_some_and(|params| params.intercept);

        // The intercept is the score of a row with every number at 0, and every category at its reference.
        let mut intercept: Vec<(usize, f64)> = has_bias.then_some((units.len(), 1.0)).into_iter().collect();
        let mut terms = Self { all: Vec::new(), references: Vec::new() };
        for (column, (name, features)) in preparation.columns().into_iter().enumerate() {
            if let Some(Input::Category { categories, .. }) = preparation.inputs().get(column) {
                let asked = asked.iter().rfind(|asked| asked.0 == name).map(|asked| asked.1);
                intercept.extend(terms.add_levels(train, name, categories, features, asked)?.map(|place| (place, 1.0)));
                continue;
            }
            let place = features.start;
            let (centre, divisor) = units[place];
            intercept.extend((centre != 0.0).then_some((place, -centre / divisor)));
            let spread = variances.map_or(1.0, |variances| variances[place].sqrt() * divisor);
            terms.all.push(Term { name: name.into(), combination: vec![(place, divisor.recip())], rows: None, spread });
        }
        if !intercept.is_empty() {
            terms.all.insert(0, Term { name: INTERCEPT.into(), combination: intercept, rows: None, spread: 1.0 });
        }
        Ok(terms)
    }

    /// Returns the reference's place in θ.
    fn add_levels(
        &mut self,
        train: &Part,
        name: &str,
        levels: &[String],
        features: Range<usize>,
        asked: Option<&str>,
    ) -> Result<Option<usize>> {
        let (counts, totals) = tally(train, features.clone());
        let absent = |level: &str| {
            Error::data(format!(
                "no training row has the level {} of {name}. Give another reference.",
                text::quoted(level)
            ))
        };
        let given = asked.map(|asked| levels.iter().position(|level| level == asked).ok_or_else(|| absent(asked)));
        let commonest = (0..levels.len()).rev().max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        let Some(reference) = given.transpose()?.or(commonest) else { return Ok(None) };
        let against = (features.start + reference, -1.0);
        self.references.push(Reference {
            name: format!("{name}={}", levels[reference]),
            rows: counts[reference],
            place: against.0,
        });
        let term = |level: &str, combination, rows| Term {
            name: format!("{name}={level}"),
            combination,
            rows: Some(rows),
            spread: 1.0,
        };
        for (place, level) in levels.iter().enumerate().filter(|&(place, _)| place != reference) {
            self.all.push(term(level, vec![(features.start + place, 1.0), against], counts[place]));
        }
        let blanks = train.len() - counts.iter().sum::<usize>();
        self.all.extend((blanks > 0).then(|| term(BLANK, vec![against], blanks)));
        Ok(Some(against.0))
    }
}

/// How many rows have each of these 0/1 features, and what they count for.
fn tally(train: &Part, features: Range<usize>) -> (Vec<usize>, Vec<f64>) {
    let mut counts = vec![0; features.len()];
    let mut totals = vec![0.0; features.len()];
    for (index, matrix) in
        train.x.matrix().into_iter().flat_map(|matrix| (0..train.len()).map(move |index| (index, matrix)))
    {
        matrix.row(index).for_each(|feature, value| {
            if value != 0.0 && features.contains(&feature) {
                counts[feature - features.start] += 1;
                totals[feature - features.start] += train.weight(index);
            }
        });
    }
    (counts, totals)
}
