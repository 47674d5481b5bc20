//! `offer`, `accept` and `decline`.

use parlor_proto::v1::OfferKind;

use super::Context;
use super::script::print_result;
use crate::args::{Answer, Offer};
use crate::failure::{Failure, Result};
use crate::output::Narrator;
use crate::output::text::paragraph;
use crate::remote::{seat_to_answer, takeback_seat};

pub async fn make(context: &Context, offer: Offer) -> Result<()> {
    let kind = OfferKind::from(offer.kind);
    if offer.value.is_some() && kind != OfferKind::Concession {
        return Err(Failure::usage("only a concession has a value"));
    }
    let target = context.seat_target(&offer.seat_args)?;
    let fetch = target.fetch_preferring(&offer.seat_args, |session, held| {
        let seat = session.viewer_seat.filter(|_| kind == OfferKind::Takeback)?;
        Some(takeback_seat(session, held, seat))
    });
    let (token, session) = fetch.await?;
    target.seat_of(&session)?;
    let game = target.client.game_of(&session).await?;
    let value = offer.value.unwrap_or_default();
    let session = target.client.propose(&session, &token, kind, &value).await?;
    let narrator = Narrator::new(&game, &session);
    // If there was nobody to ask, the offer has already taken effect.
    let text = if session.offer.is_some() { narrator.open_offer() } else { narrator.overview() };
    print_result(context, &target, &token, &session, text).await
}

pub async fn answer(context: &Context, answer: Answer, accept: bool) -> Result<()> {
    let target = context.seat_target(&answer.seat_args)?;
    let (token, session) = target.fetch_preferring(&answer.seat_args, seat_to_answer).await?;
    let seat = target.seat_of(&session)?;
    let game = target.client.game_of(&session).await?;
    let open = session.offer.as_ref().map(|offer| offer.version);
    let offer = answer.offer_version.or(open).ok_or_else(Failure::no_offer)?;
    let session = target.client.answer(&target.id, &token, offer, accept).await?;
    let narrator = Narrator::new(&game, &session);
    let text = paragraph([narrator.answer(seat, accept), narrator.scoreboard(), narrator.status()]);
    print_result(context, &target, &token, &session, text).await
}
