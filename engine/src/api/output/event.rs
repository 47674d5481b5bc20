//! An event, as one viewer may see it.

use parlor_core::referee::{AppliedEvent, Event};
use parlor_core::text::clean;
use parlor_proto::v1 as pb;
use parlor_proto::v1::event::Kind;
use parlor_sessions::Role;

use super::{bot, duration, offer, result, seat_numbers, seed, time};

pub fn event(applied: &AppliedEvent, role: Role) -> pb::Event {
    let session = &applied.table.session;
    let game_number = session.game_number;
    let notation = || applied.notation.get(role.seat()).clone();
    let kind = match &applied.event {
        Event::Created(_) => Kind::Created(pb::Created {}),
        Event::Joined { seat, name, entropy, .. } => Kind::Joined(pb::Joined {
            seat: *seat as u32,
            name: clean(name).into(),
            entropy: entropy.to_vec(),
        }),
        Event::GameStarted { .. } => Kind::GameStarted(pb::GameStarted { game_number }),
        Event::Chance { draw, .. } => Kind::Chance(pb::Chance {
            outcome: notation(),
            draw: draw.map(|draw| pb::Draw {
                number: session.draws - 1,
                range: draw.range,
                value: Some(draw.value).filter(|_| !applied.has_secrets()),
            }),
            shuffle: None,
        }),
        Event::Shuffled { order, .. } => {
            let shown = if applied.has_secrets() { &[] } else { order.numbers() };
            let shuffle = pb::Shuffle {
                number: session.draws - order.draws(),
                count: order.count().into(),
                order: shown.iter().copied().map(u32::from).collect(),
            };
            Kind::Chance(pb::Chance { outcome: notation(), draw: None, shuffle: Some(shuffle) })
        }
        Event::PhaseEnded { .. } => Kind::PhaseEnded(pb::PhaseEnded {}),
        Event::Moved { seat, entropy, timed_out, .. } => Kind::Moved(pb::Moved {
            seat: *seat as u32,
            r#move: notation(),
            timed_out: *timed_out,
            entropy: entropy.to_vec(),
        }),
        &Event::Resigned { seat, whole_match, .. } => {
            Kind::Resigned(pb::Resigned { seat: seat as u32, whole_match })
        }
        Event::Offered { .. } => Kind::Offered(pb::Offered { offer: session.offer().map(offer) }),
        &Event::Answered { seat, offer: offer_version, accepted } => {
            Kind::OfferAnswered(pb::OfferAnswered { seat: seat as u32, offer_version, accepted })
        }
        Event::TookBack { to, .. } => Kind::TookBack(pb::TookBack { to_version: *to }),
        Event::TimedOut { seat, .. } => Kind::TimedOut(pb::TimedOut { seat: *seat as u32 }),
        Event::TimeGivenBack { time } => {
            Kind::TimeGivenBack(pb::TimeGivenBack { duration: duration(*time) })
        }
        Event::TokenReset { seat, .. } => {
            Kind::SeatTokenReset(pb::SeatTokenReset { seat: *seat as u32 })
        }
        Event::Left { seat } => Kind::Left(pb::Left { seat: *seat as u32 }),
        Event::SeatReplaced { seat, name, bot: level, .. } => {
            Kind::SeatReplaced(pb::SeatReplaced {
                seat: *seat as u32,
                name: clean(name).into(),
                bot: bot(*level).into(),
            })
        }
        Event::Adjudicated { winners, reason } => Kind::Adjudicated(pb::Adjudicated {
            winners: seat_numbers(*winners).collect(),
            reason: clean(reason).into(),
        }),
        &Event::ClockAdjusted { seat, add } => {
            Kind::ClockAdjusted(pb::ClockAdjusted { seat: seat as u32, add: duration(add) })
        }
        Event::Paused => Kind::Paused(pb::Paused {}),
        Event::Resumed => Kind::Resumed(pb::Resumed {}),
        Event::GameEnded { result: ending, .. } => {
            Kind::GameEnded(pb::GameEnded { game_number, result: Some(result(ending)) })
        }
        Event::Finished { winners, .. } => Kind::Finished(pb::Finished {
            winners: seat_numbers(*winners).collect(),
            all_lost: session.all_lost(),
            dice_seed: seed(session).into(),
        }),
        Event::Aborted { reason, .. } => Kind::Aborted(pb::Aborted {
            reason: clean(reason).into(),
            dice_seed: seed(session).into(),
        }),
    };
    pb::Event { version: session.version, time: time(session.updated), kind: Some(kind) }
}
