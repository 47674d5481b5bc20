//! A flag that is set once, and can be waited for.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Poll, Waker};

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
        let mut notified = pin!(self.waiters.notified());
        let mut waker: Option<Waker> = None;
        poll_fn(|context| {
            if self.is_set() {
                return Poll::Ready(());
            }
            // A connection's task polls this whenever it runs, and polling `Notify` takes a lock.
            if waker.as_ref().is_some_and(|waker| waker.will_wake(context.waker())) {
                return Poll::Pending;
            }
            waker = Some(context.waker().clone());
            notified.as_mut().poll(context)
        })
        .await;
    }
}
