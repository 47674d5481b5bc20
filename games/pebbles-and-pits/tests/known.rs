//! Counts, move lists and games that a separate implementation of the rules produced.

mod common;

use common::{after, at, drawn, position, start, won_by};
use parlor_sdk::Game;
use parlor_sdk::testing::{legal_moves, perft};

fn records<const FIELDS: usize>(file: &str) -> Vec<[&str; FIELDS]> {
    let lines = file.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split('|').collect::<Vec<_>>().try_into().unwrap()).collect()
}

fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[test]
fn move_sequences_match_the_known_counts() {
    let counts = [1, 2, 3, 4].map(|depth| perft(&start("first=white"), depth));
    assert_eq!(counts, [18, 306, 6_288, 124_290]);
}

#[test]
fn positions_have_the_known_moves() {
    let records = records(include_str!("data/positions.txt"));
    assert_eq!(records.len(), 150);
    for [options, text, expected] in records {
        let game = at(options, text).unwrap();
        assert_eq!(position(&game), text);
        let moves = legal_moves(&game);
        let found = format!("{} {:08x} {}", moves.len(), fnv1a(&moves.join(" ")), perft(&game, 2));
        assert_eq!(found, expected, "{options} {text}: {moves:?}");
    }
}

#[test]
fn recorded_games_end_as_they_did() {
    let records = records(include_str!("data/games.txt"));
    assert_eq!(records.len(), 6);
    for [options, moves, last, result] in records {
        let game = after(after(start(options), "white"), moves);
        assert_eq!(position(&game), last);
        let ending = ["w", "b"].iter().position(|side| *side == result).map_or(drawn(), won_by);
        assert_eq!(game.turn(), ending, "{last}");
    }
}
