//! Faults that no single position proves.
//!
//! One shuffle may be of equal cards, and one hidden role may follow from what the viewer knows. But
//! if an order never matters, or a role is never made up, the game is at fault.

use parlor_core::rules::Description;
use serde::{Deserialize, Serialize};

use crate::{Failure, checks};

/// What has been seen in the games so far.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    /// A sample has differed from the state that it was made from.
    pub secret_made_up: bool,
    /// Two or more things were shuffled.
    pub shuffled: bool,
    pub order_mattered: bool,
    /// A viewer was not told the role of some seat that has one.
    pub role_withheld: bool,
    pub role_made_up: bool,
    /// The game is a script with secrets, but has no `sample()`.
    pub lacks_sample: bool,
}

impl Evidence {
    pub(crate) fn add(&mut self, other: Self) {
        self.secret_made_up |= other.secret_made_up;
        self.shuffled |= other.shuffled;
        self.order_mattered |= other.order_mattered;
        self.role_withheld |= other.role_withheld;
        self.role_made_up |= other.role_made_up;
        self.lacks_sample |= other.lacks_sample;
    }

    pub(crate) fn failure(self, game: &Description) -> Option<Failure> {
        let is_sampled = game.hidden && !self.lacks_sample;
        let (check, why) = if self.shuffled && !self.order_mattered {
            (checks::SHUFFLES, "at every shuffle, each order that was tried gave the same state")
        } else if is_sampled && !self.secret_made_up {
            (checks::SECRETS, "the game has secrets, but sample() never changed a state")
        } else if is_sampled && self.role_withheld && !self.role_made_up {
            let why = "roles() hides some seats' roles, but sample() never changed one of them, so \
                       bots would know them";
            (checks::SECRETS, why)
        } else {
            return None;
        };
        Some(Failure::of_library(check, why.into()))
    }

    pub(crate) fn note(self) -> Option<&'static str> {
        self.lacks_sample.then_some(
            "the game has view() but no sample(), so leaks were not looked for, and its bots move at \
             random",
        )
    }
}
