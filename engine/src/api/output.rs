//! Turns sessions and events into messages for one viewer. Nothing secret passes here but by
//! that viewer's role, and the log's own text never does.

use parlor_proto::v1::{self as pb, event::Kind, match_format::Format};

use super::drawings::Drawn;
use super::wire::{Content, fields};
use crate::hub::{Role, Summary, Tombstone};
use crate::referee::{Event, Frame, Millis, Offer, Proposal, Session, Status, Table, TimeControl};
use crate::rules::{GameResult, Level, MatchFormat, MoveList, Seat, Seats, Shown, Views};
use crate::store::Head;
use crate::time::Timestamp;

pub fn session(table: &Table, role: Role, drawn: Option<&Drawn>) -> impl Content<pb::Session> {
    let (session, charter) = (&table.session, &table.session.charter);
    fields::<pb::Session>(move |out| {
        out.id(&charter.id)
            .game_id(&charter.game)
            .version(session.version)
            .status(status(session.status))
            .seats((0..session.players.len()).map(|number| seat(session, number, role)))
            .view(table.views.as_ref().map(|views| seat_view(session, views, role, drawn)))
            .results(session.results.iter().map(written_result))
            .winners(seat_numbers(session.winners))
            .viewer_seat(role.seat().map(|seat| seat as u32))
            .rules_version(charter.setup.rules_version)
            .options(&charter.setup.options)
            .public(charter.public)
            .labels(&charter.labels)
            .create_time(time(session.created).as_ref())
            .update_time(time(session.updated).as_ref())
            .dice_commitment(session.commitment.as_ref().map_or(&[], |hash| hash))
            .dice_seed(seed(session))
            .r#match(charter.format.map(match_format).as_ref())
            .game_number(session.game_number)
            .clock(charter.clock.map(clock_settings).as_ref())
            .offer(session.offer().map(offer).as_ref())
            .imported(charter.is_imported())
    })
}

fn seat(session: &Session, seat: Seat, role: Role) -> impl Content<pb::Seat> {
    let (player, spec) = (&session.players[seat], &session.charter.seats[seat]);
    let clock = session.clocks.as_ref().map(|clocks| pb::SeatClock {
        remaining: duration(clocks.remaining(seat)),
        deadline: session.deadline(seat).and_then(time),
    });
    fields::<pb::Seat>(move |out| {
        out.name(&player.name)
            .score(player.score)
            .open(player.is_open())
            .player_id(if role == Role::Owner { &spec.player_id } else { "" })
            .accepts_entropy(session.accepts_entropy(seat))
            .clock(clock.as_ref())
            .bot(bot(player.bot))
    })
}

fn bot(level: Option<Level>) -> &'static str {
    level.map_or("", Level::name)
}

fn match_format(format: MatchFormat) -> pb::MatchFormat {
    let format = match format {
        MatchFormat::BestOf(games) => Format::BestOf(games),
        MatchFormat::Points(points) => Format::Points(points),
        MatchFormat::Games(games) => Format::Games(games),
    };
    pb::MatchFormat { format: Some(format) }
}

fn clock_settings(control: TimeControl) -> pb::ClockSettings {
    let if_any = |time: Millis| duration(time).filter(|_| time > 0);
    pb::ClockSettings {
        initial: control.initial.and_then(duration),
        increment: if_any(control.increment),
        delay: if_any(control.delay),
        per_move: control.per_move.and_then(duration),
    }
}

fn offer(offer: &Offer) -> pb::Offer {
    let (kind, value, points) = match &offer.proposal {
        Proposal::Draw => (pb::OfferKind::Draw, "", 0),
        Proposal::Takeback => (pb::OfferKind::Takeback, "", 0),
        Proposal::Concession { value, points } => (pb::OfferKind::Concession, &value[..], *points),
    };
    pb::Offer {
        version: offer.version,
        seat: offer.seat as u32,
        kind: kind.into(),
        value: value.into(),
        points,
        waiting_for: seat_numbers(offer.waiting_for).collect(),
    }
}

fn seat_view(
    session: &Session,
    views: &Views,
    role: Role,
    drawn: Option<&Drawn>,
) -> impl Content<pb::View> {
    let mover = role.seat().filter(|&seat| session.to_move.contains(seat));
    let moves = mover.and_then(|seat| views.moves_of(seat));
    view(views.shown.get(role.seat()), session.to_move, moves, views.result.as_ref(), drawn)
}

pub fn view(
    shown: &Shown,
    to_move: Seats,
    moves: Option<&MoveList>,
    ending: Option<&GameResult>,
    drawn: Option<&Drawn>,
) -> impl Content<pb::View> {
    fields::<pb::View>(move |out| {
        out.position(&shown.position)
            .to_move(seat_numbers(to_move))
            .legal_moves(moves.map_or(&[], |list| &list.moves))
            .legal_moves_truncated(moves.is_some_and(|list| list.truncated))
            .state_json(&shown.json)
            .result(ending.map(written_result))
            .text(drawn.map_or("", |drawn| &drawn.text))
            .scene(drawn.and_then(|drawn| drawn.scene.as_ref()))
    })
}

