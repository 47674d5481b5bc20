//! Decodes a row of format 1's table `intake`, and finds out what a damaged one held.

use std::collections::BTreeMap;

use parlor_core::referee::Status;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

/// A row is a sequence of these in MessagePack. Structs are stored without the names of their
/// fields, so the order of the fields below must not change.
#[derive(Deserialize)]
pub(super) enum Write {
    #[serde(rename = "Create")]
    Create(i64, Create),
    #[serde(rename = "Append")]
    Append(Append),
}

#[derive(Deserialize)]
pub(super) struct Create {
    pub id: String,
    pub tenant: String,
    pub request: Option<ByteBuf>,
    pub game: String,
    pub rules_version: u32,
    pub public: bool,
    /// Each is a hash and a set of seats.
    pub tags: Vec<(ByteBuf, i64)>,
    pub listing: Listing,
    pub head: Head,
    pub due: Option<i64>,
    pub commit: ByteBuf,
}

#[derive(Deserialize)]
pub(super) struct Append {
    pub key: i64,
    pub expected_version: i64,
    pub head: Head,
    pub listing: Option<Listing>,
    pub due: Option<i64>,
    pub commit: ByteBuf,
}

#[derive(Deserialize)]
pub(super) struct Head {
    pub version: i64,
    pub to_move: i64,
    pub time: i64,
}

#[derive(Deserialize)]
pub(super) struct Listing {
    pub status: Status,
    pub summary: ByteBuf,
}

impl Write {
    pub(super) fn key(&self) -> i64 {
        match self {
            Self::Create(key, _) | Self::Append(Append { key, .. }) => *key,
        }
    }
}

/// The row's writes, or else the keys of the sessions that it held. `keys` is the column `sessions`,
/// which lists the key of each write, so either column makes up for damage to the other.
pub(super) fn decode(keys: &str, mut rest: &[u8]) -> Result<Vec<Write>, Vec<i64>> {
    let (mut writes, mut is_whole) = (Vec::<Write>::new(), !rest.is_empty());
    while is_whole && !rest.is_empty() {
        is_whole = next(&mut rest).map(|write| writes.push(write)).is_some();
    }
    let decoded: Vec<i64> = writes.iter().map(Write::key).collect();
    let listed: Option<Vec<i64>> =
        keys.trim_matches(',').split(',').map(|key| key.parse().ok()).collect();
    match (is_whole, listed) {
        (true, None) => Ok(writes),
        (true, Some(listed)) if listed == decoded => Ok(writes),
        (true, Some(listed)) => Err([listed, decoded].concat()),
        (false, listed) => Err(listed.unwrap_or(decoded)),
    }
}

/// What is left of a session's creation.
#[derive(Default)]
pub(super) struct Remains {
    pub tenant: String,
    pub request: Option<ByteBuf>,
    pub game: String,
    pub rules_version: u32,
}

/// The sessions whose ids can still be found in a damaged row. An id begins each creation, and is
/// also in its summary and its first commit.
pub(super) fn sessions_named(row: &[u8]) -> BTreeMap<String, Remains> {
    const CREATION: &[u8] = b"\x9B\xB4";
    const FIELD: &[u8] = b"\xA2id\xB4";
    let mut found = BTreeMap::<String, Remains>::new();
    for from in (0..row.len()).map(|start| &row[start..]) {
        let after = from.strip_prefix(CREATION).or(from.strip_prefix(FIELD));
        let Some((id, mut rest)) = after.and_then(|it| it.split_at_checked(20)) else { continue };
        if !id.iter().all(u8::is_ascii_alphanumeric) {
            continue;
        }
        let remains = found.entry(String::from_utf8_lossy(id).into()).or_default();
        if from.starts_with(CREATION) {
            *remains = Remains {
                tenant: next(&mut rest).unwrap_or_default(),
                request: next(&mut rest).unwrap_or_default(),
                game: next(&mut rest).unwrap_or_default(),
                rules_version: next(&mut rest).unwrap_or_default(),
            };
        }
    }
    found
}

/// The decoder's own message is dropped, because it may quote a stored secret.
fn next<T: DeserializeOwned>(rest: &mut &[u8]) -> Option<T> {
    rmp_serde::from_read(rest).ok()
}
