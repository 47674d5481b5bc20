//! The cache of sessions in memory. Each has a lock, which puts its commands in order.

use std::collections::BTreeMap;
use std::ops::{Bound, Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parlor_core::referee::AppliedEvent;
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::Instant;

use super::LiveSession;
use super::mailbox::{Receiver, Sender, mailbox};
use crate::SessionId;
use crate::access::Receipt;

/// Eviction looks at only this many sessions at a time, so that no pause grows with their number.
const SLOTS_PER_STEP: usize = 64;

type Key = [u8; crate::session_id::LENGTH];

/// One session's entry in the cache.
pub(crate) struct Slot {
    /// `None` until the session is loaded.
    pub live: Option<LiveSession>,
    watchers: Vec<Sender>,
    last_used: Instant,
    /// Set by each use. Eviction clears it, and takes the session if it is still clear next time.
    is_recent: bool,
    /// What it adds to the cache's `unwatched`.
    counted: usize,
    /// The cache's generation when the slot was last locked.
    generation: usize,
}

impl Slot {
    /// The mailbox gets every event from now on, until it closes.
    pub(crate) fn subscribe(&mut self) -> Receiver {
        if self.watchers.len() == self.watchers.capacity() {
            self.watchers.retain(Sender::has_receiver);
        }
        let (sender, receiver) = mailbox();
        self.watchers.push(sender);
        receiver
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.watchers.iter().any(Sender::has_receiver)
    }

    pub(crate) fn is_behind(&self, stored_version: u64) -> bool {
        self.live.as_ref().is_some_and(|live| live.table.session.version < stored_version)
    }

    /// Applies a stored commit, and sends its events to the watchers.
    pub(crate) fn publish(&mut self, events: Vec<AppliedEvent>, receipt: Option<Receipt>) {
        let (Some(live), Some(last)) = (&mut self.live, events.last()) else { return };
        live.receipts.insert(receipt, last.table.session.version);
        live.table = last.table.clone();
        if !self.watchers.is_empty() {
            let events: Vec<Arc<AppliedEvent>> = events.into_iter().map(Arc::new).collect();
            self.watchers.retain(|watcher| watcher.send(&events));
        }
    }

    /// Drops the session and its watchers, which then read the log again.
    pub(crate) fn clear(&mut self) {
        self.live = None;
        self.watchers.clear();
    }
}

pub(crate) struct SessionCache {
    slots: parking_lot::Mutex<Slots>,
    /// The weight of the sessions that had no watchers when they were last looked at.
    unwatched: AtomicUsize,
    max_unwatched: usize,
    /// A slot of an earlier generation is cleared when it is next locked.
    generation: AtomicUsize,
}

#[derive(Default)]
struct Slots {
    /// Unlike a hash table, a tree never stops to grow, and can be gone through in steps.
    by_id: BTreeMap<Key, Arc<Mutex<Slot>>>,
    /// Where eviction for want of room goes on.
    next_to_evict: Option<Key>,
}

impl SessionCache {
    pub(crate) fn new(max_unwatched: usize) -> Self {
        Self { slots: Default::default(), unwatched: 0.into(), max_unwatched, generation: 0.into() }
    }

    pub(crate) async fn lock(&self, id: &SessionId) -> SlotGuard<'_> {
        let empty = || {
            let (last_used, watchers) = (Instant::now(), Vec::new());
            Arc::new(Mutex::new(Slot {
                live: None,
                watchers,
                last_used,
                is_recent: true,
                counted: 0,
                generation: 0,
            }))
        };
        let key = id.to_bytes();
        let slot = self.slots.lock().by_id.entry(key).or_insert_with(empty).clone();
        let mut slot = slot.lock_owned().await;
        if self.is_outdated(&slot) {
            slot.clear();
            slot.generation = self.generation.load(Relaxed);
        }
        SlotGuard { cache: self, key, slot }
    }

    /// Has every session loaded again when it is next used.
    pub(crate) fn outdate_all(&self) {
        self.generation.fetch_add(1, Relaxed);
    }

    pub(crate) fn is_outdated(&self, slot: &Slot) -> bool {
        slot.generation != self.generation.load(Relaxed)
    }

    /// Looks at a session's slot, if it has one. Returns `None` while it is locked.
    pub(crate) fn peek<T>(
        &self,
        id: &SessionId,
        inspect: impl FnOnce(Option<&Slot>) -> T,
    ) -> Option<T> {
        match self.slots.lock().by_id.get(&id.to_bytes()) {
            Some(slot) => Some(inspect(Some(&*slot.try_lock().ok()?))),
            None => Some(inspect(None)),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.lock().by_id.len()
    }

    /// Evicts the sessions that have ended, or have not been used for this long.
    pub(crate) async fn evict_idle(&self, idle: Duration) {
        let is_idle = |slot: &mut Slot| {
            let is_open = slot.live.as_ref().is_some_and(|it| !it.table.session.status.has_ended());
            !is_open || slot.last_used.elapsed() >= idle || self.is_over_limit()
        };
        let mut next = None;
        loop {
            next = self.evict_some(&mut self.slots.lock(), next, is_idle);
            if next.is_none() {
                return;
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    fn is_over_limit(&self) -> bool {
        self.unwatched.load(Relaxed) > self.max_unwatched
    }

    fn make_room(&self) {
        let is_unused =
            |slot: &mut Slot| self.is_over_limit() && !std::mem::take(&mut slot.is_recent);
        let mut slots = self.slots.lock();
        // A small cache may need one round to clear the marks, and another to evict.
        for _ in (0..2).take_while(|_| self.is_over_limit()) {
            let from = slots.next_to_evict;
            slots.next_to_evict = self.evict_some(&mut slots, from, is_unused);
        }
    }

    /// Looks at a few slots from a key on, or else from the first, and returns where to go on. It
    /// evicts only sessions that nobody is watching or using.
    fn evict_some(
        &self,
        slots: &mut Slots,
        from: Option<Key>,
        mut should_evict: impl FnMut(&mut Slot) -> bool,
    ) -> Option<Key> {
        let from = from.map_or(Bound::Unbounded, Bound::Included);
        let next = slots.by_id.range((from, Bound::Unbounded)).nth(SLOTS_PER_STEP).map(|it| *it.0);
        let range = (from, next.map_or(Bound::Unbounded, Bound::Excluded));
        let evicted = slots.by_id.extract_if(range, |_, shared| {
            let is_in_use = Arc::strong_count(shared) > 1;
            let Ok(mut slot) = shared.try_lock() else { return false };
            if !slot.is_watched() {
                slot.watchers = Vec::new();
            }
            self.recount(&mut slot);
            let is_evicted = !is_in_use && slot.watchers.is_empty() && should_evict(&mut slot);
            if is_evicted {
                slot.clear();
                self.recount(&mut slot);
            }
            is_evicted
        });
        evicted.for_each(drop);
        next
    }

    fn recount(&self, slot: &mut Slot) {
        let live = slot.live.as_ref().filter(|_| slot.watchers.is_empty());
        let weight = live.map_or(0, LiveSession::weight);
        if weight != slot.counted {
            self.unwatched.fetch_add(weight, Relaxed);
            self.unwatched.fetch_sub(std::mem::replace(&mut slot.counted, weight), Relaxed);
        }
    }

    pub(crate) async fn drop_watchers(&self) {
        let slots: Vec<_> = self.slots.lock().by_id.values().cloned().collect();
        for slot in slots {
            slot.lock().await.watchers.clear();
        }
    }
}

/// The lock on one session.
pub(crate) struct SlotGuard<'a> {
    cache: &'a SessionCache,
    key: Key,
    slot: OwnedMutexGuard<Slot>,
}

impl Drop for SlotGuard<'_> {
    fn drop(&mut self) {
        if self.slot.live.as_ref().is_some_and(LiveSession::should_be_cached) {
            (self.slot.last_used, self.slot.is_recent) = (Instant::now(), true);
            self.cache.recount(&mut self.slot);
            if self.cache.is_over_limit() {
                self.cache.make_room();
            }
            return;
        }
        self.slot.clear();
        self.cache.recount(&mut self.slot);
        let mut slots = self.cache.slots.lock();
        // Any reference besides the map and this guard is waiting for the lock, and cleans up later.
        if Arc::strong_count(OwnedMutexGuard::mutex(&self.slot)) == 2 {
            slots.by_id.remove(&self.key);
        }
    }
}

impl Deref for SlotGuard<'_> {
    type Target = Slot;

    fn deref(&self) -> &Slot {
        &self.slot
    }
}

impl DerefMut for SlotGuard<'_> {
    fn deref_mut(&mut self) -> &mut Slot {
        &mut self.slot
    }
}
