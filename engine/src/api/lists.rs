//! The calls that list sessions and follow their changes.

use futures_util::stream::{self, Stream, StreamExt};
use parlor_core::error::Result;
use parlor_core::referee::Status;
use parlor_proto::v1 as pb;
use parlor_sessions::{Caller, Change, FeedStart, Filter};

use super::input::invalid;
use super::{SessionsApi, input, output};
use crate::limits::Limits;

impl SessionsApi {
    pub(super) async fn list(
        &self,
        caller: Caller,
        request: pb::ListSessionsRequest,
    ) -> Result<pb::ListSessionsResponse> {
        let (filter, size) = (self.limits.filter(&request)?, input::page_size(request.page_size)?);
        let page =
            self.sessions.lister.list(&caller, filter, size, request.page_token.trim()).await?;
        let is_owner = matches!(caller, Caller::Tenant(_));
        Ok(pb::ListSessionsResponse {
            sessions: page.sessions.into_iter().map(|it| output::summary(it, is_owner)).collect(),
            next_page_token: page.next_token,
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

    pub(super) async fn changes(
        &self,
        _: Caller,
        _: pb::ListChangesRequest,
    ) -> Result<pb::ListChangesResponse> {
        Err(parlor_core::error::Reason::EngineFault.because("ListChanges is not built"))
    }
}

impl Limits {
    fn filter(&self, request: &pb::ListSessionsRequest) -> Result<Filter> {
        let status = match pb::SessionStatus::try_from(request.status) {
            Ok(pb::SessionStatus::Unspecified) => None,
            Ok(pb::SessionStatus::Waiting) => Some(Status::Waiting),
            Ok(pb::SessionStatus::Active) => Some(Status::Active),
            Ok(pb::SessionStatus::Finished) => Some(Status::Finished),
            Ok(pb::SessionStatus::Aborted) => Some(Status::Aborted),
            Err(_) => return invalid(format!("status {} is no SessionStatus", request.status)),
        };
        let player = match self.short_text("player_id", &request.player_id)? {
            id if !id.is_empty() => Some((id, request.players_turn)),
            _ if request.players_turn => return invalid("players_turn needs a player_id"),
            _ => None,
        };
        let game = input::game_id(&request.game_id)?;
        let game = Some(game).filter(|game| !game.is_empty());
        Ok(Filter { game, status, labels: self.labels(&request.labels)?, player })
    }
}
