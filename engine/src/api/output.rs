//! Turns sessions and events into messages for one viewer. Nothing secret passes here but by
//! that viewer's role, and the log's own text never does.

use parlor_proto::v1::{self as pb, event::Kind, match_format::Format};

use super::scene::{Drawn, scene};
use crate::hub::{Role, Summary, Tombstone};
use crate::referee::{Event, Frame, Millis, Offer, Proposal, Session, Status, Table, TimeControl};
use crate::rules::{GameResult, Level, MatchFormat, MoveList, Seats, Shown, Views};
use crate::store::Head;
use crate::time::Timestamp;

pub fn session(table: &Table, role: Role, drawn: Drawn) -> pb::Session {
    let (session, charter) = (&table.session, &table.session.charter);
    let players = session.players.iter().zip(&charter.seats).enumerate();
    let seats = players.map(|(seat, (player, spec))| pb::Seat {
        name: player.name.clone(),
        score: player.score,
        open: player.is_open(),
        bot: bot(player.bot),
        player_id: if role == Role::Owner { spec.player_id.clone() } else { String::new() },
        accepts_entropy: session.accepts_entropy(seat),
        clock: session.clocks.as_ref().map(|clocks| pb::SeatClock {
            remaining: duration(clocks.remaining(seat)),
            deadline: session.deadline(seat).and_then(time),
        }),
    });
    pb::Session {
        id: charter.id.clone(),
        game_id: charter.game.clone(),
        version: session.version,
        status: status(session.status),
        seats: seats.collect(),
        view: table.views.as_ref().map(|views| seat_view(session, views, role, drawn)),
        results: session.results.iter().map(result).collect(),
        winners: seat_numbers(session.winners),
        viewer_seat: role.seat().map(|seat| seat as u32),
        rules_version: charter.setup.rules_version,
        options: charter.setup.options.clone(),
        public: charter.public,
        labels: charter.labels.clone(),
        create_time: time(session.created),
        update_time: time(session.updated),
        dice_commitment: session.commitment.map(Vec::from).unwrap_or_default(),
        dice_seed: seed(session),
        r#match: charter.format.map(match_format),
        game_number: session.game_number,
        clock: charter.clock.map(clock_settings),
        offer: session.offer().map(offer),
        imported: charter.is_imported(),
    }
}

fn bot(level: Option<Level>) -> String {
    level.map_or("", Level::name).into()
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
        waiting_for: seat_numbers(offer.waiting_for),
    }
}

fn seat_view(session: &Session, views: &Views, role: Role, drawn: Drawn) -> pb::View {
    let mover = role.seat().filter(|&seat| session.to_move.contains(seat));
    let moves = mover.and_then(|seat| views.moves_of(seat)).cloned().unwrap_or_default();
    let shown = views.shown.get(role.seat()).clone();
    view(shown, session.to_move, moves, views.result.as_ref(), drawn)
}

pub fn view(
    shown: Shown,
    to_move: Seats,
    moves: MoveList,
    ending: Option<&GameResult>,
    drawn: Drawn,
) -> pb::View {
    pb::View {
        position: shown.position,
        to_move: seat_numbers(to_move),
        legal_moves: moves.moves,
        legal_moves_truncated: moves.truncated,
        state_json: shown.json,
        result: ending.map(result),
        text: drawn.text,
        scene: drawn.picture.map(|picture| Box::new(scene(picture))),
    }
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
            winners: seat_numbers(*winners),
            dice_seed: seed(session),
        }),
        Event::Aborted { reason, .. } => {
            Kind::Aborted(pb::Aborted { reason: reason.clone(), dice_seed: seed(session) })
        }
    };
    pb::Event { version: session.version, time: time(session.updated), kind: Some(kind) }
}

pub fn summary(summary: Summary, head: Head, is_owned: bool) -> pb::SessionSummary {
    let seats = summary.seats.into_iter().map(|seat| pb::Seat {
        name: seat.name,
        score: seat.score,
        open: seat.open,
        bot: bot(seat.bot),
        player_id: if is_owned { seat.player_id } else { String::new() },
        ..pb::Seat::default()
    });
    pb::SessionSummary {
        id: summary.id,
        game_id: summary.game,
        version: head.version,
        status: status(summary.status),
        seats: seats.collect(),
        to_move: seat_numbers(head.to_move),
        winners: seat_numbers(summary.winners),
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
        status: status(remains.status),
        seats: remains.scores.into_iter().map(seat).collect(),
        winners: seat_numbers(remains.winners),
        ..pb::SessionSummary::default()
    }
}

pub fn status(status: Status) -> i32 {
    i32::from(match status {
        Status::Waiting => pb::SessionStatus::Waiting,
        Status::Active => pb::SessionStatus::Active,
        Status::Finished => pb::SessionStatus::Finished,
        Status::Aborted => pb::SessionStatus::Aborted,
    })
}

fn seed(session: &Session) -> Vec<u8> {
    let seed = session.charter.seed.as_ref().filter(|_| session.status.has_ended());
    seed.map(|seed| seed.reveal().into()).unwrap_or_default()
}

fn result(result: &GameResult) -> pb::Result {
    pb::Result {
        winners: seat_numbers(result.winners),
        points: result.points.clone(),
        reason: result.reason.clone(),
    }
}

fn seat_numbers(seats: Seats) -> Vec<u32> {
    seats.iter().map(|seat| seat as u32).collect()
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
