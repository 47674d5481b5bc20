//! A script keeps nothing between calls.

use super::*;
use crate::game::Turn;

#[test]
fn a_change_outside_the_state_is_a_fault_at_once() {
    let frozen = "a script may keep nothing else between calls";
    for (top, code, expected) in [
        (
            "let calls = 0;",
            "calls++",
            "game.js:1: in play(): it changed the top-level variable calls",
        ),
        ("var a = 1, last;", "last = state", "top-level variable last"),
        ("let { größe } = { größe: 1 };", "größe = 2", "top-level variable größe"),
        ("const seen = [];", "seen.push(1)", frozen),
        ("const tables = { deep: [[3, 1]] };", "tables.deep[0].sort()", frozen),
        ("const memo = new Map();", "memo.set(1, 2)", frozen),
        ("const byName = new Map([['a', {}]]);", "byName.get('a').x = 1", frozen),
        ("function helper() {}", "helper.count = 1", frozen),
        ("class Deck { static cards = []; }", "Deck.cards.push(1)", frozen),
        ("function B() {} B.prototype.n = 0;", "B.prototype.n = 1", frozen),
        ("function B() {} B.prototype.all = [];", "new B().all.push(1)", frozen),
        (
            "const ring = { get no() { throw 1; } }; ring.next = { ring };",
            "ring.next.x = 1",
            frozen,
        ),
        ("globalThis.kept = {};", "kept.x = 1", frozen),
        ("", "globalThis.count = 1", frozen),
        ("", "this.count = 1", frozen),
        ("", "this.seats.pop()", frozen),
        ("", "Array.prototype.count = 1", frozen),
        ("", "Object.prototype.toString = null", frozen),
        ("", "Math.count = 1", frozen),
    ] {
        assert_fault(&variant(top, &format!("play(state) {{ {code}; }}")), &[expected]);
    }
}

#[test]
fn only_play_and_its_like_may_change_the_state() {
    let members = "start: () => ({ stones: 1, mover: 0, hand: ['b', 'a'] }),\n\
                   moves: (state) => state.hand.sort()";
    assert_fault(&variant("", members), &["game.js:12: in moves()", "Only play"]);
}

#[test]
fn an_audit_finds_a_counter_in_a_closure_that_rarely_shows() {
    let top = "const tick = (() => { let count = 0; return () => ++count; })();";
    let members = "play(state) { state.stones = tick() % 100 === 0 ? 0 : 5; }";
    let first_fault = |source: &str| {
        let script = load(source);
        script.begin_audit();
        let first = start(&script).unwrap();
        (0..250).find_map(|_| ask(&script, &first, |game, state| game.play(state, 0, "1")).err())
    };
    let fault = first_fault(&variant(top, members)).unwrap();
    assert!(fault.message().starts_with("game.js:11: in play(): the answer differs"), "{fault:?}");
    assert_eq!(first_fault(LAST_STONE), None);
}

#[test]
fn freezing_does_not_break_ordinary_code() {
    let top = "let LIMIT = 3; const WORD = /\\S+/g; const SQUARES = new Uint8Array([0, 1, 4]); \
               class Oops extends Error { constructor() { super('x'); this.name = 'Oops'; } }";
    let members = "freeText: true, play(state, seat, move) {
        state.counts = {};
        for (const word of move.match(WORD)) state.counts[word] = SQUARES[2] + LIMIT;
        state.found = WORD.test(move) && new Oops().name;
        state.half = move.at(-1);
        state.numbers = [0.1, 1e21, -5e-7, 2 ** 53];
    }";
    assert_passes(
        &variant(top, members),
        r#"const game = t.start();
        for (const again of [1, 2]) game.play(0, 'constructor __proto__ "\\ 🎲');
        t.equal(Object.keys(game.state.counts), ["constructor", "__proto__", '"\\', "🎲"]);
        t.equal([game.state.found, game.state.half, game.view(0).half], ["Oops", "\udfb2", "\ufffd"]);
        t.equal(game.state.numbers, [0.1, 1e21, -5e-7, 2 ** 53]);"#,
    );
}

#[test]
fn threads_share_a_script() {
    let script = load(LAST_STONE);
    let first = start(&script).unwrap();
    let play_out =
        |noise| ask(&script, &first, |game, state| game.play_out(state, noise, 99)).unwrap();
    let expected = Vec::from_iter((0..30).map(play_out));
    assert!(expected.iter().all(|(turn, _)| matches!(turn, Turn::Over { .. })));
    assert!(expected.iter().any(|playout| *playout != expected[0]));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(Vec::from_iter((0..30).map(play_out)), expected));
        }
    });
}

#[test]
fn a_playout_sees_the_state_as_a_real_game_would() {
    // Parsed JSON shares nothing and is not frozen.
    let members = "start: () => ({ step: 0 }), moves: () => ['go'],
        turn: (s) => s.step < 4 ? { seats: [0] } : { winners: [], points: s.piles.map((p) => p.length) },
        play(s) {
          if (s.step === 0) s.deck = DECK;
          if (s.step === 1) s.deck.pop();
          if (s.step === 2) s.piles = Array(2).fill([]);
          if (s.step === 3) s.piles[0].push(1);
          s.step++;
        }";
    let script = load(&variant("const DECK = [1, 2];", members));
    let playout = ask(&script, &start(&script).unwrap(), |game, state| game.play_out(state, 1, 9));
    let (turn, steps) = playout.unwrap();
    assert_eq!((&turn.to_abi().points[..2], steps), (&[1, 0][..], 4));
}

#[test]
fn a_large_dictionary_loads() {
    let words = Vec::from_iter((0..60_000).map(|number| format!("word{number}"))).join("\n");
    let top = format!("const WORDS = new Set(`{words}`.split('\\n')); let late = 0;");
    let members = "play() { if (WORDS.has('word59999')) late++; }";
    assert_fault(&variant(&top, members), &["top-level variable late"]);
}

#[test]
fn an_object_may_shadow_a_member_of_its_prototype() {
    let top = "function B() {} B.prototype.n = 0; const A = new B(), C = new B();";
    let play = "play(state) { const b = new B(); b.n += 4; state.stones = b.n + C.n; }";
    let body = "const game = t.start(); game.play(0, '1'); t.equal(game.state.stones, 4);";
    assert_passes(&variant(top, play), body);
}

#[test]
fn a_table_of_many_objects_is_frozen_to_its_end() {
    let top = "const ALL = JSON.parse(`[${'{\"next\":{}},'.repeat(100000)}{\"next\":{}}]`);";
    let play = "play() { ALL[100000].next.x = 1; }";
    assert_fault(&variant(top, play), &["in play()", "not extensible"]);
}

#[test]
fn a_table_that_is_too_large_to_freeze_is_named_as_the_cause() {
    let top = "const FILL = new ArrayBuffer(120 << 20), ALL = Array(3e5).fill(0);";
    assert_fault(&variant(top, ""), &["tables are too large to freeze within 128 MiB"]);
}
