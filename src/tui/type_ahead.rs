//! Keys that arrive together, as a stalled link or a script sends them, act as if they had been typed one by one.
//!
//! Otherwise `f:model FILE` would save the model of step 0, and `nnq` would quit before its steps were taken.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::controller::Motion;
use super::message::Message;
use super::state::App;

/// Keys closer together than this are one burst. A held key repeats more slowly.
const BURST_GAP: Duration = Duration::from_millis(10);

/// The longest that a burst waits for the work that it has started.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct TypeAhead {
    held: VecDeque<Message>,
    last_arrival: Option<Instant>,
    /// When the held keys act, whatever is still under way.
    deadline: Instant,
}

impl TypeAhead {
    pub fn new(now: Instant) -> Self {
        Self { held: VecDeque::new(), last_arrival: None, deadline: now }
    }

    pub fn push(&mut self, key: Message, arrived: Instant, app: &App) {
        let starts_a_burst = self.last_arrival.is_none_or(|last| arrived > last + BURST_GAP);
        if starts_a_burst {
            // Whoever types while work is under way has seen it, and is not kept waiting.
            let is_at_rest = self.held.is_empty() && !app.is_running() && !is_on_its_way(app);
            self.deadline = if is_at_rest { arrived + PATIENCE } else { arrived };
        }
        self.last_arrival = Some(arrived);
        self.held.push_back(key);
    }

    /// The next key, if its turn has come.
    pub fn pop(&mut self, app: &App, now: Instant) -> Option<Message> {
        if is_on_its_way(app) && now < self.deadline { None } else { self.held.pop_front() }
    }

    /// When time alone next lets a key through.
    pub fn due(&self) -> Option<Instant> {
        (!self.held.is_empty()).then_some(self.deadline)
    }
}

/// Whether the screen has yet to show the data or the step that was asked for.
fn is_on_its_way(app: &App) -> bool {
    let is_travelling = matches!(app.motion(), Motion::Seeking(_) | Motion::Full);
    app.loading.is_some() || app.is_waiting_for_controller() || is_travelling
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::preferences::Preferences;
    use crate::tui::tests::THEME;

    /// A workbench at rest gets two keys at `start`, and the first gives the controller something to do.
    fn one_key_held(start: Instant) -> (TypeAhead, App) {
        let mut app = App::new((80, 24), THEME, Preferences::default(), None, start);
        let mut keys = TypeAhead::new(start);
        keys.push(Message::Tick, start, &app);
        assert!(keys.pop(&app, start).is_some());
        app.sent += 1;
        keys.push(Message::Tick, start, &app);
        assert!(keys.pop(&app, start).is_none());
        (keys, app)
    }

    #[test]
    fn a_key_waits_until_the_controller_has_caught_up() {
        let start = Instant::now();
        let (mut keys, mut app) = one_key_held(start);
        app.sent = 0;
        assert!(keys.pop(&app, start).is_some());
        assert_eq!(keys.due(), None);
    }

    #[test]
    fn long_work_holds_a_key_no_longer_than_the_patience() {
        let start = Instant::now();
        let (mut keys, app) = one_key_held(start);
        assert_eq!(keys.due(), Some(start + PATIENCE));
        assert!(keys.pop(&app, start + PATIENCE / 2).is_none());
        assert!(keys.pop(&app, start + PATIENCE).is_some());
    }

    #[test]
    fn a_key_typed_later_waits_for_nothing() {
        let start = Instant::now();
        let (mut keys, app) = one_key_held(start);
        let later = start + 3 * BURST_GAP;
        keys.push(Message::Tick, later, &app);
        assert_eq!(std::iter::from_fn(|| keys.pop(&app, later)).count(), 2);
    }
}
