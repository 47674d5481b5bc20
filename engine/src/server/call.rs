//! The one layer around every call: who makes it, whether there is room, and how it ends.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use http::header::AUTHORIZATION;
use http::request::Parts;
use http::{Request, Response};
use tokio::runtime::Handle;
use tonic::Status;
use tonic::body::Body;

use super::connection::Connection;
use super::methods::Method;
use super::reply::{Cutoff, Reply, Tally};
use super::request::{RequestBody, SizeLimit};
use super::routes::Handling;
use crate::admission::{Pass, Permit};
use crate::error::Reason;
use crate::logging::CallContext;

const MAX_SWELLING_BYTES: usize = 512 * 1024;

pub async fn serve(connection: Arc<Connection>, request: Request<Body>) -> Response<Reply> {
    let mut tally = Tally::new(Method::at(request.uri().path()), request.headers());
    let answer = {
        let mut answer = pin!(answer(&connection, tally.method, request, &mut tally.permit));
        poll_fn(|context| tally.context.around(|| answer.as_mut().poll(context))).await
    };
    match answer {
        Ok((response, pass)) => {
            let cutoff = tally.method.gives_stream.then(|| cutoff(connection, pass));
            Reply::to(tally, response, cutoff)
        }
        Err(status) => Reply::to(tally, status.into_http(), None),
    }
}

async fn answer(
    connection: &Connection,
    method: &'static Method,
    request: Request<Body>,
    permit: &mut Option<Permit>,
) -> Result<(Response<Body>, Option<Pass>), Status> {
    let front = &connection.front;
    let (mut head, body) = request.into_parts();
    let pass = method.service.is_guarded().then(|| identify(connection, method, &mut head));
    let pass = pass.transpose()?;
    let place = permit.insert(match &pass {
        Some(pass) => pass.admit()?,
        None => front.gate.wave_through(),
    });
    let max_bytes = match front.limits.message_bytes {
        set if method.swells && set > MAX_SWELLING_BYTES => SizeLimit::Fixed(MAX_SWELLING_BYTES),
        set => SizeLimit::Setting(set),
    };
    let body = if method.takes_stream {
        RequestBody::stream(body, max_bytes, place)
    } else {
        RequestBody::whole(body, max_bytes, place).await?
    };
    let handling = Some(front.routes.call(method.service, Request::from_parts(head, body)));
    let must_finish = !(method.only_reads || method.gives_stream);
    Ok((Handler { handling, permit, must_finish, context: None }.await, pass))
}

fn identify(connection: &Connection, method: &Method, head: &mut Parts) -> Result<Pass, Status> {
    let without_key = connection.welcome()?;
    // Once removed, the key cannot reach a handler's log line.
    let pass = match head.headers.remove(AUTHORIZATION) {
        Some(header) => connection.front.gate.pass(header.as_bytes())?,
        None => without_key.clone(),
    };
    head.extensions.insert(pass.caller().clone());
    if method.takes_stream {
        head.extensions.insert(pass.clone());
    }
    Ok(pass)
}

fn cutoff(connection: Arc<Connection>, pass: Option<Pass>) -> Cutoff {
    Box::pin(async move {
        let revocation = async {
            match &pass {
                Some(pass) => pass.revocation().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            refusal = revocation => refusal,
            () = connection.end_streams.wait() => {
                Reason::ShuttingDown.because("this connection is closing: call again to resume")
            }
        }
    })
}

/// A write goes on when its client hangs up, so it must keep its place too. Otherwise clients
/// that give up and retry would queue work without bound behind a slow store.
struct Handler<'a> {
    handling: Option<Handling>,
    permit: &'a mut Option<Permit>,
    must_finish: bool,
    context: Option<CallContext>,
}

impl Future for Handler<'_> {
    type Output = Response<Body>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        // Taken, so that a handler that panics is not polled again.
        let Some(mut handling) = self.handling.take() else { return Poll::Pending };
        let progress = handling.as_mut().poll(context);
        if progress.is_pending() {
            (self.handling, self.context) = (Some(handling), CallContext::current());
        }
        let Ok(response) = ready!(progress);
        Poll::Ready(response)
    }
}

impl Drop for Handler<'_> {
    fn drop(&mut self) {
        if self.must_finish
            && let (Some(mut handling), Some(mut call)) = (self.handling.take(), self.context)
            && let Ok(runtime) = Handle::try_current()
        {
            let permit = self.permit.take();
            runtime.spawn(async move {
                _ = poll_fn(|context| call.around(|| handling.as_mut().poll(context))).await;
                drop(permit);
            });
        }
    }
}
