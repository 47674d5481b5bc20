use std::pin::Pin;
use std::time::Duration;

use futures_util::FutureExt;

use super::Priority::{High, Low, Normal};
use super::*;

type Waiter<'a> = Pin<Box<dyn Future<Output = Permit> + 'a>>;

fn lane(tenant: &str, game: &str, priority: Priority) -> Lane {
    Lane { tenant: tenant.into(), game: Some(game.into()), priority }
}

fn try_start(queue: &FairQueue, lane: Lane) -> Option<Permit> {
    queue.acquire(lane, Instant::now()).now_or_never()
}

fn wait(queue: &FairQueue, lane: Lane, due_in: u64) -> Waiter<'_> {
    let mut waiter = Box::pin(queue.acquire(lane, Instant::now() + Duration::from_secs(due_in)));
    assert!((&mut waiter).now_or_never().is_none());
    waiter
}

/// The indexes of the waiters, in the order in which they get the one slot.
fn order(waiters: Vec<Waiter<'_>>) -> Vec<usize> {
    let mut waiters: BTreeMap<_, _> = waiters.into_iter().enumerate().collect();
    let mut next = || {
        waiters.extract_if(.., |_, waiter| waiter.now_or_never().is_some()).next().map(|it| it.0)
    };
    std::iter::from_fn(&mut next).collect()
}

#[test]
fn tenants_take_turns_and_each_orders_its_own_jobs() {
    let queue = FairQueue::new(1, 0);
    let running = try_start(&queue, lane("a", "go", Low)).unwrap();
    let waiters = vec![
        wait(&queue, lane("a", "go", Low), 0),
        wait(&queue, lane("a", "go", High), 9),
        wait(&queue, lane("a", "go", High), 5),
        wait(&queue, lane("a", "hex", High), 9),
        wait(&queue, lane("b", "go", Low), 0),
    ];
    drop(running);
    assert_eq!(order(waiters), [2, 4, 3, 1, 0]);
}

#[test]
fn only_a_job_that_would_wait_for_others_gets_a_spare_slot() {
    let queue = FairQueue::new(1, 7);
    let _running = try_start(&queue, lane("a", "go", Normal)).unwrap();
    for (lane, starts) in [
        (lane("a", "go", Normal), false),
        (lane("a", "go", Low), false),
        (lane("a", "hex", Low), false),
        (lane("a", "go", High), true),
        (lane("a", "hex", Normal), true),
        (lane("b", "go", Low), true),
    ] {
        assert_eq!(try_start(&queue, lane.clone()).is_some(), starts, "{lane:?}");
    }
}

#[test]
fn a_slow_job_holds_up_only_its_own_game() {
    let queue = FairQueue::new(1, 7);
    let running = try_start(&queue, lane("a", "go", Low)).unwrap();
    let [same, other] = ["go", "hex"].map(|game| wait(&queue, lane("a", game, Low), 0));
    running.mark_slow();
    assert!(same.now_or_never().is_none() && other.now_or_never().is_some());
}

#[test]
fn no_tenant_or_game_or_crowd_of_low_jobs_takes_every_slot() {
    let crowds: [fn(&str) -> Lane; 4] = [
        |name| lane("a", name, High),
        |name| lane(name, "go", High),
        |name| lane(name, "hex", Low),
        |name| lane(name, name, Low),
    ];
    for (crowd, share) in crowds.into_iter().zip([4, 4, 4, 6]) {
        let queue = FairQueue::new(1, 7);
        let held = Vec::from_iter((0..20).filter_map(|n| try_start(&queue, crowd(&n.to_string()))));
        assert_eq!(held.len(), share);
        assert!(try_start(&queue, lane("b", "hex", Normal)).is_some());
    }
}

#[test]
fn a_waiter_that_leaves_is_forgotten_even_if_its_turn_had_come() {
    let queue = FairQueue::new(1, 0);
    let running = try_start(&queue, lane("a", "go", Low)).unwrap();
    let [first, second] = ["b", "c"].map(|tenant| wait(&queue, lane(tenant, "go", Low), 0));
    drop((second, running, first));
    let state = queue.0.lock();
    assert!(state.running.is_empty() && state.waiting.is_empty() && state.tenant_turns.is_empty());
}
