//! `resume`: chooses the session and the seats to carry on with.

use tonic::Code;

use super::Context;
use crate::args::Resume;
use crate::failure::{Failure, Result};
use crate::home::{Home, SavedSession};
use crate::output::Narrator;
use crate::play::LiveSession;
use crate::remote::{Client, has_ended};

pub async fn resume(context: &Context, resume: Resume) -> Result<()> {
    let id = match resume.session {
        Some(id) => id,
        None => latest_unfinished(context, &resume.seats).await?,
    };
    let target = context.target(&id)?;
    let (saved, mut seats) = match (resume.token, &target.saved) {
        (Some(token), _) => {
            let session = target.client.session(&target.id, token.trim()).await?;
            let (seat, saved) = target.remember_seat(&session, token.trim())?;
            (saved, vec![seat])
        }
        (None, Some(saved)) if !saved.seats.is_empty() => (saved.clone(), resume.seats),
        (None, _) => return Err(target.no_seat()),
    };
    if seats.is_empty() {
        seats = only_seat_group(&target.client, &saved).await?;
    }
    seats.sort_unstable();
    seats.dedup();
    let tokens = seats.iter().map(|&seat| saved.token(seat)).collect::<Result<Vec<_>>>()?;
    let session = context.for_display(target.client.clone()).session(&saved.id, tokens[0]).await?;
    let (client, seen_version) = (context.for_play(target.client), session.version);
    let live = LiveSession::open(client, target.home, saved, seats, session, seen_version).await?;
    context.play(live).await
}

async fn latest_unfinished(context: &Context, seats: &[u32]) -> Result<String> {
    let home = Home::locate()?;
    let (saved_sessions, mut file_errors) = home.load_all()?;
    let mut latest = None;
    for saved in saved_sessions {
        if saved.ended || !seats.iter().all(|seat| saved.seats.contains_key(seat)) {
            continue;
        }
        match context.client_for_session(&saved)?.session(&saved.id, saved.any_token()).await {
            Ok(session) if has_ended(&session) => home.update(&saved, |it| it.ended = true)?,
            Ok(_) => {
                latest = Some(saved.id);
                break;
            }
            Err(failure) if failure.code == Code::NotFound => {}
            Err(failure) => return Err(failure),
        }
    }
    let none =
        || Failure::no_session("you have no unfinished session: start one with `parlor play`");
    let latest = latest.ok_or_else(|| file_errors.pop().unwrap_or_else(none));
    file_errors.iter().for_each(|failure| context.output.warn(failure));
    latest
}

/// Returns the seats to play, if one player holds them all. Otherwise the user must choose, because
/// two people may share an account and a guess could give one the other's seat.
async fn only_seat_group(client: &Client, saved: &SavedSession) -> Result<Vec<u32>> {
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
        message += &format!("\n  parlor resume {}{flags}    for {players}", saved.id);
    }
    Err(Failure::usage(message))
}
