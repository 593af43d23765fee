//! The decision functions of many classes: softmax's z for each class, or an SVM's f for each pair.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::data::{Class, ClassPair, Features, Problem};
use crate::error::Result;
use crate::kernel::{EmbeddedRows, FeatureMap, FittedKernel, KernelSpec, ManySums, Term};
use crate::model::Predictor;
use crate::model::support::{self, Support};
use crate::numeric::Threads;
use crate::solver::logistic::{Likelihood, SoftmaxWeights};
use crate::solver::pairs::{PairFit, PairFits, PairVector};

/// The rows that are scored at a time, and the most values that they may have between them.
const BAND: usize = 256;
const MOST_VALUES: usize = 1 << 20;

#[derive(Debug)]
pub struct Functions {
    pub biases: Vec<f64>,
    pub sums: Sums,
}

/// What each function adds to its bias.
#[derive(Debug)]
pub enum Sums {
    Weights { map: Arc<FeatureMap>, w: Vec<Vec<f64>> },
    Support(Box<SharedSupport>),
}

/// The rows that are support vectors of any pair, class by class, and each pair's terms among them.
#[derive(Debug)]
pub struct SharedSupport {
    pub pool: Features,
    pub terms: Vec<Vec<Term>>,
    fitted_rows: OnceLock<Result<(FittedKernel, EmbeddedRows)>>,
}

/// Every function's values on a band of rows.
pub struct Band<'a> {
    pub rows: Range<usize>,
    /// A line for each function, without its bias.
    sums: &'a [f64],
    biases: &'a [f64],
}

impl Band<'_> {
    /// One function's values, row by row.
    pub fn line(&self, function: usize) -> impl Iterator<Item = f64> {
        let bias = self.biases[function];
        self.sums[function * self.rows.len()..][..self.rows.len()].iter().map(move |sum| sum + bias)
    }

    /// Fills in every function's value on the row at `offset` in the band.
    pub fn fill_row(&self, offset: usize, values: &mut Vec<f64>) {
        values.clear();
        values.extend(
            self.sums.iter().skip(offset).step_by(self.rows.len()).zip(self.biases).map(|(sum, bias)| sum + bias),
        );
    }
}

impl Sums {
    pub fn of_support(pool: Features, terms: Vec<Vec<Term>>) -> Self {
        Self::Support(Box::new(SharedSupport { pool, terms, fitted_rows: OnceLock::new() }))
    }
}

impl SharedSupport {
    /// For each row of the pool, the functions that it is a term of, and its weight there.
    pub fn uses(&self) -> Vec<Vec<(u32, f64)>> {
        let mut uses = vec![Vec::new(); self.pool.rows()];
        for (function, terms) in (0..).zip(&self.terms) {
            terms.iter().for_each(|term| uses[term.row as usize].push((function, term.weight)));
        }
        uses
    }
}

impl Functions {
    pub fn of_softmax(weights: &SoftmaxWeights) -> Self {
        let column = weights.objective.column();
        let theta = weights.plain_theta();
        let columns = || weights.objective.columns_of(&theta);
        let w = columns().map(|theta| theta.iter().copied().take(column.n()).collect()).collect();
        Self {
            biases: columns().map(|theta| theta[column.n()]).collect(),
            sums: Sums::Weights { map: column.map.clone(), w },
        }
    }

    /// A pair that has not begun has f = 0.
    pub fn of_pairs(problem: &Problem, kernel_spec: &KernelSpec, fits: &PairFits) -> Self {
        let train = &problem.train;
        let of_each = || fits.0.iter().map(Option::as_deref);
        let biases = of_each().map(|fit| fit.map_or(0.0, |fit| fit.bias)).collect();
        if fits.begun().any(|fit| fit.w.is_some())
            && let Ok(map) = FeatureMap::fit(kernel_spec, &train.x)
        {
            let w = of_each()
                .map(|fit| fit.and_then(|fit| fit.w.clone()).unwrap_or_else(|| vec![0.0; map.len()]))
                .collect();
            return Self { biases, sums: Sums::Weights { map: Arc::new(map), w } };
        }

        let mut is_support = vec![false; train.len()];
        fits.begun().flat_map(|fit| &fit.support).for_each(|vector| is_support[vector.index as usize] = true);
        let mut indices: Vec<u32> = (0..train.len() as u32).filter(|&index| is_support[index as usize]).collect();
        indices.sort_by_key(|&index| train.class[index as usize]);
        let mut places = vec![0; train.len()];
        (0..).zip(&indices).for_each(|(place, &index)| places[index as usize] = place);
        let terms = |(fit, [_, positive]): (Option<&PairFit>, ClassPair)| {
            let term = |vector: &PairVector| {
                let index = vector.index as usize;
                Term {
                    row: places[index],
                    weight: Class::of_side(train.class[index] == positive).sign() * vector.alpha,
                }
            };
            fit.iter().flat_map(|fit| &fit.support).map(term).collect()
        };
        let terms = of_each().zip(problem.classes.pairs()).map(terms).collect();
        Self { biases, sums: Sums::of_support(kernel_spec.kernel.as_support(train.x.select(&indices)), terms) }
    }

