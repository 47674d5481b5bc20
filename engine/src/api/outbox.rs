//! The items that a `Play` stream has yet to send. Each is built only when it is sent, and until
//! then is a few pointers to shared data.

use std::sync::Arc;

use futures_util::{Stream, stream};
use parlor_core::budget::{Account, Reservation};
use parlor_proto::v1::play_item::Item;
use parlor_proto::v1::{self as pb};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tonic::Status;

use super::replies::{Batch, Framing, batches};
use super::status::handler_failed;

/// With this many calls unanswered, the stream is not read further.
const MAX_CALLS: usize = 1024;
/// A stream may have this many unanswered calls outside the budget for unsent replies.
const FREE_CALLS: usize = 16;
/// What an answer that waits is taken to cost.
const ANSWER_BYTES: usize = 512;
const MAX_LIVE_EVENTS: usize = 256;
/// An event from the log shares little with other watchers, so only a few of those may wait.
const MAX_REPLAYED_EVENTS: usize = 8;

type Build = Box<dyn Fn() -> pb::PlayItem + Send>;

enum Entry {
    Item(Build, Room),
    End(Result<(), Status>),
}

/// One item's place in the outbox.
pub struct Room {
    _place: OwnedSemaphorePermit,
    _bytes: Option<Reservation>,
}

pub struct Outbox {
    entries: mpsc::UnboundedSender<Entry>,
    budget: Account,
    free_calls: Arc<Semaphore>,
    counted_calls: Arc<Semaphore>,
    live_events: Arc<Semaphore>,
    replayed_events: Arc<Semaphore>,
}

pub fn outbox(budget: Account) -> (Outbox, impl Stream<Item = Result<Batch, Status>>) {
    let (entries, mut receiver) = mpsc::unbounded_channel();
    let items = stream::poll_fn(move |context| {
        receiver.poll_recv(context).map(|entry| match entry {
            Some(Entry::Item(build, _room)) => Some(Ok(build)),
            Some(Entry::End(outcome)) => outcome.err().map(Err),
            // Only a panic ends the stream's task without a last entry.
            None => Some(Err(handler_failed())),
        })
    });
    let places = |count| Arc::new(Semaphore::new(count));
    let outbox = Outbox {
        entries,
        budget,
        free_calls: places(FREE_CALLS),
        counted_calls: places(MAX_CALLS - FREE_CALLS),
        live_events: places(MAX_LIVE_EVENTS),
        replayed_events: places(MAX_REPLAYED_EVENTS),
    };
    (outbox, batches(items, Framing::Merged))
}

impl Outbox {
    pub async fn room_for_answer(&self) -> Room {
        match self.free_calls.available_permits() {
            0 if let Some(room) = self.counted_room_for_answer() => room,
            _ => wait_for(&self.free_calls).await,
        }
    }

    fn counted_room_for_answer(&self) -> Option<Room> {
        let _place = self.counted_calls.clone().try_acquire_owned().ok()?;
        Some(Room { _place, _bytes: Some(self.budget.try_reserve(ANSWER_BYTES)?) })
    }

    pub async fn room_for_live_event(&self) -> Room {
        wait_for(&self.live_events).await
    }

    pub fn has_room_for_live_event(&self) -> bool {
        self.live_events.available_permits() > 0
    }

    pub async fn room_for_replayed_event(&self) -> Room {
        wait_for(&self.replayed_events).await
    }

    /// The item is dropped if the client has gone.
    pub fn send(&self, room: Room, tag: u64, item: impl Fn() -> Item + Send + 'static) {
        let build = move || pb::PlayItem { tag, item: Some(item()) };
        _ = self.entries.send(Entry::Item(Box::new(build), room));
    }

    /// Waits until the client has gone.
    pub async fn closed(&self) {
        self.entries.closed().await;
    }

    /// Ends the stream after the items that are waiting.
    pub fn end(self, outcome: Result<(), Status>) {
        _ = self.entries.send(Entry::End(outcome));
    }
}

async fn wait_for(places: &Arc<Semaphore>) -> Room {
    let place = match places.clone().try_acquire_owned() {
        Ok(place) => Ok(place),
        // Boxed, or every idle watch's future would have room for this.
        Err(_) => Box::pin(places.clone().acquire_owned()).await,
    };
    Room { _place: place.expect("nothing closes the semaphore"), _bytes: None }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::StreamExt;
    use parlor_core::budget::Budget;
    use tonic_types::StatusExt;

    use super::*;

    #[tokio::test]
    async fn a_stream_whose_task_panicked_ends_as_an_engine_fault() {
        let (outbox, batches) = outbox(Budget::new(0, false).account(()));
        drop(outbox);
        let status = pin!(batches).next().await.unwrap().err().unwrap();
        assert_eq!(status.get_details_error_info().unwrap().reason, "ENGINE_FAULT");
    }
}
