//! The memory budget that all workers share.
//!
//! Workers are counted by what they hold, since most take a hundredth of what they may. A thread
//! measures them, more often as they near the budget, and kills one when they pass it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::{fs, io, thread};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};

use super::eviction::{Usage, check_interval, choose_victim};

pub(crate) struct MemoryBudget {
    limit: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    workers: Vec<Arc<WatchedWorker>>,
    has_thread: bool,
}

struct WatchedWorker {
    pid: Pid,
    /// Empty until the worker has loaded its library.
    game: Mutex<Arc<str>>,
    is_idle: AtomicBool,
    was_evicted: AtomicBool,
}

/// A worker's place in the budget. Drop it before the process is reaped and its id is reused.
pub(crate) struct Registration {
    budget: Arc<MemoryBudget>,
    worker: Arc<WatchedWorker>,
}

impl MemoryBudget {
    pub(crate) fn new(limit: u64) -> Arc<Self> {
        Arc::new(Self { limit, state: Mutex::default() })
    }

    /// The most that one library can take and still fit in its game's share, beside the worker's
    /// own code.
    pub(crate) fn max_per_worker(&self) -> u64 {
        self.limit / 3 * 2
    }

    pub(crate) fn register(self: &Arc<Self>, pid: Pid) -> io::Result<Registration> {
        let mut state = self.state.lock();
        if !state.has_thread {
            let budget = self.clone();
            thread::Builder::new().name("worker-memory".into()).spawn(move || budget.watch())?;
            state.has_thread = true;
        }
        let (game, is_idle, was_evicted) = Default::default();
        let worker = Arc::new(WatchedWorker { pid, game, is_idle, was_evicted });
        state.workers.push(worker.clone());
        Ok(Registration { budget: self.clone(), worker })
    }

    /// Runs until there are no workers. It has a thread, so that a busy engine cannot delay it.
    fn watch(&self) {
        while let Some(workers) = self.workers_to_watch() {
            let usage = Vec::from_iter(workers.iter().map(|worker| worker.measure()));
            match choose_victim(&usage, self.limit) {
                Some(index) => self.evict(&workers[index], &usage[index]),
                None => thread::sleep(check_interval(&usage, self.limit)),
            }
        }
    }

    fn workers_to_watch(&self) -> Option<Vec<Arc<WatchedWorker>>> {
        let mut state = self.state.lock();
        state.has_thread = !state.workers.is_empty();
        state.has_thread.then(|| state.workers.clone())
    }

    fn evict(&self, worker: &Arc<WatchedWorker>, Usage { game, bytes, is_idle }: &Usage) {
        // While it is listed, the worker has not been reaped.
        for worker in self.state.lock().workers.extract_if(.., |it| Arc::ptr_eq(it, worker)) {
            worker.was_evicted.store(true, SeqCst);
            _ = kill_process(worker.pid, Signal::KILL);
        }
        crate::metrics::worker_evicted(game);
        if !is_idle {
            let mebibytes = bytes >> 20;
            tracing::warn!(%game, mebibytes, "stopped a busy worker to stay within plugin_total_memory");
        }
    }
}

impl WatchedWorker {
    fn measure(&self) -> Usage {
        let (game, is_idle) = (self.game.lock().clone(), self.is_idle.load(SeqCst));
        Usage { game, bytes: private_memory(self.pid).unwrap_or(0), is_idle }
    }
}

impl Registration {
    pub(crate) fn set_game(&self, game: &str) {
        *self.worker.game.lock() = game.into();
    }

    pub(crate) fn set_idle(&self, is_idle: bool) {
        self.worker.is_idle.store(is_idle, SeqCst);
    }

    pub(crate) fn was_evicted(&self) -> bool {
        self.worker.was_evicted.load(SeqCst)
    }

    pub(crate) fn end(&self) {
        self.budget.state.lock().workers.retain(|worker| !Arc::ptr_eq(worker, &self.worker));
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.end();
    }
}

/// Leaves out mapped files, which workers share and the kernel can reclaim. `None` except on Linux.
fn private_memory(pid: Pid) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{}/status", pid.as_raw_pid())).ok()?;
    let kibibytes = status.lines().filter_map(|line| match line.split_once(':')? {
        ("RssAnon" | "RssShmem" | "VmSwap" | "VmPTE", size) => {
            size.split_whitespace().next()?.parse::<u64>().ok()
        }
        _ => None,
    });
    Some(kibibytes.sum::<u64>() * 1024)
}
