//! Turns sessions and events into messages for one viewer. This is the one place that decides what
//! a message shows. Exported files are redacted in `parlor_sessions::record`.
//!
//! A move's text comes from the viewer's notation, and never from the log.

#![warn(clippy::wildcard_enum_match_arm)]

use parlor_core::referee::{
    AppliedEvent, Event, Millis, Offer, Proposal, Session, Status, Table, TimeControl,
};
use parlor_core::rules::{
    GameResult, Level, MatchFormat, MoveList, PositionView, Seat, Seats, Views,
};
use parlor_core::text::clean;
use parlor_core::time::Timestamp;
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::match_format::Format;
use parlor_proto::v1::{self as pb};
use parlor_sessions::{ListedSession, Role, Tombstone};

use super::render_cache::Rendered;
use super::shown_text::clean_labels;

pub fn session(table: &Table, role: Role, rendered: Option<&Rendered>) -> pb::Session {
    let (session, config) = (&table.session, &table.session.config);
    pb::Session {
        id: config.id.clone(),
        game_id: config.game.clone(),
        version: session.version,
        status: status(session.status).into(),
        seats: (0..session.players.len()).map(|number| seat(session, number, role)).collect(),
        view: table.views.as_ref().map(|views| seat_view(session, views, role, rendered)),
        results: session.results.iter().map(result).collect(),
        winners: seat_numbers(session.winners).collect(),
        viewer_seat: role.seat().map(|seat| seat as u32),
        rules_version: config.setup.rules_version,
        options: config.setup.options.clone(),
        public: config.public,
        labels: clean_labels(config.labels.clone()),
        create_time: time(session.created),
        update_time: time(session.updated),
        dice_commitment: session.commitment.map(Vec::from).unwrap_or_default(),
        dice_seed: seed(session).into(),
        r#match: config.format.map(match_format),
        game_number: session.game_number,
        clock: config.clock.map(clock_settings),
        offer: session.offer().map(offer),
        imported: config.is_imported(),
    }
}

fn seat(session: &Session, seat: Seat, role: Role) -> pb::Seat {
    let (player, spec) = (&session.players[seat], &session.config.seats[seat]);
    pb::Seat {
        name: clean(&player.name).into(),
        score: player.score,
        open: player.is_open(),
        player_id: if role == Role::Owner { spec.player_id.clone() } else { String::new() },
        accepts_entropy: session.accepts_entropy(seat),
        clock: session.clocks.as_ref().map(|clocks| pb::SeatClock {
            remaining: duration(clocks.remaining(seat)),
            deadline: session.deadline(seat).and_then(time),
        }),
        bot: bot(player.bot).into(),
    }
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
        value: clean(value).into(),
        points,
        waiting_for: seat_numbers(offer.waiting_for).collect(),
    }
}

fn seat_view(
    session: &Session,
    views: &Views,
    role: Role,
    rendered: Option<&Rendered>,
) -> pb::View {
    let mover = role.seat().filter(|&seat| session.to_move.contains(seat));
    let moves = mover.and_then(|seat| views.moves_of(seat));
    view(views.shown.get(role.seat()), session.to_move, moves, views.result.as_ref(), rendered)
}

pub fn view(
    shown: &PositionView,
    to_move: Seats,
    moves: Option<&MoveList>,
    ending: Option<&GameResult>,
    rendered: Option<&Rendered>,
) -> pb::View {
    pb::View {
        position: shown.position.clone(),
        to_move: seat_numbers(to_move).collect(),
        legal_moves: moves.map(|list| list.moves.clone()).unwrap_or_default(),
        legal_moves_truncated: moves.is_some_and(|list| list.truncated),
        state_json: shown.json.clone(),
        result: ending.map(result),
        text: rendered.map(|rendered| rendered.text.clone()).unwrap_or_default(),
        scene: rendered.and_then(|rendered| rendered.scene.clone()),
    }
}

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
        Event::Aborted { reason, .. } => Kind::Aborted(pb::Aborted {
            reason: clean(reason).into(),
            dice_seed: seed(session).into(),
        }),
    };
    pb::Event { version: session.version, time: time(session.updated), kind: Some(kind) }
}

pub fn summary(listed: ListedSession, is_owner: bool) -> pb::SessionSummary {
    let ListedSession { summary, version, to_move, updated } = listed;
    let seats = summary.seats.into_iter().map(|seat| pb::Seat {
        name: clean(&seat.name).into(),
        score: seat.score,
        open: seat.open,
        bot: bot(seat.bot).into(),
        player_id: if is_owner { seat.player_id } else { String::new() },
        ..pb::Seat::default()
    });
    pb::SessionSummary {
        id: summary.id,
        game_id: summary.game,
        version,
        status: status(summary.status).into(),
        seats: seats.collect(),
        to_move: seat_numbers(to_move).collect(),
        winners: seat_numbers(summary.winners).collect(),
        public: summary.public,
        labels: clean_labels(summary.labels),
        create_time: time(summary.created),
        update_time: time(updated),
        imported: summary.imported,
    }
}

pub fn deleted_summary(id: String, tombstone: Tombstone) -> pb::SessionSummary {
    let seat = |score| pb::Seat { score, ..pb::Seat::default() };
    pb::SessionSummary {
        id,
        game_id: tombstone.game,
        version: tombstone.version,
        status: status(tombstone.status).into(),
        seats: tombstone.scores.into_iter().map(seat).collect(),
        winners: seat_numbers(tombstone.winners).collect(),
        ..pb::SessionSummary::default()
    }
}

pub fn deleted_session(id: &str, tombstone: Tombstone) -> pb::Session {
    pb::Session {
        id: id.into(),
        game_id: tombstone.game,
        version: tombstone.version,
        status: status(tombstone.status).into(),
        ..pb::Session::default()
    }
}

fn status(status: Status) -> pb::SessionStatus {
    match status {
        Status::Waiting => pb::SessionStatus::Waiting,
        Status::Active => pb::SessionStatus::Active,
        Status::Finished => pb::SessionStatus::Finished,
        Status::Aborted => pb::SessionStatus::Aborted,
    }
}

fn seed(session: &Session) -> &[u8] {
    let seed = session.config.seed.as_ref().filter(|_| session.status.has_ended());
    seed.map_or(&[], |seed| seed.reveal())
}

fn result(result: &GameResult) -> pb::Result {
    pb::Result {
        winners: seat_numbers(result.winners).collect(),
        points: result.points.clone(),
        reason: clean(&result.reason).into(),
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
