//! Games with text moves, shuffles, standings, timing and positions, as `party.c` has them.

mod bots;
mod phases;
mod records;
mod standings;
mod text_moves;

use pb::event::Kind;

use crate::kind;
use crate::support::party::{PARTY, PENALTY, party, settings};
use crate::support::*;
use crate::timed::{ManualClockEngine, NO_OUTAGES};

/// An engine whose time stands still until a test moves it.
async fn engine_on(store: TestStore) -> ManualClockEngine {
    ManualClockEngine::on(store, &settings(&[NO_OUTAGES])).await
}

async fn engine() -> ManualClockEngine {
    engine_on(TestStore::memory()).await
}

/// The log after the deal, as the owner sees it, in a few words for each event.
async fn story(client: &Client, table: &Table) -> Vec<String> {
    let tell = |message| match kind(message) {
        Kind::Moved(it) if it.timed_out => format!("{} late {}", it.seat, it.r#move),
        Kind::Moved(it) => format!("{} {}", it.seat, it.r#move),
        Kind::TimedOut(it) => format!("{} timed out", it.seat),
        other => format!("{other:?}").split('(').next().unwrap().to_owned(),
    };
    client.history(table, &table.owner).await[3..].iter().map(tell).collect()
}

async fn wolf_of(client: &Client, table: &Table) -> usize {
    for (seat, token) in table.tokens.iter().enumerate() {
        if view(&client.get(table, token).await).roles[seat].name == "Wolf" {
            return seat;
        }
    }
    panic!("no seat is the wolf");
}

/// A list does not load the session, so it shows only what the engine did by itself.
async fn summary(client: &Client, table: &Table) -> pb::SessionSummary {
    let listed = client.call(pb::ListSessionsRequest::default()).await.unwrap().sessions;
    listed.into_iter().find(|summary| summary.id == table.id).unwrap()
}

async fn until_version(client: &Client, table: &Table, version: u64) {
    eventually("a timer has run", async || summary(client, table).await.version >= version).await;
}

fn millis(time: Option<prost_types::Timestamp>) -> i64 {
    time.map(|it| it.seconds * 1000 + i64::from(it.nanos / 1_000_000)).unwrap()
}

/// The milliseconds from the last event to the end of the phase, if its time is running.
fn phase_left(session: &pb::Session) -> Option<i64> {
    let deadline = view(session).phase.as_ref()?.deadline?;
    Some(millis(Some(deadline)) - millis(session.update_time))
}
