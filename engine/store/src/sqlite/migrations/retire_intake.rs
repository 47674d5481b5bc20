//! Format 2 has no table `intake`.
//!
//! Format 1 first stored each batch of writes as one row of that table, and moved them into the
//! other tables later. A killed engine or a backup may have left such rows, and they hold answered
//! moves. This migration applies them in order, and then drops the table.
//!
//! It has its own types and statements, because those of the store will follow later formats.

use anyhow::{Result, anyhow, ensure};
use parlor_core::referee::Status;
use rusqlite::{Connection, OptionalExtension, params};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use crate::sqlite::reads;

const DAMAGED: &str = "a row of the table intake is damaged";

pub(super) fn run(db: &Connection) -> Result<()> {
    for row in reads::column::<Vec<u8>>(db, "SELECT writes FROM intake ORDER BY number", [])? {
        let mut rest = &row[..];
        while !rest.is_empty() {
            // The decoder's own message is dropped, because it may quote a stored secret.
            match rmp_serde::from_read(&mut rest).map_err(|_| anyhow!(DAMAGED))? {
                Write::Create(key, new) => create(db, key, &new)?,
                Write::Append(commit) => append(db, &commit)?,
            }
        }
    }
    Ok(db.execute_batch("DROP TABLE intake")?)
}

/// A row is a sequence of these in MessagePack. Structs are stored without the names of their
/// fields, so the order of the fields below must not change.
#[derive(Deserialize)]
enum Write {
    #[serde(rename = "Create")]
    Create(i64, Create),
    #[serde(rename = "Append")]
    Append(Append),
}

#[derive(Deserialize)]
struct Create {
    id: String,
    tenant: String,
    request: Option<ByteBuf>,
    game: String,
    rules_version: u32,
    public: bool,
    /// Each is a hash and a set of seats.
    tags: Vec<(ByteBuf, i64)>,
    listing: Listing,
    head: Head,
    due: Option<i64>,
    commit: ByteBuf,
}

#[derive(Deserialize)]
struct Append {
    key: i64,
    expected_version: i64,
    head: Head,
    listing: Option<Listing>,
    due: Option<i64>,
    commit: ByteBuf,
}

#[derive(Deserialize)]
struct Head {
    version: i64,
    to_move: i64,
    time: i64,
}

#[derive(Deserialize)]
struct Listing {
    status: Status,
    summary: ByteBuf,
}

fn create(db: &Connection, key: i64, new: &Create) -> Result<()> {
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
    ensure!(inserted == 1, DAMAGED);
    for (hash, seats) in &new.tags {
        db.execute("INSERT OR IGNORE INTO tags VALUES (?, ?, ?)", (&hash[..], key, seats))?;
    }
    let commit = (key, head.version, &new.commit[..]);
    db.execute("INSERT INTO commits VALUES (NULL, ?, ?, NULL, ?)", commit)?;
    let row = (key, head.version, head.to_move, head.time, new.due, db.last_insert_rowid());
    db.execute("INSERT INTO heads VALUES (?, ?, ?, ?, ?, ?)", row)?;
    Ok(())
}

fn append(db: &Connection, append: &Append) -> Result<()> {
    let Append { key, expected_version, head, listing, due, commit } = append;
    let at_head = "SELECT last_commit FROM heads WHERE session = ? AND version = ?";
    let previous = db.query_row(at_head, (key, expected_version), |row| row.get(0)).optional()?;
    let previous: i64 = previous.ok_or_else(|| anyhow!(DAMAGED))?;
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
    Ok(())
}
