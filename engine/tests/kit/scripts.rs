//! `plugin check` on scripts: state that is kept between calls, and state that is not JSON.

use crate::tool::{TestGame, moves};

/// A whole game. `top` is its first line, and `at_four` runs when four stones are left.
fn last_stone(top: &str, at_four: &str) -> TestGame {
    TestGame::script(&format!(
        r#"{top}
export default {{
  id: "last-stone",
  start: () => ({{ stones: 10, mover: 0 }}),
  turn: (state) => state.stones > 0 ? {{ seats: [state.mover] }} : {{ winners: [1 - state.mover] }},
  moves: (state) => ["1", "2", "3"].slice(0, state.stones),
  play(state, seat, move) {{
    if (state.stones === 4) {{ {at_four} }}
    state.stones -= Number(move);
    state.mover = 1 - seat;
  }},
}};
"#
    ))
}

const TO_FOUR: [&str; 2] = ["seat 0: 3", "seat 1: 3"];

#[test]
fn a_script_with_only_what_it_must_have_passes() {
    let shown = last_stone("", "").run("check", "--games 8").ok();
    assert_eq!(shown.lines().count(), 2, "{shown}");
}

#[test]
fn a_module_variable_fails_with_its_line_though_no_result_has_changed() {
    let game = last_stone("let calls = 0;", "if (++calls > 1e9) return;");
    let report = game.report("", "moves", "calls");
    assert!(report.contains("game.js:1: "), "{report}");
    assert_eq!(moves(&report), TO_FOUR);
}

#[test]
fn a_state_that_is_not_json_fails() {
    let report = last_stone("", "state.seen = new Set();").report("", "moves", "state.seen");
    assert!(report.contains("game.js"), "{report}");
    assert_eq!(moves(&report), TO_FOUR);
}

#[test]
fn a_game_that_plays_on_after_a_timeout_must_rule_on_a_resignation_too() {
    let game = TestGame::script(
        r#"export default {
  id: "relay",
  seats: [3, 3],
  start: () => ({ left: 5, playing: [0, 1, 2] }),
  turn: ({ left, playing }) =>
    left > 0 && playing.length > 1 ? { seats: [playing[left % playing.length]] } : { winners: [playing[0]] },
  moves: () => ["go"],
  play(state) { state.left -= 1; },
  timeOut(state, seat) { state.playing = state.playing.filter((other) => other !== seat); },
};"#,
    );
    game.report("", "timing", "among the winners");
}
