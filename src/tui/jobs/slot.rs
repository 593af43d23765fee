//! A side job's result, and the one job at a time that renews it.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Results;
use crate::system::cancel::Cancel;
use crate::tui::message::{Effect, Message};

/// While the solver runs at full speed, how long a job that took `spent` is not repeated. Jobs grow dearer as a run
/// goes on, so the rest after a cheap one is long in proportion.
fn rest(spent: Duration) -> Duration {
    (400 * spent).min(Duration::from_secs(1)).max(40 * spent)
}

pub struct Slot<T> {
    value: Option<Arc<T>>,
    /// A hash of what the value was worked out from.
    key: Option<u64>,
    pub(super) job: Option<Job>,
    /// What the value and the job belong to. When that changes, neither is of use.
    pub(super) subject: u64,
    rests_until: Option<Instant>,
}

/// A job in flight. Dropping it calls it off.
pub struct Job {
    cancel: Cancel,
    /// The settings that it works under.
    setup: u64,
    /// Whether a pane on screen has asked for it since the last message.
    pub is_wanted: bool,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { value: None, key: None, job: None, subject: 0, rests_until: None }
    }
}

impl<T> Slot<T> {
    /// The newest result, which may be of an earlier step than the screen's.
    pub fn get(&self) -> Option<&Arc<T>> {
        self.value.as_ref()
    }

    pub(super) fn is_busy(&self) -> bool {
        self.job.is_some()
    }
}

/// Gathers the jobs to start.
pub struct Asking<'a> {
    pub results: &'a mut Results,
    pub effects: Vec<Effect>,
    /// What the jobs now being asked for belong to.
    pub subject: u64,
    /// Their settings. A result under other settings stays on screen until it is renewed, but a job does not go on.
    pub setup: u64,
    /// The time, if the solver is running at full speed.
    pub hurried: Option<Instant>,
}

pub fn hash(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

impl Asking<'_> {
    /// Starts `work`, unless the slot has its result for `key` or is still busy.
    pub fn want<T: Send + Sync + 'static>(
        &mut self,
        pick: impl Fn(&mut Results) -> &mut Slot<T> + Send + 'static,
        key: impl Hash,
        work: impl FnOnce() -> Option<T> + Send + 'static,
    ) {
        let slot = pick(self.results);
        let key = hash(key);
        if slot.subject != self.subject {
            *slot = Slot { subject: self.subject, ..Slot::default() };
        }
        slot.job.take_if(|job| job.setup != self.setup);
        if let Some(job) = &mut slot.job {
            job.is_wanted = true;
            return;
        }
        let is_resting = self.hurried.zip(slot.rests_until).is_some_and(|(now, until)| now < until);
        if slot.key == Some(key) || is_resting {
            return;
        }
        let cancel = Cancel::default();
        slot.job = Some(Job { cancel: cancel.clone(), setup: self.setup, is_wanted: true });
        self.effects.push(Effect::job(move || {
            let began = Instant::now();
            let value = cancel.run(work).flatten().map(Arc::new);
            let rests_until = Some(Instant::now() + rest(began.elapsed()));
            Message::Done(Box::new(move |results| {
                if !cancel.is_cancelled() {
                    let slot = pick(results);
                    *slot = Slot { value, key: Some(key), job: None, subject: slot.subject, rests_until };
                }
            }))
        }));
    }
}
