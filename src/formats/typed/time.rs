//! Dates and times, spelled as a CSV file has them. They name rows or are categories, and are never numbers.

use chrono::{DateTime, NaiveTime};

pub const NANOS_IN_SECOND: i128 = 1_000_000_000;
pub const NANOS_IN_DAY: i128 = 86_400 * NANOS_IN_SECOND;

/// The moment so long after the start of 1970. Midnight is left off.
pub fn moment(nanos: i128) -> String {
    let seconds = i64::try_from(nanos.div_euclid(NANOS_IN_SECOND)).unwrap_or(i64::MAX);
    match DateTime::from_timestamp(seconds, nanos.rem_euclid(NANOS_IN_SECOND) as u32).map(|time| time.naive_utc()) {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date().to_string(),
        Some(moment) => moment.to_string(),
        None => format!("{seconds} s"),
    }
}

/// The time so long after midnight. The hours of a duration may pass 24.
pub fn of_day(nanos: i128) -> String {
    let sign = if nanos < 0 { "-" } else { "" };
    let seconds = (nanos / NANOS_IN_SECOND).abs();
    let fraction = match (nanos % NANOS_IN_SECOND).abs() {
        0 => String::new(),
        rest => format!(".{rest:09}").trim_end_matches('0').into(),
    };
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_keep_their_sign_and_fraction() {
        let spelled = [-1_800_000, 1_800_000, 100, 90_000_900].map(|millis| of_day(millis * 1_000_000));
        assert_eq!(spelled, ["-00:30:00", "00:30:00", "00:00:00.1", "25:00:00.9"]);
    }
}
