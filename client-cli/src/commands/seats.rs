//! Chooses the seats that one player has in a session.

use super::context::Target;
use crate::args::ChosenSeats;
use crate::failure::{Failure, Result};
use crate::home::SavedSession;
use crate::output::Narrator;
use crate::remote::Client;

impl Target {
    /// Returns at least one seat, and the saved session that can act for them all. `verb` is the
    /// command that is being run.
    pub async fn choose_seats(
        &self,
        chosen: ChosenSeats,
        verb: &str,
    ) -> Result<(SavedSession, Vec<u32>)> {
        if let Some(token) = chosen.token.or(chosen.as_seat.map(|_| String::new())) {
            let session = self.client.session(&self.id, token.trim()).await?;
            let (seat, saved) = self.remember_seat(&session, token.trim())?;
            return Ok((saved, vec![seat]));
        }
        let saved = self.saved.clone().filter(|saved| !saved.seats.is_empty());
        let (saved, mut seats) = (saved.ok_or_else(|| self.no_seat())?, chosen.seats);
        if seats.is_empty() {
            seats = only_seat_group(&self.client, &saved, verb).await?;
        }
        seats.sort_unstable();
        seats.dedup();
        seats.iter().try_for_each(|&seat| saved.token(seat).map(drop))?;
        Ok((saved, seats))
    }
}

/// Returns the seats to play, if one player holds them all. Otherwise the user must choose, because
/// two people may share an account and a guess could give one the other's seat.
async fn only_seat_group(client: &Client, saved: &SavedSession, verb: &str) -> Result<Vec<u32>> {
    let seat_groups = saved.seat_groups();
    if let [seats] = &seat_groups[..] {
        return Ok(seats.clone());
    }
    let session = client.session(&saved.id, saved.any_token()).await?;
    let game = client.game_of(&session).await?;
    let mut message = "several players have sat here from this account. Choose one:".to_owned();
    for seats in seat_groups {
        let flags: String = seats.iter().map(|seat| format!(" --seat {seat}")).collect();
        let players = Narrator::new(&game, &session).players(&seats);
        message += &format!("\n  parlor {verb} {}{flags}    for {players}", saved.id);
    }
    Err(Failure::usage(message))
}
