//! Offers, and what a takeback does.

use parlor_core::referee::{Event, Proposal, Table};

use crate::clocks::remaining;
use crate::scenario::for_every_event;
use crate::sitting::Change;

#[test]
fn an_offer_takes_effect_only_once_every_seat_in_the_game_has_accepted() {
    for_every_event(|sitting, Change { before, event, .. }| {
        let is_agreed = |reason: &str| ["agreement", "concession"].contains(&reason);
        match event {
            Event::TookBack { .. } => {
                assert_eq!(before.offer().unwrap().proposal, Proposal::Takeback)
            }
            Event::GameEnded { result, .. } if is_agreed(&result.reason) => {}
            _ => return false,
        }
        let offer = before.offer().unwrap();
        let mut excused = vec![offer.seat];
        for applied in sitting.events[..before.version as usize].iter().rev() {
            match applied.event {
                Event::GameStarted { .. } => break,
                Event::Resigned { seat, .. } | Event::TimedOut { seat, .. } => excused.push(seat),
                Event::Answered { seat, offer: version, accepted } if version == offer.version => {
                    assert!(accepted);
                    excused.push(seat);
                }
                _ => {}
            }
        }
        excused.sort_unstable();
        assert_eq!(excused, Vec::from_iter(0..sitting.scenario.seats));
        true
    });
}

#[test]
fn a_takeback_restores_the_position_before_a_move_of_the_seat_that_asked() {
    for_every_event(|sitting, Change { before, event, after }| {
        let &Event::TookBack { to, .. } = event else { return false };
        let table = |version: u64| &sitting.events[version as usize - 1].table;
        let position = |table: &Table| {
            (table.board.clone().unwrap().state, table.views.clone(), table.session.to_move)
        };
        assert_eq!(position(table(after.version)), position(table(to)));
        let asker = before.offer().unwrap().seat;
        let undone = &sitting.events[to as usize].event;
        assert!(matches!(*undone, Event::Moved { seat, .. } if seat == asker));
        // It crosses no roll, or a seat could throw again.
        assert_eq!(after.draws, table(to).session.draws);
        true
    });
}

#[test]
fn a_takeback_never_leaves_a_seat_without_time() {
    for_every_event(|sitting, Change { before, event, after }| {
        let (Event::TookBack { .. }, Some(control)) = (event, sitting.scenario.clock) else {
            return false;
        };
        let enough = control.increment.min(control.initial.unwrap_or(0) / 2).max(1);
        for seat in 0..sitting.scenario.seats {
            assert!(remaining(after, seat) >= remaining(before, seat).min(enough));
        }
        // The owner may have left a seat with no time before the takeback.
        let had_time = (0..sitting.scenario.seats).all(|seat| remaining(before, seat) > 0);
        assert!(after.first_deadline().unwrap() > after.updated || !had_time);
        true
    });
}

#[test]
fn an_offer_outlasts_a_move_only_if_it_is_until_reply_and_the_move_is_its_makers() {
    for_every_event(|_, Change { before, event, after }| {
        let (&Event::Moved { seat, .. }, Some(offer)) = (event, before.offer()) else {
            return false;
        };
        let stays = offer.until_reply && offer.seat == seat;
        assert_eq!(after.offer().map(|it| it.version), stays.then_some(offer.version));
        stays
    });
}
