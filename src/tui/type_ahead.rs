//! Keys that arrive together, as a stalled link or a script sends them, act as if they had been typed one by one.
//!
//! Otherwise `f:model FILE` would save the model of step 0, and `nnq` would quit before its steps were taken.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::keys::{self, Action, Navigation};
use super::message::Message;

/// Keys closer together than this are one burst, unless a frame comes between. A held key repeats more slowly.
const BURST_GAP: Duration = Duration::from_millis(10);

/// The longest that a key waits for work that goes on. After that, the rest of its burst acts at once.
const PATIENCE: Duration = Duration::from_secs(1);

/// What the workbench is doing when a key's turn comes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Activity {
    Idle,
    /// Reading data, which is waited for however long it takes.
    Loading,
    /// Carrying out a command, or a job.
    Working,
    /// Stepping at a pace, which there is no use in waiting for.
    Playing,
    /// Stepping at full speed.
    Finishing,
}

pub struct TypeAhead {
    held: VecDeque<Message>,
    /// How many of the held keys wait for nothing.
    released: usize,
    /// A key that arrives after this starts a new burst.
    burst_ends: Instant,
    last_was_scrolling: bool,
    /// Whether the run has been finishing since before this burst, and so is none of its work.
    found_finishing: bool,
    deadline: Instant,
}

impl TypeAhead {
    /// Keys that are there by `start` were typed before the first screen, and wait for its data.
    pub fn new(start: Instant) -> Self {
        Self {
            held: VecDeque::new(),
            released: 0,
            burst_ends: start + BURST_GAP,
            last_was_scrolling: false,
            found_finishing: false,
            deadline: start + PATIENCE,
        }
    }

    pub fn push(&mut self, key: Message, arrived: Instant, activity: Activity) {
        let starts_a_burst = arrived > self.burst_ends || is_ctrl_c(&key);
        let is_scrolling = is_scrolling(&key);
        let scrolls_on = is_scrolling && self.last_was_scrolling && self.released == self.held.len();
        self.burst_ends = arrived + BURST_GAP;
        self.last_was_scrolling = is_scrolling;
        self.held.push_back(key);
        if starts_a_burst {
            self.found_finishing = activity == Activity::Finishing;
            self.deadline = arrived + PATIENCE;
        }
        // Whoever starts a burst has seen the screen, and is not kept waiting.
        if starts_a_burst || scrolls_on {
            self.released = self.held.len();
        }
    }

    /// A key that arrives after a frame may be an answer to it.
    pub fn note_frame(&mut self, shown: Instant) {
        self.burst_ends = self.burst_ends.min(shown);
    }

    /// The next key, if its turn has come.
    pub fn pop(&mut self, activity: Activity, now: Instant) -> Option<Message> {
        self.found_finishing &= activity == Activity::Finishing;
        let must_wait = match activity {
            Activity::Idle | Activity::Loading => {
                self.deadline = now + PATIENCE;
                activity == Activity::Loading
            }
            Activity::Working => now < self.deadline,
            Activity::Playing => false,
            Activity::Finishing => now < self.deadline && !self.found_finishing,
        };
        if must_wait && self.released == 0 {
            return None;
        }
        self.released = self.released.saturating_sub(1);
        self.held.pop_front()
    }

    /// When time alone next lets a key through.
    pub fn due(&self) -> Option<Instant> {
        (!self.held.is_empty()).then_some(self.deadline)
    }
}

fn is_ctrl_c(message: &Message) -> bool {
    matches!(message, Message::Key(key) if *key == KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL))
}

/// A wheel sends its turns in bursts, as mouse reports or as arrows.
fn is_scrolling(message: &Message) -> bool {
    let Message::Key(key) = message else { return matches!(message, Message::Mouse(_)) };
    matches!(keys::action_of(*key), Some(Action::Navigate(Navigation::Down(_))))
}

#[cfg(test)]
mod tests {
    use super::Activity::*;
    use super::*;

