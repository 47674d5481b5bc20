//! Lists sessions from two indexes, whatever the filters.
//!
//! Each tag is an ordered set of keys, and so are the other filters together. A round reads a
//! block of keys from each set, and checks only the block that reaches furthest back. So a page
//! costs what its rarest filter costs, with no statistics to go stale.

use async_trait::async_trait;
use parlor_core::referee::Status;

use super::{Hash, Listed, Query, Result, SessionKey, Store};

const MAX_BLOCK: usize = 2048;

/// One run of keys in a tenant's index.
#[derive(Clone)]
pub struct Kind {
    pub status: Status,
    pub public: bool,
    pub game: String,
}

/// The newest `count` keys before `before`.
#[derive(Clone, Copy)]
pub struct Block {
    pub before: i64,
    pub count: usize,
}

/// Everything comes newest first.
#[async_trait]
pub trait Indexes: Store {
    async fn keys_of(&self, tenant: &str, kinds: &[Kind], block: Block) -> Result<Vec<i64>>;

    async fn keys_tagged(&self, tag: Hash, block: Block) -> Result<Vec<i64>>;

    /// Up to the query's limit of these sessions, which pass all its filters.
    async fn matching(&self, query: &Query, keys: Vec<i64>) -> Result<Vec<Listed>>;
}

pub async fn list(store: &impl Indexes, query: Query) -> Result<Vec<Listed>> {
    let kinds = kinds(store, &query).await?;
    let before = query.before.unwrap_or(SessionKey(i64::MAX)).0;
    let mut block = Block { before, count: query.limit.min(MAX_BLOCK) };
    let mut found = Vec::new();
    while found.len() < query.limit {
        let reach = |keys: &[i64]| keys.get(block.count - 1).copied();
        let mut rarest = store.keys_of(&query.tenant, &kinds, block).await?;
        for tag in &query.tags {
            if reach(&rarest).is_some() {
                let keys = store.keys_tagged(tag.hash, block).await?;
                rarest = std::cmp::min_by_key(rarest, keys, |keys| reach(keys));
            }
        }
        let next = reach(&rarest);
        found.extend(store.matching(&query, rarest).await?);
        let Some(before) = next else { break };
        block = Block { before, count: MAX_BLOCK.min(block.count * 4) };
    }
    found.truncate(query.limit);
    Ok(found)
}

async fn kinds(store: &impl Store, query: &Query) -> Result<Vec<Kind>> {
    let mut games = match &query.game {
        Some(game) => vec![game.clone()],
        None => store.rules_in_use().await?.into_iter().map(|rules| rules.game).collect(),
    };
    games.dedup();
    let needs_a_turn = query.tags.iter().any(|tag| tag.to_move);
    let statuses = [Status::Waiting, Status::Active, Status::Finished, Status::Aborted]
        .into_iter()
        .filter(|&status| query.status.is_none_or(|wanted| wanted == status))
        .filter(|status| !(needs_a_turn && status.has_ended()));
    let mut kinds = Vec::new();
    for status in statuses {
        for public in [true, false].into_iter().filter(|&public| public || !query.public_only) {
            kinds.extend(games.iter().map(|game| Kind { status, public, game: game.clone() }));
        }
    }
    Ok(kinds)
}
