//! From the terminal's bytes to keys, however the link has cut them up.
//!
//! crossterm's own reader takes an ESC that arrives alone for the Esc key, and keeps cursor reports to itself. So the
//! bytes are gathered into whole sequences here, and `terminput` says what each one means.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
/// How the answer to a query for the background's colour starts, and how long it can be.
const BACKGROUND: &[u8] = b"\x1b]11;";
const LONGEST_ANSWER: usize = 64;
const BELL: u8 = 7;
const PASTE_END: &[u8] = b"\x1b[201~";

/// For this long after an ESC has been taken for the key, the rest of a sequence is still known for what it is.
const STRAGGLING: Duration = Duration::from_secs(2);

#[derive(Debug, PartialEq)]
pub enum Input {
    Event(Event),
    CursorReport,
    Background([u8; 3]),
}

#[derive(Default)]
pub struct Decoder {
    pending: Vec<u8>,
    /// When the pending ESC was taken for the key, if it has been.
    escaped_at: Option<Instant>,
}

impl Decoder {
    /// Whether what is pending may be a key, which only time can tell from the start of a sequence. That is an ESC, or
    /// a `[`, `]` or `O` after an ESC that has been taken for the key.
    pub fn is_in_doubt(&self) -> bool {
        match self.escaped_at {
            None => self.pending == [ESC],
            Some(_) => self.pending.len() == 2,
        }
    }

    /// Settles that doubt for the key.
    pub fn time_out(&mut self, now: Instant) -> Input {
        let code = if let [ESC, letter] = self.pending[..] {
            self.start_afresh();
            KeyCode::Char(letter.into())
        } else {
            self.escaped_at = Some(now);
            KeyCode::Esc
        };
        Input::Event(Event::Key(code.into()))
    }

    pub fn decode(&mut self, bytes: &[u8], now: Instant) -> Vec<Input> {
        if self.pending == [ESC] && self.escaped_at.is_some_and(|at| now > at + STRAGGLING) {
            self.start_afresh();
        }
        let mut inputs = Vec::new();
        for &byte in bytes {
            if self.goes_on_with_colour(byte) {
                self.pending.push(byte);
                if let Some(answer) = self.pending.strip_suffix(&[BELL]).or(self.pending.strip_suffix(b"\x1b\\")) {
                    inputs.extend(background_in(answer));
                    self.start_afresh();
                }
                continue;
            }
            // What looked like the start of that answer was none. An ESC at its end starts something else.
            if self.pending.starts_with(&BACKGROUND[..2]) {
                self.pending.drain(..self.pending.len() - usize::from(self.pending.ends_with(&[ESC])));
                self.escaped_at = None;
            }
            // Esc and the key after it can arrive together. No key here is bound with Alt, which is sent in the same way.
            if self.pending == [ESC] && !matches!(byte, b'[' | b'O') {
                inputs.extend(self.is_in_doubt().then(|| self.time_out(now)));
                self.start_afresh();
            }
            // A sequence that was cut short must not swallow Ctrl-C or the next one.
            if byte.is_ascii_control() && !self.pending.starts_with(PASTE_START) {
                inputs.extend(self.is_in_doubt().then(|| self.time_out(now)));
                self.start_afresh();
            }
            self.pending.push(byte);
            if is_whole(&self.pending) {
                inputs.extend(meaning(&self.pending));
                self.start_afresh();
            }
        }
        inputs
    }

    fn goes_on_with_colour(&self, byte: u8) -> bool {
        match self.pending.strip_prefix(BACKGROUND) {
            None => {
                !self.pending.is_empty()
                    && BACKGROUND.strip_prefix(&self.pending[..]).is_some_and(|rest| rest[0] == byte)
            }
            Some([.., ESC]) => byte == b'\\',
            Some(so_far) => so_far.len() < LONGEST_ANSWER && (byte.is_ascii_graphic() || [BELL, ESC].contains(&byte)),
        }
    }

    fn start_afresh(&mut self) {
        self.pending.clear();
        self.escaped_at = None;
    }
}

