//! What the single calls and `Play` have in common.

use std::sync::Arc;

use parlor_proto::v1 as pb;

use super::scene::{Drawings, Drawn, drawings_of};
use super::{Sessions, input, output};
use crate::caller::Caller;
use crate::error::Result;
use crate::hub::{Action, Credentials, Role, SessionId, Sight, Watch};
use crate::logging;
use crate::referee::{Frame, Table};

/// The fields that the requests for an [`Action`] share.
pub struct Call {
    pub session_id: String,
    pub credentials: Credentials,
    pub request_id: String,
    pub drawings: Drawings,
}

macro_rules! call_of {
    ($caller:ident, $request:ident) => {
        $crate::api::shared::Call {
            session_id: $request.session_id,
            credentials: $crate::hub::Credentials::new($caller, &$request.seat_token),
            request_id: $request.request_id,
            drawings: $crate::api::scene::drawings_of!($request),
        }
    };
}
pub(super) use call_of;

pub fn session_id(typed: &str) -> Result<SessionId> {
    SessionId::parse(typed).inspect(|id| logging::note_session(id))
}

impl Sessions {
    pub(super) async fn show(
        &self,
        table: &Table,
        role: Role,
        drawings: Drawings,
    ) -> Option<pb::Session> {
        // Boxed, since every idle watcher would otherwise carry its size.
        let drawn = match drawings {
            Drawings { text: false, scene: false } => Drawn::default(),
            _ => Box::pin(self.draw(table, role, drawings)).await,
        };
        Some(output::session(table, role, drawn))
    }

    async fn draw(&self, table: &Table, role: Role, drawings: Drawings) -> Drawn {
        let Some(easel) = self.hub.easel(table, role).await else { return Drawn::default() };
        let text = if drawings.text { easel.text().await } else { String::new() };
        Drawn { text, picture: if drawings.scene { easel.picture().await } else { None } }
    }

    /// Unlike [`Self::show`] this can refuse, since it follows no change.
    pub(super) async fn show_picks(
        &self,
        Sight { table, role }: Sight,
        drawings: Drawings,
        picks: &[String],
    ) -> Result<Option<pb::Session>> {
        let mut drawn = self.draw(&table, role, Drawings { scene: false, ..drawings }).await;
        if let Some(easel) = self.hub.easel(&table, role).await {
            drawn.picture = easel.picture_after(picks).await?;
        }
        Ok(Some(output::session(&table, role, drawn)))
    }

    pub(super) async fn act(&self, call: Call, action: Action) -> Result<Option<pb::Session>> {
        let (id, request) = (session_id(&call.session_id)?, input::request_id(call.request_id)?);
        let Sight { table, role } = self.hub.act(id, call.credentials, request, action).await?;
        Ok(self.show(&table, role, call.drawings).await)
    }

    pub(super) async fn create(
        &self,
        caller: Caller,
        mut request: pb::CreateSessionRequest,
    ) -> Result<pb::CreateSessionResponse> {
        let request_id = input::secret_request_id(std::mem::take(&mut request.request_id))?;
        let drawings = drawings_of!(request);
        let order = self.limits.session_order(request)?;
        let created = self.hub.create(&caller, request_id, order).await?;
        logging::note_session(&created.table.session.charter.id);
        Ok(pb::CreateSessionResponse {
            session: self.show(&created.table, Role::Owner, drawings).await,
            seat_tokens: created.seat_tokens,
            owner_token: created.owner_token,
            invite_code: created.invite_code,
        })
    }

    pub(super) async fn submit(
        &self,
        caller: Caller,
        request: pb::SubmitMoveRequest,
    ) -> Result<pb::SubmitMoveResponse> {
        let action = Action::Move {
            text: input::move_text(&request.r#move)?,
            expected_version: request.expected_version,
            entropy: input::entropy(request.entropy)?,
        };
        Ok(pb::SubmitMoveResponse { session: self.act(call_of!(caller, request), action).await? })
    }

    pub(super) async fn watch(
        &self,
        caller: Caller,
        request: pb::WatchSessionRequest,
    ) -> Result<Watcher> {
        let id = session_id(&request.session_id)?;
        let (who, after) = (Credentials::new(caller, &request.seat_token), request.after_version);
        let (watch, table) = self.hub.watch(id, who, after).await?;
        let (mut present, drawings) = (None, drawings_of!(request));
        if after.is_none() {
            present = self.show(&table, watch.role(), drawings).await.map(Box::new);
        }
        Ok(Watcher { api: self.clone(), watch, present, drawings })
    }
}

pub struct Watcher {
    api: Sessions,
    watch: Watch,
    present: Option<Box<pb::Session>>,
    drawings: Drawings,
}

/// Small, so that it can wait cheaply for a slow client.
pub enum Step {
    Present(Box<pb::Session>),
    Event(Arc<Frame>),
}

impl Watcher {
    /// `None` after the session's last event.
    pub async fn next(&mut self) -> Result<Option<Step>> {
        match self.present.take() {
            Some(session) => Ok(Some(Step::Present(session))),
            None => Ok(self.watch.next().await?.map(Step::Event)),
        }
    }

    pub async fn show(&self, step: Step) -> pb::WatchSessionResponse {
        match step {
            Step::Present(now) => pb::WatchSessionResponse { event: None, session: Some(*now) },
            Step::Event(frame) => {
                let role = self.watch.role();
                let session = self.api.show(&frame.table, role, self.drawings).await;
                pb::WatchSessionResponse { event: Some(output::event(&frame, role)), session }
            }
        }
    }
}
