//! A saved model reads and scores its training file as training did, and other files as they are.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;

use super::Model;
use crate::data::Dataset;
use crate::error::Result;
use crate::formats::{self, Progress, Source};
use crate::run::Run;
use crate::settings::Settings;
use crate::testing::{assert_close, cases, csv, libsvm, read, rows, rows_of_many, start};

const ROWS: usize = 24;
const SITES: [&str; 3] = ["Orléans", "Tours", "ORLÉANS"];

fn fitted(bytes: &[u8], words: &str) -> (Run, Model) {
    let mut run = start(&read(bytes, words).unwrap(), words);
    run.finish();
    let file = tempfile::NamedTempFile::new().unwrap();
    run.model().save(file.path()).unwrap();
    (run, Model::load(file.path()).unwrap())
}

fn read_to_score(model: &Model, bytes: impl AsRef<[u8]>) -> Result<Dataset> {
    let source = Source::Memory { name: "new".into(), bytes: bytes.as_ref().into() };
    formats::read(&[source], &model.read_options(&Settings::new()), &Progress::default())
}

fn notes(model: &Model, text: &str) -> String {
    model.scores_with_notes(&read_to_score(model, text).unwrap()).unwrap().1.join("\n")
}

#[track_caller]
fn assert_scores_as_in_training(bytes: &[u8], words: &str) {
    let (run, model) = fitted(bytes, words);
    let data = read_to_score(&model, bytes).unwrap_or_else(|error| panic!("{words}: {error}"));
    let train = &run.prepared().problem.train;
    let ids = |data: &Dataset| (0..data.len()).map(|row| data.row_id(row)).collect::<Vec<_>>();
    assert_eq!(ids(&data), ids(&train.dataset), "{words}");
    let scores = model.scores(&data).unwrap();
    for (&row, &wanted) in train.rows.iter().zip(run.step_view().examine(&run.threads()).train.scores.of_positive()) {
        assert_close(scores[row as usize], wanted, 1e-9);
    }
    assert_eq!(model.classes.of_rows(&data, &mut Vec::new()).unwrap().iter().flatten().count(), train.len());
}

/// Columns: an id that is no count, three numbers, a category and the label.
fn cells(seed: u64) -> Vec<Vec<String>> {
    let line = |(row, (values, positive)): (usize, (Vec<f64>, bool))| {
        let id = (row * 37 % 101).to_string();
        let rest = [SITES[row / 2 % 3].into(), if positive { "touché" } else { "raté" }.into()];
        [id].into_iter().chain(values.iter().map(|value| format!("{value:.3}"))).chain(rest).collect()
    };
    rows(seed, ROWS, 3).into_iter().enumerate().map(line).collect()
}

fn model_words() -> impl Strategy<Value = &'static str> {
    select(vec!["l2=1", "kernel=rbf", "kernel=poly degree=2 normalize=true", "kernel=linear scale=maxabs"])
}

