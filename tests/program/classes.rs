//! Many classes on the command line.

use crate::folder::{Folder, PROJECT};

fn numbers(cells: Vec<String>) -> Vec<f64> {
    cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

/// Rows of one number, whose class is `c` and so many.
fn table(rows: usize, class: impl Fn(usize) -> usize) -> String {
    let line = |row: usize| format!("{}.5,c{}\n", 3 * class(row) + row * 7 % 5, class(row));
    format!("x,label\n{}", (0..rows).map(line).collect::<String>())
}

#[test]
fn the_commands_tell_of_one_model_alike() {
    let folder = Folder::new();
    let report = folder.run("train wine --kernel linear --probability --out m.json --trace t.csv --json").json();
    let duals = report["pairs"].as_array().unwrap().iter().map(|pair| pair["objective"].as_f64().unwrap());
    assert!((duals.sum::<f64>() - report["objective"].as_f64().unwrap()).abs() < 1e-9);
    assert_eq!(folder.shell("cat t.csv").column("positive"), ["", "cultivar_2", "cultivar_3", "cultivar_3"]);
    assert_eq!(folder.run("vectors m.json").column("row").len(), report["support_vectors"]["total"]);
    let of_pair = folder.run("vectors m.json --pair cultivar_3,cultivar_1").column("row");
    assert_eq!(of_pair.len(), report["pairs"][1]["support_vectors"]["total"]);
    assert_eq!(folder.run("weights m.json").column("against").len(), 3 * 13);

    let predicted = folder.run("predict m.json wine");
    let probabilities = ["probability:cultivar_1", "probability:cultivar_2", "probability:cultivar_3"];
    assert_eq!(predicted.rows()[0], [["row", "prediction", "score"], probabilities].concat());
    let [first, second, third] = probabilities.map(|name| numbers(predicted.column(name)));
    assert!((0..178).all(|row| (first[row] + second[row] + third[row] - 1.0).abs() < 1e-12) && first[0] > 0.9);
}

/// The figures are scikit-learn's `roc_auc_score` and `average_precision_score`, as means over the classes.
#[test]
fn the_areas_are_means_over_one_class_against_the_rest() {
    let train =
        Folder::new().run("train iris --classes all --use 1,2 --l2 1 --tol 1e-9 --json").json()["train"].clone();
    for (name, wanted) in [("accuracy", 0.813_333_333), ("auroc", 0.926_733_333), ("auprc", 0.857_686_848)] {
        assert!((train[name].as_f64().unwrap() - wanted).abs() < 1e-6, "{name}: {}", train[name]);
    }
}

/// Needs Debian's libsvm-tools. Outside CI it is skipped without them.
#[test]
fn svm_predict_agrees_with_an_exported_model() {
    let folder = Folder::new();
    if folder.shell("command -v svm-predict").code != 0 && std::env::var_os("CI").is_none() {
        return eprintln!("skipped: svm-predict is not installed");
    }
    let line = |row: &str| {
        let (values, label) = row.rsplit_once(",cultivar_").unwrap();
        let pairs: String = (1..).zip(values.split(',')).map(|(index, value)| format!(" {index}:{value}")).collect();
        format!("{label}{pairs}\n")
    };
    let wine = std::fs::read_to_string(format!("{PROJECT}/datasets/wine.csv")).unwrap();
    folder.write("data", wine.lines().skip(1).map(line).collect::<String>());
    let apply = "marginscope export m.json --out m && svm-scale -r m.range data > scaled && svm-predict";
    for words in ["--kernel linear -C 0.01", "--kernel poly", "--kernel rbf", "--l2 50", "-C 1 --probability"] {
        folder.run(&format!("train data --scale standard {words} --out m.json"));
        assert_eq!(folder.shell(&format!("{apply} scaled m labels")).code, 0);
        let labels = folder.read("labels");
        assert_eq!(folder.run("predict m.json data").column("prediction"), Vec::from_iter(labels.lines()), "{words}");
    }
    assert_eq!(folder.shell(&format!("{apply} -b 1 scaled m labels")).code, 0);
    let theirs = folder.shell("tr ' ' , < labels");
    let ours = folder.run("predict m.json data");
    for class in ["1", "2", "3"] {
        let both = numbers(theirs.column(class)).into_iter().zip(numbers(ours.column(&format!("probability:{class}"))));
        // LIBSVM stops its iteration at about this error.
        assert!(both.into_iter().all(|(theirs, ours)| (theirs - ours).abs() < 5e-3));
    }
}

#[test]
fn models_of_version_3_open_whole() {
    let folder = Folder::new();
    let run = |command: &str, name: &str, rest: &str| {
        folder.run(&format!("{command} '{PROJECT}/tests/fixtures/{name}' {rest}"))
    };
    for (name, figures) in [("v3-softmax.json", "97.3%, auROC 0.9985"), ("v3-pairs.json", "97.3%, auROC 0.9989")] {
        let predicted = run("predict", name, "iris");
        assert!(predicted.said.contains(figures), "{}", predicted.said);
        assert!(numbers(predicted.column("probability:setosa"))[0] > 0.9);
    }
    assert_eq!(run("vectors", "v3-pairs.json", "").column("row").len(), 51);
}

#[test]
fn a_checkpoint_goes_on_to_the_straight_run() {
    for words in ["--kernel rbf", "--l2 1 --optimizer lbfgs"] {
        let folder = Folder::new();
        let train = format!("train wine {words} --tol 1e-8 --json");
        assert_eq!(folder.run(&format!("{train} --max-steps 5 --checkpoint run")).code, 3);
        let [continued, straight] = ["--checkpoint run", ""].map(|more| folder.run(&format!("{train} {more}")));
        assert!(continued.said.contains("going on from step"), "{}", continued.said);
        assert_eq!(continued.json()["objective"], straight.json()["objective"], "{words}");
    }
}

#[test]
fn awkward_classes_get_a_message_or_a_sound_result() {
    let folder = Folder::new();
    folder.write("lonely.csv", table(31, |row| if row == 30 { 3 } else { row % 3 }));
    folder.write("rare.csv", table(32, |row| if row >= 30 { 3 } else { row % 3 }));
    for words in ["--l2 1", "-C 1"] {
        let lonely = folder.run(&format!("train lonely.csv {words} --json"));
        assert!(lonely.json()["status"] == "converged" && lonely.said.contains("c3"), "{}", lonely.said);
        folder.run(&format!("cv lonely.csv {words}")).assert_refused(1, "c3");

        // Three of the five folds have no row of c3 to score.
        let rare = folder.run(&format!("cv rare.csv {words} --scores s.csv --json"));
        assert!(rare.json()["best"]["auroc"].as_f64().unwrap() > 0.7, "{}", rare.said);
        assert_eq!(folder.shell("cat s.csv").column("prediction").len(), 32);
    }
    folder.run("train rare.csv --classes c0,c1,c7").assert_refused(1, "c7");
    let letters: String =
        (0..60).map(|row| format!("{},{}.5,{}\n", ["A", "B", "C"][row % 3], row % 7, row % 4)).collect();
    folder.write("letters.csv", format!("letter,width,edges\n{letters}"));
    folder.run("train letters.csv").assert_refused(1, "could as well be letter");
    folder.write("weightless.csv", "x,n,label\n1,1,a\n2,1,b\n3,0,c\n");
    folder.run("train weightless.csv --weight n").assert_refused(1, "class c has a weight of 0");
    folder.write("hundreds.csv", table(900, |row| row % 300));
    folder.run("train hundreds.csv").assert_refused(1, "200");
}
