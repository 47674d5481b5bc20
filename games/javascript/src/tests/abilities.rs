//! What a script can say, and the defaults for what it does not.

use parlor_abi as abi;

use super::*;
use crate::game::{Turn, Viewer};

/// Each of three seats is dealt a card, and bids in secret.
const SECRETS: &str = r#"export default {
  id: "secrets", seats: 3,
  start: () => ({ deck: [], hands: [[], [], []], bids: [] }),
  turn: (s) => s.deck.length === 0 ? { shuffle: 9 } : s.bids.length === 0 ? { chance: 2 }
    : s.bids.length < 4 ? { seats: [s.bids.length - 1] } : { winners: [0] },
  chance(s, drawn) {
    if (Array.isArray(drawn)) s.hands = (s.deck = drawn).splice(0, 3).map((card) => [card]);
    else s.bids.push(drawn);
  },
  moves: () => ["high", "low"],
  play(s, seat, move) { s.bids.push(move); },
  view: (s, viewer) => ({ hand: s.hands[viewer], bids: s.bids.length }),
  position: (s) => JSON.stringify(s),
  roles: () => [{ role: "Spy", team: "A", knownTo: [1] }, { team: "A" }, { role: "Mayor", knownTo: "all" }],
"#;

fn dealt(script: &Script, order: [u16; 9]) -> Vec<u8> {
    let first = start(script).unwrap();
    let state = ask(script, &first, |game, state| game.play_shuffle(state, &order)).unwrap();
    ask(script, &state, |game, state| game.play_chance(state, 1)).unwrap()
}

#[test]
fn a_game_needs_only_four_functions() {
    assert_passes(
        LAST_STONE,
        r#"const game = t.start();
        t.equal(game.board(null), "stones: 10\nmover: 0\n");
        for (const seat of [0, 1, 0]) game.play(seat, "3");
        t.equal([game.moves(1), game.view(null)], [["1"], { stones: 1, mover: 1 }]);
        t.refuses(() => game.play(1, "2"), '"2" is not a legal move');
        t.refuses(() => t.start({ position: "3" }), "cannot start from a position");
        game.play(1, "1");
        t.equal(game.turn(), { winners: [1], reason: "no stones are left", points: [0, 1] });
        t.equal(game.told(null), ["3", "3", "3", "1"]);"#,
    );
}

#[test]
fn a_listed_move_may_be_typed_loosely_unless_that_is_ambiguous() {
    let members =
        "moves: () => ['Take two', 'bxc3', 'Bxc3'], whyNot: (s, seat, move) => `no ${move}`,
        play(s, seat, move) { if (s.free && move === 'take two') return { refuse: 'no' }; },
        freeText: (s) => s.free";
    assert_passes(
        &variant("", members),
        r#"const game = t.start();
        for (const move of ["  tAKE   two ", " Bxc3"]) game.play(0, move);
        t.refuses(() => game.play(0, "BXC3"), "no BXC3");
        game.state = { ...game.state, free: true };
        for (const move of ["TAKE two", "take two", "<b>any</b>"]) game.play(0, move);
        t.equal(game.told(1), ["Take two", "Bxc3", "TAKE two", "Take two", "<b>any</b>"]);"#,
    );
}

#[test]
fn start_gets_typed_options_and_the_match() {
    let members = "rulesVersions: [1, 2], position: () => 'x', options: {
          fast: { default: false }, size: { default: 3, min: 1, max: 9 }, word: { default: '' },
          board: { default: 9, choices: [9, 19] }, side: { default: 'a', choices: ['a', 'b'] } },
        start: (setup) => setup.options.word === 'bad' ? { refuse: 'not that word' } : setup";
    assert_passes(
        &variant("", members),
        r#"const options = { fast: false, size: 3, word: "", board: 9, side: "a" };
        t.equal(t.start().state, { seats: 2, options, rulesVersion: 2, position: null, match: null });
        const setup = { seats: 2, options: { fast: true, size: 9, word: "7", board: 19, side: "b" },
          rulesVersion: 1, position: "p",
          match: { format: "bestOf", target: 3, gameNumber: 2, scores: [1, 0], carry: { first: 1 } } };
        t.equal(t.start(setup).state, setup);
        t.refuses(() => t.start({ options: { word: "bad" } }), "not that word");"#,
    );
}

