//! What an operator's commands need: the rows of sessions as they are, and deletion in bulk. Both work
//! beside running engines.

use anyhow::{Context, Result, bail};
use async_trait::async_trait;
use parlor_core::time::Timestamp;

use crate::{
    Commit, CommitLink, Deletion, Location, SessionKey, Snapshot, Tag, WriteOutcome, postgres,
    sqlite, transfer,
};

/// How many sessions [`Inspector::keys_after`] returns at most.
pub(crate) const KEYS_PER_PAGE: usize = 256;
/// [`Inspector::read`] stops after the session that takes it past this many events.
pub(crate) const EVENTS_PER_READ: i64 = 20_000;

/// All that the store holds of one session. Nothing in it has been checked.
#[derive(Default)]
pub struct RawSession {
    pub key: i64,
    /// Empty if it cannot be found.
    pub id: String,
    pub row: Option<RawRow>,
    pub head: Option<RawHead>,
    /// Those that can be reached from the head, in order. A deleted session has one of version 0.
    pub commits: Vec<Commit>,
    /// In order, each with the commit that it follows.
    pub snapshots: Vec<(Snapshot, CommitLink)>,
    pub requests: Vec<(Vec<u8>, i64)>,
    /// What the database itself could not read.
    pub faults: Vec<String>,
}

/// A row of the table `sessions`.
pub struct RawRow {
    pub tenant: String,
    pub request: Option<Vec<u8>>,
    pub game: String,
    pub rules_version: i64,
    pub public: bool,
    pub status: i64,
    pub ended_at: Option<i64>,
    pub summary: Vec<u8>,
    pub purge_at: Option<i64>,
    pub set_back: i64,
    pub create_time: Option<i64>,
    pub end_time: Option<i64>,
    pub is_outdated: bool,
}

/// A row of the table `heads`.
pub struct RawHead {
    pub version: Option<i64>,
    pub to_move: i64,
    pub time: i64,
    pub due: Option<i64>,
    pub checksum: Option<i64>,
    pub turn_version: Option<i64>,
    pub deadline: Option<i64>,
    pub to_answer: Option<i64>,
    pub revision: i64,
}

/// A filter on the columns of `sessions`. The default also finds heads that have lost their row.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct KeyFilter {
    pub tenant: Option<String>,
    /// In store time.
    pub ended_before: Option<Timestamp>,
}

/// Facts about the store as a whole. Times are in store time.
pub struct Overview {
    pub last_key: i64,
    pub set_back: i64,
    pub last_outage_end: Timestamp,
}

/// Damage that the database reports of itself.
pub struct StoreFault {
    /// The id of the session that it affects, if that is known.
    pub session: Option<String>,
    pub what: String,
}

/// Reads a store of any known format, and changes nothing.
#[async_trait(?Send)]
pub trait Inspector {
    async fn overview(&self) -> Result<Overview>;

    /// Checks the database's own structure, where it can do that.
    async fn store_faults(&self) -> Result<Vec<StoreFault>>;

    async fn key_of(&self, id: &str) -> Result<Option<i64>>;

    async fn is_set_aside(&self, id: &str) -> Result<bool>;

    /// Roughly how many sessions pass the filter.
    async fn count(&self, filter: &KeyFilter) -> Result<u64>;

    /// The next sessions, in order. There are none only at the end.
    async fn keys_after(&self, key: i64, filter: &KeyFilter) -> Result<Vec<i64>>;

    /// Reads one or more of the first of these sessions, as they are at one moment.
    async fn read(&self, keys: &[i64]) -> Result<Vec<RawSession>>;

    /// The sessions that lack one of these tags.
    async fn lacking_tags(&self, tags: &[(i64, Tag)]) -> Result<Vec<i64>>;
}

/// A deletion that an operator has asked for.
#[derive(Clone)]
pub struct Removal {
    pub id: String,
    /// The tenant whose feed reports it.
    pub tenant: String,
    pub deletion: Deletion,
    /// Whether its rows move to the table `set_aside`. Then it may also be a tombstone, or have lost
    /// its row.
    pub keep_rows: bool,
}

#[async_trait(?Send)]
pub trait Eraser {
    /// Returns an outcome for each.
    async fn remove(&self, removals: Vec<Removal>) -> Vec<crate::Result<WriteOutcome>>;

    /// Erases what was set aside under this id.
    async fn erase_set_aside(&self, id: &str) -> Result<()>;

    /// Erases some of the commits that a deletion had to search for. Returns whether more may be left.
    async fn sweep(&self) -> Result<bool>;

    async fn close(&self);
}

pub async fn inspector(store: &Location) -> Result<Box<dyn Inspector>> {
    let opened: Result<Box<dyn Inspector>> = match store {
        Location::Memory => bail!("a memory store keeps nothing"),
        Location::Sqlite(_) => {
            sqlite::Inspection::open(transfer::sqlite_file(store)?).map(|it| Box::new(it) as _)
        }
        Location::Postgres(address) => {
            postgres::Inspection::open(address).await.map(|it| Box::new(it) as _)
        }
    };
    opened.with_context(|| format!("cannot open {store}"))
}

/// This migrates a store of an older format, as an engine would.
pub async fn eraser(store: &Location) -> Result<Box<dyn Eraser>> {
    let opened: Result<Box<dyn Eraser>> = match store {
        Location::Memory => bail!("a memory store keeps nothing"),
        Location::Sqlite(_) => {
            sqlite::Erasure::open(transfer::sqlite_file(store)?).map(|it| Box::new(it) as _)
        }
        Location::Postgres(address) => {
            postgres::Erasure::open(address).await.map(|it| Box::new(it) as _)
        }
    };
    opened.with_context(|| format!("cannot open {store}"))
}

/// Shuts engines of release 1 out of the store, so that it may hold what they cannot read. Returns
/// false if there was nothing to do.
pub async fn finish_upgrade(store: &Location) -> Result<bool> {
    match store {
        Location::Postgres(address) => postgres::upgrade::finish(address)
            .await
            .with_context(|| format!("cannot upgrade {store}")),
        _ => inspector(store).await.map(|_| false),
    }
}

impl RawSession {
    /// Whether the store has no trace of it, as after its tombstone was removed.
    pub fn is_gone(&self) -> bool {
        self.row.is_none() && self.head.is_none() && self.id.is_empty() && self.faults.is_empty()
    }

    pub fn session_key(&self) -> SessionKey {
        SessionKey(self.key)
    }
}
