//! A flag that is set once, and can be waited for.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use tokio::sync::Notify;

#[derive(Default)]
pub struct Latch {
    set: AtomicBool,
    waiters: Notify,
}

impl Latch {
    pub fn set(&self) {
        self.set.store(true, SeqCst);
        self.waiters.notify_waiters();
    }

    pub fn is_set(&self) -> bool {
        self.set.load(SeqCst)
    }

    pub async fn wait(&self) {
        let notified = self.waiters.notified();
        if !self.is_set() {
            notified.await;
        }
    }
}
