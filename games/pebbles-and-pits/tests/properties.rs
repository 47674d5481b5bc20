mod common;

use common::position;
use parlor_pebbles_and_pits::PebblesAndPits;
use parlor_sdk::testing::play;
use parlor_sdk::{Game, Refusal, Setup, Turn, Viewer};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

prop_compose! {
    /// The missing pits may not suit the radius.
    fn any_options()(
        radius in prop_oneof![Just(4), 4..=8],
        pebbles in 6..=60,
        quiet_limit in 20..=60,
        first in select(&["lot", "white", "black"]),
        missing in prop_oneof!["none", "([a-c][1-4],){1,4}"],
        entry in select(&["before", "after"]),
        exchange in select(&["own", "any"]),
        removal in select(&["total", "each"]),
    ) -> Setup {
        common::setup("")
            .with_option("radius", radius)
            .with_option("pebbles", pebbles)
            .with_option("quiet_limit", quiet_limit)
            .with_option("first", first)
            .with_option("missing", missing)
            .with_option("entry", entry)
            .with_option("exchange", exchange)
            .with_option("removal", removal)
    }
}

/// Random play seldom fills the ring, so half of the games begin with a full one.
fn any_setup() -> impl Strategy<Value = Setup> {
    let crowded = "c3 b2:1/[01],b3:[01]/1,c2:1/[01],c4:[01]/1,d3:1/[01],d4:[01]/1 [wb-] 0 0 0";
    (any_options(), prop::option::of(crowded))
        .prop_map(|(mut setup, position)| {
            setup.position = position;
            setup
        })
        .prop_filter("an impossible field", |setup| PebblesAndPits::start(setup).is_ok())
}

fn choices() -> impl Strategy<Value = Vec<Index>> {
    prop::collection::vec(any::<Index>(), 101)
}

/// Plays one move or the lot through its text, and gives that text; `None` if the game is over.
fn advance(game: &mut PebblesAndPits, choice: &Index) -> Option<String> {
    let text = match game.turn() {
        Turn::Seat(seat) => {
            game.write_move(seat, *choice.get(&game.legal_moves(seat)), Viewer::Referee)
        }
        Turn::Chance(_) => game.write_chance(choice.index(2) as u64, Viewer::Referee),
        _ => return None,
    };
    play(game, &text).unwrap();
    Some(text)
}

fn json(game: &PebblesAndPits) -> serde_json::Value {
    game.json(Viewer::Spectator).as_str().parse().unwrap()
}

fn in_play(state: &serde_json::Value, seat: usize) -> u64 {
    let stacks = state["pits"].as_object().unwrap().values().chain([&state["supply"]]);
    stacks.map(|stack| stack[seat].as_u64().unwrap()).sum()
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(37), ..Default::default() }
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn games_end_and_lose_pebbles_only_by_capture(setup in any_setup(), choices in choices()) {
        let mut game = PebblesAndPits::start(&setup)?;
        // Each pebble resets the quiet count twice at most: when placed, and when captured.
        let longest = (4 * setup.option::<usize>("pebbles")? + 1) * setup.option::<usize>("quiet_limit")?;
        let mut before = json(&game);
        for choice in choices.iter().cycle().take(1 + longest) {
            let turn = game.turn();
            let Some(text) = advance(&mut game, choice) else { break };
            let now = json(&game);
            for seat in [0, 1] {
                let raided = text.strip_prefix('x').filter(|_| turn != Turn::Seat(seat));
                let captured = raided.map_or(0, |pit| before["pits"][pit][seat].as_u64().unwrap());
                prop_assert_eq!(in_play(&now, seat), in_play(&before, seat) - captured);
            }
            before = now;
        }
        prop_assert!(matches!(game.turn(), Turn::Over(_)));
    }

    #[test]
    fn positions_and_moves_read_back(setup in any_setup(), choices in choices()) {
        let mut game = PebblesAndPits::start(&setup)?;
        for choice in &choices {
            let resumed = PebblesAndPits::start(&setup.clone().with_position(&position(&game)))?;
            prop_assert_eq!(&resumed, &game);
            if let Turn::Seat(seat) = game.turn() {
                for listed in game.legal_moves(seat) {
                    let text = game.write_move(seat, listed, Viewer::Referee);
                    prop_assert_eq!(game.parse_move(seat, &text), Ok(listed));
                }
            }
            advance(&mut game, choice);
        }
        prop_assert!(game.board(Viewer::Spectator).is_ascii());
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn exactly_the_listed_codes_are_played(
        setup in any_setup(),
        choices in choices(),
        length in 1..16usize,
    ) {
        let mut game = PebblesAndPits::start(&setup)?;
        for choice in &choices[..length] {
            advance(&mut game, choice);
        }
        let Turn::Seat(seat) = game.turn() else { return Err(TestCaseError::reject("over")) };
        let mut listed: Vec<u64> = game.legal_moves(seat).into_iter().map(u64::from).collect();
        listed.sort();
        let (mut next, mut played) = (game.clone(), Vec::new());
        for code in (0..6 << 16).chain(listed.iter().map(|code| code | 1 << 40)) {
            if code.try_into().is_ok_and(|play| next.apply(seat, play).is_ok()) {
                played.push(code);
                next = game.clone();
            }
        }
        prop_assert_eq!(played, listed);
        prop_assert_eq!(next, game);
    }
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn junk_is_refused_in_printable_words(
        junk in prop_oneof![
            "(?s).{0,40}",
            "x?([a-zé][0-9]{0,4}[-, \x1b]?){1,3}",
            "[a-h-][0-9]? ([a-h][0-9]:[0-9]{1,3}/[0-9]{1,2},){0,6} [wb\x1b-]( [0-9é]{1,3}){3}",
        ],
    ) {
        let setup = common::setup("radius=5 pebbles=60");
        let refusals = [
            play(&mut common::start(""), &junk).err(),
            play(&mut common::start("first=white"), &junk).err(),
            PebblesAndPits::start(&setup.clone().with_position(&junk)).err(),
            PebblesAndPits::start(&setup.with_option("missing", &junk)).err(),
        ];
        for refusal in refusals.into_iter().flatten() {
            prop_assert!(!matches!(refusal, Refusal::Fault(_)));
            prop_assert!(!refusal.to_string().contains(char::is_control));
        }
    }
}
