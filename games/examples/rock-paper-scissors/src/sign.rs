//! The three signs.

use parlor_sdk::{Field, Reader, Refusal, Result, Writer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Rock,
    Paper,
    Scissors,
}

impl Sign {
    pub const ALL: [Self; 3] = [Self::Rock, Self::Paper, Self::Scissors];

    pub fn name(self) -> &'static str {
        ["rock", "paper", "scissors"][self as usize]
    }

    pub fn beats(self, other: Self) -> bool {
        use Sign::{Paper, Rock, Scissors};
        matches!((self, other), (Rock, Scissors) | (Scissors, Paper) | (Paper, Rock))
    }

    /// Parses a sign from its name or any start of it, in upper or lower case.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim().to_ascii_lowercase();
        (Self::ALL.into_iter())
            .find(|sign| !text.is_empty() && sign.name().starts_with(&text))
            .ok_or_else(|| Refusal::invalid("a sign is rock, paper or scissors"))
    }
}

// These two conversions let a sign be a move.

impl From<Sign> for u64 {
    fn from(sign: Sign) -> Self {
        sign as Self
    }
}

impl TryFrom<u64> for Sign {
    type Error = Refusal;

    fn try_from(code: u64) -> Result<Self> {
        (Self::ALL.into_iter())
            .find(|&sign| u64::from(sign) == code)
            .ok_or_else(|| Refusal::fault("no sign has that code"))
    }
}

// And this lets it be part of a saved state.

impl Field for Sign {
    fn save(&self, state: &mut Writer) {
        state.put(&u64::from(*self));
    }

    fn load(state: &mut Reader) -> Result<Self> {
        state.get::<u64>()?.try_into()
    }
}
