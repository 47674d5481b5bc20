//! The budget for replies that clients have not read yet.
//!
//! It has three parts, so that a client that stalls in one way cannot block the other uses.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;
use parlor_core::budget::{Account, Budget, Reservation};
use parlor_core::error::{Limit, Reason, Refusal};

/// A reply that cannot be built again gives way to another once it has been unread for this long.
const STALLED_AFTER: Duration = Duration::from_secs(5);

pub(super) struct UnsentBudgets {
    limit: usize,
    in_transport: Budget<()>,
    rebuildable: Budget<()>,
    only_copies: Budget<()>,
}

impl UnsentBudgets {
    pub fn new(limit: usize, is_shared: bool) -> Self {
        let eighths = |count| Budget::new(limit / 8 * count, is_shared);
        Self { limit, in_transport: eighths(1), rebuildable: eighths(1), only_copies: eighths(6) }
    }

    pub fn account(&self) -> Unsent {
        Unsent {
            limit: self.limit,
            in_transport: self.in_transport.unnamed_account(),
            rebuildable: ReplyCache::new(self.rebuildable.unnamed_account()),
            only_copies: ReplyCache::new(self.only_copies.unnamed_account()),
        }
    }
}

/// One caller's unsent replies.
pub struct Unsent {
    limit: usize,
    /// Bytes that are in hyper's and h2's queues, and cannot be taken back.
    pub in_transport: Account,
    rebuildable: Arc<ReplyCache>,
    only_copies: Arc<ReplyCache>,
}

impl Unsent {
    /// Keeps a reply that can be built again. Any later reply may take its room.
    pub fn keep_rebuildable(&self, bytes: &Bytes) -> Option<KeptReply> {
        self.rebuildable.keep(bytes, Duration::ZERO)
    }

    /// Keeps a reply that is lost if another takes its room. The answer to a write is urgent: it
    /// takes the room of replies that have not yet stalled, since the write cannot be refused.
    pub fn keep_only_copy(&self, bytes: &Bytes, is_urgent: bool) -> Option<KeptReply> {
        self.only_copies.keep(bytes, if is_urgent { Duration::ZERO } else { STALLED_AFTER })
    }

    pub fn full(&self) -> Refusal {
        let why = format!("unread replies would pass this caller's share of {} bytes", self.limit);
        let refusal = Reason::Overloaded.because(why).with_limit(Limit::UnsentBytes);
        Refusal { retry_after: Some(Duration::from_secs(1)), ..refusal }
    }
}

/// Replies that are partly sent, with the one that has been unread for longest first.
struct ReplyCache {
    account: Account,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    by_last_use: BTreeMap<u64, Entry>,
    last_key: u64,
}

struct Entry {
    bytes: Bytes,
    last_used: Instant,
    _room: Reservation,
}

impl Entries {
    fn push(&mut self, entry: Entry) -> u64 {
        self.last_key += 1;
        self.by_last_use.insert(self.last_key, entry);
        self.last_key
    }
}

impl ReplyCache {
    fn new(account: Account) -> Arc<Self> {
        Arc::new(Self { account, entries: Mutex::default() })
    }

    fn keep(self: &Arc<Self>, bytes: &Bytes, evict_after: Duration) -> Option<KeptReply> {
        // A reply that is larger than the whole budget can still be sent alone.
        let size = bytes.len().min(self.account.limit());
        let mut entries = self.entries.lock();
        let _room = loop {
            if let Some(room) = self.account.try_reserve(size) {
                break room;
            }
            let oldest = entries.by_last_use.first_entry();
            oldest.filter(|it| it.get().last_used.elapsed() >= evict_after)?.remove();
        };
        let key = entries.push(Entry { bytes: bytes.clone(), last_used: Instant::now(), _room });
        Some(KeptReply { cache: self.clone(), key })
    }
}

/// A reply's place in the budget, which is released on drop.
pub struct KeptReply {
    cache: Arc<ReplyCache>,
    key: u64,
}

impl KeptReply {
    /// `None` if another reply has taken its room.
    pub fn get(&mut self) -> Option<Bytes> {
        let mut entries = self.cache.entries.lock();
        let entry = entries.by_last_use.remove(&self.key)?;
        let bytes = entry.bytes.clone();
        self.key = entries.push(Entry { last_used: Instant::now(), ..entry });
        Some(bytes)
    }
}

impl Drop for KeptReply {
    fn drop(&mut self) {
        self.cache.entries.lock().by_last_use.remove(&self.key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reply_that_was_read_least_recently_gives_way() {
        let unsent = UnsentBudgets::new(8 * 200, false).account();
        let keep = || unsent.keep_rebuildable(&vec![0; 100].into()).unwrap();
        let (mut first, mut second) = (keep(), keep());
        first.get().unwrap();
        let mut third = keep();
        assert!(first.get().is_some() && second.get().is_none() && third.get().is_some());
    }

    #[test]
    fn an_only_copy_that_is_being_read_gives_way_only_to_the_answer_to_a_write() {
        let (unsent, reply) = (UnsentBudgets::new(800, false).account(), vec![0; 900].into());
        let mut first = unsent.keep_only_copy(&reply, false).unwrap();
        assert!(unsent.keep_only_copy(&reply, false).is_none() && first.get().is_some());
        assert!(unsent.keep_only_copy(&reply, true).is_some() && first.get().is_none());
    }
}
