//! Rules that run in workers, and what becomes of a call whose worker is lost.

use std::num::NonZero;
use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::Bytes;
use parlor_core::rules::{Call, Description, Rules, RulesError};
use tokio::sync::Semaphore;

use super::crew::{Crew, Size};
use super::fatal::FatalCalls;
use super::process::{Failure, Start, Started, Worker};
use super::wire::{self, Reply};
use super::{Enforced, Limits, vet};
use crate::counted;
use crate::shelf::Shelved;

const SHARED: Size = Size { workers: 1, batch: 256, is_background: false };
/// More than one, so that calls lost with an endless loop need not wait for it a second time.
const RERUNS: Size = Size { workers: 4, batch: 1, is_background: false };
/// For calls that belong to no session, of which one client can send any number at once.
const ASIDE: Size = Size { workers: 2, batch: 1, is_background: false };
/// A call may hold up the shared worker for the deadline divided by this. It then gets the whole
/// deadline in a worker of its own.
const SHARE_OF_DEADLINE: u32 = 8;
/// With less, a busy machine would have sound workers replaced all the time.
const MIN_SHARE: Duration = Duration::from_millis(100);

const CRASH_MEMORY: Duration = Duration::from_secs(10 * 60);
/// Shorter, since a sound call can miss its deadline on a stalled machine.
const OVERDUE_MEMORY: Duration = Duration::from_secs(60);

pub struct Isolated(Arc<Crews>);

struct Crews {
    game: Description,
    deadline: Duration,
    shared: Crew,
    searches: Crew,
    aside: Crew,
    reruns: Crew,
    rerun_places: Semaphore,
    fatal: FatalCalls,
}

#[derive(Clone, Copy)]
enum Lane {
    Shared,
    Aside,
    Search,
}

impl Lane {
    fn of(call: &Call) -> Self {
        match call {
            _ if call.is_search() => Self::Search,
            Call::Explore(_) | Call::ReadRecord { .. } | Call::WriteRecord { .. } => Self::Aside,
            _ => Self::Shared,
        }
    }
}

impl Isolated {
    /// Loads the library in its first worker.
    pub async fn start(library: &Shelved, limits: Limits) -> Result<(Self, Enforced), Failure> {
        let Started { worker, game, enforced } = Worker::start(library, limits).await?;
        let crew = |size, first| Crew::new(library.clone(), limits, size, first);
        let cores = available_parallelism().map_or(1, NonZero::get);
        let crews = Crews {
            game,
            deadline: limits.deadline,
            shared: crew(SHARED, Some(worker)),
            searches: crew(Size { workers: cores, batch: 1, is_background: true }, None),
            aside: crew(ASIDE, None),
            reruns: crew(RERUNS, None),
            rerun_places: Semaphore::new(RERUNS.workers),
            fatal: FatalCalls::default(),
        };
        Ok((Self(Arc::new(crews)), enforced))
    }

    async fn ask(&self, call: &Call) -> Reply {
        let crews = &self.0;
        let request = wire::encode(call).map_err(|error| RulesError::Fault(error.to_string()))?;
        let request = Bytes::from(request);
        crews.refuse_if_fatal(&request)?;
        let (lane, allowance) = (Lane::of(call), crews.deadline + call.budget());
        let (crew, patience) = match lane {
            Lane::Search => (&crews.searches, allowance),
            Lane::Aside => (&crews.aside, allowance),
            Lane::Shared => {
                (&crews.shared, (allowance / SHARE_OF_DEADLINE).max(MIN_SHARE).min(allowance))
            }
        };
        let reply = match crew.run(request.clone(), patience, Start::Anywhere).await {
            Ok(reply) => reply,
            // A task of its own reaches the verdict even if the caller stops waiting.
            Err(_) => tokio::spawn(crews.clone().rerun(request, lane, allowance))
                .await
                .map_err(|_| RulesError::Unavailable("the engine is stopping".into()))?,
        };
        vet::reply(call, reply)
    }
}

#[async_trait]
impl Rules for Isolated {
    fn description(&self) -> &Description {
        &self.0.game
    }

    async fn call(&self, call: Call) -> Reply {
        counted(self.description(), self.ask(&call).await)
    }
}

impl Crews {
    /// Runs a call with no other in its worker, so that a second loss can only be its own doing.
    async fn rerun(self: Arc<Self>, request: Bytes, lane: Lane, allowance: Duration) -> Reply {
        let (crew, _place) = match lane {
            Lane::Search => (&self.searches, None),
            Lane::Aside => (&self.aside, None),
            Lane::Shared => (&self.reruns, self.rerun_places.acquire().await.ok()),
        };
        let (game, mut start) = (&self.game.id, Start::Anywhere);
        loop {
            // An equal call may have been judged while this one waited.
            self.refuse_if_fatal(&request)?;
            match crew.run(request.clone(), allowance, start).await {
                Ok(reply) => return reply,
                Err(Failure::Died { fresh: false, .. }) => start = Start::Afresh,
                Err(failure @ (Failure::NoProcess(_) | Failure::Unloadable(_))) => {
                    tracing::error!(%game, "cannot restart a plugin: {failure}");
                    return Err(RulesError::Unavailable("no worker can be started".into()));
                }
                Err(failure) => {
                    tracing::warn!(%game, "a call to a plugin failed twice: {failure}");
                    let memory = match failure {
                        Failure::Overdue(_) => OVERDUE_MEMORY,
                        _ => CRASH_MEMORY,
                    };
                    self.fatal.remember(&request, failure.to_string(), Instant::now() + memory);
                    return Err(RulesError::Fault(failure.to_string()));
                }
            }
        }
    }

    fn refuse_if_fatal(&self, request: &[u8]) -> Result<(), RulesError> {
        self.fatal.cause(request, Instant::now()).map(RulesError::Fault).map_or(Ok(()), Err)
    }
}
