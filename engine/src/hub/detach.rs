//! Work that must not run in its caller's task.

use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};

use crate::error::Result;

/// Runs `work` in a task of its own. A stream is not polled while its client does not read, and
/// must not be left holding a lease or a connection meanwhile.
pub async fn apart<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(|_| super::shutting_down())?
}

/// Runs `work` on another thread, since a large file would keep this one from all other calls.
pub async fn aside<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    static THREADS: Semaphore = Semaphore::const_new(4);
    let place = THREADS.acquire().await;
    // The engine cannot exit while the thread works, so it stops once nobody waits for it.
    let (_waiting, abandoned) = oneshot::channel::<()>();
    let done = tokio::task::spawn_blocking(move || {
        let _place = place;
        Handle::current().block_on(async {
            tokio::select! {
                outcome = work => outcome,
                _ = abandoned => Err(super::shutting_down()),
            }
        })
    });
    done.await.map_err(|_| super::shutting_down())?
}
