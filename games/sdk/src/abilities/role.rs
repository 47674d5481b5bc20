//! What a seat is, and whose side it is on.

use crate::{Refusal, Result};

/// A seat's role and team, as one viewer knows them. The default has neither.
///
/// A name has at most 64 bytes, and no tab or line end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Role {
    name: String,
    team: String,
}

impl Role {
    /// A role such as "White" or "Seer". The name may be empty.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), team: String::new() }
    }

    /// Seats that have the same team for [`crate::Viewer::Referee`] win and lose together.
    pub fn team(self, team: impl Into<String>) -> Self {
        Self { team: team.into(), ..self }
    }

    pub(crate) fn line(&self) -> Result<String> {
        let Self { name, team } = self;
        if name.contains(char::is_control) || team.contains(char::is_control) {
            return Err(Refusal::fault("the name of a role or a team holds a control character"));
        }
        Ok(format!("{name}\t{team}\n"))
    }
}
