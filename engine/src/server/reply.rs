//! Follows a call to its end, which is when it is counted and gives up its place.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{HeaderMap, Response};
use http_body::Frame;
use tonic::body::Body;
use tonic::{Code, Status};

use super::methods::Method;
use crate::admission::Permit;
use crate::error::Refusal;
use crate::logging::CallContext;
use crate::metrics::code_name;

/// Counts and logs one call when it is dropped, however that comes about.
pub struct Tally {
    pub method: &'static Method,
    pub context: CallContext,
    pub permit: Option<Permit>,
    began: Instant,
    code: Code,
}

impl Tally {
    pub fn new(method: &'static Method, headers: &HeaderMap) -> Self {
        let traceparent = headers.get("traceparent").map(|header| header.as_bytes());
        let context = CallContext::new(method.name, traceparent);
        Self { method, context, permit: None, began: Instant::now(), code: Code::Cancelled }
    }

    /// Whether the headers or trailers end the call.
    fn note_status(&mut self, headers: &HeaderMap) -> bool {
        let status = headers.get(Status::GRPC_STATUS);
        status.inspect(|status| self.code = Code::from_bytes(status.as_bytes())).is_some()
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        self.method.metrics.ended(self.code);
        if tracing::enabled!(tracing::Level::DEBUG) {
            let (code, micros) = (code_name(self.code), self.began.elapsed().as_micros() as u64);
            self.context.around(|| tracing::debug!(code, micros, "a call ended"));
        }
    }
}

/// Ends a stream early, with this refusal.
pub type Cutoff = BoxFuture<'static, Refusal>;

#[derive(Default)]
pub struct Reply {
    body: Body,
    /// `None` once the status has been given.
    tally: Option<Tally>,
    cutoff: Option<Cutoff>,
}

impl Reply {
    pub fn to(
        mut tally: Tally,
        response: Response<Body>,
        cutoff: Option<Cutoff>,
    ) -> Response<Self> {
        tally.method.metrics.answered(tally.began.elapsed());
        if tally.note_status(response.headers()) {
            return response.map(Self::from);
        }
        // An answer keeps its place until it is sent. A watch would keep it for days, and
        // is counted among the watchers instead.
        if tally.method.gives_stream && !tally.method.takes_stream {
            tally.permit = None;
        }
        response.map(|body| Self { body, tally: Some(tally), cutoff })
    }
}

impl From<Body> for Reply {
    fn from(body: Body) -> Self {
        Self { body, tally: None, cutoff: None }
    }
}

impl http_body::Body for Reply {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Self { body, tally: open, cutoff } = self.get_mut();
        let Some(tally) = open else { return Pin::new(body).poll_frame(context) };
        let frame = ready!(tally.context.around(|| {
            // tonic's frames hold whole messages, so a stream may end between any two.
            let Some(Poll::Ready(refusal)) = cutoff.as_mut().map(|cut| cut.as_mut().poll(context))
            else {
                return Pin::new(&mut *body).poll_frame(context);
            };
            (*body, *cutoff) = (Body::empty(), None);
            let mut trailers = HeaderMap::new();
            let written = Status::from(refusal).add_header(&mut trailers);
            Poll::Ready(Some(written.map(|()| Frame::trailers(trailers))))
        }));
        if let Some(Ok(frame)) = &frame
            && frame.trailers_ref().is_some_and(|trailers| tally.note_status(trailers))
        {
            *open = None;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
