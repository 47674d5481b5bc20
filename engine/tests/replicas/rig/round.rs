//! Players and a backend at work on a cluster, from their start to the verdict.

use std::sync::Arc;

use rand::RngExt;
use rand::rngs::StdRng;
use tokio::task::{JoinHandle, JoinSet};

use super::Cluster;
use crate::checker::Violation;
use crate::clients::{Party, Route, Stage, Temper, follow_feed, keep_playing};
use crate::support::*;

pub struct Round {
    pub stage: Arc<Stage>,
    players: JoinSet<()>,
    feed: JoinHandle<()>,
}

impl Round {
    pub const RESTLESS_PLAYERS: u64 = 16;

    pub async fn begin(cluster: &Cluster, players: u64, dice: &mut StdRng) -> Self {
        let stage = Stage::new(cluster.fleet.clone());
        let feed = in_time("the feed", follow_feed(stage.clone())).await;
        let player = |index| {
            let is_restless = index < Self::RESTLESS_PLAYERS;
            let temper = if is_restless { Temper::RESTLESS } else { Temper::STEADY };
            keep_playing(stage.clone(), temper, dice.random())
        };
        Self { players: (0..players).map(player).collect(), stage, feed }
    }

    /// Waits until every session has ended, and the feed has had its chance to say so.
    pub async fn end_play(&mut self) {
        self.stage.close();
        in_time("the players", std::mem::take(&mut self.players).join_all()).await;

        // The feed tells of this one after all that was stored before it.
        let mut last = Party::open(&self.stage, new_session(NOUGHTS), Route::unary(0)).await;
        let id = last.table.id.clone();
        last.abort().await;
        last.read_log().await;
        last.hand_in().await;
        let has_caught_up = || {
            let aftermath = self.stage.aftermath.lock();
            aftermath.told.get(&id) == aftermath.endings.get(&id) || self.feed.is_finished()
        };
        eventually("the feed catches up", async || has_caught_up()).await;
        self.feed.abort();
    }

    pub async fn verdict(&self) -> Vec<Violation> {
        in_time("the last reads", self.stage.reread()).await;
        [self.stage.violations.lock().clone(), self.stage.aftermath.lock().violations()].concat()
    }
}
