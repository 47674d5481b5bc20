//! The segments that watchers are catching up from. They are kept here, within one limit, so that a
//! watcher that stalls holds none.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use parlor_core::referee::{History, Segment};
use parlor_store::{Revision, SessionKey};
use tokio::time::Instant;

/// In stored bytes. A decoded segment takes two or three times as much.
const MAX_BYTES: usize = 8 << 20;

/// Held while a session's log is read, so that it is read once. It points to the whole log for as
/// long as someone must use that in place of snapshots.
pub(super) type ReadLock = tokio::sync::Mutex<Weak<History>>;

/// Once a player is erased from a log, nothing that was read of it before is found again.
pub(super) type LogKey = (SessionKey, Revision);

/// A log, and the version after which a segment starts.
type SegmentKey = (LogKey, u64);

#[derive(Default)]
pub(super) struct SegmentCache {
    segments: Mutex<Segments>,
    locks: Mutex<HashMap<LogKey, Weak<ReadLock>>>,
    /// When the store was last asked about each log, and still had that revision.
    pub(super) confirmed: Mutex<HashMap<LogKey, Instant>>,
}

#[derive(Default)]
struct Segments {
    by_start: BTreeMap<SegmentKey, Arc<Segment>>,
    oldest_first: VecDeque<(SegmentKey, usize)>,
    bytes: usize,
}

impl SegmentCache {
    pub(super) fn get(&self, key: LogKey, version: u64) -> Option<Arc<Segment>> {
        let segments = self.segments.lock();
        let (_, segment) = segments.by_start.range((key, 0)..(key, version)).next_back()?;
        (version <= segment.end()).then(|| segment.clone())
    }

    pub(super) fn insert(&self, key: LogKey, segment: Arc<Segment>, bytes: usize) {
        let mut segments = self.segments.lock();
        segments.bytes += bytes;
        while segments.bytes > MAX_BYTES
            && let Some((oldest, bytes)) = segments.oldest_first.pop_front()
        {
            segments.by_start.remove(&oldest);
            segments.bytes -= bytes;
        }
        segments.oldest_first.push_back(((key, segment.start()), bytes));
        segments.by_start.insert((key, segment.start()), segment);
    }

    pub(super) fn lock_of(&self, key: LogKey) -> Arc<ReadLock> {
        let mut locks = self.locks.lock();
        if locks.len() == locks.capacity() {
            locks.retain(|_, lock| lock.strong_count() > 0);
        }
        let entry = locks.entry(key).or_default();
        let lock = entry.upgrade().unwrap_or_default();
        *entry = Arc::downgrade(&lock);
        lock
    }

    pub(super) fn clear(&self) {
        *self.segments.lock() = Segments::default();
        *self.confirmed.lock() = HashMap::new();
    }
}
