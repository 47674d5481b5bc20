//! What the single calls and `Play` have in common.

use std::sync::Arc;

use parlor_proto::v1 as pb;

use super::drawings::{Drawings, Drawn, Studio, drawings_of};
use super::wire::{Content, fields};
use super::{Sessions, input, output};
use crate::caller::Caller;
use crate::error::Result;
use crate::hub::{Action, Created, Credentials, Role, SessionId, Sight, Watch};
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
            drawings: $crate::api::drawings::drawings_of!($request),
        }
    };
}
pub(super) use call_of;

pub fn session_id(typed: &str) -> Result<SessionId> {
    SessionId::parse(typed).inspect(|id| logging::note_session(id))
}

/// A session for one viewer, with nothing left to wait for.
pub struct Seen {
    pub sight: Sight,
    pub drawn: Option<Arc<Drawn>>,
}

impl Seen {
    pub fn session(&self) -> impl Content<pb::Session> {
        output::session(&self.sight.table, self.sight.role, self.drawn.as_deref())
    }
}

impl Sessions {
    pub(super) async fn show(&self, table: Arc<Table>, role: Role, drawings: Drawings) -> Seen {
        let drawn = self.studio.draw(&table, role, drawings).await;
        Seen { sight: Sight { table, role }, drawn }
    }

    pub(super) async fn act(&self, call: Call, action: Action) -> Result<Seen> {
        let (id, request) = (session_id(&call.session_id)?, input::request_id(call.request_id)?);
        let Sight { table, role } = self.hub.act(&id, &call.credentials, request, action).await?;
        Ok(self.show(table, role, call.drawings).await)
    }

    pub(super) async fn create(
        &self,
        caller: Caller,
        mut request: pb::CreateSessionRequest,
    ) -> Result<impl Content<pb::CreateSessionResponse> + use<>> {
        let request_id = input::secret_request_id(std::mem::take(&mut request.request_id))?;
        let drawings = drawings_of!(request);
        let order = self.limits.session_order(request)?;
        let Created { table, seat_tokens, owner_token, invite_code } =
            self.hub.create(&caller, request_id, order).await?;
        logging::note_session(&table.session.charter.id);
        let seen = self.show(table, Role::Owner, drawings).await;
        Ok(fields::<pb::CreateSessionResponse>(move |out| {
            out.session(seen.session()).seat_tokens(&seat_tokens);
            out.owner_token(&owner_token).invite_code(&invite_code)
        }))
    }

    pub(super) async fn submit(
        &self,
        caller: Caller,
        request: pb::SubmitMoveRequest,
    ) -> Result<impl Content<pb::SubmitMoveResponse> + use<>> {
        let action = Action::Move {
            text: input::move_text(&request.r#move)?,
            expected_version: request.expected_version,
            entropy: input::entropy(request.entropy)?,
        };
        let seen = self.act(call_of!(caller, request), action).await?;
        Ok(fields::<pb::SubmitMoveResponse>(move |out| out.session(seen.session())))
    }

    pub(super) async fn watch(
        &self,
        caller: Caller,
        request: pb::WatchSessionRequest,
    ) -> Result<Watcher> {
        let id = session_id(&request.session_id)?;
        let (who, after) = (Credentials::new(caller, &request.seat_token), request.after_version);
        let (watch, table) = self.hub.watch(id, who, after).await?;
        let present = after.is_none().then_some(table);
        Ok(Watcher { studio: self.studio.clone(), watch, present, drawings: drawings_of!(request) })
    }
}

pub struct Watcher {
    studio: Arc<Studio>,
    watch: Watch,
    present: Option<Arc<Table>>,
    drawings: Drawings,
}

/// Small, so that it can wait cheaply for a slow client.
enum Step {
    Present(Arc<Table>),
    Event(Arc<Frame>),
}

impl Step {
    fn table(&self) -> &Table {
        match self {
            Self::Present(table) => table,
            Self::Event(frame) => &frame.table,
        }
    }
}

impl Watcher {
    /// `None` after the session's last event.
    pub async fn next(&mut self) -> Result<Option<impl Content<pb::WatchSessionResponse> + use<>>> {
        let step = match self.present.take() {
            Some(table) => Some(Step::Present(table)),
            None => self.watch.next().await?.map(Step::Event),
        };
        let Some(step) = step else { return Ok(None) };
        let role = self.watch.role();
        let drawn = self.studio.draw(step.table(), role, self.drawings).await;
        Ok(Some(fields::<pb::WatchSessionResponse>(move |out| {
            if let Step::Event(frame) = &step {
                out.event(&output::event(frame, role));
            }
            out.session(output::session(step.table(), role, drawn.as_deref()))
        })))
    }
}
