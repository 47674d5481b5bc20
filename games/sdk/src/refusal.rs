//! The error that a game returns.

use std::fmt;

/// A value, or the reason why the game refuses.
pub type Result<T> = std::result::Result<T, Refusal>;

/// Why the game refuses. Players read the message, so it names the rule and tells no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// A move or position that cannot be read, or settings that cannot be used.
    Invalid(String),
    /// A readable move that the rules forbid.
    Illegal(String),
    /// A bug in the game.
    Fault(String),
}

impl Refusal {
    /// Makes a [`Refusal::Invalid`].
    pub fn invalid(why: impl Into<String>) -> Self {
        Self::Invalid(why.into())
    }

    /// Makes a [`Refusal::Illegal`].
    pub fn illegal(why: impl Into<String>) -> Self {
        Self::Illegal(why.into())
    }

    /// Makes a [`Refusal::Fault`].
    pub fn fault(why: impl Into<String>) -> Self {
        Self::Fault(why.into())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Invalid(why) | Self::Illegal(why) | Self::Fault(why)) = self;
        formatter.write_str(why)
    }
}

impl std::error::Error for Refusal {}
