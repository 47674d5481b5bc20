//! `SuggestMove`.

use parlor_core::error::{Reason, Result};
use parlor_core::rules::{Advice, Level, Verdict};
use parlor_proto::v1 as pb;
use parlor_sessions::Caller;

use super::games::refusal_naming_move;
use super::{GamesApi, input};

impl GamesApi {
    pub(super) async fn suggest(
        &self,
        caller: Caller,
        request: pb::SuggestMoveRequest,
    ) -> Result<pb::SuggestMoveResponse> {
        let level = input::bot(&request.bot)?.unwrap_or(Level::Strong);
        let pb::SuggestMoveRequest { options, position, moves, seat_count, .. } = request;
        if request.session_id.is_empty()
            && request.seat_token.is_empty()
            && request.as_seat.is_none()
        {
            caller.tenant()?;
            let rules = self.registry.newest(&request.game_id)?;
            let script =
                self.script(rules.description(), seat_count, options, &position, &moves)?;
            let advice =
                (self.sessions.hints.for_position(&caller, rules.clone(), script, level).await?)
                    .map_err(|error| refusal_naming_move(rules.description(), error, &moves))?;
            return Ok(response(advice, 0));
        }
        if !(options.is_empty() && position.is_empty() && moves.is_empty() && seat_count == 0) {
            return Err(Reason::InvalidField
                .because("a hint for a session takes no options, position, moves or seat_count"));
        }
        let (id, who) = (
            input::session_id(&request.session_id)?,
            self.sessions.credentials(caller, &request.seat_token, request.as_seat)?,
        );
        let (advice, version) = self.sessions.hints.for_session(&id, &who, level).await?;
        Ok(response(advice, version))
    }
}

fn response(Advice { seat, moves, verdict }: Advice, version: u64) -> pb::SuggestMoveResponse {
    let verdict = match verdict {
        Verdict::Estimate => pb::Verdict::Estimate,
        Verdict::Won => pb::Verdict::Won,
        Verdict::Lost => pb::Verdict::Lost,
        Verdict::Drawn => pb::Verdict::Drawn,
        Verdict::Unknown => pb::Verdict::Unknown,
    };
    let ranked = |(r#move, value)| pb::RankedMove { r#move, value };
    pb::SuggestMoveResponse {
        r#move: moves.first().map(|(text, _)| text.clone()).unwrap_or_default(),
        alternatives: moves.into_iter().map(ranked).collect(),
        verdict: verdict.into(),
        seat: seat as u32,
        version,
    }
}
