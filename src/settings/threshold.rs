//! The values of `--threshold`.

use std::fmt;
use std::str::FromStr;

use crate::text;

/// How the score from which a row is called positive is arrived at.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Policy {
    Probability(f64),
    Score(f64),
    /// The highest threshold that finds this share of the positives.
    Recall(f64),
    /// The one that finds most, with this share of its alarms true.
    Precision(f64),
    /// The cheapest, where a miss costs as much as this many false alarms.
    Cost(f64),
}

impl Policy {
    /// Whether it is chosen on out-of-fold scores.
    pub fn is_chosen(self) -> bool {
        matches!(self, Self::Recall(_) | Self::Precision(_) | Self::Cost(_))
    }
}

impl FromStr for Policy {
    type Err = ();

    fn from_str(typed: &str) -> Result<Self, ()> {
        let (name, number) = typed.split_once('=').ok_or(())?;
        let x = number.trim().parse().ok().filter(|x: &f64| x.is_finite()).ok_or(())?;
        match name.trim() {
            "p" if x > 0.0 && x < 1.0 => Ok(Self::Probability(x)),
            "score" => Ok(Self::Score(x)),
            "recall" if x > 0.0 && x <= 1.0 => Ok(Self::Recall(x)),
            "precision" if x > 0.0 && x <= 1.0 => Ok(Self::Precision(x)),
            "cost" if x > 0.0 => Ok(Self::Cost(x)),
            _ => Err(()),
        }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, x) = match *self {
            Self::Probability(x) => ("p", x),
            Self::Score(x) => ("score", x),
            Self::Recall(x) => ("recall", x),
            Self::Precision(x) => ("precision", x),
            Self::Cost(x) => ("cost", x),
        };
        write!(f, "{name}={}", text::exact(x))
    }
}
