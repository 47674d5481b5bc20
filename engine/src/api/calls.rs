//! The calls of `SessionService`, as functions from a request message to a response message. They
//! know no transport, so `Play` uses them too.
//!
//! The calls that `Play` carries return a closure that builds the response. It is far smaller than
//! the response, so it can wait cheaply for a slow client.

use std::mem::take;
use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::text::clean;
use parlor_proto::v1 as pb;
use parlor_sessions::{
    Action, Caller, Created, Credentials, JoinRequest, Role, SessionView, Sessions,
};

use super::render_cache::{Include, RenderCache, Rendered, include_of};
use super::shown_text::with_cleaned;
use super::{input, output, scene};
use crate::limits::Limits;

#[derive(Clone)]
pub struct SessionsApi {
    pub(super) sessions: Arc<Sessions>,
    pub(super) render_cache: Arc<RenderCache>,
    pub(super) limits: Arc<Limits>,
}

/// The fields that all requests for an [`Action`] have.
struct ActionFields {
    session_id: String,
    credentials: Credentials,
    request_id: String,
    include: Include,
}

macro_rules! action_fields {
    ($caller:ident, $request:ident) => {
        ActionFields {
            session_id: $request.session_id,
            credentials: Credentials::new($caller, &$request.seat_token),
            request_id: $request.request_id,
            include: include_of!($request),
        }
    };
}

impl SessionsApi {
    pub fn new(sessions: Arc<Sessions>, limits: Limits) -> Self {
        let render_cache = Arc::new(RenderCache::new(sessions.clone()));
        Self { sessions, render_cache, limits: Arc::new(limits) }
    }

    pub(super) async fn create(
        &self,
        caller: Caller,
        request: pb::CreateSessionRequest,
    ) -> Result<impl Fn() -> pb::CreateSessionResponse + use<>> {
        let include = include_of!(request);
        let caller = &caller;
        let create = |mut request: pb::CreateSessionRequest| async move {
            let request_id = input::secret_request_id(take(&mut request.request_id))?;
            let request = self.limits.create_request(request)?;
            self.sessions.creator.create(caller, request_id, request).await
        };
        let Created { table, seat_tokens, owner_token, invite_code } =
            with_cleaned(request, create).await?;
        input::log_session(&table.session.config.id);
        let view = self.render(SessionView { table, role: Role::Owner }, include).await;
        Ok(move || pb::CreateSessionResponse {
            session: view.session(),
            seat_tokens: seat_tokens.clone(),
            owner_token: owner_token.clone(),
            invite_code: invite_code.clone(),
        })
    }

    pub(super) async fn join(
        &self,
        caller: Caller,
        request: pb::JoinSessionRequest,
    ) -> Result<pb::JoinSessionResponse> {
        let id = input::session_id(&request.session_id)?;
        let invite = Credentials::new(caller, &request.invite_code);
        let (include, id, invite) = (include_of!(request), &id, &invite);
        let join = |request: pb::JoinSessionRequest| async move {
            let request_id = input::secret_request_id(request.request_id)?;
            let (name, entropy) =
                (self.limits.name(&request.name)?, input::entropy(request.entropy)?);
            self.sessions.commands.join(id, invite, request_id, JoinRequest { name, entropy }).await
        };
        let (view, seat_token) = with_cleaned(request, join).await?;
        let seat = view.role.seat().unwrap_or_default() as u32;
        let session = self.render(view, include).await.session();
        Ok(pb::JoinSessionResponse { session, seat, seat_token })
    }

    pub(super) async fn get(
        &self,
        caller: Caller,
        request: pb::GetSessionRequest,
    ) -> Result<pb::GetSessionResponse> {
        let id = input::session_id(&request.session_id)?;
        let credentials = Credentials::new(caller, &request.seat_token);
        let (picks, include) = (scene::picks(&request.picks)?, include_of!(request));
        let view = self.sessions.get(&id, &credentials).await?;
        if picks.is_empty() {
            return Ok(pb::GetSessionResponse {
                session: self.render(view, include).await.session(),
            });
        }
        let rendered =
            Box::pin(self.render_cache.render_with_picks(&view, include, &picks)).await?;
        let session = output::session(&view.table, view.role, rendered.as_ref());
        Ok(pb::GetSessionResponse { session: Some(session) })
    }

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

