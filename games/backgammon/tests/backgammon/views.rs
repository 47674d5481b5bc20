use parlor_sdk::testing::play;
use parlor_sdk::{Game, Viewer};

use crate::{after, assert_refused, at, json, setup, white_to_play};

const MANUAL: &str = include_str!("../../../../docs/games/backgammon.md");

#[test]
fn the_manual_shows_the_real_board_and_json() {
    let game = at("4HPwATDgc/ABMA:MIEFAAAAAAAE").unwrap();
    for shown in [game.board(Viewer::Seat(0)), game.json(Viewer::Spectator).to_string()] {
        assert!(MANUAL.contains(&shown), "\n{shown}");
    }
}

#[test]
fn points_are_not_shown_from_one_side_and_read_from_the_other() {
    for (seat, roll, mark) in [(0, "3-1", "O"), (1, "1-3", "X")] {
        let mut game = after(&setup(), roll);
        assert_eq!(game.board(Viewer::Spectator), game.board(Viewer::Seat(seat)));
        assert_refused(&game, "17/20 19/20", "counted from your side, it is 8/5");
        play(&mut game, "8/5 6/5").unwrap();
        let beside_number = |viewer, number, [numbers, checkers]: [usize; 2]| {
            let board = game.board(Viewer::Seat(viewer));
            let lines: Vec<_> = board.lines().collect();
            lines[checkers][lines[numbers].find(number).unwrap() + 1..][..1].to_owned()
        };
        assert_eq!(beside_number(seat, " 5", [14, 12]), mark);
        assert_eq!(beside_number(1 - seat, "20", [0, 2]), mark);
        let (index, count) = [(4, 2), (19, -2)][seat];
        assert_eq!(json(&game)["points"][index], count);
    }
}

#[test]
fn the_bar_tall_stacks_and_an_owned_cube_are_drawn() {
    let mut game = white_to_play("25x2 6x11", "25 13 2x6", "00");
    play(&mut game, "double").unwrap();
    play(&mut game, "take").unwrap();
    play(&mut game, "42").unwrap();
    let drawn = " \
13 14 15 16 17 18      19 20 21 22 23 24
+------------------+---+------------------+  O White
| X  .  .  .  .  . | X | O  .  .  .  .  . |  116 pips, 2 off
|                  |   | O                |  2 on the bar
|                  |   | O                |
|                  |   | O                |
|                  |   |11                |
|     [4]  [2]     |BAR|                  |
|                  |   |             6    |
|                  |   |             X    |
|                  |   |             X    |  [2] cube, stake 2
|                  | O |             X    |  1 on the bar
| .  .  .  .  .  . | O | .  .  .  .  X  . |  50 pips, 7 off
+------------------+---+------------------+  X Black
 12 11 10  9  8  7       6  5  4  3  2  1    (numbered for Black)
White to play 4-2.
";
    assert_eq!(game.board(Viewer::Seat(1)), drawn);
}
