//! Plays a game out at random, for a host that evaluates positions that way.

use crate::random::Random;
use crate::{Game, Refusal, Result, Seat, Seats, Turn};

/// Plays random steps until the game ends or `max_steps` is reached. Returns the last turn and the
/// number of steps.
pub fn play_out<G: Game>(game: &mut G, seed: u64, max_steps: u32) -> Result<(Turn, u32)> {
    let (mut random, mut steps) = (Random::new(seed), 0);
    loop {
        let turn = game.turn();
        match turn {
            _ if steps == max_steps => return Ok((turn, steps)),
            Turn::Over(_) => return Ok((turn, steps)),
            Turn::Chance(outcomes) => match turn.shuffled() {
                Some(count) if G::INFO.shuffles => game.apply_shuffle(&random.order(count)),
                _ => game.apply_chance(random.below_u64(outcomes)),
            },
            Turn::Seats(Seats::NONE) => wait_for_nobody(game, &mut random)?,
            Turn::Seat(_) | Turn::Seats(_) => {
                move_at_random(game, turn.movers().0.trailing_zeros() as Seat, &mut random)?;
            }
        }
        steps += 1;
    }
}

/// Ends a phase that has a length. In any other, the lowest optional seat moves.
fn wait_for_nobody<G: Game>(game: &mut G, random: &mut Random) -> Result<()> {
    let stuck = || Refusal::fault("no seat is to move, and the phase does not expire");
    let phase = game.phase();
    if phase.milliseconds == 0 {
        return move_at_random(game, phase.optional.iter().next().ok_or_else(stuck)?, random);
    }
    *game = game.expire().ok_or_else(stuck)?;
    Ok(())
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
