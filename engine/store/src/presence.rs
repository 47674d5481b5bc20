//! How the engines that share a store tell each other which seats have a watch open.
//!
//! Each engine is a replica with a random id. It writes only what has changed, as numbered reports,
//! and repeats its last number to show that it is alive. So one row's age says whether all that it
//! has reported still holds. None of this has to be durable: a replica whose report is refused takes
//! a new id, and reports everything again.

use async_trait::async_trait;
use parlor_core::time::Timestamp;

use crate::{Hash, Result, SessionKey};

/// For this many of a replica's last reports, the store can tell which sessions they were about.
pub(crate) const REPORTS_KEPT: i64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReplicaId(pub i64);

#[derive(Clone, Debug)]
pub struct Report {
    pub replica: ReplicaId,
    /// Report 0 has no changes, and makes the replica known.
    pub number: i64,
    /// No session is named twice.
    pub changes: Vec<Watched>,
}

/// Who watches a session on one replica.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Watched {
    pub session: SessionKey,
    /// The store does not interpret this. It is empty if nobody watches.
    pub seats: Vec<u8>,
    /// The pool in which the session waits, if it does.
    pub pool: Option<Hash>,
}

/// An engine calls these only if its store is shared.
#[async_trait]
pub trait Presence {
    /// Applies a replica's next report, or accepts its last one again, and notes the time. Returns
    /// false, and changes nothing, for any other number.
    async fn report(&self, report: Report, now: Timestamp) -> Result<bool>;

    /// The replicas that have reported since this time, in order, each with its last number.
    async fn replicas(&self, reported_after: Timestamp) -> Result<Vec<(ReplicaId, i64)>>;

    /// The sessions that a replica's reports after `known` were about, or `None` if those are forgotten.
    async fn reported_since(
        &self,
        replica: ReplicaId,
        known: i64,
    ) -> Result<Option<Vec<SessionKey>>>;

    /// The `seats` that these replicas have for these sessions, in any order.
    async fn watched_seats(
        &self,
        replicas: &[ReplicaId],
        sessions: &[SessionKey],
    ) -> Result<Vec<(SessionKey, Vec<u8>)>>;

    /// Removes the replicas that have not reported since this time, with all that they reported.
    async fn forget_replicas(&self, silent_since: Timestamp) -> Result<()>;
}
