//! Side jobs: whatever a pane needs that takes a pass over the rows. The drawing thread computes none of it.
//!
//! After every message, the panes on screen list their [`Need`]s. Each result has at most one job in flight, and the
//! next is always for the newest state. A job that no pane needs any more is called off.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::{Error, Result};

use crate::run::Prepared;
use crate::settings::{SPECS, Setting, Spec};
use crate::system::cancel::Cancel;

/// A result's type, and its number among the results of that type.
type SlotId = (TypeId, usize);

/// An `Arc` of the result.
type Value = Box<dyn Any + Send>;

/// A result that a pane needs, and the work that gives it.
pub struct Need {
    slot: SlotId,
    /// What the result belongs to. When that changes, the old result is of no use.
    subject: u64,
    /// The settings. When they change, the old result stays on screen until it is renewed, but its job is called off.
    setup: u64,
    /// Everything else that it is worked out from.
    key: u64,
    follows_step: bool,
    is_awaited: bool,
    work: Box<dyn FnOnce() -> Option<Value> + Send>,
}

/// The newest result of each kind, which may be of an earlier step than the screen's.
#[derive(Default)]
pub struct Results(FxHashMap<SlotId, Slot>);

#[derive(Default)]
struct Slot {
    subject: u64,
    follows_step: bool,
    value: Option<Value>,
    key: Option<u64>,
    job: Option<Job>,
    rests_until: Option<Instant>,
}

/// A job in flight. Dropping it calls it off.
struct Job {
    cancel: Cancel,
    setup: u64,
    is_awaited: bool,
}

/// What a job comes back with.
pub struct Finished {
    slot: SlotId,
    key: u64,
    value: Option<Value>,
    cancel: Cancel,
    rests_until: Instant,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Stands for the data, the classes and the model.
fn subject_of(prepared: &Prepared) -> u64 {
    let classes = (prepared.problem.classes.are_many() || prepared.setup.pair.is_some())
        .then(|| prepared.problem.classes.names());
    hash((Arc::as_ptr(&prepared.problem.train.dataset.provenance), prepared.plan.model().name(), classes))
}

/// Stands for all that bears on a finished fit, but for the settings in `varied`.
pub fn subject_of_fit(prepared: &Prepared, varied: &[&str], extra: impl Hash) -> u64 {
    subject_of_settings(prepared, varied, (format!("{:?}", prepared.setup.edits), extra))
}

/// As [`subject_of_fit`], whatever the edits.
pub fn subject_of_settings(prepared: &Prepared, varied: &[&str], extra: impl Hash) -> u64 {
    let idle = [Setting::Encoding, Setting::Threads, Setting::CacheMb, Setting::Reference];
    let bears = |spec: &&Spec| !idle.contains(&spec.id) && !varied.contains(&spec.name);
    let values: Vec<_> = SPECS.iter().filter(bears).map(|spec| prepared.settings().text(spec.id)).collect();
    hash((subject_of(prepared), values, extra))
}

/// While the solver runs at full speed, how long a job that took `spent` is not repeated. Jobs grow dearer as a run
/// goes on, so the rest after a cheap one is long in proportion.
fn rest(spent: Duration) -> Duration {
    (400 * spent).min(Duration::from_secs(1)).max(40 * spent)
}

impl Need {
    /// A result that follows the step, numbered by its run's side. It is worked out again when `key` changes.
    pub fn of_step<T: Any + Send + Sync>(
        prepared: &Arc<Prepared>,
        key: impl Hash,
        work: impl FnOnce() -> Option<T> + Send + 'static,
    ) -> Self {
        Self {
            slot: (TypeId::of::<T>(), 0),
            subject: subject_of(prepared),
            setup: hash(Arc::as_ptr(prepared)),
            key: hash(key),
            follows_step: true,
            is_awaited: true,
            work: Box::new(|| Some(Box::new(Arc::new(work()?)))),
        }
    }

