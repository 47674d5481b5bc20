//! A session's log as the store holds it: one commit for each command.

use std::borrow::Cow;

use parlor_core::error::Result;
use parlor_core::referee::{Entry, Event, History, Session};
use parlor_core::time::Timestamp;
use parlor_store::Head;
use serde::{Deserialize, Serialize};

use super::{decode, encode};
use crate::access::{Receipt, Receipts};

/// The events of one command.
#[derive(Serialize, Deserialize)]
struct Commit<'a> {
    #[serde(rename = "time")]
    time: Timestamp,
    #[serde(rename = "request")]
    receipt: Option<Receipt>,
    #[serde(rename = "events")]
    events: Vec<Cow<'a, Event>>,
}

pub(crate) fn encode_commit<'a>(
    events: impl Iterator<Item = &'a Event>,
    time: Timestamp,
    receipt: Option<Receipt>,
) -> Result<Vec<u8>> {
    encode(&Commit { time, receipt, events: events.map(Cow::Borrowed).collect() })
}

pub(crate) fn decode_commit(bytes: &[u8]) -> Result<(Vec<Entry>, Option<Receipt>)> {
    let Commit { time, receipt, events } = decode(bytes)?;
    Ok((events.into_iter().map(|event| (time, event.into_owned())).collect(), receipt))
}

pub(crate) fn decode_log(commits: &[Vec<u8>]) -> Result<(History, Receipts)> {
    let (mut entries, mut receipts) = (Vec::new(), Receipts::default());
    for bytes in commits {
        let (mut more, receipt) = decode_commit(bytes)?;
        entries.append(&mut more);
        receipts.insert(receipt, entries.len() as u64);
    }
    Ok((History::new(entries)?, receipts))
}

pub(crate) fn head(session: &Session) -> Head {
    Head { version: session.version, to_move: session.to_move, time: session.updated }
}
