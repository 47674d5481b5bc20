//! The state that all clients of one round share: the load balancer, the results and the counters.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;

use super::{LoadBalancer, Route};
use crate::checker::{Ending, FinalState, History, Operation, Outcome, Violation};
use crate::support::{eventually, pb};

pub struct SharedState {
    pub balancer: Arc<LoadBalancer>,
    pub final_state: Mutex<FinalState>,
    pub violations: Mutex<Vec<Violation>>,
    pub counters: Mutex<BTreeMap<&'static str, u64>>,
    /// Makes the clients omit request ids from moves, to show that the checker notices.
    pub moves_lack_ids: AtomicBool,
    is_closing: AtomicBool,
}

impl SharedState {
    pub fn new(balancer: Arc<LoadBalancer>) -> Arc<Self> {
        Arc::new(Self {
            balancer,
            final_state: Mutex::default(),
            violations: Mutex::default(),
            counters: Mutex::default(),
            moves_lack_ids: false.into(),
            is_closing: false.into(),
        })
    }

    pub fn count(&self, what: &'static str, more: usize) {
        *self.counters.lock().entry(what).or_default() += more as u64;
    }

    pub fn counter(&self, what: &str) -> u64 {
        self.counters.lock().get(what).copied().unwrap_or(0)
    }

    /// Waits until this many more moves have been answered. It times out only if play stops
    /// altogether.
    pub async fn wait_for_moves(&self, count: u64) {
        let enough = self.counter("moves") + count;
        while self.counter("moves") < enough {
            let before = self.counter("moves").min(enough - 1);
            eventually("a move is answered", async || self.counter("moves") > before).await;
        }
    }

    /// Tells the players to end their sessions and to start no more.
    pub fn close(&self) {
        self.is_closing.store(true, Ordering::Relaxed);
    }

    pub fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::Relaxed)
    }

    /// Checks a history, and keeps only how it ended.
    pub fn check(&self, history: &History) {
        let violations = history.violations();
        self.violations.lock().extend(violations);
        self.final_state.lock().endings.extend(history.ending());

        let outcomes = || history.attempts().map(|(_, attempt)| &attempt.outcome);
        let is_refused = |outcome: &&Outcome| matches!(outcome, Outcome::Refused(_));
        self.count("sessions", 1);
        self.count("sessions deleted", history.deletes().take(1).count());
        self.count("flags", history.timeouts().count());
        self.count("calls", outcomes().count());
        self.count("calls refused", outcomes().filter(is_refused).count());
        self.count("calls left in doubt", outcomes().filter(|it| **it == Outcome::Unknown).count());
        self.count("events watched", history.watchers.iter().map(|it| it.steps.len()).sum());
    }

    /// Reads every session once more, as its tenant.
    pub async fn reread(&self) {
        let ids: Vec<String> = self.final_state.lock().endings.keys().cloned().collect();
        let read = |(index, session_id): (usize, String)| async move {
            let operation =
                Operation::Get(pb::GetSessionRequest { session_id, ..Default::default() });
            let (mut route, mut failures) = (Route::unary(index), 0);
            let outcome = loop {
                match self.balancer.pick(route).send(operation.clone(), false).await {
                    Outcome::Unknown => route.fail_over(&mut failures).await,
                    outcome => break outcome,
                }
            };
            let found = outcome.session().map(|session| (session.id.clone(), Ending::of(session)));
            self.final_state.lock().found.extend(found);
        };
        stream::iter(ids.into_iter().enumerate().map(read)).buffer_unordered(32).count().await;
    }
}
