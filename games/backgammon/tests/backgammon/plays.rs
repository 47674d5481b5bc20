//! The rules of checker play, and its spellings.

use parlor_backgammon::Backgammon;
use parlor_sdk::testing::{legal_moves, play};
use parlor_sdk::{Game, Refusal, Turn};

use crate::{STARTING_SIDE, after, assert_refused, json, setup, white_to_play, won};

fn opening(dice: &str) -> Backgammon {
    white_to_play(STARTING_SIDE, STARTING_SIDE, dice)
}

#[track_caller]
fn assert_spells(game: &Backgammon, listed: &str, spellings: &[&str]) {
    assert!(legal_moves(game).contains(&listed.into()), "{listed}: {:?}", legal_moves(game));
    for typed in spellings {
        assert_eq!(game.parse_move(0, typed), game.parse_move(0, listed), "{typed}");
    }
}

#[test]
fn the_opening_six_five_has_seven_plays() {
    let plays = ["13/2", "13/7 8/3", "13/8 13/7", "24/13", "24/18 13/8", "24/18 8/3", "8/3 8/2"];
    assert_eq!(legal_moves(&opening("65")), plays);
}

#[test]
fn the_higher_die_opens_and_plays_both_numbers() {
    for (roll, opener) in [("3-1", 0), ("1-3", 1)] {
        let game = after(&setup(), roll);
        assert_eq!(game.turn(), Turn::Seat(opener));
        assert_eq!(json(&game)["dice"], serde_json::json!([3, 1]));
    }
    assert_refused(&after(&setup(), ""), "4-4", "cannot be a tie");
}

#[test]
fn drawn_numbers_count_through_the_faces_in_order() {
    let pairs = || (1..=6).flat_map(|first| (1..=6).map(move |second| (first, second)));
    let untied: Vec<_> = pairs().filter(|(first, second)| first != second).collect();
    for (moves, pairs) in [("", untied), ("31;8/5 6/5;roll", pairs().collect())] {
        let game = after(&setup(), moves);
        assert_eq!(game.turn(), Turn::Chance(pairs.len() as u64));
        for (outcome, (first, second)) in (0..).zip(pairs) {
            let written = game.write_chance(outcome, parlor_sdk::Viewer::Spectator);
            assert_eq!(written, format!("{first}-{second}"));
            for gap in ["-", "", " ", ","] {
                assert_eq!(game.parse_chance(&format!("{first}{gap}{second}")), Ok(outcome));
            }
        }
        for junk in ["", "6", "7-1", "0-3", "1-2-3", "é1"] {
            assert_refused(&game, junk, "two numbers from 1 to 6");
        }
    }
}

#[test]
fn one_die_is_not_played_when_both_can_be() {
    assert_refused(&opening("65"), "24/18", "both dice of 6-5 can be played");
    assert_refused(&opening("65"), "pass", "you cannot pass");
    assert_refused(&opening("22"), "13/11(3)", "4 times here, so it must be; this plays 3");
    // After 10/6 no six is left, so the four must be played elsewhere.
    let game = white_to_play("24 10 5", "7x2 5x2", "64");
    assert_eq!(legal_moves(&game), ["10/4 5/1"]);
    assert_refused(&game, "10/6", "both dice");
}

#[test]
fn of_two_dice_that_exclude_each_other_the_larger_is_played() {
    let game = white_to_play("24", "12x2", "65");
    assert_eq!(legal_moves(&game), ["24/18"]);
    assert_refused(&game, "24/19", "must be the larger, the 6");
}

#[test]
fn the_winner_is_not_prompted_for_unused_dice() {
    for dice in ["65", "33", "21"] {
        let mut game = white_to_play("2", "6x3", dice);
        assert_eq!(legal_moves(&game), ["2/off"]);
        play(&mut game, "2/off").unwrap();
        assert_eq!(game.turn(), won(0, 1, "single game"));
    }
}

#[test]
fn a_roll_that_cannot_be_played_leaves_a_pass() {
    let mut game = white_to_play("25 13", "6x2 5x2", "65");
    assert_eq!(legal_moves(&game), ["pass"]);
    assert_refused(&game, "bar/19", "your 19-point is blocked");
    play(&mut game, "PASS").unwrap();
    assert_eq!(game.turn(), Turn::Seat(1));
}

