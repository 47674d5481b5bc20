//! `FindSession` and `Seat.connected` across replicas.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use parlor_core::time::{Clock, Timestamp};
use parlor_store::Location;

use crate::harness::start_together;
use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PostgreSQL"]
async fn callers_on_two_replicas_fill_every_table_and_retries_take_no_second_seat() {
    let engines: [Process; 2] = start_together(&TestStore::postgres().launch());
    let [a, b] = engines.each_ref().map(Process::client);
    for pool in 0..10 {
        let pool = pool.to_string();
        let (first, second) = tokio::join!(a.find(find_in(&pool)), b.find(find_in(&pool)));
        assert_eq!((first.id, first.seat + second.seat), (second.id, 1));
    }

    let began = Instant::now();
    let finds = (0..200).map(async |number| {
        let (request, [one, other]) =
            (find_in(""), if number % 2 == 0 { [&a, &b] } else { [&b, &a] });
        if number % 5 > 0 {
            return one.find(request).await;
        }
        let (first, second) = tokio::join!(one.find(request.clone()), other.find(request));
        assert_eq!(first, second);
        first
    });
    let mut tables = BTreeMap::<String, Vec<u32>>::new();
    for found in join_all(finds).await {
        tables.entry(found.id).or_default().push(found.seat);
    }
    println!("200 callers were seated in {:.1?}", began.elapsed());
    assert_eq!(tables.len(), 100);
    assert!(tables.values().all(|seats| seats == &[0, 1] || seats == &[1, 0]), "{tables:?}");
    assert!(a.find(find_in("")).await.is_waiting());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PostgreSQL"]
async fn an_old_table_is_found_while_its_player_is_connected_to_any_replica() {
    let (store, clock) = (TestStore::postgres(), Clock::manual(Timestamp(1_800_000_000_000)));
    let start = async || {
        let opened = store.setting.parse::<Location>().unwrap().open(clock.clone()).await.unwrap();
        InProcess::start(opened, &[("outage_after", "366d")]).await
    };
    let (a, b) = (start().await, start().await);
    let as_ann = || pb::FindSessionRequest { player_id: "ann".into(), ..find_in("") };
    let (_absent, present) = (a.find(as_ann()).await, a.find(as_ann()).await);
    clock.advance(Duration::from_secs(11));
    let _watch = a.call(present.watch()).await.unwrap();
    eventually("the watch is known", async || b.connected(present.get()).await == [0]).await;
    assert_eq!(b.find(find_in("")).await.id, present.id);
    assert!(b.find(find_in("")).await.is_waiting());

    let (db, sql) = (store.connect().await, "SELECT count(*) FROM watched WHERE pool IS NULL");
    let has_left = async || db.query_one_scalar::<i64, _>(sql, &[]).await.unwrap() == 1;
    eventually("the game in play has left its pool", has_left).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PostgreSQL"]
async fn a_replica_learns_of_watches_on_another_until_that_is_killed() {
    let store = TestStore::postgres();
    let [mut doomed, survivor] = start_together(&store.launch());
    let (a, b) = (doomed.client(), survivor.client());
    let table = a.start(NOUGHTS).await;
    let mut asking = b.call(with_connected(table.watch(&table.tokens[0], None))).await.unwrap();
    asking.until_connected(&[0]).await;
    let watch = a.watch(&table, &table.tokens[1], None).await;
    asking.until_connected(&[0, 1]).await;
    drop(watch);
    asking.until_connected(&[0]).await;
    let _watch = a.watch(&table, &table.tokens[1], None).await;
    asking.until_connected(&[0, 1]).await;

    // A crash of the database empties these tables.
    store.connect().await.batch_execute("TRUNCATE replicas, watched, reports").await.unwrap();
    for client in [&a, &b] {
        let is_whole = async || client.connected(table.get(&table.owner)).await == [0, 1];
        eventually("both replicas have reported again", is_whole).await;
    }

    let mut asking = b.call(with_connected(table.watch(&table.owner, None))).await.unwrap();
    asking.until_connected(&[0, 1]).await;
    doomed.kill();
    let began = Instant::now();
    asking.until_connected(&[0]).await;
    println!("a killed replica's seat was connected for {:.1?} more", began.elapsed());
    assert_eq!(b.connected(table.get(&table.owner)).await, [0]);
}
