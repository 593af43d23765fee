//! Runs the cases in `tests/cases`, whose answers are closed forms or come from scikit-learn and LIBSVM.
//!
//! A case writes its `files` and runs each line of `run`. The rest is about the last line: its `exit` code, values
//! in its `json` (or, only if it converged, in `converged`), a `column` or the whole `matrix` of its CSV, and
//! patterns that it `says` on standard error. Numbers may be off by `within`, which is relative past 1.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::folder::{Folder, PROJECT};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    files: BTreeMap<String, String>,
    encoding: String,
    run: Value,
    exit: Option<Value>,
    json: BTreeMap<String, Value>,
    converged: BTreeMap<String, Value>,
    column: BTreeMap<String, Value>,
    matrix: Option<Value>,
    says: Vec<String>,
    within: Option<f64>,
}

fn listed(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_else(|| vec![value.clone()])
}

fn agrees(got: &Value, wanted: &Value, within: f64) -> bool {
    match (wanted, got.as_f64().or_else(|| got.as_str()?.parse().ok())) {
        (Value::Array(wanted), _) => {
            listed(got).len() == wanted.len()
                && listed(got).iter().zip(wanted).all(|(got, wanted)| agrees(got, wanted, within))
        }
        (Value::Number(wanted), Some(got)) => {
            wanted.as_f64().is_some_and(|wanted| (got - wanted).abs() <= within * wanted.abs().max(1.0))
        }
        _ => got == wanted,
    }
}

fn encoded(text: &str, encoding: &str) -> Vec<u8> {
    match encoding {
        "" => text.into(),
        "utf-16" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        label => encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.into(),
    }
}

fn check(case: &Case) {
    let (folder, name) = (Folder::new(), &case.name);
    for (file, text) in &case.files {
        folder.write(file, encoded(text, &case.encoding));
    }
    let mut runs: Vec<_> = listed(&case.run)
        .iter()
        .map(|line| folder.run(&line.as_str().unwrap().replace("{datasets}", "\"$DATASETS\"")))
        .collect();
    let last = runs.pop().unwrap();
    assert!(
        listed(case.exit.as_ref().unwrap_or(&json!(0))).contains(&json!(last.code)),
        "{name}: exit {}: {}",
        last.code,
        last.said
    );
    for pattern in &case.says {
        assert!(
            regex::Regex::new(&format!("(?i){pattern}")).unwrap().is_match(&last.said),
            "{name}: no /{pattern}/ in {}",
            last.said
        );
    }
    let if_converged = case.converged.iter().filter(|_| last.json()["status"] == "converged");
    let fields = case
        .json
        .iter()
        .chain(if_converged)
        .map(|(path, wanted)| (path.split('.').fold(last.json(), |value, key| value[key].clone()), wanted));
    let columns = case.column.iter().map(|(column, wanted)| (json!(last.column(column)), wanted));
    for (got, wanted) in fields.chain(columns).chain(case.matrix.iter().map(|wanted| (json!(last.rows()), wanted))) {
        assert!(agrees(&got, wanted, case.within.unwrap_or(1e-5)), "{name}: {got} is not {wanted}");
    }
}

fn check_file(name: &str) {
    let file: BTreeMap<String, Vec<Case>> =
        toml::from_str(&std::fs::read_to_string(format!("{PROJECT}/tests/cases/{name}.toml")).unwrap()).unwrap();
    file["case"].iter().for_each(check);
}

#[test]
fn sequences() {
    check_file("sequences");
}

#[test]
fn core() {
    check_file("core");
}

#[test]
fn kernels() {
    check_file("kernels");
}

#[test]
fn diagnosis() {
    check_file("diagnosis");
}

#[test]
fn files() {
    check_file("files");
}

#[test]
fn results() {
    check_file("results");
}

#[test]
fn faults() {
    check_file("faults");
}

#[test]
fn classes() {
    check_file("classes");
}

#[test]
fn analysis() {
    check_file("analysis");
}
