//! Polls the store for sessions that are due: a clock or a phase has run out, a session has
//! expired, or a bot is late. The due times are in the store, so any engine can handle any of them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use parlor_core::error::{Reason, Refusal, Result};
use parlor_core::referee::Command;
use parlor_core::registry::{Registry, RulesId};
use parlor_core::time::Timestamp;
use parlor_store::{Store, WriteOutcome};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::SessionId;
use crate::background::catch_panic;
use crate::bots::BotQueue;
use crate::heartbeat::Heartbeat;
use crate::live::{LiveSessions, Slot};
use crate::metrics::TIMER_FAILURES;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How many timers run at once. Beyond that, each game's rules may have as many again, so that a
/// game that hangs holds up only its own.
const MAX_RUNNING: usize = 256;
/// A session that is still due after its timer waits this long, behind all that are due now.
const CATCH_UP_PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct Timers {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    live: Arc<LiveSessions>,
    heartbeat: Arc<Heartbeat>,
    bots: BotQueue,
}

/// The timers that are under way, and those that have failed and wait to be tried again.
#[derive(Default)]
struct Started {
    tasks: JoinSet<(String, Option<RulesId>, Result<()>)>,
    /// A failed session has the time until which it is skipped, so that it does not block the others.
    skipped: HashMap<String, Option<Instant>>,
    /// How many are running from the poll of all rules, and from the poll of each.
    running: HashMap<Option<RulesId>, usize>,
}

impl Started {
    fn finish(&mut self, id: String, poll: Option<RulesId>, outcome: Result<()>) {
        self.running.entry(poll).and_modify(|running| *running -= 1);
        let Err(refusal) = outcome else {
            self.skipped.remove(&id);
            return;
        };
        let delay = match refusal.reason {
            Reason::StoreUnavailable | Reason::Overloaded => Duration::from_secs(1),
            Reason::DataLoss => Duration::from_secs(600),
            _ => Duration::from_secs(5),
        };
        if !matches!(refusal.reason, Reason::SessionNotFound | Reason::DataLoss) {
            TIMER_FAILURES.inc();
            tracing::warn!(session = %id, "cannot run a timer: {refusal}");
        }
        self.skipped.insert(id, Some(Instant::now() + delay));
    }
}

impl Timers {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        games: Arc<Registry>,
        live: Arc<LiveSessions>,
        heartbeat: &Arc<Heartbeat>,
        bots: BotQueue,
    ) -> Self {
        Self { store, games, live, heartbeat: heartbeat.clone(), bots }
    }

    pub(crate) async fn run(self: &Arc<Self>) -> Infallible {
        let (mut started, mut is_failing) = (Started::default(), false);
        loop {
            started.skipped.retain(|_, until| until.is_none_or(|until| Instant::now() < until));
            let outcome = self.start_due(&mut started).await;
            if let Err(refusal) = &outcome {
                TIMER_FAILURES.inc();
                if !is_failing {
                    tracing::warn!("cannot look for timers that are due: {refusal}");
                }
            } else if is_failing {
                tracing::info!("timers run again");
            }
            is_failing = outcome.is_err();
            // The wait is bounded, so that one slow session does not delay the others' timeouts.
            let next_poll = Instant::now() + POLL_INTERVAL;
            while let Ok(Some(finished)) = timeout_at(next_poll, started.tasks.join_next()).await {
                finished
                    .into_iter()
                    .for_each(|(id, poll, outcome)| started.finish(id, poll, outcome));
            }
            if outcome != Ok(true) {
                sleep_until(next_poll).await;
            }
        }
    }

    /// Returns whether more sessions are due than could be started.
    async fn start_due(self: &Arc<Self>, started: &mut Started) -> Result<bool> {
        let all = self.games.versions();
        let mut has_more = false;
        if self.poll(started, &all, None).await? {
            for rules in all {
                has_more |= self.poll(started, std::slice::from_ref(&rules), Some(&rules)).await?;
            }
        }
        Ok(has_more)
    }

    async fn poll(
        self: &Arc<Self>,
        started: &mut Started,
        rules: &[RulesId],
        poll: Option<&RulesId>,
    ) -> Result<bool> {
        let limit = MAX_RUNNING + 1 + started.skipped.len();
        let due = self.store.due(self.store.now(), rules, limit).await?;
        let running = started.running.entry(poll.cloned()).or_default();
        for id in due {
            if started.skipped.contains_key(&id) {
                continue;
            }
            if *running == MAX_RUNNING {
                return Ok(true);
            }
            *running += 1;
            started.skipped.insert(id.clone(), None);
            let (timers, poll) = (self.clone(), poll.cloned());
            started.tasks.spawn(async move {
                let outcome = catch_panic(timers.fire(&id)).await;
                (id, poll, outcome)
            });
        }
        Ok(false)
    }

    /// Does whatever is due, and stores the next due time. Nothing may be due yet, since a move
    /// never makes the stored time later.
    async fn fire(&self, id: &str) -> Result<()> {
        let id = SessionId::parse(id)?;
        let mut slot = self.live.cache.lock(&id).await;
        self.live.load_latest(&mut slot, &id).await?.viewable()?;
        match self.live.apply_timeouts(&mut slot).await {
            Ok(Some(_)) => {}
            Ok(None) => return self.refresh(&mut slot).await,
            Err(fault) if fault.reason == Reason::PluginFault => {
                return self.abort_if_stuck(&mut slot, fault).await;
            }
            Err(refusal) => return Err(refusal),
        }
        let Some(live) = &slot.live else { return Ok(()) };
        let session = &live.table.session;
        let mut due = session.due(self.live.committer.timeouts());
        if let Some(due) = &mut due {
            // Downtime that was not given back to a running clock extends the wait.
            let (now, downtime) = self.heartbeat.now_and_downtime(session).await?;
            let extended = Timestamp(due.0.saturating_add(downtime));
            let next = self.bots.wake_if_late(session, now).map_or(extended, |it| it.min(extended));
            let next = if next <= now { now.after(CATCH_UP_PAUSE) } else { next };
            *due = session.config.store_time(next);
        }
        if self.store.postpone(live.key, session.version, due).await? == WriteOutcome::Conflict {
            self.refresh(&mut slot).await?;
        }
        Ok(())
    }

    /// A game that fails when time runs out is tried again, since a new build may mend it. Nobody can
    /// move meanwhile, so in the end the session expires as an idle one does.
    async fn abort_if_stuck(&self, slot: &mut Slot, fault: Refusal) -> Result<()> {
        let Some(live) = &slot.live else { return Err(fault) };
        let (session, timeouts) = (&live.table.session, self.live.committer.timeouts());
        let (now, _) = self.heartbeat.now_and_downtime(session).await?;
        if session.due(timeouts).is_none_or(|due| now < due.after(timeouts.to_move)) {
            return Err(fault);
        }
        let abort = Command::Abort { reason: "expired: the game's rules keep failing".into() };
        if self.live.committer.commit(slot, abort, now, None).await?.is_none() {
            self.refresh(slot).await?;
        }
        Ok(())
    }

    /// Called after a conflict. If the store has nothing newer, the next load finds out why.
    async fn refresh(&self, slot: &mut Slot) -> Result<()> {
        if !self.live.catch_up(slot).await? {
            slot.clear();
        }
        Ok(())
    }
}
