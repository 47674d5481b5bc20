//! The players, the watchers and the backends, which call the hubs and record what they are told.

mod driver;
mod eraser;
mod feed;
mod plan;
mod player;
mod seeker;
mod watcher;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

pub use driver::Driver;
pub use eraser::keep_erasing;
pub use feed::Follower;
use parking_lot::Mutex;
use parlor_proto::v1::event::Kind;
pub use plan::{clock, match_format, new_session};
pub use player::keep_playing;
pub use seeker::keep_finding;
pub use watcher::Pace;

use crate::checker::log::{actor, is_bot, kind};
use crate::checker::{FinalState, History, Outcome};
use crate::cluster::Cluster;
use crate::world::World;

pub struct Clients {
    pub world: Arc<World>,
    pub cluster: Arc<Cluster>,
    pub phase: Mutex<Phase>,
    /// How many players have stopped for [`Phase::Quiet`].
    pub resting: AtomicUsize,
    pub final_state: Mutex<FinalState>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Playing,
    /// The players leave their sessions as they are, and make no calls.
    Quiet,
    /// The players end their sessions, and start no more.
    Closing,
}

impl Clients {
    pub fn new(cluster: &Arc<Cluster>) -> Arc<Self> {
        let (world, phase) = (cluster.world.clone(), Mutex::new(Phase::Playing));
        let (resting, final_state) = Default::default();
        Arc::new(Self { world, cluster: cluster.clone(), phase, resting, final_state })
    }

    pub fn phase(&self) -> Phase {
        *self.phase.lock()
    }

    /// Checks a history, and keeps only how it ended.
    fn check(&self, id: &str, history: &History) {
        let set_back = self.cluster.database.set_backs.lock().remove(id).unwrap_or(0);
        let on_timeline = self.world.timeline.lock().check(history, set_back).err();
        for mut violation in history.violations().into_iter().chain(on_timeline) {
            violation.evidence = format!("in session {id}, {}", violation.evidence);
            self.world.report(violation);
        }
        self.final_state.lock().endings.extend(history.ending());
        self.count(history);
    }

    fn count(&self, history: &History) {
        let count = |what, more| self.world.count(what, more);
        for (before, step) in history.steps() {
            let is_by_bot = actor(kind(step)).is_some_and(|seat| is_bot(before, seat));
            match kind(step) {
                Kind::Moved(_) if is_by_bot => ["moves", "moves by bots"].as_slice(),
                Kind::Offered(_) => &["offers"],
                Kind::Paused(_) => &["pauses"],
                Kind::ClockAdjusted(_) => &["clocks adjusted"],
                Kind::SeatReplaced(_) => &["seats replaced"],
                Kind::Adjudicated(_) => &["adjudications"],
                Kind::Left(_) => &["seats left"],
                Kind::Aborted(it) if it.reason.starts_with("no first move") => {
                    &["missed first moves"]
                }
                Kind::TookBack(_) => &["takebacks"],
                Kind::TimedOut(_) => &["losses on time"],
                Kind::TimeGivenBack(_) => &["times given back"],
                Kind::GameStarted(it) if it.game_number == 2 => &["matches"],
                _ => &[],
            }
            .iter()
            .for_each(|what| count(what, 1));
        }
        let outcomes = || history.attempts().map(|(_, attempt)| &attempt.outcome);
        count("sessions", 1);
        count("sessions deleted", history.deletes().take(1).count());
        count("calls", outcomes().count());
        count("calls refused", outcomes().filter(|it| matches!(it, Outcome::Refused(_))).count());
        count(
            "calls left in doubt",
            outcomes().filter(|it| matches!(it, Outcome::Unknown)).count(),
        );
        count("events watched", history.watchers.iter().map(|it| it.steps.len()).sum());
    }

    /// Goes on to the next hub after a failure, and waits longer the more of them there were.
    async fn fail_over(&self, hub: &mut usize, failures: &mut u64) {
        (*hub, *failures) = (*hub + 1, *failures + 1);
        self.world.pause(1..=(failures.pow(2) * 5).min(1000)).await;
    }
}
