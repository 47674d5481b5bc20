//! What is shown of a deleted session. Only its owner is ever shown it.

use parlor_core::text::clean;
use parlor_proto::v1 as pb;
use parlor_sessions::Tombstone;

use super::{bot, clean_labels, clock_settings, match_format, policy, seat_numbers, status, time};

pub fn deleted_summary(id: String, tombstone: Tombstone) -> pb::SessionSummary {
    let details = *tombstone.details;
    let mut seats: Vec<_> =
        tombstone.scores.iter().map(|&score| pb::Seat { score, ..pb::Seat::default() }).collect();
    for (seat, stored) in seats.iter_mut().zip(details.seats) {
        (seat.player_id, seat.open) = (stored.player_id, stored.open);
        seat.bot = bot(stored.bot).into();
    }
    pb::SessionSummary {
        id,
        game_id: tombstone.game,
        version: tombstone.version,
        status: status(tombstone.status).into(),
        seats,
        winners: seat_numbers(tombstone.winners).collect(),
        public: details.public,
        labels: clean_labels(details.labels),
        create_time: details.created.and_then(time),
        update_time: details.updated.and_then(time),
        imported: details.imported,
        r#match: details.format.map(match_format),
        clock: details.clock.map(clock_settings),
        end_reason: clean(&details.end_reason).into(),
        pool: details.pool.map(|name| clean(&name).into()),
        rematch_of: details.rematch_of.unwrap_or_default(),
        policy: policy(&details.policy),
        all_lost: details.all_lost,
        lowest_wins: details.lowest_wins,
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
