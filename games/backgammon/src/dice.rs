//! A roll, and how the engine's drawn numbers become dice.

use std::fmt;

use parlor_sdk::{Refusal, Result};

/// A roll of two dice, in no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dice {
    high: u8,
    low: u8,
}

impl Dice {
    /// The roll, if each die is from 1 to 6.
    pub fn new(one: u8, other: u8) -> Option<Self> {
        let dice = Self::of([one, other]);
        (dice.low >= 1 && dice.high <= 6).then_some(dice)
    }

    /// The 21 rolls, each with its probability.
    pub fn all() -> impl Iterator<Item = (Self, f32)> {
        let rolls = (1..=6).flat_map(|high| (1..=high).map(move |low| Self { high, low }));
        rolls.map(|dice| (dice, if dice.is_double() { 1.0 / 36.0 } else { 2.0 / 36.0 }))
    }

    pub(crate) fn of([one, other]: [u8; 2]) -> Self {
        Self { high: one.max(other), low: one.min(other) }
    }

    /// The larger die.
    pub fn high(self) -> u8 {
        self.high
    }

    /// The smaller die.
    pub fn low(self) -> u8 {
        self.low
    }

    /// Whether both dice show the same number.
    pub fn is_double(self) -> bool {
        self.high == self.low
    }

    /// How many steps the roll gives.
    pub(crate) fn steps(self) -> usize {
        if self.is_double() { 4 } else { 2 }
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.high, self.low)
    }
}

/// A kind of throw. Its outcomes number the pairs of faces in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Throw {
    /// One die for each seat. Leaving out the ties is the same as throwing them again.
    Opening,
    Ordinary,
}

impl Throw {
    pub fn outcomes(self) -> u64 {
        match self {
            Self::Opening => 30,
            Self::Ordinary => 36,
        }
    }

    pub fn faces(self, outcome: u64) -> [u8; 2] {
        let number = (outcome % self.outcomes()) as u8;
        match self {
            Self::Opening => {
                let (first, second) = (number / 5 + 1, number % 5 + 1);
                [first, second + u8::from(second >= first)]
            }
            Self::Ordinary => [number / 6 + 1, number % 6 + 1],
        }
    }

    pub fn parse(self, text: &str) -> Result<u64> {
        let faces = parse_faces(text)
            .ok_or_else(|| Refusal::invalid("a roll is two numbers from 1 to 6, such as 6-5"))?;
        (0..self.outcomes())
            .find(|&outcome| self.faces(outcome) == faces)
            .ok_or_else(|| Refusal::illegal("the opening roll cannot be a tie"))
    }
}

/// Reads `6-5`, `65`, `6 5` and `6,5`.
pub(crate) fn parse_faces(text: &str) -> Option<[u8; 2]> {
    let mut faces = (text.chars())
        .filter(|letter| !letter.is_whitespace() && !matches!(letter, '-' | ',' | '\u{feff}'))
        .map(|letter| matches!(letter, '1'..='6').then(|| letter as u8 - b'0'));
    let pair = [faces.next()??, faces.next()??];
    faces.next().is_none().then_some(pair)
}
