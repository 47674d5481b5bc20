//! Lists the legal plays of a roll, and checks one play without listing the others.

use crate::board::{BAR, Board};
use crate::dice::Dice;
use crate::illegal_play::IllegalPlay;
use crate::mover::Mover;
use crate::play::{Play, Step};

impl Board {
    /// Calls `each` with one play for every board that the roll can lead to, or with
    /// [`Play::PASS`] alone if nothing can move. It allocates nothing.
    pub fn plays(&self, dice: Dice, mut each: impl FnMut(Play)) {
        let mover = Mover::new(self);
        if dice.is_double() {
            extend_with_die(&mover, dice.high(), BAR, mover.most_dice(dice), Play::PASS, &mut each);
        } else if !plays_with_both_dice(&mover, dice, &mut each) {
            let die = if mover.can_play(dice.high()) { dice.high() } else { dice.low() };
            extend_with_die(&mover, die, BAR, mover.can_play(die).into(), Play::PASS, &mut each);
        }
    }

    /// Checks a play. Returns the equivalent play as [`Board::plays`] lists it, or the rule that it
    /// breaks.
    pub(crate) fn check_play(&self, dice: Dice, play: Play) -> Result<Play, IllegalPlay> {
        if !uses_only_these_dice(dice, play) {
            return Err(IllegalPlay::NoSuchPlay);
        }
        let mover = Mover::new(self);
        play.steps().try_fold(mover, Mover::take)?;
        let used = play.dice_used();
        if used < dice.steps() {
            let possible = mover.most_dice(dice);
            if used < possible {
                return Err(IllegalPlay::DiceLeft { dice, used, possible });
            }
        }
        let mut steps = play.steps();
        match (steps.next(), steps.next()) {
            (Some(first), Some(second)) if first.die < second.die => {
                let reordered = mover.larger_die_first(first, second);
                Ok(reordered.map_or(play, |[lead, step]| Play::PASS.then(lead).then(step)))
            }
            (Some(only), None) if only.die < dice.high() && mover.can_play(dice.high()) => {
                // Either die may bear off the last checker.
                let larger = Step { die: dice.high(), ..only };
                let same = mover.take(larger) == Ok(mover.after(only));
                same.then(|| Play::PASS.then(larger)).ok_or(IllegalPlay::LargerDie(dice.high()))
            }
            _ => Ok(play),
        }
    }
}

/// Whether the play uses only these dice, from the highest point down.
fn uses_only_these_dice(dice: Dice, play: Play) -> bool {
    let uses = |die| play.steps().filter(|step| step.die == die).count();
    let (high, low) = (uses(dice.high()), uses(dice.low()));
    let rolled = if dice.is_double() { high } else { high.min(1) + low.min(1) };
    rolled == play.dice_used() && play.steps().is_sorted_by(|one, next| one.from >= next.from)
}

/// Extends `play` in every way by `left` more steps of one die.
fn extend_with_die(
    mover: &Mover,
    die: u8,
    highest: u8,
    left: usize,
    play: Play,
    each: &mut impl FnMut(Play),
) {
    match left {
        0 => each(play),
        1 => mover.steps(die, highest).for_each(|step| each(play.then(step))),
        _ => mover.steps(die, highest).for_each(|step| {
            extend_with_die(&mover.after(step), die, step.from, left - 1, play.then(step), each);
        }),
    }
}

/// Lists the plays that use two different dice, and says whether there are any.
fn plays_with_both_dice(mover: &Mover, dice: Dice, each: &mut impl FnMut(Play)) -> bool {
    let mut found = false;
    for (one, other) in [(dice.high(), dice.low()), (dice.low(), dice.high())] {
        for first in mover.steps(one, BAR) {
            let begun = Play::PASS.then(first);
            for second in mover.after(first).steps(other, first.from) {
                if one > other || mover.larger_die_first(first, second).is_none() {
                    found = true;
                    each(begun.then(second));
                }
            }
        }
    }
    found
}
