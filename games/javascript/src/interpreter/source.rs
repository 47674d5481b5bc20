//! A script's file.

use std::collections::BTreeSet;

use crate::error::{Error, Result, single_line};

/// A name that a declaration binds is this near its keyword, or is followed by `=`.
const DECLARATION_BYTES: usize = 400;
const MAX_NAMES: usize = 20_000;

pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: &[u8], bytes: &[u8]) -> Result<Self> {
        let name = single_line(&String::from_utf8_lossy(name), 200);
        let text = str::from_utf8(bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            Error::Fault(format!("{name}:{line}: the file is not UTF-8"))
        })?;
        Ok(Self { name, text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n") })
    }

    /// Words that may name a top-level variable. The interpreter finds out which do, so this needs
    /// no parser. It only has to leave out most of a dictionary.
    pub fn possible_variables(&self) -> Vec<&str> {
        let (mut names, mut declaration_end) = (BTreeSet::new(), 0);
        for (at, word) in self.words() {
            if matches!(word, "let" | "const" | "var" | "function" | "class") {
                declaration_end = at + DECLARATION_BYTES;
            } else if names.len() < MAX_NAMES
                && (at < declaration_end
                    || self.text[at + word.len()..].trim_start().starts_with('='))
            {
                names.insert(word);
            }
        }
        names.into_iter().collect()
    }

    /// The line that most likely declares a top-level variable.
    pub fn line_of_variable(&self, name: &str) -> Option<usize> {
        let line_start = |at: usize| self.text[..at].rfind('\n').map_or(0, |end| end + 1);
        let declares = |&at: &usize| {
            ["let ", "var "].iter().any(|it| self.text[line_start(at)..at].starts_with(it))
        };
        let uses = || self.words().filter(|(_, word)| *word == name).map(|(at, _)| at).take(100);
        uses().find(declares).or_else(|| uses().next()).map(|at| self.line_at(at))
    }

    pub fn line_of_export(&self) -> Option<usize> {
        self.text.rfind("export default").map(|at| self.line_at(at))
    }

    pub fn line_of_import(&self) -> Option<usize> {
        self.text.lines().position(|line| line.trim_start().starts_with("import")).map(|it| it + 1)
    }

    fn line_at(&self, at: usize) -> usize {
        self.text[..at].split('\n').count()
    }

    /// Each word, with its offset.
    fn words(&self) -> impl Iterator<Item = (usize, &str)> {
        let start = self.text.as_ptr().addr();
        (self.text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$'))
            .filter(|word| word.starts_with(|it: char| !it.is_numeric()))
            .map(move |word| (word.as_ptr().addr() - start, word))
    }
}
