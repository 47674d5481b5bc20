//! One client's connection, from its first byte to its orderly close.

use std::convert::Infallible;
use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::Either;
use http::Request;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{sleep, timeout};
use tonic::body::Body;

use super::cork::Corked;
use super::front::Front;
use super::{call, web};
use crate::admission::Pass;
use crate::error::{Reason, Result};
use crate::latch::Latch;

/// Without pings, a watcher whose machine vanished would be kept for ever.
const PING_INTERVAL: Duration = Duration::from_secs(30);
const MAX_STREAMS: u32 = 100_000;
/// A client whose calls time out together resets this many at once in good faith.
const MAX_RESETS_BEFORE_ACCEPT: usize = 10_000;
/// A peer that never makes a call may be no client at all, and pings would not find it out.
const FIRST_CALL_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a connection past the limit has to make a call and hear why it is refused.
const SURPLUS_TIMEOUT: Duration = Duration::from_secs(5);
/// Lets a client learn that the connection is closing before its streams end and it calls again.
const STREAM_GRACE: Duration = Duration::from_secs(1);

pub struct Connection {
    pub front: Arc<Front>,
    pub end_streams: Latch,
    /// `None` if the connection is past the limit.
    without_key: Option<Pass>,
    turned_away: Latch,
    has_called: AtomicBool,
}

impl Connection {
    pub fn new(front: Arc<Front>, within_limit: bool) -> Arc<Self> {
        Arc::new(Self {
            without_key: within_limit.then(|| front.gate.pass_without_key()),
            front,
            end_streams: Latch::default(),
            turned_away: Latch::default(),
            has_called: AtomicBool::new(false),
        })
    }

    /// The pass of calls that show no key, unless every call is to be refused.
    pub fn welcome(&self) -> Result<&Pass> {
        self.without_key.as_ref().ok_or_else(|| {
            self.turned_away.set();
            let limit = self.front.limits.connections;
            Reason::Overloaded.because(format!("{limit} connections are open (max_connections)"))
        })
    }

    pub async fn serve(self: Arc<Self>, io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let connection = self.clone();
        let service = service_fn(move |request: Request<Incoming>| {
            let (connection, request) = (connection.clone(), request.map(Body::new));
            connection.has_called.store(true, Relaxed);
            let response = if web::is_plain_grpc(&request) {
                Either::Left(call::serve(connection, request))
            } else {
                Either::Right(web::serve(connection, request))
            };
            response.map(Ok::<_, Infallible>)
        });
        let mut http = Builder::new(TokioExecutor::new());
        http.http1().timer(TokioTimer::new());
        http.http2()
            .timer(TokioTimer::new())
            .auto_date_header(false)
            .keep_alive_interval(PING_INTERVAL)
            .max_concurrent_streams(MAX_STREAMS)
            .max_pending_accept_reset_streams(MAX_RESETS_BEFORE_ACCEPT)
            // Shedding a call resets its stream, and must not cost the client its connection.
            .max_local_error_reset_streams(None);
        let (io, cork) = Corked::pair(io);
        let mut serving = pin!(http.serve_connection(TokioIo::new(io), service));
        let outcome = tokio::select! {
            biased;
            outcome = poll_fn(|context| cork.drive(serving.as_mut(), context)) => Ok(outcome),
            () = self.time_to_close() => {
                serving.as_mut().graceful_shutdown();
                let mut serving = poll_fn(|context| cork.drive(serving.as_mut(), context));
                let patience = self.front.drain_timeout;
                match timeout(STREAM_GRACE.min(patience / 2), &mut serving).await {
                    Ok(outcome) => Ok(outcome),
                    Err(_) => {
                        self.end_streams.set();
                        timeout(patience, &mut serving).await
                    }
                }
            }
        };
        match outcome {
            Ok(Ok(())) => {}
            Ok(Err(error)) => tracing::debug!("a connection failed: {error}"),
            Err(_) => tracing::debug!("a connection outlasted drain_timeout, and was cut"),
        }
    }

    async fn time_to_close(&self) {
        let age = match self.without_key {
            None => Some(SURPLUS_TIMEOUT),
            // The jitter keeps clients that came together from coming back together.
            Some(_) => self.front.max_age.map(|age| age.mul_f64(rand::random_range(0.9..1.1))),
        };
        let unused = async {
            sleep(FIRST_CALL_TIMEOUT).await;
            if self.has_called.load(Relaxed) {
                pending().await
            }
        };
        tokio::select! {
            () = self.front.stopping.wait() => {}
            () = self.turned_away.wait() => {}
            () = sleep(age.unwrap_or_default()), if age.is_some() => {}
            () = unused => {}
        }
    }
}
