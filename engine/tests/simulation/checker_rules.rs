//! Tests the checker's rules on offers, takebacks, matches, moderation and downtime: each must catch a real
//! history in which one thing has been altered. The fault test does the same for the other rules.

use std::sync::Arc;
use std::time::Duration;

use parlor_proto::v1 as pb;
use pb::event::Kind;
use pb::match_format::Format;
use tokio::time::sleep;

use crate::checker::log::kind;
use crate::checker::{History, Operation, Outcome, Rule};
use crate::clients::{Clients, Driver, clock, match_format, new_session};
use crate::cluster::games::NOUGHTS;
use crate::cluster::{Cluster, Condition};
use crate::world::World;

/// A match with a pause, a takeback, an outage, an agreed draw, a loss on time and a rematch.
async fn played(cluster: &Arc<Cluster>) -> History {
    let mut request = new_session(NOUGHTS, &["", ""]);
    (request.r#match, request.clock) = (match_format(Format::Games(3)), clock([2000, 1000, 0, 0]));
    let mut driver = Driver::open(&Clients::new(cluster), request).await;
    driver.play_all(&["b2", "a1"]).await;
    driver.send(driver.offer(0, pb::OfferKind::Takeback)).await;
    driver.send(driver.answer(1, true)).await;
    driver.send(driver.backend().pause()).await;
    driver.send(driver.backend().resume()).await;
    cluster.stop_store(Condition::Cut, Duration::from_secs(5)).await;
    driver.send(driver.offer(1, pb::OfferKind::Draw)).await;
    driver.send(driver.answer(0, true)).await;
    sleep(Duration::from_secs(10)).await;
    driver.read_log().await;
    driver.rematch(&[0, 1]).await;
    driver.into_history()
}

/// The first message of the log whose event matches the pattern.
macro_rules! first {
    ($history:expr, $pattern:pat) => {
        $history.log.iter_mut().find(|step| matches!(kind(step), $pattern)).unwrap()
    };
}

fn session(step: &mut pb::WatchSessionResponse) -> &mut pb::Session {
    step.session.as_mut().unwrap()
}

fn replace(step: &mut pb::WatchSessionResponse, kind: Kind) {
    step.event.as_mut().unwrap().kind = Some(kind);
}

fn refuse_first_offer(history: &mut History) {
    let mut requests = history.requests.iter_mut();
    let offer = requests.find(|it| matches!(it.operation, Operation::Offer { .. })).unwrap();
    offer.attempts[0].outcome = Outcome::Refused("OFFER_NOT_ALLOWED".into());
}

type Case = (Rule, fn(&mut History));

const CASES: &[Case] = &[
    (Rule::RefusedIsNotStored, refuse_first_offer),
    (Rule::StoredOnce, |it| {
        it.requests.retain(|it| !matches!(it.operation, Operation::Answer { .. }));
    }),
    (Rule::TurnsAreKept, |it| session(first!(it, Kind::GameStarted(_))).view = None),
    (Rule::TurnsAreKept, |it| {
        it.log.iter_mut().for_each(|step| session(step).seats[1].bot = "random".into());
    }),
    (Rule::OfferNeedsConsent, |it| {
        let declined = pb::OfferAnswered { seat: 1, offer_version: 5, accepted: false };
        replace(first!(it, Kind::OfferAnswered(_)), Kind::OfferAnswered(declined));
    }),
    (Rule::TakebackRestores, |it| {
        replace(first!(it, Kind::TookBack(_)), Kind::TookBack(pb::TookBack { to_version: 3 }));
    }),
    (Rule::TakebackRestores, |it| session(first!(it, Kind::TookBack(_))).view = None),
    (Rule::TakebackLeavesTime, |it| session(first!(it, Kind::TookBack(_))).seats[0].clock = None),
    (Rule::MatchFollowsFormat, |it| session(first!(it, Kind::GameEnded(_))).seats[0].score += 1),
    (Rule::MatchFollowsFormat, |it| {
        session(&mut it.log[0]).r#match = match_format(Format::Games(1));
    }),
    (Rule::MatchFollowsFormat, |it| {
        replace(first!(it, Kind::Finished(_)), Kind::Finished(Default::default()));
    }),
    (Rule::PauseStopsPlay, |it| session(first!(it, Kind::Resumed(_))).seats[0].clock = None),
    (Rule::AnsweredIsStored, |it| {
        replace(first!(it, Kind::Paused(_)), Kind::Resumed(Default::default()));
    }),
    (Rule::StoredOnce, |it| it.requests.retain(|it| !matches!(it.operation, Operation::Rule(_)))),
    (Rule::OneRematch, |it| {
        let outcome = &mut it.requests.last_mut().unwrap().attempts[0].outcome;
        let other = pb::Session { id: "other".into(), ..outcome.session().unwrap().clone() };
        *outcome = Outcome::answered(Some(other), Vec::new());
    }),
    (Rule::DowntimeIsFree, |it| {
        replace(first!(it, Kind::TimeGivenBack(_)), Kind::TimeGivenBack(Default::default()));
    }),
];

#[test]
fn each_rule_catches_a_history_that_breaks_it() {
    World::simulate(1, false, async |world| {
        let original = played(&Cluster::start(&world, 1).await).await;
        let broken = |history: &History| {
            let on_timeline = world.timeline.lock().check(history, 0).err();
            Vec::from_iter(history.violations().into_iter().chain(on_timeline).map(|it| it.rule))
        };
        assert_eq!(broken(&original), []);
        for (index, (rule, alter)) in CASES.iter().enumerate() {
            let mut altered = original.clone();
            alter(&mut altered);
            assert!(broken(&altered).contains(rule), "case {index}: {:?}", broken(&altered));
        }
    })
    .unwrap();
}
