//! Gives each call a span for its log lines, and counts the call when it ends.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use axum::body::Body;
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use tonic::{Code, Status};
use tracing::{Instrument, Span};

use super::methods::Method;
use crate::logging::{TraceId, call_span};
use crate::metrics::{MethodMetrics, code_name};

pub async fn observe(mut request: Request, next: Next) -> Response {
    let method = Method::at(request.uri().path());
    let span = call_span(method.name, trace_id(request.headers()));
    if method.client_streaming {
        let trace = TraceId(trace_id(request.headers()).map(Into::into));
        request.extensions_mut().insert(trace);
    }
    let mut call = CallMetrics::new(&method.metrics, span.clone());
    let response = next.run(request).instrument(span).await;
    method.metrics.answered(call.began.elapsed());
    if call.record_status(response.headers()) {
        return response;
    }
    response.map(|body| Body::new(ObservedBody { body, call: Some(call) }))
}

/// A W3C `traceparent` is `VERSION-TRACE-PARENT-FLAGS`. A malformed one must be ignored.
fn trace_id(headers: &HeaderMap) -> Option<&str> {
    let mut parts = headers.get("traceparent")?.to_str().ok()?.split('-');
    let [version, trace, parent, flags] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    let is_valid = [version, trace, parent, flags].map(str::len) == [2, 32, 16, 2]
        && version != "ff"
        && trace.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
        && trace.bytes().any(|digit| digit != b'0');
    is_valid.then_some(trace)
}

/// Counts and logs one call when it is dropped, so that a cancelled call is counted too.
struct CallMetrics {
    method: &'static MethodMetrics,
    span: Span,
    began: Instant,
    code: Code,
}

impl CallMetrics {
    fn new(method: &'static MethodMetrics, span: Span) -> Self {
        Self { method, span, began: Instant::now(), code: Code::Cancelled }
    }

    /// Returns whether these headers or trailers hold the call's status, and so end the call.
    fn record_status(&mut self, headers: &HeaderMap) -> bool {
        let status = headers.get(Status::GRPC_STATUS);
        status.inspect(|status| self.code = Code::from_bytes(status.as_bytes())).is_some()
    }
}

impl Drop for CallMetrics {
    fn drop(&mut self) {
        self.method.ended(self.code);
        tracing::debug!(
            parent: &self.span,
            code = %code_name(self.code),
            micros = self.began.elapsed().as_micros() as u64,
            "a call ended",
        );
    }
}

struct ObservedBody {
    body: Body,
    /// `None` once the status has been sent.
    call: Option<CallMetrics>,
}

impl http_body::Body for ObservedBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let Self { body, call: open_call } = self.get_mut();
        let Some(call) = open_call else { return Pin::new(body).poll_frame(context) };
        let frame = ready!(call.span.in_scope(|| Pin::new(body).poll_frame(context)));
        if let Some(Ok(frame)) = &frame
            && frame.trailers_ref().is_some_and(|trailers| call.record_status(trailers))
        {
            *open_call = None;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
