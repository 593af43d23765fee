//! The workbench of the real program, at 80×24.

use std::time::Duration;

use rustix::process::Signal;

use crate::folder::{Folder, PROJECT};
use crate::terminal::Terminal;

/// A run that goes on for as long as it is let.
pub const ENDLESS: &str =
    "marginscope breast-cancer --kernel linear -C 1e5 --scale none --leaps false --max-steps 1e12";

fn four_digits(value: &serde_json::Value) -> String {
    let value = value.as_f64().unwrap();
    format!("{value:.*}", (3.0 - value.log10().floor()) as usize)
}

#[test]
fn the_three_uses_give_the_figures_of_train() {
    let folder = Folder::new();
    let train = |words: &str| folder.run(&format!("train penguins --json {words}")).json();
    let mut terminal = Terminal::start(&folder, "exec marginscope");
    terminal.shows("paused · step 0").shows("Dataset").shows("Settings").shows("220 rows");

    let early = train("--max-steps 3");
    terminal.press("nnn").shows("paused · step 3").shows(&format!("NLL ─+ {} ", four_digits(&early["nll"])));
    terminal.shows(&format!("Gradient norm.* {} ", four_digits(&early["gradient_norm"])));
    terminal.press("e").shows("y = −1").shows("difference").shows("paused · step 3");
    terminal.press("f").shows("converged").shows(&format!("NLL ─+ {} ", four_digits(&train("")["nll"])));

    let svm = train("--model svm");
    terminal
        .press("m")
        .shows("paused · step 0")
        .press(" ")
        .shows("running")
        .press("f")
        .shows(&format!("converged · step {} ", svm["steps"]));
    terminal.shows(&format!("Dual objective ─+ {} ", four_digits(&svm["objective"])));
    terminal
        .press("2")
        .shows(&format!("{} free, {} bounded", svm["support_vectors"]["free"], svm["support_vectors"]["bounded"]));
    terminal.press("j").shows("2 of 220").shows(r"\[[■□]\]");

    assert_eq!(terminal.press("q").exit_code(), 0);
    terminal.assert_restored();
    assert!(
        terminal.screen().contains("marginscope train penguins --model svm --encoding pm1"),
        "{}",
        terminal.screen()
    );
}

#[test]
fn keys_that_arrive_together_act_one_after_another() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "exec marginscope");
    assert_eq!(terminal.shows("step 0").press("nnq").exit_code(), 0);
    let mut terminal = Terminal::start(&folder, "exec marginscope resume");
    assert_eq!(terminal.shows("paused · step 2 ").press(":open iris\rf:model m.json\rq").exit_code(), 0);
    folder.run("train iris --out straight.json");
    let scores = |model: &str| folder.run(&format!("predict {model} iris")).column("score");
    assert_eq!(scores("m.json"), scores("straight.json"));
}

#[test]
fn keys_that_arrive_together_wait_for_side_jobs() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "exec marginscope blobs --model logistic --l2 1");
    assert_eq!(terminal.shows("step 0").press("f2xxx:set threshold p=0.2\rq").exit_code(), 0);
    Terminal::start(&folder, "exec marginscope resume").shows("of 117").press(":command\r").shows("p=0.2");
}

#[test]
fn an_export_says_when_its_view_is_not_whole() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, &format!("exec {ENDLESS}"));
    terminal.shows("step 0").press("6:export e.csv\r").shows("still being worked out");
}

#[test]
fn an_idle_workbench_writes_nothing() {
    let mut terminal = Terminal::start(&Folder::new(), "exec marginscope");
    terminal.shows("paused · step 0").press("~");
    assert!(!terminal.receive(Duration::from_millis(400)));
}

#[test]
fn the_background_is_asked_for_without_waiting_and_tints_the_boundary_once_it_is_known() {
    let mut terminal = Terminal::start(&Folder::new(), "COLORTERM=truecolor exec marginscope");
    terminal.shows("paused · step 0").press("nnv").shows("(?s)Boundary.*step 2");
    assert_eq!([terminal.count("\x1b]11;?"), terminal.count("48;2;")], [1, 0]);
    terminal.press("\x1b]11;rgb:fdfd/f6f6/e3e3\x1b\\").wait_until("tints", |terminal| terminal.count("48;2;2") > 20);
    // The answer has the keys r, b, f and e in it.
    terminal.shows("paused · step 2").shows("y =  0");
}

#[test]
fn bad_input_appears_on_screen_and_the_run_is_kept() {
    let folder = Folder::new();
    folder.write("broken.csv", "a,b,y\n1,2,p\n3,q\n4,5,p\n");
    let mut terminal = Terminal::start(&folder, "exec marginscope missing.csv");
    terminal.shows("no such file").press("oiris\r").shows("step 0").press("n").shows("step 1");
    terminal.press(":open broken.csv\r").shows("broken.csv, line 3").press("n").shows("paused · step 2").shows("iris");
}

