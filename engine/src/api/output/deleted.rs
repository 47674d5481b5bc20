//! What is shown of a deleted session.

use parlor_proto::v1 as pb;
use parlor_sessions::Tombstone;

use super::{seat_numbers, status};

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
