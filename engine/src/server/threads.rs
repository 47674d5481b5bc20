//! The threads that serve calls. Each has a runtime of its own, and a connection stays on one.
//!
//! Tokio's current-thread scheduler runs tasks in the order in which they wake, so similar work is
//! batched and each connection is written to once a round. Its multi-thread scheduler would spread a
//! connection's streams over the threads, which then contend for that connection's lock.

use std::io;
use std::sync::Arc;
use std::thread;

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

/// Each runtime comes with a token, which each of its connections holds a clone of.
#[derive(Clone)]
pub struct ServingThreads(Arc<[(Handle, Arc<()>)]>);

impl ServingThreads {
    /// Starts the threads, and runs `main` on this one, because loading a plugin blocks it. Its tasks
    /// go to the first of the threads.
    pub fn run<T>(count: usize, main: impl AsyncFnOnce(Self) -> T) -> io::Result<T> {
        let runtimes =
            (0..count.max(1)).map(|_| Builder::new_current_thread().enable_all().build());
        let runtimes = runtimes.collect::<io::Result<Vec<_>>>()?;
        thread::scope(|scope| {
            let mut running = Vec::new();
            for runtime in &runtimes {
                let (runs, stopped) = oneshot::channel::<()>();
                running.push(runs);
                let serve = || runtime.block_on(stopped);
                thread::Builder::new().name("calls".into()).spawn_scoped(scope, serve)?;
            }
            let threads = Self::of(runtimes.iter().map(|runtime| runtime.handle().clone()));
            Ok(runtimes[0].handle().block_on(main(threads)))
        })
    }

    /// Only the runtime that this is called on.
    pub fn current() -> Self {
        Self::of([Handle::current()])
    }

    fn of(runtimes: impl IntoIterator<Item = Handle>) -> Self {
        Self(runtimes.into_iter().map(|runtime| (runtime, Arc::default())).collect())
    }

    pub fn all(&self) -> impl Iterator<Item = &Handle> {
        self.0.iter().map(|(runtime, _)| runtime)
    }

    /// The runtime with the fewest connections. It counts one more until the token is dropped.
    pub(super) fn least_used(&self) -> (&Handle, Arc<()>) {
        // The first one comes last, since it also runs the timers.
        let least = self.0.iter().rev().min_by_key(|(_, token)| Arc::strong_count(token));
        let (runtime, token) = least.expect("there is at least one thread");
        (runtime, token.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_connection_goes_to_the_thread_that_has_the_fewest() {
        let open = async |threads: &ServingThreads| {
            let (runtime, token) = threads.least_used();
            (runtime.spawn(async { thread::current().id() }).await.unwrap(), token)
        };
        let main = async |threads| {
            let (first, _open) = open(&threads).await;
            let (second, closed) = open(&threads).await;
            assert_ne!(first, second);
            drop(closed);
            assert_eq!(open(&threads).await.0, second);
        };
        ServingThreads::run(2, main).unwrap();
    }
}
