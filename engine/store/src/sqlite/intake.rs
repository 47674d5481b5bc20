//! The intake: a staging table that makes new sessions and commits cheap to store.
//!
//! Each batch of writes is stored as one row of the table `intake`, so a sync writes about three
//! pages instead of twenty. Many rows are later "filed" together: moved into the main tables and
//! their indexes, in the transaction that deletes the rows.
//!
//! Filing happens before any read that the rows could affect. `parlor_sessions` looks for due
//! timers ten times a second, so no row stays for long.

use std::borrow::Cow;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Write as _;

use rusqlite::types::Type;
use rusqlite::{Connection, Error, Result};
use serde::{Deserialize, Serialize};

use super::filing::{self, Origin, UnfiledCommit, UnfiledSession};
use super::{reads, writes};
use crate::{Append, Hash, Head, NewSession, SessionKey, WriteOutcome};

const MAX_BYTES: usize = 1 << 20;

/// One write. A row of the intake holds a sequence of these, in MessagePack.
#[derive(Serialize, Deserialize)]
enum Write<'a> {
    #[serde(rename = "Create")]
    Create(SessionKey, Cow<'a, NewSession>),
    #[serde(rename = "Append")]
    Append(Cow<'a, Append>),
}

/// The writer's in-memory copy of the table. It must be read again after a failed transaction.
#[derive(Default)]
pub(crate) struct Intake {
    commits: Vec<UnfiledCommit>,
    bytes: usize,
    sessions: BTreeMap<SessionKey, UnfiledSession>,
    ids: HashSet<String>,
    requests: HashSet<Hash>,
    last_key: i64,
    /// The number of the latest commit. Commits are numbered on arrival, so that the feed's order
    /// does not depend on when they are filed.
    last_commit: i64,
    batch: BatchRow,
}

/// The row that the current batch will add to the table.
#[derive(Default)]
struct BatchRow {
    sessions: String,
    writes: Vec<u8>,
}

/// The sessions that a read depends on.
pub(crate) enum Scope {
    Everything,
    Session(String),
}

impl Scope {
    /// Whether the intake holds no write within this scope.
    pub(crate) fn is_filed(&self, db: &Connection) -> Result<bool> {
        let id = match self {
            Self::Everything => None,
            Self::Session(id) => Some(id),
        };
        // A session that is not in `sessions` yet has no known key, so any row might hold it.
        let sql = "SELECT 1 FROM intake WHERE instr(sessions,
                       coalesce((SELECT ',' || key || ',' FROM sessions WHERE id = ?), ','))";
        Ok(!db.prepare_cached(sql)?.exists([id])?)
    }
}

impl Intake {
    pub(crate) fn read(db: &Connection) -> Result<Self> {
        let last_key = "SELECT seq FROM sqlite_sequence WHERE name = 'sessions'";
        let mut intake = Self {
            last_key: reads::column(db, last_key, [])?.pop().unwrap_or(0),
            last_commit: reads::last_commit(db)?,
            ..Self::default()
        };
        for row in reads::column::<Vec<u8>>(db, "SELECT writes FROM intake ORDER BY number", [])? {
            let mut rest = &row[..];
            while !rest.is_empty() {
                match rmp_serde::from_read(&mut rest).map_err(|_| damaged())? {
                    Write::Create(key, new) => intake.add_session(key, new.into_owned()),
                    Write::Append(append) if intake.is_at_head(db, &append)? => {
                        intake.add_commit(append.into_owned());
                    }
                    Write::Append(_) => return Err(damaged()),
                }
            }
        }
        Ok(intake)
    }

    pub(crate) fn create(
        &mut self,
        db: &Connection,
        new: NewSession,
    ) -> Result<Option<SessionKey>> {
        let is_taken = self.ids.contains(&new.id)
            || new.request.is_some_and(|request| self.requests.contains(&request))
            || db
                .prepare_cached("SELECT 1 FROM sessions WHERE id = ? OR request = ?")?
                .exists((&new.id, new.request))?;
        if is_taken {
            return Ok(None);
        }
        let key = SessionKey(self.last_key + 1);
        self.batch.push(key, &Write::Create(key, Cow::Borrowed(&new)))?;
        self.add_session(key, new);
        Ok(Some(key))
    }

