//! The calls by which a player takes or gives up a seat.

use parlor_core::error::Result;
use parlor_proto::v1 as pb;
use parlor_sessions::{Caller, Credentials, JoinRequest};

use super::render_cache::{Include, include_of};
use super::shown_text::with_cleaned;
use super::{SessionsApi, input};

impl SessionsApi {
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
            let join = JoinRequest {
                name: self.limits.name(&request.name)?,
                player_id: self.limits.player_id(&request.player_id)?,
                entropy: input::entropy(request.entropy)?,
            };
            if !join.player_id.is_empty() {
                self.sessions.check_upgraded("JoinSession's player_id")?;
            }
            self.sessions.commands.join(id, invite, request_id, join).await
        };
        let (view, seat_token) = with_cleaned(request, join).await?;
        let seat = view.role.seat().unwrap_or_default() as u32;
        let session = self.render(view, include).await.session();
        Ok(pb::JoinSessionResponse { session, seat, seat_token })
    }

    pub(super) async fn leave(
        &self,
        caller: Caller,
        request: pb::LeaveSessionRequest,
    ) -> Result<pb::LeaveSessionResponse> {
        self.sessions.check_upgraded("LeaveSession")?;
        let id = input::session_id(&request.session_id)?;
        let who = self.sessions.credentials(caller, &request.seat_token, request.as_seat)?;
        let request_id = input::request_id(request.request_id)?;
        let view = self.sessions.commands.leave(&id, &who, request_id).await?;
        let session = self.render(view, Include::default()).await.session();
        Ok(pb::LeaveSessionResponse { session })
    }

    pub(super) async fn claim_rematch(
        &self,
        caller: Caller,
        request: pb::RematchRequest,
    ) -> Result<pb::RematchResponse> {
        self.sessions.check_upgraded("Rematch")?;
        let (id, include) = (input::session_id(&request.session_id)?, include_of!(request));
        let who = self.sessions.credentials(caller, &request.seat_token, request.as_seat)?;
        let request_id = input::secret_request_id(request.request_id)?;
        let (view, seat_token) = self.sessions.rematches.claim(&id, &who, request_id).await?;
        let seat = view.role.seat().unwrap_or_default() as u32;
        let session = self.render(view, include).await.session();
        Ok(pb::RematchResponse { session, seat, seat_token })
    }
}
