//! Watches. A watcher gets events from memory while it keeps up, and from the stored log when it
//! does not. So it delays nobody, and never misses an event.

mod limit;
mod replicas;

use std::sync::Arc;

pub(crate) use limit::{WatcherLimit, WatcherPermit};
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{AppliedEvent, Event, Table};
use parlor_core::rules::Seats;
use parlor_store::{Revision, SessionKey};
pub(crate) use replicas::ReplicaSync;

use crate::live::LiveSessions;
use crate::live::mailbox::Receiver;
use crate::log::SessionLog;
use crate::presence::{Follower, Presence, SeatWatch};
use crate::shutdown::{Shutdown, shutting_down};
use crate::tasks::spawn_detached;
use crate::{Credentials, Role, SessionId};

pub struct Watches {
    live: Arc<LiveSessions>,
    replicas: Arc<ReplicaSync>,
    presence: Arc<Presence>,
    limit: WatcherLimit,
    shutdown: Shutdown,
}

pub enum WatchItem {
    Event(Arc<AppliedEvent>),
    /// The seats that are connected, with the session as of the watcher's last event.
    Connected(Seats, Arc<Table>),
}

struct Subscription {
    role: Role,
    /// Of the log when the watcher subscribed.
    revision: Revision,
    /// When the watcher's seat had last changed hands, if it has one.
    held_since: u64,
    /// `None` if the watcher has missed nothing. Later events come from the mailbox.
    backlog: Option<Box<Backlog>>,
    /// `None` once the session has ended.
    mailbox: Option<Receiver>,
}

/// The events that a watcher has missed, which are replayed from the stored log.
struct Backlog {
    log: SessionLog,
    last_version: u64,
    /// As of the last event that was returned, so that the replay need not start again.
    table: Option<Arc<Table>>,
}

impl Backlog {
    /// `None` if the log has been rewritten or deleted since the backlog was made.
    async fn event(&mut self, version: u64) -> Result<Option<AppliedEvent>> {
        // A task yields when it calls the game, and many events need no such call.
        tokio::task::coop::consume_budget().await;
        if self.log.is_rewritten().await? {
            return Ok(None);
        }
        let applied = self.log.replay(self.table.take(), version).await?;
        self.table = Some(applied.table.clone());
        Ok(Some(applied))
    }
}

impl Watches {
    pub(crate) fn new(
        live: Arc<LiveSessions>,
        replicas: Arc<ReplicaSync>,
        presence: Arc<Presence>,
        limit: WatcherLimit,
        shutdown: &Shutdown,
    ) -> Self {
        Self { live, replicas, presence, limit, shutdown: shutdown.clone() }
    }

    /// Watches the events after a version, or else after the current table, which is also returned.
    pub async fn open(
        self: &Arc<Self>,
        id: SessionId,
        credentials: Credentials,
        after: Option<u64>,
        include_connected: bool,
    ) -> Result<(Watch, Arc<Table>)> {
        let (subscription, key, table) = self.subscribe(&id, &credentials, after).await?;
        let _permit = self.limit.acquire(&table.session.config.tenant, subscription.role)?;
        let seen = after.unwrap_or(table.session.version);
        table.session.check_reached("after_version", seen)?;
        let watches = self.clone();
        let seat = self.connect(key, &table, subscription.role);
        let follower =
            include_connected.then(|| Box::new(Follower::new(&self.presence, key, table.clone())));
        Ok((Watch { watches, id, credentials, seen, subscription, seat, follower, _permit }, table))
    }

    /// The seats that are connected to a session, for a caller who has been shown it.
    pub async fn connected(&self, id: &SessionId, table: &Table) -> Result<Seats> {
        if table.session.status.has_ended() {
            return Ok(Seats::NONE);
        }
        let key = self.live.load(&mut *self.live.cache.lock(id).await, id).await?.key;
        self.presence.connected(key, &table.session).await
    }

    fn connect(&self, key: SessionKey, table: &Table, role: Role) -> Option<SeatWatch> {
        self.presence.connect(key, &table.session, role.seat()?)
    }

