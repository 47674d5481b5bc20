use parlor_peg_solitaire::PegSolitaire;
use parlor_sdk::testing::{legal_moves, play};
use parlor_sdk::{Game, Refusal, Result, Setup, Turn, Viewer};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

fn at(position: &str) -> Result<PegSolitaire> {
    PegSolitaire::start(&Setup::of::<PegSolitaire>().with_position(position))
}

fn any_game() -> impl Strategy<Value = PegSolitaire> {
    "[o.]{33}".prop_filter_map("a full or an empty board", |position| at(&position).ok())
}

fn pegs(game: &PegSolitaire) -> u64 {
    let json: serde_json::Value = game.json(Viewer::Spectator).as_str().parse().unwrap();
    json["pegs"].as_u64().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(33), ..Default::default() })]

    #[test]
    fn each_jump_takes_one_peg_until_the_game_ends(mut game in any_game(), choices: [Index; 31]) {
        for choice in choices {
            prop_assert_eq!(&at(&game.position(Viewer::Referee))?, &game);
            let (jumps, before) = (legal_moves(&game), pegs(&game));
            if jumps.is_empty() {
                break;
            }
            play(&mut game, &jumps[choice.index(jumps.len())])?;
            prop_assert_eq!(pegs(&game), before - 1);
        }
        prop_assert!(matches!(game.turn(), Turn::Over(_)));
        prop_assert!(game.legal_moves(0).is_empty());
    }

    #[test]
    fn exactly_the_listed_codes_are_played_and_all_read_back(game in any_game(), wild: u64) {
        let listed: Vec<u64> = game.legal_moves(0).into_iter().map(u64::from).collect();
        for code in (0..1 << 14).chain([wild, u64::MAX]) {
            let jump = code.try_into().ok();
            let played = jump.is_some_and(|jump| game.clone().apply(0, jump).is_ok());
            prop_assert_eq!(played, listed.contains(&code));
            if let Some(jump) = jump.filter(|_| played) {
                let text = game.write_move(0, jump, Viewer::Referee);
                prop_assert_eq!(game.parse_move(0, &text), Ok(jump));
            }
        }
    }

    #[test]
    fn junk_is_refused_in_printable_words(
        mut game in any_game(),
        junk in "(?s).{0,40}|([a-z][0-9][- ]?){1,3}|[o./\n\x1b]{30,45}",
    ) {
        for refusal in [play(&mut game, &junk).err(), at(&junk).err()].into_iter().flatten() {
            prop_assert!(!matches!(refusal, Refusal::Fault(_)));
            prop_assert!(!refusal.to_string().contains(char::is_control));
        }
    }
}
