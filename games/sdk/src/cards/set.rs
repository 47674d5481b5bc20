//! A set of cards, as a bit for each.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};
use std::str::FromStr;

use super::{Card, Suit};
use crate::{Field, Reader, Refusal, Result, ToJson, Writer};

/// A set of the 52 cards, such as a hand. Combine sets with `|`, `&` and `-`.
///
/// It has no order of its own, so it cannot give away the order of a deal. It is written like
/// `2C TH QS`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CardSet(u64);

impl CardSet {
    /// No card.
    pub const NONE: Self = Self(0);

    /// All 52 cards.
    pub const ALL: Self = Self((1 << 52) - 1);

    /// The 13 cards of a suit.
    #[inline]
    pub const fn suit(suit: Suit) -> Self {
        Self(0x1FFF << (13 * suit as u8))
    }

    /// This set and one more card.
    #[inline]
    pub const fn with(self, card: Card) -> Self {
        Self(self.0 | 1 << card.0)
    }

    /// This set less one card.
    #[inline]
    pub const fn without(self, card: Card) -> Self {
        Self(self.0 & !(1 << card.0))
    }

    /// Whether the card is in the set.
    #[inline]
    pub const fn contains(self, card: Card) -> bool {
        self.0 >> card.0 & 1 == 1
    }

    /// How many cards it holds.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether it holds none.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The cards, lowest first.
    pub fn iter(mut self) -> impl Iterator<Item = Card> + Clone {
        std::iter::from_fn(move || {
            let lowest = (!self.is_empty()).then(|| Card(self.0.trailing_zeros() as u8))?;
            self = self.without(lowest);
            Some(lowest)
        })
    }
}

impl BitOr for CardSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for CardSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for CardSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Card> for CardSet {
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Self {
        cards.into_iter().fold(Self::NONE, Self::with)
    }
}

/// So that a set of cards can be a game's `Move`.
impl From<CardSet> for u64 {
    fn from(cards: CardSet) -> Self {
        cards.0
    }
}

impl TryFrom<u64> for CardSet {
    type Error = Refusal;

    fn try_from(code: u64) -> Result<Self> {
        if code >> 52 == 0 { Ok(Self(code)) } else { Err(Refusal::invalid("there are 52 cards")) }
    }
}

impl fmt::Display for CardSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.iter().map(|card| card.to_string()).collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Debug for CardSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}

/// Reads cards that are apart by spaces or commas.
impl FromStr for CardSet {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        text.replace(',', " ").split_whitespace().try_fold(Self::NONE, |cards, word| {
            match word.parse()? {
                card if cards.contains(card) => {
                    Err(Refusal::invalid(format!("{card} is named twice")))
                }
                card => Ok(cards.with(card)),
            }
        })
    }
}

impl Field for CardSet {
    fn save(&self, state: &mut Writer) {
        state.put(&self.0);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        state.get::<u64>()?.try_into()
    }
}

impl ToJson for CardSet {
    fn write_json(&self, out: &mut String) {
        self.iter().collect::<Vec<_>>().write_json(out);
    }
}
