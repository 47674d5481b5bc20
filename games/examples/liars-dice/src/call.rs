//! What a player says: the game's moves.

use std::fmt;

use parlor_sdk::{Field, Reader, Refusal, Result, Writer};

/// "At least `count` dice show `face`." The derived order is the order of raising.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bid {
    pub count: u8,
    pub face: u8,
}

impl Bid {
    fn new(count: u8, face: u8) -> Option<Self> {
        (count > 0 && (1..=6).contains(&face)).then_some(Self { count, face })
    }

    /// Parses a bid such as `3x4`. It also accepts `3 4`, `3 X 4` and `3×4`.
    pub fn parse(text: &str) -> Result<Self> {
        let words = text.split([' ', ',', 'x', 'X', '×', '*']).filter(|word| !word.is_empty());
        let bid = match words.map(str::parse).collect::<Vec<_>>()[..] {
            [Ok(count), Ok(face)] => Self::new(count, face),
            _ => None,
        };
        bid.ok_or_else(|| Refusal::invalid("a bid is a count and a face from 1 to 6, such as 3x4"))
    }
}

impl fmt::Display for Bid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.count, self.face)
    }
}

impl Field for Bid {
    fn save(&self, state: &mut Writer) {
        state.put(&self.count).put(&self.face);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        Ok(Self { count: state.get()?, face: state.get()? })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Raise(Bid),
    Liar,
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Raise(bid) => bid.fmt(formatter),
            Self::Liar => formatter.write_str("liar"),
        }
    }
}

impl From<Call> for u64 {
    fn from(call: Call) -> Self {
        match call {
            Call::Raise(Bid { count, face }) => u16::from_be_bytes([count, face]).into(),
            Call::Liar => 0,
        }
    }
}

impl TryFrom<u64> for Call {
    type Error = ();

    fn try_from(code: u64) -> std::result::Result<Self, ()> {
        match u16::try_from(code).map_err(drop)?.to_be_bytes() {
            [0, 0] => Ok(Self::Liar),
            [count, face] => Bid::new(count, face).map(Self::Raise).ok_or(()),
        }
    }
}
