//! One run of one hub's connection to the store, which adds latency and suffers the faults.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use parlor_core::time::Timestamp;
use parlor_store::{Result, SessionKey, StoreError};

use super::{Condition, Database};
use crate::checker::Violation;

pub struct Connection {
    pub database: Arc<Database>,
    pub hub: usize,
    /// Set when the hub is killed. Nothing that its tasks do afterwards reaches the store.
    pub is_closed: AtomicBool,
    time: Mutex<HubTime>,
}

/// As on PostgreSQL, a hub keeps store time by itself, and learns of a jump from its own heartbeat.
struct HubTime {
    reading: Reading,
    latest: i64,
}

#[derive(Clone, Copy)]
pub struct Reading {
    taken: std::time::Instant,
    /// Store time less the monotonic time.
    origin: i64,
    set_back: i64,
}

impl Reading {
    pub fn take(database: &Database) -> Self {
        let origin = database.now() - database.clock.elapsed();
        Self { taken: database.world.stamp(), origin, set_back: database.memory.set_back() }
    }
}

impl Connection {
    pub fn new(database: Arc<Database>, hub: usize) -> Self {
        let time = Mutex::new(HubTime { reading: Reading::take(&database), latest: 0 });
        Self { database, hub, is_closed: false.into(), time }
    }

    pub fn store_time(&self) -> Timestamp {
        if !self.database.is_shared() {
            return self.database.memory.now();
        }
        let mut time = self.time.lock();
        time.latest = time.latest.max(time.reading.origin + self.database.clock.elapsed());
        Timestamp(time.latest)
    }

    pub fn known_set_back(&self) -> i64 {
        match self.database.is_shared() {
            true => self.time.lock().reading.set_back,
            false => self.database.memory.set_back(),
        }
    }

    pub fn correct_time(&self, reading: Reading) {
        let mut time = self.time.lock();
        if reading.taken > time.reading.taken {
            time.reading = reading;
        }
    }

    pub async fn query<T>(&self, name: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Database { world, workload, .. } = &*self.database;
        world.observe((self.hub, name));
        let noted = workload.lock().note_call(name, world.elapsed());
        self.stop_if_runaway(noted).await;
        self.travel().await?;
        let outcome = work.await;
        self.travel().await?;
        outcome
    }

    /// A write counts as work on the session with this key, if there is one.
    pub async fn write<T>(
        &self,
        name: &str,
        key: Option<SessionKey>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let noted = key.map_or(Ok(()), |key| self.database.workload.lock().note_write(name, key));
        self.stop_if_runaway(noted).await;
        let faulty = async {
            self.fail_if(Condition::FailedWrites, "failed writes")?;
            let outcome = work.await;
            self.fail_if(Condition::AmbiguousWrites, "ambiguous writes")?;
            outcome
        };
        self.query(name, faulty).await
    }

    /// A write that may also arrive late.
    pub async fn commit<T: Send + 'static>(
        &self,
        name: &str,
        key: Option<SessionKey>,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        let perhaps_late = async {
            let Err(error) = self.fail_if(Condition::LateWrites, "late writes") else {
                return work.await;
            };
            let world = self.database.world.clone();
            tokio::spawn(async move {
                world.pause(1..=world.pick(&[5, 100, 3000])).await;
                work.await
            });
            Err(error)
        };
        self.write(name, key, perhaps_late).await
    }

    /// A call's way to the store, or its reply's way back.
    async fn travel(&self) -> Result<()> {
        let Self { database, hub, is_closed, .. } = self;
        let longest = match database.has(*hub, Condition::Slow) {
            true => database.world.pick(&[10, 300, 3000]),
            false => 1,
        };
        database.world.pause(0..=longest).await;
        if !is_closed.load(Relaxed) {
            database.wait_out(*hub, Condition::Frozen).await;
        }
        if is_closed.load(Relaxed) || database.has(*hub, Condition::Cut) {
            return Err(StoreError::Unavailable("the connection is cut".into()));
        }
        Ok(())
    }

    fn fail_if(&self, condition: Condition, what: &'static str) -> Result<()> {
        if self.database.has(self.hub, condition) && self.database.world.chance(0.5) {
            self.database.world.count(what, 1);
            return Err(StoreError::Unavailable(format!("one of the {what}")));
        }
        Ok(())
    }

    /// A loop that never waits would keep the round from reporting it, so its task is stopped.
    async fn stop_if_runaway(&self, noted: std::result::Result<(), Violation>) {
        if let Err(violation) = noted {
            self.database.world.report(violation);
            std::future::pending().await
        }
    }
}
