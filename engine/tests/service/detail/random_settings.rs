//! The games, seats, matches and clocks of the random sessions.

use parlor_proto::v1::match_format::Format;
use prost_types::Duration;
use rand::RngExt;
use rand::rngs::StdRng;

use super::test_engine::PILE;
use crate::match_format;
use crate::support::party::{PARTY, PENALTY, party};
use crate::support::*;

/// The seeds take the games in turn.
pub fn random_settings(seed: u64, rng: &mut StdRng) -> pb::CreateSessionRequest {
    let for_two = |game| open_seats(game, &[false; 2]);
    let (mut request, format) = match seed % 7 {
        0 => (for_two(NOUGHTS), Format::BestOf(3)),
        1 => (for_two(BACKGAMMON), Format::Points(3)),
        2 => (for_two(PILE), Format::Games(2)),
        3 => (party(PARTY, "wait=nobody phase_ms=8000 rounds=3"), Format::Games(2)),
        4 => (party(PENALTY, "wait=turns phase_ms=20000"), Format::Games(2)),
        5 => (party(PARTY, "together=true rounds=1"), Format::Games(2)),
        _ => (party(PENALTY, "phase_ms=2000 late=lose rounds=9"), Format::Games(2)),
    };
    for (number, seat) in request.seats.iter_mut().enumerate() {
        seat.open = number > 0 && rng.random();
        if !seat.open {
            (seat.name, seat.player_id) = (format!("Player {number}"), unique_id());
        }
    }
    let seconds = |seconds| Some(Duration { seconds, nanos: 0 });
    let clock =
        pb::ClockSettings { initial: seconds(40), increment: seconds(1), ..Default::default() };
    let policy = pb::Policy { first_move: seconds(30), ..Default::default() };
    pb::CreateSessionRequest {
        r#match: match_format(format).filter(|_| rng.random_ratio(2, 3)),
        clock: (seed % 2 == 1 || rng.random_bool(0.25)).then_some(clock),
        policy: rng.random_bool(0.25).then_some(policy),
        labels: strings(&[("room", "7")]),
        ..request
    }
}
