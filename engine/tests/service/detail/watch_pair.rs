//! Two watches that differ only in their `detail`, read side by side.

use super::coverage::{Coverage, has_connected};
use crate::support::*;

pub struct WatchPair {
    whole: Watch,
    changes: Watch,
    /// What the changes have been merged into. `None` before the first message.
    held: Option<pb::Session>,
    /// The session in the last message that both watches had.
    last: Option<pb::Session>,
    seen: u64,
}

impl WatchPair {
    pub async fn open(client: &Client, request: pb::WatchSessionRequest) -> Self {
        let with = |detail| client.call(pb::WatchSessionRequest { detail, ..request.clone() });
        let whole = with(pb::Detail::Full.into()).await.unwrap();
        let changes = with(CHANGES).await.unwrap();
        Self { whole, changes, held: None, last: None, seen: request.after_version.unwrap_or(0) }
    }

    /// Compares the messages up to this version. Returns false if their token has been revoked.
    pub async fn compare_until(&mut self, version: u64, coverage: &mut Coverage) -> bool {
        while self.seen < version {
            match (self.next_whole().await, self.next_merged(coverage).await) {
                (Ok(whole), Ok(merged)) => {
                    assert_eq!(merged, whole);
                    self.seen = whole.session.as_ref().unwrap().version;
                    self.last = whole.session;
                }
                (whole, merged) => {
                    assert_eq!([whole, merged].map(|it| it.unwrap_err()), ["BAD_TOKEN"; 2]);
                    return false;
                }
            }
        }
        true
    }

    /// Skips news of who is connected, which two watches need not get at the same moments.
    async fn next_whole(&mut self) -> Result<pb::WatchSessionResponse, String> {
        loop {
            let message = next(&mut self.whole).await?;
            if !has_connected(message.session.as_ref().unwrap()) {
                return Ok(message);
            }
        }
    }

    async fn next_merged(
        &mut self,
        coverage: &mut Coverage,
    ) -> Result<pb::WatchSessionResponse, String> {
        loop {
            let pb::WatchSessionResponse { event, session } = next(&mut self.changes).await?;
            let sent = session.unwrap();
            let whole = match &self.held {
                Some(held) => coverage.merge(held, &sent, event.as_ref()),
                None => sent,
            };
            self.held = Some(whole.clone());
            if event.is_some() || !has_connected(&whole) {
                return Ok(pb::WatchSessionResponse { event, session: Some(whole) });
            }
            if let Some(last) = &self.last {
                assert_eq!(without_people(whole), without_people(last.clone()));
            }
        }
    }
}

async fn next(watch: &mut Watch) -> Result<pb::WatchSessionResponse, String> {
    Ok(watch.try_next().await.map_err(|status| reason(&status))?.expect("the stream ended"))
}

/// Leaves out all that can change without an event.
pub fn without_people(mut session: pb::Session) -> pb::Session {
    for seat in &mut session.seats {
        (seat.name, seat.player_id, seat.connected) = Default::default();
    }
    session
}
