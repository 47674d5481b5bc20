//! A session's log as the store holds it: commits in MessagePack, with their fields named so
//! that later releases can add more.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::retry::{Receipt, Receipts};
use crate::error::{Reason, Result};
use crate::referee::{Event, Frame, History, Session};
use crate::store::Head;
use crate::time::Timestamp;

/// The events of one command.
#[derive(Serialize, Deserialize)]
struct Commit<'a> {
    time: Timestamp,
    request: Option<Receipt>,
    events: Vec<Cow<'a, Event>>,
}

pub fn write_commit(
    frames: &[Frame],
    time: Timestamp,
    request: Option<Receipt>,
) -> Result<Vec<u8>> {
    let events = frames.iter().map(|frame| Cow::Borrowed(&frame.event)).collect();
    encode(&Commit { time, request, events })
}

pub fn read_commits(commits: &[Vec<u8>]) -> Result<(History, Receipts)> {
    let (mut events, mut receipts) = (Vec::new(), Receipts::default());
    for bytes in commits {
        let commit: Commit = decode(bytes)?;
        events.extend(commit.events.into_iter().map(|event| (commit.time, event.into_owned())));
        receipts.keep(commit.request, events.len() as u64);
    }
    Ok((History::new(events)?, receipts))
}

pub fn head(session: &Session) -> Head {
    Head { version: session.version, to_move: session.to_move, time: session.updated }
}

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value)
        .map_err(|error| Reason::EngineFault.because(format!("cannot encode a record: {error}")))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    // The decoder's own message may quote stored text, and so a secret.
    rmp_serde::from_slice(bytes).map_err(|_| {
        Reason::StoreUnavailable
            .because("a stored record of this session is damaged, or from a newer engine")
    })
}
