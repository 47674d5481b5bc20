//! Bots at the table, and hints.
//!
//! A commit that leaves a bot to act rouses it at once. It also sets the session's due time, so
//! that any engine takes over if this one does not see the turn through. Two engines may then
//! think at once, but a bot names the version that it saw, as people do, so only one moves.

mod hints;
mod pool;
mod turn;

use std::collections::HashMap;
use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinSet;

use super::{Hub, SessionId};
use crate::referee::Session;
use crate::settings::Settings;
use crate::time::Timestamp;
use hints::HintRates;
use pool::Pool;

/// How long a bot's turn is left to the engine that began it.
const GRACE: Duration = Duration::from_secs(3);
const LONGEST_REST: Duration = Duration::from_secs(600);

pub struct Bots {
    pool: Pool,
    pub(super) hint_rates: HintRates,
    rouse: mpsc::UnboundedSender<SessionId>,
    roused: Mutex<mpsc::UnboundedReceiver<SessionId>>,
}

impl Bots {
    pub fn new(settings: &Settings) -> Self {
        let (rouse, roused) = mpsc::unbounded_channel();
        let hint_rates = HintRates::new(settings.limits.hint_rate);
        Self {
            pool: Pool::new(settings.bot_threads),
            hint_rates,
            rouse,
            roused: Mutex::new(roused),
        }
    }

    /// Sets the session's bot to work, if one has something to do.
    pub fn rouse(&self, session: &Session) {
        if session.duty().is_some()
            && let Ok(id) = SessionId::parse(&session.charter.id)
        {
            _ = self.rouse.send(id);
        }
    }

    /// Rouses a bot that should have acted by now, and says when to look again. The rests double,
    /// so that a turn which always fails costs little.
    pub fn chase(&self, session: &Session, now: Timestamp) -> Option<Timestamp> {
        let due = due(session)?;
        if now < due {
            return Some(due);
        }
        self.rouse(session);
        Some(now.after(now.since(session.updated).min(LONGEST_REST)))
    }
}

/// When a bot is late. On a clock, that is while there is still time to move.
pub fn due(session: &Session) -> Option<Timestamp> {
    let allowance = session.deadline(session.duty()?.seat).map(|flag| flag.since(session.updated));
    Some(session.updated.after(allowance.map_or(GRACE, |time| GRACE.min(time * 3 / 4))))
}

impl Hub {
    /// A session has one turn under way at most.
    pub(super) async fn run_bots(self: &Arc<Self>) -> Infallible {
        let mut roused = self.bots.roused.lock().await;
        let mut turns = JoinSet::new();
        // Each with whether it has been roused again meanwhile.
        let mut busy: HashMap<SessionId, bool> = HashMap::new();
        loop {
            let next = tokio::select! {
                Some(id) = roused.recv() => match busy.get_mut(&id) {
                    Some(again) => {
                        *again = true;
                        None
                    }
                    None => Some(id),
                },
                Some(ended) = turns.join_next() => {
                    ended.ok().filter(|id| busy.remove(id) == Some(true))
                }
            };
            let Some(id) = next else { continue };
            busy.insert(id.clone(), false);
            let hub = self.clone();
            turns.spawn(async move {
                _ = AssertUnwindSafe(hub.take_turn(&id)).catch_unwind().await;
                id
            });
        }
    }
}
