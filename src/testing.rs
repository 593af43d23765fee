//! Seeded data and set-up that the tests share.

use std::fmt::Write;

use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

use crate::data::{Dataset, Inputs};
use crate::error::Result;
use crate::formats::{Progress, Source};
use crate::numeric::seeded;
use crate::run::{Origin, Run};
use crate::settings::Settings;

/// The same cases on every run. `TEST_SEED` gives others, for a longer search.
pub fn cases(count: u32) -> Config {
    Config {
        cases: count,
        rng_seed: RngSeed::Fixed(std::env::var("TEST_SEED").map_or(7, |seed| seed.parse().unwrap())),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

/// From `"kernel=rbf C=10"`.
pub fn settings(words: &str) -> Settings {
    words
        .split_whitespace()
        .map(|word| word.split_once('=').unwrap())
        .fold(Settings::new(), |all, (name, value)| all.with(name, value).unwrap())
}

pub fn read(bytes: impl AsRef<[u8]>, words: &str) -> Result<Dataset> {
    let origin = Origin::of(Source::Memory { name: "file".into(), bytes: bytes.as_ref().into() });
    origin.load(&settings(words), &Progress::default()).map(|inputs| inputs.train)
}

pub fn start(data: &Dataset, words: &str) -> Run {
    Run::start(Inputs { train: data.clone(), test: None }, settings(words).into(), true).unwrap()
}

/// Rows of overlapping classes, about a third of whose values are 0.
pub fn rows(seed: u64, count: usize, width: usize) -> Vec<(Vec<f64>, bool)> {
    let mut rng = seeded(seed);
    let mut value = |shift: f64| {
        if rng.random_bool(0.35) { 0.0 } else { (100.0 * (shift + rng.random_range(-2.0..2.0))).round() / 100.0 }
    };
    (0..count)
        .map(|row| row % 3 == 0)
        .map(|positive| ((0..width).map(|_| value(0.8 * f64::from(positive))).collect(), positive))
        .collect()
}

/// Rows of so many overlapping classes, which take turns. Each class is shifted in a direction of its own.
pub fn rows_of_many(seed: u64, count: usize, width: usize, classes: u8) -> Vec<(Vec<f64>, u8)> {
    let shifted = |((values, _), class): ((Vec<f64>, bool), u8)| {
        let shift = |column: u32| (f64::from(class) * f64::from(column + 1)).sin();
        let value = |(column, value): (u32, f64)| {
            if value == 0.0 { 0.0 } else { (100.0 * (value + shift(column))).round() / 100.0 }
        };
        ((0..).zip(values).map(value).collect(), class)
    };
    rows(seed, count, width).into_iter().zip((0..classes).cycle()).map(shifted).collect()
}

pub fn csv(rows: &[(Vec<f64>, impl Copy + Into<u8>)]) -> String {
    let mut text: String =
        (1..=rows[0].0.len()).map(|column| format!("f{column},")).chain(["label\n".into()]).collect();
    for (values, class) in rows {
        writeln!(text, "{}{}", values.iter().map(|value| format!("{value},")).collect::<String>(), (*class).into())
            .unwrap();
    }
    text
}

pub fn libsvm(rows: &[(Vec<f64>, impl Copy + Into<u8>)]) -> String {
    let pairs = |values: &[f64]| {
        (1..)
            .zip(values)
            .filter(|pair| *pair.1 != 0.0)
            .map(|(index, value)| format!(" {index}:{value}"))
            .collect::<String>()
    };
    rows.iter().map(|(values, class)| format!("{}{}\n", (*class).into(), pairs(values))).collect()
}

pub fn table(seed: u64, count: usize, width: usize) -> Dataset {
    read(csv(&rows(seed, count, width)), "").unwrap()
}

pub fn table_of_many(seed: u64, count: usize, width: usize, classes: u8) -> Dataset {
    read(csv(&rows_of_many(seed, count, width, classes)), "").unwrap()
}

#[track_caller]
pub fn assert_close(got: f64, wanted: f64, within: f64) {
    assert!((got - wanted).abs() <= within * wanted.abs().max(1.0), "{got} is not {wanted} to within {within}");
}
