//! Tells the other replicas of the watches that are open here.
//!
//! Errors are not logged, since the heartbeat reports a store that is down.

use std::convert::Infallible;
use std::time::Duration;

use parlor_store::{ReplicaId, Report};
use tokio::time::{sleep, timeout};

use super::{BATCH, Presence};

/// Changes are gathered for this long after each report.
const MIN_INTERVAL: Duration = Duration::from_millis(100);
/// A replica with nothing new reports after this much longer, to show that it is alive.
const IDLE_INTERVAL: Duration = Duration::from_millis(700);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);
/// What a replica has reported is removed once it has been silent for this long.
const FORGET_AFTER: Duration = Duration::from_secs(60);

impl Presence {
    pub(super) async fn keep_reporting(&self) -> Infallible {
        self.to_report.notified().await;
        loop {
            let replica = ReplicaId(i64::from_be_bytes(self.random.bytes()));
            *self.replica.lock() = Some(replica);
            self.local.lock().mark_all_unreported();
            self.report_until_refused(replica).await;
            sleep(MIN_INTERVAL).await;
        }
    }

    /// The store refuses once it has forgotten the replica, as it does in a crash or a failover.
    async fn report_until_refused(&self, replica: ReplicaId) {
        let mut report = Report { replica, number: 0, changes: Vec::new() };
        loop {
            match self.store.report(report.clone(), self.store.now()).await {
                Ok(true) => {}
                Ok(false) => return,
                Err(_) => {
                    sleep(RETRY_INTERVAL).await;
                    continue;
                }
            }
            if report.changes.len() < BATCH {
                sleep(MIN_INTERVAL).await;
                if report.number > 0 {
                    _ = timeout(IDLE_INTERVAL, self.to_report.notified()).await;
                }
            }
            report.changes = self.local.lock().take_unreported(BATCH);
            // Report 0 is not repeated, since the store would take it even from a forgotten replica.
            report.number += i64::from(report.number == 0 || !report.changes.is_empty());
        }
    }

    pub(super) async fn keep_forgetting(&self) -> Infallible {
        loop {
            sleep(FORGET_AFTER).await;
            _ = self.store.forget_replicas(self.store.now().before(FORGET_AFTER)).await;
        }
    }
}
