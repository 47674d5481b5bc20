//! The sessions in memory, with their indexes. A write returns `None` on a conflict.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};

use parlor_core::time::Timestamp;

use super::log::Log;
use super::outages::Outages;
use super::pools::PoolIndex;
use super::presence::Replicas;
use crate::size::commit_bytes;
use crate::{
    Append, Deletion, FeedEntry, FoundSession, Hash, ListPage, NewSession, Position, Query,
    ReadOutcome, Revision, RulesId, SessionKey, SessionRow, TagFilter,
};

#[derive(Default)]
pub(crate) struct Contents {
    pub sessions: BTreeMap<SessionKey, StoredSession>,
    pub tombstones: BTreeMap<SessionKey, Tombstone>,
    pub by_id: HashMap<String, SessionKey>,
    pub by_request: HashMap<Hash, String>,
    pub by_due: BTreeSet<(Timestamp, SessionKey)>,
    /// Each session or tombstone, under the number of its latest change.
    by_change: BTreeMap<i64, SessionKey>,
    pub open_sessions: HashMap<String, u64>,
    pub stored_bytes: HashMap<String, u64>,
    pub last_change: i64,
    last_key: i64,
    pub outages: Outages,
    pub pools: PoolIndex,
    pub replicas: Replicas,
    pub closed: bool,
}

pub(crate) struct StoredSession {
    /// The session as it was created, with its head, listing and due time kept up to date.
    pub row: NewSession,
    created: Timestamp,
    pub ended: Option<Timestamp>,
    pub log: Log,
    pub revision: Revision,
    pub bytes: u64,
    change: i64,
}

pub(crate) struct Tombstone {
    pub id: String,
    pub tenant: String,
    request: Option<Hash>,
    pub bytes: Vec<u8>,
    purge_at: Timestamp,
    change: i64,
}

impl Contents {
    pub(crate) fn create(&mut self, mut row: NewSession) -> Option<SessionKey> {
        let repeated = row.request.is_some_and(|hash| self.by_request.contains_key(&hash));
        if repeated || self.by_id.contains_key(&row.id) {
            return None;
        }
        if let Some((source, revision)) = row.copied_from {
            self.check_revision(source, revision)?;
        }
        self.last_key += 1;
        let key = SessionKey(self.last_key);
        self.by_id.insert(row.id.clone(), key);
        self.by_request.extend(row.request.map(|hash| (hash, row.id.clone())));
        self.by_due.extend(row.due.map(|due| (due, key)));
        let ended = row.listing.ended(row.head).map(|time| Timestamp(time.0 + row.set_back));
        *self.open_sessions.entry(row.tenant.clone()).or_default() += u64::from(ended.is_none());
        let (mut log, bytes) = (Log::default(), row.stored_bytes());
        *self.stored_bytes.entry(row.tenant.clone()).or_default() += bytes;
        row.earlier_commits.drain(..).for_each(|(version, data)| log.push(version, data));
        log.push(row.head.version, std::mem::take(&mut row.commit));
        let change = self.note_change(key, 0);
        self.sessions.insert(
            key,
            StoredSession { created: row.head.time, row, ended, log, revision: 0, bytes, change },
        );
        Some(key)
    }

    pub(crate) fn append(&mut self, append: Append) -> Option<()> {
        let key = append.key;
        self.check_revision(key, append.revision)?;
        self.set_due(key, append.expected_version, |before| append.due_after(before))?;
        let change = self.note_change(key, self.sessions.get(&key)?.change);
        let stored = self.sessions.get_mut(&key)?;
        let bytes = commit_bytes(&append.commit);
        stored.bytes += bytes;
        *self.stored_bytes.get_mut(&stored.row.tenant)? += bytes;
        stored.log.push(append.head.version, append.commit);
        (stored.row.head, stored.change) = (append.head, change);
        if let Some(listing) = append.listing {
            if let (None, Some(ended)) = (stored.ended, listing.ended(append.head)) {
                stored.ended = Some(Timestamp(ended.0 + stored.row.set_back));
                *self.open_sessions.get_mut(&stored.row.tenant)? -= 1;
            }
            stored.row.listing = listing;
        }
        for tag in append.tags {
            stored.row.tags.retain(|old| old.hash != tag.hash);
            stored.row.tags.push(tag);
        }
        Some(())
    }

    fn check_revision(&self, key: SessionKey, revision: Revision) -> Option<()> {
        (self.sessions.get(&key)?.revision == revision).then_some(())
    }

