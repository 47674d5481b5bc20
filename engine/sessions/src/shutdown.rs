//! The signal that the engine is stopping.

use std::sync::Arc;

use parlor_core::error::{Reason, Refusal};

use crate::generation::Generation;

/// Clones share one signal.
#[derive(Clone, Default)]
pub(crate) struct Shutdown(Arc<Generation>);

impl Shutdown {
    pub(crate) fn begin(&self) {
        self.0.raise();
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.0.get() > 0
    }

    pub(crate) async fn wait(&self) -> Refusal {
        self.0.wait_until_above(0).await;
        shutting_down()
    }
}

pub(crate) fn shutting_down() -> Refusal {
    Reason::ShuttingDown.because("the engine is stopping")
}