    /// The result of fits of its own, which do not depend on the step. `subject` is from [`subject_of_fit`].
    pub fn of_fits<T: Any + Send + Sync>(subject: u64, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let work = Box::new(|| Some(Box::new(Arc::new(work())) as Value));
        Self { slot: (TypeId::of::<T>(), 0), subject, setup: 0, key: 0, follows_step: false, is_awaited: false, work }
    }

    /// Tells it from other results of its type.
    pub fn numbered(self, number: usize) -> Self {
        Self { slot: (self.slot.0, number), ..self }
    }

    /// The next frame does not wait for it.
    pub fn unawaited(self) -> Self {
        Self { is_awaited: false, ..self }
    }

    fn carry_out(self, cancel: Cancel) -> Finished {
        let began = Instant::now();
        let value = cancel.run(self.work).flatten();
        Finished { slot: self.slot, key: self.key, value, cancel, rests_until: Instant::now() + rest(began.elapsed()) }
    }
}

impl Results {
    pub fn get<T: Any>(&self) -> Option<&Arc<T>> {
        self.numbered(0)
    }

    /// The result of a job that can fail, if it did not.
    pub fn success<T: Any>(&self) -> Option<&T> {
        self.get::<Result<T>>()?.as_ref().as_ref().ok()
    }

    pub fn failure<T: Any>(&self) -> Option<&Error> {
        self.get::<Result<T>>()?.as_ref().as_ref().err()
    }

    pub fn numbered<T: Any>(&self, number: usize) -> Option<&Arc<T>> {
        self.0.get(&(TypeId::of::<T>(), number))?.value.as_ref()?.downcast_ref()
    }

    pub fn is_working_on<T: Any>(&self, number: usize) -> bool {
        self.0.get(&(TypeId::of::<T>(), number)).is_some_and(|slot| slot.job.is_some())
    }

    /// Drops the results of one type, and calls their jobs off.
    pub fn forget<T: Any>(&mut self) {
        self.0.retain(|slot, _| slot.0 != TypeId::of::<T>());
    }

    /// Drops what was worked out for other data or another model than is now on each side, needed or not.
    pub fn keep_only_of(&mut self, sides: [Option<&Prepared>; 2]) {
        let subjects = sides.map(|prepared| prepared.map(subject_of));
        self.0.retain(|&(_, side), slot| !slot.follows_step || subjects[side] == Some(slot.subject));
    }

    /// Whether any result is on its way.
    pub fn is_working(&self) -> bool {
        self.0.values().any(|slot| slot.job.is_some())
    }

    /// Whether a result is on its way that the next frame should wait for.
    pub fn is_awaited(&self) -> bool {
        self.0.values().any(|slot| slot.job.as_ref().is_some_and(|job| job.is_awaited))
    }

    /// Calls off the jobs that are not needed, and returns those to start. `hurried` is the time, at full speed.
    pub fn renew(&mut self, needs: Vec<Need>, hurried: Option<Instant>) -> Vec<impl FnOnce() -> Finished + use<>> {
        for (id, slot) in &mut self.0 {
            slot.job.take_if(|job| !needs.iter().any(|need| need.slot == *id && need.setup == job.setup));
        }
        let mut jobs = Vec::new();
        for need in needs {
            let slot = self.0.entry(need.slot).or_default();
            if slot.subject != need.subject {
                *slot = Slot { subject: need.subject, follows_step: need.follows_step, ..Slot::default() };
            }
            let is_resting = hurried.zip(slot.rests_until).is_some_and(|(now, until)| now < until);
            if slot.job.is_none() && slot.key != Some(need.key) && !is_resting {
                let cancel = Cancel::default();
                slot.job = Some(Job { cancel: cancel.clone(), setup: need.setup, is_awaited: need.is_awaited });
                jobs.push(move || need.carry_out(cancel));
            }
        }
        jobs
    }

    pub fn take_in(&mut self, finished: Finished) {
        let Finished { slot, key, value, cancel, rests_until } = finished;
        if let Some(slot) = self.0.get_mut(&slot).filter(|_| !cancel.is_cancelled()) {
            *slot = Slot { value, key: Some(key), job: None, rests_until: Some(rests_until), ..*slot };
        }
    }
}