proptest! {
    #![proptest_config(cases(250))]

    #[test]
    fn a_table_scores_as_in_training_under_any_reading_flags(
        seed: u64, model in model_words(), decimal_comma: bool, keep_case: bool,
        separator in select(vec![(",", ""), (";", "separator=semicolon"), ("\t", ""), (":", "separator=colon"), (" ", "separator=space")]),
        header in select(vec![("lot a b c site label", ""), ("7 2019 2020 2021 5 9", "header=true"), ("", "header=false"), ("", ""), (">lot a b c site label", "format=csv")]),
        skipped in 0..4usize,
        columns in select(vec!["", "id=1", "id=none", "use=2,5", "ignore=1,3", "id=1 ignore=5"]),
        charset in select(vec![("utf-8", ""), ("utf-8", "charset=latin1"), ("latin1", ""), ("macintosh", "charset=macintosh"), ("utf-16le", "")]),
    ) {
        let decimal_comma = decimal_comma && separator.0 != ",";
        let mut lines: Vec<String> = cells(seed).iter().map(|cells| cells.join(separator.0)).collect();
        // What is skipped looks like rows, so that nothing but the flag tells where the table starts.
        let above = lines[..skipped].to_vec();
        lines.splice(0..0, above.into_iter().chain(Some(header.0.replace(' ', separator.0)).filter(|names| !names.is_empty())));
        let text = if decimal_comma { lines.join("\n").replace('.', ",") } else { lines.join("\n") };
        let bytes: Vec<u8> = match charset.0 {
            "utf-16le" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            label => encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(&text).0.into(),
        };
        let decimal = if decimal_comma { "comma" } else { "point" };
        let words = format!(
            "{model} {} {} {columns} {} label=6 skip={skipped} decimal={decimal} keep-case={keep_case}",
            separator.1, header.1, charset.1
        );
        assert_scores_as_in_training(&bytes, &words);
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn libsvm_text_scores_as_in_training(
        seed: u64, model in model_words(), flags in select(vec!["", "use=2,3", "ignore=1", "use=1,2,4 ignore=2", "format=libsvm scale=standard ignore=4"]),
    ) {
        assert_scores_as_in_training(libsvm(&rows(seed, ROWS, 4)).as_bytes(), &format!("{model} {flags}"));
    }

    #[test]
    fn arff_scores_as_in_training(seed: u64, model in model_words(), flags in select(vec!["", "id=lot", "use=a,site", "ignore=2 label=class"])) {
        let numbers: String = ["lot", "a", "b", "c"].map(|name| format!("@attribute {name} numeric\n")).concat();
        let body: String = cells(seed).iter().map(|cells| cells.join(",") + "\n").collect();
        let text = format!("@relation r\n{numbers}@attribute site {{{}}}\n@attribute class {{raté,touché}}\n@data\n{body}", SITES.join(","));
        assert_scores_as_in_training(text.as_bytes(), &format!("{model} {flags}"));
    }

    #[test]
    fn sequences_score_as_in_training(
        seed: u64, letters in select(vec!["ACGT", "MKLE"]), alphabet in select(vec!["auto", "dna", "protein"]),
        layout in select(vec![(">", ""), (",", "sequence=1 label=2 header=false"), (":", "sequence=1 label=2 separator=colon")]),
    ) {
        let mut text = String::new();
        for (row, (values, positive)) in rows(seed, ROWS, 12).into_iter().enumerate() {
            let sequence: String = values.iter().map(|value| char::from(letters.as_bytes()[(value.abs() * 100.0) as usize % 4])).collect();
            match layout.0 {
                ">" => writeln!(text, ">s{row} label={positive}\n{sequence}"),
                separator => writeln!(text, "{sequence}{separator}{positive}"),
            }.unwrap();
        }
        assert_scores_as_in_training(text.as_bytes(), &format!("length=2 alphabet={alphabet} {}", layout.1));
    }
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn many_classes_score_as_in_training(seed: u64, words in model_words(), is_sparse: bool, classes in 3..7u8) {
        let rows = rows_of_many(seed, 60, 4, classes);
        let text = if is_sparse { libsvm(&rows) } else { csv(&rows) };
        let (run, model) = fitted(text.as_bytes(), words);
        let data = read_to_score(&model, text).unwrap();
        let scores = model.class_scores(&data).unwrap();
        prop_assert_eq!(&scores, &run.model().class_scores(&data).unwrap());
        let in_training = run.step_view().examine(&run.threads()).train.scores;
        scores.into_iter().zip(in_training.rows().flatten()).for_each(|(got, &wanted)| assert_close(got, wanted, 1e-9));
        prop_assert!(model.scores(&data).is_err());
    }
}

#[test]
fn a_clean_file_needs_none_of_the_training_file_s_flags() {
    let clean = ["a,b\n1,2\n3,4\n5,6\n", "1,2\n3,4\n5,6\n"];
    let body = "1:2:n\n3:4:y\n5:6:n\n7:9:y\n";
    for (above, clean) in ["9:9:n\n8:8:y\na:b:label\n", "9:9:n\n8:8:y\n"].into_iter().zip(clean) {
        let training = format!("{above}{body}");
        let (_, model) = fitted(training.as_bytes(), "separator=colon skip=2 l2=1");
        let scores = |text: &str| model.scores(&read_to_score(&model, text).unwrap()).unwrap();
        assert_eq!(scores(clean), scores(&training)[..3]);
        assert_eq!(scores(&clean.replace(',', ":")), scores(clean));
    }
    let (_, model) = fitted(b"site,label\ncaf\xe9,y\nbar,n\ncaf\xe9,y\n", "charset=latin1 l2=1");
    assert_eq!(notes(&model, "site\ncafé\n"), "");
}

#[test]
fn what_is_odd_about_rows_to_score_is_said() {
    let (_, table) = fitted(b"gene,label\nAA,y\nbb,n\nAA,y\nbb,n\n", "l2=1");
    assert!(notes(&table, "gene\nAa\n").contains("AA and Aa in gene"));
    let (_, strict) = fitted(b"gene,label\nAA,y\nbb,n\nAA,y\nbb,n\n", "l2=1 keep-case=true");
    assert!(notes(&strict, "gene\nAa\n").contains("never saw (Aa)"));

    let (_, dna) = fitted(b">a label=1\nACGTACGTAA\n>b label=0\nTTGGCCTTGG\n", "length=2");
    assert!(notes(&dna, &format!(">long\n{}\n", "ACG".repeat(7))).contains("far longer than training's 10 letters"));
    assert!(notes(&dna, ">short\nACGT\n").contains("far shorter"));
    assert_eq!(notes(&dna, ">alike\nACGTACGTACGTAC\n"), "");
    for protein in [">p\nMKVLWEQLLPSFHRIEDMKQLW\n", "id,sequence\np,MKVLWEQLLPSFHRIEDMKQLW\n"] {
        assert!(read_to_score(&dna, protein).unwrap_err().to_string().contains("protein"));
    }

    let (_, cubic) = fitted(b"x,label\n0,n\n1,n\n2,y\n3,y\n", "kernel=poly");
    let huge = read_to_score(&cubic, "x\n1\n1e200\n").unwrap();
    assert!(cubic.scores(&huge).unwrap_err().to_string().contains("line 3: the score is not finite"));
}

#[test]
fn a_stray_byte_in_an_unused_cell_leaves_utf8_as_it_is() {
    let rows = "ok,Zürich,yes\nok,Bern,no\nok,Genève,no\nok,Zürich,yes\n".as_bytes();
    let far = "ok,Bern,no\n".repeat(30_000);
    for between in ["", &far] {
        let with_stray = [b"note,city,label\ncaf\xe9,Bern,no\n", between.as_bytes(), rows].concat();
        assert_scores_as_in_training(&with_stray, "charset=utf-8 ignore=note l2=1");
    }
    let (_, model) = fitted(&[b"note,city,label\n", rows].concat(), "ignore=note l2=1");
    for new in [&b"note,city\ncaf\xe9,Z\xc3\xbcrich\n"[..], b"note,city\ncaf\xe9,Z\xfcrich\n"] {
        assert!(model.scores(&read_to_score(&model, new).unwrap()).unwrap()[0] > 0.0);
    }
}
