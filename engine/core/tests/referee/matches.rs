//! How a match is scored, and when it ends.

use parlor_core::referee::{Event, Session, Status};
use parlor_core::rules::{MatchFormat, Seat, Seats};

use crate::scenario::{for_every_event, for_every_sitting};
use crate::sitting::{Change, Sitting};

fn score(session: &Session, seat: Seat) -> i32 {
    let results = session.results.iter();
    match session.config.format {
        Some(MatchFormat::BestOf(_)) => {
            results.filter(|it| it.winners.contains(seat)).count() as i32
        }
        _ => results.map(|result| result.points[seat]).sum(),
    }
}

/// The seats that have not left the whole match by this version.
fn contenders(sitting: &Sitting, version: u64) -> Seats {
    let events = sitting.events[..version as usize].iter();
    events.fold(Seats::all(sitting.scenario.seats), |seats, applied| match applied.event {
        Event::TimedOut { seat, .. } | Event::Resigned { seat, whole_match: true, .. } => {
            seats.without(seat)
        }
        _ => seats,
    })
}

#[test]
fn the_scores_are_the_sums_of_the_results() {
    for_every_event(|_, Change { after, .. }| {
        for (seat, player) in after.players.iter().enumerate() {
            assert_eq!(player.score, score(after, seat));
        }
        after.results.count() > 1
    });
}

#[test]
fn a_match_ends_exactly_when_its_format_says_so() {
    for_every_event(|sitting, Change { before, event, .. }| {
        let last = &sitting.events[before.version as usize - 1].event;
        if !matches!(last, Event::GameEnded { .. }) {
            assert!(!matches!(event, Event::Finished { .. }));
            return false;
        }
        if before.version > 2
            && let Event::Adjudicated { .. } = sitting.events[before.version as usize - 2].event
        {
            return false;
        }
        let (seats, played) = (sitting.scenario.seats, before.results.count() as i32);
        let mut scores = Vec::from_iter((0..seats).map(|seat| score(before, seat)));
        if seats == 1 {
            // A seat that plays alone has the games that it lost against it.
            scores.push(played - scores[0]);
        }
        let cannot_be_caught = |seat: Seat, games_left: i32| {
            (0..scores.len())
                .all(|other| other == seat || scores[other] + games_left < scores[seat])
        };
        let is_over = match sitting.scenario.format {
            None => true,
            _ if contenders(sitting, before.version) != Seats::all(seats) => true,
            Some(MatchFormat::Games(games)) => played == games as i32,
            Some(MatchFormat::Points(points)) => {
                scores[..seats].iter().any(|&it| it >= points as i32)
            }
            Some(MatchFormat::BestOf(games)) => {
                let left = games as i32 - played;
                left == 0 || (0..seats).any(|seat| cannot_be_caught(seat, left))
            }
        };
        match event {
            Event::Finished { .. } => assert!(is_over),
            Event::GameStarted { .. } => assert!(!is_over),
            _ => panic!("a game's end is followed by neither a game nor the match's end"),
        }
        true
    });
}

#[test]
fn a_match_is_won_by_the_highest_score_of_those_who_stayed() {
    for_every_sitting(|sitting| {
        let (session, seats) = (&sitting.table().session, sitting.scenario.seats);
        if session.status != Status::Finished || session.config.format.is_none() || seats == 1 {
            return 0;
        }
        if session.end_reason() == "ruled" {
            return 0;
        }
        let stayed = contenders(sitting, session.version);
        let best = stayed.iter().map(|seat| score(session, seat)).max();
        let leaders: Seats = stayed.iter().filter(|&it| Some(score(session, it)) == best).collect();
        assert_eq!(
            session.winners,
            if leaders == Seats::all(seats) { Seats::NONE } else { leaders }
        );
        1
    });
}
