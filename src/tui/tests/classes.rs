//! Many classes in the workbench.

use insta::assert_snapshot;

use super::Harness;
use crate::testing::assert_close;

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (160, 48);

#[test]
fn screens() {
    let mut harness = Harness::open("digits", "model=svm sample=300", SMALL);
    assert_snapshot!("pairs", harness.press("NNnn").screen());
    assert_snapshot!("confusion", harness.press("f6").screen());
    let mut harness = Harness::open("trio", "model=logistic optimizer=gd", SMALL);
    assert_snapshot!("regions", harness.press("nnnv").screen());
    assert_snapshot!("weights", harness.press("5").screen());
}

#[test]
fn the_most_confused_pair_is_named_and_leads_to_its_support_vectors() {
    for size in [SMALL, LARGE] {
        let mut harness = Harness::open("iris", "classes=all kernel=rbf", size);
        harness.press("f6").shows("Most confused: versicolor and virginica");
        harness.press("V").shows("versicolor").shows("converged").shows("V leaves");
        let problem = &harness.app.prepared().unwrap().problem;
        assert_eq!(
            (problem.classes.names(), problem.train.len()),
            (&["versicolor", "virginica"].map(String::from)[..], 100)
        );
        harness.press("V").shows("Most confused");
    }
}

#[test]
fn outside_a_pair_a_step_is_a_pair_and_inside_it_is_smo_s() {
    let mut harness = Harness::open("trio", "model=svm", SMALL);
    let first = harness.press("n").shows("1 of 3 fitted").objective();
    harness.press("n").shows("2 of 3 fitted").press("b").shows("1 of 3 fitted");
    assert_close(harness.press("\n").objective(), first, 1e-12);
    let steps = harness.app.step_view().unwrap().step;
    assert!(harness.press("b").shows(&format!("paused · step {}", steps - 1)).objective() < first);
    assert_eq!(harness.press("\x1b").shows("1 of 3 fitted").objective(), first);
}

#[test]
fn an_edit_inside_a_pair_holds_for_all_and_can_be_undone() {
    let mut harness = Harness::open("trio", "model=svm tol=1e-8", SMALL);
    let whole = harness.press("f").objective();
    let rows = harness.app.prepared().unwrap().problem.train.len();
    harness.press("\n2x").shows("Removed row").press("Vf");
    assert_eq!(harness.app.prepared().unwrap().problem.train.len(), rows - 1);
    assert!(harness.objective() < whole - 0.1);
    assert_close(harness.press("uf").objective(), whole, 1e-7);
}

#[test]
fn rows_are_listed_by_influence_and_long_names_keep_what_differs() {
    let line = |row: usize| {
        format!("{}.5,Iris of the kind {} in the sample\n", row % 3 * 2 + row % 4, ["one", "two", "three"][row % 3])
    };
    let mut harness = Harness::open(&format!("x,label\n{}", (0..30).map(line).collect::<String>()), "C=1", SMALL);
    harness.press("f").shows("three vs two").press("2").shows("α▼").press("mf").shows("loss▼");
}

#[test]
fn a_row_is_given_the_class_that_is_picked() {
    let mut harness = Harness::open("iris", "classes=all l2=1", SMALL);
    harness.press("f2tseto\n");
    assert_eq!(harness.app.prepared().unwrap().problem.train.counts()[0], 51);
    assert_eq!(harness.press("u").app.prepared().unwrap().problem.train.counts(), [50; 3]);
}

#[test]
fn a_cell_of_the_matrix_lists_its_rows_and_tune_fills_its_grid() {
    let mut harness = Harness::open("iris", "classes=all l2=1", SMALL);
    harness.press("f6\n").shows(" predicted v").shows("petal").press("\x1b7").shows("* best");
    harness.press("3").shows("softmax").shows("σ(");
}

#[test]
fn all_of_a_class_s_weights_are_exported() {
    let table = Harness::open("digits", "model=logistic kernel=poly degree=2 l2=1 sample=60", SMALL).exported("f5");
    assert!(table.starts_with("feature,weight,class") && table.lines().count() > 1000, "{table}");
}

#[test]
fn long_class_names_are_cut_to_say_what_their_glyphs_stand_for() {
    let names = ["Barolo from the northern hills", "Barolo from the southern hills", "Grignolino"];
    let rows: String = (0..30).map(|row| format!("{},{},{}\n", row % 7, row % 5, names[row % 3])).collect();
    Harness::open(&format!("x,y,label\n{rows}"), "", SMALL).shows("G\u{a0}Grignolino");
}
