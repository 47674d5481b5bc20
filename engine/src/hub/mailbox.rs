//! One watcher's frames in waiting. An empty one takes a tenth of the room of a tokio channel,
//! which counts when most watchers are idle.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use crate::referee::Frame;

/// A watcher that falls further behind is dropped, and catches up from the log.
const CAPACITY: usize = 32;

#[derive(Default)]
struct Mailbox {
    frames: VecDeque<Arc<Frame>>,
    reader: Option<Waker>,
    is_closed: bool,
}

pub struct Sender(Arc<Mutex<Mailbox>>);
pub struct Receiver(Arc<Mutex<Mailbox>>);

pub fn mailbox() -> (Sender, Receiver) {
    let shared = Arc::<Mutex<Mailbox>>::default();
    (Sender(shared.clone()), Receiver(shared))
}

impl Sender {
    pub fn is_heard(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Sends all or none, and says which.
    pub fn send(&self, frames: &[Arc<Frame>]) -> bool {
        let mut mailbox = self.0.lock();
        if !self.is_heard() || mailbox.frames.len() + frames.len() > CAPACITY {
            return false;
        }
        mailbox.frames.extend(frames.iter().cloned());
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
    pub async fn receive(&self) -> Option<Arc<Frame>> {
        poll_fn(|context| {
            let mut mailbox = self.0.lock();
            if mailbox.frames.is_empty() && !mailbox.is_closed {
                mailbox.reader = Some(context.waker().clone());
                return Poll::Pending;
            }
            Poll::Ready(mailbox.frames.pop_front())
        })
        .await
    }
}
