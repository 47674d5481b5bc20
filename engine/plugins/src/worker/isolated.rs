//! Rules that run in worker processes, and the rerunning of calls whose worker has failed.

use std::num::NonZero;
use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::Bytes;
use parlor_core::rules::{Call, Description, Rules, RulesError};
use tokio::sync::Semaphore;

use super::fatal::FatalCalls;
use super::pool::{PoolConfig, WorkerPool};
use super::process::{Failure, Started, Worker, WorkerChoice};
use super::wire::{self, Reply};
use super::{Limits, Protections, validate};
use crate::count_fault;
use crate::library_cache::CachedLibrary;

/// The pool for the calls of all sessions.
const SHARED: PoolConfig = PoolConfig { workers: 1, batch: 256, is_background: false };
/// The pool that reruns the shared worker's calls. It has several workers, so that calls that were
/// lost because of another call's endless loop do not wait for that loop again.
const RERUNS: PoolConfig = PoolConfig { workers: 4, batch: 1, is_background: false };
/// For calls that belong to no session, of which one client can send any number at once.
const SESSIONLESS: PoolConfig = PoolConfig { workers: 2, batch: 1, is_background: false };
/// A call may use the shared worker for the deadline divided by this. If it takes longer, it is run
/// again with the whole deadline in a worker of its own.
const SHARED_DEADLINE_DIVISOR: u32 = 8;
/// With a shorter limit, healthy workers would often be replaced on a busy machine.
const MIN_SHARED_TIME_LIMIT: Duration = Duration::from_millis(100);

/// How long a call that crashed a worker is refused without being run.
const REMEMBER_CRASH_FOR: Duration = Duration::from_secs(10 * 60);
/// The same for a call that timed out. It is shorter, because a stalled machine may be the cause.
const REMEMBER_TIMEOUT_FOR: Duration = Duration::from_secs(60);

/// The rules of one build, run in sandboxed workers.
pub(crate) struct Isolated(Arc<Pools>);

struct Pools {
    game: Description,
    deadline: Duration,
    shared: WorkerPool,
    searches: WorkerPool,
    sessionless: WorkerPool,
    reruns: WorkerPool,
    rerun_permits: Semaphore,
    fatal: FatalCalls,
}

/// Decides which pool runs a call.
#[derive(Clone, Copy)]
enum CallKind {
    Shared,
    Sessionless,
    Search,
}

impl CallKind {
    fn of(call: &Call) -> Self {
        match call {
            _ if call.is_search() => Self::Search,
            Call::Explore(_) | Call::ReadRecord { .. } | Call::WriteRecord { .. } => {
                Self::Sessionless
            }
            _ => Self::Shared,
        }
    }
}

impl Isolated {
    /// Loads the library in its first worker.
    pub(crate) async fn start(
        library: &CachedLibrary,
        limits: Limits,
    ) -> Result<(Self, Protections), Failure> {
        let Started { worker, game, protections } = Worker::start(library, limits).await?;
        let pool = |config, first| WorkerPool::new(library.clone(), limits, config, first);
        let cores = available_parallelism().map_or(1, NonZero::get);
        let pools = Pools {
            game,
            deadline: limits.deadline,
            shared: pool(SHARED, Some(worker)),
            searches: pool(PoolConfig { workers: cores, batch: 1, is_background: true }, None),
            sessionless: pool(SESSIONLESS, None),
            reruns: pool(RERUNS, None),
            rerun_permits: Semaphore::new(RERUNS.workers),
            fatal: FatalCalls::default(),
        };
        Ok((Self(Arc::new(pools)), protections))
    }

    async fn call_worker(&self, call: &Call) -> Reply {
        let pools = &self.0;
        let request = wire::encode(call).map_err(|error| RulesError::Fault(error.to_string()))?;
        let request = Bytes::from(request);
        pools.refuse_if_fatal(&request)?;
        let (kind, time_limit) = (CallKind::of(call), pools.deadline + call.budget());
        let (pool, first_time_limit) = match kind {
            CallKind::Search => (&pools.searches, time_limit),
            CallKind::Sessionless => (&pools.sessionless, time_limit),
            CallKind::Shared => (
                &pools.shared,
                (time_limit / SHARED_DEADLINE_DIVISOR).max(MIN_SHARED_TIME_LIMIT).min(time_limit),
            ),
        };
        let reply = match pool.run(request.clone(), first_time_limit, WorkerChoice::Any).await {
            Ok(reply) => reply,
            // The rerun is spawned, so that a fatal call is recorded even if the caller stops
            // waiting.
            Err(_) => tokio::spawn(pools.clone().rerun(request, kind, time_limit))
                .await
                .map_err(|_| RulesError::Unavailable("the engine is stopping".into()))?,
        };
        validate::reply(call, reply)
    }
}

#[async_trait]
impl Rules for Isolated {
    fn description(&self) -> &Description {
        &self.0.game
    }

    async fn call(&self, call: Call) -> Reply {
        count_fault(self.description(), self.call_worker(&call).await)
    }
}

impl Pools {
    /// Runs a call again, alone in a worker, so that a second failure can be blamed on this call.
    async fn rerun(self: Arc<Self>, request: Bytes, kind: CallKind, time_limit: Duration) -> Reply {
        let (pool, _permit) = match kind {
            CallKind::Search => (&self.searches, None),
            CallKind::Sessionless => (&self.sessionless, None),
            CallKind::Shared => (&self.reruns, self.rerun_permits.acquire().await.ok()),
        };
        let (game, mut choice) = (&self.game.id, WorkerChoice::Any);
        loop {
            // An identical call may have been found fatal while this one waited.
            self.refuse_if_fatal(&request)?;
            match pool.run(request.clone(), time_limit, choice).await {
                Ok(reply) => return reply,
                Err(Failure::Died { fresh: false, .. }) => choice = WorkerChoice::Fresh,
                Err(failure @ (Failure::NoProcess(_) | Failure::Unloadable(_))) => {
                    tracing::error!(%game, "cannot restart a plugin: {failure}");
                    return Err(RulesError::Unavailable("no worker can be started".into()));
                }
                Err(failure) => {
                    tracing::warn!(%game, "a call to a plugin failed twice: {failure}");
                    let remember_for = match failure {
                        Failure::TimedOut(_) => REMEMBER_TIMEOUT_FOR,
                        _ => REMEMBER_CRASH_FOR,
                    };
                    let until = Instant::now() + remember_for;
                    self.fatal.remember(&request, failure.to_string(), until);
                    return Err(RulesError::Fault(failure.to_string()));
                }
            }
        }
    }

    fn refuse_if_fatal(&self, request: &[u8]) -> Result<(), RulesError> {
        self.fatal.cause(request, Instant::now()).map(RulesError::Fault).map_or(Ok(()), Err)
    }
}