pub fn event(frame: &Frame, role: Role) -> pb::Event {
    let session = &frame.table.session;
    let game_number = session.game_number;
    let notation = || frame.notation.get(role.seat()).clone();
    let kind = match &frame.event {
        Event::Created(_) => Kind::Created(pb::Created {}),
        Event::Joined { seat, name, entropy, .. } => Kind::Joined(pb::Joined {
            seat: *seat as u32,
            name: name.clone(),
            entropy: entropy.to_vec(),
        }),
        Event::GameStarted { .. } => Kind::GameStarted(pb::GameStarted { game_number }),
        Event::Chance { draw, .. } => Kind::Chance(pb::Chance {
            outcome: notation(),
            draw: draw.map(|draw| pb::Draw {
                number: session.draws - 1,
                range: draw.range,
                value: Some(draw.value).filter(|_| !frame.has_secrets()),
            }),
        }),
        Event::Moved { seat, entropy, .. } => Kind::Moved(pb::Moved {
            seat: *seat as u32,
            r#move: notation(),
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
        Event::GameEnded { result: ending, .. } => {
            Kind::GameEnded(pb::GameEnded { game_number, result: Some(result(ending)) })
        }
        Event::Finished { winners, .. } => Kind::Finished(pb::Finished {
            winners: seat_numbers(*winners).collect(),
            dice_seed: seed(session).into(),
        }),
        Event::Aborted { reason, .. } => {
            Kind::Aborted(pb::Aborted { reason: reason.clone(), dice_seed: seed(session).into() })
        }
    };
    pb::Event { version: session.version, time: time(session.updated), kind: Some(kind) }
}

pub fn summary(summary: Summary, head: Head, is_owned: bool) -> pb::SessionSummary {
    let seats = summary.seats.into_iter().map(|seat| pb::Seat {
        name: seat.name,
        score: seat.score,
        open: seat.open,
        bot: bot(seat.bot).into(),
        player_id: if is_owned { seat.player_id } else { String::new() },
        ..pb::Seat::default()
    });
    pb::SessionSummary {
        id: summary.id,
        game_id: summary.game,
        version: head.version,
        status: status(summary.status).into(),
        seats: seats.collect(),
        to_move: seat_numbers(head.to_move).collect(),
        winners: seat_numbers(summary.winners).collect(),
        public: summary.public,
        labels: summary.labels,
        create_time: time(summary.created),
        update_time: time(head.time),
        imported: summary.imported,
    }
}

pub fn deleted_summary(id: String, remains: Tombstone) -> pb::SessionSummary {
    let seat = |score| pb::Seat { score, ..pb::Seat::default() };
    pb::SessionSummary {
        id,
        game_id: remains.game,
        version: remains.version,
        status: status(remains.status).into(),
        seats: remains.scores.into_iter().map(seat).collect(),
        winners: seat_numbers(remains.winners).collect(),
        ..pb::SessionSummary::default()
    }
}

pub fn status(status: Status) -> pb::SessionStatus {
    match status {
        Status::Waiting => pb::SessionStatus::Waiting,
        Status::Active => pb::SessionStatus::Active,
        Status::Finished => pb::SessionStatus::Finished,
        Status::Aborted => pb::SessionStatus::Aborted,
    }
}

fn seed(session: &Session) -> &[u8] {
    let seed = session.charter.seed.as_ref().filter(|_| session.status.has_ended());
    seed.map_or(&[], |seed| seed.reveal())
}

fn written_result(result: &GameResult) -> impl Content<pb::Result> {
    fields::<pb::Result>(move |out| {
        out.winners(seat_numbers(result.winners));
        out.points(result.points.iter().copied()).reason(&result.reason)
    })
}

fn result(result: &GameResult) -> pb::Result {
    pb::Result {
        winners: seat_numbers(result.winners).collect(),
        points: result.points.clone(),
        reason: result.reason.clone(),
    }
}

fn seat_numbers(seats: Seats) -> impl Iterator<Item = u32> {
    seats.iter().map(|seat| seat as u32)
}

fn time(Timestamp(millis): Timestamp) -> Option<prost_types::Timestamp> {
    let nanos = millis.rem_euclid(1000) as i32 * 1_000_000;
    Some(prost_types::Timestamp { seconds: millis.div_euclid(1000), nanos })
}

fn duration(millis: Millis) -> Option<prost_types::Duration> {
    Some(prost_types::Duration {
        seconds: millis / 1000,
        nanos: (millis % 1000) as i32 * 1_000_000,
    })
}
