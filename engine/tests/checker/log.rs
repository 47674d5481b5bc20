//! Looks things up in a session's stored log.

use parlor_proto::v1 as pb;
use pb::event::Kind;

use super::{History, WatchMessage};

impl History {
    /// The session as of this version.
    pub(super) fn at(&self, version: u64) -> &pb::Session {
        session(&self.log[version as usize - 1])
    }

    /// Each event but the first, with the session as it was before it.
    pub fn steps(&self) -> impl Iterator<Item = (&pb::Session, &WatchMessage)> {
        self.log.windows(2).map(|pair| (session(&pair[0]), &pair[1]))
    }

    /// The events from this version back to the start of its game.
    pub(super) fn game_back_from(&self, version: u64) -> impl Iterator<Item = &WatchMessage> {
        let earlier = self.log.iter().take(version as usize).rev();
        earlier.take_while(|step| !matches!(kind(step), Kind::GameStarted(_)))
    }

    /// The version that a takeback by this seat returns to, or `None` if it cannot have one.
    pub(super) fn takeback_target(&self, seat: u32, version: u64) -> Option<u64> {
        let mut standing = version;
        for step in self.game_back_from(version) {
            match kind(step) {
                _ if event(step).version > standing => {}
                Kind::TookBack(it) => standing = it.to_version,
                Kind::Moved(it) if it.seat == seat => return Some(event(step).version - 1),
                Kind::Chance(_) | Kind::Resigned(_) | Kind::TimedOut(_) => return None,
                _ => {}
            }
        }
        None
    }
}

pub fn session(step: &WatchMessage) -> &pb::Session {
    step.session.as_ref().expect("every step has a session")
}

pub fn event(step: &WatchMessage) -> &pb::Event {
    step.event.as_ref().expect("a watch from a version has only events")
}

pub fn kind(step: &WatchMessage) -> &Kind {
    event(step).kind.as_ref().expect("the event is of a known kind")
}

/// The seat whose action the event is.
pub fn actor(kind: &Kind) -> Option<u32> {
    match kind {
        Kind::Joined(it) => Some(it.seat),
        Kind::Moved(it) => Some(it.seat),
        Kind::Resigned(it) => Some(it.seat),
        Kind::Offered(it) => it.offer.as_ref().map(|offer| offer.seat),
        Kind::OfferAnswered(it) => Some(it.seat),
        _ => None,
    }
}

pub fn to_move(session: &pb::Session) -> &[u32] {
    session.view.as_ref().map_or(&[], |view| &view.to_move)
}

pub fn is_bot(session: &pb::Session, seat: u32) -> bool {
    !session.seats[seat as usize].bot.is_empty()
}

pub fn has_ended(session: &pb::Session) -> bool {
    matches!(session.status(), pb::SessionStatus::Finished | pb::SessionStatus::Aborted)
}

/// When the seat runs out of time, in milliseconds, if its clock is running.
pub fn deadline(session: &pb::Session, seat: u32) -> Option<i64> {
    Some(time_millis(Some(session.seats[seat as usize].clock?.deadline?)))
}

pub fn time_millis(time: Option<prost_types::Timestamp>) -> i64 {
    time.map_or(0, |it| it.seconds * 1000 + i64::from(it.nanos / 1_000_000))
}

pub fn millis(duration: Option<prost_types::Duration>) -> i64 {
    duration.map_or(0, |it| it.seconds * 1000 + i64::from(it.nanos / 1_000_000))
}
