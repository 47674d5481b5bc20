//! `SessionService`. The calls that `Play` also carries are in `shared`.

use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use parlor_proto::v1 as pb;
use tonic::{Request, Response, Status, Streaming};

use super::drawings::{Drawings, Studio, drawings_of};
use super::shared::{Seen, call_of, session_id};
use super::wire::session_service_server::SessionService;
use super::wire::{Content, Encoded, fields};
use super::{input, output, scene};
use crate::caller::Caller;
use crate::hub::{Action, Change, Credentials, FeedStart, Hub, Joining, Role, Sight};
use crate::limits::Limits;

type Reply<T> = Result<Response<T>, Status>;
type Written<T> = Reply<Encoded<T>>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

#[derive(Clone)]
pub struct Sessions {
    pub(super) hub: Arc<Hub>,
    pub(super) limits: Arc<Limits>,
    pub(super) studio: Arc<Studio>,
}

impl Sessions {
    pub fn new(hub: Arc<Hub>, limits: Limits) -> Self {
        Self { studio: Arc::new(Studio::new(hub.clone())), hub, limits: Arc::new(limits) }
    }
}

fn written<T>(content: impl Content<T>) -> Response<Encoded<T>> {
    Response::new(Encoded::of(content))
}

#[tonic::async_trait]
impl SessionService for Sessions {
    async fn create_session(
        &self,
        request: Request<pb::CreateSessionRequest>,
    ) -> Written<pb::CreateSessionResponse> {
        let (caller, request) = input::open(request);
        Ok(written(self.create(caller, request).await?))
    }

