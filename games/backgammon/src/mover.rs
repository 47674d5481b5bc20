//! The side on roll, part of the way through a play. Sets of points are bit masks.

use crate::board::{BAR, Board, OFF, Side};
use crate::dice::Dice;
use crate::illegal_play::IllegalPlay;
use crate::play::Step;

const HOME: u32 = 0b111_1110;

/// The mover's checkers, with the points that the opponent blocks or has a blot on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mover {
    counts: [u8; 26],
    occupied: u32,
    blocked: u32,
    blots: u32,
}

impl Mover {
    pub fn new(board: &Board) -> Self {
        let opposing = |count| points_with(&board.opponent, count).reverse_bits() >> (31 - BAR);
        let occupied = points_with(&board.mover, 1) | u32::from(board.mover.on(BAR) > 0) << BAR;
        let blocked = opposing(2);
        let blots = opposing(1) & !blocked;
        Self { counts: board.mover.0, occupied, blocked, blots }
    }

    /// The points from which a checker may move by `die`.
    fn sources(&self, die: u8) -> u32 {
        let free = if self.is_on_bar() { 1 << BAR } else { self.occupied };
        let landing = free & !(self.blocked << die) & !up_to(die);
        if self.occupied & !HOME != 0 || self.occupied == 0 {
            return landing;
        }
        landing | self.occupied & 1 << die.min(self.farthest())
    }

    /// The legal steps by `die` from `highest` or below, from the highest point down.
    pub fn steps(&self, die: u8, highest: u8) -> impl Iterator<Item = Step> + use<> {
        let mut sources = self.sources(die) & up_to(highest);
        std::iter::from_fn(move || {
            let from = sources.checked_ilog2()? as u8;
            sources ^= 1 << from;
            Some(Step { from, die })
        })
    }

    fn allows(&self, step: Step) -> bool {
        self.sources(step.die) >> step.from & 1 == 1
    }

    /// The mover after a legal step.
    pub fn after(mut self, step: Step) -> Self {
        let (from, to) = (usize::from(step.from), usize::from(step.to()));
        self.counts[from] -= 1;
        self.counts[to] += 1;
        self.occupied &= !(u32::from(self.counts[from] == 0) << from);
        self.occupied |= 1 << to & !(1 << OFF);
        self.blots &= !(1 << to);
        self
    }

    /// The mover after a step, or the rule that the step breaks.
    pub fn take(self, step: Step) -> Result<Self, IllegalPlay> {
        if self.allows(step) {
            return Ok(self.after(step));
        }
        Err(if self.is_on_bar() && step.from != BAR {
            IllegalPlay::MustEnter
        } else if self.occupied >> step.from & 1 == 0 {
            IllegalPlay::NoChecker(step.from)
        } else if step.to() != OFF {
            IllegalPlay::Blocked(step.to())
        } else if self.occupied & !HOME != 0 {
            IllegalPlay::NotHome(self.farthest())
        } else {
            IllegalPlay::NotFarthest { step, farthest: self.farthest() }
        })
    }

    /// Given a legal play that starts with the smaller die, finds steps that start with the larger
    /// die and leave the same board.
    ///
    /// Both orders must start from the highest point that changes, so there are only two
    /// candidates.
    pub fn larger_die_first(&self, first: Step, second: Step) -> Option<[Step; 2]> {
        let one_checker = second.from == first.to();
        if !one_checker && second.from != first.from && second.to() != OFF {
            return None;
        }
        let lead = Step { from: first.from, die: second.die };
        let halfway = self.allows(lead).then(|| self.after(lead))?;
        let result = self.after(first).after(second);
        [second.from, lead.to()]
            .map(|from| Step { from, die: first.die })
            .into_iter()
            .find(|&step| halfway.allows(step) && halfway.after(step) == result)
            .map(|step| [lead, step])
    }

    /// How many of the dice can be played.
    pub fn most_dice(&self, dice: Dice) -> usize {
        if dice.is_double() {
            // With a double, no step prevents another, so it is enough to take the first one found
            // each time.
            let next = |it: &Self| it.steps(dice.high(), BAR).next().map(|step| it.after(step));
            return std::iter::successors(next(self), next).take(4).count();
        }
        let starting = |first, second| {
            let used = |step| 1 + usize::from(self.after(step).can_play(second));
            self.steps(first, BAR).map(used).max().unwrap_or(0)
        };
        starting(dice.high(), dice.low()).max(starting(dice.low(), dice.high()))
    }

    pub fn can_play(&self, die: u8) -> bool {
        self.sources(die) != 0
    }

    fn is_on_bar(&self) -> bool {
        self.occupied >> BAR != 0
    }

    fn farthest(&self) -> u8 {
        self.occupied.checked_ilog2().unwrap_or(0) as u8
    }
}

const fn up_to(point: u8) -> u32 {
    (2 << point) - 1
}

/// Those of the 24 points that hold at least `count` checkers, found eight at a time.
#[inline]
pub fn points_with(side: &Side, count: u8) -> u32 {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    /// Multiplying by this gathers the lowest bit of each byte in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (eights, _) = side.0[1..].as_chunks();
    eights.iter().rev().fold(0, |points, &eight| {
        let enough = (u64::from_le_bytes(eight) + EACH_BYTE * u64::from(128 - count)) >> 7;
        points << 8 | ((enough & EACH_BYTE).wrapping_mul(GATHER) >> 56) as u32
    }) << 1
}
