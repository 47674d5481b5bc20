//! The bot's advice, on positions whose answers are known or can be worked out by hand.

use parlor_backgammon::bot::{advise, evaluate};
use parlor_backgammon::{Action, Backgammon};
use parlor_sdk::testing::play;
use parlor_sdk::{Effort, Game, Match, MatchFormat, Seats, Setup, Turn, Viewer};

use crate::{Random, STARTING_SIDE, after, id, setup, xgid};

/// White is about to roll.
fn position(setup: Setup, white: &str, black: &str) -> Backgammon {
    let money =
        Backgammon::start(&crate::setup().with_position(&xgid(white, black, "00"))).unwrap();
    Backgammon::start(&setup.with_position(id(&money).split_once(':').unwrap().0)).unwrap()
}

fn match_to_seven(scores: [i32; 2], carry: &str) -> Setup {
    setup().with_match(Match::new(MatchFormat::Points(7), 5, &scores, carry))
}

fn best(game: &Backgammon) -> String {
    let Turn::Seat(seat) = game.turn() else { panic!("nobody is to move") };
    game.write_move(seat, advise(game, seat, Effort::Strong)[0].0, Viewer::Referee)
}

/// What the mover should do with the cube, and how the other should answer a double.
fn cube_action(mut game: Backgammon) -> String {
    let first = best(&game);
    play(&mut game, "double").unwrap();
    format!("{first}, {}", best(&game))
}

#[test]
fn the_opening_rolls_that_have_one_right_play_get_it() {
    let book = [
        ("3-1", "8/5 6/5"),
        ("4-2", "8/4 6/4"),
        ("5-3", "8/3 6/3"),
        ("6-1", "13/7 8/7"),
        ("6-5", "24/13"),
    ];
    for (roll, play) in book {
        assert_eq!(best(&after(&setup(), roll)), play);
    }
}

#[test]
fn short_bear_offs_have_their_exact_chances() {
    // Black needs one roll, or in the last case two unless it throws a double.
    let cases = [
        ("6", "1", 27.0 / 36.0),
        ("5 2", "1", 19.0 / 36.0),
        ("6x2", "1", 4.0 / 36.0),
        ("1x4", "1x4", 1.0 - 5.0 / 36.0),
    ];
    for (white, black, chance) in cases {
        let game = position(setup().with_option("cube", false), white, black);
        let [equity, other] = evaluate(&game, Effort::Quick);
        assert!((equity - (2.0 * chance - 1.0)).abs() < 1e-4, "{white}: {equity}");
        assert_eq!(other, -equity);
    }
}

#[test]
fn a_last_roll_is_doubled_above_a_half_and_dropped_above_three_quarters() {
    let cases = [
        ("4 3", "roll, take"),
        ("5 2", "double, take"),
        ("2x2", "double, take"),
        ("5", "double, drop"),
    ];
    for (white, action) in cases {
        assert_eq!(cube_action(position(setup(), white, "1")), action, "{white}");
    }
}

#[test]
fn a_race_is_doubled_and_then_dropped_as_the_lead_grows() {
    let white = "10x2 9x2 8x2 7x2 6x3 5x2 4x2";
    let cases = [
        ("10x2 9x2 8x2 7x2 6x3 5x2 4x2", "roll, take"),
        ("13x2 11x2 8x2 7x2 6x3 5x2 4x2", "double, take"),
        ("13x4 12x2 7x2 6x3 5x2 4x2", "double, drop"),
    ];
    for (black, action) in cases {
        assert_eq!(cube_action(position(setup(), white, black)), action, "{black}");
    }
}

#[test]
fn a_likely_gammon_is_played_for_unless_it_would_not_count() {
    let (white, black) = ("8 7x2 6x2 5x2 4x2 3x2 2x2 1x2", "25x3 13x4 8x3 6x5");
    assert_eq!(cube_action(position(setup(), white, black)), "roll, drop");
    for (option, value) in [("jacoby", true), ("gammons", false)] {
        assert_eq!(
            cube_action(position(setup().with_option(option, value), white, black)),
            "double, drop"
        );
    }
}

