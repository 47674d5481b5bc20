//! Tests the checker: each rule must catch a real history in which one thing has been altered.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::checker::{Attempt, FinalState, History, Operation, Outcome, Request, Rule, Violation};
use crate::clients::{LoadBalancer, Route, SessionDriver, SharedState, with_clock};
use crate::support::pb::event::Kind;
use crate::support::*;

// The indexes of the requests in the history that `played` returns.
const FIRST_MOVE: usize = 1;
const REFUSED_MOVE: usize = 2;
const READ: usize = 3;
const SECOND_MOVE: usize = 4;
const DELETE: usize = 6;

/// A change, and the one rule that it breaks.
type Case<'a, T> = (Rule, &'a dyn Fn(&mut T));

async fn open(request: pb::CreateSessionRequest) -> (InProcess, SessionDriver) {
    let engine = TestStore::memory().serve().await;
    let shared = SharedState::new(Arc::new(LoadBalancer::new([Client::clone(&engine)])));
    (engine, SessionDriver::open(&shared, request, Route::unary(0)).await)
}

async fn played() -> History {
    let (_engine, mut driver) = open(new_session(NOUGHTS)).await;
    let (route, start) = (driver.route, driver.table.created.clone());
    driver.add_watcher(0, Route { by_stream: true, ..route }, 2);
    let first = driver.add_move(&start, "a1");
    for request_index in [first, first, driver.add_move(&start, "c3")] {
        driver.recorder.send_until_known(request_index, route).await;
    }
    let seen = driver.read(1).await;
    driver.recorder.send_until_known(driver.add_move(seen.session().unwrap(), "b2"), route).await;
    driver.abort().await;
    driver.read_log().await;
    driver.delete().await;
    driver.repeat_old_requests().await;
    driver.into_history().await
}

async fn timed_out() -> History {
    let (_engine, mut driver) =
        open(with_clock(new_session(NOUGHTS), Duration::from_millis(50))).await;
    in_time("the timeout", driver.wait_for_timeout()).await;
    driver.read_log().await;
    History { watchers: Vec::new(), ..driver.into_history().await }
}

#[track_caller]
fn assert_caught<T: Clone>(original: &T, check: fn(&T) -> Vec<Violation>, cases: &[Case<T>]) {
    assert!(check(original).is_empty(), "{:?}", check(original));
    for (index, (rule, alter)) in cases.iter().enumerate() {
        let mut altered = original.clone();
        alter(&mut altered);
        let rules: Vec<Rule> = check(&altered).iter().map(|violation| violation.rule).collect();
        assert_eq!(rules, [*rule], "case {index}");
    }
}

fn outcome(history: &mut History, request: usize, attempt: usize) -> &mut Outcome {
    &mut history.requests[request].attempts[attempt].outcome
}

fn reply(history: &mut History, request: usize, attempt: usize) -> &mut pb::Session {
    let Outcome::Answered(reply) = outcome(history, request, attempt) else { panic!("no reply") };
    &mut Arc::make_mut(reply).session
}

fn refused(reason: &str) -> Outcome {
    Outcome::Refused(reason.into())
}

#[tokio::test]
async fn a_move_that_is_lost_invented_or_wrongly_refused_is_caught() {
    let cases: &[Case<History>] = &[
        (Rule::AnsweredIsStored, &|it| reply(it, SECOND_MOVE, 0).version += 9),
        (Rule::AnsweredIsStored, &|it| reply(it, READ, 0).view = None),
        (Rule::AnsweredIsStored, &|it| it.requests.push(it.requests[FIRST_MOVE].clone())),
        (Rule::AnsweredIsStored, &|it| {
            *outcome(it, REFUSED_MOVE, 0) = outcome(it, FIRST_MOVE, 0).clone();
        }),
        (Rule::StoredOnce, &|it| drop(it.requests.remove(SECOND_MOVE))),
        (Rule::RefusedIsNotStored, &|it| *outcome(it, SECOND_MOVE, 0) = refused("NOT_YOUR_TURN")),
        (Rule::RefusedForCause, &|it| *outcome(it, REFUSED_MOVE, 0) = refused("VERSION_AHEAD")),
        (Rule::RefusedForCause, &|it| *outcome(it, READ, 0) = refused("SESSION_NOT_FOUND")),
        (Rule::RefusedForCause, &|it| {
            it.requests[REFUSED_MOVE].operation = it.requests[SECOND_MOVE].operation.clone();
        }),
        (Rule::RetryGetsFirstAnswer, &|it| *outcome(it, FIRST_MOVE, 1) = refused("NOT_YOUR_TURN")),
        (Rule::RetryGetsFirstAnswer, &|it| reply(it, FIRST_MOVE, 1).viewer_seat = None),
    ];
    assert_caught(&played().await, History::violations, cases);
}

