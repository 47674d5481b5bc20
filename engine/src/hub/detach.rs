//! tonic drops a handler whose client goes away. A write must not stop halfway for that, or
//! memory and watchers would miss what the store has.

use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::runtime::Handle;

use crate::error::Result;

/// Runs `work` in the caller's task, which saves a hop, and spawns the rest if dropped early.
pub fn finish_anyway<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> impl Future<Output = T> {
    FinishAnyway(Some(Box::pin(work)))
}

struct FinishAnyway<T: Send + 'static>(Option<Pin<Box<dyn Future<Output = T> + Send>>>);

impl<T: Send> Future for FinishAnyway<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        let Some(mut work) = self.0.take() else { return Poll::Pending };
        let progress = work.as_mut().poll(context);
        if progress.is_pending() {
            self.0 = Some(work);
        }
        progress
    }
}

impl<T: Send> Drop for FinishAnyway<T> {
    fn drop(&mut self) {
        if let (Some(work), Ok(runtime)) = (self.0.take(), Handle::try_current()) {
            runtime.spawn(work);
        }
    }
}

/// Runs `work` in a task of its own. A stream is not polled while its client does not read, and
/// must not be left holding a lease or a connection meanwhile.
pub async fn apart<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(|_| super::shutting_down())?
}
