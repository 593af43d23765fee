//! Coefficients, importance, paths, thresholds and suspect labels in the workbench.

use insta::assert_snapshot;

use super::Harness;
use crate::numeric::Threads;
use crate::testing::assert_close;

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (160, 48);

/// Sixty rows whose class follows a region's code, which is no quantity, and a little of `age`.
fn regions() -> String {
    let line = |row: usize| {
        let region = 10 + 10 * (row % 5);
        let leaves = region.is_multiple_of(20) != row.is_multiple_of(7);
        format!("{region},{},{}\n", 20 + row * 13 % 41 + 3 * usize::from(leaves), if leaves { "yes" } else { "no" })
    };
    format!("region,age,churn\n{}", (0..60).map(line).collect::<String>())
}

#[test]
fn screens() {
    let mut harness = Harness::open(&regions(), "categorical=region", SMALL);
    assert_snapshot!("forest", harness.press("f5↓").screen());
    assert_snapshot!("importance", harness.press(":importance\n").screen());
    assert_snapshot!("reliability", harness.press("R").screen());
    assert_snapshot!("suspects", harness.press("At").screen());
    assert_snapshot!("path", harness.press("ufT").screen());
}

#[test]
fn a_column_of_codes_is_named_and_a_key_makes_it_categories() {
    let mut harness = Harness::open(&regions(), "", LARGE);
    let as_a_number = harness.press("fd").shows("may be codes").press("\x1b").objective();
    let as_categories = harness.press("4Cf5").shows("region=20").objective();
    assert!(as_categories < 0.7 * as_a_number);
    assert_close(harness.press("uf").objective(), as_a_number, 1e-9);
}

#[test]
fn the_threshold_on_the_screen_is_the_model_s() {
    let mut harness = Harness::open(&regions(), "categorical=region", SMALL);
    harness.press("f6←←").shows("positive at f ≥ -0.");
    let threshold = harness.app.step_view().unwrap().fit(&Threads::ONE).0.threshold();
    assert!(threshold < 0.0);
    harness.shows(&format!("{threshold:.3}"));
    harness.press(":set threshold p=0.2\n").shows("p ≥ 0.20");
    assert_close(harness.app.step_view().unwrap().fit(&Threads::ONE).0.threshold(), 0.25f64.ln(), 1e-12);
}

#[test]
fn long_class_names_that_begin_alike_are_told_apart() {
    let data = regions().replace(",yes", ",customer account closed").replace(",no", ",customer account open");
    for size in [SMALL, LARGE] {
        let mut harness = Harness::open(&data, "categorical=region", size);
        for keys in ["f", "2", "A", "A6"] {
            let screen = harness.press(keys).screen();
            assert!(screen.contains("closed") && screen.contains("open"), "{screen}");
        }
    }
}

#[test]
fn folds_are_not_passed_off_as_of_an_early_step() {
    let mut harness = Harness::open(&regions(), "", LARGE);
    harness.press("n6").shows("Training is at this step").press("f").shows("Training flatters");
}

#[test]
fn a_point_of_a_path_is_adopted() {
    let mut harness = Harness::open("breast-cancer", "l1=1", SMALL);
    harness.press("fT→→→").shows("Weights along l1").press("\nf");
    let l1 = harness.app.prepared().unwrap().settings().get("l1").unwrap().to_owned();
    assert_ne!(l1, "1");
    let straight = Harness::open("breast-cancer", &format!("l1={l1}"), SMALL).press("f").objective();
    assert_close(harness.objective(), straight, 1e-6);
}

#[test]
fn a_small_path_names_each_coloured_weight_and_closes_on_the_views_number() {
    let mut harness = Harness::open("breast-cancer", "l1=1", SMALL);
    let screen = harness.press("fT").screen();
    assert!((1..=6).all(|number| screen.contains(&format!("{number}\u{a0}"))), "{screen}");
    assert!(!harness.press("7").screen().contains("Weights along"));
}

#[test]
fn suspects_are_relabelled_and_removed_and_each_edit_is_listed_and_undone() {
    for size in [SMALL, LARGE] {
        let mut harness = Harness::open(&regions(), "categorical=region l2=1", size);
        let unedited = harness.press("f").objective();
        harness.press("At↓x").shows("1 row relabelled").shows("1 row removed");
        assert_eq!(harness.app.prepared().unwrap().problem.train.len(), 59);
        assert!(harness.press("f").objective() < unedited - 2.0);
        assert_close(harness.press("uuf").shows("None yet").objective(), unedited, 1e-6);
    }
}

#[test]
fn one_edit_is_taken_back_in_the_list_of_edits() {
    let mut harness = Harness::open(&regions(), "categorical=region l2=1", SMALL);
    harness.press("fAxt:edits\n").shows("x take back").shows("1 row relabelled, 1 row removed");
    let first = harness.app.prepared().unwrap().corrections().by_row.pop_first().unwrap().0;
    let left = harness.press("x").app.prepared().unwrap().corrections().by_row;
    assert!(left.len() == 1 && !left.contains_key(&first));
}

#[test]
fn a_side_of_several_labels_asks_which() {
    let mut harness = Harness::open("iris", "classes=all positive=versicolor l2=1", SMALL);
    harness.press("fA");
    let asked = (0..6).any(|_| harness.press("t").screen().contains("which class?"));
    assert!(asked);
    harness.shows("setosa").shows("virginica");
}

#[test]
fn reading_again_keeps_the_references_that_it_can_and_says_if_edits_are_lost() {
    let mut harness = Harness::open(&regions(), "categorical=region reference=region=40", LARGE);
    harness.press(":set ignore age\nf5").shows("measured from region=40");
    harness.press("2x:set keep-case true\n").shows("without your edits");
    harness.press(":unset categorical\nf5").shows("(intercept)");
    assert_eq!(harness.app.prepared().unwrap().settings().get("reference"), None);
}

#[test]
fn the_views_number_leaves_the_suspects_only_from_within() {
    let mut harness = Harness::open(&regions(), "categorical=region l2=1", SMALL);
    harness.press("fA62").shows("Suspect labels");
    assert!(!harness.press("2").screen().contains("Suspect labels"));
}

#[test]
fn a_warning_that_has_been_read_folds_to_a_line_and_keeps_its_remedy() {
    let banner = |harness: &Harness| {
        let screen = harness.screen();
        let from_banner = screen.lines().skip_while(|line| !line.starts_with(" ! "));
        from_banner.take_while(|line| !line.contains("· step")).map(String::from).collect::<Vec<_>>()
    };
    let mut harness = Harness::open("blobs", "model=logistic", SMALL);
    assert!(banner(harness.press("f")).len() > 1);
    let folded = banner(harness.press("dd"));
    assert!(folded.len() == 1 && folded[0].contains("…  a "), "{folded:?}");
}
