//! What keys do.

use super::Harness;
use crate::analysis::{Detail, Explanation};
use crate::data::Class;
use crate::testing::assert_close;
use crate::tui::message::Message;
use crate::tui::panes::shared::{evaluation, selection};

const SMALL: (u16, u16) = (80, 24);

#[test]
fn back_and_forward_land_on_the_same_screen() {
    for words in ["", "model=svm"] {
        let mut harness = Harness::open("penguins", words, SMALL);
        let before = harness.press("NNn").shows("paused · step 21").screen();
        assert_eq!(harness.press("Bb").shows("paused · step 10").press(":goto 3\n:goto 20\nn").screen(), before);
    }
}

#[test]
fn the_encoding_switch_keeps_the_step_and_shows_both_nlls() {
    let mut harness = Harness::open("penguins", "", SMALL);
    let nll = harness.press("nnn").objective();
    let shown = crate::text::significant(nll, 8);
    harness.press("e").shows("step 3").shows("y = −1").shows(&format!("0/1: {shown}  ±1: {shown}"));
    harness
        .press("3")
        .shows("one function of w")
        .press("m1e")
        .shows("The dual always uses ±1")
        .press("m")
        .shows("step 3")
        .shows("y =  0");
}

#[test]
fn a_change_refits_a_finished_run_and_branches_an_earlier_one() {
    let mut harness = Harness::open("penguins", "model=svm tol=1e-8", SMALL);
    let cold = Harness::open("penguins", "model=svm tol=1e-8 C=5", SMALL).press("f").objective();
    assert_close(harness.press("f↓↓↓→→").shows("converged").objective(), cold, 1e-7);
    harness.press(":goto 5\n←").shows("Branched at step 5").shows("earlier");
    assert_eq!(harness.app.shown(0).unwrap().head, 5);
}

#[test]
fn removing_a_row_refits_and_undo_brings_it_back() {
    let mut harness = Harness::open("outlier", "tol=1e-8", SMALL);
    let whole = harness.press("f2").objective();
    assert!(harness.press("x").shows("Removed row 1 ●").shows("of 119").objective() < whole - 1.0);
    assert_close(harness.press("u").shows("of 120").objective(), whole, 1e-7);
    harness.press("1v\t→→i").shows("121 rows").press("\n↑\n").shows("Moved row");
    harness.press("ru").shows("Undid the restart").press("oxor\n").shows("xor").press("u").shows("121 rows");
}

#[test]
fn the_selection_follows_its_row_and_its_parts_add_up() {
    let mut harness = Harness::open("moons", "", (160, 48));
    let row = selection::row(&harness.press("f2↓↓↓").app);
    assert_eq!(selection::row(&harness.press("ssS").app), row);
    let detail = harness.app.results.get::<Detail>().unwrap();
    let sum = detail.terms.iter().map(|term| term.1).sum::<f64>() + detail.rest + detail.figures.model.bias();
    assert_close(sum, detail.figures.train.scores[detail.index], 1e-9);
    let free = harness.app.step_view().unwrap().stats.free;
    harness.press("/free\n").shows(&format!("of {free} "));
}

#[test]
fn a_mistake_gets_a_message_and_changes_nothing() {
    let mut harness = Harness::open("penguins", "", SMALL);
    let before = harness.press("nn").screen();
    let mistakes = [
        (":gotto 3", "Did you mean goto?"),
        (":set gama 1", "Did you mean gamma?"),
        (":set l2 -1", "from 0 up"),
        (":set kernel rbf", "feature map"),
        (":break nl < 4", "Did you mean nll?"),
        (":break sv > 4", "this model has no sv"),
        (":open no-such-file", "no such file"),
    ];
    for (typed, says) in mistakes {
        assert_eq!(harness.press(typed).press("\n").shows(says).press("\x1b").screen(), before);
    }
    harness.press(":bre\tnll < 15\nf").shows("Breakpoint: nll < 15").press(":↑").shows(":break nll < 15");
}

#[test]
fn one_key_leads_from_the_warning_to_a_good_fit() {
    let mut harness = Harness::open("breast-cancer", "kernel=linear scale=none", SMALL);
    harness.shows("worst_area").press("NNaf").shows("converged").shows("98.8%");
    assert_eq!(harness.app.headline(), None);
}

#[test]
fn a_file_that_needs_an_answer_gets_a_picker() {
    let mut harness = Harness::open(include_str!("../../../datasets/iris.csv"), "", SMALL);
    harness
        .shows("150 rows")
        .press("P")
        .shows("which is positive?")
        .press("virg\n")
        .shows("against which")
        .press("vers\n")
        .shows("100 rows · 4 features");
    harness.press("4\n").press("1").shows("100 rows · 3 features");
    Harness::open("a,b,c\n1,x,p\n2,y,q\n3,y,p\n5,x,q\n", "", SMALL)
        .shows("Which column is the label?")
        .press("b\n")
        .shows("y = b");
}

