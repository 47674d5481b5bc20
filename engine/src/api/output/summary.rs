//! A session as lists and the feed show it.

use parlor_core::text::clean;
use parlor_proto::v1 as pb;
use parlor_sessions::ListedSession;

use super::{
    bot, clean_labels, clock_settings, match_format, offer, policy, seat_numbers, status, time,
};

pub fn summary(listed: ListedSession, is_owner: bool) -> pb::SessionSummary {
    let ListedSession { summary, head } = listed;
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
        version: head.version,
        status: status(summary.status).into(),
        seats: seats.collect(),
        to_move: seat_numbers(head.to_move).collect(),
        winners: seat_numbers(summary.winners).collect(),
        public: summary.public,
        labels: clean_labels(summary.labels),
        create_time: time(summary.created),
        update_time: time(head.time),
        imported: summary.imported,
        turn_version: head.turn_version,
        deadline: head.deadline.and_then(time),
        offer: summary.offer.as_ref().map(offer),
        r#match: summary.format.map(match_format),
        clock: summary.clock.map(clock_settings),
        end_reason: clean(&summary.end_reason).into(),
        paused: summary.paused,
        pool: summary.pool.map(|pool| clean(&pool).into()),
        rematch_of: summary.rematch_of.unwrap_or_default(),
        policy: policy(&summary.policy),
        all_lost: summary.all_lost,
        lowest_wins: summary.lowest_wins,
    }
}
