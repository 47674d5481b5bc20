//! The PostgreSQL queries that `list_query` uses to list sessions.

use async_trait::async_trait;
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use super::PostgresStore;
use super::database::Params;
use super::reads::listed;
use crate::list_query::{Indexes, NOT_ENDED, Set, Sort};
use crate::query::UNRANKED;
use crate::{Position, Query, Range, Result, SessionKey, SessionRow, to_i64};

/// The condition on `sessions` for one row of `PREFIXES`.
const HAS_PREFIX: &str =
    "tenant = $5 AND status = kind.status AND public = kind.public AND game = kind.game";
const PREFIXES: &str = "unnest($6::int8[], $7::bool[], $8::text[]) AS kind(status, public, game)";
const HAS_TAG: &str = "substr(hash, 1, 8) = substr($5::bytea, 1, 8)";

/// Selects the `key` of each session of the set that has not ended.
fn open_sessions(set: &Set) -> String {
    match set {
        Set::Prefixes { .. } => format!(
            "SELECT key FROM {PREFIXES}, LATERAL (
                 SELECT key FROM sessions WHERE {HAS_PREFIX} AND purge_at IS NULL ORDER BY -key
             ) AS run"
        ),
        Set::Tag(_) => {
            format!("SELECT session AS key FROM tags WHERE {HAS_TAG} AND end_time = {NOT_ENDED}")
        }
    }
}

/// Selects `rank` and `key`. $1 and $2 are the position to stay below, $3 is the lowest rank, and $4 the
/// count.
fn positions(set: &Set, sort: Sort) -> String {
    let in_range = |rank: &str, key: &str| {
        format!(
            "({rank}, {key}) < ($1, $2) AND {rank} >= $3 ORDER BY {rank} DESC, {key} DESC LIMIT $4"
        )
    };
    let of_each_prefix = |run: String| {
        format!(
            "SELECT run.* FROM {PREFIXES}, LATERAL ({run}) AS run ORDER BY 1 DESC, 2 DESC LIMIT $4"
        )
    };
    match (set, sort) {
        (Set::Prefixes { .. }, Sort::Key) => of_each_prefix(format!(
            "SELECT {UNRANKED}, key FROM sessions
             WHERE {HAS_PREFIX} AND -key > -$2::int8 AND purge_at IS NULL ORDER BY -key LIMIT $4"
        )),
        (Set::Prefixes { .. }, Sort::Column(time)) => of_each_prefix(format!(
            "SELECT {time}, key FROM sessions
             WHERE {HAS_PREFIX} AND coalesce(purge_at, 0) = 0 AND {}",
            in_range(time, "key")
        )),
        (Set::Tag(_), Sort::Key) => format!(
            "SELECT {UNRANKED}, session FROM tags WHERE hash = $5 AND session < $2
             ORDER BY session DESC LIMIT $4"
        ),
        (Set::Tag(_), Sort::Column(time)) => format!(
            "SELECT {time}, session FROM tags WHERE {HAS_TAG} AND {}",
            in_range(time, "session")
        ),
        (Set::Prefixes { has_all_active: true, .. }, Sort::Head(rank)) => format!(
            "SELECT {rank}, session FROM heads
             WHERE tenant = $5 AND due IS NOT NULL AND EXISTS (SELECT FROM {PREFIXES}) AND {}",
            in_range(rank, "session")
        ),
        (_, Sort::Head(rank)) => format!(
            "SELECT {rank}, session FROM heads WHERE session = ANY (ARRAY({})) AND {}",
            open_sessions(set),
            in_range(rank, "session")
        ),
    }
}

impl PostgresStore {
    /// Runs a query whose first four parameters are the numbers, and whose others are the set.
    async fn query_set(&self, sql: &str, numbers: [i64; 4], set: &Set) -> Result<Vec<Row>> {
        // This gives a type to the numbers that the query does not use.
        let sql = format!("WITH unused AS (SELECT $1::int8, $2::int8, $3::int8, $4::int8) {sql}");
        let numbers = numbers.each_ref().map(|number| number as &(dyn ToSql + Sync));
        match set {
            Set::Tag(hash) => self.db.rows(&sql, &[&numbers[..], &[&&hash[..]]].concat()).await,
            Set::Prefixes { tenant, prefixes, .. } => {
                let (statuses, publics, games): (Vec<_>, Vec<_>, Vec<_>) =
                    prefixes.iter().map(|it| (it.status as i64, it.public, &it.game)).collect();
                let set: Params = &[tenant, &statuses, &publics, &games];
                self.db.rows(&sql, &[&numbers, set].concat()).await
            }
        }
    }
}

#[async_trait]
impl Indexes for PostgresStore {
    async fn positions(
        &self,
        set: &Set,
        sort: Sort,
        range: Range,
        count: usize,
    ) -> Result<Vec<Position>> {
        let key = if sort == Sort::Key { range.keys_below() } else { range.below.key.0 };
        let numbers = [range.below.rank, key, range.lowest_rank, to_i64(count)];
        let rows = self.query_set(&positions(set, sort), numbers, set).await?;
        let position =
            |row: &Row| Ok(Position { rank: row.try_get(0)?, key: SessionKey(row.try_get(1)?) });
        rows.iter().map(position).collect()
    }

    async fn count_open(&self, set: &Set, max: usize) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM ({} LIMIT $4) AS counted", open_sessions(set));
        let rows = self.query_set(&sql, [0, 0, 0, to_i64(max)], set).await?;
        rows.first().map_or(Ok(0), |row| Ok(row.try_get::<_, i64>(0)? as usize))
    }

    async fn matching(&self, query: &Query, keys: Vec<i64>) -> Result<Vec<SessionRow>> {
        let Query { tenant, public_only, game, .. } = query;
        let statuses: Vec<_> = query.statuses.iter().map(|&status| status as i64).collect();
        let (tags, seats): (Vec<_>, Vec<_>) =
            query.tags.iter().map(|tag| (&tag.hash[..], tag.seats as i64)).unzip();
        let (limit, bytes) = (to_i64(query.limit), to_i64(query.max_bytes));
        let params: Params =
            &[&keys, tenant, public_only, game, &statuses, &tags, &seats, &limit, &bytes];
        let rows = self.db.rows(include_str!("statements/matching.sql"), params).await?;
        rows.iter().map(listed).collect()
    }
}
