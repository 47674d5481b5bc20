//! What all parts of one round share: the random numbers, the time, and the findings.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::time::Duration;

use parking_lot::Mutex;
use prost::Message;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use tokio::time::Instant;

use crate::checker::{Rule, Violation};
use crate::timeline::Timeline;

/// Only a loop that never waits makes a simulated second take this long.
const MAX_REAL_TIME_PER_SECOND: Duration = Duration::from_secs(90);

thread_local! {
    /// The engine catches its tasks' panics, so only a hook sees them all.
    static HAS_PANICKED: Cell<bool> = const { Cell::new(false) };
}

pub struct World {
    pub timeline: Mutex<Timeline>,
    random: Mutex<SmallRng>,
    began: Instant,
    last_stamp: Mutex<std::time::Instant>,
    counters: Mutex<BTreeMap<&'static str, u64>>,
    violations: Mutex<Vec<Violation>>,
    /// `None` unless the run is to be compared with another, since it costs time.
    digest: Option<Mutex<DefaultHasher>>,
    is_traced: bool,
}

impl World {
    /// Runs `work` on one thread. Time passes only when every task waits, and then at once.
    pub fn simulate<T: Send + 'static>(
        seed: u64,
        has_digest: bool,
        work: impl AsyncFnOnce(Arc<Self>) -> T + Send + 'static,
    ) -> Result<T, Violation> {
        note_panics();
        let (tick, ticks) = mpsc::sync_channel(1);
        let thread = std::thread::spawn(move || {
            let mut runtime = tokio::runtime::Builder::new_current_thread();
            runtime.enable_time().start_paused(true).build().unwrap().block_on(async {
                tokio::spawn(async move {
                    loop {
                        tokio::time::sleep(Duration::from_secs(1)).await;
                        _ = tick.try_send(());
                    }
                });
                work(Arc::new(Self::new(seed, has_digest))).await
            })
        });
        loop {
            match ticks.recv_timeout(MAX_REAL_TIME_PER_SECOND) {
                Ok(()) => {}
                Err(RecvTimeoutError::Timeout) => {
                    return Err(Rule::GoesQuiet.violation("a task loops, so time cannot pass"));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return thread.join().map_err(|_| Rule::NoPanic.violation("the test panicked"));
                }
            }
        }
    }

    fn new(seed: u64, has_digest: bool) -> Self {
        Self {
            timeline: Mutex::default(),
            random: Mutex::new(SmallRng::seed_from_u64(seed)),
            began: Instant::now(),
            last_stamp: Mutex::new(std::time::Instant::now()),
            counters: Mutex::default(),
            violations: Mutex::default(),
            digest: has_digest.then(Mutex::default),
            is_traced: std::env::var_os("TEST_TRACE").is_some(),
        }
    }

    pub fn chance(&self, probability: f64) -> bool {
        self.random.lock().random_bool(probability)
    }

    pub fn between(&self, range: RangeInclusive<u64>) -> u64 {
        self.random.lock().random_range(range)
    }

    pub fn index_below(&self, length: usize) -> usize {
        self.between(0..=length as u64 - 1) as usize
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.index_below(choices.len())].clone()
    }

    pub fn millis(&self, range: RangeInclusive<u64>) -> Duration {
        Duration::from_millis(self.between(range))
    }

    /// Waits for a random number of milliseconds.
    pub async fn pause(&self, range: RangeInclusive<u64>) {
        let pause = self.millis(range);
        if !pause.is_zero() {
            tokio::time::sleep(pause).await;
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// A later instant at each call. It puts in order what happens at one simulated time.
    pub fn stamp(&self) -> std::time::Instant {
        let mut last = self.last_stamp.lock();
        *last += Duration::from_nanos(1);
        *last
    }

    pub fn count(&self, what: &'static str, more: usize) {
        *self.counters.lock().entry(what).or_default() += more as u64;
    }

    pub fn counter(&self, what: &str) -> u64 {
        self.counters.lock().get(what).copied().unwrap_or(0)
    }

    pub fn counters(&self) -> BTreeMap<&'static str, u64> {
        self.counters.lock().clone()
    }

    pub fn trace(&self, line: impl FnOnce() -> String) {
        if self.is_traced {
            println!("{:9.3} {}", self.elapsed().as_secs_f64(), line());
        }
    }

    /// Adds something that happened now to the digest.
    pub fn observe(&self, what: impl Hash) {
        if let Some(digest) = &self.digest {
            (self.elapsed(), what).hash(&mut *digest.lock());
        }
    }

    pub fn observe_message(&self, message: Option<&impl Message>) {
        if self.digest.is_some() {
            self.observe(message.map(Message::encode_to_vec));
        }
    }

    pub fn digest(&self) -> Option<u64> {
        self.digest.as_ref().map(|digest| digest.lock().finish())
    }

    pub fn report(&self, Violation { rule, evidence }: Violation) {
        self.violations.lock().push(rule.violation(format!("at {:?}, {evidence}", self.elapsed())));
    }

    pub fn violations(&self) -> Vec<Violation> {
        let panic = HAS_PANICKED.get().then(|| Rule::NoPanic.violation("a task panicked"));
        self.violations.lock().iter().cloned().chain(panic).collect()
    }
}

fn note_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            HAS_PANICKED.set(true);
            report(panic);
        }));
    });
}
