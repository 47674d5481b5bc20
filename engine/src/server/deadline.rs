//! The deadline that a client gives a call in its `grpc-timeout` or `connect-timeout-ms` header.

use std::time::Duration;

use http::{HeaderMap, HeaderValue};
use parlor_core::error::{Reason, Refusal, Result};
use tokio::time::Instant;

use super::protocol::Protocol;

/// A malformed `grpc-timeout` is ignored.
pub fn of(headers: &HeaderMap, protocol: Protocol) -> Result<Option<Instant>> {
    let timeout = match protocol {
        Protocol::Grpc => headers.get("grpc-timeout").and_then(|it| parse(it.to_str().ok()?)),
        _ => headers.get("connect-timeout-ms").map(parse_milliseconds).transpose()?,
    };
    Ok(timeout.and_then(|timeout| Instant::now().checked_add(timeout)))
}

fn parse_milliseconds(header: &HeaderValue) -> Result<Duration> {
    let digits = header.to_str().ok().filter(|digits| digits.len() <= 10);
    digits.and_then(|digits| digits.parse().ok()).map(Duration::from_millis).ok_or_else(|| {
        Reason::InvalidField.because("Connect-Timeout-Ms must be a number of up to 10 digits")
    })
}

pub fn exceeded() -> Refusal {
    Reason::DeadlineExceeded.because("the call's deadline has passed")
}

/// The header is a number and a unit, such as `250m`.
fn parse(timeout: &str) -> Option<Duration> {
    let (number, unit) = timeout.split_at_checked(timeout.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(60 * 60),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(number.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_unit_is_read_and_anything_else_is_ignored() {
        let timeouts = ["2H", "120M", "7200S", "7200000m"].map(parse);
        assert_eq!(timeouts, [Some(Duration::from_secs(7200)); 4]);
        assert_eq!(["5u", "5000n"].map(parse), [Some(Duration::from_micros(5)); 2]);
        assert_eq!(["", "S", "5", "5s", "-1S", "99999999999H"].map(parse), [None; 6]);
    }
}
