//! `SessionService`. The calls that `Play` also carries are in `shared`.

use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use parlor_proto::v1::{self as pb, session_service_server::SessionService};
use tonic::{Request, Response, Status, Streaming};

use super::scene::{self, Drawings, drawings_of};
use super::shared::{call_of, session_id};
use super::{input, output};
use crate::caller::Caller;
use crate::hub::{Action, Change, Credentials, FeedStart, Hub, Joining, Role, Sight};
use crate::limits::Limits;

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

#[derive(Clone)]
pub struct Sessions {
    pub hub: Arc<Hub>,
    pub limits: Arc<Limits>,
}

#[tonic::async_trait]
impl SessionService for Sessions {
    async fn create_session(
        &self,
        request: Request<pb::CreateSessionRequest>,
    ) -> Reply<pb::CreateSessionResponse> {
        let (caller, request) = input::open(request);
        Ok(Response::new(self.create(caller, request).await?))
    }

    async fn join_session(
        &self,
        request: Request<pb::JoinSessionRequest>,
    ) -> Reply<pb::JoinSessionResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let invite = Credentials::new(caller, &request.invite_code);
        let request_id = input::secret_request_id(request.request_id)?;
        let joining = Joining {
            name: self.limits.name(&request.name)?,
            entropy: input::entropy(request.entropy)?,
        };
        let (Sight { table, role }, seat_token) =
            self.hub.join(id, invite, request_id, joining).await?;
        let session = self.show(&table, role, drawings_of!(request)).await;
        let seat = role.seat().unwrap_or_default() as u32;
        Ok(Response::new(pb::JoinSessionResponse { session, seat, seat_token }))
    }

    async fn get_session(
        &self,
        request: Request<pb::GetSessionRequest>,
    ) -> Reply<pb::GetSessionResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let who = Credentials::new(caller, &request.seat_token);
        let (picks, drawings) = (scene::picks(&request.picks)?, drawings_of!(request));
        let sight = self.hub.get(&id, &who).await?;
        let session = match &picks[..] {
            [] => self.show(&sight.table, sight.role, drawings).await,
            picks => Box::pin(self.show_picks(sight, drawings, picks)).await?,
        };
        Ok(Response::new(pb::GetSessionResponse { session }))
    }

    async fn list_sessions(
        &self,
        request: Request<pb::ListSessionsRequest>,
    ) -> Reply<pb::ListSessionsResponse> {
        let (caller, request) = input::open(request);
        let (filter, size) = (self.limits.filter(&request)?, input::page_size(request.page_size)?);
        let page = self.hub.list(&caller, filter, size, request.page_token.trim()).await?;
        let is_owner = matches!(caller, Caller::Tenant(_));
        let show = |(summary, head)| output::summary(summary, head, is_owner);
        Ok(Response::new(pb::ListSessionsResponse {
            sessions: page.sessions.into_iter().map(show).collect(),
            next_page_token: page.next_token,
        }))
    }

    async fn submit_move(
        &self,
        request: Request<pb::SubmitMoveRequest>,
    ) -> Reply<pb::SubmitMoveResponse> {
        let (caller, request) = input::open(request);
        Ok(Response::new(self.submit(caller, request).await?))
    }

    type WatchSessionStream = Replies<pb::WatchSessionResponse>;

    async fn watch_session(
        &self,
        request: Request<pb::WatchSessionRequest>,
    ) -> Reply<Self::WatchSessionStream> {
        let (caller, request) = input::open(request);
        let steps = stream::try_unfold(self.watch(caller, request).await?, |mut watcher| async {
            let Some(step) = watcher.next().await? else { return Ok(None) };
            Ok(Some((watcher.show(step).await, watcher)))
        });
        Ok(Response::new(steps.boxed()))
    }

    async fn resign(&self, request: Request<pb::ResignRequest>) -> Reply<pb::ResignResponse> {
        let (caller, request) = input::open(request);
        let game_number = Some(request.game_number).filter(|&number| number > 0);
        let action = Action::Resign { game_number, whole_match: request.whole_match };
        let session = self.act(call_of!(caller, request), action).await?;
        Ok(Response::new(pb::ResignResponse { session }))
    }

    async fn make_offer(
        &self,
        request: Request<pb::MakeOfferRequest>,
    ) -> Reply<pb::MakeOfferResponse> {
        let (caller, request) = input::open(request);
        let wish = input::wish(request.kind, &request.value)?;
        let action = Action::Offer { wish, expected_version: request.expected_version };
        let session = self.act(call_of!(caller, request), action).await?;
        Ok(Response::new(pb::MakeOfferResponse { session }))
    }

    async fn answer_offer(
        &self,
        request: Request<pb::AnswerOfferRequest>,
    ) -> Reply<pb::AnswerOfferResponse> {
        let (caller, request) = input::open(request);
        let action = Action::Answer { offer: request.offer_version, accept: request.accept };
        let session = self.act(call_of!(caller, request), action).await?;
        Ok(Response::new(pb::AnswerOfferResponse { session }))
    }

    async fn reset_seat_token(
        &self,
        request: Request<pb::ResetSeatTokenRequest>,
    ) -> Reply<pb::ResetSeatTokenResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let who = Credentials::new(caller, &request.seat_token);
        let request_id = input::secret_request_id(request.request_id)?;
        let (table, seat_token) =
            self.hub.reset_token(id, who, request_id, request.seat as usize).await?;
        let session = self.show(&table, Role::Owner, Drawings::default()).await;
        Ok(Response::new(pb::ResetSeatTokenResponse { seat_token, session }))
    }

    async fn abort_session(
        &self,
        request: Request<pb::AbortSessionRequest>,
    ) -> Reply<pb::AbortSessionResponse> {
        let (caller, request) = input::open(request);
        let action = Action::Abort { reason: input::reason(&request.reason)? };
        let session = self.act(call_of!(caller, request), action).await?;
        Ok(Response::new(pb::AbortSessionResponse { session }))
    }

    async fn delete_session(
        &self,
        request: Request<pb::DeleteSessionRequest>,
    ) -> Reply<pb::DeleteSessionResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let who = Credentials::new(caller, &request.seat_token);
        let remains = self.hub.delete(id.clone(), who).await?;
        let session = pb::Session {
            id: id.to_string(),
            game_id: remains.game,
            version: remains.version,
            status: output::status(remains.status),
            ..pb::Session::default()
        };
        Ok(Response::new(pb::DeleteSessionResponse { session: Some(session) }))
    }

    async fn export_session(
        &self,
        request: Request<pb::ExportSessionRequest>,
    ) -> Reply<pb::ExportSessionResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let who = Credentials::new(caller, &request.seat_token);
        let file = self.hub.export(&id, &who, &request.format).await?;
        Ok(Response::new(pb::ExportSessionResponse { data: file.into_bytes() }))
    }

    async fn import_session(
        &self,
        request: Request<pb::ImportSessionRequest>,
    ) -> Reply<pb::ImportSessionResponse> {
        let (caller, mut request) = input::open(request);
        let request_id = input::secret_request_id(std::mem::take(&mut request.request_id))?;
        let drawings = drawings_of!(request);
        let order = self.limits.import_order(request)?;
        let (created, warnings) = self.hub.import(&caller, request_id, order).await?;
        let session = self.show(&created.table, Role::Owner, drawings).await;
        let owner_token = created.owner_token;
        Ok(Response::new(pb::ImportSessionResponse { session, owner_token, warnings }))
    }

    type WatchSessionsStream = Replies<pb::WatchSessionsResponse>;

    async fn watch_sessions(
        &self,
        request: Request<pb::WatchSessionsRequest>,
    ) -> Reply<Self::WatchSessionsStream> {
        let (caller, request) = input::open(request);
        let start = match request.cursor.trim() {
            "" if request.from_now => FeedStart::Now,
            cursor => FeedStart::After(cursor.into()),
        };
        let feed = self.hub.feed(caller, start).await?;
        let first = pb::WatchSessionsResponse { cursor: feed.cursor(), ..Default::default() };
        let changes = stream::try_unfold(feed, |mut feed| async {
            let (session, deleted) = match feed.next().await? {
                Change::Changed(summary, head) => (output::summary(summary, head, true), false),
                Change::Deleted(id, remains) => (output::deleted_summary(id, remains), true),
            };
            let (session, cursor) = (Some(session), feed.cursor());
            Ok(Some((pb::WatchSessionsResponse { session, deleted, cursor }, feed)))
        });
        Ok(Response::new(stream::iter([Ok(first)]).chain(changes).boxed()))
    }

    type PlayStream = Replies<pb::PlayResponse>;

    async fn play(&self, request: Request<Streaming<pb::PlayRequest>>) -> Reply<Self::PlayStream> {
        Ok(Response::new(super::play::open(self.clone(), request).boxed()))
    }
}
