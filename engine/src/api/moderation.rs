//! The calls of a session's owner.

use parlor_core::error::Result;
use parlor_core::referee::Ruling;
use parlor_core::text::clean;
use parlor_proto::v1 as pb;
use parlor_sessions::{Action, Caller, Credentials};

use super::calls::{ActionFields, action_fields};
use super::render_cache::{Include, include_of};
use super::shown_text::with_cleaned;
use super::{SessionsApi, input};

impl SessionsApi {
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

    pub(super) async fn adjudicate(
        &self,
        caller: Caller,
        request: pb::AdjudicateSessionRequest,
    ) -> Result<pb::AdjudicateSessionResponse> {
        self.sessions.check_upgraded("AdjudicateSession")?;
        let reason = match clean(&input::reason(&request.reason)?) {
            reason if reason.is_empty() => "adjudication".into(),
            reason => reason.into(),
        };
        let ruling = Ruling::Adjudicate { winners: input::winners(&request.winners)?, reason };
        let session =
            self.act(action_fields!(caller, request), Action::Rule(ruling)).await?.session();
        Ok(pb::AdjudicateSessionResponse { session })
    }

    pub(super) async fn adjust(
        &self,
        caller: Caller,
        request: pb::AdjustClockRequest,
    ) -> Result<pb::AdjustClockResponse> {
        self.sessions.check_upgraded("AdjustClock")?;
        let ruling = Ruling::AdjustClock {
            seat: request.seat as usize,
            add: input::added_time(request.add)?,
        };
        let session =
            self.act(action_fields!(caller, request), Action::Rule(ruling)).await?.session();
        Ok(pb::AdjustClockResponse { session })
    }

    pub(super) async fn pause(
        &self,
        caller: Caller,
        request: pb::PauseSessionRequest,
    ) -> Result<pb::PauseSessionResponse> {
        self.sessions.check_upgraded("PauseSession")?;
        let ruling = Ruling::Pause;
        let session =
            self.act(action_fields!(caller, request), Action::Rule(ruling)).await?.session();
        Ok(pb::PauseSessionResponse { session })
    }

    pub(super) async fn resume(
        &self,
        caller: Caller,
        request: pb::ResumeSessionRequest,
    ) -> Result<pb::ResumeSessionResponse> {
        self.sessions.check_upgraded("ResumeSession")?;
        let ruling = Ruling::Resume;
        let session =
            self.act(action_fields!(caller, request), Action::Rule(ruling)).await?.session();
        Ok(pb::ResumeSessionResponse { session })
    }

    pub(super) async fn replace(
        &self,
        caller: Caller,
        request: pb::ReplaceSeatRequest,
    ) -> Result<pb::ReplaceSeatResponse> {
        self.sessions.check_upgraded("ReplaceSeat")?;
        let (id, include) = (input::session_id(&request.session_id)?, include_of!(request));
        let (who, seat) = (Credentials::new(caller, &request.seat_token), request.seat as usize);
        let replacement = self.limits.replacement(&request)?;
        let request_id = input::secret_request_id(request.request_id)?;
        let (view, seat_token) =
            self.sessions.commands.replace(&id, &who, request_id, seat, replacement).await?;
        Ok(pb::ReplaceSeatResponse {
            session: self.render(view, include).await.session(),
            seat_token,
        })
    }
}