    async fn subscribe(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        after: Option<u64>,
    ) -> Result<(Subscription, SessionKey, Arc<Table>)> {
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
        let (key, revision, table) = (live.key, live.revision, live.viewable()?.clone());
        let last_version = table.session.version;
        let backlog = after.filter(|&after| after < last_version).map(|_| {
            Box::new(Backlog {
                log: live.log(&self.live.logs).for_watcher(),
                last_version,
                table: None,
            })
        });
        let mailbox = (!table.session.status.has_ended()).then(|| slot.subscribe());
        let held_since = role.seat().map_or(0, |seat| table.session.players[seat].since);
        Ok((Subscription { role, revision, held_since, backlog, mailbox }, key, table))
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
    seat: Option<SeatWatch>,
    /// `None` unless the watcher has asked who is connected.
    follower: Option<Box<Follower>>,
    _permit: WatcherPermit,
}

impl Watch {
    pub fn session_id(&self) -> &SessionId {
        &self.id
    }

    pub fn role(&self) -> Role {
        self.subscription.role
    }

    /// `None` after the session's last event.
    pub async fn next(&mut self) -> Result<Option<WatchItem>> {
        let applied = loop {
            match &mut self.subscription.backlog {
                Some(backlog) if self.seen < backlog.last_version => {
                    if let Some(applied) = Box::pin(backlog.event(self.seen + 1)).await? {
                        break Arc::new(applied);
                    }
                    Box::pin(self.subscribe_again()).await?;
                    continue;
                }
                caught_up => *caught_up = None,
            }
            let Some(mailbox) = &self.subscription.mailbox else { return Ok(None) };
            let received = match &mut self.follower {
                None => mailbox.receive().await,
                // Boxed, or every idle watcher's future would have room for this.
                Some(follower) => match Box::pin(receive_or_follow(mailbox, follower)).await {
                    Some(WatchItem::Event(applied)) => Some(applied),
                    Some(connected) => {
                        // No event shows that another replica has erased a player from the session.
                        let log = (follower.key, self.subscription.revision);
                        if !Box::pin(self.watches.live.logs.is_rewritten(log)).await? {
                            return Ok(Some(connected));
                        }
                        follower.tell_again();
                        None
                    }
                    None => None,
                },
            };
            match received {
                Some(applied) if !self.is_revoked_by(&applied.event) => break applied,
                // Subscribing again checks the token, and picks up any missed events.
                _ => Box::pin(self.subscribe_again()).await?,
            }
        };
        self.seen = applied.table.session.version;
        if applied.table.session.status.has_ended() {
            self.subscription.mailbox = None;
        }
        if let (Some(seat), Event::GameStarted { .. }) = (&self.seat, &applied.event) {
            seat.note_start();
        }
        if let Some(follower) = &mut self.follower {
            follower.table = applied.table.clone();
        }
        Ok(Some(WatchItem::Event(applied)))
    }

    fn is_revoked_by(&self, event: &Event) -> bool {
        event.revoked_seat().is_some_and(|seat| self.role() == Role::Seat(seat))
    }

    async fn subscribe_again(&mut self) -> Result<()> {
        let (watches, id, who) = (self.watches.clone(), self.id.clone(), self.credentials.clone());
        let after = Some(self.seen);
        let subscribe = spawn_detached(async move { watches.subscribe(&id, &who, after).await });
        let (subscription, key, table) = subscribe.await?;
        // A token ends with its player, but the key that acted for them does not.
        if subscription.held_since != self.subscription.held_since {
            return Err(Reason::BadToken.because("the seat has changed hands"));
        }
        self.subscription = subscription;
        self.seat = self.watches.connect(key, &table, self.role());
        if let Some(follower) = &mut self.follower {
            follower.table = table.clone();
        }
        // A failover may have lost events that this watcher has seen.
        table.session.check_reached("the last version sent", self.seen)
    }
}

/// Events come first, so that no news of connections falls between the events of one commit.
async fn receive_or_follow(mailbox: &Receiver, follower: &mut Follower) -> Option<WatchItem> {
    tokio::select! {
        biased;
        applied = mailbox.receive() => applied.map(WatchItem::Event),
        seats = follower.next() => Some(WatchItem::Connected(seats, follower.table.clone())),
    }
}
