//! `SessionService`.

use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use parlor_proto::v1::{self as pb, session_service_server::SessionService};
use tonic::{Request, Response, Status};

use super::{input, output};
use crate::hub::{Action, Hub, Joining, Role, SessionId, Sight};
use crate::referee::Table;

type Reply<T> = Result<Response<T>, Status>;

#[derive(Clone)]
pub struct Sessions(pub Arc<Hub>);

impl Sessions {
    async fn show(&self, table: &Table, role: Role, include_text: bool) -> Option<pb::Session> {
        let text = if include_text { self.0.draw(table, role).await } else { String::new() };
        Some(output::session(table, role, text))
    }

    async fn act(&self, call: Call, action: Action) -> Result<Option<pb::Session>, Status> {
        let (id, request) =
            (SessionId::parse(&call.session_id)?, input::request_id(call.request_id)?);
        let Sight { table, role } = self.0.act(id, call.seat_token, request, action).await?;
        Ok(self.show(&table, role, call.include_text).await)
    }
}

/// The fields that the requests for an [`Action`] share.
struct Call {
    session_id: String,
    seat_token: String,
    request_id: String,
    include_text: bool,
}

macro_rules! call_of {
    ($request:ident) => {
        Call {
            session_id: $request.session_id,
            seat_token: $request.seat_token,
            request_id: $request.request_id,
            include_text: $request.include_text,
        }
    };
}

#[tonic::async_trait]
impl SessionService for Sessions {
    async fn create_session(
        &self,
        request: Request<pb::CreateSessionRequest>,
    ) -> Reply<pb::CreateSessionResponse> {
        let mut request = request.into_inner();
        let request_id = input::secret_request_id(std::mem::take(&mut request.request_id))?;
        let include_text = request.include_text;
        let created = self.0.create(request_id, input::session_order(request)?).await?;
        Ok(Response::new(pb::CreateSessionResponse {
            session: self.show(&created.table, Role::Owner, include_text).await,
            seat_tokens: created.seat_tokens,
            owner_token: created.owner_token,
            invite_code: created.invite_code,
        }))
    }

    async fn join_session(
        &self,
        request: Request<pb::JoinSessionRequest>,
    ) -> Reply<pb::JoinSessionResponse> {
        let request = request.into_inner();
        let id = SessionId::parse(&request.session_id)?;
        let request_id = input::secret_request_id(request.request_id)?;
        let joining = Joining {
            invite_code: request.invite_code,
            name: input::name(&request.name)?,
            entropy: input::entropy(request.entropy)?,
        };
        let (Sight { table, role }, seat_token) = self.0.join(id, request_id, joining).await?;
        let session = self.show(&table, role, request.include_text).await;
        let seat = role.seat().unwrap_or_default() as u32;
        Ok(Response::new(pb::JoinSessionResponse { session, seat, seat_token }))
    }

    async fn get_session(
        &self,
        request: Request<pb::GetSessionRequest>,
    ) -> Reply<pb::GetSessionResponse> {
        let request = request.into_inner();
        let id = SessionId::parse(&request.session_id)?;
        let Sight { table, role } = self.0.get(&id, &request.seat_token).await?;
        let session = self.show(&table, role, request.include_text).await;
        Ok(Response::new(pb::GetSessionResponse { session }))
    }

    async fn list_sessions(
        &self,
        request: Request<pb::ListSessionsRequest>,
    ) -> Reply<pb::ListSessionsResponse> {
        let request = request.into_inner();
        let (filter, size) = (input::filter(&request)?, input::page_size(request.page_size)?);
        let page = self.0.list(filter, size, request.page_token.trim()).await?;
        Ok(Response::new(pb::ListSessionsResponse {
            sessions: page.sessions.into_iter().map(output::summary).collect(),
            next_page_token: page.next_token,
        }))
    }

    async fn submit_move(
        &self,
        request: Request<pb::SubmitMoveRequest>,
    ) -> Reply<pb::SubmitMoveResponse> {
        let request = request.into_inner();
        let action = Action::Move {
            text: input::move_text(&request.r#move)?,
            expected_version: request.expected_version,
            entropy: input::entropy(request.entropy)?,
        };
        let session = self.act(call_of!(request), action).await?;
        Ok(Response::new(pb::SubmitMoveResponse { session }))
    }

    type WatchSessionStream = BoxStream<'static, Result<pb::WatchSessionResponse, Status>>;

    async fn watch_session(
        &self,
        request: Request<pb::WatchSessionRequest>,
    ) -> Reply<Self::WatchSessionStream> {
        let pb::WatchSessionRequest { session_id, seat_token, after_version, include_text } =
            request.into_inner();
        let id = SessionId::parse(&session_id)?;
        let (watch, table) = self.0.watch(id, seat_token, after_version).await?;
        let mut present = None;
        if after_version.is_none() {
            let session = self.show(&table, watch.role(), include_text).await;
            present = Some(Ok(pb::WatchSessionResponse { event: None, session }));
        }
        let events =
            stream::try_unfold((self.clone(), watch), move |(api, mut watch)| async move {
                let Some(frame) = watch.next().await? else { return Ok(None) };
                let event = Some(output::event(&frame, watch.role()));
                let session = api.show(&frame.table, watch.role(), include_text).await;
                Ok(Some((pb::WatchSessionResponse { event, session }, (api, watch))))
            });
        Ok(Response::new(stream::iter(present).chain(events).boxed()))
    }

    async fn resign(&self, request: Request<pb::ResignRequest>) -> Reply<pb::ResignResponse> {
        let request = request.into_inner();
        let game_number = Some(request.game_number).filter(|&number| number > 0);
        let session = self.act(call_of!(request), Action::Resign { game_number }).await?;
        Ok(Response::new(pb::ResignResponse { session }))
    }

    async fn abort_session(
        &self,
        request: Request<pb::AbortSessionRequest>,
    ) -> Reply<pb::AbortSessionResponse> {
        let request = request.into_inner();
        let action = Action::Abort { reason: input::reason(&request.reason)? };
        let session = self.act(call_of!(request), action).await?;
        Ok(Response::new(pb::AbortSessionResponse { session }))
    }

    async fn delete_session(
        &self,
        request: Request<pb::DeleteSessionRequest>,
    ) -> Reply<pb::DeleteSessionResponse> {
        let request = request.into_inner();
        let id = SessionId::parse(&request.session_id)?;
        let remains = self.0.delete(id.clone(), request.seat_token).await?;
        let session = pb::Session {
            id: id.to_string(),
            game_id: remains.game,
            version: remains.version,
            status: output::status(remains.status),
            ..pb::Session::default()
        };
        Ok(Response::new(pb::DeleteSessionResponse { session: Some(session) }))
    }
}
