//! Scripts for `Seat.connected` that need exact time, and the checker's rules for finds.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};
use parlor_proto::v1 as pb;
use tokio::time::{sleep, timeout};
use tonic::Status;

use crate::checker::{Finds, Operation, Rule};
use crate::cluster::games::NOUGHTS;
use crate::cluster::{Cluster, Condition};
use crate::world::World;

type Watch = BoxStream<'static, Result<pb::WatchSessionResponse, Status>>;

const PROMISED: Duration = Duration::from_secs(5);

fn with_two_hubs(script: impl AsyncFnOnce(Arc<Cluster>) + Send + 'static) {
    World::simulate(1, false, async |world| script(Cluster::start(&world, 2).await).await).unwrap();
}

/// Opens a table in a pool of its own, and returns its id.
async fn open_table(cluster: &Cluster, number: u64) -> String {
    let request =
        pb::FindSessionRequest { pool: number.to_string(), ..Finds::request(number, NOUGHTS) };
    cluster.hub(0).unwrap().find(request).await.unwrap().session.unwrap().id
}

async fn watch(cluster: &Cluster, hub: usize, id: &str, as_seat: Option<u32>) -> Watch {
    let request = pb::WatchSessionRequest {
        session_id: id.into(),
        as_seat,
        include_connected: true,
        ..Default::default()
    };
    let mut watch = cluster.hub(hub).unwrap().watch(request).await.unwrap();
    watch.next().await.unwrap().unwrap();
    watch
}

/// Whether the next message, which must come in time, says that seat 0 is connected.
async fn next_news(watch: &mut Watch, limit: Duration) -> bool {
    let message = timeout(limit, watch.next()).await.expect("news in time").unwrap().unwrap();
    message.session.unwrap().seats[0].connected.unwrap()
}

#[test]
fn another_hub_knows_in_time_who_is_connected() {
    with_two_hubs(async |cluster| {
        let (id, second) = (open_table(&cluster, 0).await, Duration::from_secs(1));
        let mut owner = watch(&cluster, 1, &id, None).await;
        assert!(!next_news(&mut owner, second).await);
        let seat = watch(&cluster, 0, &id, Some(0)).await;
        assert!(next_news(&mut owner, second).await);
        drop(seat);
        assert!(!next_news(&mut owner, second).await);
        let _seat = watch(&cluster, 0, &id, Some(0)).await;
        assert!(next_news(&mut owner, second).await);

        // The longer cut lasts until the store has forgotten the hub.
        for cut in [10, 200].map(Duration::from_secs) {
            cluster.database.impose(0, Condition::Cut, cut);
            assert!(!next_news(&mut owner, PROMISED).await);
            cluster.database.wait_out(0, Condition::Cut).await;
            assert!(next_news(&mut owner, PROMISED).await);
        }
        cluster.restart(0, second);
        assert!(!next_news(&mut owner, PROMISED).await);
    });
}

#[test]
fn a_watcher_that_does_not_read_is_told_only_the_present_state() {
    with_two_hubs(async |cluster| {
        let id = open_table(&cluster, 0).await;
        let mut slow = watch(&cluster, 0, &id, None).await;
        assert!(!next_news(&mut slow, PROMISED).await);
        for _ in 0..20 {
            drop(watch(&cluster, 0, &id, Some(0)).await);
            sleep(Duration::from_secs(1)).await;
        }
        let _seat = watch(&cluster, 0, &id, Some(0)).await;
        assert!(next_news(&mut slow, PROMISED).await);
        sleep(PROMISED).await;
        assert!(slow.next().now_or_never().is_none());
    });
}

#[test]
fn idle_watches_cause_no_more_reports_or_reads() {
    with_two_hubs(async |cluster| {
        let mut watches = Vec::new();
        for number in 0..50 {
            let id = open_table(&cluster, number).await;
            watches.push((
                watch(&cluster, 0, &id, Some(0)).await,
                watch(&cluster, 1, &id, None).await,
            ));
        }
        sleep(PROMISED).await;
        let rows = || {
            ["watched sessions reported", "watched sessions read"]
                .map(|it| cluster.world.counter(it))
        };
        let before = rows();
        assert!(before.iter().all(|&rows| rows >= 50));
        sleep(Duration::from_secs(90)).await;
        assert_eq!(rows(), before);
        // The other hub has no seat's watch, so it has never reported and only it reads.
        watches[7].0 = futures_util::stream::empty().boxed();
        sleep(PROMISED).await;
        assert_eq!(rows(), before.map(|rows| rows + 1));
    });
}

#[test]
fn the_checker_notices_a_find_with_no_seat_two_seats_or_two_answers() {
    with_two_hubs(async |cluster| {
        let (hub, mut finds) = (cluster.hub(0).unwrap(), Finds::default());
        for request in (1..=4).map(|number| Finds::request(number, NOUGHTS)) {
            finds.note(&request, Ok(hub.find(request.clone()).await.unwrap()));
        }
        for session_id in finds.table_ids() {
            let read = Operation::Get(pb::GetSessionRequest { session_id, ..Default::default() });
            let table = hub.send(read).await.session().unwrap().clone();
            finds.tables.insert(table.id.clone(), table);
        }
        let broken_by = |change: fn(&mut Finds)| {
            let mut finds = finds.clone();
            change(&mut finds);
            finds.violations().first().map(|violation| violation.rule)
        };
        assert_eq!(broken_by(|_| {}), None);
        assert_eq!(broken_by(|it| drop(it.tables.pop_first())), Some(Rule::FindTakesOneSeat));
        let second_table = |it: &mut Finds| {
            let copy = it.tables.values().next().unwrap().clone();
            it.tables.insert("another".into(), copy);
        };
        assert_eq!(broken_by(second_table), Some(Rule::FindTakesOneSeat));
        let same_player = |it: &mut Finds| {
            let seats = it.tables.values_mut().flat_map(|table| &mut table.seats);
            seats.for_each(|seat| seat.player_id = "ann".into());
        };
        assert_eq!(broken_by(same_player), Some(Rule::FindTakesOneSeat));
        let other_answer =
            |it: &mut Finds| it.note(&Finds::request(1, NOUGHTS), Ok(Default::default()));
        assert_eq!(broken_by(other_answer), Some(Rule::RetryGetsFirstAnswer));
    });
}
