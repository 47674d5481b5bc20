//! Request ids, which make a repeated call take effect once.

use std::collections::HashMap;

use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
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

/// The requests that a session has carried out, each with its fingerprint and last version.
#[derive(Default)]
pub(crate) struct Receipts(HashMap<ByteArray<16>, (ByteArray<16>, u64)>);

impl Receipts {
    pub(crate) fn insert(&mut self, receipt: Option<Receipt>, version: u64) {
        self.0.extend(receipt.map(|receipt| (receipt.id, (receipt.fingerprint, version))));
    }

    /// The version that the request was answered with, if it was.
    pub(crate) fn answered_at(&self, receipt: Option<Receipt>) -> Result<Option<u64>> {
        let Some(receipt) = receipt else { return Ok(None) };
        match self.0.get(&receipt.id) {
            Some(&(fingerprint, _)) if fingerprint != receipt.fingerprint => {
                Err(Reason::RequestIdReused
                    .because("this request_id was already used for a request with other content"))
            }
            first => Ok(first.map(|&(_, version)| version)),
        }
    }
}
