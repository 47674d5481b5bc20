//! Jumps and positions as text.

use parlor_sdk::{Refusal, Result};

use crate::board::{Hole, Jump, Pegs};

/// Parses a jump such as `d2-d4`. It also accepts `D2 D4`, `d2d4`, `d2>d4`, `d2xd4` and `d2 to d4`.
pub fn parse_jump(text: &str) -> Result<Jump> {
    let separator = |letter: &char| letter.is_whitespace() || "-–—−>→,:x\u{feff}".contains(*letter);
    let text = text.to_ascii_lowercase().replace("to", "");
    let letters: Vec<char> = text.chars().filter(|letter| !separator(letter)).collect();
    let is_name = |[column, row]: &[char; 2]| column.is_ascii_lowercase() && row.is_ascii_digit();
    let why = match letters.as_chunks() {
        (names @ [_, _, ..], []) if names.iter().all(is_name) => match *names {
            [from, to] => return Ok(Jump { from: parse_hole(from)?, to: parse_hole(to)? }),
            _ => "a move is a single jump; play the next jump as a move of its own",
        },
        _ => "a move names the hole that a peg leaves and the one it lands in, such as d2-d4",
    };
    Err(Refusal::invalid(why))
}

fn parse_hole([column, row]: [char; 2]) -> Result<Hole> {
    Hole::at(column as u8 - b'a', (row as u8).wrapping_sub(b'1'))
        .ok_or_else(|| Refusal::invalid(format!("the board has no hole {column}{row}")))
}

/// The rows from the top: `o` for a peg, `.` for an empty hole and a space beside the cross.
pub fn rows(pegs: Pegs) -> [String; 7] {
    let letter = |hole| if pegs.has(hole) { 'o' } else { '.' };
    [6, 5, 4, 3, 2, 1, 0]
        .map(|row| (0..7).map(|column| Hole::at(column, row).map_or(' ', letter)).collect())
}

pub fn write_position(pegs: Pegs) -> String {
    rows(pegs).each_ref().map(|row| row.trim()).join("/")
}

/// Parses a position. Its rows may be separated by slashes, by line breaks, or not at all.
pub fn parse_position(text: &str) -> Result<Pegs> {
    let rows = (text.split(['/', '|', ',', ';', '\n']).map(parse_row))
        .filter(|row| !row.as_ref().is_ok_and(Vec::is_empty))
        .collect::<Result<Vec<_>>>()?;
    check_shape(&rows)?;
    let holes = (0..7).rev().flat_map(|row| (0..7).filter_map(move |column| Hole::at(column, row)));
    let filled = holes.zip(rows.concat()).filter_map(|(hole, has_peg)| has_peg.then_some(hole));
    match filled.fold(Pegs::NONE, Pegs::with) {
        Pegs::NONE => Err(Refusal::invalid("a position needs at least one peg")),
        Pegs::FULL => Err(Refusal::invalid("a position needs at least one empty hole")),
        pegs => Ok(pegs),
    }
}

fn parse_row(text: &str) -> Result<Vec<bool>> {
    let letters = text.chars().filter(|&letter| !letter.is_whitespace() && letter != '\u{feff}');
    let has_peg = |letter| match letter {
        'o' | 'O' => Ok(true),
        '.' | '-' | '_' => Ok(false),
        _ => Err(Refusal::invalid(format!("a hole is o for a peg or a dot, not {letter:?}"))),
    };
    letters.map(has_peg).collect()
}

fn check_shape(rows: &[Vec<bool>]) -> Result<()> {
    const WIDTHS: [usize; 7] = [3, 3, 7, 7, 7, 3, 3];
    let why = match rows {
        [holes] if holes.len() == 33 => return Ok(()),
        [holes] => format!("the board has 33 holes, not {}", holes.len()),
        _ if rows.len() != 7 => format!("the board has 7 rows, not {}", rows.len()),
        _ => match (0..7).find(|&row| rows[row].len() != WIDTHS[row]) {
            Some(row) => {
                format!("row {} has {} holes, not {}", 7 - row, WIDTHS[row], rows[row].len())
            }
            None => return Ok(()),
        },
    };
    Err(Refusal::invalid(why))
}
