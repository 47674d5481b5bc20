//! Each fault, from when it strikes until it is over.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use rand::RngExt;
use rand::rngs::StdRng;
use rustix::process::Signal;
use tokio::time::sleep;

use super::proxy::Cut;
use super::{Cluster, REPLICAS};
use crate::clients::{Party, Route, Stage};
use crate::support::*;

/// How long calls pile up at a frozen replica before their clients give up.
const DEADLINE: Duration = Duration::from_millis(100);

/// Longer than any of the engine's own deadlines, and than `outage_after`.
const LONG_LAPSE: Duration = Duration::from_secs(6);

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

    pub async fn strike(self, cluster: &mut Cluster, stage: &Arc<Stage>, dice: &mut StdRng) {
        let victim = dice.random_range(0..REPLICAS);
        let short_lapse = Duration::from_millis(dice.random_range(50..500));
        let lapse = if dice.random_bool(0.1) { LONG_LAPSE } else { short_lapse };
        let controls = cluster.proxy.controls.clone();
        match self {
            Self::Kill => {
                cluster.engines[victim].kill();
                cluster.fleet.shun(victim, true);
                sleep(short_lapse).await;
                cluster.restart(victim);
            }
            Self::Freeze => {
                cluster.engines[victim].signal(Signal::STOP);
                give_up_on(cluster, victim).await;
                tokio::join!(sleep(lapse), stage.more_moves(20));
                wake(cluster, victim);
            }
            Self::RestartDatabase => cluster.postgres.restart(),
            Self::CrashDatabase => {
                cluster.postgres.crash();
                sleep(lapse).await;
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
                sleep(lapse).await;
                controls.loses_notifications.store(false, SeqCst);
            }
            Self::DeleteBehindStaleReplica => {
                in_time("a delete", delete_behind(cluster, stage, victim)).await;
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

/// The victim wakes with a session in memory and a move for it, after the session was deleted.
async fn delete_behind(cluster: &Cluster, stage: &Arc<Stage>, victim: usize) {
    let mut party = Party::open(stage, new_session(NOUGHTS), Route::unary(victim)).await;
    party.read(0).await;
    let ticket = party.note_move(&party.table.created, "b2");
    cluster.engines[victim].signal(Signal::STOP);
    tokio::join!(party.recorder.attempt(ticket, party.route), give_up_on(cluster, victim));
    party.abort().await;
    party.read_log().await;
    party.delete().await;
    wake(cluster, victim);
    party.repeat_old_requests().await;
    party.hand_in().await;
}

async fn give_up_on(cluster: &Cluster, victim: usize) {
    sleep(DEADLINE).await;
    cluster.fleet.shun(victim, true);
}

fn wake(cluster: &Cluster, victim: usize) {
    cluster.engines[victim].signal(Signal::CONT);
    cluster.fleet.shun(victim, false);
}
