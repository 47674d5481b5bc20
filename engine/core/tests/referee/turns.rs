//! `turn_version`, by which a backend sends one notice for each turn.

use parlor_core::referee::Event;
use parlor_core::rules::Seats;

use crate::scenario::{for_every_event, for_every_sitting};
use crate::sitting::Change;

#[test]
fn only_a_change_of_position_changes_the_turn_version() {
    for_every_event(|_, Change { before, event, after }| {
        let may_begin_turn = match event {
            Event::Moved { text, .. } => text != "roll",
            Event::GameStarted { .. } | Event::Chance { .. } | Event::TookBack { .. } => true,
            Event::Resigned { .. } | Event::TimedOut { .. } => true,
            _ => false,
        };
        let has_changed = after.turn_version != before.turn_version;
        assert!(!has_changed || may_begin_turn && after.turn_version == after.version);
        has_changed
    });
}

#[test]
fn a_seat_that_comes_to_be_waited_for_gets_a_new_turn_version() {
    for_every_sitting(|sitting| {
        let (mut last, mut turns) = ((Seats::NONE, 0), 0);
        for Change { after, .. } in sitting.changes().filter(|it| !it.after.to_move.is_empty()) {
            if after.to_move.iter().any(|seat| !last.0.contains(seat)) {
                assert!(after.turn_version > last.1);
                turns += 1;
            }
            last = (after.to_move, after.turn_version);
        }
        turns
    });
}

#[test]
fn another_seats_simultaneous_move_leaves_the_turn_version_alone() {
    for_every_event(|_, Change { before, event, after }| {
        let &Event::Moved { seat, .. } = event else { return false };
        let others = before.to_move.without(seat);
        let applies = !others.is_empty() && after.to_move == others;
        assert!(!applies || after.turn_version == before.turn_version);
        applies
    });
}
