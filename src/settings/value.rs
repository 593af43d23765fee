//! The kinds of value that a setting takes: parsing, ranges and printing.

use std::collections::BTreeSet;
use std::num::ParseFloatError;
use std::str::FromStr;

use strum::EnumString;

use super::threshold::Policy;
use crate::text;

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Choice(&'static [&'static str]),
    /// The test that a number must pass, and that range in words.
    Number(fn(f64) -> bool, &'static str),
    /// From and to.
    Whole(u64, u64),
    /// True or false; its flag takes no value.
    Switch,
    /// True or false; its flag takes a value.
    Truth,
    Text,
    /// Any label of the WHATWG Encoding Standard, or auto.
    Charset,
    Columns,
    Classes,
    File,
    /// `COL=LEVEL,…`
    Levels,
    Weights,
    ClassWeights,
    Threshold,
}

pub const ANY: Kind = Kind::Number(f64::is_finite, "a finite number");
pub const POSITIVE: Kind = Kind::Number(|x| x > 0.0 && x.is_finite(), "a number above 0");
pub const POSITIVE_OR_INFINITE: Kind = Kind::Number(|x| x > 0.0, "a number above 0, or inf");
pub const NOT_NEGATIVE: Kind = Kind::Number(|x| x >= 0.0 && x.is_finite(), "a number from 0 up");
pub const SHARE: Kind = Kind::Number(|x| (0.0..1.0).contains(&x), "a share from 0 to below 1, such as 0.2");

/// Other ways in which people write a choice.
const ALIASES: &[(&str, &str)] = &[
    ("0/1", "01"),
    ("±1", "pm1"),
    ("+-1", "pm1"),
    ("l-bfgs", "lbfgs"),
    ("polynomial", "poly"),
    ("sigmoid", "tanh"),
    ("tsv", "csv"),
    ("latin-1", "windows-1252"),
    (",", "comma"),
    (".", "point"),
    (";", "semicolon"),
    (":", "colon"),
    ("|", "pipe"),
    (" ", "space"),
    ("\t", "tab"),
    ("\\t", "tab"),
];

impl Kind {
    /// What a value must be, to finish the sentence "NAME must be …".
    pub fn range(self) -> String {
        match self {
            Self::Choice(names) => format!("one of {}", names.join(", ")),
            Self::Number(_, words) => words.into(),
            Self::Whole(least, u64::MAX) => format!("a whole number from {least} up"),
            Self::Whole(least, most) => format!("a whole number from {least} to {}", text::grouped(most)),
            Self::Switch | Self::Truth => "true or false".into(),
            Self::Text => "a name".into(),
            Self::File => "a file's name".into(),
            Self::Charset => "auto, or an encoding's label, such as utf-8, latin2 or shift_jis".into(),
            Self::Columns => "a list of columns, such as a,b".into(),
            Self::Classes => "all, or a list of classes, such as a,b,c".into(),
            Self::Levels => {
                "COL=LEVEL, or a list of those, with \"double quotes\" around one that holds a comma".into()
            }
            Self::Threshold => {
                "p=X, recall=X or precision=X with X between 0 and 1, score=X, or cost=X with X above 0".into()
            }
            Self::Weights => "a list of numbers from 0 up, not all 0, such as 1,1,1".into(),
            Self::ClassWeights => "none, balanced, or NAME=X with X above 0".into(),
        }
    }

