//! One round: a new store and new hubs, play among faults, a quiet time, and the last checks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parlor_proto::v1 as pb;
use strum::VariantArray;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::checker::{Ending, Operation, Rule, Violation};
use crate::clients::{Clients, Follower, Phase, keep_erasing, keep_finding, keep_playing};
use crate::cluster::{Cluster, Fault};
use crate::world::World;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A round in which no move is answered for this long is stuck.
const MAX_STALL: Duration = Duration::from_secs(30 * 60);
/// This is longer than the interval of any periodic work.
const QUIET_TIME: Duration = Duration::from_secs(35);
/// An idle hub polls for its timers, its watched sessions and the feed, and it has a heartbeat.
const MAX_IDLE_CALLS_PER_SECOND: u64 = 40;
const MIN_MOVES_FOR_LONG_SESSION: u64 = 2000;
const MAX_FEED_DELAY: Duration = Duration::from_secs(30);

/// All that happens in a round follows from these.
#[derive(Clone, Copy)]
pub struct Round {
    pub seed: u64,
    pub moves: u64,
    pub faults: u64,
    pub has_digest: bool,
}

#[derive(Default)]
pub struct Findings {
    pub violations: Vec<Violation>,
    pub counters: BTreeMap<&'static str, u64>,
    pub digest: Option<u64>,
}

impl Round {
    pub fn run(self) -> Findings {
        let findings = World::simulate(self.seed, self.has_digest, async move |world| {
            let cluster = Cluster::start(&world, if self.seed % 4 == 2 { 1 } else { 3 }).await;
            let round = tokio::spawn(self.play(cluster.clone()));
            let (mut moves, mut last_move) = (0, Duration::ZERO);
            while !round.is_finished() && world.violations().is_empty() {
                sleep(Duration::from_secs(1)).await;
                if world.counter("moves") > moves {
                    (moves, last_move) = (world.counter("moves"), world.elapsed());
                } else if world.elapsed() - last_move > MAX_STALL {
                    let unchecked = cluster.database.set_backs.lock().clone().into_keys();
                    let evidence = format!("one of {:?} is stuck", Vec::from_iter(unchecked));
                    world.report(Rule::MakesProgress.violation(evidence));
                }
            }
            world.count("simulated seconds", world.elapsed().as_secs() as usize);
            let (violations, counters) = (world.violations(), world.counters());
            Findings { violations, counters, digest: world.digest() }
        });
        findings.unwrap_or_else(|it| Findings { violations: vec![it], ..Findings::default() })
    }

    async fn play(self, cluster: Arc<Cluster>) {
        let (world, clients) = (&cluster.world, Clients::new(&cluster));
        let followers = [(); 2].map(|()| Follower::start(&clients));
        // A long session is costly, so most rounds leave it to chance.
        let has_long_session = self.seed % 8 == 1 && self.moves >= MIN_MOVES_FOR_LONG_SESSION;
        let player = |index| keep_playing(clients.clone(), index == 0 && has_long_session);
        let players: JoinSet<()> = (0..world.between(6..=24)).map(player).collect();
        let seekers = tokio::spawn(keep_finding(clients.clone()));
        let eraser = tokio::spawn(keep_erasing(clients.clone()));

        self.inject_faults(&cluster).await;
        until(|| world.counter("moves") >= self.moves).await;
        until(|| !has_long_session || world.counter("sessions of over 1,200 events") > 0).await;
        *clients.phase.lock() = Phase::Quiet;
        eraser.await.unwrap();
        until(|| clients.resting.load(Relaxed) == players.len()).await;
        seekers.await.unwrap();
        check_quiet(&cluster, players.len()).await;
        *clients.phase.lock() = Phase::Closing;
        players.join_all().await;
        check_final_state(&clients, &followers).await;
    }

    /// Spreads the faults over the moves. Every kind comes once before any comes again.
    async fn inject_faults(self, cluster: &Arc<Cluster>) {
        let (world, mut kinds, mut faults) = (&cluster.world, Vec::new(), JoinSet::new());
        for number in 1..=self.faults {
            // Play often stops during a fault, so the next does not always wait for its moves.
            if world.chance(0.3) {
                world.pause(0..=2000).await;
            } else {
                until(|| world.counter("moves") >= self.moves * number / (self.faults + 1)).await;
            }
            if kinds.is_empty() {
                kinds.extend(Fault::VARIANTS);
            }
            let fault: Fault = kinds.swap_remove(world.index_below(kinds.len()));
            faults.spawn(fault.inject(cluster.clone()));
            world.count("faults", 1);
        }
        faults.join_all().await;
    }
}

async fn until(holds: impl Fn() -> bool) {
    while !holds() {
        sleep(POLL_INTERVAL).await;
    }
}

/// Each session that was left may still have its bots' moves and a timeout. Then all must be still.
async fn check_quiet(Cluster { world, database, .. }: &Cluster, sessions: usize) {
    let totals = || {
        let workload = database.workload.lock();
        (workload.writes, workload.calls)
    };
    let mut evidence = String::new();
    for _ in 0..=2 * sessions {
        let before = totals();
        sleep(QUIET_TIME).await;
        let (writes, calls) = (totals().0 - before.0, totals().1 - before.1);
        let hub_seconds = QUIET_TIME.as_secs() * database.links.len() as u64;
        if writes == 0 && calls <= MAX_IDLE_CALLS_PER_SECOND * hub_seconds {
            return;
        }
        evidence = format!("idle hubs made {writes} writes and {calls} calls in {QUIET_TIME:?}");
    }
    world.report(Rule::GoesQuiet.violation(evidence));
}

async fn check_final_state(clients: &Clients, followers: &[Arc<Follower>]) {
    let Clients { world, cluster, .. } = clients;
    let mut state = clients.final_state.lock().clone();
    for session_id in state.endings.keys().cloned() {
        let read = Operation::Get(pb::GetSessionRequest { session_id, ..Default::default() });
        let outcome = cluster.hub(cluster.any_hub()).expect("no fault is left").send(read).await;
        state.found.extend(outcome.session().map(|it| (it.id.clone(), Ending::of(it))));
    }
    let deadline = world.elapsed() + MAX_FEED_DELAY;
    for follower in followers {
        let violations = || follower.complete(state.clone()).violations();
        while !violations().is_empty() && world.elapsed() < deadline {
            sleep(Duration::from_secs(1)).await;
        }
        violations().into_iter().for_each(|violation| world.report(violation));
    }
}
