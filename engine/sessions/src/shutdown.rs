//! The signal that the engine is stopping.

use parlor_core::error::{Reason, Refusal};
use tokio::sync::watch;

/// Clones share one signal.
#[derive(Clone, Default)]
pub(crate) struct Shutdown(watch::Sender<bool>);

impl Shutdown {
    pub(crate) fn begin(&self) {
        self.0.send_replace(true);
    }

    pub(crate) fn has_begun(&self) -> bool {
        *self.0.borrow()
    }

    pub(crate) async fn wait(&self) -> Refusal {
        _ = self.0.subscribe().wait_for(|&has_begun| has_begun).await;
        shutting_down()
    }
}

pub(crate) fn shutting_down() -> Refusal {
    Reason::ShuttingDown.because("the engine is stopping")
}