#[test]
fn both_models_run_side_by_side() {
    let mut harness = Harness::open("penguins", "", SMALL);
    harness
        .press("cf")
        .shows("Logistic converged")
        .shows("SVM converged")
        .shows("Gradient norm")
        .shows("Support vectors");
}

#[test]
fn splice_sites_stand_out() {
    let mut harness = Harness::open("splice", "sample=600", SMALL);
    let known = harness.press("f5").shows("GT@31").app.results.get::<Explanation>().unwrap().clone();
    let index = selection::index(&harness.press("2").app).unwrap();
    let letters = harness.app.prepared().unwrap().problem.train.x.sequences().unwrap().spell(index, 60);
    assert!(harness.screen().to_uppercase().contains(&letters));
    let effects = &known.profile.as_ref().unwrap().effects;
    assert!(
        effects[30][2] > 0.1 && effects[31][3] > 0.1 && effects[9].iter().all(|effect| effect.abs() < 0.1),
        "{effects:?}"
    );
}

#[test]
fn nothing_is_lost_to_a_branch_a_reread_or_an_undo_from_the_past() {
    let mut harness = Harness::open("penguins", "model=svm", SMALL);
    let head = harness.press("f").app.shown(0).unwrap().head;
    assert_eq!(harness.press("BB:set C 9\nu").shows("Undid the branch").app.shown(0).unwrap().head, head);
    harness.press(":goto end\n:set C 9\n:goto 5\nu");
    assert_eq!(harness.app.prepared().unwrap().plan.c(), Some(1.0));
    harness
        .press("2x1:break step = 999\n:set use bill_length_mm\n")
        .shows("219 rows · 1 feature")
        .shows("break step = 999");
}

#[test]
fn evaluate_moves_its_threshold_and_lists_a_cell() {
    let mut harness = Harness::open("penguins", "l2=1", SMALL);
    harness.press("f6").shows("training").shows("5 folds").shows("majority");
    let called_positive = |harness: &Harness| {
        let threshold = evaluation::threshold(&harness.app);
        evaluation::sets(&harness.app)[0].unwrap().confusion(Class::POSITIVE, threshold).true_positives
    };
    let before = called_positive(&harness);
    assert!(called_positive(harness.press("→→→→→→")) < before);
    harness.press("\n").shows("Chinstrap predicted Adelie").shows("bill_depth_mm");
}

#[test]
fn tune_fills_its_grid_and_a_cell_can_be_adopted_and_exported() {
    let mut harness = Harness::open("moons", "sample=40", SMALL);
    let folder = tempfile::tempdir().unwrap();
    harness
        .press("7")
        .shows("63 of 63 cells")
        .shows("* best")
        .press("←\n")
        .shows("Adopted C 3")
        .shows("63 of 63 cells");
    assert_eq!(harness.app.prepared().unwrap().plan.c(), Some(3.0));
    let mut exported = |keys: &str, name: &str| {
        harness.press(&format!("{keys} {}\n", folder.path().join(name).display()));
        std::fs::read_to_string(folder.path().join(name)).unwrap()
    };
    assert_eq!(exported(":export", "grid.csv").lines().count(), 64);
    assert!(exported(":export", "grid.svg").contains("Cross-validated auroc"));
    assert!(exported("f2:export", "rows.csv").starts_with("row,class,alpha,kind,margin"));
    assert_eq!(exported(":export", "boundary.svg").matches("<circle").count(), 40);
    assert!(exported(":model", "m.json").starts_with("{\"format\":\"marginscope-model\",\"version\":1"));
}

#[test]
fn messages_name_commands_where_a_headless_run_names_flags() {
    let mut harness = Harness::open("x,kind\n1,a\n2,b\n3,a\n4,b\n", "", (120, 40));
    harness.press("d").shows("; :set label overrides");
}

#[test]
fn a_file_that_fails_to_open_is_mended_with_the_setting_that_its_error_names() {
    let mut harness = Harness::open("a,b,label\n1.5,1,no\n2.5,2,no\nlost,3,yes\n4.5,4,yes\n", "", (160, 48));
    harness.shows(":set ignore a").press(":set ignore a\n").shows("paused · step 0").shows("4 rows · 1 feature");
}

