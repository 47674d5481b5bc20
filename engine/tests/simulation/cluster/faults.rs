//! The faults. Several may be under way at once.

use std::sync::Arc;
use std::time::Duration;

use strum::{IntoStaticStr, VariantArray};
use tokio::time::sleep;

use super::{Cluster, Condition};
use crate::checker::Rule;

/// How long a hub may need to recover from a fault.
const RECOVERY_TIME: Duration = Duration::from_secs(7);

const MINUTE: i64 = 60 * 1000;
const YEAR: i64 = 365 * 24 * 60 * MINUTE;
const SMALL_STEPS: [i64; 4] = [300, 900, 1700, 4000];
const LARGE_STEPS: [i64; 3] = [MINUTE, 60 * MINUTE, YEAR];

#[derive(Clone, Copy, Debug, IntoStaticStr, VariantArray)]
#[strum(prefix = "faults: ")]
pub enum Fault {
    FailedCommits,
    AmbiguousCommits,
    LateCommits,
    LostNotifications,
    SlowStore,
    /// One hub cannot reach the store.
    Partition,
    /// No hub can reach the store.
    Outage,
    /// The store stands still, and then goes on with the calls that it had.
    FrozenStore,
    Kill,
    /// A hub ends its streams before it stops.
    Shutdown,
    KillAll,
    ClockForward,
    ClockBack,
    /// The system clock is stepped by a few seconds at most, either way.
    ClockNudge,
    /// The system clock runs ahead for a while, and all hubs then restart on the right time.
    ClockWrongUntilRestart,
}

impl Fault {
    /// Returns once the fault is over.
    pub async fn inject(self, cluster: Arc<Cluster>) {
        let Cluster { world, database, .. } = &*cluster;
        world.count(self.into(), 1);
        let (hub, length) = (cluster.any_hub(), world.millis(1..=world.pick(&[500, 6000])));
        world.trace(|| format!("fault {self:?}, hub {hub}, {length:?}"));
        let impose = async |condition| {
            database.impose(hub, condition, length);
            cluster.trouble(length).await;
        };
        match self {
            Self::FailedCommits => impose(Condition::FailedWrites).await,
            Self::AmbiguousCommits => impose(Condition::AmbiguousWrites).await,
            Self::LateCommits if database.is_shared() => impose(Condition::LateWrites).await,
            // A store with one writer finishes a write before it begins another.
            Self::LateCommits => impose(Condition::AmbiguousWrites).await,
            Self::LostNotifications => impose(Condition::LostNotifications).await,
            Self::SlowStore => impose(Condition::Slow).await,
            Self::Partition => impose(Condition::Cut).await,
            Self::Outage => cluster.stop_store(Condition::Cut, world.millis(1000..=8000)).await,
            Self::FrozenStore => cluster.stop_store(Condition::Frozen, length).await,
            Self::Kill | Self::Shutdown => {
                if let (Self::Shutdown, Some(hub)) = (self, cluster.hub(hub)) {
                    hub.while_alive(hub.sessions.begin_shutdown()).await;
                    world.pause(0..=200).await;
                }
                cluster.restart(hub, length);
                cluster.trouble(length).await;
            }
            Self::KillAll => cluster.restart_all(length).await,
            Self::ClockForward => database.clock.step(world.pick(&LARGE_STEPS)),
            Self::ClockBack => cluster.set_clock_back(world.pick(&LARGE_STEPS)).await,
            Self::ClockNudge => {
                database.clock.step(world.pick(&SMALL_STEPS) * world.pick(&[1, -1]));
                cluster.trouble(length).await;
            }
            Self::ClockWrongUntilRestart => {
                let step = world.pick(&LARGE_STEPS);
                database.clock.step(step);
                world.pause(500..=3000).await;
                database.clock.step(-step);
                cluster.restart_all(length).await;
            }
        }
    }
}

impl Cluster {
    pub async fn stop_store(&self, how: Condition, length: Duration) {
        (0..self.size()).for_each(|hub| self.database.impose(hub, how, length));
        self.downtime(length).await;
    }

    async fn restart_all(self: &Arc<Self>, length: Duration) {
        (0..self.size()).for_each(|hub| self.restart(hub, length));
        self.downtime(length).await;
    }

    async fn set_clock_back(&self, millis: i64) {
        self.database.clock.step(-millis);
        let before = self.database.now();
        sleep(Duration::from_secs(10)).await;
        let passed = self.database.now() - before;
        if passed < 5000 {
            let evidence = format!("store time moved by {passed} ms in 10 s");
            self.world.report(Rule::ClocksRunOn.violation(evidence));
        }
    }

    /// Waits, and records that no hub could serve a call meanwhile.
    async fn downtime(&self, length: Duration) {
        let began = self.database.now();
        self.trouble(length).await;
        self.world.timeline.lock().add_downtime(began..self.database.now());
    }

    /// Waits, and records that a hub may have been delayed meanwhile.
    async fn trouble(&self, length: Duration) {
        let number = self.world.timeline.lock().begin_trouble(self.database.now());
        sleep(length).await;
        let database = self.database.clone();
        tokio::spawn(async move {
            sleep(RECOVERY_TIME).await;
            database.world.timeline.lock().end_trouble(number, database.now());
        });
    }
}
