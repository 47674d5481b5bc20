//! Parses the time control that `--clock` takes, such as `5m+3s`.

use std::time::Duration;

use parlor_proto::v1::ClockSettings;

const SPELLINGS: &str = "write 5m+3s for an increment, 10m,delay=12s for a delay, or 2d/move";

pub fn parse(text: &str) -> Result<ClockSettings, String> {
    // In lower case, since a capital M would be months.
    let text = text.to_lowercase().replace("per move", "/move");
    let text = text.replace("delay", ",delay").replace('+', ",+");
    let mut clock = ClockSettings::default();
    for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
        let (name, field, time) = if let Some(time) = part.strip_prefix('+') {
            ("the increment", &mut clock.increment, time)
        } else if let Some(time) = part.strip_prefix("delay") {
            ("the delay", &mut clock.delay, time.trim_start_matches([' ', '=']))
        } else if let Some(time) = part.strip_suffix("/move") {
            ("the time per move", &mut clock.per_move, time)
        } else {
            ("the starting time", &mut clock.initial, part)
        };
        let time = duration(name, time.trim())?.try_into();
        if field.replace(time.map_err(|_| format!("{name} is too long"))?).is_some() {
            return Err(format!("{name} is given twice: {SPELLINGS}"));
        }
    }
    let needs_initial = clock.per_move.is_none() || clock.increment.or(clock.delay).is_some();
    if needs_initial && clock.initial.is_none() {
        return Err(format!("the starting time is missing: {SPELLINGS}"));
    }
    Ok(clock)
}

/// A bare number is refused, since it is minutes to some players and seconds to others.
fn duration(name: &str, text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|_| format!("{name} needs a number and a unit (s, m, h or d): {SPELLINGS}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_clocks_as_people_write_them() {
        for (text, expected) in [
            ("5m+3s", [300, 3, 0, 0]),
            (" 5M + 3 S ", [300, 3, 0, 0]),
            ("3min+0", [180, 0, 0, 0]),
            ("10m,delay=12s", [600, 0, 12, 0]),
            ("10m delay 12s", [600, 0, 12, 0]),
            ("2d/move", [0, 0, 0, 172_800]),
            ("30s per move", [0, 0, 0, 30]),
            ("1h30m+30s, 5m/move", [5400, 30, 0, 300]),
        ] {
            let ClockSettings { initial, increment, delay, per_move } = parse(text).unwrap();
            let times = [initial, increment, delay, per_move];
            assert_eq!(times.map(|time| time.unwrap_or_default().seconds), expected, "{text}");
        }
    }

    #[test]
    fn says_what_is_wrong_with_a_clock() {
        for (text, why) in [
            ("5+3", "the starting time needs a number and a unit"),
            ("5m+", "the increment needs"),
            ("5m,3s", "the starting time is given twice"),
            ("+3s", "the starting time is missing"),
            ("1d/move,delay=3s", "the starting time is missing"),
            ("", "the starting time is missing"),
        ] {
            assert!(parse(text).unwrap_err().starts_with(why), "{text}");
        }
    }
}
