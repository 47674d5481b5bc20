#![allow(dead_code, reason = "each test file uses only some of these")]

use parlor_pebbles_and_pits::PebblesAndPits;
use parlor_sdk::{Game, Outcome, Result, Seat, Setup, Turn, Viewer, testing};

/// Options are written like `radius=5 entry=after`.
pub fn setup(options: &'static str) -> Setup {
    let pairs = options.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.fold(Setup::of::<PebblesAndPits>(), |setup, (name, value)| setup.with_option(name, value))
}

pub fn start(options: &'static str) -> PebblesAndPits {
    PebblesAndPits::start(&setup(options)).unwrap()
}

pub fn at(options: &'static str, position: &str) -> Result<PebblesAndPits> {
    PebblesAndPits::start(&setup(options).with_position(position))
}

pub fn after(mut game: PebblesAndPits, moves: &str) -> PebblesAndPits {
    for text in moves.split_whitespace() {
        testing::play(&mut game, text).unwrap_or_else(|why| panic!("{text}: {why}"));
    }
    game
}

pub fn position(game: &PebblesAndPits) -> String {
    game.position(Viewer::Referee)
}

pub fn won_by(seat: Seat) -> Turn {
    Turn::Over(Outcome::win(seat, "the goal pebble was removed"))
}

pub fn drawn() -> Turn {
    Turn::Over(Outcome::no_winner("the quiet limit was reached"))
}
