//! API keys, and the limits on each caller's load. `docs/operators/security.md` gives the rules.

mod caller;
mod in_flight;
pub mod key_file;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::ensure;
use caller::CallRate;
pub use caller::LimitedCaller;
use in_flight::InFlight;
pub use in_flight::Permit;
use key_file::{KeyFile, KeyRecord};
use parking_lot::RwLock;
use parlor_core::error::{Reason, Result};
use parlor_sessions::Caller;

use crate::limits::Limits;

pub struct Admission {
    limits: Limits,
    /// By id. `None` if the engine has no file of keys.
    keys: RwLock<Option<HashMap<String, (KeyRecord, LimitedCaller)>>>,
    anonymous: Option<LimitedCaller>,
    /// These are counted separately, so that callers without a key cannot crowd out those who have one.
    with_key: Arc<InFlight>,
    without_key: Arc<InFlight>,
}

impl Admission {
    /// Refuses settings that would open the engine to a network by accident.
    pub fn new(
        listen: SocketAddr,
        allow_anonymous: Option<bool>,
        limits: &Limits,
        keys: Option<KeyFile>,
    ) -> anyhow::Result<Self> {
        let local = listen.ip().to_canonical().is_loopback();
        let anonymous = allow_anonymous.unwrap_or(local && keys.is_none());
        let has_keys = keys.as_ref().is_some_and(|keys| keys.records().next().is_some());
        ensure!(
            anonymous || has_keys || (local && keys.is_some()),
            "there are no API keys for callers on {listen}. Make one with `parlor-engine keys \
             create TENANT --api-keys FILE` and set api_keys to that file, or let anyone in with \
             --allow-anonymous"
        );
        let without_key = InFlight::new(limits);
        let admission = Self {
            limits: limits.clone(),
            keys: RwLock::default(),
            anonymous: anonymous.then(|| {
                LimitedCaller::new(Caller::Anonymous, &without_key, CallRate::new(limits))
            }),
            with_key: InFlight::new(limits),
            without_key,
        };
        if let Some(keys) = keys {
            admission.replace_keys(&keys);
        }
        Ok(admission)
    }

    /// The caller for one connection's requests that have no key.
    pub fn caller_without_key(&self) -> LimitedCaller {
        let keyless =
            || LimitedCaller::new(Caller::Keyless, &self.without_key, CallRate::new(&self.limits));
        self.anonymous.clone().unwrap_or_else(keyless)
    }

    /// A request to an open route is shed only if it is large.
    pub fn admit_open_route(&self) -> Permit {
        self.without_key.acquire_for_bytes()
    }

    /// Checks the key in an `authorization` header.
    pub fn authenticate(&self, header: &[u8]) -> Result<LimitedCaller> {
        let bad = |why: &str| Reason::BadApiKey.because(why);
        let key = bearer(header).ok_or_else(|| bad("authorization must be `Bearer KEY`"))?;
        let keys = self.keys.read();
        let keys = keys.as_ref().ok_or_else(|| bad("this engine has no API keys, so send none"))?;
        match key_file::id_of(key).and_then(|id| keys.get(id)) {
            Some((record, caller)) if record.matches(key) => Ok(caller.clone()),
            _ => Err(bad("the API key is unknown or revoked")),
        }
    }

    /// An unchanged key keeps its open streams, and a tenant keeps what is left of its call rate.
    pub fn replace_keys(&self, file: &KeyFile) {
        let mut keys = self.keys.write();
        let mut old = keys.take().unwrap_or_default();
        let mut rates: HashMap<_, _> =
            old.values().map(|(record, caller)| (record.tenant.clone(), caller.rate())).collect();
        let new = keys.insert(HashMap::new());
        for record in file.records() {
            let caller = match old.remove(&record.id) {
                Some((earlier, caller)) if earlier == *record => caller,
                changed => {
                    changed.inspect(|(_, caller)| caller.revoke());
                    let tenant = &record.tenant;
                    let rate = rates.entry(tenant.clone()).or_insert(CallRate::new(&self.limits));
                    LimitedCaller::new(Caller::Tenant(tenant.clone()), &self.with_key, rate.clone())
                }
            };
            new.insert(record.id.clone(), (record.clone(), caller));
        }
        old.values().for_each(|(_, caller)| caller.revoke());
    }
}

fn bearer(header: &[u8]) -> Option<&str> {
    let (scheme, key) = str::from_utf8(header).ok()?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(key.trim_start())
}
