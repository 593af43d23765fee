use std::fmt::Write;

use rand::RngExt;

use crate::numeric::scalar::sigmoid;
use crate::numeric::seeded;
use crate::testing::{read, start};

/// The class is the sign of a·b, turned over at site C. The other columns say nothing.
fn interplay(rows: usize) -> String {
    let mut rng = seeded(1);
    let mut text = "noise,a,site,b,colour,label\n".to_owned();
    for _ in 0..rows {
        let [noise, a, b] = [(); 3].map(|()| rng.random_range(-1.0..1.0f64));
        let site = ["A", "B", "C"][rng.random_range(0..3)];
        let colour = ["red", "blue"][rng.random_range(0..2)];
        writeln!(text, "{noise:.3},{a:.3},{site},{b:.3},{colour},{}", (a * b > 0.0) != (site == "C")).unwrap();
    }
    text
}

#[test]
fn columns_that_matter_only_together_are_found_on_rows_that_were_not_fitted() {
    let data = read(interplay(600), "").unwrap();
    for words in ["kernel=rbf C=10", "kernel=rbf C=10 holdout=0.3"] {
        let mut run = start(&data, words);
        run.finish();
        let found = run.importance().unwrap();
        let (used, idle) = found.split_at(3);
        assert!(used.iter().all(|own| ["a", "b", "site"].contains(&&*own.column) && own.mean > 0.2), "{found:?}");
        assert!(idle.iter().all(|own| own.mean.abs() < 0.03 && own.sd > 0.0), "{found:?}");
    }
}

#[test]
fn dependence_is_the_mean_of_the_predictions_with_the_column_changed() {
    let text = interplay(40);
    let data = read(&text, "").unwrap();
    let mut run = start(&data, "l2=1 kernel=poly degree=2 model=logistic");
    run.finish();
    let model = run.model();
    for (column, place) in [("a", 1), ("site", 2)] {
        let found = model.dependence(&data, column).unwrap();
        for (value, means) in found.values.iter().zip(&found.means) {
            let changed = |(number, line): (usize, &str)| {
                let mut cells: Vec<&str> = line.split(',').collect();
                cells[place] = if number == 0 { column } else { value };
                cells.join(",") + "\n"
            };
            let changed = read(text.lines().enumerate().map(changed).collect::<String>(), "categorical=site").unwrap();
            let mean = model.scores(&changed).unwrap().into_iter().map(sigmoid).sum::<f64>() / 40.0;
            assert!((means[0] - mean).abs() < 1e-9, "{column} {value}");
        }
    }
    assert!(model.dependence(&data, "sight").unwrap_err().to_string().contains("Did you mean site?"));
}

#[test]
fn dependence_keeps_large_neighbouring_values_apart() {
    let line =
        |row: u64| format!("{},{}\n", 1_700_000_000 + row % 5, ["no", "yes"][usize::from(row % 5 + row % 3 > 3)]);
    let data = read(format!("when,label\n{}", (0..30).map(line).collect::<String>()), "").unwrap();
    let mut run = start(&data, "l2=1");
    run.finish();
    let values = run.model().dependence(&data, "when").unwrap().values;
    let past_the_first: Vec<f64> = values.iter().map(|value| value.parse::<f64>().unwrap() - 1.7e9).collect();
    assert_eq!(past_the_first, [0.0, 1.0, 2.0, 3.0, 4.0]);
}
