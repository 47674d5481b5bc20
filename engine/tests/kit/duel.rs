//! `plugin duel` in a game with teams and timed phases.

use crate::tool::TestGame;

#[test]
fn a_game_that_everyone_loses_is_not_a_draw() {
    let shown = TestGame::spy("TOGETHER").run("duel", "random --games 40").ok();
    let counts: Vec<u32> = shown.split([' ', '\n']).filter_map(|word| word.parse().ok()).collect();
    // A random vote finds the spy in one game of four.
    assert!(matches!(counts[..], [1..20, 0, 21..40]), "{shown}");
}

#[test]
fn bots_make_optional_moves() {
    let output = TestGame::spy("BUG=PROPOSES_ILLEGAL").run("duel", "random --games 20");
    output.assert_refused("that is no move now");
}
