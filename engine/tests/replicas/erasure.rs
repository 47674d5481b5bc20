//! Once a player is erased, no replica shows them again, or stores them again.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use futures_util::future::join_all;
use parlor_proto::v1::match_format::Format;

use crate::harness::{start_together, with_key};
use crate::support::*;

fn replicas(store: &TestStore) -> ([Process; 2], [Client; 2]) {
    let (launch, key) = with_key(store.launch());
    let engines = start_together(&launch);
    let clients = engines.each_ref().map(|it| it.client().with_header("authorization", &key));
    (engines, clients)
}

fn rematch(table: &Table) -> pb::RematchRequest {
    pb::RematchRequest { session_id: table.id.clone(), as_seat: Some(1), ..Default::default() }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_replica_with_an_older_copy_neither_shows_nor_stores_the_player() {
    let store = TestStore::postgres();
    let (_engines, [eraser, stale]) = replicas(&store);
    let requests = [(); 6].map(|()| ERASED.against(OPPONENT));
    let tables = join_all(requests.clone().map(|request| stale.create(request))).await;
    let [retried, read, resigned, watched, deleted, rematched] = &tables[..] else { panic!() };
    for table in [deleted, rematched] {
        stale.play(table, &QUICK_WIN).await;
        stale.get(table, "").await;
    }
    let mut watch = stale.watch(watched, "", Some(0)).await;
    assert!(ERASED.is_in(&watch.until(watched.created.version).await));
    eraser.erase(ERASED).await.unwrap();

    let again = stale.create(requests[0].clone()).await;
    assert!(again.id == retried.id && !ERASED.is_in(&again));
    assert!(!ERASED.is_in(&stale.get(read, "").await));
    assert!(!ERASED.is_in(&stale.call(resigned.resign(0)).await.unwrap()));
    eraser.play(watched, &QUICK_WIN).await;
    assert!(!ERASED.is_in(&watch.rest().await));
    assert!(!ERASED.is_in(&stale.history(watched, "").await));
    stale.call(deleted.delete()).await.unwrap();
    assert!(!ERASED.is_in(&stale.call(rematch(rematched)).await.unwrap()));
    store.assert_erased(ERASED).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn an_erasure_wins_races_with_moves_rematches_deletions_and_another_erasure() {
    let store = TestStore::postgres();
    let (_engines, [a, b]) = replicas(&store);
    let ended = join_all((0..40).map(async |_| {
        let table = b.create(ERASED.against(OPPONENT)).await;
        b.call(table.resign(0)).await.unwrap();
        table
    }));
    let ended = ended.await;
    let r#match = Some(pb::MatchFormat { format: Some(Format::Games(999)) });
    let busy = b.create(pb::CreateSessionRequest { r#match, ..ERASED.against(OPPONENT) }).await;
    let is_erased = AtomicBool::new(false);
    let erase = async {
        let (first, second) = tokio::join!(a.erase(ERASED), b.erase(OPPONENT));
        is_erased.store(true, SeqCst);
        first.and(second).unwrap();
    };
    let play = async {
        while !is_erased.load(SeqCst) {
            b.play(&busy, &QUICK_WIN).await;
        }
    };
    let copy_and_delete = join_all(ended.iter().rev().map(async |table| {
        eventually("the rematch is made", async || b.call(rematch(table)).await.is_ok()).await;
        b.call(table.delete()).await.unwrap();
    }));
    tokio::join!(erase, play, copy_and_delete);
    for person in [ERASED, OPPONENT] {
        store.assert_erased(person).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn news_of_a_connection_does_not_show_an_erased_player() {
    let store = TestStore::postgres();
    let (_engines, [eraser, stale]) = replicas(&store);
    let table = stale.create(ERASED.against(OPPONENT)).await;
    let after = Some(table.created.version);
    let request = pb::WatchSessionRequest { include_connected: true, ..table.watch("", after) };
    let mut watch = stale.call(request).await.unwrap();
    assert!(ERASED.is_in(&watch.next().await));
    eraser.erase(ERASED).await.unwrap();

    let _opponent = eraser.watch(&table, &table.tokens[1], None).await;
    let news = watch.next().await;
    assert!(!ERASED.is_in(&news) && news.session.unwrap().seats[1].connected());
}
