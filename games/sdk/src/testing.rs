//! Plays a game in its own tests, without the engine.
//!
//! The state is saved and loaded around each step, as between the engine's calls. A step that is
//! refused leaves the game as it was.

use crate::{Game, Outcome, Refusal, Result, Seat, Turn, Viewer, checks, playout, state};

/// Plays a move or a chance outcome from its text. Of several seats, the lowest moves. The text
/// of a shuffle is its numbers, apart by spaces.
pub fn play<G: Game>(game: &mut G, text: &str) -> Result<()> {
    let turn = checks::turn(game)?;
    match (&turn, first_mover(game)) {
        (_, Some(seat)) => play_as(game, seat, text),
        (Turn::Chance(_), _) if turn.shuffled().is_some() => {
            let order = text.split_whitespace().map(str::parse).collect::<Vec<_>>();
            let order = order.into_iter().collect::<std::result::Result<Vec<_>, _>>();
            shuffle(game, &order.map_err(|_| Refusal::invalid("an order is a list of numbers"))?)
        }
        (Turn::Chance(_), _) => step(game, |next| {
            next.apply_chance(turn.expect_outcome(next.parse_chance(text)?)?);
            Ok(())
        }),
        (Turn::Over(_), _) => Err(Refusal::illegal("the game is over")),
        _ => Err(Refusal::illegal("no seat may move")),
    }
}

/// Plays a move of one seat, which may be an optional one.
pub fn play_as<G: Game>(game: &mut G, seat: Seat, text: &str) -> Result<()> {
    step(game, |next| match (checks::mover(next, seat)?, G::TEXT_MOVES) {
        (seat, Some(methods)) => (methods.play)(next, seat, text),
        (seat, None) => next.apply(seat, next.parse_move(seat, text)?),
    })
}

/// Plays a shuffle. [`crate::random::Random::order`] makes an order from a seed.
pub fn shuffle<G: Game>(game: &mut G, order: &[usize]) -> Result<()> {
    step(game, |next| {
        next.apply_shuffle(&checks::order(next, order.to_vec())?);
        Ok(())
    })
}

/// Lets a seat's clock run out: plays its default move, or else asks `time_out`, and then
/// `forfeit`. Returns `false` if the game has none of them, so that the engine would end it.
pub fn time_out<G: Game>(game: &mut G, seat: Seat) -> Result<bool> {
    checks::turn(game)?.expect_seat(seat)?;
    if let Some(text) = game.default_move(seat) {
        return play_as(game, seat, &text).map(|()| true);
    }
    replace(game, game.time_out(seat).or_else(|| game.forfeit(seat)))
}

/// Lets the phase's time run out: plays the default moves of the seats that are waited for, and
/// then asks `expire` if it is still the same phase. Returns `false` if the phase has not ended,
/// so that the engine would let those seats run out of time.
pub fn end_phase<G: Game>(game: &mut G) -> Result<bool> {
    let waited_for = checks::turn(game)?.movers();
    let number = |game: &G| (!matches!(game.turn(), Turn::Over(_))).then(|| game.phase().number);
    let before = number(game);
    if before.is_none() || game.phase().milliseconds == 0 {
        return Err(Refusal::illegal("no phase with a length is running"));
    }
    for seat in waited_for.iter() {
        if game.turn().movers().contains(seat)
            && let Some(text) = game.default_move(seat)
        {
            play_as(game, seat, &text)?;
        }
        if number(game) != before {
            return Ok(true);
        }
    }
    replace(game, game.expire())
}

/// Plays at random to the end, as a bot's search does. Gives up after 100,000 steps.
pub fn play_out<G: Game>(game: &mut G, seed: u64) -> Result<Outcome> {
    step(game, |next| playout::play_out(next, seed, 100_000).map(drop))?;
    match game.turn() {
        Turn::Over(outcome) => Ok(outcome),
        _ => Err(Refusal::fault("the game did not end")),
    }
}

/// The moves of the lowest seat whose turn it is, as sorted text.
pub fn legal_moves<G: Game>(game: &G) -> Vec<String> {
    first_mover(game).map(|seat| legal_moves_of(game, seat)).unwrap_or_default()
}

/// The moves that the game lists for one seat, as sorted text. A seat that may not move has none.
pub fn legal_moves_of<G: Game>(game: &G, seat: Seat) -> Vec<String> {
    let write = |play| game.write_move(seat, play, Viewer::Seat(seat));
    let mut moves = match (checks::mover(game, seat), G::TEXT_MOVES) {
        (Err(_), _) => Vec::new(),
        (Ok(_), Some(methods)) => (methods.moves)(game, seat).into_texts(),
        (Ok(_), None) => game.legal_moves(seat).into_iter().map(write).collect(),
    };
    moves.sort();
    moves
}

/// Counts the sequences of exactly `depth` moves and chance outcomes.
///
/// # Panics
/// If the game refuses a move that it lists, or comes to a shuffle.
pub fn perft<G: Game>(game: &G, depth: u32) -> u64 {
    let Some(rest) = depth.checked_sub(1) else { return 1 };
    let after = |step: &dyn Fn(&mut G)| {
        let mut next = game.clone();
        step(&mut next);
        perft(&next, rest)
    };
    let listed = "a listed move is legal";
    let turn = game.turn();
    assert!(turn.shuffled().is_none(), "a shuffle has too many orders to count");
    match (turn, first_mover(game), G::TEXT_MOVES) {
        (_, Some(seat), Some(methods)) => ((methods.moves)(game, seat).into_texts().iter())
            .map(|text| after(&|next| (methods.play)(next, seat, text).expect(listed)))
            .sum(),
        (_, Some(seat), None) => (game.legal_moves(seat).into_iter())
            .map(|play| after(&|next| next.apply(seat, play).expect(listed)))
            .sum(),
        (Turn::Chance(count), ..) => {
            (0..count).map(|outcome| after(&|next| next.apply_chance(outcome))).sum()
        }
        _ => 0,
    }
}

/// The lowest seat that is waited for, or else the lowest optional one.
fn first_mover<G: Game>(game: &G) -> Option<Seat> {
    match game.turn() {
        Turn::Seat(seat) => Some(seat),
        Turn::Seats(seats) => seats.iter().next().or_else(|| game.phase().optional.iter().next()),
        Turn::Chance(_) | Turn::Over(_) => None,
    }
}

fn step<G: Game>(game: &mut G, change: impl FnOnce(&mut G) -> Result<()>) -> Result<()> {
    let mut next: G = state::load(&state::save(game))?;
    checks::turn(&next)?;
    change(&mut next)?;
    replace(game, Some(next)).map(drop)
}

/// Puts the next state in the game's place. Returns whether there is one.
fn replace<G: Game>(game: &mut G, next: Option<G>) -> Result<bool> {
    let Some(next) = next else { return Ok(false) };
    checks::turn(&next)?;
    *game = state::load(&state::save(&next))?;
    Ok(true)
}
