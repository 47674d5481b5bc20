//! The 33 holes and the pegs in them, as a bitboard.
//!
//! A column takes eight bits, of which the last is never a hole, so no jump wraps around.

use std::{fmt, iter};

const HOLES: u64 = 0x1c_1c_7f_7f_7f_1c_1c;

/// How far apart the bits of neighbouring holes are, in a column and in a row.
const STRIDES: [u8; 2] = [1, 8];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hole(u8);

impl Hole {
    pub const CENTRE: Self = Self(3 * 8 + 3);

    /// Columns and rows count from 0.
    pub fn at(column: u8, row: u8) -> Option<Self> {
        if column < 7 && row < 7 { Self::from_index(u64::from(column * 8 + row)) } else { None }
    }

    fn from_index(index: u64) -> Option<Self> {
        (index < 64 && HOLES >> index & 1 == 1).then_some(Self(index as u8))
    }

    fn column(self) -> u8 {
        self.0 / 8
    }

    fn row(self) -> u8 {
        self.0 % 8
    }

    fn bit(self) -> u64 {
        1 << self.0
    }
}

impl fmt::Display for Hole {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", char::from(b'a' + self.column()), self.row() + 1)
    }
}

/// A move between any two holes, which need not be legal. [`Pegs::jump`] checks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jump {
    pub(crate) from: Hole,
    pub(crate) to: Hole,
}

impl Jump {
    fn over(self) -> Result<Hole, String> {
        let Self { from, to } = self;
        match (from.column().abs_diff(to.column()), from.row().abs_diff(to.row())) {
            (0, 2) | (2, 0) => Ok(Hole(from.0.midpoint(to.0))),
            (0, 0) => Err(format!("the peg must leave {from}")),
            (0, 1) | (1, 0) => {
                Err(format!("{to} is next to {from}, and a peg moves only by jumping"))
            }
            (0, _) | (_, 0) => Err(format!("{to} is too far from {from}: a jump passes one hole")),
            _ => Err(format!("{from} and {to} are not in the same row or column")),
        }
    }
}

impl From<Jump> for u64 {
    fn from(jump: Jump) -> Self {
        Self::from(jump.from.0) << 8 | Self::from(jump.to.0)
    }
}

impl TryFrom<u64> for Jump {
    type Error = ();

    fn try_from(code: u64) -> Result<Self, ()> {
        let holes = Hole::from_index(code >> 8).zip(Hole::from_index(code & 0xff));
        holes.map(|(from, to)| Self { from, to }).ok_or(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pegs(pub u64);

impl Pegs {
    pub const NONE: Self = Self(0);
    pub const FULL: Self = Self(HOLES);
    pub const SOLVED: Self = Self(1 << Hole::CENTRE.0);
    pub const START: Self = Self(HOLES ^ Self::SOLVED.0);

    pub fn has(self, hole: Hole) -> bool {
        self.0 & hole.bit() != 0
    }

    pub fn with(self, hole: Hole) -> Self {
        Self(self.0 | hole.bit())
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The pegs that can jump towards higher bits, and those that can towards lower bits.
    fn jumpers(self, stride: u8) -> [u64; 2] {
        let (pegs, empty) = (self.0, HOLES & !self.0);
        [
            pegs & pegs >> stride & empty >> (2 * stride),
            pegs & pegs << stride & empty << (2 * stride),
        ]
    }

    pub fn can_jump(self) -> bool {
        STRIDES.iter().any(|&stride| self.jumpers(stride) != [0, 0])
    }

    pub fn jumps(self) -> Vec<Jump> {
        let mut jumps = Vec::with_capacity(16);
        for stride in STRIDES {
            let [rising, falling] = self.jumpers(stride);
            jumps.extend(holes(rising).map(|from| Jump { from, to: Hole(from.0 + 2 * stride) }));
            jumps.extend(holes(falling).map(|from| Jump { from, to: Hole(from.0 - 2 * stride) }));
        }
        jumps
    }

    /// The pegs after each of [`Self::jumps`], in that order.
    pub fn successors(self) -> impl Iterator<Item = Self> {
        STRIDES.into_iter().flat_map(move |stride| {
            let [rising, falling] = self.jumpers(stride);
            let line = 1 | 1 << stride | 1 << (2 * stride);
            let lowest = holes(rising).chain(holes(falling >> (2 * stride)));
            lowest.map(move |hole| Self(self.0 ^ line << hole.0))
        })
    }

    /// The pegs after a jump, or the rule that it breaks.
    pub fn jump(self, jump: Jump) -> Result<Self, String> {
        let Jump { from, to } = jump;
        if !self.has(from) {
            return Err(format!("there is no peg on {from}"));
        }
        let over = jump.over()?;
        if self.has(to) {
            return Err(format!("{to} is not empty"));
        }
        if !self.has(over) {
            return Err(format!("there is no peg on {over} to jump over"));
        }
        Ok(Self(self.0 ^ from.bit() ^ over.bit() ^ to.bit()))
    }
}

fn holes(mut bits: u64) -> impl Iterator<Item = Hole> {
    iter::from_fn(move || {
        let hole = Hole(bits.trailing_zeros() as u8);
        bits &= bits.checked_sub(1)?;
        Some(hole)
    })
}
