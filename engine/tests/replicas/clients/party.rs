//! The people at one session. Every call that they make goes into its history.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::watcher::watch;
use super::{Route, Stage};
use crate::checker::{Ask, Attempt, History, Outcome, Request, Watcher};
use crate::support::*;

pub struct Party {
    pub table: Table,
    pub route: Route,
    pub recorder: Recorder,
    watchers: Vec<JoinHandle<Watcher>>,
}

pub struct Recorder {
    stage: Arc<Stage>,
    history: Arc<Mutex<History>>,
    /// Attempts that were given up on. Their answers count all the same.
    stragglers: Mutex<Vec<JoinHandle<Outcome>>>,
}

/// A request's place in the history.
#[derive(Clone, Copy)]
pub struct Ticket(usize);

const CREATE: Ticket = Ticket(0);

impl Recorder {
    pub fn note(&self, ask: Ask) -> Ticket {
        let requests = &mut self.history.lock().requests;
        requests.push(Request { ask, attempts: Vec::new() });
        Ticket(requests.len() - 1)
    }

    pub async fn attempt(&self, Ticket(index): Ticket, route: Route) -> Outcome {
        let replica = self.stage.fleet.pick(route);
        let (history, callee) = (self.history.clone(), replica.clone());
        let mut call = Box::pin(async move {
            let (ask, began) = (history.lock().requests[index].ask.clone(), Instant::now());
            let outcome = callee.send(ask, route.by_stream).await;
            let attempt = Attempt { began, ended: Instant::now(), outcome: outcome.clone() };
            history.lock().requests[index].attempts.push(attempt);
            outcome
        });
        let outcome = replica.unless_shunned(&mut call).await;
        outcome.unwrap_or_else(|| {
            self.stage.count("calls given up on", 1);
            self.stragglers.lock().push(tokio::spawn(call));
            Outcome::Unknown
        })
    }

    /// Repeats a request on one replica after another, until it is answered or refused.
    pub async fn settle(&self, ticket: Ticket, mut route: Route) -> Outcome {
        let mut failures = 0;
        loop {
            match self.attempt(ticket, route).await {
                Outcome::Unknown => route.fail_over(&mut failures).await,
                outcome => return outcome,
            }
        }
    }
}

impl Party {
    pub async fn open(stage: &Arc<Stage>, request: pb::CreateSessionRequest, route: Route) -> Self {
        let (history, stragglers) = Default::default();
        let recorder = Recorder { stage: stage.clone(), history, stragglers };
        let request = pb::CreateSessionRequest { request_id: unique_id(), ..request };
        let outcome = recorder.settle(recorder.note(Ask::Create(request.into())), route).await;
        let Outcome::Given(reply) = outcome else { panic!("a create got {outcome:?}") };
        let (created, mut tokens) = (reply.session.clone(), reply.tokens.clone());
        let (invite_code, owner) = (tokens.pop().unwrap(), tokens.pop().unwrap());
        let table = Table { id: created.id.clone(), tokens, owner, invite_code, created };
        Self { table, route, recorder, watchers: Vec::new() }
    }

    pub async fn ask(&self, ask: Ask) -> Outcome {
        self.recorder.settle(self.recorder.note(ask), self.route).await
    }

    /// Takes the open seat, which is the last.
    pub async fn join(&mut self) -> Outcome {
        let request = pb::JoinSessionRequest { request_id: unique_id(), ..self.table.join("Bob") };
        let outcome = self.ask(Ask::Join(request)).await;
        if let Outcome::Given(reply) = &outcome {
            *self.table.tokens.last_mut().unwrap() = reply.tokens[0].clone();
        }
        outcome
    }

    pub async fn read(&self, seat: usize) -> Outcome {
        self.ask(Ask::Get(self.table.get(&self.table.tokens[seat]))).await
    }

    /// The next move of a player who has seen this session.
    pub fn note_move(&self, seen: &pb::Session, text: &str) -> Ticket {
        let seat = to_move(seen);
        let mut request = self.table.submit(seat, text);
        request.expected_version = Some(seen.version);
        if !self.recorder.stage.moves_lack_ids.load(Ordering::Relaxed) {
            request.request_id = format!("{text} after {}", seen.version);
        }
        self.recorder.note(Ask::Move { seat: seat as u32, request })
    }

    pub fn add_watcher(&mut self, after: u64, route: Route, stint: usize) {
        self.watchers.push(tokio::spawn(self.watch(after, route, stint)));
    }

    pub async fn wait_for_the_flag(&self) {
        let watcher = self.watch(0, self.route, usize::MAX).await;
        let mut history = self.recorder.history.lock();
        history.watchers.push(watcher);
        history.left_to_flag = true;
    }

    pub async fn abort(&self) {
        let request = pb::AbortSessionRequest { request_id: unique_id(), ..self.table.abort() };
        self.ask(Ask::Abort(request)).await;
    }

    /// For a session that has ended. No replica keeps those in memory, so this reads the store.
    pub async fn read_log(&mut self) {
        let log = self.watch(0, self.route.next(), usize::MAX).await.steps;
        self.recorder.history.lock().log = log.into_iter().map(|(_, step)| step).collect();
        for watcher in std::mem::take(&mut self.watchers) {
            let watcher = watcher.await.unwrap();
            self.recorder.history.lock().watchers.push(watcher);
        }
    }

    pub async fn delete(&self) {
        self.ask(Ask::Delete(self.table.delete())).await;
    }

    /// Sends the create, the last move and the last request again, to every replica.
    pub async fn repeat_old_requests(&self) {
        let tickets = {
            let requests = &self.recorder.history.lock().requests;
            let last_move = requests.iter().rposition(|it| matches!(it.ask, Ask::Move { .. }));
            [Some(CREATE), last_move.map(Ticket), Some(Ticket(requests.len() - 1))]
        };
        for replica in 0..self.recorder.stage.fleet.size() {
            for ticket in tickets.into_iter().flatten() {
                self.recorder.settle(ticket, Route { replica, ..self.route }).await;
            }
        }
    }

    pub async fn into_history(self) -> History {
        for straggler in self.recorder.stragglers.into_inner() {
            straggler.await.unwrap();
        }
        std::mem::take(&mut *self.recorder.history.lock())
    }

    pub async fn hand_in(self) {
        let stage = self.recorder.stage.clone();
        stage.judge(&self.into_history().await);
    }

    fn watch(
        &self,
        after: u64,
        route: Route,
        stint: usize,
    ) -> impl Future<Output = Watcher> + use<> {
        let request = self.table.watch(&self.table.owner, Some(after));
        watch(self.recorder.stage.clone(), request, route, stint)
    }
}

pub fn clocked(request: pb::CreateSessionRequest, per_move: Duration) -> pb::CreateSessionRequest {
    let clock = pb::ClockSettings { per_move: per_move.try_into().ok(), ..Default::default() };
    pb::CreateSessionRequest { clock: Some(clock), ..request }
}
