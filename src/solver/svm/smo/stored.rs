//! SMO's state as saves and checkpoints hold it. The names and their order are the format's, and must not change.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::state::{Block, Precision, Shrunk, SmoState};
use crate::numeric::scan;
use crate::solver::record::Status;
use crate::solver::svm::leap::Schedule;
use crate::solver::svm::problem::SupportCounts;

/// A block's gradient is stored padded to a multiple of this, whatever the scans need.
const STORED_PADDING: usize = 8;

#[derive(Serialize, Deserialize)]
struct StoredState {
    alpha: Vec<f64>,
    implied: Vec<f64>,
    block: StoredBlock,
    one_block: bool,
    active: Arc<[u32]>,
    shrunk: Vec<StoredShrunk>,
    dual: f64,
    alpha_sum: f64,
    counts: [u32; 2],
    violation: f64,
    blocks: u64,
    single: bool,
    false_dawns: u32,
    ending: Option<Status>,
    #[serde(default)]
    schedule: Schedule,
}

#[derive(Serialize, Deserialize)]
struct StoredBlock {
    rows: Vec<u32>,
    implied: Vec<f64>,
    alpha_at_start: Vec<f64>,
    target: f64,
    steps: u64,
}

#[derive(Serialize, Deserialize)]
struct StoredShrunk {
    rows: Vec<u32>,
    others: Arc<[u32]>,
    alpha_then: Vec<f64>,
}

impl Serialize for SmoState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let state = self.clone();
        let Block { rows, mut gradient, alpha_at_start, target, steps } = state.block;
        gradient.truncate(rows.len().next_multiple_of(STORED_PADDING));
        let shrunk = |group: &Arc<Shrunk>| StoredShrunk {
            rows: group.rows.clone(),
            others: group.others.clone(),
            alpha_then: group.alpha_then.clone(),
        };
        let stored = StoredState {
            alpha: state.alpha,
            implied: state.gradient,
            block: StoredBlock { rows, implied: gradient, alpha_at_start, target, steps },
            one_block: state.one_block,
            active: state.active,
            shrunk: state.shrunk.iter().map(shrunk).collect(),
            dual: state.objective,
            alpha_sum: state.alpha_sum,
            counts: [state.counts.free, state.counts.bounded],
            violation: state.violation,
            blocks: state.blocks_opened,
            single: state.precision == Precision::Single,
            false_dawns: state.false_convergences,
            ending: state.ending,
            schedule: state.schedule,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SmoState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredState::deserialize(deserializer)?;
        let StoredBlock { rows, mut implied, alpha_at_start, target, steps } = stored.block;
        implied.resize(implied.len().next_multiple_of(scan::PADDING), 0.0);
        let shrunk = |StoredShrunk { rows, others, alpha_then }| Arc::new(Shrunk { rows, others, alpha_then });
        let [free, bounded] = stored.counts;
        Ok(Self {
            alpha: stored.alpha,
            gradient: stored.implied,
            block: Block { rows, gradient: implied, alpha_at_start, target, steps },
            one_block: stored.one_block,
            active: stored.active,
            shrunk: stored.shrunk.into_iter().map(shrunk).collect(),
            objective: stored.dual,
            alpha_sum: stored.alpha_sum,
            counts: SupportCounts { free, bounded },
            violation: stored.violation,
            blocks_opened: stored.blocks,
            precision: if stored.single { Precision::Single } else { Precision::Double },
            false_convergences: stored.false_dawns,
            ending: stored.ending,
            schedule: stored.schedule,
        })
    }
}