    pub fn len(&self) -> usize {
        self.biases.len()
    }

    /// Whether a function is 0 everywhere, as before its first step.
    pub fn is_zero(&self, function: usize) -> bool {
        self.biases[function] == 0.0
            && match &self.sums {
                Sums::Weights { w, .. } => w[function].iter().all(|&weight| weight == 0.0),
                Sums::Support(support) => support.terms[function].is_empty(),
            }
    }

    pub fn is_finite(&self) -> bool {
        self.biases.iter().all(|bias| bias.is_finite())
            && match &self.sums {
                Sums::Weights { w, .. } => w.iter().flatten().all(|weight| weight.is_finite()),
                Sums::Support(support) => support.terms.iter().flatten().all(|term| term.weight.is_finite()),
            }
    }

    /// One function by itself, without its bias.
    pub(in crate::model) fn predictor(&self, function: usize) -> Predictor {
        match &self.sums {
            Sums::Weights { map, w } => Predictor::Weights { map: map.clone(), w: w[function].clone() },
            Sums::Support(support) => {
                let SharedSupport { pool, terms, .. } = &**support;
                let rows: Vec<u32> = terms[function].iter().map(|term| term.row).collect();
                Predictor::Support(Arc::new(Support::new(
                    pool.select(&rows),
                    terms[function].iter().map(|term| term.weight),
                )))
            }
        }
    }

    /// Roughly how many operations one row takes, where it has `width` features.
    pub fn cost(&self, width: usize) -> usize {
        10 * self.len()
            + match &self.sums {
                Sums::Weights { map, w } => map.len() * (9 + w.len()),
                Sums::Support(support) => {
                    support.pool.rows() * (width + 20) + support.terms.iter().map(Vec::len).sum::<usize>()
                }
            }
    }

    /// What `reduce` makes of each band of the rows of `x`, joined. All the values at once could be too many to hold.
    pub fn reduce(
        &self,
        kernel_spec: &KernelSpec,
        x: &Features,
        threads: &Threads,
        reduce: impl Fn(Band) -> Vec<f64> + Sync,
    ) -> Result<Vec<f64>> {
        let by_bands = |size: usize, sums: &(dyn Fn(&[u32]) -> Vec<f64> + Sync)| {
            let of_band = |rows: Range<usize>| {
                let sums = &sums(&(rows.start as u32..rows.end as u32).collect::<Vec<_>>());
                reduce(Band { rows, sums, biases: &self.biases })
            };
            Ok(threads.ranges(x.rows(), size, of_band).concat())
        };
        let largest_band = (MOST_VALUES / self.len()).max(64);
        match &self.sums {
            Sums::Weights { map, w } => {
                let Features::Vectors { matrix: phi, .. } = map.apply(x, threads) else { return Ok(Vec::new()) };
                let line = |w, rows: &[u32]| rows.iter().map(|&row| phi.row(row as usize).dot(w)).collect::<Vec<_>>();
                by_bands(BAND, &|rows| w.iter().flat_map(|w| line(w, rows)).collect())
            }
            Sums::Support(support) if support.pool.rows() == 0 => {
                by_bands(BAND, &|rows| vec![0.0; self.len() * rows.len()])
            }
            Sums::Support(support) => {
                let all: Vec<u32> = (0..support.pool.rows() as u32).collect();
                let fit = || support::fit_kernel(kernel_spec, &support.pool, &all, threads);
                let (fitted, pool) = support.fitted_rows.get_or_init(fit).as_ref().map_err(Clone::clone)?;
                let own = fitted.embed(x, threads);
                if fitted.is_linear() {
                    let lines = |rows: &[u32]| {
                        support.terms.iter().flat_map(|terms| fitted.sums(pool, terms, &own, rows, threads)).collect()
                    };
                    return by_bands(largest_band, &lines);
                }
                let sums = ManySums::new(&support.terms, support.pool.rows());
                by_bands(BAND.min(largest_band), &|rows| sums.on(fitted, pool, &own, rows))
            }
        }
    }
}
