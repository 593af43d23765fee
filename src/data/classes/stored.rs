//! The classes as a model's file holds them.

use serde::{Deserialize, Serialize};

use super::Classes;
use crate::data::{Class, MOST_CLASSES, Matching};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Stored {
    Two {
        positive: String,
        negative: String,
        /// The labels on the positive side, where there are several.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        positives: Vec<String>,
        negatives: Vec<String>,
        left_out: Vec<String>,
        #[serde(default, skip_serializing_if = "Matching::is_default")]
        matching: Matching,
    },
    Many {
        names: Vec<String>,
        left_out: Vec<String>,
        #[serde(default, skip_serializing_if = "Matching::is_default")]
        matching: Matching,
    },
}

impl From<Classes> for Stored {
    fn from(classes: Classes) -> Self {
        let left_out = classes.left_out.clone();
        let matching = classes.matching;
        if classes.are_many() {
            return Self::Many { names: classes.names, left_out, matching };
        }
        let positives = classes.members(Class::POSITIVE);
        Self::Two {
            positive: classes.name(Class::POSITIVE).into(),
            negative: classes.name(Class::NEGATIVE).into(),
            positives: if positives.len() > 1 { positives.into() } else { Vec::new() },
            negatives: classes.members(Class::NEGATIVE).into(),
            left_out,
            matching,
        }
    }
}

impl TryFrom<Stored> for Classes {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        match stored {
            Stored::Two { positive, negative, positives, negatives, left_out, matching } => {
                let positives = if positives.is_empty() { vec![positive.clone()] } else { positives };
                Ok(Self { names: vec![negative, positive], members: vec![negatives, positives], left_out, matching })
            }
            Stored::Many { names, left_out, matching } if (3..=MOST_CLASSES).contains(&names.len()) => {
                Ok(Self::each_of(names, left_out, matching))
            }
            Stored::Many { .. } => Err("it names too few classes or too many"),
        }
    }
}
