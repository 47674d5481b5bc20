//! Searches run at a lower priority, so that they take the time that moves leave.

use std::sync::LazyLock;

use parlor_core::rules::RulesError;
use rustix::process::{Pid, getpriority_process, setpriority_process};
use tokio::runtime::{Builder, Runtime};

/// A tenth of the usual share. With less, a bot on a busy engine would lose on time.
const NICENESS: i32 = 10;

/// `None` is the calling thread on Linux, but the whole process elsewhere.
pub fn lower(process: Option<Pid>) {
    // A search at the usual priority is better than none.
    _ = getpriority_process(process)
        .and_then(|usual| setpriority_process(process, usual + NICENESS));
}

/// Runs a search on a thread that does nothing else, since no thread may raise its priority again.
pub async fn in_background<T: Send + 'static>(
    search: impl FnOnce() -> T + Send + 'static,
) -> Result<T, RulesError> {
    static THREADS: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
        let mut threads = Builder::new_current_thread();
        if cfg!(target_os = "linux") {
            threads.on_thread_start(|| lower(None));
        }
        threads.thread_name("bot").build()
    });
    let unavailable = |why: &dyn ToString| RulesError::Unavailable(why.to_string());
    let search = THREADS.as_ref().map_err(|error| unavailable(error))?.spawn_blocking(search);
    search.await.map_err(|error| unavailable(&error))
}
