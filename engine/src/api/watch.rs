//! `WatchSession`, and which seats have a watch open.

use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::referee::{AppliedEvent, Table};
use parlor_core::rules::Seats;
use parlor_proto::v1 as pb;
use parlor_sessions::{Caller, Role, SessionId, Watch, WatchItem};

use super::output::{Baseline, Sent};
use super::render_cache::{Include, RenderCache, Rendered, include_of};
use super::{SessionsApi, input, output};

impl SessionsApi {
    pub(super) async fn watch(
        &self,
        caller: Caller,
        request: pb::WatchSessionRequest,
    ) -> Result<Watcher> {
        let id = input::session_id(&request.session_id)?;
        let credentials =
            self.sessions.credentials(caller, &request.seat_token, request.as_seat)?;
        let pb::WatchSessionRequest { after_version, include_connected, .. } = request;
        let wants_changes = input::wants_changes(request.detail)?;
        if include_connected {
            self.sessions.check_upgraded("include_connected")?;
        }
        let watches = &self.sessions.watches;
        let (watch, table) =
            watches.open(id, credentials, after_version, include_connected).await?;
        let missed = after_version.map_or(0, |seen| table.session.version.saturating_sub(seen));
        Ok(Watcher {
            render_cache: self.render_cache.clone(),
            watch,
            events_to_replay: missed.try_into().unwrap_or(u32::MAX),
            next: if after_version.is_none() { Next::Snapshot(table) } else { Next::Whole },
            include: include_of!(request),
            wants_changes,
        })
    }

    pub(super) async fn add_connected(
        &self,
        id: &SessionId,
        table: &Table,
        session: &mut pb::Session,
    ) -> Result<()> {
        self.sessions.check_upgraded("include_connected")?;
        set_connected(session, self.sessions.watches.connected(id, table).await?);
        Ok(())
    }
}

fn set_connected(session: &mut pb::Session, connected: Seats) {
    for (number, seat) in session.seats.iter_mut().enumerate() {
        seat.connected = Some(connected.contains(number));
    }
}

/// Every idle watch has one of these, so it is kept small.
pub struct Watcher {
    render_cache: Arc<RenderCache>,
    watch: Watch,
    /// The events from before the watch began that are still to be sent.
    events_to_replay: u32,
    next: Next,
    include: Include,
    wants_changes: bool,
}

/// What the next message's session is.
enum Next {
    /// The session as it was when the watch began.
    Snapshot(Arc<Table>),
    Whole,
    ChangesTo(Baseline),
}

impl Watcher {
    pub fn session_id(&self) -> &str {
        self.watch.session_id()
    }

    pub fn is_replaying(&self) -> bool {
        self.events_to_replay > 0
    }

    /// `None` after the session's last event.
    pub async fn next(&mut self) -> Result<Option<Update>> {
        let kind = match &self.next {
            Next::Snapshot(table) => Some(UpdateKind::Snapshot(table.clone())),
            Next::Whole | Next::ChangesTo(_) => self.watch.next().await?.map(|item| match item {
                WatchItem::Event(applied) => UpdateKind::Event(applied),
                WatchItem::Connected(seats, table) => UpdateKind::Connected(seats, table),
            }),
        };
        let Some(kind) = kind else { return Ok(None) };
        self.events_to_replay = self.events_to_replay.saturating_sub(1);
        let role = self.watch.role();
        let rendered = self.render_cache.render(kind.table(), role, self.include).await;
        let sent = self.wants_changes.then(|| Baseline {
            table: kind.table().clone(),
            sent: Some(Sent {
                had_connected: kind.connected().is_some(),
                rendered: rendered.as_ref().map(|rendered| rendered.digests().clone()),
            }),
        });
        let next = sent.map_or(Next::Whole, Next::ChangesTo);
        let baseline = match std::mem::replace(&mut self.next, next) {
            Next::ChangesTo(baseline) => Some(baseline),
            Next::Snapshot(_) | Next::Whole => None,
        };
        Ok(Some(Update { kind, role, rendered, baseline }))
    }
}

/// A message that has yet to be built. It is only a few pointers, so it can wait cheaply for a
/// slow client.
pub struct Update {
    kind: UpdateKind,
    role: Role,
    rendered: Option<Arc<Rendered>>,
    baseline: Option<Baseline>,
}

enum UpdateKind {
    Snapshot(Arc<Table>),
    Event(Arc<AppliedEvent>),
    Connected(Seats, Arc<Table>),
}

impl UpdateKind {
    fn table(&self) -> &Arc<Table> {
        match self {
            Self::Snapshot(table) | Self::Connected(_, table) => table,
            Self::Event(applied) => &applied.table,
        }
    }

    fn connected(&self) -> Option<Seats> {
        match self {
            Self::Connected(seats, _) => Some(*seats),
            Self::Snapshot(_) | Self::Event(_) => None,
        }
    }
}

impl Update {
    pub fn message(&self) -> pb::WatchSessionResponse {
        let event = match &self.kind {
            UpdateKind::Snapshot(_) | UpdateKind::Connected(..) => None,
            UpdateKind::Event(applied) => Some(output::event(applied, self.role)),
        };
        let (table, connected) = (self.kind.table(), self.kind.connected());
        let rendered = self.rendered.as_deref();
        let mut session = match &self.baseline {
            None => output::session(table, self.role, rendered),
            Some(baseline) => pb::Session {
                // Only an event changes it, and the event has it.
                update_time: None,
                ..output::session_changes(baseline, table, self.role, rendered, connected.is_some())
            },
        };
        if let Some(seats) = connected {
            set_connected(&mut session, seats);
        }
        pb::WatchSessionResponse { event, session: Some(session) }
    }
}
