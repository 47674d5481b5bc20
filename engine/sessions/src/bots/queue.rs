//! Wakes a session's bot, and decides when a bot is late.

use std::time::Duration;

use parlor_core::referee::Session;
use parlor_core::time::Timestamp;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::SessionId;

/// How long a bot's turn is left to the engine that began it.
const TAKEOVER_DELAY: Duration = Duration::from_secs(3);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(crate) struct BotQueue(UnboundedSender<SessionId>);

impl BotQueue {
    pub(crate) fn new() -> (Self, UnboundedReceiver<SessionId>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), receiver)
    }

    /// Queues the session if one of its bots has something to do.
    pub(crate) fn wake(&self, session: &Session) {
        if !session.bot_tasks().is_empty()
            && let Ok(id) = SessionId::parse(&session.config.id)
        {
            _ = self.0.send(id);
        }
    }

    /// Wakes a bot that should have acted by now, and returns when to check again. The delay
    /// doubles each time, so that a turn which always fails costs little.
    pub(crate) fn wake_if_late(&self, session: &Session, now: Timestamp) -> Option<Timestamp> {
        let due = Self::due_time(session)?;
        if now < due {
            return Some(due);
        }
        self.wake(session);
        Some(now.after(now.since(session.updated).min(MAX_RETRY_DELAY)))
    }

    /// When the session's bots count as late. That is while they still have time to move.
    pub(crate) fn due_time(session: &Session) -> Option<Timestamp> {
        let tasks = session.bot_tasks();
        if tasks.is_empty() {
            return None;
        }
        let deadlines = tasks.iter().filter_map(|task| session.deadline(task.seat));
        let deadline = deadlines.chain(session.phase_deadline()).min();
        let time_left = deadline.map(|deadline| deadline.since(session.updated));
        let delay = time_left.map_or(TAKEOVER_DELAY, |time| TAKEOVER_DELAY.min(time * 3 / 4));
        Some(session.updated.after(delay))
    }
}