#[test]
fn resume_comes_back_to_the_step_and_ends_at_the_same_numbers() {
    let folder = Folder::new();
    let mut first = Terminal::start(&folder, "exec marginscope moons");
    first
        .shows("step 0")
        .press("NN2")
        .shows("step 20")
        .shows("1 of 120")
        .press("x")
        .shows("of 119")
        .press("1N")
        .shows("paused · step 30");
    assert_eq!(first.signal(Signal::TERM).exit_code(), 143);
    first.assert_restored();

    let ending = |terminal: &mut Terminal| {
        terminal.press("f").shows("converged").press("q").exit_code();
        terminal.screen().lines().find(|line| line.contains("converged at")).unwrap().to_owned()
    };
    let resumed = ending(
        Terminal::start(&folder, "exec marginscope resume")
            .shows("paused · step 30")
            .shows("119 rows")
            .press("BB")
            .shows("step 10"),
    );
    let mut straight = Terminal::start(&folder, "exec marginscope moons");
    assert_eq!(
        resumed,
        ending(straight.shows("step 0").press("NN2").shows("step 20").shows("1 of 120").press("x").shows("of 119"))
    );
}

#[test]
fn a_hang_up_saves_whether_or_not_its_signal_comes() {
    for script in [format!("exec {ENDLESS}"), format!("trap '' HUP; {ENDLESS}; exit $?")] {
        let folder = Folder::new();
        let mut terminal = Terminal::start(&folder, &script);
        assert_eq!(terminal.shows("step 0").press("f").shows(r"running · step \d{4}").hang_up().exit_code(), 129);
        Terminal::start(&folder, "exec marginscope resume").shows(r"paused · step \d{4}");
    }
}

#[test]
fn ctrl_z_gives_the_terminal_to_the_shell_and_fg_repaints() {
    let mut terminal = Terminal::start(&Folder::new(), "set -m; marginscope; echo suspended; read line; fg");
    terminal.shows("step 0").press("n").shows("step 1").press("\x1a").shows("suspended").assert_restored();
    terminal.press("\r").shows("paused · step 1").shows("Dataset").press("n").shows("step 2");
    assert_eq!(terminal.press("\x03").exit_code(), 130);
}

#[cfg(debug_assertions)]
#[test]
fn a_panic_on_the_worker_restores_the_terminal_and_saves() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "MARGINSCOPE_FAULT=1 exec marginscope");
    assert_eq!(terminal.shows("step 0").press("N").shows("step 10").press("f").exit_code(), 101);
    terminal.assert_restored();
    assert!(terminal.screen().contains("injected fault"));
    Terminal::start(&folder, "exec marginscope resume").shows("paused · step 10");
}

#[test]
fn piped_data_is_opened_and_saved() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "cat \"$DATASETS/sonar.csv\" | marginscope - --l2 1");
    assert_eq!(
        terminal
            .shows("208 rows")
            .press("nn")
            .shows("step 2")
            .press(":save mine\r")
            .shows("Saved")
            .press("q")
            .exit_code(),
        0
    );
    Terminal::start(&folder, "exec marginscope resume mine").shows("208 rows").shows("paused · step 2");
}

#[test]
fn no_color_and_a_c_locale_are_respected() {
    let folder = Folder::new();
    let mut plain = Terminal::start(&folder, "NO_COLOR=1 exec marginscope");
    plain.shows("step 0").press("fv").shows("converged").shows("Boundary");
    let cells = || {
        (0..24)
            .flat_map(|row| (0..80).map(move |column| (row, column)))
            .map(|(row, column)| plain.emulator.screen().cell(row, column).unwrap())
    };
    assert!(
        cells().all(|cell| [cell.fgcolor(), cell.bgcolor()] == [vt100::Color::Default; 2])
            && cells().any(vt100::Cell::inverse)
    );

    let mut ascii = Terminal::start(&folder, "LC_ALL=C exec marginscope");
    ascii
        .shows("paused - step 0")
        .press("f3")
        .shows("Why they agree")
        .press("mf")
        .shows("Lagrangian")
        .press("q")
        .exit_code();
    assert!(ascii.bytes.is_ascii());
}

#[test]
fn a_preference_is_kept_for_next_time() {
    let folder = Folder::new();
    let has_mouse = |terminal: &Terminal| {
        terminal.emulator.screen().mouse_protocol_mode() == vt100::MouseProtocolMode::PressRelease
    };
    let mut terminal = Terminal::start(&folder, "exec marginscope");
    terminal.shows("step 0").wait_until("mouse", has_mouse).press("\x1b[<0;14;1M").shows("Rows by loss");
    terminal
        .press(":set mouse off\r")
        .wait_until("release of the mouse", |terminal| !has_mouse(terminal))
        .press("q")
        .exit_code();
    assert!(!has_mouse(Terminal::start(&folder, "exec marginscope").shows("step 0")));
}

fn resumed(fixture: &str) -> Terminal {
    Terminal::start(&Folder::new(), &format!("exec marginscope resume '{PROJECT}/tests/fixtures/{fixture}'"))
}

