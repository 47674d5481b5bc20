//! One player's dice.

use std::fmt;

use parlor_sdk::{Field, Reader, Refusal, Result, Writer};

pub const MAX_DICE: u8 = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hand {
    /// This many dice, which are not rolled yet or which the viewer cannot see.
    Unknown(u8),
    /// The faces, lowest first.
    Rolled(Vec<u8>),
}

impl Hand {
    pub const OUT: Self = Self::Unknown(0);

    /// How many ways the dice can fall.
    pub fn outcomes(&self) -> u64 {
        6u64.pow(self.size().into())
    }

    /// Rolls the hand from a drawn number, whose digits in base 6 are the faces.
    pub fn roll(&self, number: u64) -> Self {
        let face = |die: u8| (number / 6u64.pow(die.into()) % 6) as u8 + 1;
        Self::sorted((0..self.size()).map(face).collect())
    }

    /// A number for which [`Hand::roll`] gives this hand.
    pub fn number(&self) -> u64 {
        self.faces().iter().fold(0, |number, &face| number * 6 + u64::from(face - 1))
    }

    pub fn hidden(&self) -> Self {
        Self::Unknown(self.size())
    }

    pub fn needs_rolling(&self) -> bool {
        matches!(self, Self::Unknown(1..))
    }

    pub fn size(&self) -> u8 {
        match self {
            Self::Unknown(size) => *size,
            Self::Rolled(faces) => faces.len() as u8,
        }
    }

    pub fn faces(&self) -> &[u8] {
        match self {
            Self::Unknown(_) => &[],
            Self::Rolled(faces) => faces,
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let all = |allowed: &str| {
            (1..=MAX_DICE.into()).contains(&text.len())
                && text.chars().all(|letter| allowed.contains(letter))
        };
        match text {
            "-" => Ok(Self::OUT),
            _ if all("?") => Ok(Self::Unknown(text.len() as u8)),
            _ if all("123456") => Ok(Self::sorted(text.bytes().map(|it| it - b'0').collect())),
            _ => Err(Refusal::invalid("a hand is up to five dice, such as 246 or ???, or a dash")),
        }
    }

    fn sorted(mut faces: Vec<u8>) -> Self {
        faces.sort_unstable();
        Self::Rolled(faces)
    }
}

impl fmt::Display for Hand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&match self {
            Self::Unknown(0) => "-".into(),
            Self::Unknown(size) => "?".repeat((*size).into()),
            Self::Rolled(faces) => faces.iter().map(u8::to_string).collect(),
        })
    }
}

impl Field for Hand {
    fn save(&self, state: &mut Writer) {
        state.put(&self.size()).put(&self.faces().to_vec());
    }

    fn load(state: &mut Reader) -> Result<Self> {
        let (size, faces): (u8, Vec<u8>) = (state.get()?, state.get()?);
        Ok(if faces.is_empty() { Self::Unknown(size) } else { Self::Rolled(faces) })
    }
}
