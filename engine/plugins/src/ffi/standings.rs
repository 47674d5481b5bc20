//! The extension for roles and teams.

use parlor_core::rules::{MAX_SEATS, SeatRole, State, Viewer};

use super::calls::{query, read_text};
use super::{CallError, Library, viewer_code};

const MAX_NAME_BYTES: usize = 64;

impl Library {
    /// What each seat is, as far as the viewer may know. Empty if the game does not say.
    pub fn roles(
        &self,
        state: &State,
        seats: usize,
        viewer: Viewer,
    ) -> Result<Vec<SeatRole>, CallError> {
        let Some(roles) = self.functions.abilities.roles else { return Ok(Vec::new()) };
        let cap = MAX_SEATS * (MAX_NAME_BYTES + 1) * 2;
        let lines = read_text("roles", cap, query(roles, state, viewer_code(viewer)))?;
        let is_name = |name: &str| name.len() <= MAX_NAME_BYTES && !name.contains(char::is_control);
        let read = |line: &str| {
            let (name, team) = line.split_once('\t').unwrap_or((line, ""));
            (is_name(name) && is_name(team))
                .then(|| SeatRole { name: name.into(), team: team.into() })
        };
        let why = match lines.lines().map(read).collect::<Option<Vec<_>>>() {
            Some(roles) if roles.is_empty() || roles.len() == seats => return Ok(roles),
            Some(roles) => format!("wrote {} lines for {seats} seats", roles.len()),
            None => {
                format!("wrote a name that is not plain text of at most {MAX_NAME_BYTES} bytes")
            }
        };
        Err(CallError::Fault(format!("roles() {why}")))
    }
}
