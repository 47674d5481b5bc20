//! Who gets in, and how much each may have under way. `docs/operators/security.md` gives the rules.

pub mod key_file;
mod lane;
mod pass;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::ensure;
use parking_lot::RwLock;

pub use lane::Permit;
pub use pass::Pass;

use crate::caller::Caller;
use crate::error::{Reason, Result};
use crate::limits::Limits;
use crate::settings::Settings;
use key_file::{KeyFile, Record};
use lane::Lane;
use pass::Rate;

pub struct Gate {
    limits: Limits,
    /// By id. `None` if the engine has no file of keys.
    keys: RwLock<Option<HashMap<String, (Record, Pass)>>>,
    anonymous: Option<Pass>,
    /// Two lanes, so that strangers cannot crowd out callers who have a key.
    with_key: Arc<Lane>,
    without_key: Arc<Lane>,
}

impl Gate {
    /// Refuses settings that would open the engine to a network by accident.
    pub fn new(settings: &Settings, keys: Option<KeyFile>) -> anyhow::Result<Self> {
        let Settings { listen, limits, edge, .. } = settings;
        let local = listen.ip().to_canonical().is_loopback();
        let anonymous = edge.allow_anonymous.unwrap_or(local && keys.is_none());
        let has_keys = keys.as_ref().is_some_and(|keys| keys.records().next().is_some());
        ensure!(
            anonymous || has_keys || (local && keys.is_some()),
            "there are no API keys for callers on {listen}. Make one with `parlor-engine keys \
             create TENANT --api-keys FILE` and set api_keys to that file, or let anyone in with \
             --allow-anonymous"
        );
        let without_key = Lane::new(limits);
        let gate = Self {
            limits: limits.clone(),
            keys: RwLock::default(),
            anonymous: anonymous
                .then(|| Pass::new(Caller::Anonymous, &without_key, Rate::new(limits))),
            with_key: Lane::new(limits),
            without_key,
        };
        if let Some(keys) = keys {
            gate.replace_keys(&keys);
        }
        Ok(gate)
    }

    /// The pass of one connection's calls that show no key.
    pub fn pass_without_key(&self) -> Pass {
        let keyless = || Pass::new(Caller::Keyless, &self.without_key, Rate::new(&self.limits));
        self.anonymous.clone().unwrap_or_else(keyless)
    }

    /// For a call that is never shed, unless its request is large.
    pub fn wave_through(&self) -> Permit {
        self.without_key.look_in()
    }

    /// The pass that an `authorization` header earns.
    pub fn pass(&self, header: &[u8]) -> Result<Pass> {
        let bad = |why: &str| Reason::BadApiKey.because(why);
        let key = bearer(header).ok_or_else(|| bad("authorization must be `Bearer KEY`"))?;
        let keys = self.keys.read();
        let keys = keys.as_ref().ok_or_else(|| bad("this engine has no API keys, so send none"))?;
        match key_file::id_of(key).and_then(|id| keys.get(id)) {
            Some((record, pass)) if record.matches(key) => Ok(pass.clone()),
            _ => Err(bad("the API key is unknown or revoked")),
        }
    }

    /// Keys that stay keep their streams, and tenants what is left of their rate.
    pub fn replace_keys(&self, file: &KeyFile) {
        let mut keys = self.keys.write();
        let mut old = keys.take().unwrap_or_default();
        let mut rates: HashMap<_, _> =
            old.values().map(|(record, pass)| (record.tenant.clone(), pass.rate())).collect();
        let new = keys.insert(HashMap::new());
        for record in file.records() {
            let pass = match old.remove(&record.id) {
                Some((earlier, pass)) if earlier == *record => pass,
                changed => {
                    changed.inspect(|(_, pass)| pass.revoke());
                    let tenant = &record.tenant;
                    let rate = rates.entry(tenant.clone()).or_insert(Rate::new(&self.limits));
                    Pass::new(Caller::Tenant(tenant.clone()), &self.with_key, rate.clone())
                }
            };
            new.insert(record.id.clone(), (record.clone(), pass));
        }
        old.values().for_each(|(_, pass)| pass.revoke());
    }
}

fn bearer(header: &[u8]) -> Option<&str> {
    let (scheme, key) = str::from_utf8(header).ok()?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(key.trim_start())
}
