//! One trick, whole or in progress.

use parlor_sdk::cards::{Card, CardSet, Suit};
use parlor_sdk::{Field, Reader, Result, Seat, Writer};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trick {
    pub leader: Seat,
    /// In the order of play.
    pub cards: Vec<Card>,
}

impl Trick {
    pub fn led_by(leader: Seat) -> Self {
        Self { leader, cards: Vec::new() }
    }

    pub fn next_seat(&self) -> Seat {
        (self.leader + self.cards.len()) % 4
    }

    /// The suit that was led.
    pub fn suit(&self) -> Option<Suit> {
        self.cards.first().map(|card| card.suit())
    }

    pub fn set(&self) -> CardSet {
        self.cards.iter().copied().collect()
    }

    pub fn plays(&self) -> impl Iterator<Item = (Seat, Card)> {
        (self.leader..).map(|seat| seat % 4).zip(self.cards.iter().copied())
    }

    /// The play that takes the trick so far.
    pub fn best(&self) -> Option<(Seat, Card)> {
        let suit = self.suit()?;
        self.plays().filter(|(_, card)| card.suit() == suit).max_by_key(|&(_, card)| card)
    }
}

impl Field for Trick {
    fn save(&self, state: &mut Writer) {
        state.put(&self.leader).put(&self.cards);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        Ok(Self { leader: state.get()?, cards: state.get()? })
    }
}
