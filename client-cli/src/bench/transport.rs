//! The two transports: one `Play` stream, or unary calls. Both use the `Play` stream's message
//! types, so the driver need not know which it has.

use futures_util::stream::{self, LocalBoxStream, SelectAll};
use futures_util::{FutureExt, Stream, StreamExt, TryFutureExt, TryStreamExt};
use parlor_proto::codec::Codec;
use parlor_proto::v1::play_call::Call;
use parlor_proto::v1::{PlayCall, PlayRequest, WatchEnded};
use prost::Message;
use tokio::sync::mpsc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::{Code, Request, Status, Streaming};
use tonic_types::StatusExt;

use super::messages::{Item, PlayItem, PlayResponse};
use crate::failure::{Failure, Result};
use crate::remote::{Connection, is_transient};

const CREATE: &str = "/parlor.v1.SessionService/CreateSession";
const MOVE: &str = "/parlor.v1.SessionService/SubmitMove";
const WATCH: &str = "/parlor.v1.SessionService/WatchSession";
const PLAY: &str = "/parlor.v1.SessionService/Play";

/// Keeps a message far below the engine's limit on size.
const CALLS_PER_MESSAGE: usize = 512;

/// Identifies who made a call: a slot on this transport, and one of its watchers.
pub struct Tag {
    pub slot: usize,
    pub watcher: usize,
}

impl From<Tag> for u64 {
    fn from(tag: Tag) -> Self {
        ((tag.slot as u64) << 32) | tag.watcher as u64
    }
}

impl From<u64> for Tag {
    fn from(tag: u64) -> Self {
        Self { slot: (tag >> 32) as usize, watcher: tag as u32 as usize }
    }
}

pub trait CallTransport {
    /// Sends all of `calls` and leaves it empty. This never blocks.
    fn send(&mut self, calls: &mut Vec<PlayCall>);

    /// Waits for one or more items. It is cancel-safe.
    async fn receive(&mut self, items: &mut Vec<PlayItem>) -> Result<()>;
}

pub struct PlayStream {
    requests: mpsc::UnboundedSender<PlayRequest>,
    responses: Streaming<PlayResponse>,
}

impl PlayStream {
    pub async fn open(connection: Connection) -> Result<Self> {
        let (requests, mut queue) = mpsc::unbounded_channel();
        let outgoing = stream::poll_fn(move |context| queue.poll_recv(context));
        Ok(Self {
            requests,
            responses: call_streaming(connection, PLAY, outgoing).await.map_err(failure)?,
        })
    }
}

impl CallTransport for PlayStream {
    fn send(&mut self, calls: &mut Vec<PlayCall>) {
        while !calls.is_empty() {
            let calls = calls.drain(..calls.len().min(CALLS_PER_MESSAGE)).collect();
            // If the stream has broken, `receive` says why.
            self.requests.send(PlayRequest { calls }).ok();
        }
    }

    async fn receive(&mut self, items: &mut Vec<PlayItem>) -> Result<()> {
        let response = self.responses.message().await.map_err(failure)?;
        *items = response.ok_or_else(|| Failure::bad_reply("stream ended early"))?.items;
        Ok(())
    }
}

/// Sends one slot's calls as separate gRPC calls, each on its watcher's connection.
pub struct UnaryCalls {
    connections: Vec<Connection>,
    in_flight: SelectAll<LocalBoxStream<'static, Result<PlayItem, Status>>>,
}

impl UnaryCalls {
    pub fn new(connections: Vec<Connection>) -> Self {
        Self { connections, in_flight: SelectAll::new() }
    }
}

impl CallTransport for UnaryCalls {
    fn send(&mut self, calls: &mut Vec<PlayCall>) {
        for PlayCall { tag, call } in calls.drain(..) {
            let connection = self.connections[Tag::from(tag).watcher].clone();
            let tagged = move |item| PlayItem { tag, item: Some(item) };
            self.in_flight.push(match call {
                Some(Call::Create(request)) => call_unary(connection, CREATE, request)
                    .map_ok(move |reply| tagged(Item::Created(reply)))
                    .into_stream()
                    .boxed_local(),
                Some(Call::Move(request)) => call_unary(connection, MOVE, request)
                    .map_ok(move |reply| tagged(Item::Moved(reply)))
                    .into_stream()
                    .boxed_local(),
                Some(Call::Watch(request)) => {
                    call_streaming(connection, WATCH, stream::iter([request]))
                        .map_ok(|steps| steps.map_ok(Item::Watched))
                        .try_flatten_stream()
                        .chain(stream::iter([Ok(Item::WatchEnded(WatchEnded {}))]))
                        .map_ok(tagged)
                        .boxed_local()
                }
                // The benchmark makes no other calls.
                _ => continue,
            });
        }
    }

    async fn receive(&mut self, items: &mut Vec<PlayItem>) -> Result<()> {
        let Some(item) = self.in_flight.next().await else { return std::future::pending().await };
        items.push(item.map_err(failure)?);
        Ok(())
    }
}

async fn call_unary<Reply: Message + Default + 'static>(
    mut connection: Connection,
    method: &'static str,
    request: impl Message + 'static,
) -> Result<Reply, Status> {
    let path = ready(&mut connection, method).await?;
    Ok(connection.unary(Request::new(request), path, Codec::default()).await?.into_inner())
}

async fn call_streaming<Reply: Message + Default + 'static>(
    mut connection: Connection,
    method: &'static str,
    requests: impl Stream<Item: Message + 'static> + Send + 'static,
) -> Result<Streaming<Reply>, Status> {
    let path = ready(&mut connection, method).await?;
    Ok(connection.streaming(Request::new(requests), path, Codec::default()).await?.into_inner())
}

async fn ready(connection: &mut Connection, method: &'static str) -> Result<PathAndQuery, Status> {
    connection.ready().await.map_err(|error| Status::from_error(error.into()))?;
    Ok(PathAndQuery::from_static(method))
}

fn failure(status: Status) -> Failure {
    if status.get_details_error_info().is_some() || !is_transient(&status) {
        return status.into();
    }
    let message = format!("the connection to the engine is lost: {}", status.message());
    Failure::new(Code::Unavailable, "UNREACHABLE", message)
}
