//! The extension for roles and teams.

use parlor_abi as abi;
use parlor_core::rules::{MAX_SEATS, SeatRole, Seats, State, Teams, Viewer};

use super::calls::{query, read_text};
use super::{CallError, Library, viewer_code};

const MAX_NAME_BYTES: usize = 64;

impl Library {
    /// The true teams, which may be secret.
    pub(crate) fn teams(&self, state: &State, seats: usize) -> Result<Teams, CallError> {
        Ok(SeatRole::teams(&self.roles(state, seats, Viewer::Referee)?))
    }

    /// The teams of a game that is over. One without teams that all win or all lose counts as one
    /// team, so that it is co-operative in a match too.
    pub(super) fn final_teams(
        &self,
        state: &State,
        seats: usize,
        ending: &abi::Turn,
    ) -> Result<Teams, CallError> {
        let teams = self.teams(state, seats)?;
        let is_shared =
            ending.kind == abi::TURN_ALL_LOST || Seats(ending.seats) == Seats::all(seats);
        let is_one_team = teams.is_empty() && self.description.abilities.standings && is_shared;
        Ok(if is_one_team { Teams::one(seats) } else { teams })
    }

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
