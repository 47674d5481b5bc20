//! Work that must go on while its stream is not polled.

use crate::error::Result;

/// Runs `work` in a task of its own. A stream is not polled while its client does not read, and
/// must not be left holding a lease or a connection meanwhile.
pub async fn apart<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(|_| super::shutting_down())?
}