    pub(crate) fn set_due(
        &mut self,
        key: SessionKey,
        version: u64,
        due: impl FnOnce(Option<Timestamp>) -> Option<Timestamp>,
    ) -> Option<()> {
        let stored =
            self.sessions.get_mut(&key).filter(|stored| stored.row.head.version == version)?;
        let before = stored.row.due;
        stored.row.due = due(before);
        if stored.row.due != before {
            before.map(|before| self.by_due.remove(&(before, key)));
            self.by_due.extend(stored.row.due.map(|due| (due, key)));
        }
        Some(())
    }

    pub(crate) fn delete(&mut self, deletion: Deletion) -> Option<()> {
        let Deletion { key, expected_version, revision, tombstone: bytes, purge_at, .. } = deletion;
        self.check_revision(key, revision)?;
        let version = expected_version.unwrap_or(self.sessions.get(&key)?.row.head.version);
        self.set_due(key, version, |_| None)?;
        let StoredSession { row, ended, change, bytes: size, .. } = self.sessions.remove(&key)?;
        let NewSession { id, tenant, request, .. } = row;
        *self.open_sessions.get_mut(&tenant)? -= u64::from(ended.is_none());
        *self.stored_bytes.get_mut(&tenant)? -= size;
        let change = self.note_change(key, change);
        self.tombstones.insert(key, Tombstone { id, tenant, request, bytes, purge_at, change });
        Some(())
    }

    pub(crate) fn purge(&mut self, now: Timestamp) {
        for (_, due) in self.tombstones.extract_if(.., |_, tombstone| tombstone.purge_at <= now) {
            self.by_id.remove(&due.id);
            self.by_change.remove(&due.change);
            due.request.map(|request| self.by_request.remove(&request));
        }
        self.purge_pools();
        self.outages.purge(now);
    }

    /// Moves a session to the end of the feed, and returns the number of its new entry.
    fn note_change(&mut self, key: SessionKey, replaced: i64) -> i64 {
        self.last_change += 1;
        self.by_change.remove(&replaced);
        self.by_change.insert(self.last_change, key);
        self.last_change
    }

    pub(crate) fn read(&self, id: &str) -> ReadOutcome {
        let Some(&key) = self.by_id.get(id) else { return ReadOutcome::Missing };
        match (self.sessions.get(&key), self.tombstones.get(&key)) {
            (Some(stored), _) => ReadOutcome::Found(Box::new(FoundSession {
                row: stored.listed(key),
                tenant: stored.row.tenant.clone(),
                set_back: stored.row.set_back,
                revision: stored.revision,
                tail: stored.log.segment(u64::MAX),
            })),
            (_, Some(tombstone)) => ReadOutcome::Deleted { tombstone: tombstone.bytes.clone() },
            _ => ReadOutcome::Missing,
        }
    }

    pub(crate) fn list(&self, query: Query) -> ListPage {
        let mut found: BinaryHeap<_> = (self.sessions.iter())
            .filter(|(_, stored)| stored.matches(&query))
            .map(|(&key, stored)| query.order.position(key, stored.created, &stored.row.head))
            .filter(|&position| query.range.contains(position))
            .collect();
        let row =
            |position: Position| (position, self.sessions[&position.key].listed(position.key));
        query.page(std::iter::from_fn(|| found.pop()).map(row), None)
    }

    pub(crate) fn changes(
        &self,
        tenant: &str,
        after: i64,
    ) -> impl Iterator<Item = (i64, FeedEntry)> {
        self.by_change.range(after + 1..).filter_map(move |(&number, key)| {
            let changed = match (self.sessions.get(key), self.tombstones.get(key)) {
                (Some(stored), _) if stored.row.tenant == tenant => {
                    FeedEntry::Listed(stored.listed(*key))
                }
                (_, Some(tombstone)) if tombstone.tenant == tenant => FeedEntry::Deleted {
                    id: tombstone.id.clone(),
                    tombstone: tombstone.bytes.clone(),
                },
                _ => return None,
            };
            Some((number, changed))
        })
    }
}

impl StoredSession {
    pub(crate) fn listed(&self, key: SessionKey) -> SessionRow {
        let NewSession { id, head, listing, .. } = &self.row;
        SessionRow { key, id: id.clone(), head: *head, summary: listing.summary.clone() }
    }

    pub(crate) fn rules(&self) -> RulesId {
        RulesId { game: self.row.game.clone(), version: self.row.rules_version }
    }

    fn matches(&self, query: &Query) -> bool {
        let row = &self.row;
        let has = |wanted: &TagFilter| {
            let tag = row.tags.iter().find(|tag| tag.hash == wanted.hash);
            tag.is_some_and(|tag| wanted.seats.accepts(tag.seats, &row.head))
        };
        (row.public || !query.public_only)
            && row.tenant == query.tenant
            && query.game.as_ref().is_none_or(|game| *game == row.game)
            && query.allows(row.listing.status)
            && query.tags.iter().all(has)
    }
}
