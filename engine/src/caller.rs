//! Who makes a call, as far as its API key tells. The server adds one to every request.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    /// It showed a key of this tenant, whose name is never empty.
    Tenant(Arc<str>),
    /// It showed no key, and anonymous use is on.
    Anonymous,
    /// It showed no key, so it may use only seat tokens, invites and public sessions.
    Keyless,
}
