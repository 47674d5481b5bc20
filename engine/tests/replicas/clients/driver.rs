//! Makes the calls of one session's players and owner, and records each in the session's history.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::watcher::watch;
use super::{Route, SharedState};
use crate::checker::{Attempt, Backend, Ending, History, Operation, Outcome, Request, Watcher};
use crate::support::*;

pub struct SessionDriver {
    pub table: Table,
    pub route: Route,
    pub recorder: Recorder,
    /// Whether the tenant's key acts for the seats, in place of their tokens.
    pub acts_as_seats: bool,
    watchers: Vec<JoinHandle<Watcher>>,
}

/// Sends requests, and records every attempt and its outcome.
pub struct Recorder {
    shared: Arc<SharedState>,
    history: Arc<Mutex<History>>,
    /// Attempts that the client stopped waiting for. Their replies are still recorded and checked.
    abandoned: Mutex<Vec<JoinHandle<Outcome>>>,
}

/// A request's index in the history.
#[derive(Clone, Copy)]
pub struct RequestIndex(usize);

const CREATE: RequestIndex = RequestIndex(0);

impl Recorder {
    /// Adds a request to the history, without sending it.
    pub fn add_request(&self, operation: Operation) -> RequestIndex {
        let requests = &mut self.history.lock().requests;
        requests.push(Request { operation, attempts: Vec::new() });
        RequestIndex(requests.len() - 1)
    }

    /// Sends a request once.
    pub async fn attempt(&self, RequestIndex(index): RequestIndex, route: Route) -> Outcome {
        let replica = self.shared.balancer.pick(route);
        let (history, callee) = (self.history.clone(), replica.clone());
        let mut call = Box::pin(async move {
            let (operation, began) =
                (history.lock().requests[index].operation.clone(), Instant::now());
            let outcome = callee.send(operation, route.by_stream).await;
            let attempt = Attempt { began, ended: Instant::now(), outcome: outcome.clone() };
            history.lock().requests[index].attempts.push(attempt);
            outcome
        });
        let outcome = replica.while_healthy(&mut call).await;
        outcome.unwrap_or_else(|| {
            self.shared.count("calls given up on", 1);
            self.abandoned.lock().push(tokio::spawn(call));
            Outcome::Unknown
        })
    }

    /// Repeats a request on one replica after another, until it is answered or refused.
    pub async fn send_until_known(&self, request_index: RequestIndex, mut route: Route) -> Outcome {
        let mut failures = 0;
        loop {
            match self.attempt(request_index, route).await {
                Outcome::Unknown => route.fail_over(&mut failures).await,
                outcome => return outcome,
            }
        }
    }
}

impl SessionDriver {
    pub async fn open(
        shared: &Arc<SharedState>,
        request: pb::CreateSessionRequest,
        route: Route,
    ) -> Self {
        let (history, abandoned) = Default::default();
        let recorder = Recorder { shared: shared.clone(), history, abandoned };
        let request = pb::CreateSessionRequest { request_id: unique_id(), ..request };
        let outcome = recorder
            .send_until_known(recorder.add_request(Operation::Create(request.into())), route)
            .await;
        let Outcome::Answered(reply) = outcome else { panic!("a create got {outcome:?}") };
        let (created, mut tokens) = (reply.session.clone(), reply.tokens.clone());
        let (invite_code, owner) = (tokens.pop().unwrap(), tokens.pop().unwrap());
        let table = Table {
            id: created.id.clone(),
            tokens,
            owner,
            invite_code,
            spectator: String::new(),
            created,
        };
        Self { table, route, recorder, acts_as_seats: false, watchers: Vec::new() }
    }

    pub async fn send(&self, operation: Operation) -> Outcome {
        self.recorder.send_until_known(self.recorder.add_request(operation), self.route).await
    }

    /// Takes the first open seat.
    pub async fn join(&mut self) -> Outcome {
        self.join_as("Bob").await
    }

    pub async fn join_as(&mut self, name: &str) -> Outcome {
        let request = pb::JoinSessionRequest { request_id: unique_id(), ..self.table.join(name) };
        let outcome = self.send(Operation::Join(request)).await;
        if let Outcome::Answered(reply) = &outcome {
            self.table.tokens[reply.session.viewer_seat() as usize] = reply.tokens[0].clone();
        }
        outcome
    }

    pub async fn read(&self, seat: usize) -> Outcome {
        let (seat_token, as_seat) = self.credentials(seat);
        self.send(Operation::Get(pb::GetSessionRequest { as_seat, ..self.table.get(&seat_token) }))
            .await
    }

    fn credentials(&self, seat: usize) -> (String, Option<u32>) {
        match self.acts_as_seats {
            true => (String::new(), Some(seat as u32)),
            false => (self.table.tokens[seat].clone(), None),
        }
    }

    pub fn backend(&self) -> Backend {
        Backend { session_id: self.table.id.clone(), request_id: unique_id() }
    }

