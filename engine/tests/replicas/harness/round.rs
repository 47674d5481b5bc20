//! One round of the fault test: starts the players and the feed, stops them, and collects
//! violations.

use std::sync::Arc;

use rand::RngExt;
use rand::rngs::StdRng;
use tokio::task::{JoinHandle, JoinSet};

use super::Cluster;
use crate::checker::Violation;
use crate::clients::{
    Behaviour, Route, SessionDriver, SharedState, follow_feed, keep_erasing, keep_finding,
    keep_playing,
};
use crate::support::*;

pub struct Round {
    pub shared: Arc<SharedState>,
    players: JoinSet<()>,
    feed: JoinHandle<()>,
}

impl Round {
    pub const ERRATIC_PLAYERS: u64 = 16;

    pub async fn begin(cluster: &Cluster, players: u64, rng: &mut StdRng) -> Self {
        let shared = SharedState::new(cluster.balancer.clone());
        let feed = in_time("the feed", follow_feed(shared.clone())).await;
        let player = |index| {
            let is_erratic = index < Self::ERRATIC_PLAYERS;
            let behaviour = if is_erratic { Behaviour::ERRATIC } else { Behaviour::STEADY };
            keep_playing(shared.clone(), behaviour, rng.random())
        };
        let mut players: JoinSet<()> = (0..players).map(player).collect();
        players.spawn(keep_finding(shared.clone()));
        players.spawn(keep_erasing(shared.clone()));
        Self { players, shared, feed }
    }

    /// Waits until every session has ended, and the feed has had its chance to say so.
    pub async fn end_play(&mut self) {
        self.shared.close();
        in_time("the players", std::mem::take(&mut self.players).join_all()).await;

        // The feed reports this session after everything stored before it, so it shows when the
        // feed has caught up.
        let mut last =
            SessionDriver::open(&self.shared, new_session(NOUGHTS), Route::unary(0)).await;
        let id = last.table.id.clone();
        last.abort().await;
        last.read_log().await;
        last.check_history().await;
        let has_caught_up = || {
            let final_state = self.shared.final_state.lock();
            final_state.from_feed.get(&id) == final_state.endings.get(&id)
                || self.feed.is_finished()
        };
        eventually("the feed catches up", async || has_caught_up()).await;
        self.feed.abort();
    }

    pub async fn violations(&self) -> Vec<Violation> {
        in_time("the last reads", self.shared.reread()).await;
        [self.shared.violations.lock().clone(), self.shared.final_state.lock().violations()]
            .concat()
    }
}
