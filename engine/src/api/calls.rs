//! The calls that create, read and play a session, as functions from a request message to a response
//! message. They know no transport, so `Play` uses them too.
//!
//! The commonest calls of `Play` return a closure that builds the response. It is far smaller than
//! the response, so it can wait cheaply for a slow client.

use std::mem::take;
use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::text::clean;
use parlor_proto::v1 as pb;
use parlor_sessions::{Action, Caller, Created, Credentials, Role, SessionView, Sessions};

use super::output::Baseline;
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
pub(super) struct ActionFields {
    pub session_id: String,
    pub credentials: Credentials,
    pub request_id: String,
    pub include: Include,
}

/// The first form is for the owner's calls, and the second for those that also take `as_seat`.
macro_rules! action_fields {
    ($caller:ident, $request:ident) => {
        action_fields!(@with Credentials::new($caller, &$request.seat_token), $request)
    };
    ($api:ident, $caller:ident, $request:ident) => {
        action_fields!(
            @with $api.sessions.credentials($caller, &$request.seat_token, $request.as_seat)?,
            $request
        )
    };
    (@with $credentials:expr, $request:ident) => {
        ActionFields {
            session_id: $request.session_id,
            credentials: $credentials,
            request_id: $request.request_id,
            include: include_of!($request),
        }
    };
}
pub(super) use action_fields;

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
            if !request.policy.is_empty() {
                self.sessions.check_upgraded("policy")?;
            }
            self.sessions.creator.create(caller, request_id, request).await
        };
        let Created { table, seat_tokens, owner_token, invite_code, spectator_token } =
            with_cleaned(request, create).await?;
        input::log_session(&table.session.config.id);
        let view = self.render(SessionView { table, role: Role::Owner }, include).await;
        Ok(move || pb::CreateSessionResponse {
            session: view.session(),
            seat_tokens: seat_tokens.clone(),
            owner_token: owner_token.clone(),
            invite_code: invite_code.clone(),
            spectator_token: spectator_token.clone(),
        })
    }

    pub(super) async fn get(
        &self,
        caller: Caller,
        request: pb::GetSessionRequest,
    ) -> Result<pb::GetSessionResponse> {
        let id = input::session_id(&request.session_id)?;
        let credentials =
            self.sessions.credentials(caller, &request.seat_token, request.as_seat)?;
        let (picks, include) = (scene::picks(&request.picks)?, include_of!(request));
        let view = self.sessions.get(&id, &credentials).await?;
        let rematch = Box::pin(self.sessions.rematches.state(&view)).await?.map(output::rematch);
        let rendered = match picks.is_empty() {
            true => self.render_cache.render(&view.table, view.role, include).await,
            false => Box::pin(self.render_cache.render_with_picks(&view, include, &picks))
                .await?
                .map(Arc::new),
        };
        let mut session = output::session(&view.table, view.role, rendered.as_deref());
        if request.include_connected {
            Box::pin(self.add_connected(&id, &view.table, &mut session)).await?;
        }
        let resignation = match view.role.seat().filter(|_| request.include_resignation) {
            Some(seat) => Box::pin(view.table.resignation(seat)).await?.map(output::resignation),
            None => None,
        };
        Ok(pb::GetSessionResponse {
            session: Some(pb::Session { rematch, ..session }),
            resignation,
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
        let wants_changes = input::wants_changes(request.detail)?;
        let fields = action_fields!(self, caller, request);
        let id = input::session_id(&fields.session_id)?;
        let request_id = input::request_id(fields.request_id)?;
        let commands = &self.sessions.commands;
        let (view, before) = commands.act(&id, &fields.credentials, request_id, action).await?;
        let before = match before {
            _ if !wants_changes => None,
            Some(before) => Some(before),
            None => Box::pin(commands.table_before_move(&id, &view.table)).await,
        };
        // A player who has seen only an earlier version could not merge the changes.
        let baseline = before
            .filter(|it| request.expected_version.is_none_or(|seen| seen == it.session.version))
            .map(|table| Baseline { table, sent: None });
        let view = self.render(view, fields.include).await;
        Ok(move || pb::SubmitMoveResponse {
            session: baseline.as_ref().map_or_else(|| view.session(), |it| view.changes(it)),
        })
    }

    pub(super) async fn resign_seat(
        &self,
        caller: Caller,
        request: pb::ResignRequest,
    ) -> Result<pb::ResignResponse> {
        let game_number = Some(request.game_number).filter(|&number| number > 0);
        let action = Action::Resign { game_number, whole_match: request.whole_match };
        let session = self.act(action_fields!(self, caller, request), action).await?.session();
        Ok(pb::ResignResponse { session })
    }

    pub(super) async fn offer(
        &self,
        caller: Caller,
        request: pb::MakeOfferRequest,
    ) -> Result<pb::MakeOfferResponse> {
        if request.until_reply {
            self.sessions.check_upgraded("until_reply")?;
        }
        let action = Action::Offer {
            until_reply: request.until_reply,
            request: input::offer_request(request.kind, &request.value)?,
            expected_version: request.expected_version,
        };
        let session = self.act(action_fields!(self, caller, request), action).await?.session();
        Ok(pb::MakeOfferResponse { session })
    }

    pub(super) async fn answer(
        &self,
        caller: Caller,
        request: pb::AnswerOfferRequest,
    ) -> Result<pb::AnswerOfferResponse> {
        let action = Action::Answer { offer: request.offer_version, accept: request.accept };
        let session = self.act(action_fields!(self, caller, request), action).await?.session();
        Ok(pb::AnswerOfferResponse { session })
    }

    pub(super) async fn export(
        &self,
        caller: Caller,
        request: pb::ExportSessionRequest,
    ) -> Result<pb::ExportSessionResponse> {
        let id = input::session_id(&request.session_id)?;
        let credentials =
            self.sessions.credentials(caller, &request.seat_token, request.as_seat)?;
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

    pub(super) async fn act(&self, fields: ActionFields, action: Action) -> Result<RenderedView> {
        let id = input::session_id(&fields.session_id)?;
        let request_id = input::request_id(fields.request_id)?;
        let commands = &self.sessions.commands;
        let (view, _) = commands.act(&id, &fields.credentials, request_id, action).await?;
        Ok(self.render(view, fields.include).await)
    }

    pub(super) async fn render(&self, view: SessionView, include: Include) -> RenderedView {
        let rendered = self.render_cache.render(&view.table, view.role, include).await;
        RenderedView { view, rendered }
    }
}

pub(super) struct RenderedView {
    view: SessionView,
    rendered: Option<Arc<Rendered>>,
}

impl RenderedView {
    /// The `session` field of a response. It is never `None`.
    pub(super) fn session(&self) -> Option<pb::Session> {
        Some(output::session(&self.view.table, self.view.role, self.rendered.as_deref()))
    }

    fn changes(&self, baseline: &Baseline) -> Option<pb::Session> {
        let SessionView { table, role } = &self.view;
        Some(output::session_changes(baseline, table, *role, self.rendered.as_deref(), false))
    }
}
