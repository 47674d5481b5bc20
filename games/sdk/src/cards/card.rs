//! One of the 52 cards.

use std::fmt;
use std::str::FromStr;

use parlor_abi::scene::{self, Piece};

use crate::{Field, Reader, Refusal, Result, ToJson, Writer};

/// A suit, in the order of bridge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

impl Suit {
    /// The suits, lowest first.
    pub const ALL: [Self; 4] = [Self::Clubs, Self::Diamonds, Self::Hearts, Self::Spades];

    /// `C`, `D`, `H` or `S`.
    pub const fn letter(self) -> char {
        b"CDHS"[self as usize] as char
    }

    /// `♣`, `♦`, `♥` or `♠`.
    pub const fn symbol(self) -> char {
        ['♣', '♦', '♥', '♠'][self as usize]
    }
}

/// Writes the name, such as `clubs`.
impl fmt::Display for Suit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(["clubs", "diamonds", "hearts", "spades"][*self as usize])
    }
}

/// A rank, with aces high. `rank as u8` is from 2 to 14.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs)]
pub enum Rank {
    Two = 2,
    Three,
    Four,
    Five,
    Six,
    Seven,
    Eight,
    Nine,
    Ten,
    Jack,
    Queen,
    King,
    Ace,
}

impl Rank {
    /// The ranks, lowest first.
    pub const ALL: [Self; 13] = {
        use Rank::*;
        [Two, Three, Four, Five, Six, Seven, Eight, Nine, Ten, Jack, Queen, King, Ace]
    };

    /// `2` to `9`, `T`, `J`, `Q`, `K` or `A`.
    pub const fn letter(self) -> char {
        b"23456789TJQKA"[self as usize - 2] as char
    }
}

/// A card, which can be a game's `Move`. Cards sort by suit and then by rank.
///
/// It is written like `QS` or `TH`. It is also read in lower case, and from `10h` or `Q♠`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card(pub(super) u8);

impl Card {
    /// The card of that rank and suit.
    #[inline]
    pub const fn new(rank: Rank, suit: Suit) -> Self {
        Self(suit as u8 * 13 + rank as u8 - 2)
    }

    /// Its rank.
    #[inline]
    pub const fn rank(self) -> Rank {
        Rank::ALL[self.0 as usize % 13]
    }

    /// Its suit.
    #[inline]
    pub const fn suit(self) -> Suit {
        Suit::ALL[self.0 as usize / 13]
    }
}

impl From<Card> for u64 {
    fn from(card: Card) -> Self {
        card.0.into()
    }
}

impl TryFrom<u64> for Card {
    type Error = Refusal;

    fn try_from(code: u64) -> Result<Self> {
        if code < 52 { Ok(Self(code as u8)) } else { Err(Refusal::invalid("there are 52 cards")) }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&String::from_iter([self.rank().letter(), self.suit().letter()]))
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Card {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        let unreadable = || Refusal::invalid("a card is a rank and a suit, such as QS or 10H");
        // Phones follow a suit's symbol with a selector that asks for an emoji.
        let text = text.trim().trim_end_matches('\u{fe0f}').to_ascii_uppercase().replace("10", "T");
        let [rank, suit] = text.chars().collect::<Vec<_>>()[..] else { return Err(unreadable()) };
        let rank = Rank::ALL.into_iter().find(|it| it.letter() == rank);
        let suit = Suit::ALL.into_iter().find(|it| it.letter() == suit || it.symbol() == suit);
        rank.zip(suit).map(|(rank, suit)| Self::new(rank, suit)).ok_or_else(unreadable)
    }
}

impl Field for Card {
    fn save(&self, state: &mut Writer) {
        state.put(&self.0);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        u64::from(state.get::<u8>()?).try_into()
    }
}

impl Field for Suit {
    fn save(&self, state: &mut Writer) {
        state.put(&Card::new(Rank::Two, *self));
    }

    fn load(state: &mut Reader) -> Result<Self> {
        state.get().map(Card::suit)
    }
}

impl Field for Rank {
    fn save(&self, state: &mut Writer) {
        state.put(&Card::new(*self, Suit::Clubs));
    }

    fn load(state: &mut Reader) -> Result<Self> {
        state.get().map(Card::rank)
    }
}

impl ToJson for Card {
    fn write_json(&self, out: &mut String) {
        out.extend(['"', self.rank().letter(), self.suit().letter(), '"']);
    }
}

/// The card face up, for a scene.
impl From<Card> for Piece {
    fn from(card: Card) -> Self {
        match card.rank() {
            Rank::Ten => Self::card(card.suit(), "10"),
            rank => Self::card(card.suit(), rank.letter()),
        }
    }
}

/// Lets [`Piece::card`] take this suit, so that authors meet only one.
impl From<Suit> for Option<scene::Suit> {
    fn from(suit: Suit) -> Self {
        use scene::Suit::*;
        Some([Clubs, Diamonds, Hearts, Spades][suit as usize])
    }
}
