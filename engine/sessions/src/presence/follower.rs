//! The watches that have asked who is connected. Each looks at the present state when it is ready
//! for a message, so nothing is queued for a slow one.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parlor_core::referee::Table;
use parlor_core::rules::Seats;
use parlor_store::SessionKey;

use super::{Presence, TokenId, seats_with};
use crate::generation::Generation;

#[derive(Default)]
pub(super) struct Followed {
    sessions: BTreeMap<SessionKey, FollowedSession>,
    /// Those that must be read from the store.
    unread: BTreeSet<SessionKey>,
}

#[derive(Default)]
struct FollowedSession {
    followers: usize,
    /// The tokens with a watch on other replicas, or `None` until they have been read.
    elsewhere: Option<Box<[TokenId]>>,
    changes: Arc<Generation>,
}

impl Followed {
    pub(super) fn is_empty(&self) -> bool {
        self.sessions.is_empty()
    }

    pub(super) fn wake(&self, key: SessionKey) {
        self.sessions.get(&key).into_iter().for_each(|session| session.changes.raise());
    }

    pub(super) fn unread(&self) -> Vec<SessionKey> {
        self.unread.iter().copied().collect()
    }

    pub(super) fn mark_unread(&mut self, keys: Vec<SessionKey>) {
        self.unread.extend(keys.into_iter().filter(|key| self.sessions.contains_key(key)));
    }

    pub(super) fn mark_all_unread(&mut self) {
        self.unread = self.sessions.keys().copied().collect();
    }

    pub(super) fn set_elsewhere(&mut self, key: SessionKey, tokens: Vec<TokenId>) {
        self.unread.remove(&key);
        if let Some(session) = self.sessions.get_mut(&key)
            && session.elsewhere.as_deref() != Some(&tokens)
        {
            session.elsewhere = Some(tokens.into());
            session.changes.raise();
        }
    }
}

pub(crate) struct Follower {
    presence: Arc<Presence>,
    pub key: SessionKey,
    changes: Arc<Generation>,
    /// The session as of the watcher's last event, whenever it has caught up.
    pub table: Arc<Table>,
    told: Option<Seats>,
}

impl Follower {
    pub(crate) fn new(presence: &Arc<Presence>, key: SessionKey, table: Arc<Table>) -> Self {
        let Followed { sessions, unread } = &mut *presence.followed.lock();
        let session = sessions.entry(key).or_default();
        session.followers += 1;
        if !presence.store.is_shared() {
            session.elsewhere = Some(Box::default());
        } else if session.elsewhere.is_none() {
            unread.insert(key);
            presence.to_read.notify_one();
        }
        let changes = session.changes.clone();
        Self { presence: presence.clone(), key, changes, table, told: None }
    }

    /// Waits until the connected seats are not those that it last returned. It is safe to cancel.
    pub(crate) async fn next(&mut self) -> Seats {
        loop {
            let known = self.changes.get();
            match self.connected() {
                Some(seats) if self.told != Some(seats) => return *self.told.insert(seats),
                _ => self.changes.wait_until_above(known).await,
            }
        }
    }

    /// Called if the last seats that it returned were not sent.
    pub(crate) fn tell_again(&mut self) {
        self.told = None;
    }

    fn connected(&self) -> Option<Seats> {
        let Self { presence, key, table, .. } = self;
        let mut tokens = presence.followed.lock().sessions.get(key)?.elsewhere.as_ref()?.to_vec();
        tokens.extend(presence.local.lock().tokens(*key));
        Some(seats_with(&tokens, &table.session))
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        let Followed { sessions, unread } = &mut *self.presence.followed.lock();
        if let Entry::Occupied(mut session) = sessions.entry(self.key) {
            session.get_mut().followers -= 1;
            if session.get().followers == 0 {
                session.remove();
                unread.remove(&self.key);
            }
        }
    }
}
