//! The one store that all hubs share, and the state of each hub's link to it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use parlor_core::time::{Clock, Timestamp};
use parlor_store::{
    Append, Location, NewSession, Notification, Result, SessionKey, Store, WriteOutcome,
};
use tokio::sync::broadcast;

use crate::workload::Workload;
use crate::world::World;

/// The start of 2030.
const START: Timestamp = Timestamp(1_893_456_000_000);
/// This is small, so that a hub sometimes falls behind.
const NOTIFICATION_CAPACITY: usize = 8;

pub struct Database {
    pub world: Arc<World>,
    pub clock: Clock,
    pub memory: Arc<dyn Store>,
    pub workload: Mutex<Workload>,
    pub links: Vec<Link>,
    /// The `set_back` of each session that has yet to be checked, by its id.
    pub set_backs: Mutex<BTreeMap<String, i64>>,
}

/// What can be wrong between a hub and the store.
#[derive(Clone, Copy)]
pub enum Condition {
    /// Half of the writes fail, and are not stored.
    FailedWrites,
    /// Half of the writes are stored, and yet fail.
    AmbiguousWrites,
    /// Half of the commits fail, and reach the store afterwards.
    LateWrites,
    LostNotifications,
    Slow,
    Cut,
    /// Calls and replies wait, and then go on.
    Frozen,
    /// The hub is not running.
    Stopped,
}

pub struct Link {
    pub notifications: broadcast::Sender<Notification>,
    /// When each condition ends.
    until: Mutex<[Duration; Condition::Stopped as usize + 1]>,
}

impl Database {
    pub async fn new(world: Arc<World>, hubs: usize) -> Self {
        let began = tokio::time::Instant::now();
        let clock = Clock::simulated(START, move || began.elapsed());
        let memory = Location::Memory.open(clock.clone()).await.unwrap();
        let link = |_| Link {
            notifications: broadcast::Sender::new(NOTIFICATION_CAPACITY),
            until: Mutex::default(),
        };
        let (links, (workload, set_backs)) = ((0..hubs).map(link).collect(), Default::default());
        Self { world, clock, memory, workload, links, set_backs }
    }

    pub fn is_shared(&self) -> bool {
        self.links.len() > 1
    }

    /// Store time, in milliseconds.
    pub fn now(&self) -> i64 {
        self.memory.now().0
    }

    pub fn impose(&self, hub: usize, condition: Condition, length: Duration) {
        let until = &mut self.links[hub].until.lock()[condition as usize];
        *until = (self.world.elapsed() + length).max(*until);
    }

    fn time_left(&self, hub: usize, condition: Condition) -> Duration {
        let until = self.links[hub].until.lock()[condition as usize];
        if until.is_zero() { until } else { until.saturating_sub(self.world.elapsed()) }
    }

    pub async fn wait_out(&self, hub: usize, condition: Condition) {
        while self.has(hub, condition) {
            tokio::time::sleep(self.time_left(hub, condition)).await;
        }
    }

    pub fn has(&self, hub: usize, condition: Condition) -> bool {
        !self.time_left(hub, condition).is_zero()
    }

    pub async fn create(&self, session: NewSession) -> Result<Option<SessionKey>> {
        self.world.observe(&session.commit);
        let (id, set_back) = (session.id.clone(), session.set_back);
        let key = self.memory.create(session).await?;
        if let Some(key) = key {
            self.world.trace(|| format!("{id} is {key:?}"));
            self.set_backs.lock().insert(id.clone(), set_back);
            self.workload.lock().note_session(id, key);
        }
        Ok(key)
    }

    pub async fn append(&self, writer: usize, append: Append) -> Result<WriteOutcome> {
        self.world.observe(&append.commit);
        let head = (append.key, append.head.version);
        let outcome = self.memory.append(append).await?;
        self.world.trace(|| format!("hub {writer} appends {head:?}: {outcome:?}"));
        Ok(self.notify(writer, head, outcome))
    }

    /// Tells the other hubs of a write, if it was stored.
    pub fn notify(
        &self,
        writer: usize,
        head: (SessionKey, u64),
        how: WriteOutcome,
    ) -> WriteOutcome {
        for (hub, link) in self.links.iter().enumerate() {
            if how == WriteOutcome::Stored
                && hub != writer
                && !self.has(hub, Condition::LostNotifications)
                && !self.has(hub, Condition::Cut)
            {
                _ = link.notifications.send(Notification::Changed([head].into()));
            }
        }
        how
    }
}
