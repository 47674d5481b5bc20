//! `plugin perft`: known counts, chance, and refused setups.

use std::process::Command;

use crate::tool::{CommandOutput, ENGINE, TestGame, plugin};

fn counts(output: CommandOutput) -> Vec<u64> {
    output.ok().lines().map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn the_counts_are_the_known_ones() {
    let noughts = [9, 72, 504, 3024, 15120, 54720];
    assert_eq!(counts(plugin("perft noughts-and-crosses --depth 6")), noughts);
    let pegs = [4, 12, 60, 400, 2960, 24600, 221072];
    assert_eq!(counts(plugin("perft peg-solitaire --depth 7")), pegs);
    let pebbles = [18, 306, 6288, 124290];
    assert_eq!(counts(plugin("perft pebbles-and-pits -o first=white --depth 4")), pebbles);
}

#[test]
fn each_chance_outcome_is_a_branch_and_a_finished_game_has_none() {
    assert_eq!(counts(plugin("perft pebbles-and-pits --depth 2")), [2, 36]);
    let at_eight = ["plugin", "perft", "--position", " 0 8 0 0\r\n"];
    let race = TestGame::race("");
    assert_eq!(
        counts(CommandOutput::of(Command::new(ENGINE).args(at_eight).arg(&race.path))),
        [2, 1, 0]
    );
}

#[test]
fn divide_shares_the_count_among_the_first_moves() {
    let divided = plugin("perft peg-solitaire --depth 3 --divide").ok();
    assert_eq!(divided, "b4-d4: 15\nd2-d4: 15\nd6-d4: 15\nf4-d4: 15\ntotal: 60\n");
}

#[test]
fn a_setup_that_the_game_refuses_is_explained() {
    let race = TestGame::race("BUG=REFUSES_OLD_RULES");
    race.run("perft", "--position nowhere").assert_refused("that is no position");
    race.run("perft", "--rules-version 1").assert_refused("too old");
    race.run("perft", "--rules-version 3").assert_refused("has rules 1, 2, not 3");
    race.run("perft", "--depth 0").assert_refused("--depth");
}

#[test]
fn each_order_of_a_shuffle_is_a_branch_and_so_is_the_end_of_a_phase() {
    assert_eq!(counts(TestGame::spy("").run("perft", "--depth 4")), [24, 24, 96, 0]);
}

#[test]
fn free_text_cannot_be_counted() {
    let output = TestGame::spy("UNTIMED").run("perft", "--depth 2 --divide");
    output.assert_refused("seat 0 may type any text");
}
