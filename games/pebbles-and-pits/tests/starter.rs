//! Who starts, in a single game and in a match.

mod common;

use common::{after, at, position, setup, start};
use parlor_pebbles_and_pits::PebblesAndPits;
use parlor_sdk::testing::play;
use parlor_sdk::{Game, Match, MatchFormat, Refusal, Result, Seats, Turn, Viewer};

fn in_match(options: &'static str, format: MatchFormat, carry: &str) -> Result<PebblesAndPits> {
    let game_number = if carry.is_empty() { 1 } else { 2 };
    PebblesAndPits::start(&setup(options).with_match(Match::new(
        format,
        game_number,
        &[0, 0],
        carry,
    )))
}

fn next_game(options: &'static str, carry: &str) -> PebblesAndPits {
    in_match(options, MatchFormat::BestOf(5), carry).unwrap()
}

#[test]
fn a_lot_decides_who_starts() {
    let game = start("");
    assert_eq!((game.turn(), position(&game).as_str()), (Turn::Chance(2), "d4 - - 24 24 0"));
    for (seat, word) in ["white", "black"].into_iter().enumerate() {
        assert_eq!(game.write_chance(seat as u64, Viewer::Spectator), word);
        assert_eq!(after(game.clone(), &word.to_uppercase()).turn(), Turn::Seat(seat));
    }
    let why = "the lot for who starts falls on white or black";
    assert_eq!(play(&mut start(""), "a1"), Err(Refusal::invalid(why)));
}

#[test]
fn the_players_may_agree_on_a_starter_but_a_position_comes_first() {
    assert_eq!(start("first=black").turn(), Turn::Seat(1));
    assert_eq!(at("first=black", "d4 - - 24 24 0").unwrap().turn(), Turn::Seat(1));
    assert_eq!(at("first=black", "d4 - w 24 24 0").unwrap().turn(), Turn::Seat(0));
}

#[test]
fn the_loser_starts_the_next_game_even_after_resigning_before_the_lot() {
    for moves in ["", "white", "black a1"] {
        for winner in [0, 1] {
            let carry = after(next_game("", ""), moves).carry(Seats::only(winner));
            assert_eq!(next_game("first=white", &carry).turn(), Turn::Seat(1 - winner));
        }
    }
}

#[test]
fn whoever_moved_second_starts_after_a_draw() {
    for moves in ["black", "black a1", "black a1 g7"] {
        let second = next_game("", &after(next_game("", ""), moves).carry(Seats::NONE));
        assert_eq!(second.turn(), Turn::Seat(0));
        assert_eq!(next_game("", &second.carry(Seats::NONE)).turn(), Turn::Seat(1));
    }
}

#[test]
fn a_draw_before_the_lot_leaves_it_to_the_next_game() {
    let carry = next_game("", "").carry(Seats::NONE);
    assert_eq!(next_game("", &carry).turn(), Turn::Chance(2));
}

#[test]
fn a_match_has_three_five_or_seven_games() {
    for games in 0..10 {
        for format in [MatchFormat::BestOf(games), MatchFormat::Games(games)] {
            let why = format!("a match of Pebbles and Pits has 3, 5 or 7 games, not {games}");
            let refusal = (![3, 5, 7].contains(&games)).then(|| Refusal::invalid(why));
            assert_eq!(in_match("", format, "").err(), refusal);
        }
    }
    let why = in_match("", MatchFormat::Points(3), "").unwrap_err().to_string();
    assert!(why.ends_with("not to points"), "{why}");
}