    pub(crate) fn append(&mut self, db: &Connection, append: Append) -> Result<WriteOutcome> {
        if !self.is_at_head(db, &append)? {
            return Ok(WriteOutcome::Conflict);
        }
        self.batch.push(append.key, &Write::Append(Cow::Borrowed(&append)))?;
        self.add_commit(append);
        Ok(WriteOutcome::Stored)
    }

    /// Ends a batch by inserting its writes as one row.
    pub(crate) fn write_batch_row(&mut self, db: &Connection) -> Result<()> {
        if !self.batch.writes.is_empty() {
            db.prepare_cached("INSERT INTO intake (sessions, writes) VALUES (? || ',', ?)")?
                .execute((&self.batch.sessions, &self.batch.writes))?;
            self.batch.clear();
        }
        Ok(())
    }

    /// Whether the intake has grown enough to be filed.
    pub(crate) fn is_full(&self, max_commits: usize) -> bool {
        self.commits.len() >= max_commits || self.bytes >= MAX_BYTES
    }

    /// Files the intake, and then runs `work` on the main tables.
    pub(crate) fn with_filed<T>(
        &mut self,
        db: &Connection,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        self.file(db)?;
        let output = work(db)?;
        self.last_commit = reads::last_commit(db)?;
        Ok(output)
    }

    /// Moves every write into the main tables, and empties the intake.
    pub(crate) fn file(&mut self, db: &Connection) -> Result<()> {
        if !self.commits.is_empty() {
            filing::commits(db, self.commits.drain(..))?;
            filing::sessions(db, std::mem::take(&mut self.sessions))?;
            db.prepare_cached("DELETE FROM intake")?.execute([])?;
            self.bytes = 0;
            self.ids.clear();
            self.requests.clear();
            self.batch.clear();
        }
        Ok(())
    }

    /// Whether the session is at the version that `append` expects. If it is, this also loads it
    /// into `self.sessions`.
    fn is_at_head(&mut self, db: &Connection, append: &Append) -> Result<bool> {
        let vacant = match self.sessions.entry(append.key) {
            Entry::Occupied(it) => return Ok(it.get().head.version == append.expected_version),
            Entry::Vacant(vacant) => vacant,
        };
        let Some((last_commit, due)) = writes::at_head(db, append.key, append.expected_version)?
        else {
            return Ok(false);
        };
        let origin = Origin::Filed { due };
        let head = Head { version: append.expected_version, ..append.head };
        vacant.insert(UnfiledSession {
            origin,
            head,
            due,
            last_commit,
            listing: None,
            ended: None,
        });
        Ok(true)
    }

    fn add_session(&mut self, key: SessionKey, mut new: NewSession) {
        self.last_key = key.0;
        self.last_commit += 1;
        self.bytes += new.commit.len();
        self.ids.insert(new.id.clone());
        self.requests.extend(new.request);
        let NewSession { head, due, .. } = new;
        let (number, data) = (self.last_commit, std::mem::take(&mut new.commit));
        self.commits.push(UnfiledCommit {
            number,
            key,
            version: head.version,
            previous: None,
            data,
        });
        let (ended, origin) = (new.listing.ended(head), Origin::New(Box::new(new)));
        let session =
            UnfiledSession { origin, head, due, last_commit: number, listing: None, ended };
        self.sessions.insert(key, session);
    }

    fn add_commit(&mut self, append: Append) {
        let Some(session) = self.sessions.get_mut(&append.key) else { return };
        session.due = append.due_after(session.due);
        let Append { key, head, listing, commit: data, .. } = append;
        self.last_commit += 1;
        self.bytes += data.len();
        let (number, previous) = (self.last_commit, Some(session.last_commit));
        self.commits.push(UnfiledCommit { number, key, version: head.version, previous, data });
        (session.head, session.last_commit) = (head, number);
        if let Some(listing) = listing {
            session.ended = session.ended.or(listing.ended(head));
            session.listing = Some(listing);
        }
    }
}

impl BatchRow {
    fn push(&mut self, key: SessionKey, write: &Write) -> Result<()> {
        _ = write!(self.sessions, ",{}", key.0);
        rmp_serde::encode::write(&mut self.writes, write)
            .map_err(|error| Error::ToSqlConversionFailure(error.into()))
    }

    fn clear(&mut self) {
        self.sessions.clear();
        self.writes.clear();
    }
}

/// The error for an unreadable row. It omits the decoder's message, which may quote a stored
/// secret.
fn damaged() -> Error {
    Error::FromSqlConversionFailure(0, Type::Blob, "a row of the table intake is damaged".into())
}
