//! Makes the calls of one session's players and owner, and records each in the session's history.

use std::sync::Arc;

use parking_lot::Mutex;
use parlor_proto::v1 as pb;
use tokio::task::JoinHandle;

use super::Clients;
use super::watcher::{Pace, watch};
use crate::checker::log::to_move;
use crate::checker::{Attempt, Backend, Ending, History, Operation, Outcome, Request, Watcher};

pub struct Driver {
    pub id: String,
    /// The session as of the last reply.
    pub seen: pb::Session,
    /// The hub that gets the next call.
    pub hub: usize,
    /// Whether the tenant's key acts for the seats, in place of their tokens.
    pub acts_as_seats: bool,
    clients: Arc<Clients>,
    tokens: Vec<String>,
    owner_token: String,
    invite_code: String,
    history: Mutex<History>,
    watchers: Vec<JoinHandle<Watcher>>,
}

impl Driver {
    fn new(clients: &Arc<Clients>, id: String) -> Self {
        Self {
            id,
            seen: pb::Session::default(),
            hub: clients.cluster.any_hub(),
            acts_as_seats: false,
            clients: clients.clone(),
            tokens: Vec::new(),
            owner_token: String::new(),
            invite_code: String::new(),
            history: Mutex::default(),
            watchers: Vec::new(),
        }
    }

    pub async fn open(clients: &Arc<Clients>, request: pb::CreateSessionRequest) -> Self {
        let mut driver = Self::new(clients, String::new());
        let request = pb::CreateSessionRequest { request_id: driver.request_id(), ..request };
        let outcome = driver.send(Operation::Create(request.into())).await;
        let Outcome::Answered(reply) = outcome else { panic!("a create got {outcome:?}") };
        (driver.id, driver.tokens) = (reply.session.id.clone(), reply.tokens.clone());
        driver.invite_code = driver.tokens.pop().unwrap();
        driver.owner_token = driver.tokens.pop().unwrap();
        driver
    }

    /// Sends a new request until it is answered or refused.
    pub async fn send(&mut self, operation: Operation) -> Outcome {
        let outcome = self.send_until_known(self.add(operation), self.hub).await;
        self.see(&outcome);
        outcome
    }

    /// Sends two requests to two hubs at once. Without a second request, it sends the first twice.
    pub async fn race(&mut self, first: Operation, second: Option<Operation>) {
        let first = self.add(first);
        let second = second.map_or(first, |second| self.add(second));
        let outcomes = futures_util::future::join(
            self.send_until_known(first, self.hub),
            self.send_until_known(second, self.hub + 1),
        );
        let (first, second) = outcomes.await;
        self.see(&first);
        self.see(&second);
    }

    /// Sends any one of the requests that were answered again, however old it is.
    pub async fn repeat_any_request(&self) {
        let index = self.clients.world.index_below(self.history.lock().requests.len());
        let Some(version) = self.history.lock().requests[index].answer().map(|it| it.version)
        else {
            return;
        };
        let is_old = self.seen.version > version + 1000;
        self.clients.world.count("retries after 1,000 events", is_old.into());
        self.send_until_known(index, self.clients.cluster.any_hub()).await;
    }

    /// Plays these moves of a game, each by the seat that is to move.
    pub async fn play_all(&mut self, moves: &[&str]) {
        for text in moves {
            self.send(self.play(to_move(&self.seen)[0], text)).await;
        }
    }

    pub async fn read(&mut self, seat: Option<u32>) {
        let seat_token = seat.map_or(self.owner_token.clone(), |seat| self.token(seat));
        let (session_id, rest) = (self.id.clone(), Default::default());
        let as_seat = seat.filter(|_| self.acts_as_seats);
        self.send(Operation::Get(pb::GetSessionRequest {
            session_id,
            seat_token,
            as_seat,
            ..rest
        }))
        .await;
    }

    pub async fn join(&mut self, name: &str) {
        let request = pb::JoinSessionRequest {
            session_id: self.id.clone(),
            invite_code: self.invite_code.clone(),
            name: name.into(),
            player_id: if self.acts_as_seats { name.into() } else { String::new() },
            request_id: self.request_id(),
            ..Default::default()
        };
        if let Outcome::Answered(reply) = self.send(Operation::Join(request)).await {
            self.tokens[reply.session.viewer_seat() as usize] = reply.tokens[0].clone();
        }
    }

    pub fn play(&self, seat: u32, text: &str) -> Operation {
        let request = pb::SubmitMoveRequest {
            session_id: self.id.clone(),
            seat_token: self.token(seat),
            as_seat: self.acts_as_seats.then_some(seat),
            r#move: text.into(),
            expected_version: Some(self.seen.version),
            request_id: self.request_id(),
            ..Default::default()
        };
        Operation::Move { seat, request }
    }

    pub fn offer(&self, seat: u32, kind: pb::OfferKind) -> Operation {
        let request = pb::MakeOfferRequest {
            session_id: self.id.clone(),
            seat_token: self.token(seat),
            as_seat: self.acts_as_seats.then_some(seat),
            kind: kind.into(),
            until_reply: self.acts_as_seats && kind != pb::OfferKind::Takeback,
            expected_version: Some(self.seen.version),
            request_id: self.request_id(),
            ..Default::default()
        };
        Operation::Offer { seat, request }
    }