    pub(super) async fn submit(
        &self,
        caller: Caller,
        request: pb::SubmitMoveRequest,
    ) -> Result<impl Fn() -> pb::SubmitMoveResponse + use<>> {
        let action = Action::Move {
            text: input::move_text(&request.r#move)?,
            expected_version: request.expected_version,
            entropy: input::entropy(request.entropy)?,
        };
        let view = self.act(action_fields!(caller, request), action).await?;
        Ok(move || pb::SubmitMoveResponse { session: view.session() })
    }

    pub(super) async fn resign_seat(
        &self,
        caller: Caller,
        request: pb::ResignRequest,
    ) -> Result<pb::ResignResponse> {
        let game_number = Some(request.game_number).filter(|&number| number > 0);
        let action = Action::Resign { game_number, whole_match: request.whole_match };
        let session = self.act(action_fields!(caller, request), action).await?.session();
        Ok(pb::ResignResponse { session })
    }

    pub(super) async fn offer(
        &self,
        caller: Caller,
        request: pb::MakeOfferRequest,
    ) -> Result<pb::MakeOfferResponse> {
        let action = Action::Offer {
            request: input::offer_request(request.kind, &request.value)?,
            expected_version: request.expected_version,
        };
        let session = self.act(action_fields!(caller, request), action).await?.session();
        Ok(pb::MakeOfferResponse { session })
    }

    pub(super) async fn answer(
        &self,
        caller: Caller,
        request: pb::AnswerOfferRequest,
    ) -> Result<pb::AnswerOfferResponse> {
        let action = Action::Answer { offer: request.offer_version, accept: request.accept };
        let session = self.act(action_fields!(caller, request), action).await?.session();
        Ok(pb::AnswerOfferResponse { session })
    }

    pub(super) async fn reset_token(
        &self,
        caller: Caller,
        request: pb::ResetSeatTokenRequest,
    ) -> Result<pb::ResetSeatTokenResponse> {
        let id = input::session_id(&request.session_id)?;
        let credentials = Credentials::new(caller, &request.seat_token);
        let (request_id, seat) =
            (input::secret_request_id(request.request_id)?, request.seat as usize);
        let (view, seat_token) =
            self.sessions.commands.reset_token(&id, &credentials, request_id, seat).await?;
        let session = self.render(view, Include::default()).await.session();
        Ok(pb::ResetSeatTokenResponse { seat_token, session })
    }

    pub(super) async fn abort(
        &self,
        caller: Caller,
        request: pb::AbortSessionRequest,
    ) -> Result<pb::AbortSessionResponse> {
        let abort = |request: pb::AbortSessionRequest| {
            let caller = caller.clone();
            async move {
                let action = Action::Abort { reason: input::reason(&request.reason)? };
                self.act(action_fields!(caller, request), action).await
            }
        };
        let session = with_cleaned(request, abort).await?.session();
        Ok(pb::AbortSessionResponse { session })
    }

    pub(super) async fn delete(
        &self,
        caller: Caller,
        request: pb::DeleteSessionRequest,
    ) -> Result<pb::DeleteSessionResponse> {
        let id = input::session_id(&request.session_id)?;
        let credentials = Credentials::new(caller, &request.seat_token);
        let tombstone = self.sessions.deleter.delete(&id, &credentials).await?;
        Ok(pb::DeleteSessionResponse { session: Some(output::deleted_session(&id, tombstone)) })
    }

    pub(super) async fn export(
        &self,
        caller: Caller,
        request: pb::ExportSessionRequest,
    ) -> Result<pb::ExportSessionResponse> {
        let id = input::session_id(&request.session_id)?;
        let credentials = Credentials::new(caller, &request.seat_token);
        let file = self.sessions.records.export(id, credentials, request.format).await?;
        Ok(pb::ExportSessionResponse { data: file.into_bytes() })
    }

    pub(super) async fn import(
        &self,
        caller: Caller,
        request: pb::ImportSessionRequest,
    ) -> Result<pb::ImportSessionResponse> {
        self.limits.check_file(&request.data)?;
        self.import_file(caller, request).await
    }

    pub(super) async fn import_file(
        &self,
        caller: Caller,
        mut request: pb::ImportSessionRequest,
    ) -> Result<pb::ImportSessionResponse> {
        let request_id = input::secret_request_id(take(&mut request.request_id))?;
        let include = include_of!(request);
        let request = self.limits.import_request(request)?;
        let (Created { table, owner_token, .. }, warnings) =
            self.sessions.records.import(&caller, request_id, request).await?;
        let session =
            self.render(SessionView { table, role: Role::Owner }, include).await.session();
        let warnings = warnings.iter().map(|warning| clean(warning).into()).collect();
        Ok(pb::ImportSessionResponse { session, owner_token, warnings })
    }

    async fn act(&self, fields: ActionFields, action: Action) -> Result<RenderedView> {
        let id = input::session_id(&fields.session_id)?;
        let request_id = input::request_id(fields.request_id)?;
        let view = self.sessions.commands.act(&id, &fields.credentials, request_id, action).await?;
        Ok(self.render(view, fields.include).await)
    }

    async fn render(&self, view: SessionView, include: Include) -> RenderedView {
        let rendered = self.render_cache.render(&view.table, view.role, include).await;
        RenderedView { view, rendered }
    }
}

struct RenderedView {
    view: SessionView,
    rendered: Option<Arc<Rendered>>,
}

impl RenderedView {
    /// The `session` field of a response. It is never `None`.
    fn session(&self) -> Option<pb::Session> {
        Some(output::session(&self.view.table, self.view.role, self.rendered.as_deref()))
    }
}
