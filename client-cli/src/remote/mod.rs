//! Talking to an engine.

mod address;
mod client;
mod feed;
mod invite;

use parlor_proto::v1::{Session, SessionStatus};

pub use address::Address;
pub use client::{Client, Link, Patience};
pub use feed::{Feed, Step};
pub use invite::Invite;

use crate::failure::{Failure, Result};

pub fn fresh_request_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Unwraps the session that every reply must carry.
pub fn required(session: Option<Session>) -> Result<Session> {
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

pub fn legal_moves(session: &Session) -> &[String] {
    session.view.as_ref().map_or(&[], |view| &view.legal_moves)
}
