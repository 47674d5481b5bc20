//! Timed phases, default moves, and seats that move without being waited for.

use parlor_core::referee::{Event, Millis, TimeControl};
use parlor_core::rules::{MatchFormat, Seats};

use crate::clocks::remaining;
use crate::council::{DAY, Variant};
use crate::scenario::{Action, Scenario, ScenarioStep, for_every_council};
use crate::sitting::{Change, Sitting};

fn for_every_event(check: impl Fn(&Sitting, Change<'_>) -> bool) {
    for_every_council(|sitting| sitting.changes().filter(|&it| check(sitting, it)).count());
}

/// Time counts only while an engine runs and the session is not paused.
#[test]
fn a_phase_ends_when_it_has_lasted_its_length_and_takes_no_move_after_that() {
    for_every_council(|sitting| {
        let (mut lasted, mut number, mut ended) = (0, None, 0);
        for Change { before, event, after } in sitting.changes() {
            if before.version >= sitting.scenario.max_events {
                break;
            }
            let downtime = sitting.downtime_between(before.updated, after.updated);
            if !before.is_paused() {
                lasted += after.updated.0 - before.updated.0 - downtime;
            }
            let is_up = before.phase_length().is_some() && lasted >= Millis::from(DAY);
            match event {
                Event::PhaseEnded { .. } => {
                    assert!(is_up, "{lasted}");
                    ended += 1;
                }
                Event::Moved { timed_out: false, .. } => assert!(!is_up, "{lasted}"),
                &Event::TimeGivenBack { time } if time != downtime => break,
                _ => {}
            }
            if let Event::GameStarted { after } | Event::TookBack { after, .. } = event {
                (lasted, number) = (0, after.phase.map(|phase| phase.number));
            } else if let Event::Moved { after, .. } | Event::PhaseEnded { after } = event
                && after.phase.map(|phase| phase.number) != number
            {
                (lasted, number) = (0, after.phase.map(|phase| phase.number));
            }
        }
        ended
    });
}

#[test]
fn the_timers_leave_nothing_overdue() {
    for_every_event(|_, Change { before, event, after }| {
        let Event::Moved { timed_out: false, .. } = event else { return false };
        before.first_deadline().inspect(|&deadline| assert!(after.updated < deadline)).is_some()
    });
}

#[test]
fn a_default_move_is_played_only_when_time_is_up_and_replaces_a_timeout() {
    for_every_event(|sitting, Change { before, event, after }| {
        let has_default_move = sitting.scenario.council.unwrap().has_default_move;
        let (&Event::Moved { seat, timed_out: true, .. } | &Event::TimedOut { seat, .. }) = event
        else {
            return false;
        };
        assert_eq!(matches!(event, Event::Moved { .. }), has_default_move);
        let due = before.clock_deadline(seat).into_iter().chain(before.phase_deadline()).min();
        assert!(before.to_move.contains(seat) && due.unwrap() <= after.updated);
        true
    });
}

#[test]
fn an_optional_move_costs_and_earns_no_time_and_begins_no_turn() {
    for_every_event(|_, Change { before, event, after }| {
        let &Event::Moved { seat, .. } = event else { return false };
        if before.to_move.contains(seat) {
            return false;
        }
        assert!(before.may_move(seat) && before.deadline(seat).is_none());
        assert_eq!((after.to_move, after.turn_version), (before.to_move, before.turn_version));
        assert!(before.clocks.is_none() || remaining(after, seat) == remaining(before, seat));
        true
    });
}

/// The council's talk includes the move `roll`, and `all`, which the engine knows nothing of.
#[test]
fn only_a_move_that_ends_a_turn_earns_the_increment() {
    for_every_event(|sitting, Change { before, event, after }| {
        let (
            Event::Moved { seat, text, .. },
            Some(TimeControl { initial: Some(_), increment, delay: 0, .. }),
        ) = (event, sitting.scenario.clock)
        else {
            return false;
        };
        if before.clock_deadline(*seat).is_none() {
            return false;
        }
        let left = (remaining(before, *seat) - (after.updated.0 - before.updated.0)).max(0);
        let earned = if text.parse::<i32>().is_ok() { increment } else { 0 };
        assert_eq!(remaining(after, *seat), left + earned);
        increment > 0
    });
}

#[test]
fn a_session_that_only_timers_play_is_aborted() {
    let idle = |wait| ScenarioStep {
        wait,
        downtime: 0,
        action: Action::Answer { accept: true },
        choice: 0,
        is_wild: false,
    };
    let sitting = Sitting::play(Scenario {
        council: Some(Variant {
            teams: 2,
            lowest_wins: false,
            has_default_move: true,
            has_expire: false,
        }),
        seats: 4,
        format: Some(MatchFormat::Games(1000)),
        clock: Some(TimeControl { initial: Some(1), increment: 0, delay: 0, per_move: None }),
        first_move: None,
        segment_events: 1000,
        max_events: u64::MAX,
        steps: vec![idle(1); 100],
    });
    let moves = sitting.changes().filter(|it| matches!(it.event, Event::Moved { .. }));
    assert_eq!(
        (moves.count(), sitting.table().session.end_reason()),
        (2000, "expired: nobody is playing")
    );
}

#[test]
fn nobody_may_move_in_a_paused_or_ended_session() {
    for_every_event(|sitting, Change { after, .. }| {
        let is_stopped = after.is_paused() || after.status.has_ended();
        let movers: Seats = (0..sitting.scenario.seats).filter(|&it| after.may_move(it)).collect();
        assert!(!is_stopped || movers.is_empty() && after.first_deadline().is_none());
        is_stopped
    });
}

#[test]
fn a_shuffle_takes_one_draw_less_than_it_has_things() {
    for_every_event(|sitting, Change { before, event, after }| {
        let Event::Shuffled { .. } = event else { return false };
        assert_eq!(after.draws - before.draws, sitting.scenario.seats as u64 - 1);
        true
    });
}
