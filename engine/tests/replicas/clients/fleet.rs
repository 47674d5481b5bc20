//! The replicas as clients see them through a load balancer.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::watch;
use tonic::{Code, Status};

use super::play_stream::PlayStream;
use crate::checker::{Ask, Outcome, Reply};
use crate::support::pb::play_call;
use crate::support::pb::play_item::Item;
use crate::support::*;

const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub struct Fleet(Vec<RwLock<Arc<Replica>>>);

/// Where and how a client calls.
#[derive(Clone, Copy)]
pub struct Route {
    pub replica: usize,
    /// Creates, moves and watches go by `Play`.
    pub by_stream: bool,
}

pub struct Replica {
    pub client: Client,
    pub stream: PlayStream,
    is_shunned: watch::Sender<bool>,
}

impl Route {
    pub fn unary(replica: usize) -> Self {
        Self { replica, by_stream: false }
    }

    pub fn next(self) -> Self {
        Self { replica: self.replica + 1, ..self }
    }

    /// Goes on to the next replica, and waits a little if several have failed.
    pub async fn fail_over(&mut self, failures: &mut usize) {
        (*self, *failures) = (self.next(), *failures + 1);
        if *failures > 2 {
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }
}

impl Fleet {
    pub fn new(clients: impl IntoIterator<Item = Client>) -> Self {
        Self(clients.into_iter().map(|client| RwLock::new(Replica::new(client))).collect())
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The route's replica, or the next one that is not shunned.
    pub fn pick(&self, route: Route) -> Arc<Replica> {
        let replicas = (0..self.size()).map(|step| self.at(route.replica + step));
        let mut healthy = replicas.filter(|replica| !*replica.is_shunned.borrow());
        healthy.next().expect("only one replica fails at a time")
    }

    /// Stands for both a failed health check and the deadlines of the calls that wait there.
    pub fn shun(&self, index: usize, is_shunned: bool) {
        self.at(index).is_shunned.send_replace(is_shunned);
    }

    pub fn replace(&self, index: usize, client: Client) {
        *self.0[index].write() = Replica::new(client);
    }

    fn at(&self, index: usize) -> Arc<Replica> {
        self.0[index % self.size()].read().clone()
    }
}

impl Replica {
    fn new(client: Client) -> Arc<Self> {
        let stream = PlayStream::new(client.clone());
        Arc::new(Self { client, stream, is_shunned: watch::Sender::new(false) })
    }

    /// `None` if the replica is shunned before the work is done.
    pub async fn unless_shunned<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut is_shunned = self.is_shunned.subscribe();
        tokio::select! {
            biased;
            done = work => Some(done),
            _ = is_shunned.wait_for(|&is_shunned| is_shunned) => None,
        }
    }

    pub async fn send(&self, ask: Ask, by_stream: bool) -> Outcome {
        let call = match ask {
            Ask::Create(request) if by_stream => play_call::Call::Create(*request),
            Ask::Move { request, .. } if by_stream => play_call::Call::Move(request),
            ask => return Box::pin(self.call(ask)).await.unwrap_or_else(failure),
        };
        match self.stream.send(call).next().await {
            Ok(Item::Created(reply)) => created(reply),
            Ok(Item::Moved(reply)) => given(reply.session, Vec::new()),
            Ok(other) => panic!("a call was answered with {other:?}"),
            Err(outcome) => outcome,
        }
    }

    async fn call(&self, ask: Ask) -> Result<Outcome, Status> {
        let session = match ask {
            Ask::Create(request) => return Ok(created(request.send(&self.client).await?)),
            Ask::Join(request) => {
                let reply = request.send(&self.client).await?;
                return Ok(given(reply.session, vec![reply.seat_token]));
            }
            Ask::Move { request, .. } => request.send(&self.client).await?.session,
            Ask::Get(request) => request.send(&self.client).await?.session,
            Ask::Abort(request) => request.send(&self.client).await?.session,
            Ask::Delete(request) => request.send(&self.client).await?.session,
        };
        Ok(given(session, Vec::new()))
    }
}

fn created(reply: pb::CreateSessionResponse) -> Outcome {
    given(reply.session, [reply.seat_tokens, vec![reply.owner_token, reply.invite_code]].concat())
}

fn given(session: Option<pb::Session>, tokens: Vec<String>) -> Outcome {
    Outcome::Given(Arc::new(Reply { session: session.expect("a reply has a session"), tokens }))
}

pub fn failure(status: Status) -> Outcome {
    refusal(status.code(), reason(&status))
}

/// Without a reason, it was the connection that failed.
pub fn refusal(code: Code, reason: String) -> Outcome {
    let is_unknown = code == Code::Unavailable || reason.is_empty();
    if is_unknown { Outcome::Unknown } else { Outcome::Refused(reason) }
}
