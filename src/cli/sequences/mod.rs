//! The commands that put a sequence model to work, and what they share.

pub mod motifs;
pub mod mutate;
pub mod scan;
pub mod variants;

use clap::builder::RangedU64ValueParser;
use clap::{Arg, ArgMatches, ValueHint};

use super::{flags, output};
use crate::analysis::sequence::Scorer;
use crate::data::Class;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::numeric::Threads;
use crate::text;

/// The longest window or step. A batch of windows is held in memory.
const MOST_LETTERS: u64 = 1 << 28;

fn class() -> Arg {
    Arg::new("class")
        .long("class")
        .value_name("NAME")
        .allow_hyphen_values(true)
        .help("Of many classes, the one to score against the rest")
}

fn letters(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .value_name("N")
        .value_parser(RangedU64ValueParser::<usize>::new().range(1..=MOST_LETTERS))
        .help(help)
}

fn genome(help: &'static str) -> Arg {
    Arg::new("genome").long("genome").value_name("FILE").value_hint(ValueHint::FilePath).help(help)
}

fn window() -> Arg {
    letters("window", "The letters that are scored at a time. Default: as many as the longest training sequence has")
}

/// The class that a higher score speaks for.
fn class_given(matches: &ArgMatches, model: &Model) -> Result<Class> {
    let classes = &model.classes;
    let named = matches.get_one::<String>("class").map(|name| classes.named(name));
    match named {
        Some(Some(class)) if classes.are_many() || class == Class::POSITIVE => Ok(class),
        None if !classes.are_many() => Ok(Class::POSITIVE),
        _ if classes.are_many() => Err(Error::usage(format!(
            "give --class one of this model's classes: {}.",
            text::some_of(classes.names(), 20)
        ))),
        _ => Err(Error::usage(format!(
            "of two classes, the score is always for {}. Leave --class out.",
            classes.name(Class::POSITIVE)
        ))),
    }
}

fn scorer<'a>(matches: &ArgMatches, model: &'a Model) -> Result<Scorer<'a>> {
    model.alphabet()?;
    let threads = Threads::new(flags::given_settings(matches)?.params().thread_count());
    Scorer::new(model, Some(class_given(matches, model)?), threads)
}

fn window_given(matches: &ArgMatches, scorer: &Scorer) -> Result<usize> {
    let window = matches.get_one("window").copied().or_else(|| scorer.usual_length());
    let window =
        window.ok_or_else(|| Error::usage("this model does not record its sequences' length. Give --window."))?;
    scorer.check_length("the window", window)?.iter().for_each(|note| output::say("note", note));
    Ok(window)
}

/// A note on so many things, if there are any.
fn say_count(count: usize, noun: &str, rest: &str) {
    if count > 0 {
        output::say("note", &format!("{} {rest}", text::counted(count, noun)));
    }
}