#[test]
fn a_game_with_a_view_tells_nothing_else_by_default() {
    assert_passes(
        &format!("{SECRETS}}};"),
        r#"const game = t.start();
        game.chance([7, 8]); game.chance(1); game.play(0, "high");
        t.equal(game.told(0), ["shuffle", "(hidden)", "high"]);
        for (const viewer of [1, null]) t.equal(game.told(viewer), ["shuffle", "(hidden)", "(hidden)"]);
        t.equal([game.view(1), game.view(null)], [{ hand: [8], bids: 2 }, { bids: 2 }]);
        t.equal([game.board(1), game.board(null)], ["hand: 8\nbids: 2\n", "bids: 2\n"]);
        const known = (viewer) => game.roles(viewer).map(({ role, team }) => role + team);
        t.equal([0, 1, 2, null].map(known),
          [["SpyA", "", "Mayor"], ["SpyA", "A", "Mayor"], ["", "", "Mayor"], ["", "", "Mayor"]]);
        game.forfeit(1);
        t.equal(game.turn().winners, [2]);"#,
    );
    let script = load(&format!("{SECRETS}}};"));
    let state = dealt(&script, [0, 1, 2, 3, 4, 5, 6, 7, 8]);
    let position = |viewer| ask(&script, &state, |game, it| game.position(it, viewer)).unwrap();
    assert_eq!(position(Viewer::Seat(0)), "");
    assert!(position(Viewer::Referee).contains("deck"));
}

#[test]
fn without_a_sample_a_bot_learns_nothing_by_looking_ahead() {
    let script = load(&format!("{SECRETS}}};"));
    let real = dealt(&script, [0, 1, 2, 3, 4, 5, 6, 7, 8]);
    let sample = ask(&script, &real, |game, it| game.sample(it, Viewer::Seat(0), 1)).unwrap();
    let next = ask(&script, &sample, |game, it| game.play(it, 0, "low")).unwrap();
    let winners = |state| {
        let (turn, _) = ask(&script, state, |game, it| game.play_out(it, 1, 9)).unwrap();
        if let Turn::Over { winners, .. } = turn { winners } else { None }
    };
    assert_eq!([&real, &sample, &next].map(|it| winners(it)), [Some(1), Some(0), Some(0)]);
    let advise =
        |noise| ask(&script, &sample, |game, it| game.advise(it, 0, abi::EFFORT_STRONG, noise));
    let chosen = (0..20).map(|noise| advise(noise).unwrap().moves.remove(0).0);
    assert_eq!(Vec::from_iter(std::collections::BTreeSet::from_iter(chosen)), ["high", "low"]);
}

