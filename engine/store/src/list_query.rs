//! Lists sessions with any combination of filters, using only two indexes.
//!
//! The index of tags gives an ordered set of session keys for each tag. The index
//! `sessions_by_kind` gives another for all the other filters together. Each round reads the next
//! few keys from every set. The set whose keys reach furthest back is the most selective, so only
//! its sessions are checked against all the filters. A page thus costs about as much as its most
//! selective filter, without relying on the query planner's statistics.

use async_trait::async_trait;
use parlor_core::referee::Status;

use super::{Hash, Query, Result, SessionKey, SessionRow, Store};

const MAX_RANGE_KEYS: usize = 2048;

/// The leading columns of `sessions_by_kind`, after the tenant. Keys are in order within each
/// prefix.
#[derive(Clone)]
pub(crate) struct IndexPrefix {
    pub status: Status,
    pub public: bool,
    pub game: String,
}

/// The newest `count` keys before `before`.
#[derive(Clone, Copy)]
pub(crate) struct KeyRange {
    pub before: i64,
    pub count: usize,
}

/// The queries that a SQL store must provide. Each returns the newest sessions first.
#[async_trait]
pub(crate) trait Indexes: Store {
    async fn keys_with_prefixes(
        &self,
        tenant: &str,
        prefixes: &[IndexPrefix],
        range: KeyRange,
    ) -> Result<Vec<i64>>;

    async fn keys_tagged(&self, tag: Hash, range: KeyRange) -> Result<Vec<i64>>;

    /// Returns those of the sessions `keys` that pass all the query's filters, up to its limits.
    async fn matching(&self, query: &Query, keys: Vec<i64>) -> Result<Vec<SessionRow>>;
}

pub(crate) async fn list(store: &impl Indexes, mut query: Query) -> Result<Vec<SessionRow>> {
    let prefixes = prefixes(store, &query).await?;
    let before = query.before.unwrap_or(SessionKey(i64::MAX)).0;
    let mut range = KeyRange { before, count: query.limit.min(MAX_RANGE_KEYS) };
    let mut found = Vec::new();
    // From here on, the query's limits are what is left of them.
    while query.limit > 0 && query.max_bytes > 0 {
        let oldest_if_full = |keys: &[i64]| keys.get(range.count - 1).copied();
        let mut rarest = store.keys_with_prefixes(&query.tenant, &prefixes, range).await?;
        for tag in &query.tags {
            if oldest_if_full(&rarest).is_some() {
                let keys = store.keys_tagged(tag.hash, range).await?;
                rarest = std::cmp::min_by_key(rarest, keys, |keys| oldest_if_full(keys));
            }
        }
        let next = oldest_if_full(&rarest);
        let rows = store.matching(&query, rarest).await?;
        found.extend(rows.into_iter().take_while(|row| query.make_room_for(row)));
        let Some(before) = next else { break };
        range = KeyRange { before, count: MAX_RANGE_KEYS.min(range.count * 4) };
    }
    Ok(found)
}

/// Every index prefix that a session matching the query could have.
async fn prefixes(store: &impl Store, query: &Query) -> Result<Vec<IndexPrefix>> {
    let mut games = match &query.game {
        Some(game) => vec![game.clone()],
        None => store.rules_in_use().await?.into_iter().map(|rules| rules.game).collect(),
    };
    games.dedup();
    let needs_seat_to_move = query.tags.iter().any(|tag| tag.to_move);
    let statuses = [Status::Waiting, Status::Active, Status::Finished, Status::Aborted]
        .into_iter()
        .filter(|&status| query.status.is_none_or(|wanted| wanted == status))
        .filter(|status| !(needs_seat_to_move && status.has_ended()));
    let mut prefixes = Vec::new();
    for status in statuses {
        for public in [true, false].into_iter().filter(|&public| public || !query.public_only) {
            prefixes.extend(games.iter().map(|game| IndexPrefix {
                status,
                public,
                game: game.clone(),
            }));
        }
    }
    Ok(prefixes)
}
