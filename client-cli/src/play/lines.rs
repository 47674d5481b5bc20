//! Lines of moves, as people type them and editors save them.

use std::io::{self, BufRead, Bytes};

use tonic::Code;

use crate::failure::{Failure, Result};

const MAX_LINE: usize = 4096;
const CR: u16 = b'\r' as u16;
const LF: u16 = b'\n' as u16;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

/// Gives each line as soon as it is whole, without its comment and stray spaces. It may be empty.
pub struct Lines<R> {
    bytes: Bytes<io::Chain<io::Cursor<Vec<u8>>, R>>,
    encoding: Encoding,
    number: u64,
    after_cr: bool,
}

impl<R: BufRead> Lines<R> {
    /// Waits for the first two bytes, which tell the encoding, unless a bare Enter comes first.
    pub fn new(mut reader: R) -> Result<Self> {
        use io::Read;
        let mut start = Vec::new();
        if reader.fill_buf().map_err(unreadable)? != b"\n" {
            reader.by_ref().take(2).read_to_end(&mut start).map_err(unreadable)?;
        }
        let encoding = match start[..] {
            [0xff, 0xfe] | [1..=0xff, 0] => Encoding::Utf16Le,
            [0xfe, 0xff] | [0, 1..=0xff] => Encoding::Utf16Be,
            _ => Encoding::Utf8,
        };
        let bytes = io::Cursor::new(start).chain(reader).bytes();
        Ok(Self { bytes, encoding, number: 0, after_cr: false })
    }

    /// The next byte of UTF-8, or code unit of UTF-16.
    fn unit(&mut self) -> Result<Option<u16>> {
        let mut byte = || self.bytes.next().transpose().map_err(unreadable);
        let Some(first) = byte()? else { return Ok(None) };
        Ok(Some(match self.encoding {
            Encoding::Utf8 => first.into(),
            Encoding::Utf16Le => byte()?.map_or(0xfffd, |high| u16::from_le_bytes([first, high])),
            Encoding::Utf16Be => byte()?.map_or(0xfffd, |low| u16::from_be_bytes([first, low])),
        }))
    }

    fn line(&mut self) -> Result<Option<String>> {
        self.number += 1;
        let mut units = Vec::new();
        loop {
            let unit = self.unit()?;
            let after_cr = std::mem::replace(&mut self.after_cr, unit == Some(CR));
            match unit {
                Some(LF) if after_cr => {}
                None if units.is_empty() => return Ok(None),
                None | Some(CR | LF) => break,
                Some(_) if units.len() == MAX_LINE => {
                    return Err(self.refuse(&format!("is longer than {MAX_LINE} characters")));
                }
                Some(unit) => units.push(unit),
            }
        }
        let line = tidy(&if self.encoding == Encoding::Utf8 {
            let bytes: Vec<u8> = units.iter().map(|&unit| unit as u8).collect();
            String::from_utf8_lossy(&bytes).into_owned()
        } else {
            String::from_utf16_lossy(&units)
        });
        if line.contains(|letter: char| letter.is_control() || letter == '\u{fffd}') {
            return Err(self.refuse("is not plain text in UTF-8 or UTF-16"));
        }
        Ok(Some(line))
    }

    fn refuse(&self, why: &str) -> Failure {
        let message = format!("line {} of the input {why}", self.number);
        Failure::new(Code::InvalidArgument, "BAD_INPUT", message)
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.line().transpose()
    }
}

/// A `#` begins a comment only at the start of a word, since some notations end a move with one.
fn tidy(line: &str) -> String {
    // A byte order mark, a zero-width space, and the end-of-file mark of DOS.
    let line = line.replace(['\u{feff}', '\u{200b}', '\u{1a}'], "");
    let words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
    words.collect::<Vec<_>>().join(" ")
}

fn unreadable(error: io::Error) -> Failure {
    Failure::new(Code::Internal, "FILE_ERROR", format!("cannot read the input: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Vec<String>> {
        Lines::new(bytes)?.collect()
    }

    #[test]
    fn every_encoding_and_line_ending_gives_the_same_lines() {
        for mark in ["", "\u{feff}"] {
            for ending in ["\n", "\r\n", "\r"] {
                let lines = ["# 上 opening", " 24/18 \t13/11\u{a0}", "", "Qh7# # mate", "é"];
                let text = mark.to_owned() + &lines.join(ending);
                let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
                let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
                for bytes in [text.into_bytes(), little, big] {
                    assert_eq!(read(&bytes).unwrap(), ["", "24/18 13/11", "", "Qh7#", "é"]);
                }
            }
        }
    }

    #[test]
    fn a_comment_may_be_in_any_code_page() {
        assert_eq!(read(b"a1 # caf\xe9\n").unwrap(), ["a1"]);
    }

    #[test]
    fn what_is_not_text_is_refused_with_its_line() {
        for bytes in [&b"a1\r\n\x89PNG\n"[..], b"a1\nb\0\n", b"\xff\xfea\0\n\0b"] {
            assert!(read(bytes).unwrap_err().message.starts_with("line 2 of the input is not"));
        }
        assert!(read(&[b'a'; MAX_LINE + 1]).unwrap_err().message.contains("longer than"));
    }
}
