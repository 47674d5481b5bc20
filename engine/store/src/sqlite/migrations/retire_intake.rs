//! Format 2 has no table `intake`.
//!
//! Format 1 first stored each batch of writes as one row of that table, and moved them into the
//! other tables later. A killed engine or a backup may have left such rows, and they hold answered
//! moves. This migration applies them in order, and then drops the table. A session that had a
//! write in a damaged row is marked as damaged, so that it is never served without that write.
//!
//! It has its own types and statements, because those of the store will follow later formats.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::intake_row::{self, Append, Create, Listing, Remains, Write};
use crate::maintenance::StoreFault;
use crate::sqlite::damage::{bytes, readable, text};

const LOST: &str = "one of its writes is in a damaged row of the table intake";

/// The sessions that have lost a write.
#[derive(Default)]
pub(super) struct Losses {
    keys: BTreeSet<i64>,
    /// Those that the damaged rows name, by id.
    named: BTreeMap<String, Remains>,
}

pub(super) fn run(db: &Connection) -> Result<Losses> {
    let mut losses = Losses::default();
    for (keys, row) in rows(db)? {
        let writes = intake_row::decode(&keys, &row).unwrap_or_else(|keys| {
            losses.keys.extend(keys);
            losses.named.extend(intake_row::sessions_named(&row));
            Vec::new()
        });
        for write in writes {
            let is_applied = !losses.keys.contains(&write.key())
                && match &write {
                    Write::Create(key, new) => create(db, *key, new)?,
                    Write::Append(commit) => append(db, commit)?,
                };
            if !is_applied {
                losses.keys.insert(write.key());
                losses.named.extend(intake_row::sessions_named(&row));
            }
        }
    }
    db.execute_batch("DROP TABLE intake")?;
    Ok(losses)
}

/// What the migration would find that it cannot decode.
pub(crate) fn faults(db: &Connection) -> Result<Vec<StoreFault>> {
    let mut faults = Vec::new();
    for (keys, row) in rows(db)? {
        let Err(keys) = intake_row::decode(&keys, &row) else { continue };
        let mut ids: BTreeSet<String> = intake_row::sessions_named(&row).into_keys().collect();
        for key in keys {
            ids.extend(readable::<String>(db, "SELECT id FROM sessions WHERE key = ?", [key])?);
        }
        let what = "a row of the table intake is damaged".into();
        faults.push(StoreFault { session: None, what });
        faults
            .extend(ids.into_iter().map(|id| StoreFault { session: Some(id), what: LOST.into() }));
    }
    Ok(faults)
}

/// Format 1 kept the table to about a megabyte.
fn rows(db: &Connection) -> Result<Vec<(String, Vec<u8>)>> {
    db.prepare("SELECT sessions, writes FROM intake ORDER BY number")?
        .query_map([], |row| Ok((text(row, 0)?, bytes(row, 1)?)))?
        .collect()
}

impl Losses {
    /// Gives each session an empty commit in place of what it has lost. The tables must have format 2.
    pub(super) fn mark(mut self, db: &Connection) -> Result<()> {
        for (id, Remains { tenant, request, game, rules_version }) in &self.named {
            let added = db.execute(
                "INSERT OR IGNORE INTO sessions (id, tenant, request, game, rules_version, public,
                                                 status, summary)
                 VALUES (?, ?, ?, ?, ?, 0, 2, x'')",
                params![id, tenant, request.as_deref(), game, rules_version],
            )?;
            if added == 1 {
                let key = db.last_insert_rowid();
                db.execute("REPLACE INTO heads VALUES (?, 0, 0, 0, NULL, 0, NULL)", [key])?;
                self.keys.insert(key);
            }
        }
        for key in self.keys {
            let sql = "INSERT INTO commits SELECT NULL, session, version + 1, last_commit, x''
                       FROM heads WHERE session = ? AND version IS NOT NULL";
            if db.execute(sql, [key])? == 0 {
                tracing::error!(
                    "the session with key {key} was created in a damaged row of intake"
                );
                continue;
            }
            // The wrong checksum keeps the session out of lists.
            db.execute(
                "UPDATE heads SET version = version + 1, last_commit = ?, due = NULL, checksum = 0
                 WHERE session = ?",
                (db.last_insert_rowid(), key),
            )?;
            for id in readable::<String>(db, "SELECT id FROM sessions WHERE key = ?", [key])? {
                tracing::error!(session = %id, "the session is damaged: {LOST}");
            }
        }
        Ok(())
    }
}

/// Returns false, like `append`, if the write does not fit the tables.
fn create(db: &Connection, key: i64, new: &Create) -> Result<bool> {
    let Create { listing: Listing { status, summary }, head, .. } = new;
    let inserted = db.execute(
        "INSERT OR IGNORE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
        params![
            key,
            new.id,
            new.tenant,
            new.request.as_deref(),
            new.game,
            new.rules_version,
            new.public,
            *status as u8,
            status.has_ended().then_some(head.time),
            &summary[..],
        ],
    )?;
    if inserted == 0 {
        return Ok(false);
    }
    for (hash, seats) in &new.tags {
        db.execute("INSERT OR IGNORE INTO tags VALUES (?, ?, ?)", (&hash[..], key, seats))?;
    }
    let commit = (key, head.version, &new.commit[..]);
    db.execute("INSERT INTO commits VALUES (NULL, ?, ?, NULL, ?)", commit)?;
    let row = (key, head.version, head.to_move, head.time, new.due, db.last_insert_rowid());
    db.execute("INSERT INTO heads VALUES (?, ?, ?, ?, ?, ?)", row)?;
    Ok(true)
}

fn append(db: &Connection, append: &Append) -> Result<bool> {
    let Append { key, expected_version, head, listing, due, commit } = append;
    let at_head = "SELECT last_commit FROM heads WHERE session = ? AND version = ?";
    let previous = db.query_row(at_head, (key, expected_version), |row| row.get(0)).optional()?;
    let Some(previous): Option<i64> = previous else { return Ok(false) };
    let commit = (key, head.version, previous, &commit[..]);
    db.execute("INSERT INTO commits VALUES (NULL, ?, ?, ?, ?)", commit)?;
    // An earlier due time is kept, and a commit without one clears it.
    db.execute(
        "UPDATE heads SET version = ?1, to_move = ?2, time = ?3, last_commit = ?4,
             due = min(?5, coalesce(due, ?5))
         WHERE session = ?6",
        (head.version, head.to_move, head.time, db.last_insert_rowid(), due, key),
    )?;
    if let Some(Listing { status, summary }) = listing {
        db.execute(
            "UPDATE sessions SET status = ?, summary = ?, ended_at = coalesce(ended_at, ?)
             WHERE key = ?",
            (*status as u8, &summary[..], status.has_ended().then_some(head.time), key),
        )?;
    }
    Ok(true)
}
