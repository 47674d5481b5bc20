//! Pools in memory.

use std::collections::{BTreeSet, HashMap};

use async_trait::async_trait;
use parlor_core::referee::Status;
use parlor_core::time::Timestamp;

use super::MemoryStore;
use super::contents::Contents;
use crate::pools::opened_at;
use crate::{Append, Hash, NewSession, Pools, Result, SessionKey, TableSearch, WriteOutcome};

/// It may still hold tables that have stopped waiting, until the next purge.
#[derive(Default)]
pub(crate) struct PoolIndex {
    tables: BTreeSet<(Hash, Timestamp, SessionKey)>,
    pool_of: HashMap<SessionKey, Hash>,
    /// The id of the session in which each request took a seat.
    finds: HashMap<Hash, String>,
}

#[async_trait]
impl Pools for MemoryStore {
    async fn oldest_table(&self, search: TableSearch) -> Result<Option<(SessionKey, String)>> {
        Ok(self.lock_if_open()?.oldest_table(&search))
    }

    async fn open_table(&self, search: TableSearch, new: NewSession) -> Result<Option<SessionKey>> {
        let mut contents = self.lock_if_open()?;
        let is_repeated = new.request.is_some_and(|it| contents.pools.finds.contains_key(&it));
        if is_repeated || contents.oldest_table(&search).is_some() {
            return Ok(None);
        }
        let (find, time) = (new.request.map(|request| (request, new.id.clone())), opened_at(&new));
        Ok(contents.create(new).inspect(|&key| {
            contents.pools.tables.insert((search.pool, time, key));
            contents.pools.pool_of.insert(key, search.pool);
            contents.pools.finds.extend(find);
        }))
    }

    async fn take_seat(&self, append: Append, request: Hash) -> Result<WriteOutcome> {
        let (mut contents, key) = (self.lock_if_open()?, append.key);
        if contents.pools.finds.contains_key(&request) || contents.append(append).is_none() {
            return Ok(WriteOutcome::Conflict);
        }
        let find = contents.sessions.get(&key).map(|stored| (request, stored.row.id.clone()));
        contents.pools.finds.extend(find);
        Ok(WriteOutcome::Stored)
    }

    async fn found_by(&self, request: Hash) -> Result<Option<String>> {
        Ok(self.lock_if_open()?.pools.finds.get(&request).cloned())
    }
}

impl Contents {
    fn oldest_table(&self, search: &TableSearch) -> Option<(SessionKey, String)> {
        let (pool, last) = (search.pool, SessionKey(i64::MAX));
        let new = (pool, search.opened_after, last)..=(pool, Timestamp(i64::MAX), last);
        let keys: BTreeSet<_> = (self.pools.tables.range(new).map(|&(.., key)| key))
            .chain(self.replicas.waiting_in(pool, search.reported_after))
            .chain(search.watched_here.iter().copied())
            .filter(|key| !search.skipped.contains(key))
            .filter(|key| self.pools.pool_of.get(key) == Some(&pool))
            .collect();
        keys.into_iter().find_map(|key| {
            let row = &self.sessions.get(&key)?.row;
            let has_player =
                row.tags.iter().any(|tag| Some(tag.hash) == search.player && tag.seats.0 != 0);
            (row.listing.status == Status::Waiting && !has_player).then(|| (key, row.id.clone()))
        })
    }

    pub(super) fn purge_pools(&mut self) {
        let Self { pools, sessions, by_id, .. } = self;
        pools.pool_of.retain(|key, _| {
            sessions.get(key).is_some_and(|stored| stored.row.listing.status == Status::Waiting)
        });
        pools.tables.retain(|(.., key)| pools.pool_of.contains_key(key));
        pools.finds.retain(|_, id| by_id.contains_key(id));
    }
}
