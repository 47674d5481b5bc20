//! The bugs that the simulation has found, each as a short script. A seed would not keep one, since
//! any change to the engine or to the clients gives it another meaning.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use parlor_proto::v1 as pb;
use pb::match_format::Format;
use tokio::time::{sleep, timeout};

use crate::checker::log::{time_millis, to_move};
use crate::clients::{Clients, Driver, Pace, clock, match_format, new_session};
use crate::cluster::games::{NOUGHTS, PEBBLES, SEARCH_TIME};
use crate::cluster::{Cluster, Condition};
use crate::world::World;

const HOUR_MILLIS: i64 = 3_600_000;

/// Runs a script that ends a session, and then checks that session's history.
fn check_script(seed: u64, script: impl AsyncFnOnce(&Arc<Clients>) -> Driver + Send + 'static) {
    World::simulate(seed, false, async |world| {
        let clients = Clients::new(&Cluster::start(&world, 1).await);
        // An outage can be told only from a gap after a first heartbeat.
        sleep(Duration::from_millis(100)).await;
        let checked = async {
            let mut driver = script(&clients).await;
            driver.read_log().await;
            driver.check();
        };
        timeout(Duration::from_secs(300), checked).await.expect("the session is stuck");
        assert!(world.violations().is_empty(), "{:#?}", world.violations());
    })
    .unwrap();
}

#[test]
fn a_watch_resumes_at_the_end_of_a_match_whose_last_game_had_a_takeback() {
    check_script(1, async |clients| {
        let mut request = new_session(PEBBLES, &["", ""]);
        request.r#match = match_format(Format::BestOf(3));
        let mut driver = Driver::open(clients, request).await;
        let seat = to_move(&driver.seen)[0];
        driver.read(Some(seat)).await;
        let first_move = driver.seen.view.as_ref().unwrap().legal_moves[0].clone();
        driver.send(driver.play(seat, &first_move)).await;
        driver.send(driver.offer(seat, pb::OfferKind::Takeback)).await;
        driver.send(driver.answer(1 - seat, true)).await;
        driver.send(driver.resign(seat, true)).await;
        driver.add_watcher(driver.seen.version - 1, Pace::Quick);
        driver
    });
}

#[test]
fn bots_keep_their_time_after_the_system_clock_is_set_back() {
    check_script(1, async |clients| {
        clients.cluster.database.clock.step(-HOUR_MILLIS);
        sleep(Duration::from_secs(1)).await;
        let mut request = new_session(NOUGHTS, &["casual", "casual"]);
        request.clock = clock([0, 0, 0, 10_000]);
        let mut driver = Driver::open(clients, request).await;
        sleep(Duration::from_secs(2)).await;
        driver.read(None).await;
        // A bot that takes itself for late does not wait for its search.
        let [began, ended] = [driver.seen.create_time, driver.seen.update_time].map(time_millis);
        assert!(ended - began >= 4 * SEARCH_TIME.as_millis() as i64, "{:?}", driver.seen);
        driver
    });
}

#[test]
fn no_clock_is_charged_while_the_reply_to_a_heartbeat_is_held_up() {
    // The second freeze must begin just as a heartbeat has reached the store.
    for seed in 0..24 {
        check_script(seed, async |clients| {
            let mut request = new_session(NOUGHTS, &["", ""]);
            request.clock = clock([0, 0, 0, 2000]);
            let mut driver = Driver::open(clients, request).await;
            let freeze_twice = async {
                clients.cluster.stop_store(Condition::Frozen, Duration::from_secs(3)).await;
                clients.world.pause(1..=3).await;
                clients.cluster.stop_store(Condition::Frozen, Duration::from_secs(4)).await;
            };
            let read = async {
                sleep(Duration::from_millis(2900)).await;
                driver.read(None).await;
            };
            futures_util::future::join(freeze_twice, read).await;
            driver
        });
    }
}

#[test]
fn a_follower_of_the_feed_that_stalls_during_a_shared_read_holds_up_no_other() {
    // Every follower is woken this often, even if nothing has changed.
    const WAKE_INTERVAL: Duration = Duration::from_secs(31);
    check_script(1, async |clients| {
        let hub = clients.cluster.hub(0).unwrap();
        let open = async || hub.follow_feed(Default::default()).await.unwrap();
        let (mut stalled, mut reading) = (open().await, open().await);
        // The first message only gives a cursor.
        assert!(stalled.next().await.is_some() && reading.next().await.is_some());
        sleep(WAKE_INTERVAL).await;
        assert!(stalled.next().now_or_never().is_none());
        sleep(WAKE_INTERVAL).await;

        let mut driver = Driver::open(clients, new_session(NOUGHTS, &["", ""])).await;
        let change = reading.next().await.unwrap().unwrap();
        assert_eq!(change.session.unwrap().id, driver.id);
        driver.send(driver.abort()).await;
        driver
    });
}
