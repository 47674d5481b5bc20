//! Moves as text.

mod resolve;
mod syntax;
mod write;

pub use resolve::resolve;
pub use syntax::{Typed, parse};
pub use write::write_action;

use std::fmt;

use crate::board::{BAR, OFF};

/// Displays a point as moves name it.
pub struct Place(pub u8);

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            BAR => formatter.write_str("bar"),
            OFF => formatter.write_str("off"),
            point => point.fmt(formatter),
        }
    }
}
