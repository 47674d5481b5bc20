//! Reads the file for an operator's command, without changing it, and however damaged it is.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use parlor_core::time::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row};

use super::damage::{UnlessDamaged, bytes, is_damage, readable, text};
use super::migrations::{format_version, intake_faults};
use super::reads::column;
use super::{CACHED_STATEMENTS, length, logs};
use crate::maintenance::{
    EVENTS_PER_READ, Inspector, KEYS_PER_PAGE, KeyFilter, Overview, RawHead, RawRow, RawSession,
    StoreFault,
};
use crate::{CommitLink, Snapshot, Tag};

/// Makes format 1 look like format 2, to this connection only.
const FORMAT_1_VIEWS: &str = "
    CREATE TEMP VIEW store AS SELECT *, 0 AS set_back FROM main.store;
    CREATE TEMP VIEW sessions AS
        SELECT *, 0 AS set_back, NULL AS create_time, NULL AS end_time, 1 AS is_outdated
        FROM main.sessions;
    CREATE TEMP VIEW heads AS
        SELECT *, NULL AS checksum, NULL AS turn_version, NULL AS deadline, NULL AS to_answer,
               0 AS revision FROM main.heads;
    CREATE TEMP TABLE snapshots (session, version, last_commit, data);
    CREATE TEMP TABLE requests (session, request, version)";

pub(crate) struct Inspection {
    db: Connection,
    format: usize,
    missing_end: Option<String>,
}

