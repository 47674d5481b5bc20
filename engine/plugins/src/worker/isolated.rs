//! Rules that run in worker processes, and the rerunning of calls whose worker has failed.

use std::num::NonZero;
use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::Bytes;
use parlor_core::rules::{Call, Description, Hosting, Rules, RulesError};
use tokio::sync::{Mutex, Semaphore};
use tokio::time::{sleep, timeout};

use super::fatal::FatalCalls;
use super::pool::{PoolConfig, WorkerPool};
use super::process::{Failure, Started, Worker, WorkerChoice};
use super::wire::{self, Reply};
use super::{Limits, Protections, validate};
use crate::count_fault;
use crate::game_files::GameFiles;

/// The pool for the calls of all sessions.
const SHARED: PoolConfig = PoolConfig { workers: 1, batch: 256, is_background: false };
/// The pool that reruns the shared worker's calls. It has several workers, so that calls that were
/// lost because of another call's endless loop do not wait for that loop again.
const RERUNS: PoolConfig = PoolConfig { workers: 4, batch: 1, is_background: false };
/// For calls that belong to no session, of which one client can send any number at once.
const SESSIONLESS: PoolConfig = PoolConfig { workers: 2, batch: 1, is_background: false };
/// Searches get a worker for each core and this many more, so that they queue in the engine's
/// scheduler, which is fair to tenants, and not here.
const EXTRA_SEARCH_WORKERS: usize = 6;
/// A call is given up after this many of its time limits, so that a game that hangs cannot build
/// up a long queue.
const MAX_WAIT_IN_TIME_LIMITS: u32 = 8;
/// Leaves time to start workers, even if the time limit is very short.
const MIN_WAIT_LIMIT: Duration = Duration::from_secs(10);
/// How often a call is run again because its worker was evicted.
const MAX_EVICTIONS: u32 = 6;
/// Gives the calls that hold the memory time to finish. It doubles after each eviction.
const PAUSE_AFTER_EVICTION: Duration = Duration::from_millis(50);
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
pub(crate) struct Isolated {
    pools: Arc<Pools>,
    for_workbench: Option<Arc<dyn Rules>>,
}

struct Pools {
    game: Description,
    deadline: Duration,
    shared: WorkerPool,
    searches: WorkerPool,
    sessionless: WorkerPool,
    reruns: WorkerPool,
    rerun_permits: Arc<Semaphore>,
    /// Calls whose workers were evicted run one at a time, so that they do not evict each other.
    after_eviction: Mutex<()>,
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
    /// Loads the game in its first worker. That one is the workbench's, if it has any.
    pub(crate) async fn start(
        files: &GameFiles,
        limits: &Limits,
    ) -> Result<(Self, Protections), Failure> {
        let workbench = limits.for_workbench();
        let Started { worker, mut game, protections } =
            Worker::start(files, workbench.as_ref().unwrap_or(limits)).await?;
        let interpreter = files.interpreter.as_ref().map(|copy| copy.digest.clone());
        game.abilities.script = interpreter.is_some();
        game.hosting =
            Hosting { interpreter, shows_faults: limits.shows_faults, is_bundled: false };
        let mut first = Some(worker);
        let for_workbench = workbench.map(|limits| {
            Arc::new(Self::new(game.clone(), files, &limits, first.take())) as Arc<dyn Rules>
        });
        Ok((Self { for_workbench, ..Self::new(game, files, limits, first) }, protections))
    }

    fn new(game: Description, files: &GameFiles, limits: &Limits, first: Option<Worker>) -> Self {
        let pool = |config, first| WorkerPool::new(files.clone(), limits.clone(), config, first);
        let workers = available_parallelism().map_or(1, NonZero::get) + EXTRA_SEARCH_WORKERS;
        let pools = Pools {
            game,
            deadline: limits.deadline,
            shared: pool(SHARED, first),
            searches: pool(PoolConfig { workers, batch: 1, is_background: true }, None),
            sessionless: pool(SESSIONLESS, None),
            reruns: pool(RERUNS, None),
            rerun_permits: Semaphore::new(RERUNS.workers).into(),
            after_eviction: Mutex::default(),
            fatal: FatalCalls::default(),
        };
        Self { pools: Arc::new(pools), for_workbench: None }
    }

