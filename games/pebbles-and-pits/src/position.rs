//! Positions as text: `goal pits side white-supply black-supply quiet`.

use std::fmt::{Display, Write};
use std::str::FromStr;

use parlor_sdk::{Refusal, Result};

use crate::board::Board;
use crate::colour::Colour;
use crate::illegal_move::IllegalMove;
use crate::notation::{is_dash, items, parse_pit, quote};
use crate::options::Rules;
use crate::pit::Pit;
use crate::stacks::Stacks;

pub fn write(board: &Board, mover: Option<Colour>) -> String {
    let mut text = board.goal.map_or("-".into(), |goal| goal.to_string());
    let mut divider = ' ';
    for (pit, [white, black]) in board.stacks.occupied() {
        _ = write!(text, "{divider}{pit}:{white}/{black}");
        divider = ',';
    }
    if divider == ' ' {
        text.push_str(" -");
    }
    let (side, [white, black]) = (mover.map_or("-", Colour::letter), board.supply);
    _ = write!(text, " {side} {white} {black} {}", board.quiet_moves);
    text
}

/// Parses a position. Returns the board, and the side to move unless the position leaves that open.
pub fn parse(rules: Rules, text: &str) -> Result<(Board, Option<Colour>)> {
    let fields: Vec<&str> = items(text).collect();
    let [goal, ref pits @ .., side, white, black, quiet_moves] = fields[..] else {
        return Err(wrong_fields());
    };
    if pits.is_empty() || side.contains(':') {
        return Err(wrong_fields());
    }
    let board = Board {
        rules,
        goal: unless_dash(goal, |goal| pit_on_field(&rules, goal))?,
        stacks: parse_stacks(&rules, pits)?,
        supply: [
            parse_count("White's supply", white, rules.pebbles)?,
            parse_count("Black's supply", black, rules.pebbles)?,
        ],
        quiet_moves: parse_count("the quiet count", quiet_moves, rules.quiet_limit)?,
    };
    let mover = unless_dash(side, parse_side)?;
    if board.goal.is_none() && mover.is_none() {
        return Err(Refusal::invalid("once the goal pebble is removed, the side names the loser"));
    }
    for colour in Colour::BOTH {
        let (count, most) = (board.in_play(colour.seat()), rules.pebbles);
        if count > most.into() {
            return Err(Refusal::invalid(format!(
                "{colour} has {count} pebbles on the field and in supply, but the game has {most} each"
            )));
        }
    }
    Ok((board, mover))
}

fn wrong_fields() -> Refusal {
    Refusal::invalid(
        "a position has six fields: the goal pebble's pit, the occupied pits, the side to move, \
         both supplies and the quiet count, such as d4 a1:1/0 b 23 24 0",
    )
}

fn is_none(field: &str) -> bool {
    field.chars().all(is_dash)
}

fn unless_dash<T>(field: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    if is_none(field) { Ok(None) } else { parse(field).map(Some) }
}

fn parse_side(side: &str) -> Result<Colour> {
    Colour::parse(side)
        .ok_or_else(|| Refusal::invalid(format!("the side is w, b or -, not {}", quote(side))))
}

fn pit_on_field(rules: &Rules, name: &str) -> Result<Pit> {
    let pit = parse_pit(name)?;
    if rules.shape.has(pit) {
        Ok(pit)
    } else {
        Err(Refusal::invalid(IllegalMove::NoSuchPit(pit).to_string()))
    }
}

fn parse_count<T: FromStr + Ord + Display>(what: &str, text: &str, most: T) -> Result<T> {
    text.parse().ok().filter(|count| *count <= most).ok_or_else(|| {
        Refusal::invalid(format!("{what} is a number from 0 to {most}, not {}", quote(text)))
    })
}

fn parse_stacks(rules: &Rules, entries: &[&str]) -> Result<Stacks> {
    let mut stacks = Stacks::empty();
    if matches!(entries, [only] if is_none(only)) {
        return Ok(stacks);
    }
    for entry in entries {
        let parts =
            entry.split_once(':').and_then(|(pit, rest)| Some((pit, rest.split_once('/')?)));
        let Some((name, (white, black))) = parts else {
            let why = format!("an occupied pit is written like a1:2/0, not {}", quote(entry));
            return Err(Refusal::invalid(why));
        };
        let pit = pit_on_field(rules, name)?;
        let what = format!("a count in {pit}");
        let count = |text| parse_count(&what, text, rules.pebbles);
        match [count(white)?, count(black)?] {
            _ if !stacks.is_empty(pit) => {
                return Err(Refusal::invalid(format!("{pit} is listed twice")));
            }
            [0, 0] => return Err(Refusal::invalid(format!("{pit} is empty, so leave it out"))),
            stack => stacks.set(pit, stack),
        }
    }
    Ok(stacks)
}
