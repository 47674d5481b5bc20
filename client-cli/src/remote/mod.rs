//! Talking to an engine.

mod acts;
mod address;
mod client;
mod credentials;
mod diagnosis;
mod feed;
mod invite;

use parlor_proto::v1::{Session, SessionStatus};

pub use address::Address;
pub use client::{Client, Connection, Link, Patience, is_transient};
pub use credentials::{ApiKey, Tls};
pub use feed::{Feed, Step};
pub use invite::Invite;

use crate::failure::{Failure, Result};

pub fn fresh_request_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Unwraps the session that every reply must carry.
pub fn required<S>(session: Option<S>) -> Result<S> {
    session.ok_or_else(|| Failure::bad_reply("has no session"))
}

pub fn has_ended(session: &Session) -> bool {
    matches!(session.status(), SessionStatus::Finished | SessionStatus::Aborted)
}

pub fn to_move(session: &Session) -> &[u32] {
    match &session.view {
        Some(view) if !has_ended(session) => &view.to_move,
        _ => &[],
    }
}

/// The first of `held` whose answer the open offer awaits.
pub fn asked_seat(session: &Session, held: &[u32]) -> Option<u32> {
    let asked = &session.offer.as_ref()?.waiting_for;
    held.iter().copied().find(|seat| asked.contains(seat))
}

/// Who wants a takeback at `seat`'s turn: whoever has just moved, if they share the keyboard.
pub fn regretting_seat(session: &Session, held: &[u32], seat: u32) -> u32 {
    let previous = seat.checked_sub(1).unwrap_or(session.seats.len().saturating_sub(1) as u32);
    if held.contains(&previous) { previous } else { seat }
}

pub fn legal_moves(session: &Session) -> &[String] {
    session.view.as_ref().map_or(&[], |view| &view.legal_moves)
}