fn is_whole(bytes: &[u8]) -> bool {
    match bytes {
        _ if bytes.starts_with(PASTE_START) => bytes.ends_with(PASTE_END),
        [ESC] | [ESC, _] => false,
        [ESC, b'O', .., last] => !last.is_ascii_digit(),
        // The Linux console's function keys, and the oldest form of mouse report.
        [ESC, b'[', b'[', rest @ ..] => !rest.is_empty(),
        [ESC, b'[', b'M', rest @ ..] => rest.len() == 3,
        [ESC, .., last] => matches!(last, b'@'..=b'~' | b'$'),
        _ => !str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none()),
    }
}

fn background_in(answer: &[u8]) -> Option<Input> {
    let colour = xterm_color::Color::parse(answer.strip_prefix(BACKGROUND)?).ok()?;
    Some(Input::Background([colour.red, colour.green, colour.blue].map(|channel| (channel >> 8) as u8)))
}

fn meaning(bytes: &[u8]) -> Option<Input> {
    if let [ESC, b'[', b'0'..=b'9', .., b'R'] = bytes {
        return Some(Input::CursorReport);
    }
    let event = terminput::Event::parse_from(bytes).ok()??;
    terminput_crossterm::to_crossterm(event).ok().map(Input::Event)
}

#[cfg(test)]
mod tests {
    use crossterm::event::{KeyEvent, KeyModifiers};

    use super::*;

    fn key(code: KeyCode) -> Input {
        Input::Event(Event::Key(code.into()))
    }

    #[test]
    fn input_means_the_same_wherever_it_is_cut() {
        let bytes =
            "\x1b[Bé\x1bOA\x1b[12;40R\x1b\x1b[6~\x1b[200~a\x1bb\x1b[201~\x1bn\x1b[?62;4c\x1b[Z\x1b[1\x03".as_bytes();
        let wanted = [
            key(KeyCode::Down),
            key(KeyCode::Char('é')),
            key(KeyCode::Up),
            Input::CursorReport,
            key(KeyCode::Esc),
            key(KeyCode::PageDown),
            Input::Event(Event::Paste("a\x1bb".into())),
            key(KeyCode::Esc),
            key(KeyCode::Char('n')),
            Input::Event(Event::Key(KeyEvent::new(KeyCode::BackTab, KeyModifiers::SHIFT))),
            Input::Event(Event::Key(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL))),
        ];
        for size in 1..=bytes.len() {
            let mut decoder = Decoder::default();
            let inputs: Vec<Input> =
                bytes.chunks(size).flat_map(|piece| decoder.decode(piece, Instant::now())).collect();
            assert_eq!(inputs, wanted, "in pieces of {size}");
        }
    }

    #[test]
    fn the_background_is_read_wherever_it_is_cut_and_is_never_keys() {
        let bytes =
            b"\x1b]11;rgb:ffff/8080/0000\x1b\\n\x1b]11;rgb:10/20/30\x07\x1b]11;nonsense\x07\x1b]11;rgb:\x1b[A\x1b]q";
        let wanted = [
            Input::Background([255, 128, 0]),
            key(KeyCode::Char('n')),
            Input::Background([16, 32, 48]),
            key(KeyCode::Up),
            key(KeyCode::Char('q')),
        ];
        for size in 1..=bytes.len() {
            let mut decoder = Decoder::default();
            let inputs: Vec<Input> =
                bytes.chunks(size).flat_map(|piece| decoder.decode(piece, Instant::now())).collect();
            assert_eq!(inputs, wanted, "in pieces of {size}");
        }
    }

    #[test]
    fn the_late_rest_of_a_sequence_is_never_letters() {
        let mut decoder = Decoder::default();
        let start = Instant::now();
        let mut after_escape = |bytes: &[u8], delay: Duration| {
            assert!(decoder.decode(&[ESC], start).is_empty() && decoder.is_in_doubt());
            decoder.time_out(start);
            decoder.decode(bytes, start + delay)
        };
        assert_eq!(after_escape(b"[B", STRAGGLING / 2), [key(KeyCode::Down)]);
        assert_eq!(after_escape(b"n", STRAGGLING / 2), [key(KeyCode::Char('n'))]);
        assert_eq!(after_escape(b"[", 2 * STRAGGLING), [key(KeyCode::Char('['))]);
        assert_eq!(after_escape(b"[\x1b[1;1R", STRAGGLING / 2), [key(KeyCode::Char('[')), Input::CursorReport]);
        assert!(after_escape(b"[", STRAGGLING / 2).is_empty() && decoder.is_in_doubt());
        assert_eq!(decoder.time_out(start), key(KeyCode::Char('[')));
    }
}
