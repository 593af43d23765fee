//! What lets a run go back: a log of its steps, and thinned copies of the solver's whole state.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::solver::{State, Step};

/// With the log's 80 MiB, these keep history under 256 MiB.
const KEYFRAME_BYTES: usize = 96 << 20;
const LOGGED_STEPS: usize = 1 << 20;

/// The solver's state at a step, after every change made there.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Keyframe {
    pub step: u64,
    /// The last change that had been made.
    pub change: usize,
    pub last: Option<Step>,
    pub state: Arc<State>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct History {
    /// The most recent steps; earlier ones are found again from a keyframe.
    log: VecDeque<Step>,
    /// How many steps came before the log's first.
    forgotten: u64,
    keyframes: Vec<Keyframe>,
    /// Steps between keyframes.
    stride: u64,
}

impl History {
    pub fn new(stride: u64) -> Self {
        Self { stride, ..Self::default() }
    }

    /// A history that knows nothing of the first `steps` steps.
    pub fn after(steps: u64) -> Self {
        Self { forgotten: steps, stride: 64, ..Self::default() }
    }

    pub fn log(&mut self, step: Step) {
        if self.log.len() >= LOGGED_STEPS {
            self.log.pop_front();
            self.forgotten += 1;
        }
        self.log.push_back(step);
    }

    /// The record of step number `step`, counted from 1.
    pub fn logged(&self, step: u64) -> Option<&Step> {
        self.log.get(step.checked_sub(self.forgotten + 1)? as usize)
    }

    /// Each logged step after `from` and up to `to`, with its number.
    pub fn between(&self, from: u64, to: u64) -> impl Iterator<Item = (u64, &Step)> {
        (from.max(self.forgotten) + 1..=to).map_while(|step| Some((step, self.logged(step)?)))
    }

    pub fn wants_keyframe(&self, step: u64) -> bool {
        self.keyframes.last().is_none_or(|last| step >= last.step.saturating_add(self.stride))
    }

    /// Adds a keyframe, in place of any at the same step.
    pub fn keep(&mut self, keyframe: Keyframe) {
        let place = self.keyframes.partition_point(|kept| kept.step < keyframe.step);
        let replaced = usize::from(self.keyframes.get(place).is_some_and(|kept| kept.step == keyframe.step));
        let most = (KEYFRAME_BYTES / keyframe.state.bytes()).min(2048);
        self.keyframes.splice(place..place + replaced, [keyframe]);
        self.thin_to(most);
    }

    /// Drops every other keyframe until few enough are left. The first and the last stay.
    fn thin_to(&mut self, most: usize) {
        while self.keyframes.len() > most.max(3) {
            let last = self.keyframes.len() - 1;
            let mut places = 0..;
            self.keyframes.retain(|_| places.next().is_some_and(|place| place % 2 == 0 || place == last));
            self.stride = self.stride.saturating_mul(2);
        }
    }

    /// The last keyframe at or before `step`.
    pub fn keyframe_for(&self, step: u64) -> Option<&Keyframe> {
        self.keyframes[..self.keyframes.partition_point(|kept| kept.step <= step)].last()
    }

    /// Forgets what came after `step`.
    pub fn truncate(&mut self, step: u64) {
        self.keyframes.truncate(self.keyframes.partition_point(|kept| kept.step <= step));
        self.forgotten = self.forgotten.min(step);
        self.log.truncate((step - self.forgotten) as usize);
    }

    /// A copy small enough to be saved in a moment. Every step can still be reached from it.
    pub fn abridged(&self) -> Self {
        let dropped = self.log.len().saturating_sub(20_000);
        let log = self.log.range(dropped..).copied().collect();
        let mut copy = Self {
            log,
            forgotten: self.forgotten + dropped as u64,
            keyframes: self.keyframes.clone(),
            stride: self.stride,
        };
        copy.thin_to((8 << 20) / self.keyframes.last().map_or(1, |keyframe| keyframe.state.bytes()));
        copy
    }

    pub fn forgotten(&self) -> u64 {
        self.forgotten
    }

    pub fn keyframes(&self) -> &[Keyframe] {
        &self.keyframes
    }

    pub fn bytes(&self) -> usize {
        self.log.capacity() * size_of::<Step>()
            + self.keyframes.iter().map(|keyframe| keyframe.state.bytes()).sum::<usize>()
    }
}
