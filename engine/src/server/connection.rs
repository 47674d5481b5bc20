//! One client's connection, from its first byte to its orderly close.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use http::Request;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use parlor_core::error::{Limit, Reason, Result};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{sleep, timeout};
use tower::ServiceExt;

use super::Server;
use super::cork::Corked;
use crate::admission::LimitedCaller;
use crate::latch::Latch;

/// Without pings, a watcher whose machine vanished would be kept for ever.
const PING_INTERVAL: Duration = Duration::from_secs(30);
const MAX_STREAMS: u32 = 100_000;
/// An honest client may reset this many streams at once, when its calls time out together.
const MAX_RESETS_BEFORE_ACCEPT: usize = 10_000;
/// A peer that never makes a call may be no client at all, and pings would not find it out.
const FIRST_CALL_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a connection past the limit has to make a call and hear why it is refused.
const OVER_LIMIT_TIMEOUT: Duration = Duration::from_secs(5);
/// Lets a client learn that the connection is closing before its streams end and it calls again.
const STREAM_GRACE: Duration = Duration::from_secs(1);

pub struct Connection {
    pub server: Arc<Server>,
    pub end_streams: Latch,
    /// `None` if the connection is past the limit.
    without_key: Option<LimitedCaller>,
    refused: Latch,
    has_called: AtomicBool,
}

impl Connection {
    pub fn new(server: Arc<Server>, within_limit: bool) -> Arc<Self> {
        Arc::new(Self {
            without_key: within_limit.then(|| server.admission.caller_without_key()),
            server,
            end_streams: Latch::default(),
            refused: Latch::default(),
            has_called: AtomicBool::new(false),
        })
    }

    /// Refuses if the connection is past the limit, and then begins to close it.
    pub fn caller_without_key(&self) -> Result<&LimitedCaller> {
        self.without_key.as_ref().ok_or_else(|| {
            self.refused.set();
            let limit = self.server.limits.connections;
            let why = format!("{limit} connections are open");
            Reason::Overloaded.because(why).with_limit(Limit::Connections)
        })
    }

    pub async fn serve(self: Arc<Self>, io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let connection = self.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            connection.has_called.store(true, Relaxed);
            request.extensions_mut().insert(connection.clone());
            connection.server.router.clone().oneshot(request)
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
                let drain_timeout = self.server.drain_timeout;
                match timeout(STREAM_GRACE.min(drain_timeout / 2), &mut serving).await {
                    Ok(outcome) => Ok(outcome),
                    Err(_) => {
                        self.end_streams.set();
                        timeout(drain_timeout, &mut serving).await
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
            None => Some(OVER_LIMIT_TIMEOUT),
            // The jitter keeps clients that came together from coming back together.
            Some(_) => self.server.max_age.map(|age| age.mul_f64(rand::random_range(0.9..1.1))),
        };
        let unused = async {
            sleep(FIRST_CALL_TIMEOUT).await;
            if self.has_called.load(Relaxed) {
                pending().await
            }
        };
        tokio::select! {
            () = self.server.stopping.wait() => {}
            () = self.refused.wait() => {}
            () = sleep(age.unwrap_or_default()), if age.is_some() => {}
            () = unused => {}
        }
    }
}
