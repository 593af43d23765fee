//! Every kind of data under every kind of model, through every command. Each pairing works or says why not.

use std::collections::BTreeMap;

use crate::folder::{Folder, PROJECT};

/// Each with the settings that read it.
const DATA: [&str; 11] = [
    "table.csv --label smoker",
    "zstd.parquet --label site",
    "table.xlsx --sheet Data",
    "columns.npz",
    "weighted.csv --weight w",
    "vectors.txt",
    "gram.txt",
    "sparse.arff",
    "two.fa",
    "three.fa",
    "peaks.bed --genome genome.fa --negatives shuffled",
];

const MODELS: [&str; 8] = [
    "--model logistic --l2 1",
    "--model logistic --l1 0.1 --threshold p=0.4",
    "--model logistic --kernel poly --degree 2 --l2 1 --class-weight balanced",
    "--model svm",
    "--kernel linear --optimizer cd",
    "--kernel poly --degree 2 --holdout 0.3",
    "--kernel gkm --length 5 --revcomp",
    "--kernel weighted-degree",
];

const OF_DATA: [&str; 8] = [
    "cv",
    "report --out page.html",
    "coefficients",
    "path",
    "audit",
    "show loss",
    "show derivation",
    "train --checkpoint run",
];

const OF_MODELS: [&str; 8] = [
    "importance m.json DATA",
    "vectors m.json",
    "weights m.json",
    "export m.json --format libsvm --out m.libsvm",
    "motifs m.json",
    "mutate m.json two.fa",
    "scan m.json genome.fa --window 20",
    "variants m.json one.vcf --genome genome.fa --window 20",
];

fn with_files() -> Folder {
    let folder = Folder::new();
    folder.shell(&format!("cp '{PROJECT}'/tests/fixtures/typed/* ."));
    let wave = |row: usize, column: usize| ((row * row + 7 * column * row + column) as f64).sin() + (row % 3) as f64;
    let letters =
        |row: usize| (0..20).map(move |place| ['A', 'C', 'G', 'T'][(wave(row, place).abs() * 9.0) as usize % 4]);
    let lines = |line: &dyn Fn(usize) -> String| (0..30).map(|row| line(row) + "\n").collect::<String>();
    let sequences =
        |classes| lines(&|row| format!(">s{row} label={}\n{}", row % classes, String::from_iter(letters(row))));

    let weighted = lines(&|row| format!("{},{},{},{}", wave(row, 1), wave(row, 2), row % 4, row % 3));
    folder.write("weighted.csv", format!("a,b,w,label\n{weighted}"));
    folder.write("vectors.txt", lines(&|row| format!("{} 1:{} {}:1", row % 2, wave(row, 1), 2 + row % 9)));
    let products =
        |row| String::from_iter((0..30).map(|other| format!(" {}:{}", other + 1, wave(row, 1) * wave(other, 1))));
    folder.write("gram.txt", lines(&|row| format!("{} 0:{}{}", row % 3, row + 1, products(row))));
    let words = String::from_iter((0..110).map(|word| format!("@attribute w{word} real\n")));
    let counts = lines(&|row| format!("{{{} 1,{} 2,110 {}}}", row % 6, 6 + row, ["a", "b"][row % 2]));
    folder.write("sparse.arff", format!("@relation r\n{words}@attribute class {{a,b}}\n@data\n{counts}"));
    folder.write("two.fa", sequences(2));
    folder.write("three.fa", sequences(3));
    folder.write("genome.fa", format!(">chr1\n{}", lines(&|row| letters(row).collect())));
    folder.write("peaks.bed", lines(&|row| format!("chr1\t{}\t{}", 20 * row, 20 * row + 20)));
    folder.write("one.vcf", format!("chr1\t41\tv\t{}\tAC\n", letters(2).next().unwrap()));
    folder
}

/// A refusal without its file's name and its numbers, so that like ones are listed once.
fn reason(said: &str, file: &str) -> String {
    let line = said.lines().find(|line| line.starts_with("error: ")).unwrap_or_else(|| panic!("no reason: {said}"));
    regex::Regex::new(r"\b\d[\d.,]*").unwrap().replace_all(&line.replace(file, "FILE"), "N").into()
}

#[test]
fn every_pairing_works_or_says_why_not() {
    let folder = with_files();
    let mut refusals = BTreeMap::<(String, String), usize>::new();
    for data in DATA {
        let file = data.split(' ').next().unwrap();
        let mut run = |line: String| {
            let done = folder.run(&line);
            assert!((0..=3).contains(&done.code) && !done.said.contains("panicked"), "{line}: {}", done.said);
            let works = [0, 3].contains(&done.code);
            assert!(!works || !done.out.is_empty() || line.contains("--out"), "{line} gave nothing");
            if !works {
                let command = line.split(' ').next().unwrap().into();
                *refusals.entry((command, reason(&done.said, file))).or_default() += 1;
            }
            works.then_some(done)
        };
        for model in MODELS {
            let Some(trained) = run(format!("train {data} {model} --out m.json --json")) else { continue };
            let to_score = if file.ends_with(".bed") { data } else { file };
            let said = run(format!("predict m.json {to_score}")).unwrap().said;
            if !model.contains("holdout") {
                let accuracy = 100.0 * trained.json()["train"]["accuracy"].as_f64().unwrap();
                assert!(said.contains(&format!("accuracy {accuracy:.1}%")), "{data} {model}: {accuracy} in {said}");
            }
            for command in OF_DATA {
                run(format!("{command} {data} {model}"));
            }
            for command in OF_MODELS {
                run(command.replace("DATA", to_score));
            }
            std::fs::remove_file(folder.path("run")).unwrap();
        }
    }
    let listed = refusals.iter().map(|((command, why), count)| format!("{command} ({count}): {why}\n"));
    insta::assert_snapshot!(String::from_iter(listed));
}
