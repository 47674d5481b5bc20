//! Moves, their codes and their written form.

use std::fmt;

use crate::pit::Pit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Place(Pit),
    Step(Pit, Pit),
    Exchange(Pit),
    Remove,
    Pass,
}

impl From<Move> for u64 {
    fn from(play: Move) -> Self {
        let [kind, first, second] = match play {
            Move::Place(pit) => [0, pit.code(), 0],
            Move::Step(from, to) => [1, from.code(), to.code()],
            Move::Exchange(pit) => [2, pit.code(), 0],
            Move::Remove => [3, 0, 0],
            Move::Pass => [4, 0, 0],
        };
        Self::from_be_bytes([0, 0, 0, 0, 0, kind, first, second])
    }
}

impl TryFrom<u64> for Move {
    type Error = ();

    fn try_from(code: u64) -> Result<Self, ()> {
        let pit = |code| Pit::from_code(code).ok_or(());
        match (code >> 16, (code >> 8) as u8, code as u8) {
            (0, first, 0) => pit(first).map(Self::Place),
            (1, first, second) => Ok(Self::Step(pit(first)?, pit(second)?)),
            (2, first, 0) => pit(first).map(Self::Exchange),
            (3, 0, 0) => Ok(Self::Remove),
            (4, 0, 0) => Ok(Self::Pass),
            _ => Err(()),
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Place(pit) => pit.fmt(formatter),
            Self::Step(from, to) => write!(formatter, "{from}-{to}"),
            Self::Exchange(pit) => write!(formatter, "x{pit}"),
            Self::Remove => formatter.write_str("remove"),
            Self::Pass => formatter.write_str("pass"),
        }
    }
}
