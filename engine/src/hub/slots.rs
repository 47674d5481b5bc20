//! The sessions in memory. Whoever leases one has it alone, which puts its commands in order.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, OwnedMutexGuard};

use super::SessionId;
use super::live::Live;
use super::mailbox::{Receiver, Sender, mailbox};
use super::retry::Receipt;
use crate::referee::Frame;

pub struct Slot {
    pub live: Option<Live>,
    watchers: Vec<Sender>,
    last_used: Instant,
}

impl Slot {
    /// Every frame from now on, until the mailbox closes.
    pub fn subscribe(&mut self) -> Receiver {
        if self.watchers.len() == self.watchers.capacity() {
            self.watchers.retain(Sender::is_heard);
        }
        let (sender, receiver) = mailbox();
        self.watchers.push(sender);
        receiver
    }

    pub fn is_watched(&self) -> bool {
        self.watchers.iter().any(Sender::is_heard)
    }

    pub fn is_behind(&self, head: u64) -> bool {
        self.live.as_ref().is_some_and(|live| live.table.session.version < head)
    }

    /// Takes on a stored commit, and tells the watchers.
    pub fn advance(&mut self, frames: Vec<Frame>, receipt: Option<Receipt>) {
        let (Some(live), Some(last)) = (&mut self.live, frames.last()) else { return };
        live.receipts.keep(receipt, last.table.session.version);
        live.table = last.table.clone();
        if !self.watchers.is_empty() {
            let frames: Vec<Arc<Frame>> = frames.into_iter().map(Arc::new).collect();
            self.watchers.retain(|watcher| watcher.send(&frames));
        }
    }

    /// Sends everyone back to the log.
    pub fn forget(&mut self) {
        self.live = None;
        self.watchers.clear();
    }
}

pub struct Slots {
    table: parking_lot::Mutex<HashMap<SessionId, Arc<Mutex<Slot>>>>,
    max_unwatched: usize,
    /// The size at which there may be that many.
    crowded_at: AtomicUsize,
}

impl Slots {
    pub fn new(max_unwatched: usize) -> Self {
        Self { table: Default::default(), max_unwatched, crowded_at: max_unwatched.into() }
    }

    pub async fn lease<'a>(&'a self, id: &'a SessionId) -> Lease<'a> {
        let known = self.table.lock().get(id).cloned();
        let slot = known.unwrap_or_else(|| self.add(id));
        Lease { slots: self, id, slot: slot.lock_owned().await }
    }

    fn add(&self, id: &SessionId) -> Arc<Mutex<Slot>> {
        if self.len() >= self.crowded_at.load(Relaxed) {
            self.evict_oldest();
        }
        let empty = || Slot { live: None, watchers: Vec::new(), last_used: Instant::now() };
        self.table.lock().entry(id.clone()).or_insert_with(|| Arc::new(Mutex::new(empty()))).clone()
    }

    /// Looks at a session's slot, if it has one. Returns `None` while it is leased.
    pub fn peek<T>(&self, id: &SessionId, look: impl FnOnce(Option<&Slot>) -> T) -> Option<T> {
        match self.table.lock().get(id) {
            Some(slot) => Some(look(Some(&*slot.try_lock().ok()?))),
            None => Some(look(None)),
        }
    }

    pub fn len(&self) -> usize {
        self.table.lock().len()
    }

    pub fn evict_idle(&self, idle: Duration) {
        let now = Instant::now();
        self.evict(|last_used| now.duration_since(last_used) >= idle);
    }

    /// Leaves half of the most, so that it is long until the next time.
    fn evict_oldest(&self) {
        let mut uses = Vec::new();
        self.evict(|last_used| {
            uses.push(Reverse(last_used));
            false
        });
        let kept = self.max_unwatched / 2;
        if uses.len() > kept {
            let Reverse(too_old) = *uses.select_nth_unstable(kept).1;
            self.evict(|last_used| last_used <= too_old);
        }
    }

    /// Of the sessions that nobody watches or is using.
    fn evict(&self, mut is_too_old: impl FnMut(Instant) -> bool) {
        let (mut table, mut unwatched) = (self.table.lock(), 0);
        table.retain(|_, shared| {
            let is_wanted = Arc::strong_count(shared) > 1;
            let Ok(mut slot) = shared.try_lock() else { return true };
            slot.watchers.retain(Sender::is_heard);
            if is_wanted || !slot.watchers.is_empty() {
                return true;
            }
            let is_kept = !is_too_old(slot.last_used);
            unwatched += usize::from(is_kept);
            is_kept
        });
        // With many more watched than that, looking at them all so often would be quadratic.
        let watched = table.len() - unwatched;
        self.crowded_at.store(watched + self.max_unwatched.max(watched / 8), Relaxed);
    }

    pub async fn drop_watchers(&self) {
        let slots: Vec<_> = self.table.lock().values().cloned().collect();
        for slot in slots {
            slot.lock().await.watchers.clear();
        }
    }
}

pub struct Lease<'a> {
    slots: &'a Slots,
    id: &'a SessionId,
    slot: OwnedMutexGuard<Slot>,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if self.slot.live.as_ref().is_some_and(Live::is_worth_keeping) {
            self.slot.last_used = Instant::now();
            return;
        }
        self.slot.forget();
        let mut slots = self.slots.table.lock();
        // Besides the map and this lease, any holder is waiting, and will tidy up in turn.
        if Arc::strong_count(OwnedMutexGuard::mutex(&self.slot)) == 2 {
            slots.remove(self.id);
        }
    }
}

impl Deref for Lease<'_> {
    type Target = Slot;

    fn deref(&self) -> &Slot {
        &self.slot
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Slot {
        &mut self.slot
    }
}
