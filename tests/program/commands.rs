//! What the headless commands promise beyond the cases' numbers.

use crate::folder::Folder;

#[test]
fn a_trace_has_every_step_and_changes_nothing() {
    let folder = Folder::new();
    for (words, header) in
        [("penguins", "step,nll,objective,gradient_norm"), ("splice", "step,dual,kkt_violation,free,bounded")]
    {
        let (plain, traced) = (
            folder.run(&format!("train {words} --json")).json(),
            folder.run(&format!("train {words} --json --trace t.csv")).json(),
        );
        assert_eq!((&plain["objective"], &plain["steps"]), (&traced["objective"], &traced["steps"]));
        let trace = folder.read("t.csv");
        assert_eq!(
            (trace.lines().next(), trace.lines().count() as u64),
            (Some(header), plain["steps"].as_u64().unwrap() + 2)
        );
    }
}

#[test]
fn a_checkpoint_is_continued_to_the_straight_run_s_numbers() {
    let folder = Folder::new();
    assert_eq!(folder.run("train splice --checkpoint c --max-steps 700").code, 3);
    let continued = folder.run("train splice --checkpoint c --threads 1 --json");
    assert!(continued.said.contains("going on from step 700"));
    let (continued, straight) = (continued.json(), folder.run("train splice --json").json());
    assert_eq!([&continued["steps"], &continued["objective"]], [&straight["steps"], &straight["objective"]]);
    folder.run("train splice -C 2 --checkpoint c").assert_refused(1, "other settings");
    assert_eq!(folder.run("train iris --use 1,2 --checkpoint i").code, 0);
    folder.run("train iris --use 2,3 --checkpoint i").assert_refused(1, "other settings");
    folder.run("train sonar --checkpoint c").assert_refused(1, "other data");
    folder.run("train sonar --trace /dev/full").assert_refused(1, "no space left");
}

#[test]
fn a_test_file_is_prepared_as_the_training_rows_were() {
    let folder = Folder::new();
    folder.write("a.csv", "x,site,y\n0,n,no\n1,s,no\n3,n,yes\n4,s,yes\n");
    folder.write("b.csv", "Y,extra,site,x\nYES,1,w,9\nno,2,n,NA\nyes,3,s,-9\n");
    let tested = folder.run("train a.csv --test b.csv --l2 1 --json");
    assert_eq!(tested.json()["test"]["auroc"], 0.5);
    assert!(tested.said.contains("never saw (w)"));
    folder.write("c.csv", "x,site,y\n1,n,maybe\n");
    folder.run("train a.csv --test c.csv").assert_refused(1, "maybe");
    assert_eq!(folder.run("train sonar --holdout 0.25 --json").json()["rows"], 156);
}

#[test]
fn wrong_calls_are_told_from_bad_data() {
    let folder = Folder::new();
    folder.run("train sonar --kernel rfb").assert_refused(2, "Did you mean rbf?");
    folder.run("train sonar --gama 1").assert_refused(2, "--gamma");
    folder.run("train sonar --holdout 1").assert_refused(2, "below 1");
    folder.run("sonar").assert_refused(2, "marginscope train");
    folder.run("train sonnar").assert_refused(1, "sonar?");
    folder.run("train sonar --kernel spectrum").assert_refused(1, "does not fit");
    folder.run("features sonar --kernel poly --degree 12").assert_refused(1, "features in 208 rows");
    folder.run("train sonar --degree 2 --max-seconds 0").assert_refused(3, "--degree is ignored");
}

#[test]
fn pipes_work_in_both_directions() {
    let folder = Folder::new();
    assert_eq!(folder.shell("gzip < \"$DATASETS/sonar.csv\" | marginscope info - --json").json()["rows"], 208);
    let cut_short = folder.shell("marginscope gram splice | head -c 1");
    assert_eq!((cut_short.out.as_str(), cut_short.said.as_str()), ("1", ""));
}

#[cfg(target_os = "linux")]
#[test]
fn endless_input_is_refused_within_the_memory_limit() {
    let folder = Folder::new();
    folder.shell("ulimit -v 400000; yes 1,2,3,0 | marginscope train -").assert_refused(1, "this process may use");
    folder.shell("ulimit -v 2097152; yes 1 | tr -d '\\n' | marginscope train -").assert_refused(1, "256 MiB");
}

#[cfg(target_os = "linux")]
#[test]
fn more_labelled_rows_than_can_be_judged_are_still_scored() {
    let folder = Folder::new();
    folder.write("few.csv", "x,label\n1,a\n2,b\n3,a\n4,b\n");
    folder.run("train few.csv --out m.json");
    let rows = "(echo x,label; yes 1000000.000000000000000,a | head -n 3000000)";
    let finished =
        folder.shell(&format!("ulimit -d 400000; {rows} | marginscope predict m.json - --threads 1 | wc -l"));
    assert_eq!(finished.out.trim(), "3000001", "{}", finished.said);
    assert!(finished.said.contains("scored but not judged"), "{}", finished.said);
}

