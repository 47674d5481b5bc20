//! The file of API keys: a line of `ID TENANT HASH CREATED` for each.
//!
//! A key is `parlor_ID_SECRET`. Its secret is 256 random bits, so a fast hash guards it as well
//! as a slow one would.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use data_encoding::{BASE32_DNSSEC, HEXLOWER, HEXLOWER_PERMISSIVE};
use parlor_core::text_file;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

pub(crate) const MAX_BYTES: u64 = 16 * 1024 * 1024;
const KEY_PREFIX: &str = "parlor_";
const HASH_PREFIX: &str = "sha256:";
const ID_BYTES: usize = 4;
const MAX_TENANT_CHARS: usize = 63;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyRecord {
    /// The public part of the key.
    pub id: String,
    pub tenant: Arc<str>,
    hash: [u8; 32],
    pub created: SystemTime,
}

impl KeyRecord {
    pub(super) fn matches(&self, key: &str) -> bool {
        Sha256::digest(key).as_slice().ct_eq(&self.hash).into()
    }

    /// No message quotes the line, since someone may have pasted a key there.
    fn parse(line: &str) -> Result<Self> {
        ensure!(id_of(line).is_none(), "that is a key, and this file holds only their hashes");
        let [id, tenant, hash, created] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("expected ID TENANT HASH CREATED, as `parlor-engine keys create` writes them");
        };
        let hash = hash.to_lowercase();
        let hash = hash.strip_prefix(HASH_PREFIX).and_then(hex);
        Ok(Self {
            id: parse_id(id)?,
            tenant: parse_tenant(tenant)?,
            hash: hash.context("the hash must be sha256: and 64 hexadecimal digits")?,
            created: humantime::parse_rfc3339(&created.to_uppercase())
                .ok()
                .context("the time must be written like 2030-01-31T12:00:00Z")?,
        })
    }
}

impl fmt::Display for KeyRecord {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, tenant, hash, created } = self;
        let (hash, created) = (HEXLOWER.encode(hash), humantime::format_rfc3339_seconds(*created));
        write!(formatter, "{id} {tenant} {HASH_PREFIX}{hash} {created}")
    }
}

/// Keeps the text, so that an edit leaves the operator's comments alone.
pub struct KeyFile(Vec<(String, Option<KeyRecord>)>);

impl Default for KeyFile {
    fn default() -> Self {
        Self(vec![("# Parlor's API keys: id, tenant, hash and when it was made.".into(), None)])
    }
}

impl KeyFile {
    pub fn read(path: &Path) -> Result<Self> {
        let file = text_file::read(path, MAX_BYTES).and_then(|text| Self::parse(&text));
        file.with_context(|| format!("cannot read the API keys in {}", path.display()))
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut ids = HashSet::new();
        let mut parse = |line: &str| {
            let content = line.split('#').next().unwrap_or_default().trim();
            if content.is_empty() {
                return Ok(None);
            }
            let record = KeyRecord::parse(content)?;
            ensure!(ids.insert(record.id.clone()), "the id {} is there twice", record.id);
            Ok(Some(record))
        };
        let lines = text.lines().zip(1..).map(|(line, number): (_, u32)| {
            Ok((line.to_owned(), parse(line).with_context(|| format!("line {number}"))?))
        });
        lines.collect::<Result<_>>().map(Self)
    }

    pub(crate) fn is_key(text: &str) -> bool {
        id_of(text).is_some_and(|id| parse_id(id).is_ok()) && !text.contains(['.', '/'])
    }

    pub fn records(&self) -> impl Iterator<Item = &KeyRecord> {
        self.0.iter().filter_map(|(_, record)| record.as_ref())
    }

    /// Adds a new key, and returns it. Nothing can show it again.
    pub fn create(&mut self, tenant: &str) -> Result<(String, KeyRecord)> {
        let tenant = parse_tenant(tenant)?;
        let id = loop {
            let id = HEXLOWER.encode(&rand::random::<[u8; ID_BYTES]>());
            if self.records().all(|record| record.id != id) {
                break id;
            }
        };
        let key = format!("{KEY_PREFIX}{id}_{}", BASE32_DNSSEC.encode(&rand::random::<[u8; 32]>()));
        let hash = Sha256::digest(&key).into();
        let record = KeyRecord { id, tenant, hash, created: SystemTime::now() };
        self.0.push((record.to_string(), Some(record.clone())));
        Ok((key, record))
    }

    /// Takes an id, or the whole key.
    pub fn revoke(&mut self, typed: &str) -> Result<KeyRecord> {
        let id = parse_id(id_of(typed.trim()).unwrap_or(typed.trim()))?;
        let has_id = |record: &KeyRecord| record.id == id;
        let index = self.0.iter().position(|(_, record)| record.as_ref().is_some_and(has_id));
        let removed = index.and_then(|index| self.0.remove(index).1);
        removed
            .with_context(|| format!("no key has the id {id}; `keys list` shows those there are"))
    }
}

impl fmt::Display for KeyFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(line, _)| writeln!(formatter, "{line}"))
    }
}

pub(super) fn id_of(key: &str) -> Option<&str> {
    Some(key.strip_prefix(KEY_PREFIX)?.split_once('_')?.0)
}

fn hex<const N: usize>(digits: &str) -> Option<[u8; N]> {
    HEXLOWER_PERMISSIVE.decode(digits.as_bytes()).ok()?.try_into().ok()
}

fn parse_id(typed: &str) -> Result<String> {
    let id = hex::<ID_BYTES>(typed).context("a key's id is 8 hexadecimal digits")?;
    Ok(HEXLOWER.encode(&id))
}

/// Names are made lower case, so that a key for "Acme" does not lose sight of acme's sessions.
fn parse_tenant(typed: &str) -> Result<Arc<str>> {
    let name = typed.trim().to_ascii_lowercase();
    let allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    ensure!(
        (1..=MAX_TENANT_CHARS).contains(&name.len()) && name.chars().all(allowed),
        "a tenant's name is 1 to {MAX_TENANT_CHARS} of a-z, 0-9, '-', '_' and '.'"
    );
    Ok(name.into())
}
