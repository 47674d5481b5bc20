//! Names a pool, and lets one caller at a time on this engine look into it.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use parlor_core::referee::{Pairing, Session, SessionConfig, Status};
use parlor_store::Hash;
use tokio::sync::OwnedMutexGuard;

use crate::CreateRequest;

/// Tables have the same hash if one could stand in for the other. It is stored, so it must not change.
pub(super) fn pool_hash(config: &SessionConfig, name: &str) -> Hash {
    let settings = CreateRequest {
        game: config.game.clone(),
        options: config.setup.options.clone(),
        position: String::new(),
        seats: vec![Default::default(); config.seats.len()],
        format: config.format,
        clock: config.clock,
        public: false,
        labels: BTreeMap::new(),
        policy: config.policy.clone(),
    };
    settings.fingerprint().with("pool/1").with(&config.tenant).with(name).finish()
}

/// The pool in which the session waits for players, if it does.
pub(crate) fn waiting_in(session: &Session) -> Option<Hash> {
    match (&session.config.pairing, session.status) {
        (Some(Pairing::Pool(name)), Status::Waiting) => Some(pool_hash(&session.config, name)),
        _ => None,
    }
}

/// The store decides every race. These locks only keep a crowd of callers from all trying one table.
#[derive(Default)]
pub(super) struct PoolLocks(Mutex<BTreeMap<Hash, PoolLock>>);

#[derive(Default)]
struct PoolLock {
    callers: usize,
    lock: Arc<tokio::sync::Mutex<()>>,
}

pub(super) struct PoolGuard<'a> {
    locks: &'a PoolLocks,
    pool: Hash,
    /// `None` while its caller waits.
    _held: Option<OwnedMutexGuard<()>>,
}

impl PoolLocks {
    pub(super) async fn lock(&self, pool: Hash) -> PoolGuard<'_> {
        let lock = {
            let mut locks = self.0.lock();
            let entry = locks.entry(pool).or_default();
            entry.callers += 1;
            entry.lock.clone()
        };
        let mut guard = PoolGuard { locks: self, pool, _held: None };
        guard._held = Some(lock.lock_owned().await);
        guard
    }
}

impl Drop for PoolGuard<'_> {
    fn drop(&mut self) {
        let mut locks = self.locks.0.lock();
        let entry = locks.entry(self.pool).or_default();
        entry.callers -= 1;
        if entry.callers == 0 {
            locks.remove(&self.pool);
        }
    }
}
