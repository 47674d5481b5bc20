//! A player's actions, and the numeric codes by which the engine refers to them.

use crate::play::Play;

/// A move in the engine's sense: a play of the dice, or a decision about the cube.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Move the checkers, or pass.
    Play(Play),
    /// Throw the dice instead of doubling.
    Roll,
    /// Offer to double the stake.
    Double,
    /// Accept a double.
    Take,
    /// Refuse a double, and lose the old stake.
    Drop,
    /// Accept a double and double again, keeping the cube.
    Beaver,
}

/// The first code of a cube decision or a roll. All checker plays have lower codes.
const DECISION: u64 = 1 << 32;

impl From<Action> for u64 {
    fn from(action: Action) -> Self {
        match action {
            Action::Play(play) => play.code().into(),
            Action::Roll => DECISION,
            Action::Double => DECISION + 1,
            Action::Take => DECISION + 2,
            Action::Drop => DECISION + 3,
            Action::Beaver => DECISION + 4,
        }
    }
}

impl TryFrom<u64> for Action {
    type Error = ();

    fn try_from(code: u64) -> Result<Self, ()> {
        let action = match u32::try_from(code) {
            Ok(code) => Play::from_code(code).map(Self::Play),
            Err(_) => [Self::Roll, Self::Double, Self::Take, Self::Drop, Self::Beaver]
                .into_iter()
                .find(|&decision| u64::from(decision) == code),
        };
        action.ok_or(())
    }
}
