//! `FindSession`.

use parlor_core::error::Result;
use parlor_proto::v1 as pb;
use parlor_sessions::{Caller, FindRequest};

use super::render_cache::{Include, include_of};
use super::{SessionsApi, input};

impl SessionsApi {
    pub(super) async fn find(
        &self,
        caller: Caller,
        request: pb::FindSessionRequest,
    ) -> Result<pb::FindSessionResponse> {
        self.sessions.check_upgraded("FindSession")?;
        let include = include_of!(request);
        let request_id = input::secret_request_id(request.request_id)?;
        let table = pb::CreateSessionRequest {
            game_id: request.game_id,
            options: request.options,
            r#match: request.r#match,
            clock: request.clock,
            policy: request.policy,
            labels: request.labels,
            ..Default::default()
        };
        let request = FindRequest {
            table: self.limits.create_request(table)?,
            seat_count: request.seat_count as usize,
            pool: self.limits.short_text("pool", &request.pool)?,
            name: self.limits.clean_name(&request.name)?,
            player_id: self.limits.player_id(&request.player_id)?,
        };
        let (view, seat_token) =
            Box::pin(self.sessions.finder.find(&caller, request_id, request)).await?;
        input::log_session(&view.table.session.config.id);
        let seat = view.role.seat().unwrap_or_default() as u32;
        let session = self.render(view, include).await.session();
        Ok(pb::FindSessionResponse { session, seat, seat_token })
    }
}
