//! Computes the dice commitment and the draws. This deliberately shares no code with the engine, so
//! that each implementation checks the other.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

pub fn commitment(session_id: &str, seed: &[u8]) -> Vec<u8> {
    let fields = [&b"dice-commit/1"[..], session_id.as_bytes()];
    hash_with_lengths(fields).chain_update(seed).finalize().to_vec()
}

/// Computes draw `number`, which is below `range`. Returns `None` if the range is empty.
pub fn draw(
    session_id: &str,
    seed: &[u8],
    entropy: &[&[u8]],
    number: u64,
    range: u64,
) -> Option<u64> {
    let heading = [&b"dice-context/1"[..], session_id.as_bytes()];
    let context = hash_with_lengths(heading.into_iter().chain(entropy.iter().copied())).finalize();
    let keyed = Hmac::<Sha256>::new_from_slice(seed).ok()?;
    let keyed = keyed.chain_update(context).chain_update(number.to_be_bytes());
    let unbiased_limit = (1u128 << 64).checked_div(range.into())? * u128::from(range);
    (0..=u32::MAX).find_map(|attempt| {
        let code = keyed.clone().chain_update(attempt.to_be_bytes()).finalize().into_bytes();
        let value = u64::from_be_bytes(*code.first_chunk()?);
        (u128::from(value) < unbiased_limit).then_some(value % range)
    })
}

/// Computes the order of a shuffle of `count` things, whose first draw is `number`.
pub fn shuffle(
    session_id: &str,
    seed: &[u8],
    entropy: &[&[u8]],
    number: u64,
    count: u32,
) -> Option<Vec<u32>> {
    let mut order = Vec::from_iter(0..count);
    for (number, place) in (number..).zip((1..order.len()).rev()) {
        let other = draw(session_id, seed, entropy, number, place as u64 + 1)?;
        order.swap(place, other as usize);
    }
    Some(order)
}

fn hash_with_lengths<'a>(fields: impl IntoIterator<Item = &'a [u8]>) -> Sha256 {
    fields.into_iter().fold(Sha256::new(), |hash, field| {
        hash.chain_update((field.len() as u32).to_be_bytes()).chain_update(field)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_published_vector() {
        let seed = Vec::from_iter(0..32);
        let hex = data_encoding::HEXLOWER.encode(&commitment("m1", &seed));
        assert_eq!(hex, "a2a8ae292d4aaee6e79787ad7553f9ba7b50770dd464707f7135b985c48e1ee5");
        let die = |number| draw("m1", &seed, &[b"alice", b"bob"], number, 6).unwrap() + 1;
        assert_eq!(Vec::from_iter((0..10).map(die)), [5, 3, 2, 2, 3, 5, 1, 2, 1, 4]);
        assert_eq!(draw("m1", &seed, &[], 0, 0), None);
    }

    /// The orders were computed apart from this code, with Python's `hmac` and `hashlib`.
    #[test]
    fn a_shuffle_takes_its_draws_from_the_last_place_down() {
        let seed = Vec::from_iter(0..32);
        let order = |number, count| shuffle("m1", &seed, &[b"alice", b"bob"], number, count);
        assert_eq!(order(0, 10).unwrap(), [3, 0, 1, 4, 5, 9, 6, 7, 2, 8]);
        assert_eq!(order(9, 6).unwrap(), [4, 1, 2, 0, 5, 3]);
        assert_eq!(order(0, 1).unwrap(), [0]);
    }
}
