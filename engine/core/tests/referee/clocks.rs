//! Clocks and timers.

use parlor_core::referee::{Event, Millis, Session, TimeControl};
use parlor_core::rules::Seat;

use crate::scenario::{for_every_event, for_every_sitting};
use crate::sitting::Change;

pub fn remaining(session: &Session, seat: Seat) -> Millis {
    session.clocks.as_ref().unwrap().remaining(seat)
}

#[test]
fn no_clock_is_negative_and_exactly_those_of_the_seats_to_move_run() {
    for_every_event(|sitting, Change { after, .. }| {
        for seat in (0..sitting.scenario.seats).filter(|_| after.clocks.is_some()) {
            assert!(remaining(after, seat) >= 0);
            assert_eq!(after.deadline(seat).is_some(), after.to_move.contains(seat));
            assert!(after.deadline(seat).is_none_or(|deadline| deadline >= after.updated));
        }
        after.clocks.is_some()
    });
}

/// A seat's time is what it began with, plus its increments, less the uptime in which it was to move.
/// A delay can only add to that, and so can a takeback's protection.
#[test]
fn time_is_conserved() {
    for_every_sitting(|sitting| {
        let Some(TimeControl { initial: Some(initial), increment, delay, .. }) =
            sitting.scenario.clock
        else {
            return 0;
        };
        let (mut expected, mut is_exact) = (vec![initial; sitting.scenario.seats], delay == 0);
        let mut checked = 0;
        for Change { before, event, after } in sitting.changes() {
            let downtime = sitting.downtime_between(before.updated, after.updated);
            let uptime = after.updated.0 - before.updated.0 - downtime;
            let clocked =
                before.to_move.iter().filter(|&it| !sitting.awaits_first_move(before, it));
            clocked.for_each(|seat| expected[seat] -= uptime);
            match event {
                Event::Moved { seat, text, .. } if text != "roll" => expected[*seat] += increment,
                &Event::ClockAdjusted { seat, add } => {
                    expected[seat] = (expected[seat] + add).max(0)
                }
                Event::TookBack { movers, .. } => {
                    movers.iter().for_each(|&seat| expected[seat] -= increment);
                }
                Event::TimeGivenBack { time } if *time != downtime => is_exact = false,
                // A session at its limit of events gets no time back, and then only ends.
                _ if before.version >= sitting.scenario.max_events => break,
                _ => {}
            }
            for (seat, &expected) in expected.iter().enumerate() {
                let (shown, expected) = (remaining(after, seat), expected.max(0));
                assert!(shown == expected || shown > expected && !is_exact, "{shown}, {expected}");
                checked += usize::from(is_exact);
            }
        }
        checked
    });
}

#[test]
fn a_seat_times_out_only_once_its_deadline_has_passed() {
    for_every_event(|_, Change { before, event, after }| {
        let &Event::TimedOut { seat, .. } = event else { return false };
        assert!(before.deadline(seat).unwrap() <= after.updated);
        true
    });
}

#[test]
fn no_seat_moves_after_its_deadline() {
    for_every_event(|_, Change { before, event, after }| {
        let &Event::Moved { seat, .. } = event else { return false };
        before.deadline(seat).inspect(|&deadline| assert!(after.updated < deadline)).is_some()
    });
}

#[test]
fn a_session_is_aborted_exactly_when_a_seat_has_used_its_time_for_a_first_move() {
    for_every_sitting(|sitting| {
        let Some(allowed) = sitting.scenario.first_move else { return 0 };
        let (mut used, mut outcomes) = (vec![0; sitting.scenario.seats], 0);
        for Change { before, event, after } in sitting.changes() {
            if before.version >= sitting.scenario.max_events {
                break;
            }
            let downtime = sitting.downtime_between(before.updated, after.updated);
            for seat in (0..used.len()).filter(|&seat| sitting.awaits_first_move(before, seat)) {
                used[seat] += after.updated.0 - before.updated.0 - downtime;
                assert_eq!(before.clock_deadline(seat), None);
                match event {
                    Event::Moved { .. } => {
                        assert!(used[seat] < allowed);
                        outcomes += 1;
                    }
                    Event::TimedOut { seat: late, .. } => assert_ne!(*late, seat),
                    _ if after.end_reason() == format!("no first move from seat {seat}") => {
                        assert!(used[seat] >= allowed && after.winners.is_empty());
                        outcomes += 1;
                    }
                    _ => {}
                }
            }
            if let Event::SeatReplaced { seat, .. } = *event {
                used[seat] = 0;
            }
        }
        outcomes
    });
}

/// They give time back once, and time out each seat at most once.
#[test]
fn timers_reach_a_fixed_point() {
    for_every_sitting(|sitting| {
        assert!(sitting.timer_runs.iter().all(|&commands| commands <= 1 + sitting.scenario.seats));
        sitting.timer_runs.iter().filter(|&&commands| commands > 0).count()
    });
}
