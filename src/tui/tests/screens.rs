//! Snapshots of each view. Steps are few, so that no figure depends on a machine's rounding.

use insta::assert_snapshot;

use super::Harness;

const SMALL: (u16, u16) = (80, 24);

#[test]
fn logistic_regression() {
    let mut harness = Harness::open("penguins", "", SMALL);
    assert_snapshot!("opening", harness.screen());
    assert_snapshot!("boundary", harness.press("nnnv").screen());
    assert_snapshot!("data", harness.press("4").screen());
    assert_snapshot!("coefficients", harness.press("5").screen());
    assert_snapshot!("weights", harness.press("s").screen());
    assert_snapshot!("evaluate", harness.press(":set holdout 0.3\nn6").screen());
    assert_snapshot!("help", harness.press("?").screen());
}

#[test]
fn svm() {
    assert_snapshot!(
        "train_large",
        Harness::open("penguins", "model=svm kernel=linear", (160, 48)).press("nnn").screen()
    );
    assert_snapshot!("vectors", Harness::open("blobs", "C=0.01", SMALL).press("nn2↓").screen());
    assert_snapshot!("warning", Harness::open("breast-cancer", "kernel=linear scale=none", SMALL).screen());
}

#[test]
fn sequences() {
    assert_snapshot!(
        "positions",
        Harness::open("splice", "model=logistic optimizer=gd sample=300", SMALL).press("n5").screen()
    );
}

#[test]
fn ascii() {
    assert_snapshot!("ascii", Harness::open("penguins", "", SMALL).press(":set plots ascii\nnnnv").screen());
}

#[test]
fn mathematics() {
    let mut harness = Harness::open("penguins", "", SMALL);
    assert_snapshot!("landscape", harness.press("N:picture landscape\n").screen());
    assert_snapshot!("loss", harness.press("g").screen());
    let mut harness = Harness::open("rings", "kernel=poly degree=2", SMALL);
    assert_snapshot!("pair", harness.press("nnn:picture pair\n").screen());
    assert_snapshot!("features", harness.press("N:picture features\n").screen());
}
