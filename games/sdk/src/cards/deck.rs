//! A pile to draw from.

use super::{Card, CardSet};
use crate::{Field, Reader, Result, Writer};

/// A pile of cards, tiles or roles. Collect one from any items, the top one first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deck<T = Card>(Vec<T>);

impl Deck {
    /// The 52 cards, from the two of clubs on top to the ace of spades.
    pub fn standard() -> Self {
        CardSet::ALL.iter().collect()
    }
}

impl<T> Deck<T> {
    /// The deck after a shuffle: the card that was at `order[0]` is on top, and so on.
    ///
    /// # Panics
    /// If the order is not one for a deck of this size.
    pub fn shuffled(&self, order: &[usize]) -> Self
    where
        T: Clone,
    {
        assert_eq!(order.len(), self.len(), "the shuffle is not of the deck's size");
        order.iter().map(|&place| self.0[place].clone()).collect()
    }

    /// Takes the top card, if there is one.
    pub fn draw(&mut self) -> Option<T> {
        (!self.is_empty()).then(|| self.0.remove(0))
    }

    /// Takes `count` cards from the top, or all that are left, as a [`CardSet`] or a `Vec`.
    pub fn deal<Hand: FromIterator<T>>(&mut self, count: usize) -> Hand {
        self.0.drain(..count.min(self.len())).collect()
    }

    /// The cards, the top one first.
    pub fn cards(&self) -> &[T] {
        &self.0
    }

    /// How many cards are left.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether none is left.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T> Default for Deck<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FromIterator<T> for Deck<T> {
    fn from_iter<I: IntoIterator<Item = T>>(cards: I) -> Self {
        Self(cards.into_iter().collect())
    }
}

/// Puts cards at the bottom.
impl<T> Extend<T> for Deck<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, cards: I) {
        self.0.extend(cards);
    }
}

impl<T: Field> Field for Deck<T> {
    fn save(&self, state: &mut Writer) {
        state.put(&self.0);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        state.get().map(Self)
    }
}
