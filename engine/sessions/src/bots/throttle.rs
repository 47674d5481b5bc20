//! Limits the moves of sessions that have only bots, since no caller's rate limits them.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::fair_queue::{FairQueue, Lane, Priority};

/// Allows 500 moves a second.
const MOVE_INTERVAL: Duration = Duration::from_millis(2);

pub(super) struct Throttle {
    /// Its one slot is held by the bot that moves next.
    queue: FairQueue,
    next_move: Mutex<Instant>,
}

impl Throttle {
    pub(super) fn new() -> Self {
        Self { queue: FairQueue::new(1, 0), next_move: Mutex::new(Instant::now()) }
    }

    /// Waits until one move may be made. Tenants take turns.
    pub(super) async fn wait(&self, tenant: &str, due: Instant) {
        let lane = Lane { tenant: tenant.into(), game: None, priority: Priority::Low };
        let _permit = self.queue.acquire(lane, due).await;
        let this_move = *self.next_move.lock();
        if Instant::now() < this_move {
            sleep_until(this_move).await;
        }
        // Timers fire a little late. Only that much may be made up for, so there are no bursts.
        *self.next_move.lock() = (this_move + MOVE_INTERVAL).max(Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_rate_holds_and_a_newcomer_does_not_wait_for_another_tenants_crowd() {
        let (throttle, began) = (Throttle::new(), Instant::now());
        let time_of_move = async |tenant| {
            throttle.wait(tenant, began).await;
            began.elapsed().as_millis()
        };
        let times = join_all(["a"; 500].into_iter().chain(["b"]).map(time_of_move)).await;
        assert!(times[499] >= 998 && times[500] <= 6, "{times:?}");
    }
}