    pub fn answer(&self, seat: u32, accept: bool) -> Operation {
        let request = pb::AnswerOfferRequest {
            session_id: self.id.clone(),
            seat_token: self.token(seat),
            as_seat: self.acts_as_seats.then_some(seat),
            offer_version: self.seen.offer.as_ref().expect("an offer is open").version,
            accept,
            request_id: self.request_id(),
            ..Default::default()
        };
        Operation::Answer { seat, request }
    }

    pub fn resign(&self, seat: u32, whole_match: bool) -> Operation {
        let request = pb::ResignRequest {
            session_id: self.id.clone(),
            seat_token: self.token(seat),
            as_seat: self.acts_as_seats.then_some(seat),
            game_number: self.seen.game_number,
            whole_match,
            request_id: self.request_id(),
            ..Default::default()
        };
        Operation::Resign { seat, request }
    }

    pub fn backend(&self) -> Backend {
        Backend { session_id: self.id.clone(), request_id: self.request_id() }
    }

    /// The player who joined last leaves again.
    pub fn leave(&self) -> Operation {
        self.backend().leave(self.tokens[self.seen.viewer_seat() as usize].clone())
    }

    /// Has these seats claim a rematch at once, on different hubs, and then aborts it.
    pub async fn rematch(&self, seats: &[u32]) {
        let claims = seats.iter().map(|&seat| {
            self.send_until_known(self.add(self.backend().rematch(seat)), self.hub + seat as usize)
        });
        let answers = futures_util::future::join_all(claims).await;
        let Some(next) = answers.iter().find_map(Outcome::session) else { return };
        let mut next = Self::new(&self.clients, next.id.clone());
        next.send(next.abort()).await;
        next.read(None).await;
        self.clients.final_state.lock().endings.insert(next.id, Ending::of(&next.seen));
        self.clients.world.count("rematches", 1);
    }

    pub fn abort(&self) -> Operation {
        let (session_id, request_id) = (self.id.clone(), self.request_id());
        Operation::Abort(pb::AbortSessionRequest { session_id, request_id, ..Default::default() })
    }

    pub fn delete(&self) -> Operation {
        let session_id = self.id.clone();
        Operation::Delete(pb::DeleteSessionRequest { session_id, ..Default::default() })
    }

    pub fn add_watcher(&mut self, after: u64, pace: Pace) {
        self.watchers.push(tokio::spawn(watch(self.clients.clone(), self.id.clone(), after, pace)));
    }

    /// Makes no call until the session has ended by itself.
    pub async fn wait_for_timeout(&mut self) {
        let watcher = watch(self.clients.clone(), self.id.clone(), self.seen.version, Pace::Quick);
        self.history.get_mut().watchers.push(watcher.await);
        self.history.get_mut().waited_for_timeout = true;
    }

    /// Reads the log of a session that has ended, and lets its watchers finish.
    pub async fn read_log(&mut self) {
        let log = watch(self.clients.clone(), self.id.clone(), 0, Pace::Quick).await.steps;
        self.history.get_mut().log = log.into_iter().map(|(_, step)| step).collect();
        for watcher in self.watchers.drain(..) {
            self.history.get_mut().watchers.push(watcher.await.unwrap());
        }
    }

    pub fn check(self) {
        self.clients.check(&self.id, &self.history.into_inner());
    }

    pub fn into_history(self) -> History {
        self.history.into_inner()
    }

    /// Adds a request to the history without sending it, and returns its index.
    fn add(&self, operation: Operation) -> usize {
        let requests = &mut self.history.lock().requests;
        requests.push(Request { operation, attempts: Vec::with_capacity(1) });
        requests.len() - 1
    }

    async fn send_until_known(&self, index: usize, mut hub: usize) -> Outcome {
        let (Clients { world, cluster, .. }, mut failures) = (&*self.clients, 0);
        loop {
            cluster.database.workload.lock().note_client_call(&self.id);
            let operation = self.history.lock().requests[index].operation.clone();
            let began = world.stamp();
            let outcome = match cluster.hub(hub) {
                Some(hub) => hub.send(operation).await,
                None => Outcome::Unknown,
            };
            world.observe_message(outcome.session());
            world.trace(|| {
                let operation = &self.history.lock().requests[index].operation;
                format!("hub {} gets {operation:?}: {outcome:?}", hub % cluster.size())
            });
            let attempt = Attempt { began, ended: world.stamp(), outcome: outcome.clone() };
            let is_new_move = {
                let request = &mut self.history.lock().requests[index];
                let was_answered = request.answer().is_some();
                request.attempts.push(attempt);
                matches!(request.operation, Operation::Move { .. }) && !was_answered
            };
            match &outcome {
                Outcome::Unknown => self.clients.fail_over(&mut hub, &mut failures).await,
                Outcome::Refused(reason) => {
                    world.observe(reason);
                    return outcome;
                }
                Outcome::Answered(reply) => {
                    world.observe(&reply.tokens);
                    world.count("moves", is_new_move.into());
                    return outcome;
                }
            }
        }
    }

    fn see(&mut self, outcome: &Outcome) {
        if let Some(session) = outcome.session().filter(|it| it.version >= self.seen.version) {
            self.seen.clone_from(session);
        }
    }

    fn token(&self, seat: u32) -> String {
        if self.acts_as_seats { String::new() } else { self.tokens[seat as usize].clone() }
    }

    fn request_id(&self) -> String {
        format!("{:016x}", self.clients.world.between(0..=u64::MAX))
    }
}
