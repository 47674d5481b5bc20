//! Encodes the replies of a stream, in batches.
//!
//! tonic's encoder keeps its largest buffer for as long as a stream is open, and cannot encode a
//! message twice. So a handler gives tonic an empty stream, and the server sends these batches.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::{Poll, ready};

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, Empty, Stream, StreamExt};
use parking_lot::Mutex;
use parlor_core::error::Refusal;
use prost::Message;
use tonic::{Response, Status};

use super::status::{ApiError, handler_failed};

/// Each message follows a flag and four bytes of length.
pub const PREFIX_BYTES: usize = 5;
/// A batch takes no more messages once it is this large.
const FULL_BATCH_BYTES: usize = 2 * 1024;
const FULL_MERGED_BYTES: usize = 16 * 1024;

pub type Batches = BoxStream<'static, Result<Batch, Status>>;
pub type Rebuild = Box<dyn Fn() -> Bytes + Send>;
pub type NoReplies<T> = Empty<Result<T, Status>>;

/// Whole messages, each with its prefix.
pub struct Batch {
    pub bytes: Bytes,
    /// Makes the same bytes again, from much less memory than they take.
    pub rebuild: Option<Rebuild>,
}

/// What a handler leaves for the server in its response's extensions.
#[derive(Clone)]
pub struct StreamedReplies(Arc<Mutex<Option<Batches>>>);

impl StreamedReplies {
    pub fn take(self) -> Option<Batches> {
        self.0.lock().take()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    Separate,
    /// The messages of a batch become the entries of one message, whose only field has the number 1.
    Merged,
}

pub fn prefix(length: usize) -> [u8; PREFIX_BYTES] {
    let [a, b, c, d] = (length as u32).to_be_bytes();
    [0, a, b, c, d]
}

pub fn respond<T>(
    batches: impl Stream<Item = Result<Batch, Status>> + Send + 'static,
) -> Response<NoReplies<T>> {
    let batches = AssertUnwindSafe(batches).catch_unwind();
    let batches = batches.map(|batch| batch.unwrap_or_else(|_| Err(handler_failed())));
    let mut response = Response::new(stream::empty());
    response.extensions_mut().insert(StreamedReplies(Arc::new(Mutex::new(Some(batches.boxed())))));
    response
}

/// Sends each message as a batch of its own, which cannot be built again.
pub fn respond_singly<T: Message>(
    messages: impl Stream<Item = Result<T, Refusal>> + Send + 'static,
) -> Response<NoReplies<T>> {
    respond(messages.map(|message| Ok(only_copy([message.map_err(ApiError)?], 0))))
}

/// Messages that cannot be built again.
pub fn only_copy(messages: impl IntoIterator<Item = impl Message>, size_hint: usize) -> Batch {
    let mut bytes = Vec::with_capacity(size_hint);
    messages.into_iter().for_each(|message| append(&message, Framing::Separate, &mut bytes));
    Batch { bytes: bytes.into(), rebuild: None }
}

/// Batches the messages that are ready together. Each comes as a function that builds it, and must
/// build the same message every time.
pub fn batches<M: Message, F: Fn() -> M + Send + 'static>(
    builders: impl Stream<Item = Result<F, Status>> + Send + 'static,
    framing: Framing,
) -> impl Stream<Item = Result<Batch, Status>> + Send + 'static {
    let (mut builders, mut failure) = (Box::pin(builders.fuse()), None);
    let full = if framing == Framing::Merged { FULL_MERGED_BYTES } else { FULL_BATCH_BYTES };
    stream::poll_fn(move |context| {
        if let Some(status) = failure.take() {
            return Poll::Ready(Some(Err(status)));
        }
        let mut built = match ready!(builders.poll_next_unpin(context)) {
            Some(Ok(first)) => vec![first],
            Some(Err(status)) => return Poll::Ready(Some(Err(status))),
            None => return Poll::Ready(None),
        };
        let mut bytes = Vec::new();
        append(&built[0](), framing, &mut bytes);
        while bytes.len() < full && failure.is_none() {
            match builders.poll_next_unpin(context) {
                Poll::Ready(Some(Ok(next))) => append(&built.push_mut(next)(), framing, &mut bytes),
                Poll::Ready(Some(Err(status))) => failure = Some(status),
                Poll::Ready(None) | Poll::Pending => break,
            }
        }
        let length = bytes.len();
        let rebuild = move || {
            let mut bytes = Vec::with_capacity(length);
            built.iter().for_each(|build| append(&build(), framing, &mut bytes));
            bytes.into()
        };
        Poll::Ready(Some(Ok(Batch { bytes: bytes.into(), rebuild: Some(Box::new(rebuild)) })))
    })
}

fn append(message: &impl Message, framing: Framing, bytes: &mut Vec<u8>) {
    match framing {
        Framing::Separate => {
            let length = message.encoded_len();
            bytes.reserve(PREFIX_BYTES + length);
            bytes.extend(prefix(length));
            message.encode_raw(bytes);
        }
        Framing::Merged => {
            bytes.resize(bytes.len().max(PREFIX_BYTES), 0);
            prost::encoding::message::encode(1, message, bytes);
            let merged = prefix(bytes.len() - PREFIX_BYTES);
            bytes[..PREFIX_BYTES].copy_from_slice(&merged);
        }
    }
}
