//! The workbench on slow links and odd terminals.

use std::time::Duration;

use portable_pty::PtySize;

use crate::folder::Folder;
use crate::terminal::Terminal;
use crate::workbench::ENDLESS;

/// Long enough for several frames, were they being sent.
const SILENCE: Duration = Duration::from_millis(600);

#[test]
fn no_frame_queues_behind_one_that_has_not_arrived() {
    let mut terminal = Terminal::start(&Folder::new(), &format!("exec {ENDLESS}"));
    terminal.shows("step 0").press("f").shows(r"running · step \d{4}");
    terminal.answers = false;
    terminal.wait_until("frame", |terminal| terminal.unanswered() > 0);
    assert!(!terminal.receive(SILENCE));
    // A key's frame does not wait, and the others go on once the link has caught up.
    terminal.press("?").shows("Esc close").press("?").answer();
    terminal.answers = true;
    let before = terminal.count("\x1b[6n");
    terminal.wait_until("more frames", |terminal| terminal.count("\x1b[6n") > before + 3);
}

#[test]
fn a_terminal_that_never_answers_is_asked_once_and_drawn_on_all_the_same() {
    let mut terminal = Terminal::start(&Folder::new(), &format!("exec {ENDLESS}"));
    terminal.answers = false;
    terminal.shows("step 0").press("f").wait_until("frames", |terminal| terminal.count("\x1b[?2026l") > 5);
    assert_eq!((terminal.press("q").exit_code(), terminal.count("\x1b[6n")), (0, 1));
}

#[test]
fn a_late_answer_does_not_reach_the_shell() {
    let mut terminal = Terminal::start(&Folder::new(), "marginscope; echo prompt; read line; echo \"got [$line]\"");
    terminal.shows("step 0").answers = false;
    terminal.press("n").shows("step 1").press("q");
    terminal.wait_until("the shell's screen", |terminal| !terminal.emulator.screen().alternate_screen());
    while terminal.receive(SILENCE) {}
    assert!(terminal.unanswered() > 0);
    terminal.answer().shows("prompt").press("ls\r").shows(r"got \[ls\]");
}

#[test]
fn a_sequence_that_arrives_in_pieces_is_one_key() {
    let mut terminal = Terminal::start(&Folder::new(), "exec marginscope");
    terminal.shows("step 0").press("NN2").shows("step 20").shows("1 of 220");
    // The pauses are the link's own, and nothing is waited for by them.
    let in_pieces = |terminal: &mut Terminal, pieces: &[&str], pause: u64| {
        for piece in pieces {
            terminal.press(piece);
            std::thread::sleep(Duration::from_millis(pause));
        }
    };
    in_pieces(&mut terminal, &["\x1b", "[B"], 5);
    in_pieces(terminal.shows("2 of 220"), &["\x1b[", "B"], 300);
    // By now the ESC has been taken for the key, but the rest still does not step back as B would.
    in_pieces(terminal.shows("3 of 220"), &["\x1b", "[B"], 300);
    terminal.shows("▸encoding");
    terminal.press("?").shows("Esc close").press("\x1b").shows(r"\? help").shows("step 20");
}

#[test]
fn each_terminal_gets_the_colours_that_it_has() {
    let drawn = |script: &str| {
        let mut terminal = Terminal::start(&Folder::new(), script);
        terminal.shows("step 0").press("fv").shows("converged").shows("Boundary");
        (terminal.count("8;5;") > 0, terminal.count("36m") > 0)
    };
    assert!(drawn("TERM=vte-256color exec marginscope").0);
    assert_eq!(drawn("exec marginscope --colors 16"), (false, true));
    assert_eq!(drawn("TERM=vt100 exec marginscope"), (false, false));
}

#[test]
fn a_dumb_terminal_is_pointed_to_train() {
    let mut terminal = Terminal::start(&Folder::new(), "TERM=dumb exec marginscope");
    assert_eq!(terminal.exit_code(), 2);
    assert!(terminal.screen().replace('\n', "").contains("marginscope train") && !terminal.bytes.contains(&0x1b));
}

#[test]
fn a_terminal_with_no_size_is_taken_to_be_80_by_24() {
    let mut terminal =
        Terminal::sized(&Folder::new(), "exec marginscope", PtySize { rows: 0, cols: 0, ..PtySize::default() });
    terminal.shows("paused · step 0").shows("Settings").press("n").shows("step 1");
}
