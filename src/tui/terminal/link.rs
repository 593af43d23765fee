//! What the terminal has really received.
//!
//! SSH takes megabytes without blocking, so a write says nothing of the link. Each frame therefore ends by asking where
//! the cursor is, and the answer shows that the frame has arrived. A terminal that does not answer is asked only once.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const CURSOR_QUERY: &str = "\x1b[6n";

/// After this long without an answer, the terminal is taken to give none until one comes.
const PATIENCE: Duration = Duration::from_secs(8);

/// How long giving the terminal back waits for answers, which would otherwise be typed into the shell: for the very
/// first from when it was asked, and for later ones from now.
const FIRST_ANSWER: Duration = Duration::from_secs(1);
const LAST_ANSWERS: Duration = Duration::from_secs(4);

/// Frames that answer keys are sent without waiting while fewer bytes of them are on their way.
const KEY_WINDOW: usize = 4096;

/// A link that is slower than this, in bytes a second, gets large frames in slices that take about `SLICE_SECONDS`.
const SLOW: f64 = 30_000.0;
const SLICE_SECONDS: f64 = 0.3;

/// The link's rate is the best of the last few frames that were large enough to measure it by.
const MEASURED_FRAMES: usize = 8;
const LEAST_MEASURED_BYTES: usize = 500;

struct Query {
    sent: Instant,
    /// The size of its frame.
    bytes: usize,
    answers_a_key: bool,
}

pub struct Link {
    unanswered: VecDeque<Query>,
    /// The quickest answer so far. `None` before the first.
    round_trip: Option<Duration>,
    last_answer: Option<Instant>,
    /// In bytes a second.
    rates: VecDeque<f64>,
    is_closed: bool,
}

/// There is one terminal, and any thread may have to give it back.
static LINK: Mutex<Link> = Mutex::new(Link::new());
static CHANGED: Condvar = Condvar::new();

pub fn link() -> MutexGuard<'static, Link> {
    LINK.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    const fn new() -> Self {
        Self {
            unanswered: VecDeque::new(),
            round_trip: None,
            last_answer: None,
            rates: VecDeque::new(),
            is_closed: false,
        }
    }

    /// When the oldest query will be given up. `None` if none is out, or none has ever been answered.
    fn gives_up_at(&self) -> Option<Instant> {
        self.round_trip.and(self.unanswered.front()).map(|oldest| oldest.sent + PATIENCE)
    }

    /// What to send after a frame: a query, unless the terminal seems not to answer.
    pub fn query(&mut self, bytes: usize, answers_a_key: bool, now: Instant) -> &'static str {
        if !self.unanswered.is_empty() && self.gives_up_at().is_none_or(|at| at <= now) {
            return "";
        }
        self.unanswered.push_back(Query { sent: now, bytes, answers_a_key });
        CURSOR_QUERY
    }

    pub fn note_answer(&mut self, now: Instant) {
        let Some(query) = self.unanswered.pop_front() else { return };
        let taken = now - query.sent;
        let round_trip = *self.round_trip.insert(self.round_trip.map_or(taken, |quickest| quickest.min(taken)));
        // An empty frame would have been answered at this time, or straight after the one ahead of it.
        let if_empty = self.last_answer.replace(now).max(Some(query.sent + round_trip)).unwrap_or(now);
        // A time in transit that is lost in the round trip shows only that the link is at least so fast.
        let in_transit = now - if_empty;
        let least_seen = taken / 4;
        let rate = query.bytes as f64 / in_transit.max(least_seen).as_secs_f64();
        if query.bytes >= LEAST_MEASURED_BYTES && (in_transit > least_seen || self.rate() < Some(rate)) {
            self.rates.truncate(MEASURED_FRAMES - 1);
            self.rates.push_front(rate);
        }
        CHANGED.notify_all();
    }

    fn rate(&self) -> Option<f64> {
        self.rates.iter().copied().reduce(f64::max)
    }

    /// How many bytes to send at a time, if the link is slow.
    pub fn slice_bytes(&self) -> Option<usize> {
        let rate = self.rate().filter(|&rate| rate < SLOW)?;
        Some(((rate * SLICE_SECONDS) as usize).max(2 * LEAST_MEASURED_BYTES))
    }

    pub fn note_closed(&mut self) {
        self.is_closed = true;
        CHANGED.notify_all();
    }

    pub fn round_trip(&self) -> Duration {
        self.round_trip.unwrap_or_default()
    }

    /// Until when the next frame must wait, unless an answer comes first.
    pub fn busy_until(&self, answers_a_key: bool) -> Option<Instant> {
        let key_bytes: usize =
            self.unanswered.iter().filter(|query| query.answers_a_key).map(|query| query.bytes).sum();
        self.gives_up_at().filter(|_| !answers_a_key || key_bytes >= KEY_WINDOW)
    }
}

/// Waits for the answers that are still to come.
pub fn await_answers() {
    let link = link();
    let now = Instant::now();
    let Some(oldest) = link.unanswered.front() else { return };
    let deadline = link.gives_up_at().map_or(oldest.sent + FIRST_ANSWER, |at| at.min(now + LAST_ANSWERS));
    let is_awaited = |link: &mut Link| !link.unanswered.is_empty() && !link.is_closed;
    drop(CHANGED.wait_timeout_while(link, deadline.saturating_duration_since(now), is_awaited));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_wait_for_answers_only_while_answers_come() {
        let mut link = Link::new();
        let start = Instant::now();
        assert_eq!([link.query(0, false, start), link.query(0, false, start)], [CURSOR_QUERY, ""]);
        assert_eq!(link.busy_until(false), None);

        link.note_answer(start);
        assert_eq!(link.query(0, false, start), CURSOR_QUERY);
        assert_eq!([link.busy_until(false), link.busy_until(true)], [Some(start + PATIENCE), None]);
        link.query(KEY_WINDOW, true, start);
        assert_eq!(link.busy_until(true), Some(start + PATIENCE));

        assert_eq!(link.query(0, false, start + PATIENCE), "");
        (0..2).for_each(|_| link.note_answer(start + PATIENCE));
        assert_eq!((link.busy_until(false), link.query(0, false, start + PATIENCE)), (None, CURSOR_QUERY));
    }

    #[test]
    fn only_a_link_that_is_always_slow_gets_slices() {
        let mut link = Link::new();
        let mut now = Instant::now();
        let mut slice_after = |bytes: usize, milliseconds: u64| {
            link.query(bytes, false, now);
            now += Duration::from_millis(milliseconds);
            link.note_answer(now);
            link.slice_bytes()
        };
        assert_eq!([slice_after(0, 300), slice_after(8000, 1300)], [None, Some(2400)]);
        assert_eq!([slice_after(600, 300), slice_after(8000, 310)], [Some(2400), None]);
        assert_eq!(slice_after(8000, 1300), None);
    }
}
