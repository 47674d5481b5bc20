//! Shares a number of slots, such as threads, between tenants and between games.
//!
//! A job that has started cannot be made to give up its slot. So that nobody waits behind another
//! tenant's long job or a game that hangs, a job may take a spare slot when all the usual ones are
//! held by such others.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::Instant;

/// The order of one tenant's jobs. It gives no advantage over other tenants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    High,
    Normal,
    /// Nobody is waiting for the job.
    Low,
}

/// Jobs that wait in one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lane {
    pub tenant: String,
    pub game: Option<String>,
    pub priority: Priority,
}

/// A job's due time, and then a number that is unique and rises with time.
type JobKey = (Instant, u64);

pub(crate) struct FairQueue(Arc<Mutex<State>>);

struct State {
    slots: usize,
    spare_slots: usize,
    running: BTreeMap<JobKey, RunningJob>,
    waiting: BTreeMap<Lane, WaitingJobs>,
    /// When each tenant that has waiting jobs was last served, or else began to wait.
    tenant_turns: BTreeMap<String, u64>,
    counter: u64,
}

struct RunningJob {
    lane: Lane,
    is_slow: bool,
}

struct WaitingJobs {
    /// When the lane was last served, or else began to wait.
    turn: u64,
    jobs: BTreeMap<JobKey, oneshot::Sender<()>>,
}

/// A slot, which is freed on drop. Inside `acquire` it also stands for the place in the queue.
pub(crate) struct Permit {
    state: Arc<Mutex<State>>,
    lane: Lane,
    key: JobKey,
}

impl FairQueue {
    pub(crate) fn new(slots: usize, spare_slots: usize) -> Self {
        let (running, waiting, tenant_turns) = Default::default();
        let state = State { slots, spare_slots, running, waiting, tenant_turns, counter: 0 };
        Self(Arc::new(Mutex::new(state)))
    }

    /// Waits for a slot. Within a lane, the job that is due first goes first.
    pub(crate) async fn acquire(&self, lane: Lane, due: Instant) -> Permit {
        let (start, started) = oneshot::channel();
        let key = self.0.lock().enqueue(lane.clone(), due, start);
        let permit = Permit { state: self.0.clone(), lane, key };
        _ = started.await;
        permit
    }

    pub(crate) fn count_waiting(&self, lane: &Lane) -> usize {
        self.0.lock().waiting.get(lane).map_or(0, |waiting| waiting.jobs.len())
    }
}

impl Permit {
    /// Says that the job may be hanging. From now on, other games' jobs do not wait for it.
    pub(crate) fn mark_slow(&self) {
        let mut state = self.state.lock();
        state.running.entry(self.key).and_modify(|job| job.is_slow = true);
        state.start_jobs();
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut state = self.state.lock();
        match state.running.remove(&self.key) {
            Some(_) => state.start_jobs(),
            None => _ = state.dequeue(&self.lane, self.key),
        }
    }
}

impl State {
    fn enqueue(&mut self, lane: Lane, due: Instant, start: oneshot::Sender<()>) -> JobKey {
        self.counter += 1;
        let turn = self.counter;
        self.tenant_turns.entry(lane.tenant.clone()).or_insert(turn);
        let waiting = self.waiting.entry(lane).or_insert(WaitingJobs { turn, jobs: [].into() });
        waiting.jobs.insert((due, turn), start);
        self.start_jobs();
        (due, turn)
    }

    fn dequeue(&mut self, lane: &Lane, key: JobKey) -> Option<oneshot::Sender<()>> {
        let jobs = &mut self.waiting.get_mut(lane)?.jobs;
        let start = jobs.remove(&key);
        if jobs.is_empty() {
            self.waiting.remove(lane);
            if self.waiting.keys().all(|other| other.tenant != lane.tenant) {
                self.tenant_turns.remove(&lane.tenant);
            }
        }
        start
    }

    fn start_jobs(&mut self) {
        while let Some((lane, key)) = self.next_job() {
            self.counter += 1;
            let turn = self.counter;
            self.tenant_turns.insert(lane.tenant.clone(), turn);
            self.waiting.entry(lane.clone()).and_modify(|waiting| waiting.turn = turn);
            if let Some(start) = self.dequeue(&lane, key) {
                _ = start.send(());
            }
            self.running.insert(key, RunningJob { lane, is_slow: false });
        }
    }

    /// The tenant that holds the fewest slots goes first. Otherwise tenants take turns, and so do
    /// the games of each.
    fn next_job(&self) -> Option<(Lane, JobKey)> {
        let ready = self.waiting.iter().filter(|(lane, _)| self.may_start(lane));
        let (lane, waiting) = ready.min_by_key(|(lane, waiting)| {
            let held = self.count_running(|job| job.lane.tenant == lane.tenant);
            (held, self.tenant_turns.get(&lane.tenant), lane.priority, waiting.turn)
        })?;
        Some((lane.clone(), *waiting.jobs.first_key_value()?.0))
    }

    fn may_start(&self, lane: &Lane) -> bool {
        let is_low = lane.priority == Priority::Low;
        let all_slots = self.slots.saturating_add(self.spare_slots);
        let free = all_slots - self.running.len();
        let same_tenant = |job: &RunningJob| job.lane.tenant == lane.tenant;
        let same_game = |job: &RunningJob| job.lane.game == lane.game;
        let (tenant_holds, game_holds) =
            (self.count_running(same_tenant), self.count_running(same_game));
        // Slots are left for a newcomer, and for a job that someone is waiting for.
        let is_over_share = tenant_holds.max(game_holds) >= free;
        if is_over_share || is_low && free <= all_slots / 2 {
            return false;
        }
        let has_usual_slot = self.count_running(|job| same_game(job) || !job.is_slow) < self.slots;
        let must_wait_for = |job: &RunningJob| {
            let is_ahead = same_tenant(job) && job.lane.priority <= lane.priority;
            is_ahead && (same_game(job) || is_low && !job.is_slow)
        };
        has_usual_slot || self.count_running(must_wait_for) == 0
    }

    fn count_running(&self, matches: impl Fn(&RunningJob) -> bool) -> usize {
        self.running.values().filter(|job| matches(job)).count()
    }
}

#[cfg(test)]
mod tests;
