//! Motifs and the letters' effects in the workbench.

use insta::assert_snapshot;

use super::Harness;

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (160, 48);
const GKM: &str = "kernel=gkm length=7 informative=5 sample=120";

/// The score in the title of the pane of letters, after any change.
fn score(harness: &Harness) -> f64 {
    let screen = harness.screen();
    let title = screen.lines().find(|line| line.contains("  score ")).unwrap();
    title.split_whitespace().rev().nth(1).unwrap().parse().unwrap()
}

#[test]
fn screens() {
    assert_snapshot!(
        "motifs",
        Harness::open("motif", "model=logistic length=6 l2=1 sample=120", SMALL).press("fM↓").screen()
    );
}

#[test]
fn a_changed_letter_moves_the_score_and_escape_puts_it_back() {
    for size in [SMALL, LARGE] {
        let mut harness = Harness::open("motif", GKM, size);
        let objective = harness.press("fM").shows("Motifs of").shows("Training").objective();
        let original = score(&harness);
        let changed = score(harness.press("↓").shows("(was ").shows(" → "));
        assert!((changed - original).abs() > 0.01);
        assert_eq!(score(harness.press("\x1b")), original);
        harness.press(":mutate 3 g\n").shows("G at 3").press(":mutate 0 G\n").shows("give a position from 1");
        assert_eq!(harness.objective(), objective);
    }
}

#[test]
fn a_held_out_row_is_opened_from_its_cell_with_its_own_score() {
    let mut harness = Harness::open("motif", &format!("{GKM} holdout=0.4"), SMALL);
    harness.press("f6");
    let is_filled = |screen: &String| screen.contains("held out, ") && !screen.contains("There are none");
    let listed = ["\n", "\n↓\n", "\n↓\n", "\n↑↑↑\n"]
        .into_iter()
        .map(|keys| harness.press(keys).screen())
        .find(is_filled)
        .unwrap();

    let score = score(harness.press("M").shows("Held-out"));
    assert!(listed.contains(&format!("{score:.3}")), "{score} in {listed}");
}

#[test]
fn the_page_turns_where_words_are_too_long_for_logos() {
    let mut harness = Harness::open("motif", "kernel=gkm length=13 sample=40", SMALL);
    harness.press("fM").shows("s weights").press("s").shows("s logos");
}

#[test]
fn a_table_has_no_letters() {
    Harness::open("penguins", "", SMALL).press("M").shows("this data has none");
}

#[test]
fn a_long_sequence_s_letters_are_exported_whole() {
    let letter = |row: usize, place: usize| char::from(b"ACGT"[(place * place / (row + 3) + row) % 4]);
    let line = |row| format!("{},{}\n", (0..1500).map(|place| letter(row, place)).collect::<String>(), row % 2);
    let data = format!("sequence,label\n{}", (0..8).map(line).collect::<String>());
    let table = Harness::open(&data, "kernel=spectrum length=3", SMALL).exported("f:mutate 1 A\n");
    assert!(table.starts_with("row,position,"), "{table}");
    assert_eq!(table.lines().count(), 1 + 3 * 1500);
}