    async fn call_worker(&self, call: &Call) -> Reply {
        let pools = &self.pools;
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
        let attempts = async {
            match pool.run(request.clone(), first_time_limit, WorkerChoice::Any).await {
                Ok(reply) => reply,
                Err(failure) => pools.queue_rerun(request, kind, time_limit, failure).await,
            }
        };
        let max_wait = time_limit.saturating_mul(MAX_WAIT_IN_TIME_LIMITS).max(MIN_WAIT_LIMIT);
        let too_busy = |_| RulesError::Unavailable("too many calls wait for its workers".into());
        let reply = timeout(max_wait, attempts).await.map_err(too_busy)?;
        validate::reply(call, reply)
    }
}

#[async_trait]
impl Rules for Isolated {
    fn description(&self) -> &Description {
        &self.pools.game
    }

    async fn call(&self, call: Call) -> Reply {
        count_fault(self.description(), self.call_worker(&call).await)
    }

    fn for_workbench(&self) -> Option<Arc<dyn Rules>> {
        self.for_workbench.clone()
    }
}

impl Pools {
    /// If the caller stops waiting, a rerun that has not begun is dropped. One that has begun goes
    /// on, so that a fatal call is recorded.
    async fn queue_rerun(
        self: &Arc<Self>,
        request: Bytes,
        kind: CallKind,
        time_limit: Duration,
        failure: Failure,
    ) -> Reply {
        let rerun_permit = match kind {
            CallKind::Shared => self.rerun_permits.clone().acquire_owned().await.ok(),
            CallKind::Search | CallKind::Sessionless => None,
        };
        let pools = self.clone();
        let rerun = tokio::spawn(async move {
            let _rerun_permit = rerun_permit;
            pools.rerun(request, kind, time_limit, failure).await
        });
        rerun.await.map_err(|_| RulesError::Unavailable("the engine is stopping".into()))?
    }

    /// Runs a call again, alone in a worker, so that a second failure can be blamed on this call.
    async fn rerun(
        &self,
        request: Bytes,
        kind: CallKind,
        time_limit: Duration,
        first_failure: Failure,
    ) -> Reply {
        let pool = match kind {
            CallKind::Search => &self.searches,
            CallKind::Sessionless => &self.sessionless,
            CallKind::Shared => &self.reruns,
        };
        let (game, mut choice) = (&self.game.id, WorkerChoice::Any);
        let mut evictions = u32::from(matches!(first_failure, Failure::Evicted));
        let mut eviction_lock = None;
        loop {
            if evictions > 0 {
                if eviction_lock.is_none() {
                    eviction_lock = Some(self.after_eviction.lock().await);
                }
                sleep(PAUSE_AFTER_EVICTION * 2u32.pow(evictions - 1)).await;
            }
            // An identical call may have been found fatal while this one waited.
            self.refuse_if_fatal(&request)?;
            match pool.run(request.clone(), time_limit, choice).await {
                Ok(reply) => return reply,
                Err(Failure::Died { fresh: false, .. }) => choice = WorkerChoice::Fresh,
                Err(Failure::Evicted) if evictions < MAX_EVICTIONS => evictions += 1,
                Err(failure @ Failure::Evicted) => {
                    return Err(RulesError::Unavailable(failure.to_string()));
                }
                Err(failure @ (Failure::NoProcess(_) | Failure::Unloadable(_))) => {
                    tracing::error!(%game, "cannot restart a plugin: {failure}");
                    return Err(RulesError::Unavailable("no worker can be started".into()));
                }
                Err(failure) => {
                    tracing::warn!(%game, "a call to a plugin failed twice: {failure}");
                    if let Failure::TimedOut(_) = failure {
                        // Its further loops must not take the processor from other games.
                        pool.lower_priority();
                    }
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
