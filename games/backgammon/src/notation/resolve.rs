//! Finds the legal play that the typed segments stand for.

use parlor_sdk::{Refusal, Result};

use super::PointName;
use super::syntax::Segment;
use super::write::write_play;
use crate::board::{BAR, Board, OFF, opposite};
use crate::dice::Dice;
use crate::illegal_play::IllegalPlay;
use crate::play::{Play, Step};

/// Resolves the segments. They determine the steps once it is known which die comes first, so there
/// are two readings to try.
pub fn resolve(board: &Board, dice: Dice, segments: &[Segment]) -> Result<Play> {
    segments.iter().try_for_each(|&segment| check_direction(segment))?;
    let [one, other] = orders(dice).map(|order| {
        split_into_steps(segments, &order[..dice.steps()]).map(|play| board.check_play(dice, play))
    });
    let play = match (one, other) {
        (Some(Ok(one)), Some(Ok(other))) => prefer_fewer_hits(board, one, other)?,
        (Some(Ok(play)), _) | (_, Some(Ok(play))) => play,
        (Some(Err(one)), Some(Err(other))) => {
            return Err(more_helpful_error(one, other, segments).into());
        }
        (Some(Err(error)), None) | (None, Some(Err(error))) => return Err(error.into()),
        (None, None) => return Err(dice_mismatch(dice, segments)),
    };
    match segments.iter().find(|segment| segment.marked_as_hit && !board.has_blot(segment.to)) {
        None => Ok(play),
        Some(segment) => Err(Refusal::illegal(format!(
            "{}/{} is marked as a hit, but ends on no blot",
            PointName(segment.from),
            PointName(segment.to)
        ))),
    }
}

fn orders(dice: Dice) -> [[u8; 4]; 2] {
    let (high, low) = (dice.high(), dice.low());
    [[high, low, high, low], [low, high, low, high]]
}

fn check_direction(Segment { from, to, .. }: Segment) -> Result<()> {
    if from > to {
        return Ok(());
    }
    let mut why = format!(
        "{}/{} does not go forward: checkers move from your 24-point down to your 1-point",
        PointName(from),
        PointName(to)
    );
    if from < to && from != OFF && to != BAR {
        why += &format!("; counted from your side, it is {}/{}", opposite(from), opposite(to));
    }
    Err(Refusal::illegal(why))
}

/// Splits the segments into steps, using the dice in order. Returns `None` if the distances do not
/// match.
fn split_into_steps(segments: &[Segment], dice: &[u8]) -> Option<Play> {
    let mut steps = Vec::with_capacity(dice.len());
    for segment in segments {
        let mut from = segment.from;
        while from > segment.to {
            let step = Step { from, die: *dice.get(steps.len())? };
            steps.push(step);
            from = step.to();
        }
        if from != segment.to {
            return None;
        }
    }
    steps.sort_unstable();
    Some(steps.into_iter().rev().fold(Play::PASS, Play::then))
}

/// Chooses the one of two legal readings that does not hit a blot on the way. If they hit equally
/// but differ, the move is ambiguous.
fn prefer_fewer_hits(board: &Board, one: Play, other: Play) -> Result<Play> {
    let on_bar = |play| board.after_unchecked(play).mover.on(BAR);
    if one != other && on_bar(one) == on_bar(other) {
        let (one, other) = (write_play(board, one), write_play(board, other));
        return Err(Refusal::invalid(format!("that could be {one} or {other}: say which")));
    }
    Ok(std::cmp::min_by_key(one, other, |&play| on_bar(play)))
}

/// Given the errors of both readings, chooses the one nearer to what the player meant.
fn more_helpful_error(one: IllegalPlay, other: IllegalPlay, segments: &[Segment]) -> IllegalPlay {
    let is_named = |point| segments.iter().any(|segment| segment.to == point);
    match (one, other) {
        (IllegalPlay::Blocked(point), _) if is_named(point) => one,
        (_, IllegalPlay::Blocked(point)) if is_named(point) => other,
        (IllegalPlay::Blocked(one), IllegalPlay::Blocked(other)) if one != other => {
            IllegalPlay::BothRoutesBlocked(one, other)
        }
        (IllegalPlay::Blocked(_), _) | (_, IllegalPlay::DiceLeft { .. }) => other,
        _ => one,
    }
}

/// Explains why the segments do not match the dice.
fn dice_mismatch(dice: Dice, segments: &[Segment]) -> Refusal {
    let fits = |segment: Segment| {
        orders(dice)
            .iter()
            .any(|order| split_into_steps(&[segment], &order[..dice.steps()]).is_some())
    };
    Refusal::illegal(match segments.iter().find(|&&segment| !fits(segment)) {
        Some(&Segment { from, to, .. }) => format!(
            "{}/{} is a move of {}, which a roll of {dice} does not give",
            PointName(from),
            PointName(to),
            from - to
        ),
        None if dice.is_double() => format!("{dice} gives four moves, and this needs more"),
        None => format!("each die of {dice} is played once, and this needs one of them twice"),
    })
}
