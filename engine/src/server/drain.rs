//! Reads and discards the rest of a request that was refused before it had all arrived.
//!
//! Otherwise the engine would reset the stream or the connection, and a client that is still
//! sending would report that in place of the refusal.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use bytes::Bytes;
use http::Version;
use http_body::{Body as _, Frame, SizeHint};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use tokio::io::{self, AsyncRead};
use tokio::sync::Semaphore;
use tokio::time::timeout;

const TIMEOUT: Duration = Duration::from_secs(5);
const STALL_TIMEOUT: Duration = Duration::from_millis(500);

/// A refused request holds no permit, so only this limits how many may wait.
static STREAMS: Semaphore = Semaphore::const_new(256);

/// For a connection that has sent its last reply.
pub async fn connection(socket: &mut (impl AsyncRead + Unpin)) {
    _ = timeout(TIMEOUT, io::copy(socket, &mut io::sink())).await;
}

/// For an HTTP/2 stream, before its reply is sent. gRPC clients do not need this, but some versions
/// of curl do.
pub async fn stream(mut body: Body) {
    let Ok(_place) = STREAMS.try_acquire() else { return };
    let discard =
        async { while let Ok(Some(Ok(_))) = timeout(STALL_TIMEOUT, body.frame()).await {} };
    _ = timeout(TIMEOUT, discard).await;
}

/// A request's body, shared between the call that reads it and whoever drains what it leaves.
#[derive(Clone)]
pub struct UnreadBody(Arc<Mutex<Body>>);

impl UnreadBody {
    pub fn watch(request: &mut Request) -> Option<Self> {
        (request.version() == Version::HTTP_2).then(|| {
            let shared = Self(Arc::new(Mutex::new(std::mem::take(request.body_mut()))));
            *request.body_mut() = Body::new(shared.clone());
            shared
        })
    }

    /// `None` if the call has read it all, or is still reading.
    pub fn rest(self) -> Option<Body> {
        Some(Arc::into_inner(self.0)?.into_inner()).filter(|body| !body.is_end_stream())
    }
}

impl http_body::Body for UnreadBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        Pin::new(&mut *self.0.lock()).poll_frame(context)
    }

    fn size_hint(&self) -> SizeHint {
        self.0.lock().size_hint()
    }
}
