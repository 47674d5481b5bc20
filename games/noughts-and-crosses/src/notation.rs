//! Squares and positions as text.

use parlor_sdk::{Refusal, Result, Seat};

use crate::MARKS;
use crate::grid::{Grid, Square};

const LETTERS: [char; 2] = ['x', 'o'];

/// Parses a square such as `b2`. It also accepts `B2`, `b 2`, `b,2` and `2b`.
pub fn parse_square(text: &str) -> Result<Square> {
    let separator = |letter: &char| letter.is_whitespace() || matches!(letter, ',' | '-');
    let mut letters = text.chars().filter(|letter| !separator(letter));
    let name = match (letters.next(), letters.next(), letters.next()) {
        (Some(row), Some(column), None) if row.is_ascii_digit() => [column, row],
        (Some(column), Some(row), None) => [column, row],
        _ => [' '; 2],
    };
    let name = name.map(|letter| letter.to_ascii_lowercase());
    Square::all()
        .find(|square| square.name().chars().eq(name))
        .ok_or_else(|| Refusal::invalid("a move names a square from a1 to c3, such as b2"))
}

pub fn write_position(grid: Grid, mover: Seat) -> String {
    let mut text = String::with_capacity(13);
    for (row, end) in Square::ROWS.iter().zip(['/', '/', ' ']) {
        text.extend(row.map(|square| grid.owner(square).map_or('.', |seat| LETTERS[seat])));
        text.push(end);
    }
    text.push(LETTERS[mover]);
    text
}

/// Parses a position. If it names no side to move, X is taken to have started.
pub fn parse_position(text: &str) -> Result<(Grid, Seat)> {
    let cells = (text.chars())
        .filter(|letter| !letter.is_whitespace() && !matches!(letter, '/' | ',' | '|'))
        .map(parse_cell)
        .collect::<Result<Vec<Option<Seat>>>>()?;
    let mut grid = Grid::default();
    for (&square, cell) in Square::ROWS.as_flattened().iter().zip(&cells) {
        if let Some(seat) = *cell {
            grid.mark(square, seat);
        }
    }
    let mover = match cells.get(9..) {
        Some([]) => Seat::from(grid.count(0) > grid.count(1)),
        Some([Some(seat)]) => *seat,
        _ => {
            return Err(Refusal::invalid(
                "a position is nine squares and the side to move, such as x../.o./... x",
            ));
        }
    };
    check_reachable(grid, mover)?;
    Ok((grid, mover))
}

fn parse_cell(letter: char) -> Result<Option<Seat>> {
    match letter.to_ascii_lowercase() {
        'x' => Ok(Some(0)),
        'o' | '0' => Ok(Some(1)),
        '.' | '-' | '_' => Ok(None),
        _ => Err(Refusal::invalid(format!("a square holds x, o or a dot, not {letter:?}"))),
    }
}

fn check_reachable(grid: Grid, mover: Seat) -> Result<()> {
    let (own, other, mark) = (grid.count(mover), grid.count(1 - mover), MARKS[mover]);
    if other != own && other != own + 1 {
        let why =
            format!("turns alternate, so {mark} cannot move with {own} marks against {other}");
        return Err(Refusal::invalid(why));
    }
    if grid.has_line(mover) {
        return Err(Refusal::invalid(format!("play went on after {mark} had three in a row")));
    }
    Ok(())
}
