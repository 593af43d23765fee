//! Whether the run is going, and how fast.

use std::time::{Duration, Instant};

/// How long the worker steps before it looks for commands and shows where it is.
pub const SLICE: Duration = Duration::from_millis(30);

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Motion {
    #[default]
    Paused,
    /// `credit` is the steps that were due, and not yet taken, at `reckoned`.
    Paced {
        since: Instant,
        reckoned: Instant,
        credit: f64,
    },
    Full,
    Seeking(u64),
}

/// Steps a second, once the user has chosen; until then, slow at first and then ever faster.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Pace(pub Option<f64>);

impl Motion {
    pub fn paced(now: Instant) -> Self {
        Self::Paced { since: now, reckoned: now, credit: 1.0 }
    }

    pub fn is_running(self) -> bool {
        matches!(self, Self::Paced { .. } | Self::Full)
    }
}

impl Pace {
    /// Unchosen, it passes 100 steps in five seconds and 100,000 in eleven.
    pub(super) fn rate(self, running_for: Duration) -> f64 {
        let seconds = running_for.as_secs_f64().min(20.0);
        self.0.unwrap_or_else(|| 4.0 * (0.75 * (seconds - 1.5).max(0.0) * (1.0 + seconds / 10.0)).exp2())
    }
}
