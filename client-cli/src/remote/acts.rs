//! What a seat can do besides moving.

use parlor_proto::v1::{
    AnswerOfferRequest, MakeOfferRequest, OfferKind, ResignRequest, Session, SuggestMoveRequest,
    SuggestMoveResponse,
};

use super::{Client, fresh_request_id, required};
use crate::failure::Result;

impl Client {
    /// Gives up the whole match, or else the game that `session` shows in play and no later one.
    pub async fn give_up(
        &self,
        session: &Session,
        token: &str,
        whole_match: bool,
    ) -> Result<Session> {
        let request = ResignRequest {
            session_id: session.id.clone(),
            seat_token: token.to_owned(),
            request_id: fresh_request_id(),
            include_text: true,
            include_scene: false,
            game_number: if whole_match { 0 } else { session.game_number },
            whole_match,
        };
        required(self.resign(request).await?.session)
    }

    /// Makes an offer, unless the game has changed since `session`.
    pub async fn propose(
        &self,
        session: &Session,
        token: &str,
        kind: OfferKind,
        value: &str,
    ) -> Result<Session> {
        let request = MakeOfferRequest {
            session_id: session.id.clone(),
            seat_token: token.to_owned(),
            kind: kind.into(),
            value: value.to_owned(),
            expected_version: Some(session.version),
            request_id: fresh_request_id(),
            include_text: true,
            include_scene: false,
        };
        required(self.make_offer(request).await?.session)
    }

    /// Without a bot named, the strongest answers.
    pub async fn hint(
        &self,
        id: &str,
        token: &str,
        bot: Option<String>,
    ) -> Result<SuggestMoveResponse> {
        let request = SuggestMoveRequest {
            session_id: id.to_owned(),
            seat_token: token.to_owned(),
            bot: bot.unwrap_or_default(),
            ..SuggestMoveRequest::default()
        };
        self.suggest_move(request).await
    }

    pub async fn answer(
        &self,
        id: &str,
        token: &str,
        offer_version: u64,
        accept: bool,
    ) -> Result<Session> {
        let request = AnswerOfferRequest {
            session_id: id.to_owned(),
            seat_token: token.to_owned(),
            offer_version,
            accept,
            request_id: fresh_request_id(),
            include_text: true,
            include_scene: false,
        };
        required(self.answer_offer(request).await?.session)
    }
}
