//! Roles and teams, and the ways in which a seat gives up.

use super::state::Parsed;
use super::{Game, Viewer};
use crate::error::{Result, single_line};
use crate::field::Field;
use crate::member::Member;

const MAX_NAME_BYTES: usize = 64;

impl Game<'_, '_> {
    /// Each seat's role and team as the viewer knows them, or none if the game has no roles.
    pub fn roles(&self, state: &Parsed, viewer: Viewer) -> Result<Vec<[String; 2]>> {
        let Some(roles) = self.call(Member::Roles, (self.frozen(state)?,))?.given() else {
            return Ok(Vec::new());
        };
        let mut seats = 0..;
        roles.by_seat(state.seats(), |entry| {
            let is_own = seats.next().map(Viewer::Seat) == Some(viewer);
            let Some(entry) = entry.given() else { return Ok(Default::default()) };
            entry.only(&["role", "team", "knownTo"])?;
            let names = [entry.text_of("role")?, entry.text_of("team")?];
            let is_known = self.is_known(entry.get("knownTo")?, state.seats(), viewer)? || is_own;
            Ok(names.map(|name| single_line(&name, if is_known { MAX_NAME_BYTES } else { 0 })))
        })
    }

    fn is_known(&self, known_to: Field, seats: usize, viewer: Viewer) -> Result<bool> {
        let has_secrets = self.manifest.has_secrets();
        let is_told = match known_to.given() {
            None => !has_secrets,
            Some(field) if field.value.is_array() && has_secrets => {
                let set = field.seats(seats)?;
                matches!(viewer, Viewer::Seat(seat) if set >> seat & 1 == 1)
            }
            Some(field) if field.text().is_ok_and(|text| text == "all") => true,
            Some(field) if has_secrets => return Err(field.wrong("\"all\" or an array of seats")),
            Some(field) => return Err(field.wrong("left out in a game without view()")),
        };
        Ok(is_told || viewer == Viewer::Referee)
    }

    /// The next state, or no bytes to leave it to the engine.
    pub fn forfeit(&self, state: &Parsed, seat: usize) -> Result<Vec<u8>> {
        self.change_or_leave(state, |copy| self.call(Member::Forfeit, (copy, seat)))
    }

    /// The next state, or no bytes to leave it to [`Self::forfeit`].
    pub fn time_out(&self, state: &Parsed, seat: usize) -> Result<Vec<u8>> {
        self.change_or_leave(state, |copy| self.call(Member::TimeOut, (copy, seat)))
    }

    pub fn concessions(&self, state: &Parsed, seat: usize) -> Result<Vec<(String, i64)>> {
        let read = |concession: Field| {
            concession.only(&["name", "points"])?;
            let name = concession.get("name")?;
            let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
            let name = Some(name.text()?)
                .filter(|text| (1..=MAX_NAME_BYTES).contains(&text.len()))
                .filter(|text| text.bytes().all(is_allowed))
                .ok_or_else(|| name.wrong("lower-case letters, digits and \"-\""))?;
            Ok((name, concession.get("points")?.integer(1..=i32::MAX.into())?))
        };
        let result = self.call(Member::Concessions, (self.frozen(state)?, seat))?;
        Ok(result.optional(|list| list.items(read))?.unwrap_or_default())
    }
}
