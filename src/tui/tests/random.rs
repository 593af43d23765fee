//! Seeded runs of random keys, clicks and commands on every kind of data, each ending in quit and resume.

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::sample::select;

use super::{Attempt, Harness, Marks, Message};
use crate::run::Saved;
use crate::testing::cases;

const AWKWARD: &str =
    "名前,\u{1b}[2Jx,größe\u{9b},label\n甲\u{7},1,2,陽性\u{1b}\n乙,2,1,陰性\n丙,3,5,陽性\u{1b}\n丁,1,1,陰性\n";

/// Data as [`Harness::open`] takes it, and its settings.
const DATA: &[(&str, &str)] = &[
    ("moons", ""),
    ("overlap", "holdout=0.2"),
    ("iris", "sample=40 l1=1"),
    ("penguins", "sample=60 model=svm probability=true"),
    ("motif", "sample=30"),
    ("motif", "sample=30 kernel=gkm length=6"),
    ("promoters", "kernel=weighted-degree sample=20"),
    ("trio", "sample=30"),
    ("trio", "sample=30 model=svm"),
    ("digits", "sample=60 kernel=linear"),
    ("splice", "classes=all sample=30"),
    ("x,n,label\n1,2,a\n2,0.5,b\n3,1,c\n4,3,a\n5,0,b\n", "weight=n"),
    (AWKWARD, ""),
    ("1 1:1\n0 2:1 7:3\n1 1:2 7:1\n0 2:2\n", "model=svm"),
    ("1 0:1 1:2 2:1 3:0\n0 0:2 1:1 2:2 3:1\n1 0:3 1:0 2:1 3:2\n", ""),
    ("tests/fixtures/typed/zstd.parquet", "l2=1"),
    ("tests/fixtures/typed/table.xlsx", "sheet=Data model=svm"),
    ("tests/fixtures/typed/xy.npz", "weight=w"),
    ("tests/fuzz/inputs/arff/sparse", ""),
];

const KEYS: &str = "1 2 3 4 5 6 7 n N b B f f r e m c p z v g g g D w X Y G s S x t i I a u u d A C M R T L P V V ? / \
                    \t \t \n \n \x1b \x1b ← → → ↑ ↓ ↓ ↓↓↓→";

/// `@` stands for a scratch folder.
const COMMANDS: &str = "set C 100|set l1 0.5|set l2 1|unset l1|set kernel poly|set kernel linear|set kernel rbf|\
    set kernel mismatch|set optimizer lbfgs|set optimizer gd|set optimizer cd|set holdout 0.3|set scale none|\
    set class-weight balanced|set threshold p=0.3|set threshold recall=0.8|unset threshold|set probability|\
    set classes all|set ignore 2|set seed 5|set missing drop|set no-intercept|set revcomp|set\u{a0}|goto 3|goto end|\
    break step = 4|break row 2 changes|break clear|picture landscape|picture pair|picture features|picture kkt|\
    derive bias|explain gap|pair|motifs|mutate 3 A|coefficients|importance|path|edits|edits @/table.csv|\
    save @/save|model @/model.json|export @/table.csv|export @/plot.svg|export @/m.libsvm|report @/page.html|command";

#[derive(Debug, Clone)]
enum Input {
    Keys(&'static str),
    Command(&'static str),
    Mouse(MouseEventKind, u16, u16),
    Resize(u16, u16),
}

fn inputs() -> impl Strategy<Value = Vec<Input>> {
    let buttons = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];
    let clicks = buttons.into_iter().flat_map(|button| [MouseEventKind::Down(button), MouseEventKind::Up(button)]);
    let clicks: Vec<_> = clicks.chain([MouseEventKind::ScrollDown]).collect();
    let input = prop_oneof![
        20 => select(KEYS.split(' ').collect::<Vec<_>>()).prop_map(Input::Keys),
        5 => select(COMMANDS.split('|').collect::<Vec<_>>()).prop_map(Input::Command),
        4 => (select(clicks), 0..130u16, 0..40u16).prop_map(|(kind, x, y)| Input::Mouse(kind, x, y)),
        2 => (0..170u16, 0..50u16).prop_map(|(width, height)| Input::Resize(width, height)),
        1 => (0..14u16, 0..9u16).prop_map(|(width, height)| Input::Resize(width, height)),
    ];
    prop::collection::vec(input, 60)
}

/// What a resumed workbench must have as the one that was quit did.
fn work(harness: &Harness) -> impl std::fmt::Debug {
    let step_view = harness.app.step_view().unwrap();
    let snapshot = harness.app.snapshot.as_ref().unwrap();
    let place = (step_view.step, snapshot.front.head, harness.app.view as u8);
    (place, format!("{:.9e}", harness.objective()), step_view.prepared.setup.clone(), snapshot.breakpoints.clone())
}

proptest! {
    #![proptest_config(cases(130))]

    #[test]
    fn nothing_panics_or_draws_a_control_and_all_is_resumed(
        (data, words) in select(DATA),
        inputs in inputs(),
        is_ascii: bool,
    ) {
        let folder = tempfile::tempdir().unwrap();
        let mut harness = Harness::open(data, &format!("{words} max-steps=300"), (130, 40));
        harness.press(if is_ascii { ":set plots ascii\n" } else { "" });
        for input in inputs {
            match input {
                Input::Keys(keys) => _ = harness.press(keys),
                Input::Command(line) => {
                    let escape = if harness.app.dialog.is_some() { "\x1b" } else { "" };
                    harness.press(&format!("{escape}:{}\n", line.replace('@', folder.path().to_str().unwrap())));
                }
                Input::Mouse(kind, column, row) => {
                    harness.send(Message::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }));
                }
                Input::Resize(width, height) => harness.send(Message::Resize(width, height)),
            }
            let screen = harness.screen();
            let allows = |sign: char| sign.is_ascii() || harness.app.theme().marks != Marks::Ascii;
            prop_assert!(screen.chars().all(|sign| (sign == '\n' || !sign.is_control()) && allows(sign)), "{screen}");
        }

        let file = folder.path().join("quit");
        harness.app.saved().unwrap().write(&file).unwrap();
        let resumed = Harness::of(Attempt::resume(Saved::read(&file).unwrap()), (80, 24));
        prop_assert!(resumed.app.snapshot.is_some(), "{}", resumed.screen());
        prop_assert_eq!(format!("{:?}", work(&resumed)), format!("{:?}", work(&harness)));
    }
}
