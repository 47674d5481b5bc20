//! A snapshot: a table as of one commit. It is only a cache of the log, so one that cannot be read is
//! made again, and its fields need not keep their names.

use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::referee::{Board, Session, Table};
use parlor_core::registry::Registry;
use parlor_core::rules::{RecentStates, State, Views};
use parlor_store::Snapshot;
use serde::{Deserialize, Serialize};

use super::{Checksum, LogId, damaged, has_checksum};

/// A snapshot of any other format is not used.
const FORMAT: u32 = 4;

#[derive(Serialize, Deserialize)]
struct StoredTable {
    format: u32,
    session: Session,
    views: Option<Arc<Views>>,
    board: Option<StoredBoard>,
}

#[derive(Serialize, Deserialize)]
struct StoredBoard {
    /// Names the only code that can read the states.
    build: String,
    state: State,
    recent: RecentStates,
}

fn checksum(log: &LogId, version: u64) -> Checksum {
    Checksum::new("snapshot", &log.id, &[log.set_back, version as i64])
}

pub(crate) fn encode(log: &LogId, table: &Table) -> Result<Snapshot> {
    let Table { session, views, board } = table.clone();
    let board = board.map(|Board { rules, state, recent }| StoredBoard {
        build: rules.description().code_id(),
        state,
        recent,
    });
    let version = session.version;
    let stored = StoredTable { format: FORMAT, session, views, board };
    Ok(Snapshot { version, data: super::encode(&stored, checksum(log, version))? })
}

pub(crate) fn verify(log: &LogId, Snapshot { version, data }: &Snapshot) -> Result<()> {
    if !has_checksum(data) || checksum(log, *version).verify(data).is_none() {
        return Err(damaged(&format!("snapshot at event {version}")));
    }
    Ok(())
}

/// Returns `None` for a snapshot of another format. The table has its board only if the build that
/// wrote it still plays the session.
pub(crate) fn decode(log: &LogId, snapshot: &Snapshot, games: &Registry) -> Result<Option<Table>> {
    verify(log, snapshot)?;
    let Ok(StoredTable { format: FORMAT, mut session, views, board }) =
        rmp_serde::from_slice(&snapshot.data)
    else {
        return Ok(None);
    };
    log.adopt(&mut session.config)?;
    let rules = games.for_session(&session.config).ok();
    let board =
        board.zip(rules).filter(|(board, rules)| board.build == rules.description().code_id());
    let board =
        board.map(|(StoredBoard { state, recent, .. }, rules)| Board { rules, state, recent });
    Ok(Some(Table { session, views, board }))
}
