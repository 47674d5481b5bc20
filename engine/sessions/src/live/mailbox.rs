//! The queue of events for one watcher. An empty one takes a tenth of the memory of a tokio
//! channel, which matters because most watchers are idle.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Waker};

use parking_lot::Mutex;
use parlor_core::referee::AppliedEvent;

/// A watcher that falls further behind is dropped, and catches up from the log.
const CAPACITY: usize = 32;

#[derive(Default)]
struct Mailbox {
    events: VecDeque<Arc<AppliedEvent>>,
    reader: Option<Waker>,
    is_closed: bool,
}

pub(crate) struct Sender(Arc<Mutex<Mailbox>>);
pub(crate) struct Receiver(Arc<Mutex<Mailbox>>);

pub(crate) fn mailbox() -> (Sender, Receiver) {
    let shared = Arc::<Mutex<Mailbox>>::default();
    (Sender(shared.clone()), Receiver(shared))
}

impl Sender {
    pub(crate) fn has_receiver(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Sends all of the events or none. Returns whether it sent them.
    pub(crate) fn send(&self, events: &[Arc<AppliedEvent>]) -> bool {
        let mut mailbox = self.0.lock();
        if !self.has_receiver() || mailbox.events.len() + events.len() > CAPACITY {
            // The watcher will find these in the log too, so they need not be kept for it.
            mailbox.events = VecDeque::new();
            return false;
        }
        mailbox.events.extend(events.iter().cloned());
        let reader = mailbox.reader.take();
        drop(mailbox);
        reader.into_iter().for_each(Waker::wake);
        true
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        let mut mailbox = self.0.lock();
        mailbox.is_closed = true;
        let reader = mailbox.reader.take();
        drop(mailbox);
        reader.into_iter().for_each(Waker::wake);
    }
}

impl Receiver {
    /// `None` once the sender is gone and all that it sent is taken.
    pub(crate) async fn receive(&self) -> Option<Arc<AppliedEvent>> {
        poll_fn(|context| {
            let mut mailbox = self.0.lock();
            if mailbox.events.is_empty() && !mailbox.is_closed {
                mailbox.reader = Some(context.waker().clone());
                return Poll::Pending;
            }
            Poll::Ready(mailbox.events.pop_front())
        })
        .await
    }
}
