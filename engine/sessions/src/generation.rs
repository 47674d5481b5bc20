//! A number that only rises, and that tasks can wait for.
//!
//! tokio's `watch` channel does the same, but wakes its waiters in a random order, and so a
//! simulation would not repeat.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use tokio::sync::Notify;

#[derive(Default)]
pub(crate) struct Generation {
    number: AtomicU64,
    raised: Notify,
}

impl Generation {
    pub(crate) fn get(&self) -> u64 {
        self.number.load(SeqCst)
    }

    pub(crate) fn raise(&self) {
        self.number.fetch_add(1, SeqCst);
        self.raised.notify_waiters();
    }

    pub(crate) async fn wait_until_above(&self, known: u64) {
        // As with a channel, a caller that never has to wait still lets other tasks run.
        tokio::task::coop::consume_budget().await;
        loop {
            // This is made before the number is read, so that no rise falls between the two.
            let raised = self.raised.notified();
            if self.get() > known {
                return;
            }
            raised.await;
        }
    }
}