    async fn join_session(
        &self,
        request: Request<pb::JoinSessionRequest>,
    ) -> Written<pb::JoinSessionResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let invite = Credentials::new(caller, &request.invite_code);
        let request_id = input::secret_request_id(request.request_id)?;
        let joining = Joining {
            name: self.limits.name(&request.name)?,
            entropy: input::entropy(request.entropy)?,
        };
        let (Sight { table, role }, seat_token) =
            self.hub.join(&id, &invite, request_id, joining).await?;
        let seen = self.show(table, role, drawings_of!(request)).await;
        let seat = role.seat().unwrap_or_default() as u32;
        Ok(written(fields::<pb::JoinSessionResponse>(|out| {
            out.session(seen.session()).seat(seat).seat_token(&seat_token)
        })))
    }

    async fn get_session(
        &self,
        request: Request<pb::GetSessionRequest>,
    ) -> Written<pb::GetSessionResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let who = Credentials::new(caller, &request.seat_token);
        let (picks, drawings) = (scene::picks(&request.picks)?, drawings_of!(request));
        let sight = self.hub.get(&id, &who).await?;
        let drawn = match &picks[..] {
            [] => self.studio.draw(&sight.table, sight.role, drawings).await,
            _ => {
                Box::pin(self.studio.draw_picks(&sight.table, sight.role, drawings, &picks)).await?
            }
        };
        let seen = Seen { sight, drawn };
        Ok(written(fields::<pb::GetSessionResponse>(|out| out.session(seen.session()))))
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
    ) -> Written<pb::SubmitMoveResponse> {
        let (caller, request) = input::open(request);
        Ok(written(self.submit(caller, request).await?))
    }

    type WatchSessionStream = Replies<Encoded<pb::WatchSessionResponse>>;

    async fn watch_session(
        &self,
        request: Request<pb::WatchSessionRequest>,
    ) -> Reply<Self::WatchSessionStream> {
        let (caller, request) = input::open(request);
        let steps = stream::try_unfold(self.watch(caller, request).await?, |mut watcher| async {
            Ok(watcher.next().await?.map(|step| (Encoded::of(step), watcher)))
        });
        Ok(Response::new(steps.boxed()))
    }

    async fn resign(&self, request: Request<pb::ResignRequest>) -> Written<pb::ResignResponse> {
        let (caller, request) = input::open(request);
        let game_number = Some(request.game_number).filter(|&number| number > 0);
        let action = Action::Resign { game_number, whole_match: request.whole_match };
        let seen = self.act(call_of!(caller, request), action).await?;
        Ok(written(fields::<pb::ResignResponse>(|out| out.session(seen.session()))))
    }

    async fn make_offer(
        &self,
        request: Request<pb::MakeOfferRequest>,
    ) -> Written<pb::MakeOfferResponse> {
        let (caller, request) = input::open(request);
        let wish = input::wish(request.kind, &request.value)?;
        let action = Action::Offer { wish, expected_version: request.expected_version };
        let seen = self.act(call_of!(caller, request), action).await?;
        Ok(written(fields::<pb::MakeOfferResponse>(|out| out.session(seen.session()))))
    }

    async fn answer_offer(
        &self,
        request: Request<pb::AnswerOfferRequest>,
    ) -> Written<pb::AnswerOfferResponse> {
        let (caller, request) = input::open(request);
        let action = Action::Answer { offer: request.offer_version, accept: request.accept };
        let seen = self.act(call_of!(caller, request), action).await?;
        Ok(written(fields::<pb::AnswerOfferResponse>(|out| out.session(seen.session()))))
    }

    async fn reset_seat_token(
        &self,
        request: Request<pb::ResetSeatTokenRequest>,
    ) -> Written<pb::ResetSeatTokenResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let who = Credentials::new(caller, &request.seat_token);
        let request_id = input::secret_request_id(request.request_id)?;
        let (table, seat_token) =
            self.hub.reset_token(&id, &who, request_id, request.seat as usize).await?;
        let seen = self.show(table, Role::Owner, Drawings::default()).await;
        Ok(written(fields::<pb::ResetSeatTokenResponse>(|out| {
            out.seat_token(&seat_token).session(seen.session())
        })))
    }

    async fn abort_session(
        &self,
        request: Request<pb::AbortSessionRequest>,
    ) -> Written<pb::AbortSessionResponse> {
        let (caller, request) = input::open(request);
        let action = Action::Abort { reason: input::reason(&request.reason)? };
        let seen = self.act(call_of!(caller, request), action).await?;
        Ok(written(fields::<pb::AbortSessionResponse>(|out| out.session(seen.session()))))
    }

    async fn delete_session(
        &self,
        request: Request<pb::DeleteSessionRequest>,
    ) -> Written<pb::DeleteSessionResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let who = Credentials::new(caller, &request.seat_token);
        let remains = self.hub.delete(&id, &who).await?;
        let session = pb::Session {
            id: id.to_string(),
            game_id: remains.game,
            version: remains.version,
            status: output::status(remains.status).into(),
            ..pb::Session::default()
        };
        Ok(written(&pb::DeleteSessionResponse { session: Some(session) }))
    }

    async fn export_session(
        &self,
        request: Request<pb::ExportSessionRequest>,
    ) -> Reply<pb::ExportSessionResponse> {
        let (caller, request) = input::open(request);
        let id = session_id(&request.session_id)?;
        let who = Credentials::new(caller, &request.seat_token);
        let file = self.hub.export(id, who, request.format).await?;
        Ok(Response::new(pb::ExportSessionResponse { data: file.into_bytes() }))
    }

    async fn import_session(
        &self,
        request: Request<pb::ImportSessionRequest>,
    ) -> Written<pb::ImportSessionResponse> {
        let (caller, mut request) = input::open(request);
        let request_id = input::secret_request_id(std::mem::take(&mut request.request_id))?;
        let drawings = drawings_of!(request);
        let order = self.limits.import_order(request)?;
        let (created, warnings) = self.hub.import(&caller, request_id, order).await?;
        let seen = self.show(created.table, Role::Owner, drawings).await;
        Ok(written(fields::<pb::ImportSessionResponse>(|out| {
            out.session(seen.session()).owner_token(&created.owner_token).warnings(&warnings)
        })))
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

    type PlayStream = Replies<Encoded<pb::PlayResponse>>;

    async fn play(&self, request: Request<Streaming<pb::PlayRequest>>) -> Reply<Self::PlayStream> {
        Ok(Response::new(super::play::open(self.clone(), request).boxed()))
    }
}
