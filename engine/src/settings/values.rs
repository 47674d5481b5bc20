//! Reads the kinds of value that settings have.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

/// `HOST:PORT`, or a bare port on the loopback address.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let expected = "expected HOST:PORT, such as 127.0.0.1:50051";
    let found = text.to_socket_addrs().map_err(|error| format!("{expected} ({error})"))?;
    // Clients default to IPv4, and `localhost` may name both.
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| expected.into())
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    const YEAR: Duration = Duration::from_secs(366 * 24 * 60 * 60);
    // In capitals, M would be months.
    match humantime::parse_duration(&text.to_lowercase()) {
        Ok(duration) if duration <= YEAR => Ok(duration),
        Ok(_) => Err("it must be a year at most"),
        Err(_) => Err("expected a time with its unit, such as 500ms, 10s or 5m"),
    }
}

pub fn folder(text: &str) -> Result<PathBuf, String> {
    let path = expand_home(text);
    path.read_dir().map_err(|error| format!("cannot read that folder: {error}"))?;
    Ok(path)
}

/// A shell leaves `~` alone in a file, and after `sqlite:`.
pub fn expand_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
