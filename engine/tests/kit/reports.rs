//! What a failure's report says: a short game, plain words, and a command that repeats it.

use std::path::Path;
use std::process::Command;

use crate::tool::{CommandOutput, ENGINE, TestGame, moves};

#[test]
fn a_position_that_leaves_out_repetitions_is_shown_in_the_eight_moves_that_it_takes() {
    let report = TestGame::shuttle("").report("", "positions", "another turn or result");
    let later_moves = report.matches(", then (").count();
    assert_eq!(moves(&report).len() + later_moves, 8, "{report}");
    for words in ["expected: it is drawn", "found:    it waits for seat 0", "parlor.positions/1"] {
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn the_command_in_a_report_gives_the_same_report() {
    let race = TestGame::race("BUG=ONLY_AT_GOAL_20");
    let report = race.report("--games=90 --seed 5 --seats 3", "views", "bad JSON");
    let command = report.lines().last().unwrap().strip_prefix("repeat:  ").unwrap();
    assert!(!command.contains("=90"), "{command}");
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).env("PATH", Path::new(ENGINE).parent().unwrap());
    assert_eq!(CommandOutput::of(&mut shell).out, report);
}
