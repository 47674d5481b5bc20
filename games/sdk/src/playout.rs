//! Plays a game out at random, for a host that judges positions that way.

use crate::{Game, Result, Turn};

/// The turn that is reached, and how many steps that took.
pub fn play_out<G: Game>(mut game: G, seed: u64, max_steps: u32) -> Result<(Turn, u32)> {
    let (mut noise, mut steps) = (Noise(seed), 0);
    loop {
        let seat = match game.turn() {
            turn if steps == max_steps => return Ok((turn, steps)),
            turn @ Turn::Over(_) => return Ok((turn, steps)),
            Turn::Chance(outcomes) => {
                game.apply_chance(noise.below(outcomes));
                steps += 1;
                continue;
            }
            Turn::Seat(seat) => seat,
            Turn::Seats(seats) => seats.iter().next().expect("some seat is to move"),
        };
        game.apply(seat, game.random_move(seat, |count| noise.below(count as u64) as usize))?;
        steps += 1;
    }
}

/// SplitMix64, whose streams are unrelated even for seeds that are close.
struct Noise(u64);

impl Noise {
    #[inline]
    fn below(&mut self, count: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((u128::from(mixed ^ mixed >> 31) * u128::from(count)) >> 64) as u64
    }
}
