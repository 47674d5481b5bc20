//! Each bug fails one call, with the file and line.

use super::*;

#[test]
fn a_file_that_does_not_load_is_refused_at_its_line() {
    for (source, expected) in [
        (&variant("", "board: (state) => 1 +,")[..], "game.js:11: SyntaxError"),
        (LAST_STONE.trim_end_matches("};"), "game.js:9: SyntaxError"),
        (&variant("\nnull.x;", ""), "game.js:2: TypeError"),
        (&variant("\nimport fs from 'node:fs';", ""), "game.js:2: ReferenceError: could not load"),
        (&variant("await 1;", ""), "cannot use await"),
        ("module.exports = {};", "begins with `export default`"),
        ("export const id = 'x';", "no default export"),
        ("export default 5;", "the game must be an object, but is 5"),
        (
            &variant("", "veiw() {}"),
            "game.js:2: the game has an unknown member \"veiw\". Did you mean view?",
        ),
        (&variant("", "id: 'Last Stone'"), "game.js:2: id must be 1 to 64 lower-case letters"),
        (&variant("", "turn: undefined"), "no function turn()"),
        (&variant("", "board: 'x'"), "board must be a function, but is \"x\""),
        (&variant("", "async play() {}"), "play() cannot be async"),
        (&variant("", "seats: [3, 2]"), "seats must be a number, or the fewest and the most"),
        (&variant("", "options: { size: { default: 3 } }"), "options.size.min must be a whole"),
        (&variant("", "view: (s) => s, evaluate() {}"), "evaluate() needs sample()"),
    ] {
        assert_fault(source, &[expected]);
    }
    let error = Source::new(b"game.js", b"//\n// \xe9").err().unwrap();
    assert_eq!(error.message(), "game.js:2: the file is not UTF-8");
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let source = variant("#!/usr/bin/env node", "play() {\n null.x; }").replace('\n', "\r\n");
    assert_fault(&format!("\u{feff}{source}"), &["game.js:12: in play(): TypeError"]);
}

#[test]
fn what_a_game_may_not_use_is_explained() {
    for (code, expected) in [
        ("Date.now()", "no clock"),
        ("performance.now()", "no clock"),
        ("Math.random()", "{ chance: n }"),
        ("new WeakRef({})", "WeakRef is not defined"),
        ("Promise.resolve()", "cannot be async"),
        ("(async () => { await 1; })()", "cannot use async"),
        ("import('os')", "import()"),
        ("fetch('x')", "no files, network"),
        ("throw 'no'", "it threw \"no\". To refuse, return"),
    ] {
        assert_fault(
            &variant("", &format!("play() {{ {code}; }}")),
            &["game.js:11: in play()", expected],
        );
    }
}

#[test]
fn an_endless_loop_ends_even_if_the_script_catches_it() {
    let play = "play() { for (;;) try { for (;;); } catch {} }";
    assert_fault(&variant("", play), &["game.js:11: in play(): too much work"]);
}

#[test]
fn a_loop_of_slow_steps_ends() {
    let play = "play() {\n for (;;) JSON.stringify(Array(20).fill('slow')); }";
    assert_fault(&variant("", play), &["game.js:12: in play(): too much work"]);
}

#[test]
fn a_catastrophic_expression_ends() {
    let play = "play() {\n /^(a+)+$/.test('a'.repeat(60) + 'b'); }";
    assert_fault(&variant("", play), &["game.js:12: in play(): too much work"]);
}

#[test]
fn deep_recursion_ends() {
    let source = variant("const down = (n) => down(n + 1) + 1;", "play() { down(0); }");
    assert_fault(&source, &["game.js:1: in play()", "too deep"]);
    assert_fault(&variant(&"[".repeat(100_000), ""), &["too deep"]);
}

#[test]
fn a_memory_hog_fails_even_if_the_script_catches_it() {
    let hog = "const all = [];\n for (;;) all.push(new ArrayBuffer(1e6));";
    assert_fault(
        &variant("", &format!("play() {{ {hog} }}")),
        &["game.js:12: in play(): out of memory"],
    );
    assert_fault(
        &variant("", &format!("play() {{ try {{ {hog} }} catch {{}} }}")),
        &["out of memory"],
    );
}

