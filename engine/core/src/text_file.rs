//! Text as editors really save it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use encoding_rs::{Encoding, WINDOWS_1252};

pub fn read(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        bail!("it is larger than the limit of {max_bytes} bytes");
    }
    Ok(decode(&bytes))
}

/// Reads UTF-8, UTF-16 or else Latin-1, and ends every line with a bare line feed.
pub fn decode(bytes: &[u8]) -> String {
    let encoding: &'static Encoding = match bytes {
        [0, 1..=255, ..] => encoding_rs::UTF_16BE,
        [1..=255, 0, ..] => encoding_rs::UTF_16LE,
        _ if is_utf8(bytes) => encoding_rs::UTF_8,
        _ => WINDOWS_1252,
    };
    // A byte-order mark overrides the guess, and is dropped.
    encoding.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// A file that was cut inside a character still is, if an earlier one shows it.
fn is_utf8(bytes: &[u8]) -> bool {
    str::from_utf8(bytes)
        .err()
        .is_none_or(|error| error.error_len().is_none() && !bytes[..error.valid_up_to()].is_ascii())
}

/// Expands a leading `~/`, which a shell leaves alone in a settings file and after `sqlite:`.
pub fn expand_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
