//! The cube, gammons, forfeits and matches.

use parlor_backgammon::Backgammon;
use parlor_sdk::testing::legal_moves;
use parlor_sdk::{Game, Match, MatchFormat, Seats, Setup, Turn};
use serde_json::json;

use crate::{START, after, assert_refused, assert_says, id, setup, won, xgid};

/// White may double, and then bears off with any roll.
fn last_roll(black: &str) -> Setup {
    setup().with_position(&xgid("1", black, "00"))
}

fn from_start() -> Setup {
    setup().with_position(START)
}

fn match_to_seven(scores: [i32; 2], carry: &str) -> Setup {
    setup().with_match(Match::new(MatchFormat::Points(7), 3, &scores, carry))
}

#[test]
fn a_gammon_is_not_paid_as_a_single_game() {
    for (black, points, reason) in [
        ("19 6x13", 1, "single game"),
        ("18 6x14", 2, "gammon"),
        ("19 6x14", 3, "backgammon"),
        ("25 6x14", 3, "backgammon"),
    ] {
        let setup = last_roll(black);
        assert_eq!(after(&setup, "roll;21;1/off").turn(), won(0, points, reason));
        assert_eq!(after(&setup, "double;take;21;1/off").turn(), won(0, 2 * points, reason));
        assert_eq!(after(&setup, "double;drop").turn(), won(0, 1, "double dropped"));
    }
}

#[test]
fn options_can_keep_a_gammon_from_counting() {
    let no_gammons = last_roll("6x15").with_option("gammons", false);
    assert_eq!(after(&no_gammons, "double;take;21;1/off").turn(), won(0, 2, "single game"));
    let jacoby = last_roll("6x15").with_option("jacoby", true);
    assert_eq!(after(&jacoby, "roll;21;1/off").turn(), won(0, 1, "single game"));
    assert_eq!(after(&jacoby, "double;take;21;1/off").turn(), won(0, 4, "gammon"));
}

#[test]
fn only_the_taker_may_double_next() {
    let game = after(&from_start(), "");
    assert_eq!(legal_moves(&game), ["double", "roll"]);
    assert_eq!(crate::json(&game)["cube"], json!({"value": 1, "face": 64, "owner": null}));
    assert_refused(&game, "8/5 6/5", "roll or double");

    let game = after(&from_start(), "double");
    assert_eq!((game.turn(), legal_moves(&game).join(" ")), (Turn::Seat(1), "drop take".into()));
    assert_refused(&game, "beaver", "without beavers");
    assert_refused(&game, "roll", "take or drop");

    let taken = "double;take;31;8/5 6/5";
    let game = after(&from_start(), &format!("{taken};roll;31;8/5 6/5"));
    assert_eq!(game.turn(), Turn::Chance(36));
    assert_eq!(crate::json(&game)["cube"], json!({"value": 2, "face": 2, "owner": 1}));
    let game = after(&from_start(), &format!("{taken};double;pass"));
    assert_eq!(game.turn(), won(1, 2, "double dropped"));
}

#[test]
fn a_beaver_doubles_again_and_keeps_the_cube() {
    let setup = from_start().with_option("beavers", true);
    assert_eq!(legal_moves(&after(&setup, "double")), ["beaver", "drop", "take"]);
    let game = after(&setup, "double;beaver;31");
    assert_eq!(game.turn(), Turn::Seat(0));
    assert_eq!(crate::json(&game)["cube"], json!({"value": 4, "face": 4, "owner": 1}));
    let game = after(&setup.with_option("cube_limit", 2), "double");
    assert_eq!(legal_moves(&game), ["drop", "take"]);
    assert_refused(&game, "beaver", "past its limit");
}

#[test]
fn the_dice_are_thrown_without_asking_when_nobody_can_double() {
    for (setup, moves, cause) in [
        (from_start().with_option("cube", false), "31", "without the cube"),
        (from_start().with_option("cube_limit", 2), "double;take;31;8/5 6/5;31", "its limit"),
        (from_start(), "double;take;31", "your opponent owns the cube"),
        (match_to_seven([6, 2], ""), "31;8/5 6/5;31", "Crawford game"),
        (match_to_seven([2, 6], "post-crawford"), "31;8/5 6/5;31", "the cube is dead"),
        (match_to_seven([5, 5], ""), "31;8/5 6/5;double;take;31;8/5 6/5;31", "the cube is dead"),
    ] {
        assert_refused(&after(&setup, moves), "double", cause);
    }
}