    /// Takes the first open seat, and leaves it again.
    pub async fn join_and_leave(&self) {
        let request = pb::JoinSessionRequest { request_id: unique_id(), ..self.table.join("Eve") };
        if let Outcome::Answered(reply) = self.send(Operation::Join(request)).await {
            self.send(self.backend().leave(reply.tokens[0].clone())).await;
        }
    }

    /// Has both seats claim a rematch at once, on different replicas, and then aborts it.
    pub async fn rematch(&self) {
        let Recorder { shared, .. } = &self.recorder;
        let claim = |seat, route| {
            self.recorder
                .send_until_known(self.recorder.add_request(self.backend().rematch(seat)), route)
        };
        let (first, _) = tokio::join!(claim(0, self.route), claim(1, self.route.next()));
        let Some(session) = first.session() else { return };
        let next = Table { id: session.id.clone(), ..self.table.clone() };
        let (history, abandoned) = Default::default();
        let recorder = Recorder { shared: shared.clone(), history, abandoned };
        let send =
            |operation| recorder.send_until_known(recorder.add_request(operation), self.route);
        send(Operation::Abort(next.abort())).await;
        let ending = send(Operation::Get(next.get(&next.owner))).await.session().map(Ending::of);
        shared.final_state.lock().endings.insert(next.id, ending.expect("the rematch is stored"));
        shared.count("rematches", 1);
    }

    /// Adds a move to the history without sending it, as a player who has seen `seen` would make
    /// it.
    pub fn add_move(&self, seen: &pb::Session, text: &str) -> RequestIndex {
        let seat = to_move(seen);
        let mut request = self.table.submit(seat, text);
        request.expected_version = Some(seen.version);
        (request.seat_token, request.as_seat) = self.credentials(seat);
        if !self.recorder.shared.moves_lack_ids.load(Ordering::Relaxed) {
            request.request_id = format!("{text} after {}", seen.version);
        }
        self.recorder.add_request(Operation::Move { seat: seat as u32, request })
    }

    /// Every other watcher asks for only the changes.
    pub fn add_watcher(&mut self, after: u64, route: Route, events_per_stream: usize) {
        let detail = [pb::Detail::Changes, pb::Detail::Full][self.watchers.len() % 2].into();
        let request = self.table.watch(&self.table.owner, Some(after));
        let request = pb::WatchSessionRequest { detail, ..request };
        let shared = self.recorder.shared.clone();
        self.watchers.push(tokio::spawn(watch(shared, request, route, events_per_stream)));
    }

    pub async fn wait_for_timeout(&self) {
        let watcher = self.watch_from_start(self.route).await;
        let mut history = self.recorder.history.lock();
        history.watchers.push(watcher);
        history.waited_for_timeout = true;
    }

    pub async fn abort(&self) {
        let request = pb::AbortSessionRequest { request_id: unique_id(), ..self.table.abort() };
        self.send(Operation::Abort(request)).await;
    }

    /// Reads the log of a session that has ended. No replica keeps those in memory, so it comes
    /// from the store.
    pub async fn read_log(&mut self) {
        let log = self.watch_from_start(self.route.next()).await.steps;
        self.recorder.history.lock().log = log.into_iter().map(|(_, step)| step).collect();
        for watcher in std::mem::take(&mut self.watchers) {
            let watcher = watcher.await.unwrap();
            self.recorder.history.lock().watchers.push(watcher);
        }
    }

    pub async fn delete(&self) {
        self.send(Operation::Delete(self.table.delete())).await;
    }

    /// Sends the create, the last move and the last request again, to every replica.
    pub async fn repeat_old_requests(&self) {
        let indexes = {
            let requests = &self.recorder.history.lock().requests;
            let last_move =
                requests.iter().rposition(|it| matches!(it.operation, Operation::Move { .. }));
            [Some(CREATE), last_move.map(RequestIndex), Some(RequestIndex(requests.len() - 1))]
        };
        for replica in 0..self.recorder.shared.balancer.size() {
            for request_index in indexes.into_iter().flatten() {
                self.recorder
                    .send_until_known(request_index, Route { replica, ..self.route })
                    .await;
            }
        }
    }

    pub async fn into_history(self) -> History {
        for attempt in self.recorder.abandoned.into_inner() {
            attempt.await.unwrap();
        }
        std::mem::take(&mut *self.recorder.history.lock())
    }

    pub async fn check_history(self) {
        let shared = self.recorder.shared.clone();
        shared.check(&self.into_history().await);
    }

    async fn watch_from_start(&self, route: Route) -> Watcher {
        let request = self.table.watch(&self.table.owner, Some(0));
        watch(self.recorder.shared.clone(), request, route, usize::MAX).await
    }
}

pub fn with_clock(
    request: pb::CreateSessionRequest,
    per_move: Duration,
) -> pb::CreateSessionRequest {
    let clock = pb::ClockSettings { per_move: per_move.try_into().ok(), ..Default::default() };
    pb::CreateSessionRequest { clock: Some(clock), ..request }
}
