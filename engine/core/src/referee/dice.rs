//! Random draws that anyone can verify once the seed is revealed.
//!
//! `docs/backend/dice.md` specifies the algorithm.

use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf};

use crate::digest::{FieldHasher, hmac, prefix};

/// Random bytes that a seat mixes into the draws, so that the engine alone cannot choose them.
/// Empty if the seat has added none.
pub type Entropy = ByteBuf;

pub const MAX_ENTROPY_BYTES: usize = 64;

/// The seed of a session's draws. It is secret until the session ends, so it does not implement
/// `Debug`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Seed(ByteArray<32>);

impl Seed {
    pub fn new(bytes: [u8; 32]) -> Self {
        Self(bytes.into())
    }

    pub fn reveal(&self) -> &[u8] {
        self.0.as_slice()
    }

    /// A hash of the seed. It is published at the start, to prove later that the seed did not
    /// change.
    pub fn commitment(&self, session_id: &str) -> [u8; 32] {
        FieldHasher::new("dice-commit/1").with(session_id).with_fixed(self.reveal()).finish()
    }

    /// Returns a function that gives the session's draws in turn, from the one with the index
    /// `first`. Each is a uniform value below the function's argument.
    pub(super) fn draws<'a>(
        &self,
        session_id: &str,
        entropy_by_seat: impl Iterator<Item = &'a [u8]>,
        first: u64,
    ) -> impl FnMut(u64) -> u64 {
        let context = FieldHasher::new("dice-context/1").with(session_id);
        let context: [u8; 32] = entropy_by_seat.fold(context, FieldHasher::with).finish();
        let mut number = first;
        move |range| {
            number += 1;
            self.draw(&context, number - 1, range)
        }
    }

    fn draw(&self, context: &[u8; 32], number: u64, range: u64) -> u64 {
        let range = range.max(1);
        // Values past the last whole multiple of the range would favour low numbers.
        let highest_fair = u64::MAX - range.wrapping_neg() % range;
        let mut attempt = 0u32;
        loop {
            let message = [&context[..], &number.to_be_bytes(), &attempt.to_be_bytes()];
            let value = u64::from_be_bytes(prefix(hmac(self.reveal(), &message)));
            if value <= highest_fair {
                return value % range;
            }
            attempt += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(number: u64, range: u64) -> u64 {
        seed().draws("m1", [&b"alice"[..], b"bob"].into_iter(), number)(range)
    }

    fn seed() -> Seed {
        Seed::new(std::array::from_fn(|index| index as u8))
    }

    #[test]
    fn matches_the_manuals_example() {
        assert_eq!(
            data_encoding::HEXLOWER.encode(&seed().commitment("m1")),
            "a2a8ae292d4aaee6e79787ad7553f9ba7b50770dd464707f7135b985c48e1ee5"
        );
        let dice: Vec<_> = (0..10).map(|number| draw(number, 6) + 1).collect();
        assert_eq!(dice, [5, 3, 2, 2, 3, 5, 1, 2, 1, 4]);
    }

    #[test]
    fn rolls_are_uniform() {
        let mut counts = [0.0f64; 36];
        (0..18_000).for_each(|number| counts[draw(number, 36) as usize] += 1.0);
        let chi_squared: f64 = counts.iter().map(|count| (count - 500.0).powi(2) / 500.0).sum();
        // With 35 degrees of freedom, fair dice pass 66.6 once in a thousand times.
        assert!(chi_squared < 66.6, "{chi_squared}");
    }

    #[test]
    fn a_huge_range_does_not_favour_low_numbers() {
        // A bare remainder would put two thirds of these draws in the lower half.
        let range = u64::MAX / 3 * 2;
        let low = (0..2_000).filter(|&number| draw(number, range) < range / 2).count();
        assert!((900..1_100).contains(&low), "{low}");
    }
}
