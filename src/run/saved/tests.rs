//! The names in stored files. Many come from the code's own types, so a rename there must fail here.

use std::collections::BTreeSet;

use ciborium::Value;

use super::{Overlay, Saved};
use crate::data::Edit;
use crate::formats::Source;
use crate::run::{Breakpoint, Origin, Run, Setup};
use crate::testing::{csv, libsvm, read, rows, rows_of_many, start};

/// Adds the path to each key. A setting's name is data, and not part of the layout.
fn add_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    value.as_array().into_iter().flatten().for_each(|item| add_keys(item, path, keys));
    for (key, value) in value.as_map().into_iter().flatten() {
        let key = key.as_text().unwrap();
        if crate::settings::is_setting(key) && !value.is_map() && path.contains("settings") {
            continue;
        }
        let path = format!("{path}.{key}");
        add_keys(value, &path, keys);
        keys.insert(path);
    }
}

fn runs() -> Vec<Run> {
    let table = csv(&rows(1, 40, 2));
    let categories = "site,x,label\nA,1,p\na,2,q\nB,3,r\nB,5,p\n".to_owned();
    let sequences = ">a label=p\nACGTAC\n>b label=q\nTTGTCC\n>c label=p\nACGGAC\n".to_owned();
    let many = csv(&rows_of_many(4, 45, 2, 3));
    let fits = [
        (&table, "optimizer=lbfgs l2=1"),
        (&table, "optimizer=gd"),
        (&table, "l1=1 threshold=p=0.3"),
        (&table, "kernel=rbf probability=true"),
        (&table, "kernel=poly"),
        (&table, "kernel=linear C=1e6"),
        (&table, "kernel=gaussian"),
        (&table, "kernel=tanh"),
        (&table, "kernel=linear optimizer=cd"),
        (&csv(&rows(2, 3000, 2)), "kernel=rbf C=10"),
        (&libsvm(&rows(3, 20, 4)), "kernel=rbf"),
        (&categories, "keep-case=true negative=q l2=1"),
        (&sequences, "kernel=spectrum length=2"),
        (&sequences, "kernel=mixed-spectrum length=2"),
        (&sequences, "kernel=weighted-degree length=2"),
        (&many, "l2=1"),
        (&many, "kernel=rbf probability=true"),
        (&many, "kernel=linear max-steps=3"),
    ];
    let finished = |(text, words): (&String, &str)| {
        let mut run = start(&read(text, words).unwrap(), words);
        run.finish();
        run
    };
    fits.into_iter().map(finished).collect()
}

#[test]
fn stored_names_stay_as_they_are() {
    let mut keys = BTreeSet::new();
    let mut runs = runs();
    for run in &runs {
        add_keys(&serde_json::from_str(&run.model().to_json().unwrap()).unwrap(), "model", &mut keys);
    }
    let edits = vec![
        Edit::Remove { row: 0 },
        Edit::Flip { row: 1 },
        Edit::Move { row: 2, to: [0.0; 2] },
        Edit::Add { at: [1.0; 2], positive: true },
        Edit::Relabel { row: 3, label: 0 },
        Edit::Place { at: [2.0; 2], label: 1 },
    ];
    let settings = runs[0].settings().clone();
    runs[0].change_setup(Setup { settings, edits, pair: None }).unwrap();
    add_keys(&serde_json::from_str(&runs[0].model().to_json().unwrap()).unwrap(), "model", &mut keys);
    runs.push(runs[runs.len() - 1].pair("0", "2").unwrap());
    for run in &runs {
        let mut content = Saved::new(&Origin::of(Source::Stdin), run, None).content;
        let conditions = ["step = 5", "row 3 changes"].map(|typed| Breakpoint::parse(typed, run.prepared()));
        content.breakpoints = conditions.into_iter().flatten().collect();
        content.overlays.push(Overlay::of(run, true));
        add_keys(&Value::serialized(&content).unwrap(), "save", &mut keys);
    }
    insta::assert_snapshot!(Vec::from_iter(keys).join("\n"));
}
