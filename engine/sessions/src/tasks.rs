//! Runs work outside its caller's task.

use parlor_core::error::Result;

use crate::background::task_failed;

/// Runs `work` in a task of its own. A stream is not polled while its client does not read, and
/// must not be left holding a session's lock or a database connection meanwhile.
pub(crate) async fn spawn_detached<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(task_failed)?
}
