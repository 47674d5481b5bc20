//! A store that lasts as long as the process.

use std::collections::{BTreeMap, HashMap};

use async_trait::async_trait;
use parking_lot::{Mutex, MutexGuard};

use super::{
    Append, Deletion, Hash, Listed, NewSession, Query, Result, SessionKey, Store, StoreError,
    Stored, TagFilter, Written,
};
use crate::time::Timestamp;

#[derive(Default)]
pub struct MemoryStore(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    sessions: BTreeMap<SessionKey, Kept>,
    tombstones: HashMap<SessionKey, Tombstone>,
    by_id: HashMap<String, SessionKey>,
    by_request: HashMap<Hash, String>,
    last_key: i64,
    closed: bool,
}

struct Kept {
    /// Its head and listing are kept up to date.
    row: NewSession,
    commits: Vec<Vec<u8>>,
}

struct Tombstone {
    id: String,
    request: Option<Hash>,
    bytes: Vec<u8>,
    purge_at: Timestamp,
}

impl MemoryStore {
    fn writable(&self) -> Result<MutexGuard<'_, Contents>> {
        let contents = self.0.lock();
        if contents.closed { Err(StoreError("the store is closed".into())) } else { Ok(contents) }
    }
}

impl Contents {
    fn at_head(&mut self, key: SessionKey, version: u64) -> Option<&mut Kept> {
        self.sessions.get_mut(&key).filter(|kept| kept.row.head.version == version)
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn create(&self, mut row: NewSession) -> Result<Option<SessionKey>> {
        let mut contents = self.writable()?;
        let repeated = row.request.is_some_and(|hash| contents.by_request.contains_key(&hash));
        if repeated || contents.by_id.contains_key(&row.id) {
            return Ok(None);
        }
        contents.last_key += 1;
        let key = SessionKey(contents.last_key);
        contents.by_id.insert(row.id.clone(), key);
        contents.by_request.extend(row.request.map(|hash| (hash, row.id.clone())));
        let commits = vec![std::mem::take(&mut row.commit)];
        contents.sessions.insert(key, Kept { row, commits });
        Ok(Some(key))
    }

    async fn append(&self, append: Append) -> Result<Written> {
        let mut contents = self.writable()?;
        let Some(kept) = contents.at_head(append.key, append.expected_version) else {
            return Ok(Written::Conflict);
        };
        kept.commits.push(append.commit);
        kept.row.head = append.head;
        if let Some(listing) = append.listing {
            kept.row.listing = listing;
        }
        Ok(Written::Stored)
    }

    async fn delete(&self, deletion: Deletion) -> Result<Written> {
        let Deletion { key, expected_version, tombstone: bytes, purge_at, .. } = deletion;
        let mut contents = self.writable()?;
        let Some(Kept { row, .. }) = contents.at_head(key, expected_version) else {
            return Ok(Written::Conflict);
        };
        let tombstone = Tombstone { id: row.id.clone(), request: row.request, bytes, purge_at };
        contents.tombstones.insert(key, tombstone);
        contents.sessions.remove(&key);
        Ok(Written::Stored)
    }

    async fn purge(&self, now: Timestamp) -> Result<()> {
        let Contents { tombstones, by_id, by_request, .. } = &mut *self.writable()?;
        for (_, due) in tombstones.extract_if(|_, tombstone| tombstone.purge_at <= now) {
            by_id.remove(&due.id);
            if let Some(request) = due.request {
                by_request.remove(&request);
            }
        }
        Ok(())
    }

    async fn read(&self, id: &str) -> Result<Stored> {
        let contents = self.0.lock();
        let Some(&key) = contents.by_id.get(id) else { return Ok(Stored::Missing) };
        Ok(match (contents.sessions.get(&key), contents.tombstones.get(&key)) {
            (Some(kept), _) => Stored::Log { key, commits: kept.commits.clone() },
            (_, Some(tombstone)) => Stored::Deleted { tombstone: tombstone.bytes.clone() },
            _ => Stored::Missing,
        })
    }

    async fn created_by(&self, request: Hash) -> Result<Option<String>> {
        Ok(self.0.lock().by_request.get(&request).cloned())
    }

    async fn list(&self, query: Query) -> Result<Vec<Listed>> {
        let contents = self.0.lock();
        let older = contents.sessions.range(..query.before.unwrap_or(SessionKey(i64::MAX)));
        let found = older.rev().filter(|(_, kept)| matches(&kept.row, &query)).take(query.limit);
        Ok(found
            .map(|(&key, Kept { row, .. })| Listed {
                key,
                head: row.head,
                summary: row.listing.summary.clone(),
            })
            .collect())
    }

    async fn close(&self) {
        self.0.lock().closed = true;
    }
}

fn matches(row: &NewSession, query: &Query) -> bool {
    let has = |wanted: &TagFilter| {
        let tag = row.tags.iter().find(|tag| tag.hash == wanted.hash);
        tag.is_some_and(|tag| !wanted.to_move || tag.seats.0 & row.head.to_move.0 != 0)
    };
    row.public
        && row.tenant == query.tenant
        && query.game.as_ref().is_none_or(|game| *game == row.game)
        && query.status.is_none_or(|status| status == row.listing.status)
        && query.tags.iter().all(has)
}
