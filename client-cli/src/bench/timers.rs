//! A precise timer thread for the drivers. tokio's timers are up to two milliseconds late, which
//! under `--rate` would count as the engine's latency.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use tokio::sync::Notify;

/// Timers that are closer together than this fire together, which saves the client's CPU.
const SHORTEST_SLEEP: Duration = Duration::from_micros(100);
/// Sleeps are short, because a timer that is set during one is not noticed until it ends.
const LONGEST_SLEEP: Duration = Duration::from_micros(500);

type Timer = (Instant, Arc<Notify>);

pub struct TimerThread(Sender<Timer>);

impl TimerThread {
    pub fn start() -> Self {
        let (sender, timers) = mpsc::channel();
        thread::spawn(move || run_timers(&timers));
        Self(sender)
    }

    /// Wakes `notify` at `time`.
    pub fn set(&self, time: Instant, notify: &Arc<Notify>) {
        self.0.send((time, notify.clone())).ok();
    }
}

fn run_timers(timers: &Receiver<Timer>) -> Option<()> {
    let mut waiting: BTreeMap<Instant, Vec<Arc<Notify>>> = BTreeMap::new();
    loop {
        let first = if waiting.is_empty() { Some(timers.recv().ok()?) } else { None };
        for (time, notify) in first.into_iter().chain(timers.try_iter()) {
            waiting.entry(time).or_default().push(notify);
        }
        let now = Instant::now();
        while let Some(next) = waiting.first_entry() {
            if *next.key() > now {
                thread::sleep((*next.key() - now).clamp(SHORTEST_SLEEP, LONGEST_SLEEP));
                break;
            }
            next.remove().iter().for_each(|notify| notify.notify_one());
        }
    }
}
