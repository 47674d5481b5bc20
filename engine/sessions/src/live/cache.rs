//! The cache of sessions in memory. Each has a lock, which puts its commands in order.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parlor_core::referee::AppliedEvent;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::LiveSession;
use super::mailbox::{Receiver, Sender, mailbox};
use crate::SessionId;
use crate::access::Receipt;

/// One session's entry in the cache.
pub(crate) struct Slot {
    /// `None` until the session is loaded.
    pub live: Option<LiveSession>,
    watchers: Vec<Sender>,
    last_used: Instant,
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
    slots: parking_lot::Mutex<HashMap<SessionId, Arc<Mutex<Slot>>>>,
    max_unwatched: usize,
    /// The number of slots at which that many may be unwatched, so that it is time to evict.
    evict_at: AtomicUsize,
}

impl SessionCache {
    pub(crate) fn new(max_unwatched: usize) -> Self {
        Self { slots: Default::default(), max_unwatched, evict_at: max_unwatched.into() }
    }

    pub(crate) async fn lock<'a>(&'a self, id: &'a SessionId) -> SlotGuard<'a> {
        let known = self.slots.lock().get(id).cloned();
        let slot = known.unwrap_or_else(|| self.add(id));
        SlotGuard { cache: self, id, slot: slot.lock_owned().await }
    }

    fn add(&self, id: &SessionId) -> Arc<Mutex<Slot>> {
        if self.len() >= self.evict_at.load(Relaxed) {
            self.evict_oldest();
        }
        let empty = || Slot { live: None, watchers: Vec::new(), last_used: Instant::now() };
        self.slots.lock().entry(id.clone()).or_insert_with(|| Arc::new(Mutex::new(empty()))).clone()
    }

    /// Looks at a session's slot, if it has one. Returns `None` while it is locked.
    pub(crate) fn peek<T>(
        &self,
        id: &SessionId,
        inspect: impl FnOnce(Option<&Slot>) -> T,
    ) -> Option<T> {
        match self.slots.lock().get(id) {
            Some(slot) => Some(inspect(Some(&*slot.try_lock().ok()?))),
            None => Some(inspect(None)),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.lock().len()
    }

    pub(crate) fn evict_idle(&self, idle: Duration) {
        let now = Instant::now();
        self.evict(|last_used| now.duration_since(last_used) >= idle);
    }

    /// Keeps only half of `max_unwatched`, so that evictions are rare.
    fn evict_oldest(&self) {
        let mut last_uses = Vec::new();
        self.evict(|last_used| {
            last_uses.push(Reverse(last_used));
            false
        });
        let kept = self.max_unwatched / 2;
        if last_uses.len() > kept {
            let Reverse(too_old) = *last_uses.select_nth_unstable(kept).1;
            self.evict(|last_used| last_used <= too_old);
        }
    }

    /// Evicts only sessions that nobody is watching or using.
    fn evict(&self, mut is_too_old: impl FnMut(Instant) -> bool) {
        let (mut slots, mut unwatched) = (self.slots.lock(), 0);
        slots.retain(|_, shared| {
            let is_in_use = Arc::strong_count(shared) > 1;
            let Ok(mut slot) = shared.try_lock() else { return true };
            slot.watchers.retain(Sender::has_receiver);
            if is_in_use || !slot.watchers.is_empty() {
                return true;
            }
            let is_kept = !is_too_old(slot.last_used);
            unwatched += usize::from(is_kept);
            is_kept
        });
        // The margin grows with the watched sessions, or scanning them all would take quadratic time.
        let watched = slots.len() - unwatched;
        self.evict_at.store(watched + self.max_unwatched.max(watched / 8), Relaxed);
    }

    pub(crate) async fn drop_watchers(&self) {
        let slots: Vec<_> = self.slots.lock().values().cloned().collect();
        for slot in slots {
            slot.lock().await.watchers.clear();
        }
    }
}

/// The lock on one session.
pub(crate) struct SlotGuard<'a> {
    cache: &'a SessionCache,
    id: &'a SessionId,
    slot: OwnedMutexGuard<Slot>,
}

impl Drop for SlotGuard<'_> {
    fn drop(&mut self) {
        if self.slot.live.as_ref().is_some_and(LiveSession::should_be_cached) {
            self.slot.last_used = Instant::now();
            return;
        }
        self.slot.clear();
        let mut slots = self.cache.slots.lock();
        // Any reference besides the map and this guard is waiting for the lock, and cleans up later.
        if Arc::strong_count(OwnedMutexGuard::mutex(&self.slot)) == 2 {
            slots.remove(self.id);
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
