//! Playing cards, sets of them, and a deck of cards of any kind.
//!
//! ```
//! use parlor_sdk::cards::{CardSet, Deck};
//! use parlor_sdk::random::Random;
//!
//! // In a game, the order is the one that `Game::apply_shuffle` is given.
//! let order = Random::new(1).order(52);
//! let mut deck = Deck::standard().shuffled(&order);
//! let hand: CardSet = deck.deal(5);
//! assert_eq!((hand.len(), deck.len()), (5, 47));
//! ```

mod card;
mod deck;
mod set;
#[cfg(test)]
mod tests;

pub use card::{Card, Rank, Suit};
pub use deck::Deck;
pub use set::CardSet;
