//! A session's log as the store holds it: one commit for each command, and a head.

use std::borrow::Cow;
use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::referee::{Entry, Event, Millis, Offer, Session, SessionConfig, Status};
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use parlor_store::maintenance::RawSession;
use parlor_store::{FoundSession, Head, Revision, SessionKey};
use serde::{Deserialize, Serialize};

use super::{Checksum, damaged, decode, encode, has_checksum, write};
use crate::access::Receipt;

/// What it takes to find a session's log and to check it.
#[derive(Clone)]
pub(crate) struct LogId {
    pub key: SessionKey,
    /// What is read with this is of that revision, or of a later one.
    pub revision: Revision,
    pub id: String,
    pub set_back: Millis,
}

impl LogId {
    pub(crate) fn of(key: SessionKey, revision: Revision, config: &SessionConfig) -> Self {
        Self { key, revision, id: config.id.clone(), set_back: config.set_back }
    }

    pub(crate) fn of_found(FoundSession { row, revision, set_back, .. }: &FoundSession) -> Self {
        Self { key: row.key, revision: *revision, id: row.id.clone(), set_back: *set_back }
    }

    pub(crate) fn of_raw(raw: &RawSession) -> Self {
        let revision = raw.head.as_ref().map_or(0, |head| head.revision as Revision);
        let set_back = raw.row.as_ref().map_or(0, |row| row.set_back);
        Self { key: raw.session_key(), revision, id: raw.id.clone(), set_back }
    }

    /// Completes a config that was read from this log, or refuses it as another session's.
    pub(super) fn adopt(&self, config: &mut Arc<SessionConfig>) -> Result<()> {
        let config = Arc::get_mut(config).filter(|config| config.id == self.id);
        config.ok_or_else(|| damaged("log"))?.set_back = self.set_back;
        Ok(())
    }
}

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

fn checksum(id: &str, set_back: Millis, version: u64) -> Checksum {
    Checksum::new("commit", id, &[set_back, version as i64])
}

/// `version` is that of the last of the events, which all have the session's latest time.
pub(crate) fn encode_commit<'a>(
    session: &Session,
    version: u64,
    events: impl Iterator<Item = &'a Event>,
    receipt: Option<Receipt>,
) -> Result<Vec<u8>> {
    let (time, events) = (session.updated, events.map(Cow::Borrowed).collect());
    let checksum = checksum(&session.config.id, session.config.set_back, version);
    encode(&Commit { time, receipt, events }, checksum)
}

/// The stored commit with other entries. One of release 1's gets no checksum, because a last commit
/// with one means that the head has one too.
pub(crate) fn rewrite_commit(
    log: &LogId,
    stored: parlor_store::Commit,
    entries: &[Entry],
    receipt: Option<Receipt>,
) -> Result<parlor_store::Commit> {
    let time = entries.first().ok_or_else(|| damaged("log"))?.0;
    let events = entries.iter().map(|(_, event)| Cow::Borrowed(event)).collect();
    let mut data = Vec::new();
    write(&mut data, &Commit { time, receipt, events })?;
    if has_checksum(&stored.data) {
        checksum(&log.id, log.set_back, stored.version).append_to(&mut data);
    }
    Ok(parlor_store::Commit { data, ..stored })
}

/// Decodes the commit that must follow the version `after`.
pub(crate) fn decode_commit(
    log: &LogId,
    after: u64,
    stored: &parlor_store::Commit,
) -> Result<(Vec<Entry>, Option<Receipt>)> {
    let what = || format!("log after event {after}");
    let checksum = checksum(&log.id, log.set_back, stored.version);
    let Commit { time, receipt, events } = decode(&stored.data, checksum, what)?;
    if events.is_empty() || after.checked_add(events.len() as u64) != Some(stored.version) {
        return Err(damaged(&what()));
    }
    let mut entries: Vec<Entry> = events.into_iter().map(|it| (time, it.into_owned())).collect();
    if let (_, Event::Created(config)) = &mut entries[0] {
        log.adopt(config)?;
    }
    Ok((entries, receipt))
}

pub(crate) fn head(session: &Session) -> Head {
    let Session { version, to_move, updated: time, turn_version, status, .. } = *session;
    let (deadline, offer) = (session.first_deadline(), session.offer());
    let to_answer = offer.filter(|_| !session.is_paused()).map_or(Seats::NONE, |it| it.waiting_for);
    let head = Head { version, to_move, time, turn_version, deadline, to_answer, checksum: None };
    Head { checksum: Some(head_checksum(&session.config.id, head, status, offer)), ..head }
}

/// The status and the offer are in the summary, so this also ties the summary to the head's version.
pub(crate) fn head_checksum(id: &str, head: Head, status: Status, offer: Option<&Offer>) -> u32 {
    let numbers = [
        head.version as i64,
        head.to_move.0.into(),
        head.time.0,
        head.turn_version as i64,
        head.deadline.map_or(i64::MIN, |time| time.0),
        head.to_answer.0.into(),
        status as i64,
        offer.map_or(0, |offer| offer.version as i64),
        offer.map_or(0, |offer| offer.waiting_for.0.into()),
    ];
    Checksum::new("head", id, &numbers).of(&[])
}

/// Decodes only the commit's receipt, which is much quicker if it has many events.
pub(crate) fn receipt_of(log: &LogId, stored: &parlor_store::Commit) -> Result<Option<Receipt>> {
    #[derive(Deserialize)]
    struct Request {
        #[serde(rename = "request")]
        receipt: Option<Receipt>,
    }
    let checksum = checksum(&log.id, log.set_back, stored.version);
    let what = || format!("log at event {}", stored.version);
    decode(&stored.data, checksum, what).map(|Request { receipt }| receipt)
}
