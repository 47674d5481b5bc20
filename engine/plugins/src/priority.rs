//! Runs bots' searches at a lower scheduling priority, so that they do not slow down moves.

use std::sync::LazyLock;

use parlor_core::rules::RulesError;
use rustix::process::{Pid, getpriority_process, setpriority_process};
use tokio::runtime::{Builder, Runtime};

/// Gives about a tenth of the usual CPU share. With less, a bot on a busy engine would lose on
/// time.
const NICENESS: i32 = 10;

/// Lowers a process's priority. `None` means the calling thread on Linux, and this process
/// elsewhere.
pub(crate) fn lower(process: Option<Pid>) {
    // A search at the usual priority is better than none.
    _ = getpriority_process(process)
        .and_then(|usual| setpriority_process(process, usual + NICENESS));
}

/// Runs a search on a low-priority thread. These threads are used for nothing else, because a
/// thread cannot raise its priority again.
pub(crate) async fn in_background<T: Send + 'static>(
    search: impl FnOnce() -> T + Send + 'static,
) -> Result<T, RulesError> {
    static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
        let mut builder = Builder::new_current_thread();
        if cfg!(target_os = "linux") {
            builder.on_thread_start(|| lower(None));
        }
        builder.thread_name("bot").build()
    });
    let unavailable = |why: &dyn ToString| RulesError::Unavailable(why.to_string());
    let search = RUNTIME.as_ref().map_err(|error| unavailable(error))?.spawn_blocking(search);
    search.await.map_err(|error| match error.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(error) => unavailable(&error),
    })
}
