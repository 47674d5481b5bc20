//! Runs one admitted gRPC call: reads its request, runs its handler, and ends its stream early if
//! its key is revoked or its connection closes.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::Extension;
use axum::body::Body;
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::HeaderMap;
use http_body::Frame;
use parlor_core::error::{Reason, Refusal};
use tonic::Status;
use tracing::Instrument;

use super::connection::Connection;
use super::methods::Method;
use super::request::{self, SizeLimit};
use crate::admission::{LimitedCaller, Permit};
use crate::api::ApiError;

/// A request with repeated fields may take a hundred times its size once it is decoded.
const MAX_BYTES_WITH_REPEATED_FIELDS: usize = 512 * 1024;

pub async fn serve(
    Extension(connection): Extension<Arc<Connection>>,
    Extension(permit): Extension<Arc<Permit>>,
    request: Request,
    next: Next,
) -> Response {
    let method = Method::at(request.uri().path());
    let caller = request.extensions().get::<LimitedCaller>().cloned();
    let limit = size_limit(method, connection.server.limits.message_bytes);
    let response = match handle(method, limit, &permit, request, next).await {
        Ok(response) => response,
        Err(status) => return status.into_http(),
    };
    // A reply keeps its permit until it is sent. A watch would keep it for days, so watches have a
    // limit of their own instead.
    let is_watch = method.server_streaming && !method.client_streaming;
    let _permit = (!is_watch).then_some(permit);
    let cutoff = method.server_streaming.then(|| cutoff(connection, caller));
    response.map(|body| Body::new(ReplyBody { body, cutoff, _permit }))
}

fn size_limit(method: &Method, max_message_bytes: usize) -> SizeLimit {
    if method.has_repeated_fields && max_message_bytes > MAX_BYTES_WITH_REPEATED_FIELDS {
        SizeLimit::Fixed(MAX_BYTES_WITH_REPEATED_FIELDS)
    } else {
        SizeLimit::Setting(max_message_bytes)
    }
}

async fn handle(
    method: &Method,
    limit: SizeLimit,
    permit: &Arc<Permit>,
    request: Request,
    next: Next,
) -> Result<Response, Status> {
    let (head, body) = request.into_parts();
    let body = match method.client_streaming {
        true => request::limit_stream(body, limit, permit),
        false => request::read_whole(body, limit, permit).await?,
    };
    let handler = next.run(Request::from_parts(head, body));
    if method.is_read_only || method.server_streaming {
        return Ok(handler.await);
    }
    // A write must finish even if its client hangs up, so it gets a task of its own. The task keeps
    // the permit, or clients that give up and retry would queue work without bound.
    let permit = permit.clone();
    let write = async move {
        let _permit = permit;
        handler.await
    };
    let failed = |_| ApiError(Reason::EngineFault.because("the call's handler failed")).into();
    tokio::spawn(write.in_current_span()).await.map_err(failed)
}

/// Waits for a reason to end a stream early.
fn cutoff(
    connection: Arc<Connection>,
    caller: Option<LimitedCaller>,
) -> BoxFuture<'static, Refusal> {
    Box::pin(async move {
        let revoked = async {
            match &caller {
                Some(caller) => caller.wait_for_revocation().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            refusal = revoked => refusal,
            () = connection.end_streams.wait() => {
                Reason::ShuttingDown.because("this connection is closing: call again to resume")
            }
        }
    })
}

struct ReplyBody {
    body: Body,
    cutoff: Option<BoxFuture<'static, Refusal>>,
    _permit: Option<Arc<Permit>>,
}

impl http_body::Body for ReplyBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        // tonic's frames hold whole messages, so a stream may end between any two.
        let Some(Poll::Ready(refusal)) = self.cutoff.as_mut().map(|it| it.as_mut().poll(context))
        else {
            return Pin::new(&mut self.body).poll_frame(context);
        };
        (self.body, self.cutoff) = (Body::empty(), None);
        let mut trailers = HeaderMap::new();
        let written = Status::from(ApiError(refusal)).add_header(&mut trailers);
        Poll::Ready(Some(written.map(|()| Frame::trailers(trailers)).map_err(axum::Error::new)))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
