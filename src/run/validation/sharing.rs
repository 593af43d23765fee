//! Which rows the folds' fits have in common, and how the cache is divided between what they share and what each keeps.

use std::sync::{Arc, Mutex, PoisonError};

use crate::data::{Features, Problem, Scale};
use crate::kernel::{Budget, Keeps, Loan, SharedRows};
use crate::run::Prepared;
use crate::settings::ModelKind;

/// With this many values in a row, the inner product is most of a kernel value's cost.
const WIDE: usize = 128;

/// The settings that each fold will be fitted under.
#[derive(Debug, Clone, Copy)]
pub enum Visits {
    Once,
    /// One kernel after another, with so many penalties for each.
    ByKernel {
        kernels: usize,
        penalties: usize,
    },
    /// Many penalties for each kernel, in any order.
    Mixed {
        kernels: usize,
    },
}

pub struct Sharing {
    budget: Arc<Budget>,
    /// The cache that is left for the fits themselves, in MiB.
    own_cache_mb: usize,
    whole: Arc<SharedRows>,
    /// For each fold that is prepared in a way of its own, its training rows under the scale last asked for.
    by_fold: Vec<Mutex<Option<OwnRows>>>,
    fold_keeps: Keeps,
}

struct OwnRows {
    scale: Scale,
    shared: Arc<SharedRows>,
    _memory: Loan,
}

/// Where one fold's rows are shared.
pub struct FoldRows {
    pub shared: Arc<SharedRows>,
    pub train: Vec<u32>,
    /// `None` if the held-out rows are not among the shared ones.
    pub held: Option<Vec<u32>>,
    /// The cache that all the fits at work may have between them, in MiB.
    pub cache_mb: usize,
}

impl Sharing {
    pub fn new(prepared: &Prepared, folds: usize, visits: Visits) -> Self {
        let x = &prepared.problem.train.x;
        let cache_mb = prepared.plan.cache_share_mb(1);
        let most_mb = if prepared.plan.model() == ModelKind::Svm && !prepared.plan.is_one_against_one() {
            cache_mb * 3 / 4
        } else {
            0
        };
        // A matrix may be wanted in both precisions, and its rows packed in both.
        let matrix_mb = ((size_of::<f32>() + size_of::<f64>()) * x.rows() * x.rows() + 2 * x.bytes()).div_ceil(1 << 20);
        // With room for under a quarter of the single-precision lines, the fits do better to have it all.
        let single_mb = matrix_mb / 3;
        let is_worthwhile = single_mb / 4 <= most_mb && most_mb > 0;
        let [whole_keeps, fold_keeps] =
            if is_worthwhile { what_to_keep(x, folds, visits, most_mb / matrix_mb) } else { [Keeps::Nothing; 2] };
        let shared_mb = if is_worthwhile { most_mb } else { 0 };
        let budget = Arc::new(Budget::new(shared_mb << 20));
        Self {
            own_cache_mb: cache_mb - shared_mb,
            whole: Arc::new(SharedRows::new(x.clone(), whole_keeps, budget.clone())),
            by_fold: (0..folds).map(|_| Mutex::default()).collect(),
            fold_keeps,
            budget,
        }
    }

    /// `problem` is the fold's, under `scale`, and `of_row` gives the fold of each of `whole`'s training rows.
    pub fn rows(&self, whole: &Problem, of_row: &[usize], fold: usize, problem: &Problem, scale: Scale) -> FoldRows {
        let (held, train): (Vec<u32>, Vec<u32>) =
            (0..of_row.len() as u32).partition(|&row| of_row[row as usize] == fold);
        let all = &whole.train.x;
        if problem.train.x.are_among(all, &train) {
            let held = Some(held).filter(|held| problem.test.as_ref().is_some_and(|test| test.x.are_among(all, held)));
            return FoldRows { shared: self.whole.clone(), train, held, cache_mb: self.own_cache_mb };
        }
        let mut own = self.by_fold[fold].lock().unwrap_or_else(PoisonError::into_inner);
        own.take_if(|own| own.scale != scale);
        let new = || Arc::new(SharedRows::new(problem.train.x.clone(), self.fold_keeps, self.budget.clone()));
        let shared = own.as_ref().map_or_else(new, |own| own.shared.clone());
        // The rows are kept for other paths only if the budget has room for them.
        let memory = Loan::new(self.budget.clone());
        let outlasts_a_path = !matches!(self.fold_keeps, Keeps::Nothing | Keeps::Values { kernels: 0 });
        if own.is_none() && outlasts_a_path && memory.take(2 * problem.train.x.bytes()) {
            *own = Some(OwnRows { scale, shared: shared.clone(), _memory: memory });
        }
        let unused_mb = if self.fold_keeps == Keeps::Nothing { self.budget.room() >> 20 } else { 0 };
        FoldRows {
            shared,
            train: (0..train.len() as u32).collect(),
            held: None,
            cache_mb: self.own_cache_mb + unused_mb,
        }
    }
}

/// What is kept for rows that all folds have in common, and for a fold's own, given room for so many whole matrices.
fn what_to_keep(x: &Features, folds: usize, visits: Visits, room: usize) -> [Keeps; 2] {
    let is_wide = x.matrix().is_some_and(|matrix| matrix.stored() >= WIDE * matrix.rows());
    let values = |kernels: usize| Keeps::Values { kernels: kernels.min(room).max(1) };
    match visits {
        Visits::ByKernel { kernels: 2.., .. } | Visits::Mixed { kernels: 2.. } if is_wide => [Keeps::Products; 2],
        Visits::Once => [values(1), Keeps::Nothing],
        // The last fold of one kernel may start just after the first fold of the next.
        Visits::ByKernel { penalties: ..2, .. } => [values(2), Keeps::Nothing],
        Visits::ByKernel { .. } => [values(2), Keeps::Values { kernels: 0 }],
        Visits::Mixed { kernels } if folds * kernels <= room => [values(kernels); 2],
        Visits::Mixed { kernels } => [values(kernels), Keeps::Nothing],
    }
}
