//! Random playouts, both by a game's playout extension and step by step.

use std::fs;

use parlor_core::rules::{Options, Seats, Setup, State};
use parlor_engine::bundled;
use parlor_plugins::{CallError, Library, LibraryCache, Playout};

use crate::tool::TestGame;

type Play = fn(&Library, &State, usize, u64, u32) -> Result<Playout, CallError>;

const BOTH_WAYS: [Play; 2] = [Library::playout, Library::playout_by_steps];

fn begin(library: &[u8]) -> (Library, State) {
    let cache = LibraryCache::temporary().unwrap();
    let library = Library::open(&cache.put(library).unwrap().path, "").unwrap();
    let setup = Setup::checked(library.description(), 0, &Options::new(), String::new()).unwrap();
    let start = library.start(&setup).unwrap();
    (library, start)
}

/// Random players give X 737 wins in 1,260 games, O 363, and draw 160.
#[test]
fn every_move_is_as_likely_as_the_others() {
    let (noughts, start) = begin(bundled("noughts-and-crosses").unwrap());
    assert!(noughts.has_playout());
    for play in BOTH_WAYS {
        let mut counts = [0u32; 3];
        for noise in 0..12_600 {
            let score = play(&noughts, &start, 2, noise, 9).unwrap().score.unwrap();
            counts[score.ending.winners.0 as usize] += 1;
        }
        let near = counts.iter().zip([1600, 7370, 3630]).all(|(n, due)| n.abs_diff(due) < 200);
        assert!(near, "{counts:?}");
    }
}

#[test]
fn a_playout_stops_at_its_cap_and_repeats_with_its_noise() {
    let (backgammon, start) = begin(bundled("backgammon").unwrap());
    for play in BOTH_WAYS {
        let play = |noise, max_steps| play(&backgammon, &start, 2, noise, max_steps).unwrap();
        let whole = play(5, 10_000);
        assert!(whole.score.is_some());
        assert_eq!(play(5, whole.steps), whole);
        assert_eq!(play(5, whole.steps - 1), Playout { steps: whole.steps - 1, score: None });
        assert_eq!(play(5, 0), Playout { steps: 0, score: None });
        assert!((6..16).any(|noise| play(noise, 10_000) != whole));
    }
}

#[test]
fn a_game_without_the_extension_is_played_out_by_the_host() {
    let (race, start) = begin(&fs::read(&TestGame::race("").path).unwrap());
    assert!(!race.has_playout());
    let Playout { steps, score } = race.playout(&start, 2, 1, 100).unwrap();
    // The deal is a step, and the last move wins.
    let winner = steps as usize % 2;
    let score = score.unwrap();
    assert_eq!((score.ending.winners, score.points[winner]), (Seats::NONE.with(winner), 1));
}