#[test]
fn the_crawford_game_is_played_once() {
    let mut carry = String::new();
    for (scores, crawford) in [([4, 2], false), ([6, 2], true), ([6, 3], false), ([6, 5], false)] {
        let game = after(&match_to_seven(scores, &carry), "31;8/5 6/5");
        let expected = json!({"length": 7, "score": scores, "crawford": crawford});
        assert_eq!(crate::json(&game)["match"], expected);
        assert_eq!(game.turn(), if crawford { Turn::Chance(36) } else { Turn::Seat(1) });
        carry = game.carry(Seats::only(1));
    }
    let without = match_to_seven([6, 2], "").with_option("crawford", false);
    assert_eq!(after(&without, "31;8/5 6/5").turn(), Turn::Seat(1));
}

#[test]
fn a_position_must_agree_with_the_match() {
    let position = "4HPwATDgc/ABMA:MIHuAAAAAAAE";
    assert_eq!(id(&after(&match_to_seven([0, 0], ""), "53")), position);
    assert_eq!(id(&after(&match_to_seven([0, 0], "").with_position(position), "")), position);
    assert_says(
        Backgammon::start(&match_to_seven([1, 0], "").with_position(position)),
        "from a match to 7 at 0-0, but this is a match to 7 at 1-0",
    );
    let bare = after(&match_to_seven([1, 0], "").with_position(START), "");
    assert_eq!(crate::json(&bare)["match"]["score"], json!([1, 0]));
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let series = |format| setup().with_match(Match::new(format, 1, &[0, 0], ""));
    let best_of = series(MatchFormat::BestOf(3)).with_option("cube", false);
    for (setup, cause) in [
        (setup().with_option("cube_limit", 48), "a power of two"),
        (match_to_seven([0, 0], "").with_option("jacoby", true), "jacoby is for money play"),
        (match_to_seven([0, 0], "").with_option("beavers", true), "beavers is for money play"),
        (series(MatchFormat::Points(40_000)), "between 1 and 32767"),
        (best_of.clone(), "cube=false and gammons=false"),
    ] {
        assert_says(Backgammon::start(&setup), cause);
    }
    assert_eq!(after(&best_of.with_option("gammons", false), "").turn(), Turn::Chance(30));
    let session = series(MatchFormat::Games(5)).with_option("beavers", true);
    assert_eq!(legal_moves(&after(&session, "31;8/5 6/5;double")), ["beaver", "drop", "take"]);
}

#[test]
fn a_forfeit_never_dodges_a_gammon() {
    for (setup, moves, expected) in [
        (setup(), "", won(0, 2, "gammon forfeited")),
        (from_start(), "double;take", won(0, 4, "gammon forfeited")),
        (from_start(), "double", won(0, 1, "game forfeited")),
        (from_start().with_option("gammons", false), "", won(0, 1, "game forfeited")),
        (from_start().with_option("jacoby", true), "", won(0, 1, "game forfeited")),
        (last_roll("6x14"), "", won(0, 1, "game forfeited")),
        (last_roll("6x15"), "", won(0, 2, "gammon forfeited")),
        (last_roll("20 6x14"), "", won(0, 3, "backgammon forfeited")),
    ] {
        assert_eq!(after(&setup, moves).forfeit(1).unwrap().turn(), expected);
    }
    let doubler_gives_up = after(&from_start(), "double").forfeit(0).unwrap();
    assert_eq!(doubler_gives_up.turn(), won(1, 2, "gammon forfeited"));
    assert_eq!(doubler_gives_up.forfeit(1).as_ref(), Some(&doubler_gives_up));
}

#[test]
fn a_seat_may_concede_what_it_could_still_lose() {
    let contact = setup().with_position(&xgid("24 1", "7 6x14", "00"));
    for (setup, moves, expected) in [
        (from_start(), "", "single 1, gammon 2, backgammon 3"),
        (from_start(), "double;take", "single 2, gammon 4, backgammon 6"),
        (from_start(), "double", "single 1"),
        (from_start(), "double;drop", ""),
        (from_start().with_option("gammons", false), "", "single 1"),
        (from_start().with_option("jacoby", true), "", "single 1"),
        (
            from_start().with_option("jacoby", true),
            "double;take",
            "single 2, gammon 4, backgammon 6",
        ),
        (last_roll("6x14"), "", "single 1"),
        (last_roll("18 6x14"), "", "single 1, gammon 2"),
        (contact, "", "single 1, gammon 2, backgammon 3"),
    ] {
        let values = after(&setup, moves).concessions(1);
        let values: Vec<_> = values.iter().map(|it| format!("{} {}", it.name, it.points)).collect();
        assert_eq!(values.join(", "), expected);
    }
}
