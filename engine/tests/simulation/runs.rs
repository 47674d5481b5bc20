//! The simulation itself. `docs/contributing/simulation.md` lists the variables that size it.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::round::{Findings, Round};

/// Only counters are kept between rounds, which bounds the memory of a long run.
const MOVES_PER_ROUND: u64 = 10_000;

/// A run of the default size must have each of these, or it shows too little.
const COVERED: &[&str] = &[
    "adjudications",
    "calls left in doubt",
    "calls refused",
    "clocks adjusted",
    "feeds resumed",
    "finds left in doubt",
    "losses on time",
    "matches",
    "missed first moves",
    "moves by bots",
    "offers",
    "pauses",
    "players erased",
    "rematches",
    "retries after 1,000 events",
    "seats left",
    "seats replaced",
    "sessions deleted",
    "sessions of over 1,200 events",
    "snapshots",
    "stalls of watchers",
    "tables filled by finds",
    "takebacks",
    "times given back",
];

fn from_env(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")))
}

fn run_and_check(round: Round) -> Findings {
    let (findings, Round { seed, moves, faults, .. }) = (round.run(), round);
    for violation in findings.violations.iter().take(5) {
        println!("broken rule {:?}: {}", violation.rule, violation.evidence);
    }
    assert!(
        findings.violations.is_empty(),
        "seed {seed} failed. To replay it:\n\
         TEST_SEED={seed} TEST_ROUNDS=1 TEST_MOVES={moves} TEST_FAULTS={faults} \
         cargo test --test simulation promises"
    );
    findings
}

#[test]
fn the_promises_hold_through_every_kind_of_fault() {
    let [seed, moves, faults, rounds] =
        ["TEST_SEED", "TEST_MOVES", "TEST_FAULTS", "TEST_ROUNDS"].map(from_env);
    let is_default = [seed, moves, faults, rounds] == [None; 4];
    let (seed, moves, faults) = (seed.unwrap_or(1), moves.unwrap_or(4000), faults.unwrap_or(60));
    let rounds = rounds.unwrap_or(moves.div_ceil(MOVES_PER_ROUND).max(2)).max(1);
    let (moves, faults) = (moves.div_ceil(rounds), faults.div_ceil(rounds));

    let (mut counters, began) = (BTreeMap::<&str, u64>::new(), Instant::now());
    for number in 0..rounds {
        let round = Round { seed: seed.wrapping_add(number), moves, faults, has_digest: false };
        for (what, count) in run_and_check(round).counters {
            *counters.entry(what).or_default() += count;
        }
        if (number + 1) % 50 == 0 || number + 1 == rounds {
            println!("{:6.1?} {} moves are checked", began.elapsed(), counters["moves"]);
        }
    }
    counters.iter().for_each(|(what, count)| println!("{count:>9} {what}"));
    for what in COVERED.iter().copied().filter(|_| is_default) {
        assert!(counters.get(what) > Some(&0), "the run had no {what}");
    }
}

#[test]
fn a_seed_replays_exactly() {
    let seed = from_env("TEST_SEED").unwrap_or(1);
    let digest = |seed, moves| {
        run_and_check(Round { seed, moves, faults: moves / 50, has_digest: true }).digest
    };
    assert_eq!(digest(seed, 750), digest(seed, 750));
    assert_ne!(digest(seed, 0), digest(seed.wrapping_add(1), 0));
}
