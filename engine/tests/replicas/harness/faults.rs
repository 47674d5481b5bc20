//! The faults that the test injects. Each function returns once its fault is over.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use rand::RngExt;
use rand::rngs::StdRng;
use rustix::process::Signal;
use tokio::time::sleep;

use super::proxy::Cut;
use super::{Cluster, REPLICAS};
use crate::clients::{Route, SessionDriver, SharedState};
use crate::support::*;

/// How long calls pile up at a frozen replica before their clients give up.
const DEADLINE: Duration = Duration::from_millis(100);

/// Longer than any of the engine's own deadlines, and than `outage_after`.
const LONG_DOWNTIME: Duration = Duration::from_secs(6);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Kill,
    Freeze,
    RestartDatabase,
    CrashDatabase,
    CutCommits,
    LoseNotifications,
    DeleteBehindStaleReplica,
    RollingRestart,
}

impl Fault {
    pub const ALL: [Self; 8] = [
        Self::Kill,
        Self::Freeze,
        Self::RestartDatabase,
        Self::CrashDatabase,
        Self::CutCommits,
        Self::LoseNotifications,
        Self::DeleteBehindStaleReplica,
        Self::RollingRestart,
    ];

    pub async fn inject(self, cluster: &mut Cluster, shared: &Arc<SharedState>, rng: &mut StdRng) {
        let target = rng.random_range(0..REPLICAS);
        let short_downtime = Duration::from_millis(rng.random_range(50..500));
        let downtime = if rng.random_bool(0.1) { LONG_DOWNTIME } else { short_downtime };
        let controls = cluster.proxy.controls.clone();
        match self {
            Self::Kill => {
                cluster.engines[target].kill();
                cluster.balancer.set_unhealthy(target, true);
                sleep(short_downtime).await;
                cluster.restart(target);
            }
            Self::Freeze => {
                cluster.engines[target].signal(Signal::STOP);
                give_up_on(cluster, target).await;
                tokio::join!(sleep(downtime), shared.wait_for_moves(20));
                resume(cluster, target);
            }
            Self::RestartDatabase => cluster.postgres.restart(),
            Self::CrashDatabase => {
                cluster.postgres.crash();
                sleep(downtime).await;
                cluster.postgres.restart();
            }
            Self::CutCommits => {
                controls.cuts.lock().extend([Cut::Before, Cut::After, Cut::Late].repeat(4));
                eventually("the commits are cut", async || controls.cuts.lock().is_empty()).await;
            }
            Self::LoseNotifications => {
                let lost = || controls.notifications_lost.load(SeqCst);
                let enough = lost() + 20;
                controls.loses_notifications.store(true, SeqCst);
                eventually("notifications are lost", async || lost() >= enough).await;
                sleep(downtime).await;
                controls.loses_notifications.store(false, SeqCst);
            }
            Self::DeleteBehindStaleReplica => {
                in_time("a delete", delete_behind(cluster, shared, target)).await;
            }
            Self::RollingRestart => {
                for index in 0..REPLICAS {
                    let exit = cluster.engines[index].terminate();
                    assert!(exit.success(), "{exit}:\n{}", cluster.engines[index].log.text());
                    cluster.restart(index);
                }
            }
        }
    }
}

/// Freezes the target replica with a session in memory and a move waiting for it. The session is
/// deleted through other replicas before the target resumes.
async fn delete_behind(cluster: &Cluster, shared: &Arc<SharedState>, target: usize) {
    let mut driver = SessionDriver::open(shared, new_session(NOUGHTS), Route::unary(target)).await;
    driver.read(0).await;
    let request_index = driver.add_move(&driver.table.created, "b2");
    cluster.engines[target].signal(Signal::STOP);
    tokio::join!(driver.recorder.attempt(request_index, driver.route), give_up_on(cluster, target));
    driver.abort().await;
    driver.read_log().await;
    driver.delete().await;
    resume(cluster, target);
    driver.repeat_old_requests().await;
    driver.check_history().await;
}

async fn give_up_on(cluster: &Cluster, target: usize) {
    sleep(DEADLINE).await;
    cluster.balancer.set_unhealthy(target, true);
}

fn resume(cluster: &Cluster, target: usize) {
    cluster.engines[target].signal(Signal::CONT);
    cluster.balancer.set_unhealthy(target, false);
}