#[test]
fn a_redealt_sample_depends_on_the_noise_and_not_on_the_secrets() {
    let sample = "sample: (s, viewer, random) => \
                  random.redeal([s.deck, ...s.hands.filter((_, seat) => seat !== viewer)])";
    let script = load(&format!("{SECRETS}{sample}}};"));
    let sample = |order, noise| {
        let state = dealt(&script, order);
        ask(&script, &state, |game, it| game.sample(it, Viewer::Seat(0), noise)).unwrap()
    };
    let (one, other) = ([4, 0, 1, 2, 3, 5, 6, 7, 8], [4, 8, 7, 6, 5, 3, 2, 1, 0]);
    assert_eq!(sample(one, 1), sample(other, 1));
    assert_ne!(sample(one, 1), sample(one, 2));
    assert_ne!(sample(one, 1), sample(one, 1 << 32 | 1));
    assert!(String::from_utf8(sample(one, 3)).unwrap().contains(r#""hands":[[4],["#));
}

#[test]
fn a_named_outcome_reads_back_with_the_same_effect() {
    let members =
        "turn: (s) => ({ chance: s.stones }), chance(s, n) { s.stones = n < 2 ? 300 : n; },
        tellChance: (s, n) => n < 3 ? 'low' : `${n + 1}`";
    let script = load(&variant("", members));
    let few = start(&script).unwrap();
    let many = ask(&script, &few, |game, it| game.play_chance(it, 0)).unwrap();
    for (state, outcome, text, read) in
        [(&few, 1, "low", 0), (&few, 2, "low (#2)", 2), (&few, 4, "5", 4), (&many, 4, "5 (#4)", 4)]
    {
        let told = ask(&script, state, |game, it| game.tell_chance(it, outcome, Viewer::Referee));
        assert_eq!(told.unwrap(), text);
        assert_eq!(ask(&script, state, |game, it| game.read_chance(it, text)), Ok(read));
    }
}

#[test]
fn phases_expire_and_seats_run_out_of_time() {
    let members = "lowestWins: true, start: () => ({ day: 1, said: [], waited: [0] }),
        turn: (s) => s.day > 2 ? { allLost: true } : { seats: s.waited },
        phase: (s) => ({ name: `Day ${s.day}`, seconds: 1.5, optional: [1], midTurn: [0] }),
        moves: () => ['wait', 'talk'],
        play(s, seat, move) { s.said.push(move); if (seat === 0) s.waited = []; },
        defaultMove: (s) => s.day === 1 ? 'wait' : undefined,
        expire(s) { s.day++; }";
    assert_passes(
        &variant("", members),
        r#"const game = t.start();
        t.equal(game.phase(), { name: "Day 1", seconds: 1.5, optional: [1], midTurn: [0] });
        game.play(1, "talk");
        game.expire();
        t.equal(game.state, { day: 2, said: ["talk", "wait"], waited: [] });
        t.refuses(() => game.play(0, "talk"), "turn");
        while (game.step());
        t.equal(game.turn(), { allLost: true, reason: "the game is over", points: [1, 1] });
        game.state = { day: 2, said: [], waited: [0] };
        game.timeOut(0);
        t.equal([game.turn().winners, game.turn().points], [[1], [1, 0]]);"#,
    );
}

#[test]
fn bots_get_values_advice_and_proposals() {
    let members = "freeText: true, propose: (s, seat, random) => ['7', '7', random.pick(['8'])],
        evaluate: (s, effort) => effort === 'quick' ? [0.5, -0.5] : undefined,
        advise: (s, seat, random, effort) => effort === 'casual' ? '1'
          : { moves: [{ move: '1', value: -1 }, { move: '2', value: 1 }], verdict: 'won' },
        concessions: () => [{ name: 'single', points: 1 }], carry: (s, winners) => ({ winners })";
    let script = load(&variant("", members));
    ask(&script, &start(&script).unwrap(), |game, state| {
        assert_eq!(game.propose(state, 0, 1)?, ["7", "8"]);
        assert!(game.list(state, 0)?.1);
        assert_eq!(game.evaluate(state, abi::EFFORT_QUICK)?, [0.5, -0.5]);
        assert!(game.evaluate(state, abi::EFFORT_STRONG)?.is_empty());
        assert_eq!(game.advise(state, 0, abi::EFFORT_CASUAL, 1)?.moves, [("1".into(), 0.0)]);
        let advice = game.advise(state, 0, abi::EFFORT_STRONG, 1)?;
        assert_eq!((&advice.moves[0].0[..], advice.verdict), ("2", abi::VERDICT_WON));
        assert_eq!(game.concessions(state, 0)?, [("single".into(), 1)]);
        assert_eq!(game.carry(state, 0b10)?, br#"{"winners":[1]}"#);
        assert_eq!(game.play_out(state, 1, 9)?.1, 2);
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_cell_with_a_listed_move_can_be_picked() {
    let members = "scene: (view, viewer, { picks }) => ({ width: 20, height: picks[0] === 'low' ? 1 : 3, cells: [
        { id: 'a', at: [0, 0, 5, 3], move: '1', pieces: [{ owner: 1, count: view.stones }] },
        { at: [5, 0, 5, 3], move: '4', colour: '#fc0', pieces: [{ suit: 'hearts', text: 10 }] } ] })";
    let script = load(&variant("", members));
    let first = start(&script).unwrap();
    let draw = |seat, picks: &[&str]| {
        let picks = Vec::from_iter(picks.iter().map(|&id| id.into()));
        ask(&script, &first, |game, it| game.scene(it, Viewer::Seat(seat), &picks))
            .map(Option::unwrap)
    };
    let scene = draw(0, &[]).unwrap();
    assert_eq!((Vec::from_iter(scene.next()), &scene.play[..]), (vec!["a"], ""));
    assert_eq!(
        (scene.cells[1].colour, scene.cells[1].pieces[0].plain_text()),
        (0xffcc00, "10H".into())
    );
    assert_eq!((scene.sides.len(), scene.cells[0].pieces[0].count), (1, 10));
    assert_eq!(draw(0, &["a"]).unwrap().play, "1");
    assert_eq!(draw(1, &[]).unwrap().next().count(), 0);
    let fault = draw(0, &["low"]).unwrap_err();
    assert!(fault.message().contains("game.js:11: in scene(): the scene's \"cell a "), "{fault:?}");
}
