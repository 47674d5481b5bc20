//! The conditions that commands must meet, each with its refusal.

use super::{Entropy, ImportedStep, Session, Status};
use crate::error::{Limit, Reason, Result};
use crate::rules::Seat;
use crate::time::Timestamp;

pub fn not_over(session: &Session) -> Result<()> {
    match session.status {
        Status::Waiting | Status::Active => Ok(()),
        Status::Finished => Err(Reason::SessionOver.because("the session has finished")),
        Status::Aborted => Err(Reason::SessionOver.because("the session was aborted")),
    }
}

fn exists(session: &Session, seat: Seat) -> Result<()> {
    if seat >= session.players.len() {
        return Err(Reason::InvalidField.because(format!("the session has no seat {seat}")));
    }
    Ok(())
}

pub fn held(session: &Session, seat: Seat) -> Result<()> {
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

pub fn in_game(session: &Session, seat: Seat) -> Result<()> {
    exists(session, seat)?;
    if session.status == Status::Waiting {
        return Err(Reason::SessionNotStarted.because("play begins once every seat is taken"));
    }
    if !session.is_in_game() {
        return Err(Reason::IllegalMove.because("the game is over"));
    }
    if session.resigned.contains(seat) {
        return Err(Reason::AlreadyResigned.because(format!("seat {seat} has left this game")));
    }
    Ok(())
}

pub fn game_number(session: &Session, named: Option<u32>) -> Result<()> {
    match (named, session.game_number) {
        (Some(named), present) if named != present => {
            Err(Reason::StaleVersion
                .because(format!("game {present} is being played, not {named}")))
        }
        _ => Ok(()),
    }
}

pub fn game_unchanged(session: &Session, expected_version: Option<u64>) -> Result<()> {
    has_seen(session, expected_version, session.game_changed)
}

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

pub fn may_move(session: &Session, seat: Seat, expected_version: Option<u64>) -> Result<()> {
    in_game(session, seat)?;
    has_seen(session, expected_version, session.turn_began(seat))?;
    if !session.to_move.contains(seat) {
        let why = format!("it is not your turn: {}", who_acts(session));
        return Err(Reason::NotYourTurn.because(why));
    }
    Ok(())
}

fn who_acts(session: &Session) -> String {
    let movers: Vec<String> = session.to_move.iter().map(|seat| seat.to_string()).collect();
    if movers.is_empty() {
        "a roll comes next".into()
    } else {
        format!("seat {} is to move", movers.join(" or "))
    }
}

pub fn room(session: &Session, max_events: u64) -> Result<()> {
    if session.version >= max_events {
        let why = format!("the session has reached the limit of {max_events} events");
        return Err(Reason::LimitExceeded.because(why).with_limit(Limit::SessionEvents));
    }
    Ok(())
}

/// Sending the same entropy again is harmless, and adds none.
pub fn new_entropy(session: &Session, seat: Seat, sent: Entropy) -> Result<Entropy> {
    if sent.is_empty() || session.accepts_entropy(seat) {
        Ok(sent)
    } else if session.players[seat].entropy == sent {
        Ok(Entropy::new())
    } else {
        let why = "a seat adds entropy once, with its join or its first move";
        Err(Reason::EntropyTooLate.because(why))
    }
}

/// An imported session has no clocks, and takes its file's word.
pub fn out_of_time(session: &Session, seat: Seat, now: Timestamp) -> Result<()> {
    may_move(session, seat, None)?;
    if session.deadline(seat).map_or(!session.config.is_imported(), |due| now < due) {
        return Err(Reason::IllegalMove.because(format!("seat {seat} has time left")));
    }
    Ok(())
}

pub fn may_import(session: &Session, step: &ImportedStep) -> Result<()> {
    let why = match step {
        _ if session.status == Status::Waiting => "a seat is still open".into(),
        _ if !session.config.is_imported() => who_acts(session),
        ImportedStep::NextGame if session.is_in_game() => "the game before is not over".into(),
        ImportedStep::NextGame => return Ok(()),
        _ if !session.is_in_game() => "the game is over".into(),
        ImportedStep::Chance(_) if !session.to_move.is_empty() => who_acts(session),
        ImportedStep::Ending(result)
            if result.points.len() != session.players.len()
                || result.winners.iter().any(|seat| seat >= session.players.len()) =>
        {
            "the result does not fit the seats".into()
        }
        ImportedStep::Chance(_) | ImportedStep::Ending(_) => return Ok(()),
    };
    Err(Reason::IllegalMove.because(format!("that cannot happen now: {why}")))
}
