//! Hashing helpers: SHA-256 over a list of fields, and HMAC.

use sha2::{Digest, Sha256};

/// Hashes a list of fields. Each is prefixed with its length, so that `["ab", "c"]` and `["a",
/// "bc"]` have different hashes.
#[derive(Clone)]
pub struct FieldHasher(Sha256);

impl FieldHasher {
    /// `purpose` is hashed first, so that hashes made for different uses never collide.
    pub fn new(purpose: &str) -> Self {
        Self(Sha256::new()).with(purpose)
    }

    /// Adds a four-byte length and the field.
    pub fn with(self, field: impl AsRef<[u8]>) -> Self {
        let field = field.as_ref();
        self.with_fixed((field.len() as u32).to_be_bytes()).with_fixed(field)
    }

    /// Adds a field whose length never varies.
    pub fn with_fixed(mut self, field: impl AsRef<[u8]>) -> Self {
        self.0.update(field);
        self
    }

    /// Adds a number, or an empty field for `None`.
    pub fn with_optional(self, number: Option<u64>) -> Self {
        match number {
            Some(number) => self.with(number.to_be_bytes()),
            None => self.with([]),
        }
    }

    /// Adds a count and then each pair.
    pub fn with_pairs<'a>(
        self,
        pairs: impl ExactSizeIterator<Item = (&'a String, &'a String)>,
    ) -> Self {
        let counted = self.with_fixed((pairs.len() as u32).to_be_bytes());
        pairs.fold(counted, |fields, (key, value)| fields.with(key).with(value))
    }

    /// The first `N` bytes of the hash.
    pub fn finish<const N: usize>(self) -> [u8; N] {
        prefix(self.0.finalize().into())
    }
}

/// HMAC-SHA-256 of the parts of `message`, joined together.
pub fn hmac(key: &[u8], message: &[&[u8]]) -> [u8; 32] {
    use hmac::{Hmac, KeyInit, Mac};
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    message.iter().for_each(|part| mac.update(part));
    mac.finalize().into_bytes().into()
}

/// The first `N` bytes of a hash.
pub fn prefix<const N: usize>(hash: [u8; 32]) -> [u8; N] {
    const { assert!(N <= 32) };
    std::array::from_fn(|index| hash[index])
}
