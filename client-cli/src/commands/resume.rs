//! `resume`: which session, and which of its seats.

use tonic::Code;

use super::Context;
use crate::args::Resume;
use crate::failure::{Failure, Result};
use crate::home::{Home, Record};
use crate::output::Narrator;
use crate::play::Table;
use crate::remote::{Client, has_ended};

pub async fn resume(context: &Context, resume: Resume) -> Result<()> {
    let id = match resume.session {
        Some(id) => id,
        None => latest_unfinished(context, &resume.seats).await?,
    };
    let target = context.target(&id)?;
    let (record, mut seats) = match (resume.token, &target.record) {
        (Some(token), _) => {
            let session = target.client.session(&target.id, token.trim()).await?;
            let (seat, record) = target.hold(&session, token.trim())?;
            (record, vec![seat])
        }
        (None, Some(record)) if !record.seats.is_empty() => (record.clone(), resume.seats),
        (None, _) => return Err(target.no_seat()),
    };
    if seats.is_empty() {
        seats = only_keyboard(&target.client, &record).await?;
    }
    seats.sort_unstable();
    seats.dedup();
    let tokens = seats.iter().map(|&seat| record.token(seat)).collect::<Result<Vec<_>>>()?;
    let session = context.for_showing(target.client.clone()).session(&record.id, tokens[0]).await?;
    let (client, seen) = (context.for_play(target.client), session.version);
    let table = Table::open(client, target.home, record, seats, session, seen).await?;
    context.play(table).await
}

async fn latest_unfinished(context: &Context, seats: &[u32]) -> Result<String> {
    let home = Home::locate()?;
    let (records, mut damaged) = home.load_all()?;
    let mut latest = None;
    for record in records {
        if record.ended || !seats.iter().all(|seat| record.seats.contains_key(seat)) {
            continue;
        }
        match context.client_of(&record)?.session(&record.id, record.any_token()).await {
            Ok(session) if has_ended(&session) => home.update(&record, |it| it.ended = true)?,
            Ok(_) => {
                latest = Some(record.id);
                break;
            }
            Err(failure) if failure.code == Code::NotFound => {}
            Err(failure) => return Err(failure),
        }
    }
    let none =
        || Failure::no_session("you have no unfinished session: start one with `parlor play`");
    let latest = latest.ok_or_else(|| damaged.pop().unwrap_or_else(none));
    damaged.iter().for_each(|failure| context.output.warn(failure));
    latest
}

/// Two people may share an account, and a guess could hand one of them the other's seat.
async fn only_keyboard(client: &Client, record: &Record) -> Result<Vec<u32>> {
    let keyboards = record.keyboards();
    if let [seats] = &keyboards[..] {
        return Ok(seats.clone());
    }
    let session = client.session(&record.id, record.any_token()).await?;
    let game = client.game_of(&session).await?;
    let mut message = "several players have sat here from this account. Choose one:".to_owned();
    for seats in keyboards {
        let flags: String = seats.iter().map(|seat| format!(" --seat {seat}")).collect();
        let players = Narrator::new(&game, &session).players(&seats);
        message += &format!("\n  parlor resume {}{flags}    for {players}", record.id);
    }
    Err(Failure::usage(message))
}
