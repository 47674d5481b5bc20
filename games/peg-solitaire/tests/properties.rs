use std::collections::HashSet;

use parlor_peg_solitaire::PegSolitaire;
use parlor_sdk::testing::{legal_moves, play};
use parlor_sdk::{Effort, Game, Outcome, Refusal, Result, Setup, Turn, Verdict, Viewer};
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

/// By trying everything, with no shortcut but memory.
fn is_solvable(game: &PegSolitaire, lost: &mut HashSet<PegSolitaire>) -> bool {
    let solves = |jump| {
        let mut next = game.clone();
        next.apply(0, jump).unwrap();
        lost.insert(next.clone()) && is_solvable(&next, lost)
    };
    game.turn() == Turn::Over(Outcome::win(0, "the last peg is in the centre"))
        || game.legal_moves(0).into_iter().any(solves)
}

#[test]
fn verdicts_agree_with_a_plain_search_for_every_step_off_a_solution() {
    let mut game = PegSolitaire::start(&Setup::of::<PegSolitaire>()).unwrap();
    let mut verdicts = Vec::new();
    while game.turn() == Turn::Seat(0) {
        for jump in game.legal_moves(0).into_iter().filter(|_| pegs(&game) <= 16) {
            let mut astray = game.clone();
            astray.apply(0, jump).unwrap();
            if astray.turn() == Turn::Seat(0) {
                let solvable = is_solvable(&astray, &mut HashSet::new());
                verdicts.push(astray.advise(0, Effort::Strong, 0).unwrap().verdict);
                assert_eq!(
                    verdicts.last(),
                    Some(&if solvable { Verdict::Won } else { Verdict::Lost })
                );
            }
        }
        game.apply(0, game.advise(0, Effort::Strong, 0).unwrap().moves[0].0).unwrap();
    }
    assert!(is_solvable(&game, &mut HashSet::new()));
    assert!(verdicts.contains(&Verdict::Won) && verdicts.contains(&Verdict::Lost));
}

/// No solution follows these four jumps, but a quick search cannot show that.
#[test]
fn a_search_that_runs_out_says_so_and_still_names_a_legal_jump() {
    let mut game = PegSolitaire::start(&Setup::of::<PegSolitaire>()).unwrap();
    ["d2-d4", "d5-d3", "b4-d4", "e4-c4"].iter().for_each(|jump| play(&mut game, jump).unwrap());
    let advice = game.advise(0, Effort::Quick, 0).unwrap();
    assert_eq!((advice.verdict, advice.moves[0].1), (Verdict::Unknown, 0.0));
    game.apply(0, advice.moves[0].0).unwrap();
}
