//! The items that a `Play` stream has yet to send. Items that are ready together share a message.

use futures_util::{Stream, stream};
use parlor_core::error::Reason;
use parlor_proto::v1::play_item::Item;
use parlor_proto::v1::{self as pb};
use prost::Message;
use tokio::sync::mpsc;
use tonic::Status;

use super::ApiError;

const MAX_ITEMS: usize = 512;

/// A message takes no more items once it is this large, which keeps it within a client's limit.
const FULL_MESSAGE_BYTES: usize = 256 * 1024;

enum Entry {
    /// An item is built only when it is sent. Until then it is a few pointers to shared data.
    Item(Box<dyn FnOnce() -> pb::PlayItem + Send>),
    End(Result<(), Status>),
}

pub struct Outbox(mpsc::Sender<Entry>);

pub fn outbox() -> (Outbox, impl Stream<Item = Result<pb::PlayResponse, Status>>) {
    let (sender, entries) = mpsc::channel(MAX_ITEMS);
    let messages = stream::try_unfold(Reader { entries, peeked: None }, |mut reader| async {
        Ok(reader.next_message().await?.map(|message| (message, reader)))
    });
    (Outbox(sender), messages)
}

impl Outbox {
    /// Waits for room. The item is dropped if the client has gone.
    pub async fn send(&self, tag: u64, item: impl FnOnce() -> Item + Send + 'static) {
        let build = Box::new(move || pb::PlayItem { tag, item: Some(item()) });
        _ = self.0.send(Entry::Item(build)).await;
    }

    /// Waits until the client has gone.
    pub async fn closed(&self) {
        self.0.closed().await;
    }

    /// Ends the stream after the items that are waiting.
    pub async fn end(self, outcome: Result<(), Status>) {
        _ = self.0.send(Entry::End(outcome)).await;
    }
}

struct Reader {
    entries: mpsc::Receiver<Entry>,
    /// An entry that was taken from the channel, but belongs after the last message.
    peeked: Option<Entry>,
}

impl Reader {
    async fn next_message(&mut self) -> Result<Option<pb::PlayResponse>, Status> {
        if self.peeked.is_none() {
            self.peeked = self.entries.recv().await;
        }
        let (mut items, mut bytes) = (Vec::with_capacity(1 + self.entries.len()), 0);
        loop {
            match self.peeked.take() {
                Some(Entry::Item(build)) if bytes < FULL_MESSAGE_BYTES => {
                    bytes += items.push_mut(build()).encoded_len();
                    self.peeked = self.entries.try_recv().ok();
                }
                next if !items.is_empty() => {
                    self.peeked = next;
                    return Ok(Some(pb::PlayResponse { items }));
                }
                Some(Entry::End(outcome)) => return outcome.map(|()| None),
                _ => {
                    return Err(
                        ApiError(Reason::ShuttingDown.because("the stream was cut short")).into()
                    );
                }
            }
        }
    }
}
