//! One session in memory.

use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::metrics::GaugeGuard;
use parlor_core::referee::Table;
use parlor_core::rules::Rules;
use parlor_store::SessionKey;

use crate::access::Receipts;
use crate::metrics::SESSIONS_IN_MEMORY;

pub(crate) struct LiveSession {
    pub key: SessionKey,
    pub table: Arc<Table>,
    /// The build that plays the session, or why there is none.
    pub rules: Result<Arc<dyn Rules>>,
    pub receipts: Receipts,
    _gauge: GaugeGuard,
}

impl LiveSession {
    pub(crate) fn new(
        key: SessionKey,
        table: Arc<Table>,
        rules: Result<Arc<dyn Rules>>,
        receipts: Receipts,
    ) -> Self {
        Self { key, table, rules, receipts, _gauge: GaugeGuard::new(&SESSIONS_IN_MEMORY) }
    }

    /// A session without rules is read again on each use, so that it resumes when they return.
    pub(crate) fn should_be_cached(&self) -> bool {
        self.rules.is_ok() && !self.table.session.status.has_ended()
    }

    /// The table, unless showing it needs rules that are missing.
    pub(crate) fn viewable(&self) -> Result<&Arc<Table>> {
        match &self.rules {
            Err(missing) if !self.table.session.status.has_ended() => Err(missing.clone()),
            _ => Ok(&self.table),
        }
    }
}
