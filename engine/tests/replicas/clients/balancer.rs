//! A simulated load balancer, which routes calls to the healthy replicas.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::watch;
use tonic::Status;

use super::play_stream::PlayStream;
use crate::checker::{Operation, Outcome, Ruling};
use crate::support::pb::play_call;
use crate::support::pb::play_item::Item;
use crate::support::*;

const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub struct LoadBalancer(Vec<RwLock<Arc<Replica>>>);

/// Which replica a client calls, and by which kind of call.
#[derive(Clone, Copy)]
pub struct Route {
    pub replica: usize,
    /// Whether creates, moves and watches use the `Play` stream instead of their own calls.
    pub by_stream: bool,
}

pub struct Replica {
    pub client: Client,
    pub stream: PlayStream,
    is_unhealthy: watch::Sender<bool>,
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

impl LoadBalancer {
    pub fn new(clients: impl IntoIterator<Item = Client>) -> Self {
        Self(clients.into_iter().map(|client| RwLock::new(Replica::new(client))).collect())
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The route's replica, or the next one that is healthy.
    pub fn pick(&self, route: Route) -> Arc<Replica> {
        let replicas = (0..self.size()).map(|step| self.at(route.replica + step));
        let mut healthy = replicas.filter(|replica| !*replica.is_unhealthy.borrow());
        healthy.next().expect("only one replica fails at a time")
    }

    /// Marks a replica as unhealthy or healthy again. This simulates both a failed health check and
    /// the timeout of the calls that are waiting on it.
    pub fn set_unhealthy(&self, index: usize, is_unhealthy: bool) {
        self.at(index).is_unhealthy.send_replace(is_unhealthy);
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
        Arc::new(Self { client, stream, is_unhealthy: watch::Sender::new(false) })
    }

    /// Runs `work`, but returns `None` if the replica is marked unhealthy first.
    pub async fn while_healthy<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut is_unhealthy = self.is_unhealthy.subscribe();
        tokio::select! {
            biased;
            done = work => Some(done),
            _ = is_unhealthy.wait_for(|&is_unhealthy| is_unhealthy) => None,
        }
    }

    pub async fn send(&self, operation: Operation, by_stream: bool) -> Outcome {
        let call = match operation {
            Operation::Create(request) if by_stream => play_call::Call::Create(*request),
            Operation::Move { request, .. } if by_stream => play_call::Call::Move(request),
            operation => {
                return Box::pin(self.call(operation)).await.unwrap_or_else(Outcome::failed);
            }
        };
        match self.stream.send(call).next().await {
            Ok(Item::Created(reply)) => Outcome::created(reply),
            Ok(Item::Moved(reply)) => Outcome::answered(reply.session, Vec::new()),
            Ok(other) => panic!("a call was answered with {other:?}"),
            Err(outcome) => outcome,
        }
    }

    async fn call(&self, operation: Operation) -> Result<Outcome, Status> {
        let session = match operation {
            Operation::Create(request) => {
                return Ok(Outcome::created(request.send(&self.client).await?));
            }
            Operation::Join(request) => {
                let reply = request.send(&self.client).await?;
                return Ok(Outcome::answered(reply.session, vec![reply.seat_token]));
            }
            Operation::Move { request, .. } => request.send(&self.client).await?.session,
            Operation::Offer { request, .. } => request.send(&self.client).await?.session,
            Operation::Answer { request, .. } => request.send(&self.client).await?.session,
            Operation::Resign { request, .. } => request.send(&self.client).await?.session,
            Operation::Get(request) => request.send(&self.client).await?.session,
            Operation::Abort(request) => request.send(&self.client).await?.session,
            Operation::Leave(request) => request.send(&self.client).await?.session,
            Operation::Rule(Ruling::Adjudicate(request)) => {
                request.send(&self.client).await?.session
            }
            Operation::Rule(Ruling::AdjustClock(request)) => {
                request.send(&self.client).await?.session
            }
            Operation::Rule(Ruling::Pause(request)) => request.send(&self.client).await?.session,
            Operation::Rule(Ruling::Resume(request)) => request.send(&self.client).await?.session,
            Operation::Rule(Ruling::Replace(request)) => {
                let reply = request.send(&self.client).await?;
                return Ok(Outcome::answered(reply.session, vec![reply.seat_token]));
            }
            Operation::Rematch(request) => {
                let reply = request.send(&self.client).await?;
                return Ok(Outcome::answered(reply.session, vec![reply.seat_token]));
            }
            Operation::Delete(request) => request.send(&self.client).await?.session,
        };
        Ok(Outcome::answered(session, Vec::new()))
    }
}
