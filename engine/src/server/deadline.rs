//! The deadline that a client gives a call in its `grpc-timeout` header.

use std::time::Duration;

use http::HeaderMap;
use parlor_core::error::{Reason, Refusal};
use tokio::time::Instant;

/// A malformed header is ignored.
pub fn of(headers: &HeaderMap) -> Option<Instant> {
    Instant::now().checked_add(parse(headers.get("grpc-timeout")?.to_str().ok()?)?)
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