impl Inspection {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize()?;
        let missing_end = length::missing_end(&path)?;
        let connect = |mode: &str| -> Result<(Connection, usize)> {
            let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_URI;
            let db = Connection::open_with_flags(format!("file:{name}?{mode}"), flags)?;
            // This lets SQLite read a file that is shorter than its header says.
            db.pragma_update(None, "writable_schema", missing_end.is_some())?;
            let format = format_version(&db)?;
            Ok((db, format))
        };
        // A connection that may write merges a log that it finds, and one that may not leaves an
        // empty log behind. If none can be made, as on a full disk, no engine can be writing.
        let opened = match length::log_of(&path).metadata() {
            Ok(log) if log.len() > 0 => connect("mode=ro"),
            _ => connect("mode=rw").or_else(|_| connect("mode=ro&immutable=1")),
        };
        let (db, format) = match &missing_end {
            Some(cut) => opened.context(cut.clone())?,
            None => opened?,
        };
        ensure!(format > 0, "it holds no store");
        db.pragma_update(None, "temp_store", "MEMORY")?;
        if format == 1 {
            db.execute_batch(FORMAT_1_VIEWS)?;
        }
        db.pragma_update(None, "query_only", true)?;
        db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        Ok(Self { db, format, missing_end })
    }

    fn last_key(&self) -> rusqlite::Result<i64> {
        let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'sessions'";
        let counted = readable(&self.db, sql, [])?.pop();
        let highest = readable(&self.db, "SELECT max(key) FROM sessions", [])?.pop();
        Ok(counted.or(highest).unwrap_or(0))
    }

    /// The next key in a table, or just the next number where the table cannot be read.
    fn next_key(&self, sql: &str, after: i64) -> rusqlite::Result<Option<i64>> {
        match column::<i64>(&self.db, sql, [after]).unless_damaged()?.as_deref() {
            Some([]) => Ok(None),
            Some(&[key]) if key > after => Ok(Some(key)),
            _ => Ok((after < self.last_key()?).then(|| after + 1)),
        }
    }

    fn read_session(&self, key: i64) -> rusqlite::Result<RawSession> {
        let (db, mut raw) = (&self.db, RawSession { key, ..RawSession::default() });
        let mut faults = Vec::new();
        let mut note = |part: &str, outcome: rusqlite::Result<()>| match outcome {
            Err(error) if is_damage(&error) => {
                faults.push(format!("SQLite cannot read its {part}: {error}"));
                Ok(())
            }
            outcome => outcome,
        };
        note("row", self.read_row(&mut raw))?;
        if raw.id.is_empty() {
            let sql = "SELECT id FROM main.sessions INDEXED BY sqlite_autoindex_sessions_1
                       WHERE +key = ? LIMIT 1";
            raw.id = readable(db, sql, [key])?.pop().unwrap_or_default();
        }
        note("head or log", self.read_log(&mut raw))?;
        note("snapshots or requests", self.read_snapshots(&mut raw))?;
        let found = readable::<i64>(db, "SELECT key FROM sessions WHERE id = ?", [&raw.id])?;
        let is_deleted = raw.row.as_ref().is_some_and(|row| row.purge_at.is_some());
        if raw.row.is_some() && found != [key] && !is_deleted {
            faults.push("its id does not lead to it".into());
        }
        Ok(RawSession { faults, ..raw })
    }

    fn read_row(&self, raw: &mut RawSession) -> rusqlite::Result<()> {
        let sql = "SELECT id, tenant, request, game, rules_version, public, status, ended_at,
                          summary, purge_at, set_back, create_time, end_time, is_outdated
                   FROM sessions WHERE key = ?";
        let mut statement = self.db.prepare_cached(sql)?;
        let mut rows = statement.query([raw.key])?;
        let Some(row) = rows.next()? else { return Ok(()) };
        raw.id = text(row, 0)?;
        raw.row = Some(RawRow {
            tenant: text(row, 1)?,
            request: Some(bytes(row, 2)?).filter(|request| !request.is_empty()),
            game: text(row, 3)?,
            rules_version: number(row, 4).unwrap_or(-1),
            public: number(row, 5) != Some(0),
            status: number(row, 6).unwrap_or(-1),
            ended_at: number(row, 7),
            summary: bytes(row, 8)?,
            purge_at: number(row, 9),
            set_back: number(row, 10).unwrap_or(-1),
            create_time: number(row, 11),
            end_time: number(row, 12),
            is_outdated: number(row, 13) != Some(0),
        });
        Ok(())
    }

    fn read_log(&self, raw: &mut RawSession) -> rusqlite::Result<()> {
        let sql = "SELECT version, to_move, time, due, checksum, turn_version, deadline, to_answer,
                          revision, last_commit FROM heads WHERE session = ?";
        let read = |row: &Row| {
            let head = RawHead {
                version: row.get(0)?,
                to_move: row.get(1)?,
                time: row.get(2)?,
                due: row.get(3)?,
                checksum: row.get(4)?,
                turn_version: row.get(5)?,
                deadline: row.get(6)?,
                to_answer: row.get(7)?,
                revision: row.get(8)?,
            };
            Ok((head, row.get(9)?))
        };
        let found = self.db.prepare_cached(sql)?.query_row([raw.key], read);
        let Some((head, last)) = found.optional()? else { return Ok(()) };
        raw.head = Some(head);
        logs::follow_links(&self.db, raw.session_key(), last, -1, usize::MAX, &mut raw.commits)
    }

    fn read_snapshots(&self, raw: &mut RawSession) -> rusqlite::Result<()> {
        let sql = "SELECT version, data, last_commit FROM snapshots WHERE session = ? ORDER BY 1";
        let snapshot = |row: &Row| {
            let snapshot = Snapshot { version: row.get::<_, i64>(0)? as u64, data: row.get(1)? };
            Ok((snapshot, CommitLink(row.get(2)?)))
        };
        raw.snapshots = (self.db.prepare_cached(sql)?.query_map([raw.key], snapshot)?)
            .collect::<rusqlite::Result<_>>()?;
        let sql = "SELECT request, version FROM requests WHERE session = ?";
        raw.requests = (self.db.prepare_cached(sql)?.query_map([raw.key], |row| row.try_into())?)
            .collect::<rusqlite::Result<_>>()?;
        Ok(())
    }
}

fn number(row: &Row, index: usize) -> Option<i64> {
    row.get(index).ok()
}

#[async_trait(?Send)]
impl Inspector for Inspection {
    async fn overview(&self) -> Result<Overview> {
        let first = |sql| readable::<i64>(&self.db, sql, []).map(|mut all| all.pop().unwrap_or(0));
        let set_back = first("SELECT set_back FROM store")?;
        let outage_end = first("SELECT max(ended_at) FROM outages")?.saturating_add(set_back);
        Ok(Overview {
            last_key: self.last_key()?,
            set_back,
            last_outage_end: Timestamp(outage_end),
        })
    }

