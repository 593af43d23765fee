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
    let seconds = nanos / NANOS_IN_SECOND;
    format!("{:02}:{:02}:{:02}", seconds / 3600, (seconds / 60 % 60).abs(), (seconds % 60).abs())
}
