//! The derivations, the pictures and the glossary, as they are reached by keys.

use super::Harness;
use crate::analysis::glossary::{self, Context};
use crate::analysis::{Chain, PictureKind};
use crate::solver::Status;
use crate::tui::layout::Layout;

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (160, 48);

#[test]
fn a_derivation_follows_the_step_and_the_encoding_and_keeps_its_line() {
    let mut harness = Harness::open("penguins", "", SMALL);
    harness.press(":derive\n").shows("Derivation").shows("σ(z) = 1/(1 + exp(−z))").shows("152.49238");
    let nll = crate::text::significant(harness.press("nn").objective(), 8);
    assert_eq!(harness.screen().matches(&nll).count(), 4);
    harness.press("↓↓↓↓↓↓↓").shows("A number is its own trace").shows("Xᵀ(σ(z) − y)");
    harness.press("e").shows("A number is its own trace").shows("Xᵀ(−y ⊙ σ(−y ⊙ z))").shows(&nll);
    harness.press("bb").shows("152.49238").press("Xdepth\n").shows("slope along bill_depth_mm");
    harness.press(":derive bias\n").shows("slope along (bias)").press(":derive bil_depth_mm\n").shows("Did you mean");
    harness.press("m").shows("Σ μᵢξᵢ").press("D").shows("Primal and dual").press("D\x1b").shows("Primal and dual");
}

#[test]
fn the_formulas_have_the_penalty_the_weights_and_the_slack_that_are_in_force() {
    let mut harness = Harness::open("penguins", "l2=1 class-weight=balanced", SMALL);
    harness.press("3").shows("∇w = Xᵀ(c ⊙ (σ(z) − y)) + λw").shows("σ(z) = 1/(1 + exp(−z))");
    harness.press("m").shows("− Σ μᵢξᵢ".replace(' ', "\u{a0}").as_str()).press(":set C inf\n");
    assert!(!harness.screen().contains('μ'));
}

#[test]
fn a_large_formula_view_shows_the_picture_of_the_selected_line() {
    let mut harness = Harness::open("penguins", "", LARGE);
    harness
        .press("nnn3")
        .shows("╭ Loss")
        .press("↓↓↓↓")
        .shows("╭ Landscape")
        .press("g")
        .shows("╭ Loss")
        .press("↓")
        .shows("╭ Landscape");
    harness.press("mnn").shows("╭ Feature space").press("↓↓↓↓").shows("╭ KKT").press("↓↓").shows("╭ Pair");
    harness.press("1").shows("╭ Boundary");
}

#[test]
fn g_goes_through_every_picture_and_a_name_picks_one() {
    for (words, size) in [("", SMALL), ("model=svm", SMALL), ("", LARGE), ("model=svm", LARGE)] {
        let mut harness = Harness::open("iris", words, size);
        let kinds = PictureKind::choices(harness.press("nn").app.prepared().unwrap());
        for kind in kinds.iter().cycle().skip(1).take(kinds.len()) {
            harness.press("g").shows(&format!("╭ {}", kind.title()));
        }
        for kind in kinds {
            harness.press(&format!("4:picture {}\n", kind.name())).shows(&format!("╭ {}", kind.title()));
        }
    }
    let mut harness = Harness::open("penguins", "", SMALL);
    harness.press(":picture kkt\n").shows(":set model svm").press(":picture los\n").shows("Did you mean loss?");
    harness.press(":picture landscape\nm").shows("╭ Pair").press("n").shows("Clipped at H").shows("pass C");
}

#[test]
fn a_pinned_run_lies_over_the_landscape_under_the_name_of_what_differs() {
    let mut harness = Harness::open("penguins", "", LARGE);
    harness.press("fp:set optimizer newton\n:picture landscape\n").shows("This path is not all newton's");
    harness.press("rf").shows("converged · step 9").shows("━ pinned: optimizer gd");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("paths.csv");
    harness.press(&format!(":export {}\n", path.display()));
    let paths = std::fs::read_to_string(path).unwrap();
    assert_eq!(paths.matches("\nnewton,").count(), 10);
    assert!(paths.matches("\npinned: optimizer gd,").count() > 100);
}

#[test]
fn past_separable_the_weights_grow_and_every_step_can_be_gone_back_to() {
    for optimizer in ["gd", "newton", "lbfgs"] {
        let mut harness = Harness::open("blobs", &format!("model=logistic optimizer={optimizer}"), SMALL);
        let norm = |harness: &Harness| harness.app.step_view().unwrap().stats.weight_norm.unwrap();
        let first = norm(harness.press("f").shows("separable").shows("Weight norm"));
        let step = harness.app.step_view().unwrap().step;
        let later =
            norm(harness.press("f").shows("no minimum").press("N").shows(&format!("separable · step {}", step + 10)));
        assert!(later > 2.0 * first);
        assert_eq!(norm(harness.press(":goto 0\n:goto end\nbn")), later);
        harness.press(":goto 5000\n");
        assert_eq!(harness.app.step_view().unwrap().status, Some(Status::Separable));
        assert!(norm(&harness).is_finite());
        harness.press("a").shows("converged");
    }
}

#[test]
fn every_word_on_every_screen_is_explained() {
    for (data, words) in [
        ("penguins", "holdout=0.2 sample=60"),
        ("moons", "sample=30"),
        ("motif", "sample=20"),
        ("trio", "sample=30"),
        ("trio", "sample=30 model=svm"),
    ] {
        let mut harness = Harness::open(data, &format!("{words} max-steps=50"), LARGE);
        for key in "nggggggg1234567".chars() {
            let app = &harness.press(&key.to_string()).app;
            let topics: Vec<_> = Layout::of(app).on_screen().flat_map(|(pane, _)| pane.topics(app)).collect();
            let context =
                Context { step_view: app.step_view().unwrap(), figures: app.figures(0).map(|known| &**known) };
            for word in topics.into_iter().chain(glossary::words()) {
                assert_eq!(glossary::word_for(word), Some(word));
                let explained = glossary::explain(word, context).unwrap();
                assert!(
                    explained.what.chars().count() + explained.here.unwrap_or_default().chars().count() < 300,
                    "{word}"
                );
            }
        }
    }
    assert!(crate::settings::SPECS.iter().all(|spec| glossary::meaning(spec.id).chars().count() <= 78));
}

#[test]
fn an_explanation_has_this_runs_numbers() {
    let mut harness = Harness::open("penguins", "model=svm", SMALL);
    let bounded = harness.press("f").app.step_view().unwrap().stats.bounded;
    harness
        .press("↓↓↓")
        .shows("The price of a row")
        .press("w")
        .shows(&format!("{bounded} of 220 rows are at that bound"));
    harness.press("→").shows("K falls to a half at a distance of 1.18").press("\x1b");
    harness.press(":explain Support vectors\n").shows(&format!("{bounded} are at C")).press("\x1b");
    harness
        .press(":explain l2\n")
        .shows("does not apply")
        .press("\x1b:explain gradiant\n")
        .shows("Did you mean gradient?");
    assert!(harness.app.results.get::<Chain>().is_none());
}