    async fn store_faults(&self) -> Result<Vec<StoreFault>> {
        let mut faults = Vec::from_iter(self.missing_end.clone());
        let mut check = self.db.prepare("PRAGMA main.integrity_check(20)")?;
        for report in check.query_map([], |row| text(row, 0))? {
            let report = report.unless_damaged()?.unwrap_or("a page is corrupt".into());
            let lines = report.lines().filter(|line| *line != "ok" && !line.starts_with("***"));
            faults.extend(lines.map(|line| format!("SQLite's check: {line}")));
        }
        let mut faults: Vec<_> =
            faults.into_iter().map(|what| StoreFault { session: None, what }).collect();
        if self.format == 1 {
            faults.extend(intake_faults(&self.db).unless_damaged()?.unwrap_or_default());
        }
        Ok(faults)
    }

    async fn key_of(&self, id: &str) -> Result<Option<i64>> {
        Ok(column(&self.db, "SELECT key FROM sessions WHERE id = ?", [id])?.pop())
    }

    async fn is_set_aside(&self, id: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM set_aside WHERE id = ?";
        Ok(self.format > 1 && self.db.prepare_cached(sql)?.exists([id])?)
    }

    async fn count(&self, KeyFilter { tenant, ended_before }: &KeyFilter) -> Result<u64> {
        let sql = "SELECT count(*) FROM sessions
                   WHERE (?1 IS NULL OR tenant = ?1 AND purge_at IS NULL)
                     AND (?2 IS NULL OR ended_at < ?2)";
        let count = readable(&self.db, sql, (tenant, ended_before.map(|time| time.0)))?.pop();
        Ok(count.unwrap_or(self.last_key()?).unsigned_abs())
    }

    async fn keys_after(&self, mut key: i64, filter: &KeyFilter) -> Result<Vec<i64>> {
        let (mut keys, is_unfiltered) = (Vec::new(), *filter == KeyFilter::default());
        let (tenant, ended_before) = (&filter.tenant, filter.ended_before.map(|time| time.0));
        while keys.len() < KEYS_PER_PAGE {
            let next = [
                self.next_key("SELECT key FROM sessions WHERE key > ? ORDER BY 1 LIMIT 1", key)?,
                self.next_key(
                    "SELECT session FROM heads WHERE session > ? ORDER BY 1 LIMIT 1",
                    key,
                )?,
            ];
            let Some(next) = next.into_iter().flatten().min() else { break };
            key = next;
            let sql = "SELECT key FROM sessions WHERE key = ?1 AND purge_at IS NULL
                       AND tenant = coalesce(?2, tenant) AND (?3 IS NULL OR ended_at < ?3)";
            match is_unfiltered {
                true => keys.push(key),
                false => keys.extend(readable::<i64>(&self.db, sql, (key, tenant, ended_before))?),
            }
        }
        Ok(keys)
    }

    async fn read(&self, keys: &[i64]) -> Result<Vec<RawSession>> {
        let _snapshot = self.db.unchecked_transaction()?;
        let (mut sessions, mut events) = (Vec::new(), 0_u64);
        for &key in keys {
            let raw = sessions.push_mut(self.read_session(key)?);
            events = events.saturating_add(raw.commits.last().map_or(0, |last| last.version));
            if events >= EVENTS_PER_READ as u64 {
                break;
            }
        }
        Ok(sessions)
    }

    async fn lacking_tags(&self, tags: &[(i64, Tag)]) -> Result<Vec<i64>> {
        let _snapshot = self.db.unchecked_transaction()?;
        let (sql, mut lacking) = ("SELECT seats FROM tags WHERE hash = ? AND session = ?", vec![]);
        for &(key, Tag { hash, seats }) in tags {
            if readable::<u32>(&self.db, sql, (hash, key))? != [seats.0] {
                lacking.push(key);
            }
        }
        Ok(lacking)
    }
}
