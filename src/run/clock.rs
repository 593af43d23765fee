//! The time that a fit has taken, against `max-seconds`.

use std::time::{Duration, Instant};

use crate::system::cancel;

/// How far past the limit a piece of work may go before it is given up. Most end well within this.
const GRACE_SECONDS: f64 = 0.25;

#[derive(Default)]
pub struct Clock {
    seconds: f64,
}

impl Clock {
    pub fn has_passed(&self, limit: Option<f64>) -> bool {
        limit.is_some_and(|limit| self.seconds >= limit)
    }

    /// Does `work` and counts its time. `None` if it was given up for passing the limit.
    pub fn time<T>(&mut self, limit: Option<f64>, work: impl FnOnce() -> T) -> Option<T> {
        // Reading the clock is a twentieth of a quick step, so it is read only under a limit.
        let Some(limit) = limit else { return Some(work()) };
        let began = Instant::now();
        let left = Duration::try_from_secs_f64((limit - self.seconds).max(0.0) + GRACE_SECONDS).ok();
        let outcome = match left.and_then(|left| began.checked_add(left)) {
            Some(deadline) => cancel::until(deadline, work),
            None => Some(work()),
        };
        self.seconds += began.elapsed().as_secs_f64();
        outcome
    }
}
