//! The preconditions of commands. Each function returns a refusal if its condition is not met.

use super::{Entropy, ImportedStep, Session, Status};
use crate::error::{Limit, Reason, Result};
use crate::rules::Seat;
use crate::time::Timestamp;

pub(super) fn not_over(session: &Session) -> Result<()> {
    match session.status {
        Status::Waiting | Status::Active => Ok(()),
        Status::Finished => Err(Reason::SessionOver.because("the session has finished")),
        Status::Aborted => Err(Reason::SessionOver.because("the session was aborted")),
    }
}

pub(super) fn waiting(session: &Session) -> Result<()> {
    if session.status != Status::Waiting {
        return Err(Reason::SessionStarted.because("play has begun, so a player can only resign"));
    }
    Ok(())
}

pub(super) fn started(session: &Session) -> Result<()> {
    if session.status == Status::Waiting {
        return Err(Reason::SessionNotStarted.because("play begins once every seat is taken"));
    }
    Ok(())
}

pub(super) fn not_paused(session: &Session) -> Result<()> {
    if session.is_paused() {
        return Err(Reason::SessionPaused.because("the session's owner has paused it"));
    }
    Ok(())
}

pub(super) fn exists(session: &Session, seat: Seat) -> Result<()> {
    if seat >= session.players.len() {
        return Err(Reason::InvalidField.because(format!("the session has no seat {seat}")));
    }
    Ok(())
}

/// Checks that a player holds the seat, which is neither open nor a bot's.
pub(super) fn seat_is_held(session: &Session, seat: Seat) -> Result<()> {
    exists(session, seat)?;
    if session.players[seat].bot.is_some() {
        return Err(
            Reason::SeatNotHeld.because(format!("seat {seat} is a bot's, and has no token"))
        );
    }
    if session.players[seat].is_open() {
        return Err(Reason::SeatNotHeld.because(format!("seat {seat} is still open")));
    }
    Ok(())
}

/// Checks that a game is being played, and that the seat has not left it.
pub(super) fn in_game(session: &Session, seat: Seat) -> Result<()> {
    exists(session, seat)?;
    started(session)?;
    not_paused(session)?;
    if !session.is_in_game() {
        return Err(Reason::IllegalMove.because("the game is over"));
    }
    if session.resigned.contains(seat) {
        return Err(Reason::AlreadyResigned.because(format!("seat {seat} has left this game")));
    }
    Ok(())
}

/// Checks that the game which the caller named, if any, is the one being played.
pub(super) fn game_number(session: &Session, requested: Option<u32>) -> Result<()> {
    match (requested, session.game_number) {
        (Some(requested), current) if requested != current => Err(Reason::StaleVersion
            .because(format!("game {current} is being played, not {requested}"))),
        _ => Ok(()),
    }
}

/// Checks that the game has not changed since the version that the caller saw.
pub(super) fn game_unchanged(session: &Session, expected_version: Option<u64>) -> Result<()> {
    has_seen(session, expected_version, session.game_changed)
}

/// Checks that the caller has seen the event `needed`, if it named a version at all.
fn has_seen(session: &Session, expected_version: Option<u64>, needed: u64) -> Result<()> {
    let Some(seen) = expected_version else { return Ok(()) };
    session.check_reached("expected_version", seen)?;
    if needed > seen {
        return Err(Reason::StaleVersion.because(format!(
            "expected_version is {seen}, but play has gone on for this seat at event {needed}"
        )));
    }
    Ok(())
}

pub(super) fn may_move(session: &Session, seat: Seat, expected_version: Option<u64>) -> Result<()> {
    in_game(session, seat)?;
    has_seen(session, expected_version, session.turn_began(seat))?;
    if !session.may_move(seat) {
        let why = format!("it is not your turn: {}", describe_turn(session));
        return Err(Reason::NotYourTurn.because(why));
    }
    Ok(())
}

fn describe_turn(session: &Session) -> String {
    let movers: Vec<String> = session.to_move.iter().map(|seat| seat.to_string()).collect();
    if movers.is_empty() && session.is_waiting_for_nobody() {
        "no seat is waited for".into()
    } else if movers.is_empty() {
        "a roll comes next".into()
    } else {
        format!("seat {} is to move", movers.join(" or "))
    }
}

pub(super) fn below_event_limit(session: &Session, max_events: u64) -> Result<()> {
    if session.version >= max_events {
        let why = format!("the session has reached the limit of {max_events} events");
        return Err(Reason::LimitExceeded.because(why).with_limit(Limit::SessionEvents));
    }
    Ok(())
}

/// Returns the entropy to record for the seat. Sending the same entropy again is allowed, and adds
/// nothing.
pub(super) fn new_entropy(session: &Session, seat: Seat, sent: Entropy) -> Result<Entropy> {
    if sent.is_empty() || session.accepts_entropy(seat) {
        Ok(sent)
    } else if session.players[seat].entropy == sent {
        Ok(Entropy::new())
    } else {
        let why = "a seat adds entropy once, with its join or its first move";
        Err(Reason::EntropyTooLate.because(why))
    }
}

/// Checks that the seat has run out of time. An imported session has no clocks, so a timeout in its
/// file is taken on trust.
pub(super) fn out_of_time(session: &Session, seat: Seat, now: Timestamp) -> Result<()> {
    may_move(session, seat, None)?;
    let is_trusted = session.config.is_imported() && session.to_move.contains(seat);
    if session.clock_deadline(seat).map_or(!is_trusted, |due| now < due) {
        return Err(Reason::IllegalMove.because(format!("seat {seat} has time left")));
    }
    Ok(())
}

pub(super) fn phase_is_over(session: &Session, now: Timestamp) -> Result<()> {
    if session.phase_deadline().is_none_or(|due| now < due) {
        return Err(Reason::IllegalMove.because("the phase has time left"));
    }
    Ok(())
}

/// Checks that a step from an imported file can happen at this point in the session.
pub(super) fn may_import(session: &Session, step: &ImportedStep) -> Result<()> {
    let why = match step {
        _ if session.status == Status::Waiting => "a seat is still open".into(),
        _ if session.is_paused() => "the session is paused".into(),
        _ if !session.config.is_imported() => describe_turn(session),
        ImportedStep::NextGame if session.is_in_game() => "the game before is not over".into(),
        ImportedStep::NextGame => return Ok(()),
        _ if !session.is_in_game() => "the game is over".into(),
        ImportedStep::Chance(_)
            if !session.to_move.is_empty() || session.is_waiting_for_nobody() =>
        {
            describe_turn(session)
        }
        ImportedStep::EndPhase if session.phase_length().is_none() => {
            "the phase has no length".into()
        }
        ImportedStep::Ending(result)
            if result.points.len() != session.players.len()
                || result.winners.iter().any(|seat| seat >= session.players.len()) =>
        {
            "the result does not fit the seats".into()
        }
        ImportedStep::Chance(_) | ImportedStep::EndPhase | ImportedStep::Ending(_) => return Ok(()),
    };
    Err(Reason::IllegalMove.because(format!("that cannot happen now: {why}")))
}
