//! What all the clients of one round share: the replicas, and the books.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;

use super::{Fleet, Route};
use crate::checker::{Aftermath, Ask, Ending, History, Outcome, Violation};
use crate::support::{eventually, pb};

pub struct Stage {
    pub fleet: Arc<Fleet>,
    pub aftermath: Mutex<Aftermath>,
    pub violations: Mutex<Vec<Violation>>,
    pub figures: Mutex<BTreeMap<&'static str, u64>>,
    /// Makes the clients careless, to show that the checker notices.
    pub moves_lack_ids: AtomicBool,
    is_closing: AtomicBool,
}

impl Stage {
    pub fn new(fleet: Arc<Fleet>) -> Arc<Self> {
        Arc::new(Self {
            fleet,
            aftermath: Mutex::default(),
            violations: Mutex::default(),
            figures: Mutex::default(),
            moves_lack_ids: false.into(),
            is_closing: false.into(),
        })
    }

    pub fn count(&self, what: &'static str, more: usize) {
        *self.figures.lock().entry(what).or_default() += more as u64;
    }

    pub fn figure(&self, what: &str) -> u64 {
        self.figures.lock().get(what).copied().unwrap_or(0)
    }

    /// Fails only if play stands still, however long it takes.
    pub async fn more_moves(&self, count: u64) {
        let enough = self.figure("moves") + count;
        while self.figure("moves") < enough {
            let before = self.figure("moves").min(enough - 1);
            eventually("a move is answered", async || self.figure("moves") > before).await;
        }
    }

    /// Players end their sessions, and begin no more.
    pub fn close(&self) {
        self.is_closing.store(true, Ordering::Relaxed);
    }

    pub fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::Relaxed)
    }

    /// Checks a history, and keeps only how it ended.
    pub fn judge(&self, history: &History) {
        let violations = history.violations();
        self.violations.lock().extend(violations);
        self.aftermath.lock().endings.extend(history.ending());

        let outcomes = || history.attempts().map(|(_, attempt)| &attempt.outcome);
        let is_refused = |outcome: &&Outcome| matches!(outcome, Outcome::Refused(_));
        self.count("sessions", 1);
        self.count("sessions deleted", history.deletes().take(1).count());
        self.count("flags", history.flags().count());
        self.count("calls", outcomes().count());
        self.count("calls refused", outcomes().filter(is_refused).count());
        self.count("calls left in doubt", outcomes().filter(|it| **it == Outcome::Unknown).count());
        self.count("events watched", history.watchers.iter().map(|it| it.steps.len()).sum());
    }

    /// Reads every session once more, as its tenant.
    pub async fn reread(&self) {
        let ids: Vec<String> = self.aftermath.lock().endings.keys().cloned().collect();
        let read = |(index, session_id): (usize, String)| async move {
            let ask = Ask::Get(pb::GetSessionRequest { session_id, ..Default::default() });
            let (mut route, mut failures) = (Route::unary(index), 0);
            let outcome = loop {
                match self.fleet.pick(route).send(ask.clone(), false).await {
                    Outcome::Unknown => route.fail_over(&mut failures).await,
                    outcome => break outcome,
                }
            };
            let found = outcome.session().map(|session| (session.id.clone(), Ending::of(session)));
            self.aftermath.lock().found.extend(found);
        };
        stream::iter(ids.into_iter().enumerate().map(read)).buffer_unordered(32).count().await;
    }
}
