//! Parsers for the values that several flags take.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::failure::{Failure, Result};

pub type Pair = (String, String);

pub fn pair(text: &str) -> Result<Pair, &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

/// Collects the pairs of a repeated flag, and refuses a key with two values.
pub fn to_map(flag: &str, pairs: &[Pair]) -> Result<BTreeMap<String, String>> {
    let mut map = BTreeMap::new();
    for (key, value) in pairs {
        if map.insert(key.clone(), value.clone()).is_some_and(|earlier| earlier != *value) {
            return Err(Failure::usage(format!("{flag} gives \"{key}\" two values")));
        }
    }
    Ok(map)
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let time = duration_or_zero(text).ok().filter(|time| !time.is_zero());
    time.ok_or("give a time above zero, such as 30 or 500ms")
}

/// Parses a duration. A bare number means seconds.
pub fn duration_or_zero(text: &str) -> Result<Duration, &'static str> {
    // Longer times are cut to this, so that adding one to an `Instant` cannot overflow.
    const LONGEST: Duration = Duration::from_secs(u32::MAX as u64);
    let time = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    time.map(|time| time.min(LONGEST)).ok_or("give a time, such as 30 or 500ms")
}

/// Parses a duration that may have a sign.
pub fn signed_duration(text: &str) -> Result<prost_types::Duration, &'static str> {
    const ADVICE: &str = "give a time other than zero, such as 2m or -30s";
    let text = text.trim();
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let time = duration(text.strip_prefix(['-', '+']).unwrap_or(text)).map_err(|_| ADVICE)?;
    let time = prost_types::Duration::try_from(time).map_err(|_| ADVICE)?;
    Ok(prost_types::Duration { seconds: time.seconds * i64::from(sign), nanos: time.nanos * sign })
}

/// Parses a time in RFC 3339. A bare date means its start, in UTC.
pub fn time(text: &str) -> Result<prost_types::Timestamp, &'static str> {
    // The parser expects ASCII.
    let time = Some(text.trim()).filter(|text| text.is_ascii()).and_then(|text| text.parse().ok());
    time.ok_or("give a time such as 2026-03-01 or 2026-03-01T18:00:00Z")
}
