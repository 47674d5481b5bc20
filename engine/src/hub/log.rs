//! A session's log as the store holds it: commits in MessagePack, with their fields named so
//! that later releases can add more.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::retry::{Receipt, Receipts};
use crate::error::{Reason, Result};
use crate::referee::{Entry, Event, History, Session};
use crate::store::Head;
use crate::time::Timestamp;

/// The events of one command.
#[derive(Serialize, Deserialize)]
struct Commit<'a> {
    #[serde(rename = "time")]
    time: Timestamp,
    #[serde(rename = "request")]
    request: Option<Receipt>,
    #[serde(rename = "events")]
    events: Vec<Cow<'a, Event>>,
}

pub fn write_commit<'a>(
    events: impl Iterator<Item = &'a Event>,
    time: Timestamp,
    request: Option<Receipt>,
) -> Result<Vec<u8>> {
    encode(&Commit { time, request, events: events.map(Cow::Borrowed).collect() })
}

pub fn read_commit(bytes: &[u8]) -> Result<(Vec<Entry>, Option<Receipt>)> {
    let Commit { time, request, events } = decode(bytes)?;
    Ok((events.into_iter().map(|event| (time, event.into_owned())).collect(), request))
}

pub fn read_commits(commits: &[Vec<u8>]) -> Result<(History, Receipts)> {
    let (mut entries, mut receipts) = (Vec::new(), Receipts::default());
    for bytes in commits {
        let (mut more, request) = read_commit(bytes)?;
        entries.append(&mut more);
        receipts.keep(request, entries.len() as u64);
    }
    Ok((History::new(entries)?, receipts))
}

pub fn head(session: &Session) -> Head {
    Head { version: session.version, to_move: session.to_move, time: session.updated }
}

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    // Enough for a move.
    let mut bytes = Vec::with_capacity(192);
    rmp_serde::encode::write_named(&mut bytes, value)
        .map_err(|error| Reason::EngineFault.because(format!("cannot encode a record: {error}")))?;
    Ok(bytes)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    // The decoder's own message may quote stored text, and so a secret.
    rmp_serde::from_slice(bytes).map_err(|_| {
        Reason::StoreUnavailable
            .because("a stored record of this session is damaged, or from a newer engine")
    })
}
