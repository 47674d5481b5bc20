//! Watches. A watcher gets events from memory while it keeps up, and from the stored log when it
//! does not. So it delays nobody, and never misses an event.

mod backlog;
mod limit;
mod replicas;

use std::sync::Arc;

use backlog::{Backlog, Backlogs};
pub(crate) use limit::{WatcherLimit, WatcherPermit};
use parlor_core::error::Result;
use parlor_core::referee::{AppliedEvent, Event, Table};
pub(crate) use replicas::ReplicaSync;

use crate::live::LiveSessions;
use crate::live::mailbox::Receiver;
use crate::shutdown::{Shutdown, shutting_down};
use crate::tasks::spawn_detached;
use crate::{Credentials, Role, SessionId};

pub struct Watches {
    live: Arc<LiveSessions>,
    replicas: Arc<ReplicaSync>,
    backlogs: Backlogs,
    limit: WatcherLimit,
    shutdown: Shutdown,
}

struct Subscription {
    role: Role,
    /// Events up to this version are read from the log, and later ones from the mailbox.
    subscribed_at: u64,
    /// `None` once the session has ended.
    mailbox: Option<Receiver>,
}

impl Watches {
    pub(crate) fn new(
        live: Arc<LiveSessions>,
        replicas: Arc<ReplicaSync>,
        limit: WatcherLimit,
        shutdown: &Shutdown,
    ) -> Self {
        let backlogs = Backlogs::new(live.logs.clone());
        Self { live, replicas, backlogs, limit, shutdown: shutdown.clone() }
    }

    /// Watches the events after a version, or else after the current table, which is also returned.
    pub async fn open(
        self: &Arc<Self>,
        id: SessionId,
        credentials: Credentials,
        after: Option<u64>,
    ) -> Result<(Watch, Arc<Table>)> {
        let _permit = self.limit.acquire()?;
        let (subscription, table) = self.subscribe(&id, &credentials).await?;
        let seen = after.unwrap_or(table.session.version);
        table.session.check_reached("after_version", seen)?;
        let watches = self.clone();
        Ok((Watch { watches, id, credentials, seen, subscription, backlog: None, _permit }, table))
    }

    pub(crate) fn evict_unread_logs(&self) {
        self.backlogs.evict_unread();
    }

    async fn subscribe(
        &self,
        id: &SessionId,
        credentials: &Credentials,
    ) -> Result<(Subscription, Arc<Table>)> {
        let mut slot = self.live.cache.lock(id).await;
        // Checked under the lock, so that a watch cannot begin after the others were ended.
        if self.shutdown.has_begun() {
            return Err(shutting_down());
        }
        // This comes before catching up, so that no notification falls between the two.
        self.replicas.track(&mut slot, id).await?;
        let live = self.live.load_for_read(&mut slot, id).await?;
        let role = credentials.role_in(&live.table.session)?;
        if role == Role::Guest && !live.table.session.config.public {
            return Err(role.refusal("a seat's or the owner's token"));
        }
        let table = live.viewable()?.clone();
        let mailbox = (!table.session.status.has_ended()).then(|| slot.subscribe());
        Ok((Subscription { role, subscribed_at: table.session.version, mailbox }, table))
    }
}

/// One watcher's position in a session.
pub struct Watch {
    watches: Arc<Watches>,
    id: SessionId,
    credentials: Credentials,
    /// The version of the last event that was returned.
    seen: u64,
    subscription: Subscription,
    backlog: Option<Box<Backlog>>,
    _permit: WatcherPermit,
}

impl Watch {
    pub fn role(&self) -> Role {
        self.subscription.role
    }

    /// The next event, or `None` after the session's last.
    pub async fn next(&mut self) -> Result<Option<Arc<AppliedEvent>>> {
        let applied = loop {
            if self.seen < self.subscription.subscribed_at {
                break Arc::new(Box::pin(self.next_from_log()).await?);
            }
            self.backlog = None;
            let Some(mailbox) = &self.subscription.mailbox else { return Ok(None) };
            match mailbox.receive().await {
                Some(applied) if !self.is_revoked_by(&applied.event) => break applied,
                // Subscribing again checks the token, and picks up any missed events.
                _ => Box::pin(self.subscribe_again()).await?,
            }
        };
        self.seen = applied.table.session.version;
        if applied.table.session.status.has_ended() {
            self.subscription.mailbox = None;
        }
        Ok(Some(applied))
    }

    fn is_revoked_by(&self, event: &Event) -> bool {
        event.revoked_seat().is_some_and(|seat| self.role() == Role::Seat(seat))
    }

    async fn subscribe_again(&mut self) -> Result<()> {
        let (watches, id, who) = (self.watches.clone(), self.id.clone(), self.credentials.clone());
        let subscribe = spawn_detached(async move { watches.subscribe(&id, &who).await });
        (self.subscription, _) = subscribe.await?;
        Ok(())
    }

    async fn next_from_log(&mut self) -> Result<AppliedEvent> {
        let backlog = match &mut self.backlog {
            Some(backlog) => backlog,
            empty => {
                let (watches, id) = (self.watches.clone(), self.id.clone());
                let version = self.subscription.subscribed_at;
                let open = spawn_detached(async move { watches.backlogs.open(id, version).await });
                empty.insert(Box::new(open.await?))
            }
        };
        backlog.event(self.seen + 1).await
    }
}
