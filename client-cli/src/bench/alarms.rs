//! Wakes drivers on time. tokio's timers are up to two milliseconds late, which under `--rate`
//! would count as the engine's latency.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use tokio::sync::Notify;

/// Alarms that are closer together than this ring at once, which spares the client's CPU.
const SHORTEST_SLEEP: Duration = Duration::from_micros(100);
/// An alarm that is set during a sleep is not looked at until it ends.
const LONGEST_SLEEP: Duration = Duration::from_micros(500);

type Alarm = (Instant, Arc<Notify>);

pub struct AlarmClock(Sender<Alarm>);

impl AlarmClock {
    pub fn start() -> Self {
        let (sender, alarms) = mpsc::channel();
        thread::spawn(move || ring(&alarms));
        Self(sender)
    }

    pub fn set(&self, time: Instant, bell: &Arc<Notify>) {
        self.0.send((time, bell.clone())).ok();
    }
}

fn ring(alarms: &Receiver<Alarm>) -> Option<()> {
    let mut waiting: BTreeMap<Instant, Vec<Arc<Notify>>> = BTreeMap::new();
    loop {
        let first = if waiting.is_empty() { Some(alarms.recv().ok()?) } else { None };
        for (time, bell) in first.into_iter().chain(alarms.try_iter()) {
            waiting.entry(time).or_default().push(bell);
        }
        let now = Instant::now();
        while let Some(next) = waiting.first_entry() {
            if *next.key() > now {
                thread::sleep((*next.key() - now).clamp(SHORTEST_SLEEP, LONGEST_SLEEP));
                break;
            }
            next.remove().iter().for_each(|bell| bell.notify_one());
        }
    }
}
