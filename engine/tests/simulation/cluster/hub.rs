//! One run of one engine, whose handlers are called without a socket.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use bytes::{Buf, Bytes};
use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use parlor_engine::settings::Settings;
use parlor_engine::{Admission, KeyFile, SessionsApi, StreamedReplies};
use parlor_proto::v1 as pb;
use parlor_proto::v1::session_service_server::SessionService;
use parlor_sessions::Sessions;
use prost::Message;
use tokio::sync::Notify;
use tonic::{Extensions, Request, Response, Status};

use super::connection::Connection;
use super::{Database, games};
use crate::checker::{Operation, Outcome, Ruling};

type Messages<T> = BoxStream<'static, Result<T, Status>>;

pub struct Hub {
    pub sessions: Arc<Sessions>,
    api: SessionsApi,
    /// What the server adds to a request that has the tenant's key.
    authenticated: Extensions,
    connection: Arc<Connection>,
    killed: Notify,
}

impl Hub {
    pub(super) fn start(database: &Arc<Database>, index: usize, settings: &Settings) -> Arc<Self> {
        let connection = Arc::new(Connection::new(database.clone(), index));
        let (config, seed) = (settings.sessions.clone(), database.world.between(0..=u64::MAX));
        let sessions =
            Arc::new(Sessions::simulated(config, connection.clone(), games::registry(), seed));
        let api = SessionsApi::new(sessions.clone(), settings.limits.clone());

        let (mut keys, mut authenticated) = (KeyFile::default(), Extensions::new());
        let (key, _) = keys.create("club").unwrap();
        let admission = Admission::new(settings.listen, None, &settings.limits, Some(keys));
        let caller = admission.unwrap().authenticate(format!("Bearer {key}").as_bytes());
        authenticated.insert(caller.unwrap());

        let hub =
            Arc::new(Self { sessions, api, authenticated, connection, killed: Notify::new() });
        let running = hub.clone();
        tokio::spawn(async move { running.while_alive(running.sessions.run()).await });
        hub
    }

    /// Drops the hub's background work, calls and streams wherever they are.
    pub(super) fn kill(&self) -> Weak<Connection> {
        self.connection.is_closed.store(true, Relaxed);
        self.killed.notify_waiters();
        Arc::downgrade(&self.connection)
    }

    /// Returns `None` if the hub is killed first.
    pub async fn while_alive<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        if self.connection.is_closed.load(Relaxed) {
            return None;
        }
        tokio::select! {
            biased;
            () = self.killed.notified() => None,
            done = work => Some(done),
        }
    }

    pub async fn send(&self, operation: Operation) -> Outcome {
        let outcome = self.while_alive(self.call(operation)).await;
        outcome.map_or(Outcome::Unknown, |outcome| outcome.unwrap_or_else(Outcome::failed))
    }

    async fn call(&self, operation: Operation) -> Result<Outcome, Status> {
        macro_rules! call {
            ($method:ident($message:expr)) => {
                self.api.$method(self.request($message)).await?.into_inner()
            };
        }
        let session = match operation {
            Operation::Create(it) => return Ok(Outcome::created(call!(create_session(*it)))),
            Operation::Join(request) => {
                let reply = call!(join_session(request));
                return Ok(Outcome::answered(reply.session, vec![reply.seat_token]));
            }
            Operation::Move { request, .. } => call!(submit_move(request)).session,
            Operation::Offer { request, .. } => call!(make_offer(request)).session,
            Operation::Answer { request, .. } => call!(answer_offer(request)).session,
            Operation::Resign { request, .. } => call!(resign(request)).session,
            Operation::Get(request) => call!(get_session(request)).session,
            Operation::Abort(request) => call!(abort_session(request)).session,
            Operation::Leave(request) => call!(leave_session(request)).session,
            Operation::Rule(Ruling::Adjudicate(request)) => {
                call!(adjudicate_session(request)).session
            }
            Operation::Rule(Ruling::AdjustClock(request)) => call!(adjust_clock(request)).session,
            Operation::Rule(Ruling::Pause(request)) => call!(pause_session(request)).session,
            Operation::Rule(Ruling::Resume(request)) => call!(resume_session(request)).session,
            Operation::Rule(Ruling::Replace(request)) => {
                let reply = call!(replace_seat(request));
                return Ok(Outcome::answered(reply.session, vec![reply.seat_token]));
            }
            Operation::Rematch(request) => {
                let reply = call!(rematch(request));
                return Ok(Outcome::answered(reply.session, vec![reply.seat_token]));
            }
            Operation::Delete(request) => call!(delete_session(request)).session,
        };
        Ok(Outcome::answered(session, Vec::new()))
    }

    pub async fn find(
        &self,
        request: pb::FindSessionRequest,
    ) -> Result<pb::FindSessionResponse, Status> {
        self.api.find_session(self.request(request)).await.map(Response::into_inner)
    }

    pub async fn erase(&self, request: pb::ErasePlayerRequest) -> Result<(), Status> {
        self.api.erase_player(self.request(request)).await.map(drop)
    }

    pub async fn watch(
        &self,
        request: pb::WatchSessionRequest,
    ) -> Result<Messages<pb::WatchSessionResponse>, Status> {
        self.api.watch_session(self.request(request)).await.map(messages)
    }

    pub async fn follow_feed(
        &self,
        request: pb::WatchSessionsRequest,
    ) -> Result<Messages<pb::WatchSessionsResponse>, Status> {
        self.api.watch_sessions(self.request(request)).await.map(messages)
    }

    fn request<T>(&self, message: T) -> Request<T> {
        Request::from_parts(Default::default(), self.authenticated.clone(), message)
    }
}

/// A handler leaves a stream's messages for the server, in encoded batches.
fn messages<T: Message + Default + 'static>(mut response: Response<impl Sized>) -> Messages<T> {
    let decode = |mut batch: Bytes| {
        std::iter::from_fn(move || {
            let (_is_compressed, length) = (batch.try_get_u8().ok()?, batch.get_u32());
            Some(Ok(T::decode(batch.split_to(length as usize)).unwrap()))
        })
    };
    let batches = response.extensions_mut().remove().and_then(StreamedReplies::take).unwrap();
    batches.map_ok(move |batch| stream::iter(decode(batch.bytes))).try_flatten().boxed()
}
