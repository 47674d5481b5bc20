//! The types for text moves, roles and phases. A game declares its abilities in its
//! [`crate::Info`], and the methods that use them are in [`crate::Game`].

mod phase;
mod role;
#[cfg(test)]
pub(crate) mod tests;
mod text_moves;

pub use phase::Phase;
pub use role::Role;
pub use text_moves::{Moves, TextMoves};
#[doc(hidden)]
pub use text_moves::{NoCode, TextMethods};
