//! Bots and hints.

#[path = "../support/mod.rs"]
mod support;
#[allow(dead_code)]
#[path = "../kit/tool.rs"]
mod tool;
#[allow(dead_code)]
#[path = "../authoring/workshop.rs"]
mod workshop;

mod hints;
mod isolated;
mod offers;
mod recovery;
mod search;
mod sessions;

use support::*;

const PEBBLES: &str = "pebbles-and-pits";
const PEGS: &str = "peg-solitaire";

/// An empty name stands for a person.
fn seated(game: &str, bots: &[&str]) -> pb::CreateSessionRequest {
    let seats = bots.iter().map(|&bot| pb::SeatSpec { bot: bot.into(), ..Default::default() });
    pb::CreateSessionRequest { seats: seats.collect(), ..new_session(game) }
}

fn seated_at(game: &str, bots: &[&str], position: &str) -> pb::CreateSessionRequest {
    pb::CreateSessionRequest { position: position.into(), ..seated(game, bots) }
}

/// The first event after `version` that `pick` takes, and the session as of it.
async fn first<T>(
    client: &Client,
    table: &Table,
    version: u64,
    pick: impl Fn(pb::event::Kind) -> Option<T>,
) -> (T, pb::Session) {
    let mut watch = client.watch(table, &table.owner, Some(version)).await;
    loop {
        let message = watch.next().await;
        if let Some(found) = pick(message.event.unwrap().kind.unwrap()) {
            return (found, message.session.unwrap());
        }
    }
}

async fn next_move(client: &Client, table: &Table, version: u64) -> (pb::Moved, pb::Session) {
    first(client, table, version, moved).await
}

fn moved(kind: pb::event::Kind) -> Option<pb::Moved> {
    if let pb::event::Kind::Moved(moved) = kind { Some(moved) } else { None }
}

async fn played_out(client: &Client, table: &Table) -> pb::Session {
    let session = client.watch(table, &table.owner, None).await.rest().await.pop().unwrap().session;
    assert_eq!(session.as_ref().unwrap().status(), pb::SessionStatus::Finished);
    session.unwrap()
}
