//! Reads the store for an operator's command, on a connection that cannot write.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use async_trait::async_trait;
use parlor_core::time::Timestamp;
use tokio_postgres::{Error, Row};

use super::Address;
use super::connection::Connection;
use super::connector::Connector;
use super::database::Params;
use super::reads::is_storable_text;
use crate::maintenance::{
    EVENTS_PER_READ, Inspector, KEYS_PER_PAGE, KeyFilter, Overview, RawHead, RawRow, RawSession,
    StoreFault,
};
use crate::{Commit, CommitLink, Snapshot, StoreError, Tag, to_i64};

pub(crate) struct Inspection {
    connection: Connection,
    is_format_1: bool,
}

impl Inspection {
    pub(crate) async fn open(address: &Address) -> Result<Self> {
        let connection = Connector::new(address)?.open_first().await?;
        let settings = "SET default_transaction_read_only = on; SET statement_timeout = 0;
                        SET lock_timeout = 0; SET idle_in_transaction_session_timeout = '1min'";
        connection.client.batch_execute(settings).await.map_err(StoreError::from)?;
        let format = connection.client.query_one_scalar("SELECT format FROM store", &[]).await;
        let format: i32 = (format.map_err(StoreError::from))
            .with_context(|| format!("the schema {} holds no store", address.schema))?;
        Ok(Self { connection, is_format_1: format == 1 })
    }

    async fn rows(&self, sql: &str, params: Params<'_>) -> crate::Result<Vec<Row>> {
        Ok(self.connection.client.query(sql, params).await?)
    }

    async fn keys(&self, sql: &str, params: Params<'_>) -> Result<Vec<i64>> {
        self.rows(sql, params).await?.iter().map(|row| Ok(row.try_get(0)?)).collect()
    }

    /// A column that format 1 lacks, or what stands for it.
    fn new_column(&self, name: &'static str, otherwise: &'static str) -> &'static str {
        if self.is_format_1 { otherwise } else { name }
    }

    async fn read_at_one_moment(&self, keys: &[i64]) -> Result<Vec<RawSession>, Error> {
        let client = &self.connection.client;
        client.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ").await?;
        let sessions = self.read_sessions(keys).await;
        client.batch_execute("ROLLBACK").await.and(sessions)
    }

    async fn read_sessions(&self, keys: &[i64]) -> Result<Vec<RawSession>, Error> {
        let client = &self.connection.client;
        let rest = self.new_column(
            "checksum, turn_version, deadline, to_answer, revision",
            "NULL::int8, NULL::int8, NULL::int8, NULL::int8, 0::int8",
        );
        let sql = format!(
            "SELECT session, version, to_move, time, due, {rest} FROM heads
             WHERE session = ANY ($1)"
        );
        let mut heads = BTreeMap::<i64, RawHead>::new();
        for row in client.query(&sql, &[&keys]).await? {
            heads.insert(row.try_get(0)?, head(&row)?);
        }
        let (mut sessions, mut events) = (BTreeMap::new(), 0_i64);
        for &key in keys {
            let head = heads.remove(&key);
            events = events.saturating_add(head.as_ref().and_then(|it| it.version).unwrap_or(0));
            sessions.insert(key, RawSession { key, head, ..RawSession::default() });
            if events >= EVENTS_PER_READ {
                break;
            }
        }
        let keys = &keys[..sessions.len()];
        let mut read = async |sql: &str, add: fn(&mut RawSession, &Row) -> Result<(), Error>| {
            for row in client.query(sql, &[&keys]).await? {
                sessions
                    .get_mut(&row.try_get::<_, i64>(0)?)
                    .map(|raw| add(raw, &row))
                    .transpose()?;
            }
            Ok::<_, Error>(())
        };
        let sql = format!(
            "SELECT key, id, tenant, request, game, rules_version, public, status, ended_at, summary,
                    purge_at, {} FROM sessions WHERE key = ANY ($1)",
            self.new_column("set_back, create_time, end_time, is_outdated", "0::int8, NULL::int8, NULL::int8, true")
        );
        read(&sql, add_row).await?;
        read(include_str!("statements/whole_logs.sql"), add_commit).await?;
        if !self.is_format_1 {
            let sql = "SELECT session, version, last_commit, data FROM snapshots
                       WHERE session = ANY ($1) ORDER BY 1, 2";
            read(sql, add_snapshot).await?;
            let sql = "SELECT session, request, version FROM requests WHERE session = ANY ($1)";
            read(sql, add_request).await?;
        }
        Ok(keys.iter().filter_map(|key| sessions.remove(key)).collect())
    }
}

fn head(row: &Row) -> Result<RawHead, Error> {
    Ok(RawHead {
        version: row.try_get(1)?,
        to_move: row.try_get(2)?,
        time: row.try_get(3)?,
        due: row.try_get(4)?,
        checksum: row.try_get(5)?,
        turn_version: row.try_get(6)?,
        deadline: row.try_get(7)?,
        to_answer: row.try_get(8)?,
        revision: row.try_get(9)?,
    })
}

fn add_row(raw: &mut RawSession, row: &Row) -> Result<(), Error> {
    raw.id = row.try_get(1)?;
    raw.row = Some(RawRow {
        tenant: row.try_get(2)?,
        request: row.try_get(3)?,
        game: row.try_get(4)?,
        rules_version: row.try_get(5)?,
        public: row.try_get(6)?,
        status: row.try_get(7)?,
        ended_at: row.try_get(8)?,
        summary: row.try_get(9)?,
        purge_at: row.try_get(10)?,
        set_back: row.try_get(11)?,
        create_time: row.try_get(12)?,
        end_time: row.try_get(13)?,
        is_outdated: row.try_get(14)?,
    });
    Ok(())
}