#[test]
fn a_model_given_after_its_data_is_pointed_out() {
    let folder = Folder::new();
    folder.write("few.csv", "x,label\n1,a\n2,b\n3,a\n4,b\n");
    folder.run("train few.csv --out m.json");
    folder.run("predict few.csv m.json").assert_refused(1, "If m.json is the model, put it first");
}

/// A small class amid a large one leaves a linear SVM with w = 0.
#[test]
fn a_flat_svm_is_offered_class_weights() {
    let folder = Folder::new();
    let row = |x: usize| format!("{x},{}\n", if x % 5 == 3 { "rare" } else { "usual" });
    folder.write("amid.csv", format!("x,label\n{}", (0..50).map(row).collect::<String>()));
    let said = folder.run("train amid.csv --kernel linear --use x").said;
    assert!(said.contains("all alike") && said.contains("--class-weight balanced"), "{said}");
}

#[test]
fn sparse_counts_that_are_scaled_by_default_get_a_note() {
    let folder = Folder::new();
    let words: String = (0..200).map(|word| format!("@attribute w{word} numeric\n")).collect();
    let rows: String =
        (0..40).map(|row| format!("{{{} 1, {} 2, 200 {}}}\n", row % 7, 10 + row, ["a", "b"][row % 2])).collect();
    folder.write("words.arff", format!("@relation words\n{words}@attribute class {{a,b}}\n@data\n{rows}"));
    assert!(folder.run("train words.arff --l2 1").said.contains("--scale none"));
    assert!(!folder.run("train words.arff --l2 1 --scale standard").said.contains("--scale none"));
}

#[test]
fn the_tours_commands_run() {
    for tour in ["tour-student", "tour-biologist", "tour-engineer", "classes"] {
        let page = std::fs::read_to_string(format!("{}/docs/{tour}.md", crate::folder::PROJECT)).unwrap();
        let blocks: Vec<&str> = page.split("```sh\n").skip(1).filter_map(|block| block.split("```").next()).collect();
        let finished = Folder::new().shell(&format!("set -e\n{}", blocks.concat()));
        assert!(!blocks.is_empty() && finished.code == 0, "{tour}: {}", finished.said);
    }
}

#[test]
fn show_writes_a_picture_its_numbers_or_the_derivation() {
    let folder = Folder::new();
    let svg = folder.run("show features rings --kernel poly --degree 2").out;
    assert!(svg.contains("x1²") && svg.contains("rings, 120 training rows") && svg.matches("<circle").count() == 240);
    folder.run("show landscape penguins --step 5 --across bill_depth_mm --out path.csv");
    assert!(
        folder.read("path.csv").starts_with("run,step,w of bill_depth_mm,")
            && folder.read("path.csv").lines().count() == 7
    );

    let nll = folder.run("train penguins --max-steps 3 --json").json()["nll"].as_f64().unwrap();
    let values = folder.run("show derivation penguins --step 3").column("value");
    assert!(values[..4].iter().all(|value| (value.parse::<f64>().unwrap() - nll).abs() < 1e-9));

    folder.run("show kkt penguins").assert_refused(2, "--model svm");
    folder.run("show columns iris --up petal").assert_refused(2, "It has sepal");
    folder.run("show derivation iris --across petal").assert_refused(2, "It has sepal");
}

#[test]
fn completions_and_the_manual_page_know_the_flags() {
    let folder = Folder::new();
    assert!(
        ["bash", "zsh", "fish"]
            .iter()
            .all(|shell| folder.run(&format!("completions {shell}")).out.contains("fold-column"))
    );
    assert!(folder.run("man").out.contains(".SS marginscope predict MODEL DATA"));
}

#[test]
fn a_mistyped_command_gets_the_nearest_one() {
    for (line, meant) in
        [("trian sonar --out m.json", "train"), ("Predict m a b", "predict"), ("coef iris", "coefficients")]
    {
        Folder::new().run(line).assert_refused(2, &format!("Did you mean {meant}?"));
    }
}

#[test]
fn a_flag_narrows_what_a_bundled_dataset_brings() {
    let report = Folder::new().run("train penguins --ignore bill_depth_mm --negative Gentoo --json").json();
    assert_eq!((&report["features"], &report["classes"]["positive"]), (&1.into(), &"Chinstrap".into()));
}

#[test]
fn cv_says_when_its_best_ranking_classifies_badly() {
    let folder = Folder::new();
    let rows: String = (0..40).map(|x| format!("{x}.5,{}\n", x >= 30)).collect();
    folder.write("a.csv", format!("x,label\n{rows}"));
    assert!(folder.run("cv a.csv --l2 0.1,1e4").said.contains("accuracy of 75.0%"));
    assert!(!folder.run("cv a.csv --l2 0.1,1e4 --metric accuracy").said.contains("accuracy of"));
}
