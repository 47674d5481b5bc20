//! The two transports. Both take calls and give items in the terms of `Play`.

use futures_util::stream::{self, LocalBoxStream, SelectAll};
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use parlor_proto::v1::play_call::Call;
use parlor_proto::v1::play_item::Item;
use parlor_proto::v1::{PlayCall, PlayItem, PlayRequest, PlayResponse, WatchEnded};
use tokio::sync::mpsc;
use tonic::{Status, Streaming};

use crate::failure::{Failure, Result};
use crate::remote::SessionStub;

/// Keeps a message far below the engine's limit on size.
const CALLS_PER_MESSAGE: usize = 512;

/// Whom a call is from: a table on this wire, and one of its watchers.
pub struct Tag {
    pub table: usize,
    pub watcher: usize,
}

impl From<Tag> for u64 {
    fn from(tag: Tag) -> Self {
        ((tag.table as u64) << 32) | tag.watcher as u64
    }
}

impl From<u64> for Tag {
    fn from(tag: u64) -> Self {
        Self { table: (tag >> 32) as usize, watcher: tag as u32 as usize }
    }
}

pub trait Wire {
    /// Empties `calls`, without waiting.
    fn send(&mut self, calls: &mut Vec<PlayCall>);

    /// Waits for some items. A cancelled call loses nothing.
    async fn receive(&mut self, items: &mut Vec<PlayItem>) -> Result<()>;
}

pub struct PlayStream {
    requests: mpsc::UnboundedSender<PlayRequest>,
    responses: Streaming<PlayResponse>,
}

impl PlayStream {
    pub async fn open(mut connection: SessionStub) -> Result<Self> {
        let (requests, mut queue) = mpsc::unbounded_channel();
        let outgoing = stream::poll_fn(move |context| queue.poll_recv(context));
        Ok(Self { requests, responses: connection.play(outgoing).await?.into_inner() })
    }
}

impl Wire for PlayStream {
    fn send(&mut self, calls: &mut Vec<PlayCall>) {
        while !calls.is_empty() {
            let calls = calls.drain(..calls.len().min(CALLS_PER_MESSAGE)).collect();
            // If the stream has broken, `receive` says why.
            self.requests.send(PlayRequest { calls }).ok();
        }
    }

    async fn receive(&mut self, items: &mut Vec<PlayItem>) -> Result<()> {
        let response = self.responses.message().await?;
        *items = response.ok_or_else(|| Failure::bad_reply("stream ended early"))?.items;
        Ok(())
    }
}

/// One table's calls, each on the connection of the watcher that makes it.
pub struct SingleCalls {
    connections: Vec<SessionStub>,
    under_way: SelectAll<LocalBoxStream<'static, Result<PlayItem, Status>>>,
}

impl SingleCalls {
    pub fn new(connections: Vec<SessionStub>) -> Self {
        Self { connections, under_way: SelectAll::new() }
    }
}

impl Wire for SingleCalls {
    fn send(&mut self, calls: &mut Vec<PlayCall>) {
        for PlayCall { tag, call } in calls.drain(..) {
            let mut stub = self.connections[Tag::from(tag).watcher].clone();
            let tagged = move |item| PlayItem { tag, item: Some(item) };
            self.under_way.push(match call {
                Some(Call::Create(request)) => async move { stub.create_session(request).await }
                    .map_ok(move |reply| tagged(Item::Created(reply.into_inner())))
                    .into_stream()
                    .boxed_local(),
                Some(Call::Move(request)) => async move { stub.submit_move(request).await }
                    .map_ok(move |reply| tagged(Item::Moved(reply.into_inner())))
                    .into_stream()
                    .boxed_local(),
                Some(Call::Watch(request)) => async move { stub.watch_session(request).await }
                    .map_ok(|reply| reply.into_inner().map_ok(Item::Watched))
                    .try_flatten_stream()
                    .chain(stream::iter([Ok(Item::WatchEnded(WatchEnded {}))]))
                    .map_ok(tagged)
                    .boxed_local(),
                Some(Call::Unwatch(_)) | None => continue,
            });
        }
    }

    async fn receive(&mut self, items: &mut Vec<PlayItem>) -> Result<()> {
        let Some(item) = self.under_way.next().await else { return std::future::pending().await };
        items.push(item?);
        Ok(())
    }
}
