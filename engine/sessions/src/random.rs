//! The source of session ids, tokens and dice seeds.

use std::sync::Arc;

use parking_lot::Mutex;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

/// Clones share one sequence.
#[derive(Clone)]
pub(crate) enum Random {
    /// A generator that the operating system seeds.
    Secure,
    /// For a simulation, which must repeat exactly.
    Seeded(Arc<Mutex<StdRng>>),
}

impl Random {
    pub(crate) fn seeded(seed: u64) -> Self {
        Self::Seeded(Arc::new(Mutex::new(StdRng::seed_from_u64(seed))))
    }

    pub(crate) fn bytes<const N: usize>(&self) -> [u8; N] {
        match self {
            Self::Secure => rand::random(),
            Self::Seeded(generator) => generator.lock().random(),
        }
    }
}
