//! Files the intake: moves its writes into the main tables.
//!
//! Each session's rows are updated once, however many commits it has in the intake.

use std::collections::BTreeMap;

use parlor_core::time::Timestamp;
use rusqlite::{Connection, Result, params};

use super::{millis, writes};
use crate::{Head, Listing, NewSession, SessionKey, to_i64};

pub(crate) struct UnfiledCommit {
    pub number: i64,
    pub key: SessionKey,
    pub version: u64,
    pub previous: Option<i64>,
    pub data: Vec<u8>,
}

/// A session that has writes in the intake, as it is after the latest of them.
pub(crate) struct UnfiledSession {
    pub origin: Origin,
    pub head: Head,
    pub due: Option<Timestamp>,
    pub last_commit: i64,
    /// The new listing, or `None` if it has not changed.
    pub listing: Option<Listing>,
    pub ended: Option<Timestamp>,
}

/// Whether a session must be inserted into the main tables, or only updated there.
pub(crate) enum Origin {
    New(Box<NewSession>),
    /// The session is already in the main tables, with this due time.
    Filed {
        due: Option<Timestamp>,
    },
}

pub(crate) fn commits(db: &Connection, commits: impl Iterator<Item = UnfiledCommit>) -> Result<()> {
    let mut insert = db.prepare_cached("INSERT INTO commits VALUES (?, ?, ?, ?, ?)")?;
    for UnfiledCommit { number, key, version, previous, data } in commits {
        insert.execute((number, key, to_i64(version), previous, data))?;
    }
    Ok(())
}

pub(crate) fn sessions(
    db: &Connection,
    sessions: BTreeMap<SessionKey, UnfiledSession>,
) -> Result<()> {
    sessions.into_iter().try_for_each(|(key, session)| match &session.origin {
        Origin::New(new) => insert(db, key, new, &session),
        Origin::Filed { due } => update(db, key, *due, &session),
    })
}

fn insert(
    db: &Connection,
    key: SessionKey,
    new: &NewSession,
    session: &UnfiledSession,
) -> Result<()> {
    let UnfiledSession { head, due, last_commit, ended, .. } = *session;
    let listing = session.listing.as_ref().unwrap_or(&new.listing);
    db.prepare_cached("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)")?
        .execute(params![
            key,
            new.id,
            new.tenant,
            new.request,
            new.game,
            new.rules_version,
            new.public,
            listing.status as u8,
            ended.map(millis),
            listing.summary,
        ])?;
    for tag in &new.tags {
        let row = (tag.hash, key, tag.seats.0);
        db.prepare_cached("INSERT OR IGNORE INTO tags VALUES (?, ?, ?)")?.execute(row)?;
    }
    let head =
        (key, to_i64(head.version), head.to_move.0, head.time.0, due.map(millis), last_commit);
    db.prepare_cached("INSERT INTO heads VALUES (?, ?, ?, ?, ?, ?)")?.execute(head).map(drop)
}

fn update(
    db: &Connection,
    key: SessionKey,
    was_due: Option<Timestamp>,
    session: &UnfiledSession,
) -> Result<()> {
    let UnfiledSession { head, due, last_commit, ended, .. } = *session;
    db.prepare_cached(
        "UPDATE heads SET version = ?, to_move = ?, time = ?, last_commit = ? WHERE session = ?",
    )?
    .execute((to_i64(head.version), head.to_move.0, head.time.0, last_commit, key))?;
    if let Some(listing) = &session.listing {
        db.prepare_cached(
            "UPDATE sessions SET status = ?, summary = ?, ended_at = coalesce(ended_at, ?)
             WHERE key = ?",
        )?
        .execute((listing.status as u8, &listing.summary, ended.map(millis), key))?;
    }
    if due != was_due {
        _ = writes::postpone(db, key, head.version, due)?;
    }
    Ok(())
}
