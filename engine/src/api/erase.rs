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
        caller: Caller,
        request: pb::ErasePlayerRequest,
    ) -> Result<pb::ErasePlayerResponse> {
        input::request_id(request.request_id)?;
        let player_id = self.limits.player_id(&request.player_id)?;
        if player_id.is_empty() {
            return input::invalid("player_id is missing");
        }
        self.sessions.check_upgraded("ErasePlayer")?;
        self.sessions.player_eraser.erase(caller, player_id).await?;
        Ok(pb::ErasePlayerResponse {})
    }
}