#[test]
fn a_double_from_behind_is_beavered() {
    assert_eq!(
        cube_action(position(setup().with_option("beavers", true), "6x2", "1")),
        "roll, beaver"
    );
}

#[test]
fn the_score_changes_the_cube_action() {
    let start = |setup| position(setup, STARTING_SIDE, STARTING_SIDE);
    assert_eq!(cube_action(start(setup())), "roll, take");
    assert_eq!(cube_action(start(match_to_seven([4, 6], "post-crawford"))), "double, take");
    // Ten chances in 36 are a take for money, but a drop leaves more than that at 2-away 2-away.
    assert_eq!(cube_action(position(match_to_seven([5, 5], ""), "2x2", "1")), "double, drop");
}

#[test]
fn a_gammon_is_worth_nothing_more_to_a_seat_at_match_point() {
    let equity = |setup| evaluate(&position(setup, "1", "12x15"), Effort::Strong)[0];
    assert!((equity(setup()) - 2.0).abs() < 1e-3);
    assert!((equity(match_to_seven([6, 2], "")) - 1.0).abs() < 1e-3);
}

#[test]
fn a_concession_is_worth_taking_only_if_play_would_bring_no_more() {
    let accepts = |setup, black, points| {
        let game = position(setup, "2x2 1x2", black);
        let offered = game.worth(0, Seats::only(0), &[points, 0]).unwrap();
        assert_eq!(game.worth(1, Seats::only(0), &[points, 0]), Some(-offered));
        offered >= game.evaluate(Effort::Strong).unwrap()[0]
    };
    assert!(accepts(setup(), "6x14", 1));
    assert!(!accepts(setup(), "12x15", 1));
    assert!(accepts(setup(), "12x15", 2));
    assert!(accepts(match_to_seven([6, 2], ""), "12x15", 1));
    assert!(accepts(match_to_seven([2, 3], ""), "12x15", 2));
}

#[test]
fn advice_ranks_exactly_the_legal_moves_under_any_rules() {
    let long = |scores: [i32; 2]| {
        setup().with_match(Match::new(MatchFormat::Points(32767), 9, &scores, ""))
    };
    let mut setups = vec![
        setup().with_option("beavers", true).with_option("jacoby", true),
        setup().with_option("cube_limit", 4096),
        setup().with_option("cube", false),
        match_to_seven([6, 0], ""),
        match_to_seven([6, 6], "post-crawford"),
    ];
    setups.extend([[0, 0], [32765, 0], [32766, 0], [32700, 32740]].map(long));
    let (mut dealer, mut random) = (Random::new(7), Random::new(8));
    for game in setups.iter().flat_map(|setup| [(); 4].map(|()| dealer.game(setup))).flatten() {
        let effort = if random.below(150) == 0 { Effort::Strong } else { Effort::Casual };
        assert!(evaluate(&game, Effort::Quick)[0].is_finite(), "{}", id(&game));
        for seat in 0..2 {
            let advice = advise(&game, seat, effort);
            let is_ranked = advice.is_sorted_by(|one, next| one.1 >= next.1);
            assert!(is_ranked && advice.iter().all(|it| it.1.is_finite()), "{}", id(&game));
            let legal =
                if game.turn() == Turn::Seat(seat) { game.legal_moves(seat) } else { vec![] };
            let advised: Vec<Action> = advice.iter().map(|it| it.0).collect();
            assert!(advised.len() == legal.len() && legal.iter().all(|it| advised.contains(it)));
        }
    }
}

#[test]
fn even_casual_play_beats_random_play() {
    let mut random = Random::new(9);
    let mut wins = 0;
    for _ in 0..100 {
        let mut game = Backgammon::start(&setup().with_option("cube", false)).unwrap();
        loop {
            match game.turn() {
                Turn::Seat(0) => game.apply(0, advise(&game, 0, Effort::Casual)[0].0).unwrap(),
                Turn::Seat(seat) => game.apply(seat, random.pick(&game.legal_moves(seat))).unwrap(),
                Turn::Chance(count) => game.apply_chance(random.below(count as usize) as u64),
                _ => break,
            }
        }
        wins += u32::from(evaluate(&game, Effort::Quick)[0] > 0.0);
    }
    assert!(wins >= 97, "{wins}");
}
