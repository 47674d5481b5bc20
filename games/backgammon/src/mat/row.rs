//! One line of a game, such as ` 7) 42: 25/23 8/4    Doubles => 2`.
//!
//! Programs differ in where they put the cells, so a cell is recognised by its first word.

use super::quote;
use crate::action::Action;
use crate::dice::{Dice, parse_faces};

const TAB_WIDTH: usize = 8;

pub struct Row<'a> {
    pub is_numbered: bool,
    pub cells: Vec<Cell<'a>>,
}

pub struct Cell<'a> {
    pub content: CellContent<'a>,
    /// How far from the margin it begins.
    pub offset: usize,
    /// The white space before it.
    pub gap: &'a str,
}

/// What one cell of a row says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CellContent<'a> {
    Roll {
        dice: Dice,
        play: WrittenPlay<'a>,
    },
    Cube(Action),
    Wins {
        points: i32,
        wins_match: bool,
    },
    /// A cell such as `Resigns`, which adds nothing to the other player's `Wins`.
    Remark,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WrittenPlay<'a> {
    Play(&'a str),
    /// Nothing, or `Cannot Move`.
    Blank,
    /// `????`: the game ended before the roll was played.
    Unplayed,
}

/// Whether the line begins as a row does.
pub fn is_row(line: &str) -> bool {
    after_number(line).is_some() || line.split_whitespace().next().is_some_and(opens_cell)
}

/// Parses a row. If the line is truncated, an incomplete last cell is left out.
pub fn parse(line: &str, is_truncated: bool) -> Result<Row<'_>, String> {
    let line = if is_truncated { without_partial_word(line) } else { line };
    let body = after_number(line).unwrap_or(line);
    let starts = cell_starts(body);
    let first = starts.first().copied().unwrap_or(body.len());
    if !body[..first].trim().is_empty() {
        return Err(format!("{} is no roll, cube action or result", quote(&body[..first])));
    }
    if starts.len() > 3 {
        return Err("there are too many plays for one row".into());
    }
    let mut cells = Vec::new();
    for (index, &start) in starts.iter().enumerate() {
        let end = starts.get(index + 1).copied();
        let before = &line[..line.len() - body.len() + start];
        let gap = &before[before.trim_end().len()..];
        match parse_cell(body[start..end.unwrap_or(body.len())].trim_end()) {
            Ok(content) => cells.push(Cell { content, offset: width(before), gap }),
            Err(_) if is_truncated && end.is_none() => {}
            Err(why) => return Err(why),
        }
    }
    Ok(Row { is_numbered: body.len() < line.len(), cells })
}

/// Drops a last word that may be part of a longer one, as the 1 of `Wins 16`.
fn without_partial_word(line: &str) -> &str {
    let rest = line.trim_end_matches(|letter: char| !letter.is_whitespace());
    let word = &line[rest.len()..];
    let is_whole = opens_cell(word) || word.contains(['/', '?']) || word == "match";
    if is_whole { line } else { rest }
}

fn after_number(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    rest.strip_prefix(')').filter(|_| rest.len() < line.len())
}

fn cell_starts(body: &str) -> Vec<usize> {
    let mut starts = Vec::new();
    let (mut start, mut previous) = (0, "");
    for piece in body.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let is_play = previous.ends_with(':') && word.eq_ignore_ascii_case("pass");
        if opens_cell(word) && !is_play {
            starts.push(start);
        }
        start += piece.len();
        previous = if word.is_empty() { previous } else { word };
    }
    starts
}

fn opens_cell(word: &str) -> bool {
    word.contains(':') || keyword(word).is_some()
}

enum Keyword {
    Cube(Action),
    Raccoon,
    Wins,
    Remark,
}

fn keyword(word: &str) -> Option<Keyword> {
    let word = word.split('=').next()?.to_ascii_lowercase();
    Some(match word.strip_suffix('s').unwrap_or(&word) {
        "double" | "redouble" => Keyword::Cube(Action::Double),
        "take" | "accept" => Keyword::Cube(Action::Take),
        "drop" | "passe" | "pas" | "reject" => Keyword::Cube(Action::Drop),
        "beaver" => Keyword::Cube(Action::Beaver),
        "raccoon" => Keyword::Raccoon,
        "win" => Keyword::Wins,
        "resign" | "lose" | "losse" => Keyword::Remark,
        _ => return None,
    })
}

fn parse_cell(cell: &str) -> Result<CellContent<'_>, String> {
    let mut words = cell.split_whitespace();
    match words.next().and_then(keyword) {
        Some(Keyword::Cube(action)) => Ok(CellContent::Cube(action)),
        Some(Keyword::Raccoon) => Err("these rules have no raccoons".into()),
        Some(Keyword::Remark) => Ok(CellContent::Remark),
        Some(Keyword::Wins) => {
            let points = words.next().and_then(|word| word.parse().ok()).filter(|&it| it > 0);
            let points = points.ok_or_else(|| format!("{} names no points", quote(cell)))?;
            Ok(CellContent::Wins {
                points,
                wins_match: words.any(|it| it.eq_ignore_ascii_case("match")),
            })
        }
        None => {
            let (dice, play) = cell.split_once(':').unwrap_or((cell, ""));
            let faces = parse_faces(dice).ok_or_else(|| format!("{} is no roll", quote(dice)))?;
            Ok(CellContent::Roll { dice: Dice::of(faces), play: parse_play(play.trim()) })
        }
    }
}

fn parse_play(play: &str) -> WrittenPlay<'_> {
    let first = play.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    match first.as_str() {
        "" | "cannot" | "can't" | "no" => WrittenPlay::Blank,
        _ if play.chars().all(|letter| letter == '?') => WrittenPlay::Unplayed,
        _ => WrittenPlay::Play(play),
    }
}

fn width(text: &str) -> usize {
    text.chars().fold(0, |width, letter| match letter {
        '\t' => (width / TAB_WIDTH + 1) * TAB_WIDTH,
        _ => width + 1,
    })
}
