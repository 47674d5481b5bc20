//! Decides whether a command may be carried out, and what events it gives.

use std::sync::Arc;

use super::draft::{Draft, ask};
use super::event::resignation;
use super::{Charter, Entropy, Event, Frame, Session, Status, Table, TokenHash};
use crate::error::{Reason, Result};
use crate::rules::{PerViewer, Rules, Seat, Step};
use crate::time::Timestamp;

/// Past this a session takes no more moves, so that its log stays quick to load.
const MAX_EVENTS: u64 = 100_000;

pub enum Command {
    Join { name: String, token: TokenHash, entropy: Entropy },
    Move { seat: Seat, text: String, expected_version: Option<u64>, entropy: Entropy },
    Resign { seat: Seat, game_number: Option<u32> },
    Abort { reason: String },
}

/// The first events of a session.
pub async fn open(charter: Charter, rules: &Arc<dyn Rules>, now: Timestamp) -> Result<Vec<Frame>> {
    let charter = Arc::new(charter);
    let table = Table::without_game(Session::new(charter.clone(), now)?);
    let mut draft = Draft::new(table.clone(), now);
    if table.session.open_seat().is_none() {
        draft.start_game(rules).await?;
    } else {
        // A bad position is the creator's to hear of, not the last player's to join.
        ask(rules, table.next_game(), None).await?;
    }
    let created = Frame { event: Event::Created(charter), notation: PerViewer::default(), table };
    Ok([created].into_iter().chain(draft.into_frames()).collect())
}

/// The events that a command leads to. Missing `rules` refuse only a command that needs them.
pub async fn judge(
    table: &Table,
    rules: &Result<Arc<dyn Rules>>,
    command: Command,
    now: Timestamp,
) -> Result<Vec<Frame>> {
    let session = &table.session;
    let rules = || rules.as_ref().map_err(Clone::clone);
    let mut draft = Draft::new(table.clone(), now);
    match command {
        Command::Join { name, token, entropy } => {
            check_not_over(session)?;
            let seat = session.open_seat().ok_or(Reason::TableFull.because("the table is full"))?;
            let name = if name.is_empty() { session.players[seat].name.clone() } else { name };
            let rules = rules()?;
            draft.record(Event::Joined { seat, name, token, entropy })?;
            if draft.table.session.open_seat().is_none() {
                draft.start_game(rules).await?;
            }
        }
        Command::Move { seat, text, expected_version, entropy } => {
            check_may_move(session, seat, expected_version)?;
            let entropy = new_entropy(session, seat, entropy)?;
            let moved = |text, after| Event::Moved { seat, text, entropy, after };
            draft.play(rules()?, Step::Move { seat, text }, moved).await?;
        }
        Command::Resign { seat, game_number } => {
            check_in_game(session, seat)?;
            check_game_number(session, game_number)?;
            let resigned = |_, after| Event::Resigned { seat, after };
            draft.play(rules()?, resignation(seat), resigned).await?;
        }
        Command::Abort { reason } => {
            check_not_over(session)?;
            draft.record(Event::Aborted { reason, views: table.views.clone() })?;
        }
    }
    Ok(draft.into_frames())
}

fn check_not_over(session: &Session) -> Result<()> {
    match session.status {
        Status::Waiting | Status::Active => Ok(()),
        Status::Finished => Err(Reason::SessionOver.because("the session has finished")),
        Status::Aborted => Err(Reason::SessionOver.because("the session was aborted")),
    }
}

fn check_in_game(session: &Session, seat: Seat) -> Result<()> {
    check_not_over(session)?;
    if session.status == Status::Waiting {
        return Err(Reason::SessionNotStarted.because("play begins once every seat is taken"));
    }
    if session.resigned.contains(seat) {
        return Err(Reason::AlreadyResigned.because(format!("seat {seat} has given up this game")));
    }
    Ok(())
}

fn check_game_number(session: &Session, named: Option<u32>) -> Result<()> {
    match (named, session.game_number) {
        (Some(named), present) if named != present => {
            Err(Reason::StaleVersion
                .because(format!("game {present} is being played, not {named}")))
        }
        _ => Ok(()),
    }
}

fn check_may_move(session: &Session, seat: Seat, expected_version: Option<u64>) -> Result<()> {
    check_in_game(session, seat)?;
    if let Some(seen) = expected_version {
        session.check_reached("expected_version", seen)?;
        let began = session.turn_began(seat);
        if began > seen {
            return Err(Reason::StaleVersion.because(format!(
                "expected_version is {seen}, but play has gone on for this seat at event {began}"
            )));
        }
    }
    if !session.to_move.contains(seat) {
        let movers: Vec<String> = session.to_move.iter().map(|seat| seat.to_string()).collect();
        let why = format!("it is not your turn: seat {} is to move", movers.join(" or "));
        return Err(Reason::NotYourTurn.because(why));
    }
    if session.version >= MAX_EVENTS {
        let why = format!("the session has reached the limit of {MAX_EVENTS} events");
        return Err(Reason::LimitExceeded.because(why));
    }
    Ok(())
}

/// Sending the same entropy again is harmless, and adds none.
fn new_entropy(session: &Session, seat: Seat, sent: Entropy) -> Result<Entropy> {
    if sent.is_empty() || session.accepts_entropy(seat) {
        Ok(sent)
    } else if session.players[seat].entropy == sent {
        Ok(Entropy::new())
    } else {
        let why = "a seat adds entropy once, with its join or its first move";
        Err(Reason::EntropyTooLate.because(why))
    }
}
