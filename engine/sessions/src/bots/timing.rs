//! How a bot divides the time on its clock between waiting, searching and moving.

use std::time::Duration;

use parlor_core::referee::Session;
use parlor_core::rules::Seat;
use parlor_core::time::Timestamp;
use tokio::time::{Instant, timeout_at};

/// A search usually ends sooner, by its level's amount of work. Only a slow game or a busy machine
/// reaches this limit.
pub(super) const MAX_SEARCH_TIME: Duration = Duration::from_secs(1);

/// A bot with plenty of time queues as if it had this much, so that hurried ones cannot starve it.
const MAX_DUE_TIME: Duration = Duration::from_secs(5);

/// The deadlines of one turn. Each is `None` if no clock sets it.
#[derive(Clone, Copy)]
pub(super) struct TurnTiming {
    began: Instant,
    /// When the bot has spent what it should on this turn.
    budget_ends: Option<Instant>,
    /// When the bot stops waiting for a search, and acts without one.
    pub search_deadline: Option<Instant>,
    /// After this, a move would probably not be stored before the clock runs out.
    pub last_chance: Option<Instant>,
}

impl TurnTiming {
    pub(super) fn new(session: &Session, seat: Seat, now: Timestamp) -> Self {
        let (began, used) = (Instant::now(), now.since(session.updated));
        let instant_after = |time: Duration| began.checked_add(time.saturating_sub(used));
        let budget = (session.clocks.as_ref())
            .map(|clocks| Duration::from_millis(clocks.turn_budget(seat).try_into().unwrap_or(0)));
        let whole_turn = session.deadline(seat).map(|deadline| deadline.since(session.updated));
        let search_limit = (whole_turn.zip(budget))
            .map(|(whole, budget)| (whole / 4 * 3).min(budget + MAX_SEARCH_TIME));
        Self {
            began,
            budget_ends: budget.and_then(instant_after),
            search_deadline: search_limit.and_then(instant_after),
            last_chance: whole_turn.and_then(|whole| instant_after(whole / 20 * 19)),
        }
    }

    /// The bot's place in a queue, where the earliest goes first.
    pub(super) fn due(&self) -> Instant {
        let latest = self.began + MAX_DUE_TIME;
        self.budget_ends.map_or(latest, |ends| ends.min(latest))
    }

    /// How long a search that starts now may take. So time spent in a queue shortens the search.
    pub(super) fn search_time(&self) -> Duration {
        let left = self.budget_ends.map(|ends| ends.saturating_duration_since(Instant::now()));
        left.map_or(MAX_SEARCH_TIME, |left| left.min(MAX_SEARCH_TIME))
    }
}

/// `None` if there is a deadline, and `work` misses it.
pub(super) async fn finish_by<T>(
    deadline: Option<Instant>,
    work: impl Future<Output = T>,
) -> Option<T> {
    match deadline {
        Some(deadline) => timeout_at(deadline, work).await.ok(),
        None => Some(work.await),
    }
}
