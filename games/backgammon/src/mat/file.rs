//! Parses a file's syntax: its tags, games and rows. Nothing is checked against the rules here.

use parlor_sdk::{Refusal, Result, Seat};

use super::columns::Columns;
use super::row::{self, CellContent, Row};
use super::{quote, refuse};

#[derive(Default)]
pub struct MatFile<'a> {
    tags: Vec<(String, &'a str)>,
    /// The match length, or 0 for money play.
    pub length: u32,
    pub games: Vec<MatGame<'a>>,
    pub columns: Columns,
    /// The number of the last line, if it has no line ending and so may be truncated.
    pub unterminated_line: Option<u32>,
    /// Whether the file ends in the heading of a game.
    pub ends_in_heading: bool,
}

/// One game of the file.
pub struct MatGame<'a> {
    /// The line of the names and scores.
    pub line: u32,
    pub names: [&'a str; 2],
    pub scores: [i32; 2],
    pub rows: Vec<(u32, Row<'a>)>,
}

impl MatGame<'_> {
    pub fn contents(&self) -> impl DoubleEndedIterator<Item = CellContent<'_>> {
        self.rows.iter().flat_map(|(_, row)| &row.cells).map(|cell| cell.content)
    }

    fn has_result(&self) -> bool {
        self.contents().rev().take(3).any(|content| matches!(content, CellContent::Wins { .. }))
    }

    /// Returns 1 if the players have changed columns since the first game, and otherwise 0. XOR a
    /// column with this to get its seat.
    pub fn column_swap(&self, [left, right]: [&str; 2]) -> Seat {
        Seat::from(left != right && self.names == [right, left])
    }
}

impl<'a> MatFile<'a> {
    pub fn parse(file: &'a str) -> Result<Self> {
        // A file that was cut in the middle of a character ends in a replacement character.
        let file = file.trim_start_matches('\u{feff}').trim_end_matches(['\u{fffd}', '\u{1a}']);
        let last_line = file.split('\n').count() as u32;
        let mut lines = (1..).zip(file.split('\n')).filter(|(_, text)| !text.trim().is_empty());
        let mut parsed = Self::default();
        parsed.read_preamble(&mut lines)?;
        for (line, text) in lines {
            parsed.unterminated_line = (line == last_line).then_some(line);
            parsed.read_line(line, text)?;
        }
        if parsed.games.is_empty() {
            return Err(refuse(last_line, "the file ends before its first game names the players"));
        }
        Ok(parsed)
    }

    /// The value of a tag such as `; [Cube Limit "64"]`, named in lower case without spaces.
    pub fn tag(&self, name: &str) -> Option<&'a str> {
        self.tags.iter().rev().find(|(known, _)| known == name).map(|&(_, value)| value)
    }

    /// Reads up to the first game's heading. Titles and notes are skipped.
    fn read_preamble(&mut self, lines: &mut impl Iterator<Item = (u32, &'a str)>) -> Result<()> {
        let mut length = None;
        for (_, text) in lines {
            self.tags.extend(tag(text));
            length = match_length(text).or(length);
            if let Some(length) = length.filter(|_| is_heading(text)) {
                (self.length, self.ends_in_heading) = (length, true);
                return Ok(());
            }
        }
        Err(Refusal::invalid(match length {
            Some(_) => "the file holds no game: no line such as \"Game 1\" follows the length",
            None => "this is no mat file: it has no line such as \"7 point match\"",
        }))
    }

    fn read_line(&mut self, line: u32, text: &'a str) -> Result<()> {
        let is_truncated = self.unterminated_line.is_some();
        let is_comment = text.trim_start().starts_with([';', '#']);
        let Some(mat_game) = self.games.last_mut().filter(|_| !self.ends_in_heading) else {
            match players(text).filter(|_| tag(text).is_none()) {
                Some((names, scores)) => {
                    self.games.push(MatGame { line, names, scores, rows: Vec::new() });
                    self.ends_in_heading = false;
                }
                None if is_truncated || is_comment => {}
                None => return Err(refuse(line, "a game begins with \"NAME : 0  NAME : 0\"")),
            }
            return Ok(());
        };
        if is_comment {
            return Ok(());
        }
        if is_heading(text)
            || is_truncated && "game ".starts_with(&text.trim().to_ascii_lowercase())
        {
            self.ends_in_heading = true;
        } else if match_length(text).is_some() {
            return Err(refuse(line, "a second match begins here; import each by itself"));
        } else if mat_game.has_result() {
            // Notes may follow a game, but no more play.
            let is_play = |row: Row| row.is_numbered && !row.cells.is_empty();
            if row::parse(text, is_truncated).is_ok_and(is_play) {
                return Err(refuse(line, "play goes on after the game was won"));
            }
        } else if row::is_row(text) {
            let row = row::parse(text, is_truncated).map_err(|why| refuse(line, why))?;
            self.columns.measure(&row);
            mat_game.rows.extend((!row.cells.is_empty()).then_some((line, row)));
        } else if !is_truncated {
            return Err(refuse(line, format!("{} is no row of a game", quote(text))));
        }
        Ok(())
    }
}

fn tag(line: &str) -> Option<(String, &str)> {
    let inside = line.trim().trim_start_matches(';').trim_start().strip_prefix('[')?;
    let (name, value) = inside.strip_suffix(']')?.split_once(['"', '“'])?;
    let name = String::from_iter(name.split_whitespace()).to_ascii_lowercase();
    Some((name, value.trim().trim_end_matches(['"', '”']).trim()))
}

fn match_length(line: &str) -> Option<u32> {
    let line = line.to_ascii_lowercase();
    match line.split([' ', '\t', '\u{a0}', '-']).filter(|it| !it.is_empty()).collect::<Vec<_>>()[..]
    {
        [length, "point" | "points", last, ..] if last.starts_with("match") => length.parse().ok(),
        _ => None,
    }
}

fn is_heading(line: &str) -> bool {
    let mut words = line.split_whitespace();
    words.next().is_some_and(|word| word.eq_ignore_ascii_case("game"))
        && words.next().is_some_and(|word| word.parse::<u32>().is_ok())
        && words.next().is_none()
}

/// Reads `Ann : 2    Bob: 0`. A name may hold spaces, digits and colons.
fn players(line: &str) -> Option<([&str; 2], [i32; 2])> {
    let (rest, right_score) = line.rsplit_once(':')?;
    let right_score = right_score.trim().parse().ok()?;
    let split_at = |(colon, mark): (usize, &str)| {
        let after = rest[colon + mark.len()..].trim_start();
        let right = after.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let score = after[..after.len() - right.len()].parse().ok()?;
        let names = || [rest[..colon].trim(), right.trim()];
        right.starts_with(char::is_whitespace).then(|| (names(), [score, right_score]))
    };
    rest.match_indices(" :").chain(rest.match_indices(":")).find_map(split_at)
}