#[test]
fn a_workbench_of_each_format_version_opens_whole() {
    let mut terminal = resumed("v1.workbench");
    terminal.shows("paused · step 25").shows("119 rows").shows("break step = 99").shows("pinned");
    terminal.press(":goto 5\r").shows("step 5 ").shows("120 rows").press("m").shows("NLL").shows("paused · step 2 ");

    resumed("v3.workbench").shows("converged · step 3767").shows("▲ leap").press("b").shows("paused · step 3766");

    let mut terminal = resumed("v4.workbench");
    terminal.shows("separable · step 12").shows("pinned: optimizer gd").press("Bn").shows("separable · step 3 ");
    terminal.press(":picture landscape\r").shows("pinned:.optimizer.gd");

    let mut terminal = resumed("v5.workbench");
    terminal.shows("paused · step 25 ").shows("pair east vs west").press("b").shows("step 24 ");
    terminal.press("V").shows("119 rows").shows("3 of 3 fitted").press("b").shows("2 of 3 fitted");

    let mut terminal = resumed("v6.workbench");
    terminal.shows("converged").press("6").shows("p ≥ 0.20").press("A").shows("1 row removed");
    terminal.press(":command\r").shows("--l1 2").shows("--categorical");

    resumed("v7.workbench")
        .shows("paused · step 30 ")
        .shows("gkm")
        .press("b")
        .shows("step 29 ")
        .press("fM")
        .shows("Motifs of");

    resumed("v8.workbench")
        .shows("converged · step 3 ")
        .shows("24 rows")
        .press("b")
        .shows("step 2 ")
        .press(":command\r")
        .shows("--sheet Data");

    // These two are of one table, with a gap in its row numbers and a full stop for a missing number.
    let mut terminal = resumed("v1-stops.workbench");
    terminal.shows("max-steps · step 2 ").shows("5 features").press("b").shows("step 1 ").press("d").shows("earlier");
    resumed("v2-stops.workbench").shows("max-steps · step 2 ").shows("2 features").press("a").shows("converged");
}

#[test]
fn undoing_an_open_spoils_no_save() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "exec marginscope sonar");
    terminal.shows("step 0").press("n").shows("step 1").press(":open moons\r").shows("120 rows");
    terminal.press("nn").shows("step 2").press(":save\r").shows("Saved").press("n").shows("step 3");
    assert_eq!(terminal.press("u").shows("208 rows").press("q").exit_code(), 0);

    let mut saves: Vec<_> =
        std::fs::read_dir(folder.path("marginscope")).unwrap().map(|save| save.unwrap().path()).collect();
    saves.sort();
    let resume = |words: String| Terminal::start(&folder, &format!("exec marginscope resume {words}"));
    resume(saves[1].display().to_string()).shows("120 rows").shows("step 3");
    resume(saves[0].display().to_string()).shows("208 rows").shows("step 1");
}

#[test]
fn a_scheduler_s_signal_saves_and_a_size_limit_is_only_an_error() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "exec marginscope");
    terminal.shows("step 0").press("N").shows("step 10").signal(Signal::USR1).exit_code();
    terminal.assert_restored();

    let mut terminal = Terminal::start(&folder, "ulimit -f 1; exec marginscope resume");
    terminal.shows("step 10").press(":save big\r").shows("file too large").press("q").exit_code();
    terminal.assert_restored();
    assert!(terminal.screen().contains("not saved") && !folder.path("big").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn side_jobs_end_when_nobody_waits_for_them() {
    let jobs = |terminal: &Terminal| {
        let threads = std::fs::read_dir(format!("/proc/{}/task", terminal.process().as_raw_nonzero())).unwrap();
        let name = |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("comm")).unwrap_or_default();
        threads.flatten().map(name).filter(|name| name == "job\n").count()
    };
    let polled = |terminal: &mut Terminal, what: &str, holds: fn(usize) -> bool| {
        let mut tries = 0..1000;
        while !holds(jobs(terminal)) {
            assert!(tries.next().is_some(), "never {what}");
            terminal.receive(Duration::from_millis(10));
        }
    };
    // The folds of this fit never end, and nor do the cells of its grid.
    let mut terminal = Terminal::start(&Folder::new(), &format!("exec {ENDLESS}"));
    terminal.shows("step 0");
    for (view, title, leave, next) in [("6", "ROC", "1", "Settings"), ("7", "auroc", ":open blobs\r", "120 rows")] {
        polled(terminal.press(view).shows(&format!("(?i){title}")), "busy", |jobs| jobs > 0);
        polled(terminal.press(leave).shows(next), "idle", |jobs| jobs == 0);
    }
}

#[test]
fn quitting_waits_for_a_model_being_saved_and_earlier_data_keeps_its_save() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "exec marginscope sonar");
    terminal.shows("step 0").press("n").shows("step 1").press(":open splice\r").shows("3,186");
    terminal.press(":set probability true\rf").shows("converged");
    assert_eq!(terminal.press(":model m.json\rq").exit_code(), 0);
    assert_eq!(folder.run("predict m.json splice").rows()[0].last().unwrap(), "probability");
    assert_eq!(std::fs::read_dir(folder.path("marginscope")).unwrap().count(), 2);
}
