//! Which seats are connected: those that have a watch open on any replica.
//!
//! A watch is counted under its seat's token, not its number. So it stops counting as soon as the
//! token is revoked, even if its client has stopped reading and has yet to learn of that.

mod follower;
mod local;
mod others;
mod reporter;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use follower::Followed;
pub(crate) use follower::Follower;
use local::LocalWatches;
use parking_lot::Mutex;
use parlor_core::error::Result;
use parlor_core::referee::{Player, Session};
use parlor_core::rules::{Seat, Seats};
use parlor_core::time::Timestamp;
use parlor_store::{Hash, ReplicaId, SessionKey, Store};
use tokio::sync::Notify;

use crate::find::waiting_in;
use crate::random::Random;

/// The watches of a replica that has not reported for this long no longer count.
const REPORT_LIFETIME: Duration = Duration::from_secs(3);
/// The most sessions in one call to the store.
const BATCH: usize = 2000;

/// The start of a token's hash, which is enough to tell it from the session's other tokens.
type TokenId = [u8; 8];

pub(crate) struct Presence {
    store: Arc<dyn Store>,
    random: Random,
    local: Mutex<LocalWatches>,
    followed: Mutex<Followed>,
    /// `None` until this engine has had something to report.
    replica: Mutex<Option<ReplicaId>>,
    to_report: Notify,
    to_read: Notify,
}

/// Keeps a seat connected until it is dropped.
pub(crate) struct SeatWatch {
    presence: Arc<Presence>,
    key: SessionKey,
    token: TokenId,
}

impl Presence {
    pub(crate) fn new(store: Arc<dyn Store>, random: Random) -> Self {
        let (local, followed, replica, to_report, to_read) = Default::default();
        Self { store, random, local, followed, replica, to_report, to_read }
    }

    /// Returns `None` for a seat that no person holds.
    pub(crate) fn connect(
        self: &Arc<Self>,
        key: SessionKey,
        session: &Session,
        seat: Seat,
    ) -> Option<SeatWatch> {
        let token = token_id(session.players.get(seat)?)?;
        let pool = waiting_in(session);
        self.change(key, |local| local.add(key, token, pool));
        Some(SeatWatch { presence: self.clone(), key, token })
    }

    /// Asks the store about the other replicas.
    pub(crate) async fn connected(&self, key: SessionKey, session: &Session) -> Result<Seats> {
        let mut tokens = Vec::new();
        if self.store.is_shared() {
            let replicas = Vec::from_iter(self.other_replicas().await?.into_keys());
            tokens.extend(self.tokens_on(&replicas, &[key]).await?.into_values().flatten());
        }
        tokens.extend(self.local.lock().tokens(key));
        Ok(seats_with(&tokens, session))
    }

    /// The pool's waiting tables that have a seat's watch on this replica.
    pub(crate) fn watched_in(&self, pool: Hash) -> Vec<SessionKey> {
        self.local.lock().waiting_in(pool)
    }

    /// A replica is alive if its last report was after this.
    pub(crate) fn reported_after(&self) -> Timestamp {
        self.store.now().before(REPORT_LIFETIME)
    }

    pub(crate) async fn run(&self) -> Infallible {
        if !self.store.is_shared() {
            return std::future::pending().await;
        }
        tokio::select! {
            biased;
            never = self.keep_reporting() => never,
            never = self.keep_reading() => never,
            never = self.keep_forgetting() => never,
        }
    }

    /// `apply` returns whether it changed what others can see.
    fn change(&self, key: SessionKey, apply: impl FnOnce(&mut LocalWatches) -> bool) {
        let mut local = self.local.lock();
        if !apply(&mut local) {
            return;
        }
        if self.store.is_shared() {
            local.mark_unreported(key);
            self.to_report.notify_one();
        }
        drop(local);
        self.followed.lock().wake(key);
    }
}

impl SeatWatch {
    /// Takes the session out of its pool, so that finds do not look at every game in play.
    pub(crate) fn note_start(&self) {
        self.presence.change(self.key, |local| local.leave_pool(self.key));
    }
}

impl Drop for SeatWatch {
    fn drop(&mut self) {
        self.presence.change(self.key, |local| local.remove(self.key, self.token));
    }
}

fn token_id(player: &Player) -> Option<TokenId> {
    player.token.as_ref()?.first_chunk().copied()
}

fn seats_with(tokens: &[TokenId], session: &Session) -> Seats {
    let is_connected = |player| token_id(player).is_some_and(|id| tokens.contains(&id));
    (0..session.players.len()).filter(|&seat| is_connected(&session.players[seat])).collect()
}
