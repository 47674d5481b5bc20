//! Format 2 has no table `intake`.
//!
//! Format 1 first stored each batch of writes as one row of that table, and moved them into the
//! other tables later. A killed engine or a backup may have left such rows, and they hold answered
//! moves. This migration applies them in order, and then drops the table.

use anyhow::{Result, anyhow, ensure};
use parlor_core::referee::Status;
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use rusqlite::Connection;
use serde::Deserialize;
use serde_bytes::{ByteArray, ByteBuf};

use crate::sqlite::{reads, writes};
use crate::{Append, Head, Listing, NewSession, SessionKey, Tag, WriteOutcome};

const DAMAGED: &str = "a row of the table intake is damaged";

pub(super) fn run(db: &Connection) -> Result<()> {
    for row in reads::column::<Vec<u8>>(db, "SELECT writes FROM intake ORDER BY number", [])? {
        let mut rest = &row[..];
        while !rest.is_empty() {
            // The decoder's own message is dropped, because it may quote a stored secret.
            let is_applied = match rmp_serde::from_read(&mut rest).map_err(|_| anyhow!(DAMAGED))? {
                Write::Create(key, new) => {
                    writes::create(db, &new.into())? == Some(SessionKey(key))
                }
                Write::Append(append) => {
                    writes::append(db, &append.into())? == WriteOutcome::Stored
                }
            };
            ensure!(is_applied, DAMAGED);
        }
    }
    Ok(db.execute_batch("DROP TABLE intake")?)
}

/// A row is a sequence of these in MessagePack. Structs are stored without the names of their
/// fields, so the order of the fields below must not change.
#[derive(Deserialize)]
enum Write {
    #[serde(rename = "Create")]
    Create(i64, StoredCreate),
    #[serde(rename = "Append")]
    Append(StoredAppend),
}

#[derive(Deserialize)]
struct StoredCreate {
    id: String,
    tenant: String,
    request: Option<ByteArray<16>>,
    game: String,
    rules_version: u32,
    public: bool,
    tags: Vec<(ByteArray<16>, Seats)>,
    listing: (Status, ByteBuf),
    head: (u64, Seats, Timestamp),
    due: Option<Timestamp>,
    commit: ByteBuf,
}

#[derive(Deserialize)]
struct StoredAppend {
    key: i64,
    expected_version: u64,
    head: (u64, Seats, Timestamp),
    listing: Option<(Status, ByteBuf)>,
    due: Option<Timestamp>,
    commit: ByteBuf,
}

impl From<StoredCreate> for NewSession {
    fn from(stored: StoredCreate) -> Self {
        let tag = |(hash, seats): (ByteArray<16>, _)| Tag { hash: hash.into_array(), seats };
        Self {
            id: stored.id,
            tenant: stored.tenant,
            request: stored.request.map(ByteArray::into_array),
            game: stored.game,
            rules_version: stored.rules_version,
            public: stored.public,
            tags: stored.tags.into_iter().map(tag).collect(),
            listing: listing(stored.listing),
            head: head(stored.head),
            due: stored.due,
            commit: stored.commit.into_vec(),
        }
    }
}

impl From<StoredAppend> for Append {
    fn from(stored: StoredAppend) -> Self {
        Self {
            key: SessionKey(stored.key),
            expected_version: stored.expected_version,
            head: head(stored.head),
            listing: stored.listing.map(listing),
            due: stored.due,
            commit: stored.commit.into_vec(),
        }
    }
}

fn head((version, to_move, time): (u64, Seats, Timestamp)) -> Head {
    Head { version, to_move, time }
}

fn listing((status, summary): (Status, ByteBuf)) -> Listing {
    Listing { status, summary: summary.into_vec() }
}
