//! Request ids, which make a repeated call take effect once.

use std::collections::HashMap;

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

/// The requests that a session has carried out since its last snapshot. The store has an index of
/// the earlier ones.
pub(crate) struct Receipts {
    indexed_until: u64,
    /// Each request's fingerprint and last version.
    recent: HashMap<ByteArray<16>, (ByteArray<16>, u64)>,
}

impl Receipts {
    pub(crate) fn after(indexed_until: u64) -> Self {
        Self { indexed_until, recent: HashMap::new() }
    }

    /// The version of the last snapshot that this engine knows of, or 0.
    pub(crate) fn indexed_until(&self) -> u64 {
        self.indexed_until
    }

    pub(crate) fn len(&self) -> usize {
        self.recent.len()
    }

    pub(crate) fn insert(&mut self, receipt: Option<Receipt>, version: u64) {
        self.recent.extend(receipt.map(|receipt| (receipt.id, (receipt.fingerprint, version))));
    }

    /// The version that the request was answered with, if it is among these.
    pub(crate) fn answered_at(&self, retry: Receipt) -> Result<Option<u64>> {
        let Some(&(fingerprint, version)) = self.recent.get(&retry.id) else { return Ok(None) };
        Receipt { fingerprint, ..retry }.check_repeated_by(retry).map(|()| Some(version))
    }

    /// The entries for the store's index.
    pub(crate) fn requests_until(&self, version: u64) -> Vec<(Hash, u64)> {
        let requests = self.recent.iter().map(|(id, &(_, version))| (id.into_array(), version));
        requests.filter(|&(_, answered_at)| answered_at <= version).collect()
    }

    /// Called once the store's index has those requests.
    pub(crate) fn forget_until(&mut self, version: u64) {
        self.recent.retain(|_, (_, answered_at)| *answered_at > version);
        self.recent.shrink_to_fit();
        self.indexed_until = version;
    }
}
