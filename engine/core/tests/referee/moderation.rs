//! What the owner's decisions do.

use std::collections::BTreeSet;

use parlor_core::referee::{Event, Status};

use crate::clocks::remaining;
use crate::scenario::{for_every_event, for_every_sitting};
use crate::sitting::Change;

#[test]
fn nothing_is_played_and_no_clock_runs_while_a_session_is_paused() {
    for_every_event(|sitting, Change { before, event, after }| {
        if !before.is_paused() {
            return false;
        }
        assert!(before.to_move.is_empty() && before.first_deadline().is_none());
        match event {
            Event::Resumed | Event::SeatReplaced { .. } | Event::Adjudicated { .. } => {
                for seat in (0..sitting.scenario.seats).filter(|_| after.clocks.is_some()) {
                    assert_eq!(remaining(after, seat), remaining(before, seat));
                }
            }
            Event::ClockAdjusted { .. } | Event::Aborted { .. } => {}
            Event::GameEnded { .. } | Event::Finished { .. } => {
                assert_eq!(sitting.table().session.end_reason(), "ruled");
            }
            _ => panic!("event {} is played during a pause", after.version),
        }
        true
    });
}

#[test]
fn play_resumes_with_the_seats_that_were_to_move() {
    for_every_event(|sitting, Change { event, after, .. }| {
        let Event::Resumed = event else { return false };
        let earlier = sitting.changes().take(after.version as usize - 1);
        let pause = earlier.filter(|it| matches!(it.event, Event::Paused)).last().unwrap();
        assert_eq!(after.to_move, pause.before.to_move);
        assert_eq!(after.turn_version, pause.before.turn_version);
        true
    });
}

#[test]
fn an_adjudication_ends_the_game_and_the_session_with_its_winners() {
    for_every_event(|sitting, Change { event, after, .. }| {
        let &Event::Adjudicated { winners, .. } = event else { return false };
        let end = &sitting.table().session;
        assert_eq!(
            (end.status, end.winners, end.version),
            (Status::Finished, winners, after.version + 2)
        );
        assert_eq!(end.results.last().unwrap().winners, winners);
        true
    });
}

#[test]
fn a_session_knows_every_player_who_has_sat_at_it() {
    for_every_sitting(|sitting| {
        let mut seen = BTreeSet::new();
        for Change { after, .. } in sitting.changes() {
            let seated = after.players.iter().map(|player| &player.player_id);
            let seated = BTreeSet::from_iter(seated.filter(|id| !id.is_empty()));
            seen.extend(seated.clone());
            let mut former = Vec::from_iter(after.former_players());
            former.sort();
            assert_eq!(former, Vec::from_iter(seen.difference(&seated).copied()));
        }
        sitting.table().session.former_players().len()
    });
}
