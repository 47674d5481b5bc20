//! The calls that erase a session or a player.

use parlor_core::error::Result;
use parlor_proto::v1 as pb;
use parlor_sessions::{Caller, Credentials};

use super::{SessionsApi, input, output};

impl SessionsApi {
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

    pub(super) async fn erase(
        &self,
        _: Caller,
        _: pb::ErasePlayerRequest,
    ) -> Result<pb::ErasePlayerResponse> {
        Err(parlor_core::error::Reason::EngineFault.because("ErasePlayer is not built"))
    }
}
