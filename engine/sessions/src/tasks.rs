//! Runs work outside its caller's task.

use parlor_core::error::Result;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};

use crate::background::task_failed;
use crate::shutdown::shutting_down;

/// Runs `work` in a task of its own. A stream is not polled while its client does not read, and
/// must not be left holding a session's lock or a database connection meanwhile.
pub(crate) async fn spawn_detached<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(task_failed)?
}

/// Runs `work` on another thread, so that a large file does not delay other calls.
pub(crate) async fn run_blocking<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    static THREADS: Semaphore = Semaphore::const_new(4);
    let permit = THREADS.acquire().await;
    // The engine cannot exit while the thread works, so the work stops when its caller is dropped.
    let (_caller, caller_gone) = oneshot::channel::<()>();
    let done = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        Handle::current().block_on(async {
            tokio::select! {
                outcome = work => outcome,
                _ = caller_gone => Err(shutting_down()),
            }
        })
    });
    done.await.map_err(|_| shutting_down())?
}
