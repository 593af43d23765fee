//! Thresholds, edits and the report, through the commands.

use crate::folder::Folder;

/// Forty rows whose classes overlap in `dose`, with ids `r0` and on.
fn doses() -> String {
    let line = |row: usize| {
        let label = if row * 7 % 40 < row { "yes" } else { "no" };
        format!("r{row},{}.5,{},{label}\n", row / 2, ["north", "south"][row % 2])
    };
    format!("id,dose,site,label\n{}", (0..40).map(line).collect::<String>())
}

fn with_doses() -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", doses());
    folder
}

#[test]
fn a_threshold_for_a_recall_is_the_highest_out_of_fold_score_that_reaches_it() {
    let folder = Folder::new();
    folder.run("cv sonar --l2 10 --scores s.csv");
    let scored = folder.shell("cat s.csv");
    let of_mines = scored.column("class").into_iter().zip(scored.column("score")).filter(|row| row.0 == "mine");
    let mut scores: Vec<f64> = of_mines.map(|row| row.1.parse().unwrap()).collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    let needed = (0.9 * scores.len() as f64).ceil() as usize;

    folder.run("train sonar --l2 10 --threshold recall=0.9 --out m.json");
    let threshold = folder.shell("cat m.json").json()["about"]["threshold"].as_f64().unwrap();
    assert!(scores[needed] < threshold && threshold <= scores[needed - 1] + 1e-6, "{threshold}");
    let predicted = folder.run("predict m.json sonar");
    for (score, class) in predicted.column("score").iter().zip(predicted.column("prediction")) {
        assert_eq!(score.parse::<f64>().unwrap() >= threshold, class == "mine");
    }
}

#[test]
fn edits_give_the_fit_of_a_file_edited_by_hand_and_the_model_says_so() {
    let folder = with_doses();
    folder.write("e.csv", "row,action,label\nr0,relabel,yes\nr39,remove,\n");
    let by_hand = doses().replace("r0,0.5,north,no", "r0,0.5,north,yes").replace("r39,19.5,south,yes\n", "");
    folder.write("b.csv", by_hand);
    let edited = folder.run("train a.csv --edits e.csv --out m.json --json").json();
    assert_eq!((&edited["rows"], &edited["nll"]), (&39.into(), &folder.run("train b.csv --json").json()["nll"]));
    let recorded = &folder.shell("cat m.json").json()["about"]["edits"];
    assert_eq!((&recorded["relabelled"], &recorded["removed"]), (&1.into(), &1.into()));
}

#[test]
fn what_cannot_be_done_is_refused_and_writes_nothing() {
    let folder = with_doses();
    for (line, says) in [("r99,remove,", "r99"), ("r1,relabel,maybe", "maybe"), ("r1,drop,", "drop")] {
        folder.write("e.csv", format!("row,action,label\nr0,remove,\n{line}\n"));
        let refused = folder.run("train a.csv --edits e.csv --out m.json");
        refused.assert_refused(1, "e.csv, line 3");
        refused.assert_refused(1, says);
    }
    for (words, says) in [
        ("train a.csv --categorical place", "place"),
        ("coefficients a.csv --reference site=east", "east"),
        ("train a.csv --threshold recall=1.5", "recall"),
        ("train a.csv --kernel rbf --threshold p=0.2", "--probability"),
    ] {
        let refused = folder.run(&format!("{words} --out m.json"));
        assert!(refused.code != 0 && refused.said.contains(says), "{words}: {}", refused.said);
    }
    assert_eq!(folder.names(), ["a.csv", "e.csv"]);
}

#[test]
fn a_report_stands_alone_and_users_text_stays_text() {
    let folder = Folder::new();
    let marked_up = doses().replace("north", "<script>n</script>").replace("dose", "<b>&dose").replace("yes", "<i>");
    folder.write("a.csv", marked_up);
    for (words, section) in [("", "Coefficients"), ("--kernel rbf", "Importance")] {
        assert_eq!(folder.run(&format!("report a.csv {words} --out r.html")).code, 0);
        let page = folder.read("r.html");
        for part in [section, "Suspect", "<svg", "marginscope train a.csv", "dose"] {
            assert!(page.contains(part), "no {part}");
        }
        for forbidden in ["<script", "<b>&", "<i>", "src=", "href=\"http", "url(http"] {
            assert!(!page.contains(forbidden), "{forbidden}");
        }
    }
}

#[test]
fn suspects_with_one_id_go_by_their_lines_which_a_file_of_edits_takes() {
    let folder = Folder::new();
    folder.write("a.csv", doses().replace("r1,", "r0,"));
    let rows = folder.run("audit a.csv --id id --top 40").column("row");
    assert!(["line 2", "line 3", "r2"].iter().all(|row| rows.contains(&row.to_string())));
    folder.write("e.csv", "row,action\nline 3,remove\n");
    assert_eq!(folder.run("train a.csv --id id --edits e.csv --json").json()["rows"], 39);
}

#[test]
fn class_weights_do_not_bend_the_audit() {
    let folder = Folder::new();
    let count =
        |words: &str| folder.run(&format!("audit breast-cancer --use mean_radius,mean_texture {words}")).rows().len();
    assert!(count("--class-weight malignant=30").abs_diff(count("")) < 12);
}

#[test]
fn a_path_reaches_most_of_the_unscaled_columns_and_tells_of_failures() {
    let folder = Folder::new();
    let sizes = folder.run("path breast-cancer --scale none").column("nonzero");
    assert!(sizes[0].parse::<usize>().unwrap() >= 6 && sizes[15] == "0", "{sizes:?}");
    assert!(folder.run("path sonar --max-steps 1").said.contains("did not converge"));
}
