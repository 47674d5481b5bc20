//! The log is the truth: however it is replayed, it gives the tables that playing gave.

use std::sync::Arc;

use parlor_core::referee::{History, Log, Table, replay};

use crate::scenario::{for_every_council, for_every_sitting};
use crate::sitting::{Sitting, describe, finish};

fn check_replay_of_each_event(sitting: &Sitting, log: &dyn Log) -> usize {
    for played in &sitting.events {
        let version = played.table.session.version;
        let replayed = finish(replay(log, &sitting.rules, None, version)).unwrap();
        assert_eq!(describe(&replayed.table), describe(&played.table));
    }
    sitting.events.len()
}

#[test]
fn a_replay_from_the_start_gives_the_table_that_was_played() {
    for_every_sitting(|sitting| {
        let mut whole = History::default();
        whole.extend(sitting.history.entries().cloned());
        check_replay_of_each_event(sitting, &whole)
    });
}

#[test]
fn a_replay_from_any_segment_gives_the_table_that_was_played() {
    for_every_sitting(|sitting| check_replay_of_each_event(sitting, &sitting.history));
}

#[test]
fn a_game_with_phases_and_shuffles_replays_as_it_was_played() {
    for_every_council(|sitting| check_replay_of_each_event(sitting, &sitting.history));
}

#[test]
fn following_a_log_event_by_event_gives_the_tables_that_were_played() {
    for_every_sitting(|Sitting { events, history, rules, .. }| {
        let mut table = events[0].table.clone();
        for (entry, played) in history.entries().zip(events).skip(1) {
            let applied = Arc::unwrap_or_clone(table).apply_entry(rules, entry.clone(), history);
            table = finish(applied).unwrap().table;
            assert_eq!(describe(&table), describe(&played.table));
        }
        events.len()
    });
}

#[test]
fn an_ended_session_is_read_without_its_rules() {
    for_every_sitting(|sitting| {
        let played = Table { board: None, ..Table::clone(sitting.table()) };
        if !played.session.status.has_ended() {
            return 0;
        }
        let read = sitting.history.last_segment().unwrap().without_rules().unwrap();
        assert_eq!(describe(&read), describe(&played));
        1
    });
}

#[test]
fn refused_commands_change_nothing() {
    for_every_sitting(|sitting| {
        let without = Sitting::play_without(sitting.scenario.clone(), &sitting.refused);
        assert_eq!(without.refused, [0; 0]);
        assert_eq!(describe(without.table()), describe(sitting.table()));
        sitting.refused.len()
    });
}