#[test]
fn the_call_after_a_fault_has_a_new_context() {
    let play = "play(state, seat, move) { if (move === '1') spoilt = true; state.stones = spoilt ? 0 : 5; }";
    let script = load(&variant("let spoilt = false;", play));
    let first = start(&script).unwrap();
    assert!(ask(&script, &first, |game, state| game.play(state, 0, "1")).is_err());
    assert_eq!(script.idle_instances(), 1, "the next call would have to load the script");
    let next = ask(&script, &first, |game, state| game.play(state, 0, "2")).unwrap();
    assert!(next.ends_with(br#"{"stones":5,"mover":0}"#));
}

#[test]
fn a_state_that_is_not_json_is_refused_with_its_path() {
    for (value, expected) in [
        ("undefined", "state.a[1].b is undefined"),
        ("0 / 0", "state.a[1].b is NaN"),
        ("-1 / 0", "state.a[1].b is -Infinity"),
        ("new Map()", "state.a[1].b is an instance of Map"),
        ("new Uint8Array(2)", "is an instance of Uint8Array"),
        ("new (class Card {})()", "is an instance of Card"),
        ("() => 1", "is a function"),
        ("1n", "is a BigInt"),
        ("state", "state.a[1].b refers back"),
        ("Array(4e9)", "state.a[1].b[0] is undefined"),
        ("Object.assign([], { '-1': 5 })", "is an array with a member \"-1\""),
        ("'x'.repeat(70000)", "64 KiB"),
    ] {
        let play = format!("play(state) {{ state.a = [0, {{ b: {value} }}]; }}");
        assert_fault(&variant("", &play), &["game.js:11: in play(): ", expected]);
    }
}

#[test]
fn a_wrong_result_names_the_function_and_the_member() {
    for (member, expected) in [
        (
            "start() {}",
            "in start(): the result must be the first state, an object, but is undefined",
        ),
        ("turn: () => 0", "in turn(): the result must be an object with just one of seats"),
        ("turn: () => ({ seat: 0 })", "unknown member \"seat\". Did you mean seats?"),
        ("turn: () => ({ seats: 0 })", "seats must be an array, but is 0"),
        ("turn: () => ({ seats: [2] })", "seats[0] must be a seat from 0 to 1, but is 2"),
        ("turn: () => ({ seats: [] })", "in turn(): seats is empty"),
        ("turn: () => ({ chance: 6 })", "no function chance()"),
        ("turn: () => ({ winners: [], points: [1] })", "points must be an array of 2"),
        ("play: () => 'too many'", "in play(): it returned a string or false. To refuse"),
        ("moves: () => [1, 2]", "in moves(): the result[0] must be a string, but is 1"),
        ("moves: () => ['a\\nb']", "must be a move: one line"),
        ("play: (state) => ({ ...state, stones: 1 })", "in play(): it returned a new state"),
        ("play(s) { s.stones--; return { ...s, mover: 1 }; }", "it returned a new state"),
        ("play: () => ({ error: 'no' })", "in play(): it returned an object that is not the state"),
        ("play(s) { s.stones--; return { refused: 'no' }; }", "To refuse, return"),
        ("play: () => new Error('no')", "To refuse, return"),
        ("play: () => ({ ok: false, refuse: true })", "refuse must be a string"),
    ] {
        assert_fault(&variant("", member), &["game.js:11: ", expected]);
    }
}

#[test]
fn a_failed_test_is_reported_with_its_line() {
    let tests = "export default {
      good(t) { t.equal({ a: 1, b: 2 }, { b: 2, a: 1 }); },
      unequal(t) { t.equal(t.start().state.stones, 9); },
      untrue(t) { t.ok(0, 'zero'); },
      accepted(t) { t.refuses(() => t.start().play(0, '1')); },
      refused(t) { t.start().play(0, '4'); },
      'another reason'(t) { t.refuses(() => t.start().play(1, '1'), /stones/); },
    };";
    let report = report(LAST_STONE, tests);
    for line in [
        "ok     good\n",
        "FAILED unequal\n       game.test.js:3: expected 9, but got 10\n",
        "game.test.js:4: zero: expected something true, but got 0\n",
        "game.test.js:5: expected a refusal, but the game accepted it\n",
        "game.test.js:6: Refused: \"4\" is not a legal move\n",
        "but the reason is \"it is not this seat's turn\"\n",
        "1 passed, 5 failed\n",
    ] {
        assert!(report.text.contains(line), "{line} is not in {}", report.text);
    }
    assert_eq!(report.failed, 5);
}

#[test]
fn a_refusal_may_have_other_members() {
    let refusal = "({ ok: false, refuse: 'never' })";
    let game = variant("", &format!("play: () => {refusal}"));
    assert_passes(&game, "t.refuses(() => t.start().play(0, '1'), 'never');");
    let game = variant("", &format!("start: () => {refusal}"));
    assert_passes(&game, "t.refuses(() => t.start(), 'never');");
}

#[test]
fn an_arrow_function_may_return_the_state_or_a_part_of_it() {
    for change in [
        "Object.assign(s, { refuse: 'a member' })",
        "s.cards.push({})",
        "s.cards.pop()",
        "s.cards.splice(0, 1)",
        "s.last = { seat: 0 }",
        "Object.assign(s.cards[0], { rank: 3 })",
    ] {
        let start = "start: () => ({ stones: 1, mover: 0, refuse: false, cards: [{ rank: 2 }] })";
        assert_passes(
            &variant("", &format!("{start}, play: (s) => {change}")),
            "const game = t.start(), before = JSON.stringify(game.state);
             game.play(0, '1');
             t.ok(JSON.stringify(game.state) !== before);",
        );
    }
}

#[test]
fn a_move_that_comes_before_chance_is_told_what_is_next() {
    for (kind, next) in [("chance", "a draw is next"), ("shuffle", "a shuffle is next")] {
        let game = variant("", &format!("turn: () => ({{ {kind}: 6 }}), chance() {{}}"));
        assert_passes(&game, &format!("t.refuses(() => t.start().play(0, '1'), '{next}');"));
    }
}

#[test]
fn a_playout_of_steps_that_each_fit_the_budget_ends() {
    let script = load(&variant("", "play() { for (let i = 0; i < 1e5; i++); }"));
    let first = start(&script).unwrap();
    let fault = ask(&script, &first, |game, state| game.play_out(state, 1, 2000)).unwrap_err();
    assert!(fault.message().contains("too much work in one random game"), "{fault:?}");
}