#[test]
fn each_illegal_play_is_told_its_rule() {
    let entering = white_to_play("25 13x2", "6x2", "31");
    let straggling = white_to_play("9 5 2", "6", "21");
    let home = white_to_play("6x3 3x2", "6", "54");
    let walled = white_to_play("24 13x2", "7x2 6x2", "65");
    for (game, text, cause) in [
        (&opening("65"), "24/19 24/18", "your 19-point is blocked"),
        (&opening("65"), "24/19/13", "your 19-point is blocked"),
        (&opening("65"), "20/14 13/8", "no checker to move from your 20-point"),
        (&opening("11"), "24/23(3) 6/5", "no checker to move from your 24-point"),
        (&opening("65"), "bar/20 13/7", "no checker to move from the bar"),
        (&opening("65"), "13/9 24/18", "13/9 is a move of 4, which a roll of 6-5 does not give"),
        (&opening("65"), "13/7(2)", "needs one of them twice"),
        (&opening("22"), "13/9(3)", "gives four moves"),
        (&opening("65"), "24/13*", "ends on no blot"),
        (&opening("65"), "64: 24/14", "the roll is 6-5, not 6-4"),
        (&opening("65"), "roll", "already rolled"),
        (&opening("65"), "double", "a double comes before the roll"),
        (&opening("65"), "take", "no double is on offer"),
        (&entering, "13/9", "on the bar must enter"),
        (&straggling, "2/off 9/8", "every checker home, and you have one on your 8-point"),
        (&home, "3/off 6/1", "a 4 cannot bear off from your 3-point while you have a checker"),
        (&walled, "24/13", "your 18-point or your 19-point, and both are blocked"),
    ] {
        assert_refused(game, text, cause);
        assert!(matches!(play(&mut game.clone(), text), Err(Refusal::Illegal(_))), "{text}");
    }
}

#[test]
fn plays_are_read_as_people_type_them() {
    let spellings = [
        "6/5 8/5",
        "8-5,6-5",
        " 8 / 5 ,  6 / 5\r\n",
        "\u{feff}8/5;6/5",
        "8->5 6->5",
        "13: 8/5 6/5",
    ];
    assert_spells(&opening("31"), "8/5 6/5", &spellings);
    assert_spells(&opening("31"), "24/20", &["24/21/20", "24/23 23/20", "21/20 24/21"]);
    let spellings = ["13/11 11/9 13/11 11/9", "13/11/9(2)", "11/9 (2) 13/11x2", "13/9 13/9"];
    assert_spells(&opening("22"), "13/9(2)", &spellings);
    let game = white_to_play("25x2 6", "3", "33");
    let spellings = ["25/22(2) 22/19(2)", "B/22/19(2)", "BAR/19 Bar/19", "bar/22(2)* 22/19(2)"];
    assert_spells(&game, "bar/22*/19 bar/19", &spellings);
    assert_spells(&white_to_play("6x2 1", "6", "61"), "6/off 1/off", &["6/0 1/0", "1-OFF 6-o"]);
    assert_spells(&white_to_play("8 7", "6", "44"), "8/off 7/off", &["7/3/0 8/4/0"]);
    for junk in ["", "24", "24/", "26/20", "8/5(5)", "8/5(2", "8/5 hello", "é", &"8/5 ".repeat(60)]
    {
        assert!(matches!(game.parse_move(0, junk), Err(Refusal::Invalid(_))), "{junk}");
    }
}

#[test]
fn a_joined_move_passes_over_a_blot_where_it_can() {
    let game = white_to_play("24", "7", "65");
    assert_eq!(legal_moves(&game), ["24/13", "24/18*/13"]);
    assert_spells(&game, "24/13", &["24/19/13"]);
    assert_spells(&game, "24/18*/13", &["24/18/13", "24/18 18/13"]);
    assert_spells(&white_to_play("24", "7 6x2", "65"), "24/18*/13", &["24/13"]);
    assert_refused(&white_to_play("24", "7 6", "65"), "24/13", "24/18*/13 or 24/19*/13");
}
