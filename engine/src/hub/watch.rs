//! One watcher's place in a session. It is fed from memory while it keeps up, and from the
//! log when it does not, so it delays nobody and never misses an event.

use std::sync::Arc;

use tokio::sync::OwnedSemaphorePermit;

use super::backlog::Backlog;
use super::detach::apart;
use super::mailbox::Receiver;
use super::{Credentials, Hub, Role, SessionId, shutting_down};
use crate::error::{Reason, Result};
use crate::metrics::{self, Counted};
use crate::referee::{Event, Frame, Table};

pub struct Watch {
    hub: Arc<Hub>,
    id: SessionId,
    credentials: Credentials,
    /// The version of the last event given out.
    seen: u64,
    subscription: Subscription,
    backlog: Option<Box<Backlog>>,
    _place: Place,
}

struct Subscription {
    role: Role,
    /// Events up to here are read from the log, and later ones from `feed`.
    feed_after: u64,
    /// `None` once no event is to come.
    feed: Option<Receiver>,
}

/// One of the limited number of watchers.
pub struct Place {
    _permit: OwnedSemaphorePermit,
    _counted: Counted,
}

impl Hub {
    /// Follows a session from after a version, or from its present table, which is returned.
    pub async fn watch(
        self: &Arc<Self>,
        id: SessionId,
        credentials: Credentials,
        after: Option<u64>,
    ) -> Result<(Watch, Arc<Table>)> {
        let _place = self.watcher_place()?;
        let (subscription, table) = self.subscribe(&id, &credentials).await?;
        let seen = after.unwrap_or(table.session.version);
        table.session.check_reached("after_version", seen)?;
        let hub = self.clone();
        Ok((Watch { hub, id, credentials, seen, subscription, backlog: None, _place }, table))
    }

    pub(super) fn watcher_place(&self) -> Result<Place> {
        let _permit = self.watcher_places.clone().try_acquire_owned().map_err(|_| {
            let limit = self.settings.limits.watchers;
            let why = format!("this engine has its limit of {limit} watchers (max_watchers)");
            Reason::LimitExceeded.because(why)
        })?;
        Ok(Place { _permit, _counted: metrics::watcher() })
    }

    async fn subscribe(
        &self,
        id: &SessionId,
        who: &Credentials,
    ) -> Result<(Subscription, Arc<Table>)> {
        let mut slot = self.slots.lease(id).await;
        // Checked under the lease, so that a watch cannot begin after the others were ended.
        if *self.stopping.borrow() {
            return Err(shutting_down());
        }
        if self.store.is_shared() {
            // Before catching up, so that no hint falls between the two.
            self.watched.add(self.load(&mut slot, id).await?.key, id);
        }
        let live = self.present(&mut slot, id).await?;
        let role = who.identify(&live.table.session)?;
        if role == Role::Guest && !live.table.session.charter.public {
            return Err(role.refused("a seat's or the owner's token"));
        }
        let table = live.viewable()?.clone();
        let feed = (!table.session.status.has_ended()).then(|| slot.subscribe());
        Ok((Subscription { role, feed_after: table.session.version, feed }, table))
    }
}

impl Watch {
    pub fn role(&self) -> Role {
        self.subscription.role
    }

    /// The next event, or `None` after the session's last.
    pub async fn next(&mut self) -> Result<Option<Arc<Frame>>> {
        let frame = loop {
            if self.seen < self.subscription.feed_after {
                break Arc::new(Box::pin(self.next_from_log()).await?);
            }
            self.backlog = None;
            let Some(feed) = &self.subscription.feed else { return Ok(None) };
            match feed.receive().await {
                Some(frame) if !self.loses_its_token_by(&frame.event) => break frame,
                _ => Box::pin(self.subscribe_again()).await?,
            }
        };
        self.seen = frame.table.session.version;
        if frame.table.session.status.has_ended() {
            self.subscription.feed = None;
        }
        Ok(Some(frame))
    }

    fn loses_its_token_by(&self, event: &Event) -> bool {
        matches!(event, Event::TokenReset { seat, .. } if self.role() == Role::Seat(*seat))
    }

    async fn subscribe_again(&mut self) -> Result<()> {
        let (hub, id, who) = (self.hub.clone(), self.id.clone(), self.credentials.clone());
        self.subscription = apart(async move { hub.subscribe(&id, &who).await }).await?.0;
        Ok(())
    }

    async fn next_from_log(&mut self) -> Result<Frame> {
        let backlog = match &mut self.backlog {
            Some(backlog) => backlog,
            empty => {
                let (hub, id) = (self.hub.clone(), self.id.clone());
                empty.insert(Box::new(Backlog::read(hub, id, self.subscription.feed_after).await?))
            }
        };
        backlog.frame(self.seen + 1).await
    }
}
