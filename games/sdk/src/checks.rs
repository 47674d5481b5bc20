//! What the SDK checks before it calls a game, for the engine and for tests alike.

use parlor_abi::MAX_SHUFFLE;

use crate::{Game, Refusal, Result, Seat, Seats, Turn, Viewer};

/// The game's turn, once it has passed [`declared`].
pub fn turn<G: Game>(game: &G) -> Result<Turn> {
    let turn = game.turn();
    declared(game, &turn).map(|()| turn)
}

/// A fault if the game uses an ability that its `Info` does not declare. The engine would never call
/// such a method, and the author would be left to wonder why.
///
/// This runs at every turn. For a game that keeps the default methods, it compiles to almost nothing.
#[inline]
pub fn declared<G: Game>(game: &G, turn: &Turn) -> Result<()> {
    if !G::INFO.standings && !game.roles(Viewer::Referee).is_empty() {
        return Err(undeclared("`roles`", "standings"));
    }
    match turn {
        Turn::Over(outcome) if outcome.all_lost && !G::INFO.standings => {
            return Err(undeclared("`Outcome::all_lost`", "standings"));
        }
        Turn::Over(_) => {}
        Turn::Chance(_) => check_shuffle::<G>(turn)?,
        Turn::Seat(_) | Turn::Seats(_) if G::INFO.timing => {}
        Turn::Seat(_) | Turn::Seats(_) => check_no_timing(game, turn.movers())?,
    }
    Ok(())
}

#[inline]
fn check_shuffle<G: Game>(turn: &Turn) -> Result<()> {
    match turn.shuffled() {
        Some(_) if !G::INFO.shuffles => Err(undeclared("`Turn::shuffle`", "shuffles")),
        Some(1..=MAX_SHUFFLE) | None => Ok(()),
        Some(_) => Err(Refusal::fault(format!("a shuffle is of 1 to {MAX_SHUFFLE} things"))),
    }
}

#[inline]
fn check_no_timing<G: Game>(game: &G, movers: Seats) -> Result<()> {
    let lowest = movers.0.trailing_zeros() as Seat;
    let used = if !game.phase().is_default() {
        "`phase`"
    } else if movers == Seats::NONE {
        "a turn with no seat"
    } else if game.default_move(lowest).is_some() {
        "`default_move`"
    } else if game.time_out(lowest).is_some() {
        "`time_out`"
    } else {
        return Ok(());
    };
    Err(undeclared(used, "timing"))
}

#[cold]
fn undeclared(used: &str, ability: &str) -> Refusal {
    Refusal::fault(format!("the game uses {used}, so its `INFO` needs `.{ability}()`"))
}

/// The seat, if it is waited for or is optional.
#[inline]
pub fn mover<G: Game>(game: &G, seat: Seat) -> Result<Seat> {
    let turn = game.turn();
    if G::INFO.timing
        && matches!(turn, Turn::Seat(_) | Turn::Seats(_))
        && game.phase().optional.contains(seat)
    {
        return Ok(seat);
    }
    turn.expect_seat(seat)
}

/// The order, if it is one that the game's shuffle can bring.
pub fn order<G: Game>(game: &G, order: Vec<usize>) -> Result<Vec<usize>> {
    let count = turn(game)?.shuffled().ok_or_else(|| Refusal::illegal("no shuffle is due"))?;
    let mut sorted = order.clone();
    sorted.sort_unstable();
    if !sorted.into_iter().eq(0..count) {
        return Err(Refusal::illegal(format!("an order holds each number below {count} once")));
    }
    Ok(order)
}
