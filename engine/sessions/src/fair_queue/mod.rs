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
        self.is_within_share(lane) && (self.has_usual_slot(lane) || self.needs_spare_slot(lane))
    }

    /// Leaves slots for other tenants and games, and for jobs that someone is waiting for.
    fn is_within_share(&self, lane: &Lane) -> bool {
        let all_slots = self.slots.saturating_add(self.spare_slots);
        let free = all_slots - self.running.len();
        let tenant_holds = self.count_ahead(lane, |job| job.lane.tenant == lane.tenant);
        let game_holds = self.count_ahead(lane, |job| job.lane.game == lane.game);
        let kept_free = match lane.priority {
            Priority::High | Priority::Normal => 0,
            Priority::Low if game_holds == 0 => all_slots / 4,
            Priority::Low => all_slots / 2,
        };
        free > tenant_holds.max(game_holds).max(kept_free)
    }

    fn has_usual_slot(&self, lane: &Lane) -> bool {
        self.count_running(|job| job.lane.game == lane.game || !job.is_slow) < self.slots
    }

    /// Whether the lane would otherwise wait only for jobs that should not delay it.
    fn needs_spare_slot(&self, lane: &Lane) -> bool {
        let may_delay = |job: &RunningJob| {
            job.lane.tenant == lane.tenant
                && (job.lane.game == lane.game || lane.priority == Priority::Low && !job.is_slow)
        };
        self.count_ahead(lane, may_delay) == 0
    }

    /// Counts only the running jobs that have the lane's priority or a higher one.
    fn count_ahead(&self, lane: &Lane, matches: impl Fn(&RunningJob) -> bool) -> usize {
        self.count_running(|job| job.lane.priority <= lane.priority && matches(job))
    }

    fn count_running(&self, matches: impl Fn(&RunningJob) -> bool) -> usize {
        self.running.values().filter(|job| matches(job)).count()
    }
}

#[cfg(test)]
mod tests;
