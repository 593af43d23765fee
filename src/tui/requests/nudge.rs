//! Changing a setting by an arrow key.

use super::settings::{assign, offer, value_of};
use crate::settings::{Kind, Setting, Settings};
use crate::text;
use crate::tui::message::{DONE, Reply};
use crate::tui::state::App;

pub fn nudge(app: &mut App, setting: Setting, by: i8) -> Reply {
    let Some(prepared) = app.prepared() else { return DONE };
    let spec = Settings::spec(setting.name())?;
    let now = value_of(app, setting);
    let choices = prepared.choices(spec);
    let next = if !choices.is_empty() && setting != Setting::Classes {
        let place = choices.iter().position(|choice| Some(choice) == now.as_ref());
        let next = place.map_or(0, |place| place + choices.len()).saturating_add_signed(by.into());
        Some(choices[next % choices.len()].clone())
    } else if matches!(spec.kind, Kind::Number(..) | Kind::Whole(..)) {
        let now = now.as_ref().and_then(|now| now.parse().ok());
        next_number(setting, now, by > 0, prepared.problem.train.len()).map(text::exact)
    } else {
        return offer(app, setting);
    };
    let mut assignments = vec![(spec.name, next.clone())];
    let sides = [(Setting::Positive, Setting::Negative), (Setting::Negative, Setting::Positive)];
    if let Some((_, other)) = sides.into_iter().find(|sides| sides.0 == setting) {
        let mut of_other = value_of(app, other);
        // Taking the other side's class swaps the two.
        if of_other == next {
            of_other = now.or(choices.into_iter().find(|class| Some(class) != next.as_ref()));
        }
        assignments.push((other.name(), of_other));
    }
    assign(app, assignments)
}

/// The next of 1, 2, 5, 10, 20, … above or below `x`.
fn round_neighbour(x: f64, up: bool) -> f64 {
    let decade = x.log10().floor() as i32;
    let ladder = (decade - 1..=decade + 1)
        .flat_map(|power| [1, 2, 5].map(|unit| format!("{unit}e{power}").parse().unwrap_or(x)));
    let rungs: Vec<f64> = ladder.filter(|&rung| if up { rung > x * 1.0001 } else { rung < x / 1.0001 }).collect();
    (if up { rungs.first() } else { rungs.last() }).copied().unwrap_or(x)
}

/// A number's next value; `None` switches the setting off.
fn next_number(setting: Setting, now: Option<f64>, up: bool, rows: usize) -> Option<f64> {
    use Setting::*;
    let sign = if up { 1.0 } else { -1.0 };
    match (setting, now) {
        (Sample, None) => (!up).then(|| round_neighbour(rows as f64, false)),
        (Sample, Some(count)) => Some(round_neighbour(count, up)).filter(|_| !up || count <= rows as f64),
        (Lr, None) => up.then_some(0.001),
        (Lr, Some(rate)) => Some(round_neighbour(rate, up)).filter(|&rate| rate >= 1e-6),
        (Holdout, _) => {
            Some((((10.0 * now.unwrap_or(0.0)).round() + sign) / 10.0).min(0.9)).filter(|&share| share > 0.0)
        }
        (_, None) => up.then_some(if setting == Split { 1.0 } else { 10.0 }),
        (C, Some(c)) if up && c >= 1e6 => Some(f64::INFINITY),
        (C, Some(f64::INFINITY)) => Some(1e6),
        (L1 | L2 | CacheMb | MaxSteps | MaxSeconds, Some(0.0)) => Some(if up {
            if setting == L1 {
                0.1
            } else if setting == L2 {
                0.001
            } else {
                1.0
            }
        } else {
            0.0
        }),
        (L1, Some(..=0.1)) | (L2, Some(..=0.001)) if !up => Some(0.0),
        (Split, Some(..=1.0)) if !up => None,
        (Degree | Length | Split | Seed | Threads | Skip, Some(x)) => Some(x + sign),
        (Coef0 | K2, Some(x)) => Some(((2.0 * x).round() + sign) / 2.0),
        (_, Some(x)) if x > 0.0 => Some(round_neighbour(x, up)),
        (_, Some(x)) => Some(x + sign),
    }
}
