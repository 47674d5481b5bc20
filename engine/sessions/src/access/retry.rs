//! Request ids, which make a repeated call take effect once.

use std::collections::{HashMap, HashSet};

use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
use parlor_store::Hash;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;

/// It has no `Debug`, because tokens are derived from it.
pub struct RequestId(String);

impl RequestId {
    pub fn new(text: String) -> Option<Self> {
        (!text.is_empty()).then_some(Self(text))
    }

    pub(crate) fn secret(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// The same id in another scope is another request.
    pub(crate) fn receipt(&self, scope: &str, fingerprint: FieldHasher) -> Receipt {
        let id = FieldHasher::new("request/1").with(scope).with(&self.0).finish().into();
        Receipt { id, fingerprint: fingerprint.finish().into() }
    }
}

/// Stored with a request's events, so that a retry is recognised: hashes of its id and its content.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Receipt {
    #[serde(rename = "id")]
    pub id: ByteArray<16>,
    #[serde(rename = "content")]
    fingerprint: ByteArray<16>,
}

/// In place of a fingerprint from which an erased player's name or id could be guessed.
const ERASED: ByteArray<16> = ByteArray::new([0; 16]);

impl Receipt {
    /// Any request with the same id then counts as a retry.
    pub(crate) fn without_fingerprint(self) -> Self {
        Self { fingerprint: ERASED, ..self }
    }

    pub(crate) fn check_repeated_by(self, retry: Self) -> Result<()> {
        if self.fingerprint != retry.fingerprint && self.fingerprint != ERASED {
            let why = "this request_id was already used for a request with other content";
            return Err(Reason::RequestIdReused.because(why));
        }
        Ok(())
    }
}

/// Past this many, a session no longer remembers which requests may be in the store's index.
const MAX_PREFIXES: usize = 65_536;

/// The requests that a session has carried out since its last snapshot. The store has an index of
/// the earlier ones.
pub(crate) struct Receipts {
    indexed_until: u64,
    /// Each request's fingerprint and last version.
    recent: HashMap<ByteArray<16>, (ByteArray<16>, u64)>,
    /// `None` before the first snapshot, and if the session was loaded from one.
    indexed: Option<Box<Prefixes>>,
}

/// The first bytes of each request in the store's index. They spare a new request a look at the store.
#[derive(Default)]
struct Prefixes(HashSet<u32>);

fn prefix_of(id: &ByteArray<16>) -> u32 {
    u32::from_be_bytes([id[0], id[1], id[2], id[3]])
}

impl Receipts {
    pub(crate) fn after(indexed_until: u64) -> Self {
        Self { indexed_until, recent: HashMap::new(), indexed: None }
    }

    /// The version of the last snapshot that this engine knows of, or 0.
    pub(crate) fn indexed_until(&self) -> u64 {
        self.indexed_until
    }

    pub(crate) fn len(&self) -> usize {
        self.recent.len()
    }

    /// About how much memory these take.
    pub(crate) fn bytes(&self) -> usize {
        64 * self.recent.len() + 8 * self.indexed.as_ref().map_or(0, |known| known.0.len())
    }

    /// Whether only the store can tell if the request came before the last snapshot.
    pub(crate) fn may_be_indexed(&self, receipt: Receipt) -> bool {
        self.indexed_until > 0
            && self.indexed.as_ref().is_none_or(|known| known.0.contains(&prefix_of(&receipt.id)))
    }

    pub(crate) fn insert(&mut self, receipt: Option<Receipt>, version: u64) {
        self.recent.extend(receipt.map(|receipt| (receipt.id, (receipt.fingerprint, version))));
    }

    /// The version that the request was answered with, if it is among these.
    pub(crate) fn answered_at(&self, retry: Receipt) -> Result<Option<u64>> {
        let Some(&(fingerprint, version)) = self.recent.get(&retry.id) else { return Ok(None) };
        Receipt { fingerprint, ..retry }.check_repeated_by(retry).map(|()| Some(version))
    }

    /// The entries for the store's index, in its order.
    pub(crate) fn requests_until(&self, version: u64) -> Vec<(Hash, u64)> {
        let requests = self.recent.iter().map(|(id, &(_, version))| (id.into_array(), version));
        let mut requests = Vec::from_iter(requests.filter(|&(_, answered)| answered <= version));
        requests.sort_unstable();
        requests
    }

    /// Called once the store's index has those requests.
    pub(crate) fn forget_until(&mut self, version: u64) {
        if self.indexed_until == 0 {
            self.indexed = Some(Box::default());
        }
        for (id, _) in self.recent.extract_if(|_, (_, answered_at)| *answered_at <= version) {
            if let Some(known) = &mut self.indexed {
                known.0.insert(prefix_of(&id));
            }
        }
        self.indexed.take_if(|known| known.0.len() > MAX_PREFIXES);
        self.recent.shrink_to_fit();
        self.indexed_until = version;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn receipt(number: usize) -> Receipt {
        let id = (number as u128).rotate_right(32).to_be_bytes();
        Receipt { id: id.into(), fingerprint: [1; 16].into() }
    }

    #[test]
    fn the_store_is_asked_about_every_request_that_its_index_may_have() {
        let mut receipts = Receipts::after(0);
        receipts.insert(Some(receipt(0)), 1);
        receipts.insert(Some(receipt(1)), 2);
        receipts.forget_until(1);
        assert_eq!([0, 1, 2].map(|it| receipts.may_be_indexed(receipt(it))), [true, false, false]);
        assert_eq!(receipts.answered_at(receipt(1)), Ok(Some(2)));

        assert!(Receipts::after(1).may_be_indexed(receipt(2)));

        (2..=MAX_PREFIXES).for_each(|it| receipts.insert(Some(receipt(it)), 3));
        receipts.forget_until(3);
        assert!(receipts.may_be_indexed(receipt(MAX_PREFIXES + 1)));
        assert_eq!(receipts.bytes(), 0);
    }
}
