//! `offer`, `accept` and `decline`.

use parlor_proto::v1::OfferKind;

use super::Context;
use super::script::report;
use crate::args::{Answer, Offer};
use crate::failure::{Failure, Result};
use crate::output::Narrator;
use crate::output::text::paragraph;
use crate::remote::{asked_seat, regretting_seat};

pub async fn make(context: &Context, offer: Offer) -> Result<()> {
    let kind = OfferKind::from(offer.kind);
    if offer.value.is_some() && kind != OfferKind::Concession {
        return Err(Failure::usage("only a concession has a value"));
    }
    let target = context.target(&offer.seated.session)?;
    let look = target.look_preferring(&offer.seated, |session, held| {
        let seat = session.viewer_seat.filter(|_| kind == OfferKind::Takeback)?;
        Some(regretting_seat(session, held, seat))
    });
    let (token, session) = look.await?;
    target.seat_of(&session)?;
    let game = target.client.game_of(&session).await?;
    let value = offer.value.unwrap_or_default();
    let session = target.client.propose(&session, &token, kind, &value).await?;
    let narrator = Narrator::new(&game, &session);
    // With nobody to ask, the offer has taken effect.
    let text = if session.offer.is_some() { narrator.open_offer() } else { narrator.overview() };
    report(context, &target, &token, &session, text).await
}

pub async fn answer(context: &Context, answer: Answer, accept: bool) -> Result<()> {
    let target = context.target(&answer.seated.session)?;
    let (token, session) = target.look_preferring(&answer.seated, asked_seat).await?;
    let seat = target.seat_of(&session)?;
    let game = target.client.game_of(&session).await?;
    let open = session.offer.as_ref().map(|offer| offer.version);
    let offer = answer.offer_version.or(open).ok_or_else(Failure::no_offer)?;
    let session = target.client.answer(&target.id, &token, offer, accept).await?;
    let narrator = Narrator::new(&game, &session);
    let text = paragraph([narrator.answer(seat, accept), narrator.scoreboard(), narrator.status()]);
    report(context, &target, &token, &session, text).await
}
