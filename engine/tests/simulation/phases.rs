//! A game with timed phases, played by bots and timers alone while the hubs suffer every fault.

use std::time::Duration;

use parlor_proto::v1 as pb;
use pb::event::Kind;
use strum::VariantArray;
use tokio::time::sleep;

use crate::checker::WatchMessage;
use crate::checker::log::{event, kind, millis, session, time_millis};
use crate::clients::{Clients, Driver, new_session};
use crate::cluster::{Cluster, Fault};
use crate::party_builds::PARTY;
use crate::world::World;

const PHASE_MILLIS: i64 = 3000;
/// A timer polls every 100 ms.
const MAX_LATE_MILLIS: i64 = 200;

#[derive(Debug, Default)]
struct Round {
    /// How long it lasted, less the time that was given back.
    millis: i64,
    /// Each move's seat, and whether it was a default move.
    moves: Vec<(u32, bool)>,
}

/// The rounds that came to their end.
fn rounds(log: &[WatchMessage]) -> Vec<Round> {
    let name = |step| session(step).view.as_ref()?.phase.as_ref().map(|phase| &phase.name);
    let (mut rounds, mut round) = (Vec::new(), Round::default());
    for pair in log[2..log.len() - 1].windows(2) {
        round.millis += time_millis(event(&pair[1]).time) - time_millis(event(&pair[0]).time);
        match kind(&pair[1]) {
            Kind::Moved(moved) => round.moves.push((moved.seat, moved.timed_out)),
            Kind::TimeGivenBack(given) => round.millis -= millis(given.duration),
            _ => {}
        }
        if name(&pair[0]) != name(&pair[1]) {
            rounds.push(std::mem::take(&mut round));
        }
    }
    rounds
}

#[test]
fn no_fault_shortens_a_phase_or_gives_a_bot_a_second_move() {
    for (seed, hubs, wait) in [(1, 3, "all"), (2, 3, "nobody"), (3, 1, "all"), (4, 1, "nobody")] {
        World::simulate(seed, false, async move |world| {
            let clients = Clients::new(&Cluster::start(&world, hubs).await);
            sleep(Duration::from_millis(100)).await;
            let mut request = new_session(PARTY, &["random", "random", ""]);
            let length = PHASE_MILLIS.to_string();
            let options = [("rounds", "1000"), ("phase_ms", &length), ("wait", wait)];
            request.options = options.map(|(name, value)| (name.into(), value.into())).into();
            let mut driver = Driver::open(&clients, request).await;
            for fault in Fault::VARIANTS {
                world.pause(0..=3000).await;
                fault.inject(clients.cluster.clone()).await;
            }
            sleep(Duration::from_secs(20)).await;
            driver.send(driver.abort()).await;
            driver.read_log().await;
            assert!(world.violations().is_empty(), "{:#?}", world.violations());

            let rounds = rounds(&driver.into_history().log);
            for round in &rounds {
                let moves_of = |seat| round.moves.iter().filter(|it| it.0 == seat).count();
                assert!(round.millis >= PHASE_MILLIS, "seed {seed}: {round:?}");
                assert!((0..3).all(|seat| moves_of(seat) <= 1), "seed {seed}: {round:?}");
            }
            for calm in &rounds[rounds.len() - 3..] {
                assert!(calm.millis <= PHASE_MILLIS + MAX_LATE_MILLIS, "seed {seed}: {calm:?}");
                assert!(calm.moves.starts_with(&[(0, false), (1, false)]), "seed {seed}: {calm:?}");
            }
        })
        .unwrap();
    }
}