fn add_commit(raw: &mut RawSession, row: &Row) -> Result<(), Error> {
    let (version, link) = (row.try_get::<_, i64>(1)? as u64, CommitLink(row.try_get(2)?));
    raw.commits.push(Commit { version, link, data: row.try_get(3)? });
    Ok(())
}

fn add_snapshot(raw: &mut RawSession, row: &Row) -> Result<(), Error> {
    let snapshot = Snapshot { version: row.try_get::<_, i64>(1)? as u64, data: row.try_get(3)? };
    raw.snapshots.push((snapshot, CommitLink(row.try_get(2)?)));
    Ok(())
}

fn add_request(raw: &mut RawSession, row: &Row) -> Result<(), Error> {
    raw.requests.push((row.try_get(1)?, row.try_get(2)?));
    Ok(())
}

/// PostgreSQL reports corrupt pages and values in the class XX.
fn is_damage(error: &Error) -> bool {
    error.code().is_some_and(|code| code.code().starts_with("XX"))
}

#[async_trait(?Send)]
impl Inspector for Inspection {
    async fn overview(&self) -> Result<Overview> {
        let set_back = self.new_column("set_back", "0::int8");
        let sql = format!(
            "SELECT greatest((SELECT max(key) FROM sessions), (SELECT max(session) FROM heads), 0),
                    {set_back},
                    coalesce((SELECT max(ended_at) FROM outages), 0) + {set_back} FROM store"
        );
        let row = self.rows(&sql, &[]).await?.pop().context("the table store is empty")?;
        let last_outage_end = Timestamp(row.try_get(2)?);
        Ok(Overview { last_key: row.try_get(0)?, set_back: row.try_get(1)?, last_outage_end })
    }

    async fn store_faults(&self) -> Result<Vec<StoreFault>> {
        Ok(Vec::new())
    }

    async fn key_of(&self, id: &str) -> Result<Option<i64>> {
        let id = Some(id).filter(|id| is_storable_text(id));
        Ok(self.keys("SELECT key FROM sessions WHERE id = $1", &[&id]).await?.pop())
    }

    async fn is_set_aside(&self, id: &str) -> Result<bool> {
        let sql = "SELECT FROM set_aside WHERE id = $1 LIMIT 1";
        Ok(!self.is_format_1 && is_storable_text(id) && !self.rows(sql, &[&id]).await?.is_empty())
    }

    async fn count(&self, KeyFilter { tenant, ended_before }: &KeyFilter) -> Result<u64> {
        let sql = "SELECT count(*) FROM sessions
                   WHERE ($1::text IS NULL OR tenant = $1 AND purge_at IS NULL)
                     AND ($2::int8 IS NULL OR ended_at < $2)";
        // The count is only for the progress bar, so a corrupt page must not end the command here.
        let count = self.keys(sql, &[tenant, &ended_before.map(|time| time.0)]).await;
        Ok(count.unwrap_or_default().pop().map_or(0, i64::unsigned_abs))
    }

    async fn keys_after(&self, key: i64, filter: &KeyFilter) -> Result<Vec<i64>> {
        let count = to_i64(KEYS_PER_PAGE);
        if *filter == KeyFilter::default() {
            let sql = "(SELECT key FROM sessions WHERE key > $1 ORDER BY 1 LIMIT $2)
                       UNION (SELECT session FROM heads WHERE session > $1 ORDER BY 1 LIMIT $2)
                       ORDER BY 1 LIMIT $2";
            return self.keys(sql, &[&key, &count]).await;
        }
        let sql = "SELECT key FROM sessions WHERE key > $1 AND purge_at IS NULL
                   AND tenant = coalesce($3, tenant) AND ($4::int8 IS NULL OR ended_at < $4)
                   ORDER BY 1 LIMIT $2";
        let ended_before = filter.ended_before.map(|time| time.0);
        self.keys(sql, &[&key, &count, &filter.tenant, &ended_before]).await
    }

    async fn read(&self, keys: &[i64]) -> Result<Vec<RawSession>> {
        let mut outcome = self.read_at_one_moment(keys).await;
        if keys.len() > 1 && outcome.as_ref().is_err_and(is_damage) {
            outcome = self.read_at_one_moment(&keys[..1]).await;
        }
        match (outcome, keys.first()) {
            (Err(error), Some(&key)) if is_damage(&error) => {
                let found = self.rows("SELECT id FROM sessions WHERE key = $1", &[&key]).await;
                let id = found.ok().and_then(|rows| rows.first()?.try_get(0).ok());
                let faults = vec![StoreError::from(error).to_string()];
                Ok(vec![RawSession {
                    key,
                    id: id.unwrap_or_default(),
                    faults,
                    ..Default::default()
                }])
            }
            (outcome, _) => Ok(outcome.map_err(StoreError::from)?),
        }
    }

    async fn lacking_tags(&self, tags: &[(i64, Tag)]) -> Result<Vec<i64>> {
        let (keys, hashes, seats): (Vec<&i64>, Vec<&[u8]>, Vec<i64>) =
            tags.iter().map(|(key, tag)| (key, &tag.hash[..], i64::from(tag.seats.0))).collect();
        let sql = "SELECT DISTINCT key
                   FROM unnest($1::int8[], $2::bytea[], $3::int8[]) AS wanted(key, hash, seats)
                   WHERE seats IS DISTINCT FROM
                         (SELECT seats FROM tags WHERE hash = wanted.hash AND session = key)";
        self.keys(sql, &[&keys, &hashes, &seats]).await
    }
}
