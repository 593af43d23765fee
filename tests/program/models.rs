//! Saved models, their export, and cross-validation with its logs.

use marginscope::{Dataset, Model, Run, Settings};

use crate::folder::{Folder, PROJECT};

fn numbers(cells: Vec<String>) -> Vec<f64> {
    cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn a_model_reloads_to_the_same_scores_bit_for_bit() {
    let folder = Folder::new();
    let fits = [
        ("sonar", "l2=1"),
        ("sonar", "kernel=rbf probability=true"),
        ("sonar", "kernel=linear C=inf max-steps=99"),
        ("penguins", "positive=Gentoo model=logistic kernel=poly degree=2 l2=1"),
        ("promoters", "kernel=mixed-spectrum length=9 revcomp=true"),
        ("promoters", "kernel=weighted-degree model=logistic l2=1"),
    ];
    for (name, words) in fits {
        let settings = words
            .split(' ')
            .flat_map(|word| word.split_once('='))
            .fold(Settings::new(), |all, (name, value)| all.with(name, value).unwrap());
        let data = Dataset::open(name, &settings).unwrap();
        let mut run = Run::new(&data, &settings).unwrap();
        run.finish();
        let model = run.model();
        model.save(folder.path("m.json")).unwrap();
        let scores = model.scores(&data).unwrap();
        assert_eq!(Model::load(folder.path("m.json")).unwrap().scores(&data).unwrap(), scores, "{words}");
        assert_eq!(numbers(folder.run(&format!("predict m.json {name}")).column("score")), scores, "{words}");
    }
}

#[test]
fn files_of_each_format_version_open_whole() {
    let (folder, fixture) = (Folder::new(), |name: &str| format!("'{PROJECT}/tests/fixtures/{name}'"));
    let models = ["svm", "logistic", "sequences"].map(|kind| fixture(&format!("v1-{kind}.json")));
    for ((model, data), accuracy) in models.iter().zip(["iris", "iris", "promoters"]).zip([
        "97.0%, auROC 0.9976",
        "97.0%, auROC 0.9980",
        "81.1%, auROC 0.9174",
    ]) {
        let predicted = folder.run(&format!("predict {model} {data}"));
        assert!(predicted.said.contains(accuracy), "{}", predicted.said);
    }
    assert_eq!(folder.run(&format!("vectors {}", models[0])).rows()[0], ["row", "class", "alpha", "kind", "margin"]);
    for log in ["v1.log", "v2.log", "v3.log"] {
        assert_eq!(
            folder.run(&format!("cv --merge {} --json", fixture(log))).json()["results"].as_array().unwrap().len(),
            4
        );
    }
    let thresholded = folder.run(&format!("predict {} iris", fixture("v4-threshold.json")));
    let calls = numbers(thresholded.column("probability")).into_iter().zip(thresholded.column("prediction"));
    let called_positive: Vec<f64> = calls.filter(|call| call.1 == "virginica").map(|call| call.0).collect();
    assert!(called_positive.iter().all(|&p| p >= 0.2) && called_positive.iter().any(|&p| p < 0.5));
    assert!(folder.run(&format!("motifs {}", fixture("v5-gkm.json"))).out.contains("TGACTCA"));
    folder.write("row.svm", "0 0:0 1:-3 2:3\n");
    assert_eq!(folder.run(&format!("predict {} row.svm", fixture("v5-precomputed.json"))).column("score"), ["3"]);
    folder.write("genes.csv", "gene\nAA\nAa\naa\n");
    assert_eq!(
        folder.run(&format!("predict {} genes.csv", fixture("v2-genes.json"))).column("prediction"),
        ["0", "not 0", "0"]
    );
}

#[test]
fn a_run_stored_under_earlier_rules_of_reading_never_mixes_with_the_current_ones() {
    let folder = Folder::new();
    folder.shell(&format!("cp '{PROJECT}'/tests/fixtures/*stops* ."));
    let continued = folder.run("train stops.csv --l2 1 --checkpoint v1-stops.workbench --json");
    assert!(continued.said.contains("going on from step 2") && continued.said.contains("earlier marginscope"));
    assert_eq!((continued.code, &continued.json()["features"]), (0, &5.into()));
    folder.run("cv stops.csv --l2 1 --log v1-stops.log").assert_refused(1, "differently");
    // The model has a category for the full stop, which the training file must still find.
    let predicted = folder.run("predict v1-stops.json stops.csv");
    assert!(predicted.code == 0 && !predicted.said.contains("filled"), "{}", predicted.said);
}

#[test]
fn a_grid_log_with_impossible_figures_is_refused() {
    let folder = Folder::new();
    folder.run("cv sonar -C 1 --log good");
    let good: serde_json::Value = serde_json::from_str(&folder.read("good")).unwrap();
    let faults = [
        ("/cells/0/auroc", serde_json::json!(7.5)),
        ("/cells/0/accuracy", (-0.1).into()),
        ("/cells/0/point/0/1", "-1".into()),
        ("/cells", serde_json::json!([])),
        ("/path", 1.into()),
        ("/search/folds", 0.into()),
    ];
    for (place, value) in faults {
        let mut bad = good.clone();
        *bad.pointer_mut(place).unwrap() = value;
        folder.write("bad", bad.to_string());
        folder.run("cv --merge bad").assert_refused(1, "bad, line 1: this log is damaged");
    }
}

#[test]
fn a_bad_model_or_path_is_refused_and_spoils_nothing() {
    let folder = Folder::new();
    folder.run("train sonar -C 1 --out m.json");
    let model = folder.read("m.json");
    folder.write("newer.json", model.replace("\"version\":1", "\"version\":99"));
    folder.write("cut.json", model.replace("\"coefficients\":[", "\"coefficients\":[1.0,"));
    folder.write("kept.csv", "precious");
    folder.run("predict newer.json sonar").assert_refused(1, "newer");
    folder.run("predict cut.json sonar").assert_refused(1, "damaged");
    folder.run("predict m.json promoters --out kept.csv").assert_refused(1, "DNA sequences");
    folder.run("train sonar --out no/such/m.json").assert_refused(1, "cannot write");
    folder.run("train kept.csv --trace ./kept.csv").assert_refused(2, "would be overwritten");
    assert_eq!(folder.read("kept.csv"), "precious");
}

#[test]
fn a_file_to_be_scored_is_read_as_the_training_file_was() {
    let folder = Folder::new();
    folder.write("a.csv", "a;w;label\n1,5;1kg;x\n1.000,5;1kg;y\n2,5;2kg;x\n2.000,5;2kg;y\n");
    folder.write("b.csv", "a;w\n1.500;1kg\n");
    folder.write("c.csv", "a;w\n1;1000g\n");
    folder.run("train a.csv --l2 0.1 --out m.json");
    assert_eq!(folder.run("predict m.json b.csv").column("prediction"), ["y"]);
    folder.run("predict m.json c.csv").assert_refused(1, "unit");
    let pairs = "printf '>a\\nACGTAC\\n' | tee p.fa > pt.fa; printf '>b\\nTTTTTT\\n' | tee n.fa > nt.fa";
    let tested =
        folder.shell(&format!("{pairs}; marginscope train p.fa n.fa --test pt.fa --test nt.fa --positive n --json"));
    assert_eq!(tested.json()["test"]["accuracy"], 1.0);
}

#[test]
fn probabilities_follow_the_scores_or_are_withheld() {
    let folder = Folder::new();
    folder.run("train sonar -C 1 --probability --out m.json");
    let predicted = folder.run("predict m.json sonar");
    let mut pairs: Vec<(f64, f64)> =
        numbers(predicted.column("score")).into_iter().zip(numbers(predicted.column("probability"))).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert!(pairs.is_sorted_by(|a, b| a.1 <= b.1) && pairs[0].1 < 0.1 && pairs[207].1 > 0.9);

    // Each row's nearest neighbours are of the other class, so held-out scores are reversed.
    folder.write("zebra.csv", (0..40).map(|row| format!("{row}.5,{}\n", row % 2)).collect::<String>());
    assert!(
        folder.run("train zebra.csv -C 10 --gamma 200 --id none --probability --out z.json").said.contains("reversed")
    );
    assert_eq!(folder.run("predict z.json zebra.csv").rows()[0], ["row", "prediction", "score"]);
    assert!(folder.run("train sonar -C 1 --sample 12 --probability").said.contains("too little data"));
}

/// Needs `svm-scale` and `svm-predict`, from Debian's libsvm-tools. Outside CI it is skipped without them.
#[test]
fn svm_predict_gives_the_same_labels_from_an_exported_model() {
    let folder = Folder::new();
    if folder.shell("command -v svm-predict").code != 0 && std::env::var_os("CI").is_none() {
        return eprintln!("skipped: svm-predict is not installed");
    }
    let table = std::fs::read_to_string(format!("{PROJECT}/datasets/sonar.csv")).unwrap();
    let line = |row: &str| {
        format!(
            "0{}\n",
            (1..=60).zip(row.split(',')).map(|(index, value)| format!(" {index}:{value}")).collect::<String>()
        )
    };
    folder.write("data", table.lines().skip(1).map(line).collect::<String>());
    for words in [
        "--kernel linear",
        "--kernel poly --gamma 0.01 -C 0.1",
        "--kernel gaussian",
        "--kernel rbf --probability",
        "--kernel tanh",
        "--l2 1",
    ] {
        folder.run(&format!("train sonar {words} --out m.json"));
        assert_eq!(folder.shell("marginscope export m.json --format libsvm > m && svm-scale -r m.json.range data > scaled && svm-predict scaled m labels").code, 0);
        let theirs: Vec<_> =
            folder.read("labels").lines().map(|label| if label == "1" { "mine" } else { "rock" }).collect();
        assert_eq!(folder.run("predict m.json sonar").column("prediction"), theirs, "{words}");
    }
    for words in ["--use 9,10,11", "--ignore 9,10,11 --gamma 2"] {
        let labelled =
            table.lines().skip(1).map(|row| format!("{}{}", u8::from(row.ends_with("mine")), &line(row)[1..]));
        folder.write("data", labelled.collect::<String>());
        folder.run(&format!("train data --kernel rbf {words} --out m.json"));
        let exported = folder.shell(
            "marginscope export m.json --out m && svm-scale -r m.range data > scaled && svm-predict scaled m labels",
        );
        assert!(exported.code == 0 && exported.said.contains("leaves out some indices"));
        assert_eq!(
            folder.run("predict m.json data").column("prediction"),
            folder.read("labels").lines().collect::<Vec<_>>()
        );
    }
    folder
        .shell("marginscope train promoters --out m.json && marginscope export m.json")
        .assert_refused(1, "cannot express");
}

#[test]
fn shards_one_of_them_cut_short_merge_to_a_single_run() {
    let (folder, grid) = (Folder::new(), "cv sonar -C 10,0.1,1 --gamma 0.003,0.01,0.03 --json");
    let whole = folder.run(&format!("{grid} --threads 1")).json();
    folder.run(&format!("{grid} --shard 1/2 --log a"));
    folder.run(&format!("{grid} --shard 2/2 --log b"));
    let log = folder.read("a");
    folder.write("a", &log[..log.len() - 40]);
    assert!(folder.run("cv --merge a b").said.contains("only 2 of the grid's 3 paths"));
    assert!(folder.run(&format!("{grid} --shard 1/2 --log a")).said.contains("1 path already"));
    assert_eq!(folder.run("cv --merge b a --json").json(), whole);
    folder.run(&format!("{grid} --seed 1 --log a")).assert_refused(1, "another search");
}

#[test]
fn folds_are_the_user_s_own_or_keep_groups_whole_and_leak_nothing() {
    let folder = Folder::new();
    let row = |row: usize| format!("{},g{},{}\n", (row * 37 % 23) as f64 + 9.5 * (row % 2) as f64, row / 4, row % 2);
    let (all, first_group) = ((0..24).map(row).collect::<String>(), (0..4).map(row).collect::<String>());
    folder.write("a.csv", format!("x,site,y\n{all}"));
    folder.run("cv a.csv -C 1 --group site --folds 3 --scores s.csv");
    assert!(folder.shell("cat s.csv").column("fold").chunks(4).all(|group| group.iter().all(|fold| *fold == group[0])));

    // A fold's scores are those of a model that never saw its rows, in its scaling or its default gamma.
    assert_eq!(folder.run("cv a.csv -C 1 --fold-column site --scores s.csv --json").json()["folds"], 6);
    assert_eq!(folder.shell("cat s.csv").column("fold")[4], "g1");
    folder.write("rest.csv", format!("x,site,y\n{}", &all[first_group.len()..]));
    folder.run("train rest.csv -C 1 --ignore site --out m.json");
    assert_eq!(folder.shell("cat s.csv").column("score")[..4], folder.run("predict m.json a.csv").column("score")[..4]);
}

#[test]
fn a_cell_that_does_not_converge_is_never_the_best() {
    let folder = Folder::new();
    let result = folder.run("cv sonar --l2 0,1e9 --out m.json --json").json();
    assert_eq!(
        (&result["results"][1]["status"], &result["best"]["settings"]["l2"]),
        (&"separable".into(), &1e9.into())
    );
    assert!(numbers(folder.run("weights m.json").column("weight"))[0].abs() < 1e-6);
}

#[test]
fn cv_tries_again_what_timed_out_and_owns_up_to_a_failed_refit() {
    let folder = Folder::new();
    assert_eq!(folder.run("cv sonar -C 1,10 --max-seconds 0 --log a").code, 3);
    assert_eq!(folder.run("cv sonar -C 1,10 --log a").code, 0);
    assert_eq!(folder.run("cv --merge a --json").json()["best"]["status"], "converged");
    folder.run("cv sonar -C 1 --log a --out ./a").assert_refused(2, "two outputs lead to the same file");
    let steps = folder.run("train sonar -C 10 --json").json()["steps"].as_u64().unwrap();
    assert_eq!(folder.run(&format!("cv sonar -C 10 --folds 2 --max-steps {} --out m.json", steps - 1)).code, 3);
}

#[test]
fn predict_gives_only_advice_that_it_can_take() {
    let folder = Folder::new();
    folder.write("a.csv", "x,label\n1.5,no\n2.5,no\n3.5,yes\n4.5,yes\n");
    folder.write("gaps.csv", "x,label\nNA,no\n2.5,\n");
    folder.write("word.csv", "x\n1.5\nmany\n");
    assert_eq!(folder.run("train a.csv --l2 1 --out m.json").code, 0);
    let gaps = folder.run("predict m.json gaps.csv");
    assert_eq!(gaps.rows().len(), 3);
    assert!(
        gaps.said.contains("filled 1 missing number") && !gaps.said.contains("left out") && !gaps.said.contains("--")
    );
    let word = folder.run("predict m.json word.csv");
    assert_eq!((word.code, &*word.out), (1, ""));
    assert!(word.said.contains("line 3") && !word.said.contains("--ignore"), "{}", word.said);
}

#[test]
fn predict_reports_indices_that_training_never_saw() {
    let folder = Folder::new();
    folder.write("a.txt", "1 1:1\n-1 2:1\n");
    folder.write("b.txt", "1 1:1 9:2\n-1 2:1\n");
    assert_eq!(folder.run("train a.txt --l2 1 --out m.json").code, 0);
    assert!(folder.run("predict m.json b.txt").said.contains("1 row with indices that training never saw"));
}

#[test]
fn a_checkpoint_from_before_leaps_goes_on_with_them() {
    let folder = Folder::new();
    folder.shell(&format!("cp '{PROJECT}/tests/fixtures/v1-zigzag.workbench' run"));
    let continued = folder.run("train breast-cancer --kernel linear --scale none -C 100 --checkpoint run --json");
    assert!(continued.said.contains("going on from step 5000"), "{}", continued.said);
    assert_eq!(continued.json()["status"], "converged");
    assert!((continued.json()["objective"].as_f64().unwrap() - 2892.0885).abs() < 1e-3);
}
