//! A play that is built checker by checker, in any order that the rules allow.

use crate::board::{BAR, Board};
use crate::dice::Dice;
use crate::mover::Mover;
use crate::play::{Play, Step};

/// The steps of a roll so far. They are always the start of a legal play.
#[derive(Clone)]
pub struct Building {
    start: Board,
    dice: Dice,
    steps: Vec<Step>,
}

impl Building {
    pub fn new(start: Board, dice: Dice) -> Self {
        Self { start, dice, steps: Vec::new() }
    }

    /// With the same side still on roll.
    pub fn board(&self) -> Board {
        self.start.after_unchecked(play_of(&self.steps)).turned()
    }

    /// The larger first.
    pub fn dice_left(&self) -> Vec<u8> {
        let mut left = [self.dice.high(), self.dice.low()].repeat(self.dice.steps() / 2);
        for step in &self.steps {
            if let Some(index) = left.iter().position(|&die| die == step.die) {
                left.remove(index);
            }
        }
        left
    }

    /// The listed play that the steps make, once they are a whole one.
    pub fn whole(&self) -> Option<Play> {
        let mut steps = self.steps.clone();
        steps.sort_by_key(|step| std::cmp::Reverse(step.from));
        self.start.judge(self.dice, play_of(&steps)).ok()
    }

    /// The points from which a checker can move now.
    pub fn sources(&self) -> Vec<u8> {
        self.onward(|_| true).filter_map(|next| Some(next.steps.last()?.from)).collect()
    }

    /// Each point that a checker can reach, with the play after it. It goes by the fewest dice,
    /// and is not sent by several where it could hit on the way or not.
    pub fn destinations(&self, from: u8) -> Vec<(u8, Self)> {
        let mut found: Vec<(u8, Self)> = Vec::new();
        let mut reached = vec![(from, self.clone())];
        while !reached.is_empty() {
            reached = (reached.iter())
                .flat_map(|(at, play)| play.onward(move |step| step.from == *at))
                .filter_map(|next| Some((next.steps.last()?.to(), next)))
                .collect();
            for (to, play) in &reached {
                let differs =
                    |other: &(u8, Self)| other.0 == *to && other.1.board() != play.board();
                if !reached.iter().any(differs) && found.iter().all(|(known, _)| known != to) {
                    found.push((*to, play.clone()));
                }
            }
        }
        found
    }

    /// One step more. Where either die would bear a checker off, the smaller comes first, which
    /// keeps the larger for a checker that needs it.
    fn onward(&self, wanted: impl Fn(&Step) -> bool) -> impl Iterator<Item = Self> {
        let mover = Mover::new(&self.board());
        let mut dice = self.dice_left();
        dice.dedup();
        (dice.into_iter().rev().flat_map(move |die| mover.steps(die, BAR)).filter(wanted))
            .map(|step| Self { steps: [&self.steps[..], &[step]].concat(), ..*self })
            .filter(Self::can_be_finished)
    }

    fn can_be_finished(&self) -> bool {
        // With a double, no step stands in the way of another.
        self.dice.is_double()
            || self.steps.len() == 2
            || self.whole().is_some()
            || self.dice_left().iter().any(|&die| Mover::new(&self.board()).can_play(die))
    }
}

fn play_of(steps: &[Step]) -> Play {
    steps.iter().fold(Play::PASS, |play, &step| play.then(step))
}