#[test]
fn undoing_a_branch_brings_both_models_back_to_the_same_rows() {
    let mut harness = Harness::open("penguins", "", SMALL);
    harness.press("cfb:set sample 20\nu");
    let rows = [0, 1].map(|side| harness.app.shown(side).unwrap().step_view.prepared.problem.train.len());
    assert_eq!(rows, [220, 220]);
}

#[test]
fn the_headless_command_displaces_a_suggestion_that_was_unset() {
    let mut harness = Harness::open("penguins", "", (160, 48));
    harness.press(":unset negative\n:unset optimizer\n:command\n");
    harness.shows("--optimizer newton --positive Chinstrap").shows("--label label");
}

#[test]
fn no_result_of_one_model_outlives_a_switch_to_the_other() {
    let mut harness = Harness::open("penguins", "holdout=0.2", SMALL);
    assert!(evaluation::sets(&harness.press("f61").app)[0].is_some());
    assert!(evaluation::sets(&harness.press("m").app)[0].is_none());
}

#[test]
fn a_leap_is_explained_marked_and_taken_back() {
    let mut harness = Harness::open("breast-cancer", "kernel=linear scale=none C=100", (160, 48));
    harness.press("f").shows("A leap: 3,000 pair steps").shows("interior-point iterations").shows("▲ leap");
    harness.press("b").shows("paused · step 3000").shows("break KKT").press("n").shows("converged · step 3001");
}

#[test]
fn the_first_screen_shows_the_data_until_there_is_a_curve() {
    let mut harness = Harness::open("penguins", "", SMALL);
    harness.shows("Boundary").shows("NLL").shows("152.5").shows("Gradient norm").shows("96.08");
    assert!(!harness.press("n").screen().contains("Boundary"));
    Harness::open("penguins", "use=bill_length_mm", SMALL).shows("bill_length_mm by class");
    Harness::open("motif", "", SMALL).shows("Feature space").shows("y = 0 (−1)");
}

#[test]
fn settings_are_folded_until_they_are_asked_for() {
    let mut harness = Harness::open("penguins", "", (160, 48));
    assert!(!harness.shows("+ Reading").screen().contains("charset"));
    harness.press(&"↓".repeat(12)).shows("How the file is read").press("\n").press(&"↓".repeat(9)).shows("▸charset");
    harness.shows("How the file's bytes");
}

#[test]
fn after_an_edit_the_cursor_keeps_its_place_and_the_row_is_marked() {
    let mut harness = Harness::open("overlap", "l2=1", SMALL);
    let suspect = selection::row(&harness.press("f2↓↓").app).unwrap();
    for key in ["t", "x"] {
        assert_eq!(selection::place(&harness.press(key).app), Some(2));
        assert_ne!(selection::row(&harness.app), Some(suspect));
    }
    harness.press(&format!("/{}\n", suspect + 1)).shows(&format!("{}*", suspect + 1)).shows("* edited");
}

#[test]
fn a_line_number_is_called_a_line() {
    Harness::open("penguins", "model=svm", SMALL)
        .press("n")
        .shows("Lines ")
        .press("2")
        .shows("│line ")
        .press("\n")
        .shows("╭ Line ");
    Harness::open("splice", "sample=50", SMALL).press("n2").shows("│id ").press("\n").shows("╭ Row ");
}

#[test]
fn tune_starts_on_the_current_settings_and_draws_few_values_as_curves() {
    Harness::open("moons", "sample=40 C=7 gamma=0.5", SMALL)
        .press("7")
        .shows("C 7, gamma 0.5")
        .shows("the current settings");
    Harness::open("overlap", "sample=40", SMALL).press("7").shows("l2 0, class-weight none").shows("↑ auroc  → l2");
}

#[test]
fn a_figure_names_its_data_and_settings_and_keeps_long_names_whole() {
    let name = "a_column_whose_name_is_far_longer_than_fifteen";
    let mut harness = Harness::open(&format!("{name},b,label\n1,2,no\n2,1,yes\n3,5,no\n4,1,yes\n"), "l2=2", SMALL);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("weights.svg");
    harness.press(&format!("f5:export {}\n", path.display()));
    let svg = std::fs::read_to_string(path).unwrap();
    assert!([name, "file, 4 training rows", "l2 2", "converged"].iter().all(|words| svg.contains(words)), "{svg}");
}

#[test]
fn the_terminals_background_turns_dots_into_tints() {
    let mut harness = Harness::open("penguins", "", SMALL);
    let tinted = |harness: &Harness| {
        super::view::draw(&harness.app).content.iter().filter(|cell| cell.bg != ratatui::style::Color::Reset).count()
    };
    assert_eq!(tinted(harness.press("nnv")), 0);
    harness.send(Message::Background([250, 250, 240]));
    assert!(tinted(&harness) > 300);
}
