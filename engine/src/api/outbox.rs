//! The items that a `Play` stream has yet to send. They are encoded as they come, each into the
//! message that will carry it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use futures_util::{Stream, stream};
use parking_lot::Mutex;
use parlor_proto::v1 as pb;
use tokio::sync::Semaphore;
use tonic::Status;

use super::wire::{Content, Encoded, fields};
use crate::error::Reason;
use crate::latch::Latch;

const MAX_ITEMS: usize = 512;

/// A message takes no more items once it is this large, which keeps it within a client's limit.
const FULL_MESSAGE_BYTES: usize = 256 * 1024;

type Message = Encoded<pb::PlayResponse>;

struct Shared {
    room: Semaphore,
    queue: Mutex<Queue>,
    abandoned: Latch,
}

#[derive(Default)]
struct Queue {
    /// Each with its number of items.
    messages: VecDeque<(Message, usize)>,
    ending: Option<Result<(), Status>>,
    reader: Option<Waker>,
}

pub struct Outbox(Arc<Shared>);

struct Reader(Arc<Shared>);

pub fn outbox() -> (Outbox, impl Stream<Item = Result<Message, Status>>) {
    let (room, queue) = (Semaphore::new(MAX_ITEMS), Mutex::default());
    let shared = Arc::new(Shared { room, queue, abandoned: Latch::default() });
    let reader = Reader(shared.clone());
    (Outbox(shared), stream::poll_fn(move |context| reader.poll(context)))
}

impl Outbox {
    /// Waits for room. The item is dropped if the client has gone.
    pub async fn send(&self, item: impl Content<pb::PlayItem>) {
        let Ok(place) = self.0.room.acquire().await else { return };
        place.forget();
        self.change(|Queue { messages, .. }| {
            if messages.back().is_none_or(|(last, _)| last.bytes().len() >= FULL_MESSAGE_BYTES) {
                messages.push_back((Encoded::with_capacity(16 * 1024), 0));
            }
            if let Some((message, items)) = messages.back_mut() {
                message.add(fields::<pb::PlayResponse>(|out| out.items([item])));
                *items += 1;
            }
        });
    }

    /// Waits until the client has gone.
    pub async fn abandoned(&self) {
        self.0.abandoned.wait().await;
    }

    /// Ends the stream after the items that are here. Only the first ending counts.
    pub fn end(&self, ending: Result<(), Status>) {
        self.change(|queue| _ = queue.ending.get_or_insert(ending));
    }

    fn change(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.0.queue.lock();
        change(&mut queue);
        let reader = queue.reader.take();
        drop(queue);
        reader.into_iter().for_each(Waker::wake);
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        if self.0.queue.lock().ending.is_none() {
            self.end(Err(Reason::ShuttingDown.because("the stream was cut short").into()));
        }
    }
}

impl Reader {
    fn poll(&self, context: &mut Context<'_>) -> Poll<Option<Result<Message, Status>>> {
        let mut queue = self.0.queue.lock();
        if let Some((message, items)) = queue.messages.pop_front() {
            drop(queue);
            self.0.room.add_permits(items);
            return Poll::Ready(Some(Ok(message)));
        }
        match &mut queue.ending {
            Some(ending) => Poll::Ready(std::mem::replace(ending, Ok(())).err().map(Err)),
            None => {
                queue.reader = Some(context.waker().clone());
                Poll::Pending
            }
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.0.room.close();
        self.0.abandoned.set();
    }
}
