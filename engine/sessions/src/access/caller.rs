//! Who makes a call, as far as its API key tells.

use std::sync::Arc;

use parlor_core::error::{Reason, Result};

/// The tenant of callers without an API key. They all share it, so it makes none of them an owner.
pub(crate) const ANONYMOUS_TENANT: &str = "";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    /// It sent a key of this tenant, whose name is never empty.
    Tenant(Arc<str>),
    /// It sent no key, and anonymous use is on.
    Anonymous,
    /// It sent no key, so it may use only seat tokens, invites and public sessions.
    Keyless,
}

impl Caller {
    /// The tenant to act as, in a call that needs a key because no token can authorise it.
    pub fn tenant(&self) -> Result<&str> {
        match self {
            Self::Tenant(tenant) => Ok(tenant),
            Self::Anonymous => Ok(ANONYMOUS_TENANT),
            Self::Keyless => Err(Reason::ApiKeyNeeded.because(
                "this call needs an API key, sent as the header authorization: Bearer KEY",
            )),
        }
    }
}
