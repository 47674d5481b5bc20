//! The fault test: clients play while faults are injected, and then their histories are checked.
//!
//! `docs/contributing/testing.md` lists the variables that make it a long run.

use std::collections::BTreeMap;
use std::time::Instant;

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use crate::harness::{Cluster, Fault, Round, size_from_env};

/// A long run is split into rounds. Only counters are kept between them, which bounds its memory.
const MOVES_PER_ROUND: u64 = 100_000;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn the_promises_hold_through_every_kind_of_fault() {
    let (moves, faults) =
        (size_from_env("TEST_MOVES", 1500), size_from_env("TEST_FAULTS", Fault::ALL.len() as u64));
    let (players, seed) =
        (size_from_env("TEST_PLAYERS", Round::ERRATIC_PLAYERS), size_from_env("TEST_SEED", 1));
    let mut rng = StdRng::seed_from_u64(seed);
    let mut schedule: Vec<Fault> = Fault::ALL.into_iter().cycle().take(faults as usize).collect();
    schedule.shuffle(&mut rng);
    let rounds = moves.div_ceil(MOVES_PER_ROUND).max(1);

    let (mut cluster, began) = (Cluster::start(), Instant::now());
    let mut counters: BTreeMap<String, u64> = BTreeMap::new();
    for rounds_left in (1..=rounds).rev() {
        let mut round = Round::begin(&cluster, players, &mut rng).await;
        let shared = round.shared.clone();
        let faults = schedule.split_off(schedule.len() - schedule.len() / rounds_left as usize);
        let wait_for_share = |share: usize| {
            let due = (moves.div_ceil(rounds) * share as u64).div_ceil(faults.len() as u64 + 1);
            // Always wait for some moves, to show that play goes on after every fault.
            shared.wait_for_moves(due.saturating_sub(shared.counter("moves")).max(50))
        };
        for (index, fault) in faults.iter().enumerate() {
            wait_for_share(index + 1).await;
            println!("{:6.1?} {fault:?}", began.elapsed());
            fault.inject(&mut cluster, &shared, &mut rng).await;
            *counters.entry(format!("faults: {fault:?}")).or_default() += 1;
        }
        wait_for_share(faults.len() + 1).await;
        round.end_play().await;

        let violations = round.violations().await;
        violations.iter().take(10).for_each(|it| println!("{:?}: {}", it.rule, it.evidence));
        assert!(violations.is_empty(), "{} violations with seed {seed}", violations.len());
        for (what, count) in shared.counters.lock().iter() {
            *counters.entry(what.to_string()).or_default() += count;
        }
        println!("{:6.1?} {} moves are checked", began.elapsed(), counters["moves"]);
    }

    counters.iter().for_each(|(what, count)| println!("{count:>9} {what}"));
    print_sizes(&cluster).await;
    if faults >= Fault::ALL.len() as u64 {
        let shown = [
            "calls left in doubt",
            "calls refused",
            "events watched",
            "finds",
            "pauses",
            "players erased",
            "rematches",
            "sessions deleted",
        ];
        assert!(shown.iter().all(|&what| counters[what] > 0), "the round was too quiet");
    }
}

async fn print_sizes(cluster: &Cluster) {
    let sql = "SELECT (SELECT count(*) FROM commits), pg_total_relation_size('commits'),
                      (SELECT count(*) FROM sessions),
                      pg_total_relation_size('sessions') + pg_total_relation_size('heads'),
                      (pg_current_wal_lsn() - '0/0')::int8";
    let row = cluster.store.connect().await.query_one(sql, &[]).await.unwrap();
    let [commits, log_bytes, sessions, session_bytes, wal_bytes] =
        [0, 1, 2, 3, 4].map(|index: usize| row.get::<_, i64>(index));
    println!("{:>9} bytes a commit, with its index", log_bytes / commits);
    println!("{:>9} bytes a session, besides its commits", session_bytes / sessions);
    println!("{wal_bytes:>9} bytes of write-ahead log");
}
