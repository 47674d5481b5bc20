//! Plays a game out at random, for a host that evaluates positions that way.

use crate::{Game, Result, Turn};

/// Plays random moves until the game ends or `max_steps` is reached. Returns the last turn and the
/// number of steps.
pub fn play_out<G: Game>(mut game: G, seed: u64, max_steps: u32) -> Result<(Turn, u32)> {
    let (mut random, mut steps) = (SplitMix64(seed), 0);
    loop {
        let seat = match game.turn() {
            turn if steps == max_steps => return Ok((turn, steps)),
            turn @ Turn::Over(_) => return Ok((turn, steps)),
            Turn::Chance(outcomes) => {
                game.apply_chance(random.below(outcomes));
                steps += 1;
                continue;
            }
            Turn::Seat(seat) => seat,
            Turn::Seats(seats) => seats.iter().next().expect("some seat is to move"),
        };
        game.apply(seat, game.random_move(seat, |count| random.below(count as u64) as usize))?;
        steps += 1;
    }
}

/// A random number generator whose streams are unrelated even for seeds that are close.
struct SplitMix64(u64);

impl SplitMix64 {
    #[inline]
    fn below(&mut self, count: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((u128::from(mixed ^ mixed >> 31) * u128::from(count)) >> 64) as u64
    }
}