#[tokio::test]
async fn a_stale_read_a_wrong_stream_or_a_session_that_comes_back_is_caught() {
    let cases: &[Case<History>] = &[
        (Rule::NoReadGoesBack, &|it| {
            let (mut read, delete) = (it.requests[READ].clone(), &it.requests[DELETE].attempts[0]);
            (read.attempts[0].began, read.attempts[0].ended) = (delete.began, delete.ended);
            it.requests.push(read);
        }),
        (Rule::OneHistory, &|it| drop(it.log.remove(2))),
        (Rule::OneHistory, &|it| drop(it.log.pop())),
        (Rule::OneHistory, &|it| drop(it.watchers[0].steps.remove(2))),
        (Rule::OneHistory, &|it| drop(it.watchers[0].steps.pop())),
        (Rule::OneHistory, &|it| it.watchers[0].steps.swap(0, 1)),
        (Rule::OneHistory, &|it| it.watchers[0].steps.extend_from_within(..1)),
        (Rule::DeletedStaysDeleted, &|it| *outcome(it, 0, 1) = outcome(it, 0, 0).clone()),
        (Rule::DeletedStaysDeleted, &|it| {
            let outcome = outcome(it, DELETE - 1, 0).clone();
            let attempt = Attempt { began: Instant::now(), ended: Instant::now(), outcome };
            it.requests.push(Request {
                operation: Operation::Get(Default::default()),
                attempts: vec![attempt],
            });
        }),
    ];
    assert_caught(&played().await, History::violations, cases);
}

#[tokio::test]
async fn a_timeout_that_comes_twice_early_or_never_is_caught() {
    fn event(history: &mut History, index: usize) -> &mut pb::Event {
        history.log[index].event.as_mut().unwrap()
    }
    let history = timed_out().await;
    let timeout = history.timeouts().next().unwrap().1.event.as_ref().unwrap().version as usize - 1;
    let cases: &[Case<History>] = &[
        (Rule::FlagFallsOnce, &|it| event(it, timeout + 1).kind = event(it, timeout).kind.clone()),
        (Rule::FlagFallsOnce, &|it| event(it, timeout).time = event(it, 0).time),
        (Rule::FlagFallsOnce, &|it| {
            event(it, timeout).kind = Some(Kind::TimeGivenBack(Default::default()))
        }),
    ];
    assert_caught(&history, History::violations, cases);
}

#[tokio::test]
async fn a_feed_that_skips_or_a_session_that_changes_after_its_end_is_caught() {
    let ((deleted, gone), (kept, ending)) =
        (played().await.ending().unwrap(), timed_out().await.ending().unwrap());
    let mut original = FinalState::default();
    original.found.insert(kept.clone(), ending);
    original.endings.extend([(deleted.clone(), gone), (kept.clone(), ending)]);
    original.from_feed = original.endings.clone();
    let cases: &[Case<FinalState>] = &[
        (Rule::FeedSkipsNoEnd, &|it| _ = it.from_feed.remove(&kept)),
        (Rule::FeedSkipsNoEnd, &|it| it.from_feed.get_mut(&kept).unwrap().version -= 1),
        (Rule::FeedSkipsNoEnd, &|it| it.from_feed.get_mut(&deleted).unwrap().deleted = false),
        (Rule::FeedSkipsNoEnd, &|it| it.feed_refusal = Some("INVALID_CURSOR".into())),
        (Rule::StoredOnce, &|it| _ = it.from_feed.insert("a second create".into(), ending)),
        (Rule::AnsweredIsStored, &|it| it.found.clear()),
        (Rule::DeletedStaysDeleted, &|it| _ = it.found.insert(deleted.clone(), ending)),
    ];
    assert_caught(&original, FinalState::violations, cases);
}
