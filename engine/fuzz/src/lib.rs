//! What the targets share. They call a game directly, so that no SDK catches its panics.

use parlor_sdk::{Game, Refusal, Result, Setup, Turn, Viewer, testing};

/// A refusal is a fine answer to bad input, but a fault is a bug.
pub fn unless_refused<T>(result: Result<T>) -> Option<T> {
    match result {
        Err(Refusal::Fault(why)) => panic!("the game failed: {why}"),
        result => result.ok(),
    }
}

/// The first line is a position, or empty for the usual start. Each further line is a move, or
/// `#` and letters that each pick a legal one, which carries the fuzzer deep into a game.
pub fn play<G: Game>(input: &str) {
    let (position, moves) = input.split_once('\n').unwrap_or((input, ""));
    let Some(mut game) = unless_refused(start::<G>(position)) else { return };
    check_views(&game);
    for line in moves.lines() {
        match line.strip_prefix('#') {
            Some(picks) => picks.bytes().for_each(|pick| play_listed(&mut game, pick)),
            None => _ = unless_refused(testing::play(&mut game, line)),
        }
    }
    check_views(&game);
}

fn start<G: Game>(position: &str) -> Result<G> {
    let setup = Setup::of::<G>();
    G::start(&if position.is_empty() { setup } else { setup.with_position(position) })
}

fn play_listed<G: Game>(game: &mut G, pick: u8) {
    let text = match game.turn() {
        Turn::Chance(count) => game.write_chance(u64::from(pick) % count, Viewer::Referee),
        Turn::Seat(seat) => {
            let moves = game.legal_moves(seat);
            game.write_move(seat, moves[usize::from(pick) % moves.len()], Viewer::Referee)
        }
        _ => return,
    };
    testing::play(game, &text).expect("a listed move reads back");
}

fn check_views<G: Game>(game: &G) {
    game.json(Viewer::Referee);
    game.board(Viewer::Referee);
    let position = game.position(Viewer::Referee);
    let resumed = start::<G>(&position).expect("a written position reads back");
    assert_eq!(resumed.position(Viewer::Referee), position);
}
