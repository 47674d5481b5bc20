//! Finds the listed play that typed legs stand for.

use parlor_sdk::{Refusal, Result};

use super::Place;
use super::syntax::Leg;
use super::write::write_play;
use crate::board::{BAR, Board, OFF, opposite};
use crate::dice::Dice;
use crate::fault::Fault;
use crate::play::{Play, Step};

/// The legs fix the steps once it is known which die comes first, so there are two readings.
pub fn resolve(board: &Board, dice: Dice, legs: &[Leg]) -> Result<Play> {
    legs.iter().try_for_each(|&leg| check_direction(leg))?;
    let [one, other] = orders(dice)
        .map(|order| divide(legs, &order[..dice.steps()]).map(|play| board.judge(dice, play)));
    let play = match (one, other) {
        (Some(Ok(one)), Some(Ok(other))) => quieter(board, one, other)?,
        (Some(Ok(play)), _) | (_, Some(Ok(play))) => play,
        (Some(Err(one)), Some(Err(other))) => return Err(clearer(one, other, legs).into()),
        (Some(Err(fault)), None) | (None, Some(Err(fault))) => return Err(fault.into()),
        (None, None) => return Err(misfit(dice, legs)),
    };
    match legs.iter().find(|leg| leg.marked_as_hit && !board.has_blot(leg.to)) {
        None => Ok(play),
        Some(leg) => Err(Refusal::illegal(format!(
            "{}/{} is marked as a hit, but ends on no blot",
            Place(leg.from),
            Place(leg.to)
        ))),
    }
}

fn orders(dice: Dice) -> [[u8; 4]; 2] {
    let (high, low) = (dice.high(), dice.low());
    [[high, low, high, low], [low, high, low, high]]
}

fn check_direction(Leg { from, to, .. }: Leg) -> Result<()> {
    if from > to {
        return Ok(());
    }
    let mut why = format!(
        "{}/{} does not go forward: checkers move from your 24-point down to your 1-point",
        Place(from),
        Place(to)
    );
    if from < to && from != OFF && to != BAR {
        why += &format!("; counted from your side, it is {}/{}", opposite(from), opposite(to));
    }
    Err(Refusal::illegal(why))
}

/// Spends the dice on the legs in turn, if they come out even.
fn divide(legs: &[Leg], dice: &[u8]) -> Option<Play> {
    let mut steps = Vec::with_capacity(dice.len());
    for leg in legs {
        let mut from = leg.from;
        while from > leg.to {
            let step = Step { from, die: *dice.get(steps.len())? };
            steps.push(step);
            from = step.to();
        }
        if from != leg.to {
            return None;
        }
    }
    steps.sort_unstable();
    Some(steps.into_iter().rev().fold(Play::PASS, Play::then))
}

/// Of two legal readings, the one that passes over a blot.
fn quieter(board: &Board, one: Play, other: Play) -> Result<Play> {
    let on_bar = |play| board.after_unchecked(play).mover.on(BAR);
    if one != other && on_bar(one) == on_bar(other) {
        let (one, other) = (write_play(board, one), write_play(board, other));
        return Err(Refusal::invalid(format!("that could be {one} or {other}: say which")));
    }
    Ok(std::cmp::min_by_key(one, other, |&play| on_bar(play)))
}

/// Of the faults of two readings, the one nearer to what the player meant.
fn clearer(one: Fault, other: Fault, legs: &[Leg]) -> Fault {
    let is_named = |point| legs.iter().any(|leg| leg.to == point);
    match (one, other) {
        (Fault::Blocked(point), _) if is_named(point) => one,
        (_, Fault::Blocked(point)) if is_named(point) => other,
        (Fault::Blocked(one), Fault::Blocked(other)) if one != other => {
            Fault::BothRoutesBlocked(one, other)
        }
        (Fault::Blocked(_), _) | (_, Fault::DiceLeft { .. }) => other,
        _ => one,
    }
}

/// Why the legs cannot be made of the dice.
fn misfit(dice: Dice, legs: &[Leg]) -> Refusal {
    let fits = |leg: Leg| {
        orders(dice).iter().any(|order| divide(&[leg], &order[..dice.steps()]).is_some())
    };
    Refusal::illegal(match legs.iter().find(|&&leg| !fits(leg)) {
        Some(&Leg { from, to, .. }) => format!(
            "{}/{} is a move of {}, which a roll of {dice} does not give",
            Place(from),
            Place(to),
            from - to
        ),
        None if dice.is_double() => format!("{dice} gives four moves, and this needs more"),
        None => format!("each die of {dice} is played once, and this needs one of them twice"),
    })
}
