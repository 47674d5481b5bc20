//! Reads text files, in whatever encoding and with whatever line ends they were saved.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_16BE, UTF_16LE};

/// Reads and decodes a whole file, and refuses one that is larger than `max_bytes`.
pub fn read(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        bail!("it is larger than the limit of {max_bytes} bytes");
    }
    Ok(decode_with_end(&bytes, true))
}

/// Decodes a file that may have been cut short, even in the middle of a character.
pub fn decode(bytes: &[u8]) -> String {
    decode_with_end(bytes, false)
}

fn decode_with_end(bytes: &[u8], is_whole: bool) -> String {
    let encoding = match bytes {
        // The detector does not recognise UTF-16, which may come without a byte-order mark.
        [0, 1..=255, ..] => UTF_16BE,
        [1..=255, 0, ..] => UTF_16LE,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, is_whole);
            // A Western European domain makes Latin-1 the choice in a close case.
            detector.guess(Some(b"fr"), Utf8Detection::Allow)
        }
    };
    // A byte-order mark overrides the encoding, and is dropped.
    encoding.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// Expands a leading `~/`, which a shell leaves alone in a settings file and after `sqlite:`.
pub fn expand_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_latin_1_file_is_not_taken_for_another_encoding() {
        for text in ["café", "s3cr£t\n", "pässwörd\n", "§abc123\n", "x7ñ!k\n", "sqlite:é.db\n"]
        {
            let bytes: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
            assert_eq!(decode_with_end(&bytes, true), text);
        }
    }
}
