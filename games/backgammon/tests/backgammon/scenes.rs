//! Turns that are built checker by checker.

use std::collections::{BTreeSet, HashSet};

use parlor_backgammon::Backgammon;
use parlor_sdk::testing::legal_moves;
use parlor_sdk::{Game, Scene, Shape, Turn, Viewer};

use crate::{Random, STARTING_SIDE, after, setup, white_to_play};

fn scene(game: &Backgammon, picks: &str) -> Scene {
    let Turn::Seat(seat) = game.turn() else { panic!("nobody is to move") };
    game.scene(Viewer::Seat(seat), &Vec::from_iter(picks.split_whitespace())).unwrap()
}

fn next(game: &Backgammon, picks: &str) -> String {
    Vec::from_iter(scene(game, picks).next()).join(" ")
}

fn picked_moves(game: &Backgammon) -> Vec<String> {
    let (mut moves, mut seen, mut open) = (BTreeSet::new(), HashSet::new(), vec![String::new()]);
    while let Some(picks) = open.pop() {
        let scene = scene(game, &picks);
        if seen.insert(scene.to_string()) {
            assert!(scene.next().count() > 0 || !scene.play.is_empty(), "a dead end at {picks}");
            open.extend(scene.next().map(|id| format!("{picks} {id}")));
            moves.insert(scene.play);
        }
    }
    moves.into_iter().filter(|text| !text.is_empty()).collect()
}

#[test]
fn picks_make_the_legal_moves_and_no_others() {
    let games =
        (1..=3).flat_map(|seed| Random::new(seed).game(&setup().with_option("cube", "false")));
    let mut compared = 0;
    for game in games.filter(|game| (1..150).contains(&legal_moves(game).len())) {
        assert_eq!(picked_moves(&game), legal_moves(&game), "{}", crate::id(&game));
        compared += 1;
    }
    assert!(compared > 150, "{compared}");
}

#[test]
fn checkers_move_in_any_order_and_wait_for_done() {
    let game = white_to_play(STARTING_SIDE, STARTING_SIDE, "31");
    for picks in ["8 5 6 5", "6 5 8 5"] {
        assert_eq!(scene(&game, picks).play, "8/5 6/5");
        assert_eq!(next(&game, picks), "done");
    }
    assert_eq!(next(&game, "8 5 6 5 done"), "");
    assert_eq!(next(&game, "8"), "4 5 7");
}

#[test]
fn a_step_that_would_strand_the_other_die_is_not_offered() {
    let game = white_to_play("24 8", "12x2 5x2 24x2", "64");
    assert_eq!(legal_moves(&game), ["24/14", "24/18 8/4"]);
    assert_eq!(next(&game, "8"), "4");
}

#[test]
fn a_checker_that_could_hit_on_the_way_goes_a_die_at_a_time() {
    assert_eq!(next(&white_to_play("13", "6x2", "31"), "13"), "9 10 12");
    assert_eq!(next(&white_to_play("13", "15 6x2", "31"), "13"), "10 12");
}

#[test]
fn entering_and_bearing_off_need_only_the_destination() {
    let entering = white_to_play("25 13", "6x2", "31");
    assert_eq!(next(&entering, ""), "21 22 24 bar");
    for picks in ["22 13 12", "bar 22 13 12"] {
        assert_eq!(scene(&entering, picks).play, "bar/22 13/12");
    }
    let bearing_off = white_to_play("5 3 1x2", "6x2", "61");
    for picks in ["off off", "5 off 1 off"] {
        assert_eq!(scene(&bearing_off, picks).play, "5/off 1/off");
    }
}

#[test]
fn a_forced_play_takes_one_pick_or_can_be_made_by_hand() {
    let game = white_to_play("5 4 2", "6x2", "65");
    assert_eq!(next(&game, ""), "5 off done");
    for picks in ["done", "off done", "5 off 4 off done"] {
        assert_eq!((&scene(&game, picks).play[..], &next(&game, picks)[..]), ("5/off 4/off", ""));
        let tray = scene(&game, picks).cells.into_iter().find(|cell| cell.id == "off").unwrap();
        assert_eq!(tray.pieces[0].count, 14);
    }
}

#[test]
fn no_answer_to_a_double_lies_where_roll_does() {
    let buttons = |moves| {
        let cells = scene(&after(&setup().with_option("beavers", "true"), moves), "").cells;
        Vec::from_iter(cells.into_iter().filter(|it| it.is_pickable).map(|it| it.place))
    };
    let (roll, answers) = (buttons("31;8/5 6/5")[0], buttons("31;8/5 6/5;double"));
    assert_eq!(answers.len(), 3);
    assert!(answers.iter().all(|[left, _, width, _]| left + width < roll[0]));
}

#[test]
fn the_cube_lies_at_its_owners_side() {
    let game = after(&setup(), "31;8/5 6/5;double;take");
    let top = |seat| {
        let scene = game.scene(Viewer::Seat(seat), &[]).unwrap();
        scene.cells.iter().find(|cell| cell.id == "cube").unwrap().place[1]
    };
    assert!(top(0) > 10.0 && top(1) < 5.0);
}

#[test]
fn no_cube_decision_is_the_default() {
    let defaults = |moves| {
        let cells = scene(&after(&setup(), moves), "").cells.into_iter();
        Vec::from_iter(cells.filter(|it| it.is_pickable && !it.is_never_default).map(|it| it.id))
    };
    assert_eq!(defaults("31;8/5 6/5"), ["roll"]);
    assert!(defaults("31;8/5 6/5;double").is_empty());
}

#[test]
fn a_spectator_is_shown_no_buttons() {
    let game = after(&setup(), "31;8/5 6/5;double");
    let buttons = |viewer| {
        let cells = game.scene(viewer, &[]).unwrap().cells;
        cells.iter().filter(|cell| cell.shape == Shape::Button).count()
    };
    assert_eq!([Viewer::Seat(0), Viewer::Spectator].map(buttons), [2, 0]);
}
