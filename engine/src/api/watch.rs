//! The calls of `SessionService` that answer with a stream.

use std::sync::Arc;

use futures_util::stream::{self, Stream, StreamExt};
use parlor_core::error::Result;
use parlor_core::referee::{AppliedEvent, Table};
use parlor_proto::v1 as pb;
use parlor_sessions::{Caller, Change, Credentials, FeedStart, Role, SessionId, Watch};

use super::render_cache::{Include, RenderCache, Rendered, include_of};
use super::{SessionsApi, input, output};

impl SessionsApi {
    pub(super) async fn watch(
        &self,
        caller: Caller,
        request: pb::WatchSessionRequest,
    ) -> Result<Watcher> {
        let id = input::session_id(&request.session_id)?;
        let credentials = Credentials::new(caller, &request.seat_token);
        let (watch, table) =
            self.sessions.watches.open(id.clone(), credentials, request.after_version).await?;
        Ok(Watcher {
            render_cache: self.render_cache.clone(),
            watch,
            id,
            events_to_replay: (request.after_version)
                .map_or(0, |seen| table.session.version.saturating_sub(seen)),
            snapshot: request.after_version.is_none().then_some(table),
            include: include_of!(request),
        })
    }

    pub(super) async fn feed(
        &self,
        caller: Caller,
        request: pb::WatchSessionsRequest,
    ) -> Result<impl Stream<Item = Result<pb::WatchSessionsResponse>> + use<>> {
        let start = match request.cursor.trim() {
            "" if request.from_now => FeedStart::Now,
            cursor => FeedStart::After(cursor.into()),
        };
        let feed = self.sessions.feed.open(caller, start).await?;
        let first = pb::WatchSessionsResponse { cursor: feed.cursor(), ..Default::default() };
        let changes = stream::try_unfold(feed, |mut feed| async {
            let (session, deleted) = match feed.next().await? {
                Change::Changed(listed) => (output::summary(listed, true), false),
                Change::Deleted { id, tombstone } => (output::deleted_summary(id, tombstone), true),
            };
            let (session, cursor) = (Some(session), feed.cursor());
            Ok(Some((pb::WatchSessionsResponse { session, deleted, cursor }, feed)))
        });
        Ok(stream::iter([Ok(first)]).chain(changes))
    }
}

pub struct Watcher {
    render_cache: Arc<RenderCache>,
    watch: Watch,
    id: SessionId,
    /// The events from before the watch began that are still to be sent.
    events_to_replay: u64,
    /// The session as it was when the watch began, if that is still to be sent.
    snapshot: Option<Arc<Table>>,
    include: Include,
}

impl Watcher {
    pub fn session_id(&self) -> &str {
        &self.id
    }

    pub fn is_replaying(&self) -> bool {
        self.events_to_replay > 0
    }

    /// `None` after the session's last event.
    pub async fn next(&mut self) -> Result<Option<Update>> {
        let kind = match self.snapshot.take() {
            Some(table) => Some(UpdateKind::Snapshot(table)),
            None => self.watch.next().await?.map(UpdateKind::Event),
        };
        let Some(kind) = kind else { return Ok(None) };
        self.events_to_replay = self.events_to_replay.saturating_sub(1);
        let role = self.watch.role();
        let rendered = self.render_cache.render(kind.table(), role, self.include).await;
        Ok(Some(Update { kind, role, rendered }))
    }
}

/// A message that has yet to be built. It is only a few pointers, so it can wait cheaply for a
/// slow client.
pub struct Update {
    kind: UpdateKind,
    role: Role,
    rendered: Option<Arc<Rendered>>,
}

enum UpdateKind {
    Snapshot(Arc<Table>),
    Event(Arc<AppliedEvent>),
}

impl UpdateKind {
    fn table(&self) -> &Table {
        match self {
            Self::Snapshot(table) => table,
            Self::Event(applied) => &applied.table,
        }
    }
}

impl Update {
    pub fn message(&self) -> pb::WatchSessionResponse {
        let event = match &self.kind {
            UpdateKind::Snapshot(_) => None,
            UpdateKind::Event(applied) => Some(output::event(applied, self.role)),
        };
        let session = output::session(self.kind.table(), self.role, self.rendered.as_deref());
        pb::WatchSessionResponse { event, session: Some(session) }
    }
}
