//! Reads the kinds of value that settings have.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use http::uri::Authority;
use parlor_core::text_file::expand_home;

use crate::admission::key_file::KeyFile;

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
    const LONGEST: Duration = Duration::from_secs(20 * 366 * 24 * 60 * 60);
    // The parser would read a capital M as months.
    match humantime::parse_duration(&text.to_lowercase()) {
        Ok(duration) if duration <= LONGEST => Ok(duration),
        Ok(_) => Err("it must be 20 years at most"),
        Err(_) => Err("expected a time with its unit, such as 500ms, 10s or 5m"),
    }
}

/// A duration that is not zero.
pub fn period(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|period| !period.is_zero()).ok_or("it must be more than zero")
}

/// A whole number from 1, which may have separators between its thousands.
pub fn count<T: FromStr>(text: &str) -> Result<T, &'static str> {
    let expected = "expected a whole number from 1 to 4,000,000,000";
    let groups: Vec<&str> = text.split([',', '_', ' ']).collect();
    let digits = groups.concat();
    let in_thousands = groups[1..].iter().all(|group| group.len() == 3);
    match digits.parse::<u32>() {
        Ok(1..=4_000_000_000) if in_thousands => digits.parse().map_err(|_| expected),
        _ => Err(expected),
    }
}

pub fn threads(text: &str) -> Result<usize, &'static str> {
    count(text).ok().filter(|&threads| threads <= 1024).ok_or("expected a number from 1 to 1,024")
}

/// An amount of memory.
pub fn bytes(text: &str) -> Result<usize, &'static str> {
    let size = disk_bytes(text).ok().filter(|&size| size <= 1 << 30).map(|size| size as usize);
    size.ok_or("expected a size up to 1GiB, such as 65536, 512KiB or 4MiB")
}

/// A number of bytes, with or without a unit.
pub fn disk_bytes(text: &str) -> Result<u64, &'static str> {
    let expected = "expected a size, such as 500MB, 64GiB or 2TiB";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit: u64 = match unit.to_lowercase().as_str() {
        "" | "b" => 1,
        "k" | "kb" => 1_000,
        "m" | "mb" => 1_000_000,
        "g" | "gb" => 1_000_000_000,
        "t" | "tb" => 1_000_000_000_000,
        "ki" | "kib" => 1 << 10,
        "mi" | "mib" => 1 << 20,
        "gi" | "gib" => 1 << 30,
        "ti" | "tib" => 1 << 40,
        _ => return Err(expected),
    };
    count(number.trim()).ok().and_then(|number| unit.checked_mul(number)).ok_or(expected)
}

pub fn switch(text: &str) -> Result<bool, &'static str> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err("expected true or false"),
    }
}

/// A site, written as a browser writes it in the `Origin` header, or `*`.
pub fn origin(text: &str) -> Result<String, &'static str> {
    let origin = text.trim_end_matches('/').to_lowercase();
    let is_host = |host: &str| host.parse::<Authority>().is_ok() && !host.contains(['*', '@']);
    let usual_port = match origin.split_once("://") {
        None if text == "*" => return Ok(origin),
        Some(("http", host)) if is_host(host) => ":80",
        Some(("https", host)) if is_host(host) => ":443",
        Some((_, host)) if is_host(host) => "",
        _ => return Err("expected * or whole sites with no path, such as https://example.com"),
    };
    Ok(origin.strip_suffix(usual_port).unwrap_or(&origin).to_owned())
}

/// An error names the path, so a secret that was given in its place must not get that far.
pub fn path(text: &str) -> Result<PathBuf, &'static str> {
    let is_secret = text.contains("-----BEGIN") || KeyFile::is_key(text);
    (!is_secret).then(|| expand_home(text)).ok_or("expected a file's path, not its contents")
}

pub fn folder(text: &str) -> Result<PathBuf, String> {
    let path = expand_home(text);
    path.read_dir().map_err(|error| format!("cannot read that folder: {error}"))?;
    Ok(path)
}
