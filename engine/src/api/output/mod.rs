//! Turns sessions and events into messages for one viewer. This is the one place that decides what
//! a message shows. Exported files are redacted in `parlor_sessions::record`.
//!
//! A move's text comes from the viewer's notation, and never from the log.

#![warn(clippy::wildcard_enum_match_arm)]

mod analysis;
mod changes;
mod deleted;
mod event;
mod summary;

pub use analysis::{analysis, review_item};
pub use changes::{Baseline, Sent, session_changes};
pub use deleted::{deleted_session, deleted_summary};
pub use event::event;
use parlor_core::referee::{
    Millis, Offer, OfferKind, Policy, Proposal, Resignation, Session, Status, Table, TimeControl,
};
use parlor_core::rules::{
    Concession, Exploration, GameResult, Level, MatchFormat, MoveList, Phase, Played, PositionView,
    Seat, SeatRole, Seats, Views,
};
use parlor_core::text::clean;
use parlor_core::time::Timestamp;
use parlor_proto::v1::match_format::Format;
use parlor_proto::v1::{self as pb};
use parlor_sessions::{RematchState, Role};
pub use summary::summary;

use super::render_cache::Rendered;
use super::shown_text::clean_labels;

/// A field that can change during a session must also be in [`session_changes`].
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
        policy: policy(&config.policy),
        end_reason: clean(session.end_reason()).into(),
        paused: session.is_paused(),
        pool: config.pool().map(|name| clean(name).into()),
        rematch_of: config.rematch_of().unwrap_or_default().into(),
        rematch: None,
        all_lost: session.all_lost(),
        lowest_wins: session.lowest_wins(),
        changes: None,
    }
}

pub fn rematch(RematchState { id, status: reached, asked }: RematchState) -> pb::RematchState {
    let asked = seat_numbers(asked).collect();
    pb::RematchState { session_id: id, status: status(reached).into(), asked }
}

fn policy(policy: &Policy) -> Option<pb::Policy> {
    let kind = |kind: &OfferKind| match kind {
        OfferKind::Draw => pb::OfferKind::Draw,
        OfferKind::Takeback => pb::OfferKind::Takeback,
        OfferKind::Concession => pb::OfferKind::Concession,
    };
    (!policy.is_empty()).then(|| pb::Policy {
        no_hints: policy.no_hints,
        no_offers: policy.no_offers.iter().map(|it| kind(it).into()).collect(),
        invite_only: policy.invite_only,
        first_move: policy.first_move.and_then(duration),
    })
}

fn seat(session: &Session, seat: Seat, role: Role) -> pb::Seat {
    let player = &session.players[seat];
    pb::Seat {
        name: clean(&player.name).into(),
        score: player.score,
        open: player.is_open(),
        player_id: if role == Role::Owner { player.player_id.clone() } else { String::new() },
        accepts_entropy: session.accepts_entropy(seat),
        clock: session.clocks.as_ref().map(|clocks| pb::SeatClock {
            remaining: duration(clocks.remaining(seat)),
            deadline: session.clock_deadline(seat).and_then(time),
        }),
        bot: bot(player.bot).into(),
        connected: None,
        first_move_deadline: session.first_move_deadline(seat).and_then(time),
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
        until_reply: offer.until_reply,
    }
}

fn seat_view(
    session: &Session,
    views: &Views,
    role: Role,
    rendered: Option<&Rendered>,
) -> pb::View {
    let mover = role.seat().filter(|&seat| session.may_move(seat));
    let moves = mover.and_then(|seat| views.moves_of(seat));
    let (shown, ending) = (views.shown.get(role.seat()), views.result.as_ref());
    let phase_name =
        if session.is_in_game() && !session.status.has_ended() { &views.phase_name } else { "" };
    let deadline = session.phase_deadline().filter(|_| !session.config.is_imported());
    pb::View {
        move_is_optional: mover.is_some_and(|seat| !session.to_move.contains(seat)),
        phase: phase(phase_name, session.phase_length(), deadline),
        ..view(shown, session.to_move, moves, ending, rendered)
    }
}

pub fn explored(found: &Exploration, rendered: &Rendered) -> pb::View {
    let Exploration { shown, turn, moves, phase_name, .. } = found;
    let timed = found.phase.filter(Phase::is_timed);
    pb::View {
        move_is_optional: turn.movers().is_empty() && !turn.movers_in(found.phase).is_empty(),
        phase: phase(phase_name, timed.map(|phase| phase.length.into()), None),
        ..view(shown, turn.movers(), Some(moves), turn.result().as_ref(), Some(rendered))
    }
}

/// A seat's or a spectator's view of a position that belongs to no session.
pub fn played_view(played: &Played, seat: Option<Seat>, rendered: &Rendered) -> pb::View {
    let Played { turn, views, .. } = played;
    let mover = seat.filter(|&seat| turn.movers_in(played.phase).contains(seat));
    let moves = mover.and_then(|seat| views.moves_of(seat));
    let timed = played.phase.filter(Phase::is_timed);
    pb::View {
        move_is_optional: mover.is_some_and(|seat| !turn.movers().contains(seat)),
        phase: phase(&views.phase_name, timed.map(|phase| phase.length.into()), None),
        ..view(views.shown.get(seat), turn.movers(), moves, turn.result().as_ref(), Some(rendered))
    }
}

fn phase(name: &str, length: Option<Millis>, deadline: Option<Timestamp>) -> Option<pb::Phase> {
    (!name.is_empty() || length.is_some()).then(|| pb::Phase {
        name: clean(name).into(),
        length: length.and_then(duration),
        deadline: deadline.and_then(time),
    })
}

fn view(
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
        legal_moves_truncated: moves.is_some_and(|list| list.truncated || list.are_examples),
        free_text: moves.is_some_and(|list| list.are_examples),
        move_is_optional: false,
        roles: shown.roles.iter().map(seat_role).collect(),
        phase: None,
        state_json: shown.json.clone(),
        result: ending.map(result),
        text: rendered.map(|rendered| rendered.text.clone()).unwrap_or_default(),
        scene: rendered.and_then(|rendered| rendered.scene.clone()),
    }
}

fn seat_role(role: &SeatRole) -> pb::Role {
    pb::Role { name: clean(&role.name).into(), team: clean(&role.team).into() }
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
        all_lost: result.all_lost,
    }
}

fn seat_numbers(seats: Seats) -> impl Iterator<Item = u32> {
    seats.iter().map(|seat| seat as u32)
}

fn time(Timestamp(millis): Timestamp) -> Option<prost_types::Timestamp> {
    // A clock can be given time without end, and JSON has no times after the year 9999.
    let millis = millis.min(253_402_300_799_999);
    let nanos = millis.rem_euclid(1000) as i32 * 1_000_000;
    Some(prost_types::Timestamp { seconds: millis.div_euclid(1000), nanos })
}

fn duration(millis: Millis) -> Option<prost_types::Duration> {
    // This is the range of the message's type.
    let millis = millis.clamp(-315_576_000_000_000, 315_576_000_000_000);
    Some(prost_types::Duration {
        seconds: millis / 1000,
        nanos: (millis % 1000) as i32 * 1_000_000,
    })
}

pub fn resignation(Resignation { points, concessions }: Resignation) -> pb::Resignation {
    let concession = |Concession { name, points }| pb::Concession { name, points };
    pb::Resignation { points, concessions: concessions.into_iter().map(concession).collect() }
}
