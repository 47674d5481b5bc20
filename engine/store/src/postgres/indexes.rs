//! The PostgreSQL queries that `list_query` uses to list sessions.

use async_trait::async_trait;

use super::PostgresStore;
use super::database::Params;
use super::reads::listed;
use crate::list_query::{IndexPrefix, Indexes, KeyRange};
use crate::{Hash, Query, Result, SessionRow, to_i64};

#[async_trait]
impl Indexes for PostgresStore {
    async fn keys_with_prefixes(
        &self,
        tenant: &str,
        prefixes: &[IndexPrefix],
        range: KeyRange,
    ) -> Result<Vec<i64>> {
        let sql = "SELECT key
            FROM unnest($2::int8[], $3::bool[], $4::text[]) AS kind(status, public, game), LATERAL (
                SELECT key FROM sessions
                WHERE tenant = $1 AND status = kind.status AND public = kind.public
                  AND game = kind.game AND -key > -$5::int8 AND purge_at IS NULL
                ORDER BY -key LIMIT $6) AS run
            ORDER BY key DESC LIMIT $6";
        let (statuses, publics, games): (Vec<_>, Vec<_>, Vec<_>) = prefixes
            .iter()
            .map(|prefix| (prefix.status as i64, prefix.public, &prefix.game))
            .collect();
        let (before, count) = (range.before.max(0), to_i64(range.count));
        self.db.column(sql, &[&tenant, &statuses, &publics, &games, &before, &count]).await
    }

    async fn keys_tagged(&self, tag: Hash, range: KeyRange) -> Result<Vec<i64>> {
        let sql = "SELECT session FROM tags WHERE hash = $1 AND session < $2
                   ORDER BY session DESC LIMIT $3";
        self.db.column(sql, &[&&tag[..], &range.before, &to_i64(range.count)]).await
    }

    async fn matching(&self, query: &Query, keys: Vec<i64>) -> Result<Vec<SessionRow>> {
        let Query { tenant, public_only, game, .. } = query;
        let (status, limit) = (query.status.map(|status| status as i64), to_i64(query.limit));
        let (tags, turns): (Vec<_>, Vec<_>) =
            query.tags.iter().map(|tag| (&tag.hash[..], tag.to_move)).unzip();
        let bytes = to_i64(query.max_bytes);
        let params: Params =
            &[&keys, tenant, public_only, game, &status, &tags, &turns, &limit, &bytes];
        let rows = self.db.rows(include_str!("statements/matching.sql"), params).await?;
        rows.iter().map(listed).collect()
    }
}
