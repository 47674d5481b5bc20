//! The hubs, which are engines without their ports, and the faults that they suffer.

mod connection;
mod database;
mod faults;
pub mod games;
mod hub;
mod pairing;
mod player_erasure;
mod store;

use std::sync::Arc;
use std::time::Duration;

pub use database::{Condition, Database};
pub use faults::Fault;
pub use hub::Hub;
use parking_lot::Mutex;
use parlor_engine::settings::{Settings, Sources};
use tokio::time::sleep;

use crate::checker::Rule;
use crate::world::World;

/// A killed hub's last tasks end within this time, once their calls to the store have failed.
const STOP_TIME: Duration = Duration::from_secs(30);

pub struct Cluster {
    pub world: Arc<World>,
    pub database: Arc<Database>,
    settings: Settings,
    /// `None` while a hub is stopped.
    hubs: Vec<Mutex<Option<Arc<Hub>>>>,
}

impl Cluster {
    /// One hub alone has the store to itself, as with SQLite.
    pub async fn start(world: &Arc<World>, size: usize) -> Arc<Self> {
        let flags = [
            ("store", "memory"),
            ("bot_threads", "2"),
            ("retention", "30d"),
            ("idle_timeout", world.pick(&["1s", "5m"])),
            ("idle_sessions", world.pick(&["8", "1000", "1000", "1000"])),
        ];
        let flags = flags.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let cluster = Arc::new(Self {
            world: world.clone(),
            database: Arc::new(Database::new(world.clone(), size).await),
            settings: Settings::load(&Sources { flags, ..Sources::default() }).unwrap(),
            hubs: (0..size).map(|_| Mutex::default()).collect(),
        });
        (0..size).for_each(|index| cluster.start_hub(index));
        cluster
    }

    pub fn size(&self) -> usize {
        self.hubs.len()
    }

    pub fn any_hub(&self) -> usize {
        self.world.index_below(self.size())
    }

    /// The index counts round the hubs, so that a client can always try the next.
    pub fn hub(&self, index: usize) -> Option<Arc<Hub>> {
        self.hubs[index % self.size()].lock().clone()
    }

    /// Kills a hub, and starts it again after this long, or later if another fault keeps it down.
    pub fn restart(self: &Arc<Self>, index: usize, downtime: Duration) {
        self.database.impose(index, Condition::Stopped, downtime);
        let Some(hub) = self.hubs[index].lock().take() else { return };
        let (connection, cluster) = (hub.kill(), self.clone());
        tokio::spawn(async move {
            cluster.database.wait_out(index, Condition::Stopped).await;
            cluster.start_hub(index);
            // Every part of a hub holds its connection, so this shows that no task is left.
            cluster.database.wait_out(index, Condition::Frozen).await;
            sleep(STOP_TIME).await;
            if connection.strong_count() > 0 {
                cluster.world.report(Rule::GoesQuiet.violation("a task outlived its hub"));
            }
        });
    }

    fn start_hub(&self, index: usize) {
        *self.hubs[index].lock() = Some(Hub::start(&self.database, index, &self.settings));
    }
}
