//! `plugin bench`: what it measures and prints.

use crate::tool::{TestGame, plugin};

#[test]
fn it_times_both_kinds_of_playout_and_each_function() {
    let shown = plugin("bench noughts-and-crosses --time 100ms").ok();
    let (playouts, functions) = shown.split_once("\n\n").unwrap();
    let kinds: Vec<_> = playouts.lines().map(|line| line.split_once(':').unwrap().0).collect();
    assert_eq!(kinds, ["random playouts, in the game", "random playouts, call by call"]);
    let rows = functions.lines().skip(1).map(|row| row.split_once(' ').unwrap());
    assert!(rows.clone().all(|(_, cost)| cost.trim().parse::<u64>().is_ok()), "{shown}");
    assert_eq!(
        rows.map(|(name, _)| name).collect::<Vec<_>>().join(" "),
        "start turn legal_moves apply parse_move write_move write_position write_json write_board \
         forfeit carry"
    );
}

#[test]
fn it_times_only_what_the_game_has() {
    let shown = TestGame::race("SECRET").run("bench", "--time 50ms").ok();
    assert!(shown.starts_with("random playouts, call by call") && shown.contains("\nsample"));
}

#[test]
fn a_fault_ends_it_with_the_cause() {
    let output = TestGame::race("BUG=BAD_JSON").run("bench", "--time 2s");
    assert!(output.code == Some(1) && output.err.contains("bad JSON"), "{output:?}");
}

#[test]
fn it_times_the_functions_of_text_moves_roles_and_phases() {
    let shown = TestGame::spy("").run("bench", "--time 50ms").ok();
    let rows = shown.split_once("ns a call\n").unwrap().1.lines();
    assert_eq!(
        rows.map(|row| row.split_once(' ').unwrap().0).collect::<Vec<_>>().join(" "),
        "start turn list propose play write write_json write_board forfeit carry roles phase sample"
    );
}
