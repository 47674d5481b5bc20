//! The sessions in memory. Whoever leases one has it alone, which puts its commands in order.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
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

#[derive(Default)]
pub struct Slots(parking_lot::Mutex<HashMap<SessionId, Arc<Mutex<Slot>>>>);

impl Slots {
    pub async fn lease<'a>(&'a self, id: &'a SessionId) -> Lease<'a> {
        let empty = || Slot { live: None, watchers: Vec::new(), last_used: Instant::now() };
        let slot = {
            let mut slots = self.0.lock();
            match slots.get(id) {
                Some(slot) => slot.clone(),
                None => slots.entry(id.clone()).or_insert(Arc::new(Mutex::new(empty()))).clone(),
            }
        };
        Lease { slots: self, id, slot: slot.lock_owned().await }
    }

    /// Looks at a session's slot, if it has one. Returns `None` while it is leased.
    pub fn peek<T>(&self, id: &SessionId, look: impl FnOnce(Option<&Slot>) -> T) -> Option<T> {
        match self.0.lock().get(id) {
            Some(slot) => Some(look(Some(&*slot.try_lock().ok()?))),
            None => Some(look(None)),
        }
    }

    pub fn len(&self) -> usize {
        self.0.lock().len()
    }

    pub fn evict_idle(&self, idle: Duration) {
        self.0.lock().retain(|_, shared| {
            let is_wanted = Arc::strong_count(shared) > 1;
            let Ok(mut slot) = shared.try_lock() else { return true };
            slot.watchers.retain(Sender::is_heard);
            is_wanted || !slot.watchers.is_empty() || slot.last_used.elapsed() < idle
        });
    }

    pub async fn drop_watchers(&self) {
        let slots: Vec<_> = self.0.lock().values().cloned().collect();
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
        let mut slots = self.slots.0.lock();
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
