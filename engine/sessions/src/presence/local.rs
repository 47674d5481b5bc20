//! The seats' watches that are open on this replica.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use parlor_store::{Hash, SessionKey, Watched};

use super::TokenId;

/// A method that changes it returns whether other replicas would see a difference.
#[derive(Default)]
pub(super) struct LocalWatches {
    counts: BTreeMap<(SessionKey, TokenId), u32>,
    /// These two hold only the sessions that wait in a pool.
    pool_of: BTreeMap<SessionKey, Hash>,
    by_pool: BTreeSet<(Hash, SessionKey)>,
    unreported: BTreeSet<SessionKey>,
}

impl LocalWatches {
    pub(super) fn add(&mut self, key: SessionKey, token: TokenId, pool: Option<Hash>) -> bool {
        let count = self.counts.entry((key, token)).or_default();
        *count += 1;
        let is_first = *count == 1;
        let has_moved = match pool {
            Some(pool) => {
                self.pool_of.insert(key, pool);
                self.by_pool.insert((pool, key))
            }
            None => self.leave_pool(key),
        };
        is_first || has_moved
    }

    pub(super) fn remove(&mut self, key: SessionKey, token: TokenId) -> bool {
        let Entry::Occupied(mut count) = self.counts.entry((key, token)) else { return false };
        *count.get_mut() -= 1;
        if *count.get() > 0 {
            return false;
        }
        count.remove();
        if self.tokens(key).next().is_none() {
            self.leave_pool(key);
        }
        true
    }

    pub(super) fn leave_pool(&mut self, key: SessionKey) -> bool {
        self.pool_of.remove(&key).is_some_and(|pool| self.by_pool.remove(&(pool, key)))
    }

    pub(super) fn tokens(&self, key: SessionKey) -> impl Iterator<Item = TokenId> {
        self.counts.range((key, [0; _])..=(key, [u8::MAX; _])).map(|(&(_, token), _)| token)
    }

    pub(super) fn waiting_in(&self, pool: Hash) -> Vec<SessionKey> {
        let all = (pool, SessionKey(i64::MIN))..=(pool, SessionKey(i64::MAX));
        self.by_pool.range(all).map(|&(_, key)| key).collect()
    }

    pub(super) fn mark_unreported(&mut self, key: SessionKey) {
        self.unreported.insert(key);
    }

    pub(super) fn mark_all_unreported(&mut self) {
        self.unreported = self.counts.keys().map(|&(key, _)| key).collect();
    }

    pub(super) fn take_unreported(&mut self, limit: usize) -> Vec<Watched> {
        let next = || {
            let session = self.unreported.pop_first()?;
            let seats = self.tokens(session).flatten().collect();
            Some(Watched { session, seats, pool: self.pool_of.get(&session).copied() })
        };
        std::iter::from_fn(next).take(limit).collect()
    }
}
