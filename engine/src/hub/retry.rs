//! Request ids, which make a repeated call take effect once.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;

use crate::digest::Fields;
use crate::error::{Reason, Result};

/// May be a credential, and so has no `Debug`.
pub struct RequestId(String);

impl RequestId {
    pub fn new(text: String) -> Option<Self> {
        (!text.is_empty()).then_some(Self(text))
    }

    pub(super) fn secret(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// The same id in another scope is another request.
    pub(super) fn receipt(&self, scope: &str, content: Fields) -> Receipt {
        let id = Fields::new("request/1").with(scope).with(&self.0).finish().into();
        Receipt { id, content: content.finish().into() }
    }
}

/// What is stored of a request, with its events.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(rename = "id")]
    pub id: ByteArray<16>,
    #[serde(rename = "content")]
    content: ByteArray<16>,
}

/// The requests that a session has carried out, each with its content and last event.
#[derive(Default)]
pub struct Receipts(HashMap<ByteArray<16>, (ByteArray<16>, u64)>);

impl Receipts {
    pub fn keep(&mut self, receipt: Option<Receipt>, version: u64) {
        self.0.extend(receipt.map(|receipt| (receipt.id, (receipt.content, version))));
    }

    /// The version that the request was answered with, if it was.
    pub fn answered_at(&self, receipt: Option<Receipt>) -> Result<Option<u64>> {
        let Some(receipt) = receipt else { return Ok(None) };
        match self.0.get(&receipt.id) {
            Some(&(content, _)) if content != receipt.content => Err(Reason::RequestIdReused
                .because("this request_id was already used for a request with other content")),
            first => Ok(first.map(|&(_, version)| version)),
        }
    }
}
