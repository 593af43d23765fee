//! The whole interface without a terminal or a thread: effects are carried out on the spot.

mod analysis;
mod behaviour;
mod classes;
mod manual;
mod mathematics;
mod random;
mod screens;
mod sequences;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossterm::event::KeyCode;

use super::controller::{Controller, Motion};
use super::message::{Effect, Message};
use super::preferences::Preferences;
use super::state::App;
use super::widgets::{Colours, Marks, Theme};
use super::{Attempt, update, view};
use crate::formats::Source;
use crate::run::Origin;
use crate::testing::settings;

const THEME: Theme = Theme { colours: Colours::True, background: None, marks: Marks::Braille };

struct Harness {
    app: App,
    controller: Controller,
}

impl Harness {
    /// `data` is a built-in name, a path, or a file's content.
    fn open(data: &str, words: &str, size: (u16, u16)) -> Self {
        let in_memory = Source::Memory { name: "file".into(), bytes: data.as_bytes().into() };
        let origin = Origin::of(if data.contains('\n') { in_memory } else { Source::named(data.as_ref()) });
        Self::of(Attempt::open(origin.clone(), origin.suit(&settings(&format!("threads=1 {words}")))), size)
    }

    fn of(attempt: Attempt, size: (u16, u16)) -> Self {
        let mut harness = Self {
            app: App::new(size, THEME, Preferences::default(), None, Instant::now()),
            controller: Controller::default(),
        };
        let effects = super::requests::open::load(&mut harness.app, attempt);
        harness.settle(effects);
        harness
    }

    fn send(&mut self, message: Message) {
        let now = self.app.now;
        let effects = update::update(&mut self.app, message, now);
        self.settle(effects);
    }

    fn settle(&mut self, effects: Vec<Effect>) {
        let mut effects = VecDeque::from(effects);
        let now = self.app.now;
        while let Some(effect) = effects.pop_front() {
            let messages = match effect {
                Effect::Job(work) => vec![work()],
                Effect::Write(work) => vec![Message::Written(work())],
                Effect::Controller(command) => {
                    self.controller.take(vec![command], now);
                    self.controller.work(now, Duration::MAX);
                    while self.controller.is_about_to_leap() && self.controller.rest(now) == Some(Duration::ZERO) {
                        self.controller.work(now, Duration::MAX);
                    }
                    let snapshot = self.controller.snapshot(now).map(|snapshot| Message::Snapshot(Box::new(snapshot)));
                    snapshot.into_iter().chain(self.controller.notices().into_iter().map(Message::Notice)).collect()
                }
                // These need a real terminal.
                Effect::Copy(_) | Effect::Prefer(_) | Effect::Repaint | Effect::Suspend | Effect::Quit { .. } => {
                    Vec::new()
                }
            };
            messages.into_iter().for_each(|message| effects.extend(update::update(&mut self.app, message, now)));
        }
    }

    /// Letters stand for themselves; a line feed is Enter, and arrows, tab and escape are what they look like.
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let named = [
                ('\n', KeyCode::Enter),
                ('\t', KeyCode::Tab),
                ('\x1b', KeyCode::Esc),
                ('←', KeyCode::Left),
                ('→', KeyCode::Right),
                ('↑', KeyCode::Up),
                ('↓', KeyCode::Down),
            ];
            self.send(Message::Key(
                named.into_iter().find(|named| named.0 == key).map_or(KeyCode::Char(key), |named| named.1).into(),
            ));
        }
        self
    }

    fn screen(&self) -> String {
        let buffer = view::draw(&self.app);
        let line = |cells: &[ratatui::buffer::Cell]| {
            cells.iter().map(ratatui::buffer::Cell::symbol).collect::<String>().trim_end().to_owned() + "\n"
        };
        buffer.content.chunks(usize::from(buffer.area.width.max(1))).map(line).collect()
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        assert!(self.screen().contains(text), "no {text:?} in\n{}", self.screen());
        self
    }

    /// The CSV that `:export` writes after these keys.
    fn exported(&mut self, keys: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        self.press(&format!("{keys}:export {}\n", path.display()));
        std::fs::read_to_string(path).unwrap()
    }

    fn objective(&self) -> f64 {
        assert_eq!(self.app.snapshot.as_ref().unwrap().motion, Motion::Paused);
        self.app.step_view().unwrap().stats.objective
    }
}
