//! `SuggestMove`.

use parlor_proto::v1 as pb;

use super::games::naming_the_move;
use super::shared::session_id;
use super::{Games, input};
use crate::caller::Caller;
use crate::error::{Reason, Result};
use crate::hub::{Credentials, tenant_of};
use crate::rules::{Advice, Level, Verdict};

impl Games {
    pub(super) async fn suggest(
        &self,
        caller: Caller,
        request: pb::SuggestMoveRequest,
    ) -> Result<pb::SuggestMoveResponse> {
        let level = input::bot(&request.bot)?.unwrap_or(Level::Strong);
        let pb::SuggestMoveRequest { options, position, moves, seat_count, .. } = request;
        if request.session_id.is_empty() && request.seat_token.is_empty() {
            tenant_of(&caller)?;
            let rules = self.registry.newest(&request.game_id)?;
            let script =
                self.script(rules.description(), seat_count, options, &position, &moves)?;
            let advice = (self.hub.hint_after(&caller, rules.clone(), script, level).await?)
                .map_err(|error| naming_the_move(rules.description(), error, &moves))?;
            return Ok(response(advice, 0));
        }
        if !(options.is_empty() && position.is_empty() && moves.is_empty() && seat_count == 0) {
            return Err(Reason::InvalidField
                .because("a hint for a session takes no options, position, moves or seat_count"));
        }
        let (id, who) =
            (session_id(&request.session_id)?, Credentials::new(caller, &request.seat_token));
        let (advice, version) = self.hub.hint(&id, &who, level).await?;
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