    fn arrive(keys: &mut TypeAhead, letters: &str, at: Instant, activity: Activity) {
        letters.chars().for_each(|letter| keys.push(Message::Key(KeyCode::Char(letter).into()), at, activity));
    }

    /// How many keys act while `activity` lasts.
    fn acting(keys: &mut TypeAhead, activity: Activity, now: Instant) -> usize {
        std::iter::from_fn(|| keys.pop(activity, now)).count()
    }

    /// A burst that comes well after the first screen, and when it came.
    fn burst(letters: &str, activity: Activity) -> (TypeAhead, Instant) {
        let start = Instant::now();
        let mut keys = TypeAhead::new(start);
        arrive(&mut keys, letters, start + 5 * PATIENCE, activity);
        (keys, start + 5 * PATIENCE)
    }

    #[test]
    fn each_key_waits_for_the_work_of_the_last_with_patience_of_its_own() {
        let (mut keys, at) = burst("nnnq", Idle);
        assert_eq!(acting(&mut keys, Working, at), 1);
        for turn in 1..=3 {
            let now = at + turn * PATIENCE * 3 / 4;
            assert_eq!(acting(&mut keys, Working, now), 0);
            assert!(keys.pop(Idle, now).is_some());
        }
        assert_eq!(keys.due(), None);
    }

    #[test]
    fn a_long_fit_is_waited_for_once_and_a_load_to_its_end() {
        let (mut keys, at) = burst("fnq", Idle);
        assert_eq!(acting(&mut keys, Finishing, at), 1);
        assert_eq!(keys.due(), Some(at + PATIENCE));
        assert_eq!(acting(&mut keys, Finishing, at + PATIENCE), 2);

        let (mut keys, at) = burst("\rf", Idle);
        assert_eq!(acting(&mut keys, Loading, at + 100 * PATIENCE), 1);
        assert_eq!(acting(&mut keys, Working, at + 100 * PATIENCE), 0);
    }

    #[test]
    fn a_key_typed_later_lets_all_through() {
        let (mut keys, at) = burst("\rfn", Idle);
        assert_eq!(acting(&mut keys, Loading, at), 1);
        arrive(&mut keys, "q", at + 3 * BURST_GAP, Loading);
        assert_eq!(acting(&mut keys, Loading, at + 3 * BURST_GAP), 3);
    }

    #[test]
    fn an_answer_to_a_frame_and_ctrl_c_wait_for_nothing() {
        let (mut keys, at) = burst("?", Loading);
        assert_eq!(acting(&mut keys, Loading, at), 1);
        keys.note_frame(at + BURST_GAP / 4);
        let soon = at + BURST_GAP / 2;
        arrive(&mut keys, "?f", soon, Loading);
        assert_eq!(acting(&mut keys, Loading, soon), 1);
        keys.push(Message::Key(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL)), soon, Loading);
        assert_eq!(acting(&mut keys, Loading, soon), 2);
    }

    #[test]
    fn a_run_from_before_the_burst_holds_nothing_but_one_that_it_starts_does() {
        let (mut keys, at) = burst("2345", Finishing);
        assert_eq!(acting(&mut keys, Finishing, at), 4);

        let (mut keys, at) = burst(" fq", Finishing);
        assert_eq!(acting(&mut keys, Working, at), 1);
        assert!(keys.pop(Idle, at).is_some());
        assert_eq!(acting(&mut keys, Finishing, at), 0);
    }

    #[test]
    fn scrolling_waits_for_nothing_but_the_key_after_it_does() {
        let (mut keys, at) = burst("jjjxjj", Idle);
        assert_eq!(acting(&mut keys, Working, at), 3);
    }

    #[test]
    fn keys_from_before_the_first_screen_wait_for_its_data() {
        let start = Instant::now();
        let mut keys = TypeAhead::new(start);
        arrive(&mut keys, "fq", start, Loading);
        assert_eq!(acting(&mut keys, Loading, start), 0);
    }
}