    /// The values to offer for completion.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Choice(names) => names,
            Self::Switch | Self::Truth => &["false", "true"],
            Self::Classes => &[crate::data::ALL_CLASSES],
            Self::ClassWeights => &["none", "balanced"],
            Self::Charset => &["auto", "utf-8", "utf-16le", "utf-16be", "windows-1252"],
            Self::Threshold => &["p=", "score=", "recall=", "precision=", "cost="],
            Self::Number(..)
            | Self::Whole(..)
            | Self::Text
            | Self::File
            | Self::Columns
            | Self::Levels
            | Self::Weights => &[],
        }
    }

    /// The one spelling in which a value is kept, if it is in range.
    pub fn canonical(self, typed: &str) -> Option<String> {
        let value = typed.trim();
        let lower = typed.trim().to_lowercase();
        let word = ALIASES.iter().find(|alias| alias.0 == typed || alias.0 == lower).map_or(&*lower, |alias| alias.1);
        match self {
            Self::Choice(names) => names.contains(&word).then(|| word.into()),
            Self::Charset if word == "auto" => Some(lower),
            Self::Charset => encoding_rs::Encoding::for_label_no_replacement(word.as_bytes())
                .map(|known| known.name().to_lowercase()),
            Self::Number(fits, _) => value.parse().ok().filter(|&x| fits(x)).map(text::exact),
            Self::Whole(least, most) => {
                let in_exponent_form =
                    || value.parse().ok().filter(|x: &f64| x.fract() == 0.0 && *x >= 0.0).map(|x| x as u64);
                value
                    .parse()
                    .ok()
                    .or_else(in_exponent_form)
                    .filter(|n| (least..=most).contains(n))
                    .map(|n| n.to_string())
            }
            Self::Switch | Self::Truth => match lower.as_str() {
                "true" | "yes" | "on" | "1" => Some("true".into()),
                "false" | "no" | "off" | "0" => Some("false".into()),
                _ => None,
            },
            Self::Text | Self::File => (!value.is_empty()).then(|| value.into()),
            Self::Columns | Self::Classes => Some(join_list(&split_list(value))).filter(|list| !list.is_empty()),
            Self::Levels => {
                Self::Columns.canonical(value).filter(|list| split_list(list).iter().all(|item| item.contains('=')))
            }
            Self::Threshold => lower.parse().ok().as_ref().map(Policy::to_string),
            Self::Weights => {
                let weights =
                    value.split(',').map(|weight| NOT_NEGATIVE.canonical(weight)).collect::<Option<Vec<_>>>()?;
                weights.iter().any(|weight| weight != "0").then(|| weights.join(","))
            }
            Self::ClassWeights if self.words().contains(&lower.as_str()) => Some(lower),
            Self::ClassWeights => class_weights(value).map(|_| value.into()),
        }
    }
}

/// A list of columns or of classes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Names(pub Vec<String>);

#[derive(Debug, Clone, PartialEq)]
pub struct Numbers(pub Vec<f64>);

/// How the classes are weighed.
#[derive(Debug, Clone, PartialEq)]
pub enum Weighting {
    /// So that each class weighs the same in all.
    Balanced,
    /// A class that is not named has a weight of 1.
    ByName(Vec<(String, f64)>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Separator {
    Comma = b',',
    Semicolon = b';',
    Tab = b'\t',
    Pipe = b'|',
    Space = b' ',
    Colon = b':',
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

impl FromStr for Names {
    type Err = std::convert::Infallible;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        Ok(Self(split_list(list)))
    }
}

impl FromStr for Numbers {
    type Err = ParseFloatError;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        list.split(',').map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl FromStr for Weighting {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        match text {
            "balanced" => Ok(Self::Balanced),
            "none" => Ok(Self::ByName(Vec::new())),
            pairs => class_weights(pairs).map(Self::ByName).ok_or(()),
        }
    }
}

/// The names in a list. One that holds a comma is written in double quotes, as in CSV.
pub fn split_list(list: &str) -> Vec<String> {
    let first =
        csv::ReaderBuilder::new().has_headers(false).from_reader(list.as_bytes()).into_records().flatten().next();
    first.iter().flatten().map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
}

pub fn join_list(names: &[String]) -> String {
    let quote = |name: &String| {
        if name.contains([',', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.clone() }
    };
    names.iter().map(quote).collect::<Vec<_>>().join(",")
}

/// The pairs in `NAME=X,NAME=X`.
fn class_weights(value: &str) -> Option<Vec<(String, f64)>> {
    let pair = |item: &String| {
        let (name, weight) = item.rsplit_once('=')?;
        Some((name.to_owned(), POSITIVE.canonical(weight)?.parse().ok()?))
    };
    split_list(value).iter().map(pair).collect::<Option<Vec<_>>>().filter(|pairs| {
        !pairs.is_empty() && pairs.iter().map(|pair| &pair.0).collect::<BTreeSet<_>>().len() == pairs.len()
    })
}
