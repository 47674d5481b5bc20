//! Tells the operator of damaged sessions.

use std::collections::HashSet;

use parking_lot::Mutex;
use parlor_core::error::{Reason, Refusal};

use crate::metrics::DAMAGED_READS;

/// The most sessions that are logged between two calls of [`DamageReports::forget`].
const MAX_REPORTED: usize = 1000;

/// Logs each damaged session once in a while, however often it is read.
#[derive(Default)]
pub(crate) struct DamageReports(Mutex<HashSet<String>>);

impl DamageReports {
    /// Does nothing unless the refusal is for damage.
    pub(crate) fn report(&self, id: &str, refusal: &Refusal) {
        if refusal.reason != Reason::DataLoss {
            return;
        }
        DAMAGED_READS.inc();
        let mut reported = self.0.lock();
        if reported.len() < MAX_REPORTED && reported.insert(id.into()) {
            tracing::error!(session = %id, "{refusal}; run `parlor-engine store check`");
        }
    }

    pub(super) fn forget(&self) {
        self.0.lock().clear();
    }
}
