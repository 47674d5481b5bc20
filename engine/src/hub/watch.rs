//! One watcher's place in a session. It is fed from memory while it keeps up, and from the
//! log when it does not, so it delays nobody and never misses an event.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::sync::mpsc;

use super::{Hub, Role, SessionId, access};
use crate::error::{Reason, Result};
use crate::referee::{Frame, History, Table};
use crate::rules::Rules;

pub struct Watch {
    hub: Arc<Hub>,
    id: SessionId,
    token: String,
    role: Role,
    /// The version of the last event given out.
    seen: u64,
    /// Events up to here are read from the log, and later ones from `feed`.
    feed_after: u64,
    backlog: Option<Box<Backlog>>,
    /// `None` once no event is to come.
    feed: Option<mpsc::Receiver<Arc<Frame>>>,
}

struct Backlog {
    history: History,
    rules: Arc<dyn Rules>,
    table: Option<Table>,
}

impl Hub {
    /// Follows a session from after a version, or from its present table, which is returned.
    pub async fn watch(
        self: &Arc<Self>,
        id: SessionId,
        token: String,
        after: Option<u64>,
    ) -> Result<(Watch, Table)> {
        let mut slot = self.slots.lease(&id).await;
        // Checked under the lease, so that a watch cannot begin after the others were ended.
        if self.stopping.load(Ordering::SeqCst) {
            return Err(Reason::ShuttingDown.because("the engine is stopping"));
        }
        let live = self.load(&mut slot, &id).await?;
        let role = access::identify(&live.table.session, &token)?;
        if role == Role::Guest && !live.table.session.charter.public {
            return Err(role.refused("a seat's or the owner's token"));
        }
        let table = live.viewable()?.clone();
        let session = &table.session;
        let seen = after.unwrap_or(session.version);
        session.check_reached("after_version", seen)?;
        let feed = (!session.status.has_ended()).then(|| slot.subscribe());
        drop(slot);
        let (hub, feed_after) = (self.clone(), session.version);
        Ok((Watch { hub, id, token, role, seen, feed_after, backlog: None, feed }, table))
    }
}

impl Watch {
    pub fn role(&self) -> Role {
        self.role
    }

    /// The next event, or `None` after the session's last.
    pub async fn next(&mut self) -> Result<Option<Arc<Frame>>> {
        let frame = loop {
            if self.seen < self.feed_after {
                break Arc::new(Box::pin(self.next_from_log()).await?);
            }
            self.backlog = None;
            let Some(feed) = &mut self.feed else { return Ok(None) };
            if let Some(frame) = feed.recv().await {
                break frame;
            }
            let (id, token) = (self.id.clone(), self.token.clone());
            *self = Box::pin(self.hub.watch(id, token, Some(self.seen))).await?.0;
        };
        self.seen = frame.table.session.version;
        if frame.table.session.status.has_ended() {
            self.feed = None;
        }
        Ok(Some(frame))
    }

    async fn next_from_log(&mut self) -> Result<Frame> {
        let backlog = match &mut self.backlog {
            Some(backlog) => backlog,
            empty => {
                let (_, history, _) = self.hub.read_log(&self.id).await?;
                let rules = self.hub.rules_of(history.charter())?;
                empty.insert(Box::new(Backlog { history, rules, table: None }))
            }
        };
        // A replay never has to wait, so it must give way by itself.
        tokio::task::coop::consume_budget().await;
        let earlier = backlog.table.take();
        let frame = backlog.history.replay(&backlog.rules, earlier, self.seen + 1).await?;
        backlog.table = Some(frame.table.clone());
        Ok(frame)
    }
}
