//! Plays a game out at random, for a host that evaluates positions that way.

use crate::random::Random;
use crate::{Game, Refusal, Result, Seat, Turn};

/// Plays random steps until the game ends or `max_steps` is reached. Returns the last turn and the
/// number of steps.
pub fn play_out<G: Game>(game: &mut G, seed: u64, max_steps: u32) -> Result<(Turn, u32)> {
    let (mut random, mut steps) = (Random::new(seed), 0);
    loop {
        let seat = match game.turn() {
            turn if steps == max_steps => return Ok((turn, steps)),
            turn @ Turn::Over(_) => return Ok((turn, steps)),
            turn @ Turn::Chance(outcomes) => {
                match turn.shuffled().filter(|_| G::INFO.shuffles) {
                    Some(count) => game.apply_shuffle(&random.order(count)),
                    None => game.apply_chance(random.below_u64(outcomes)),
                }
                None
            }
            Turn::Seat(seat) => Some(seat),
            Turn::Seats(seats) => match seats.iter().next() {
                None => wait_for_nobody(game)?,
                seat => seat,
            },
        };
        if let Some(seat) = seat {
            move_at_random(game, seat, &mut random)?;
        }
        steps += 1;
    }
}

/// Ends a phase that has a length. In any other, returns the seat that is to move.
fn wait_for_nobody<G: Game>(game: &mut G) -> Result<Option<Seat>> {
    let stuck = || Refusal::fault("no seat is to move, and the phase does not expire");
    let phase = game.phase();
    if phase.milliseconds == 0 {
        return phase.optional.iter().next().map(Some).ok_or_else(stuck);
    }
    *game = game.expire().ok_or_else(stuck)?;
    Ok(None)
}

#[inline]
fn move_at_random<G: Game>(game: &mut G, seat: Seat, random: &mut Random) -> Result<()> {
    let Some(text) = G::TEXT_MOVES else {
        return game.apply(seat, game.random_move(seat, |count| random.below(count)));
    };
    let mut moves = (text.propose)(game, seat, random.next_u64());
    if moves.is_empty() {
        moves = (text.moves)(game, seat).into_texts();
    }
    let none = || Refusal::fault("the game neither lists nor proposes a move");
    (text.play)(game, seat, random.pick(&moves).ok_or_else(none)?)
}
