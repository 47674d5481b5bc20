//! Replicas' reports of their watches. PostgreSQL has them, and so has memory, for the simulation.

use crate::fixtures::*;
use crate::pools::{oldest, open, search, table};

#[tokio::test]
async fn in_memory() {
    reports_apply_in_order_until_their_replica_is_forgotten(TestStore::memory()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn on_postgres() {
    reports_apply_in_order_until_their_replica_is_forgotten(TestStore::postgres()).await;
}

async fn reports_apply_in_order_until_their_replica_is_forgotten(store: TestStore) {
    let (store, replica) = (store.open().await, ReplicaId(-5));
    let (waiting, other) = (open(&store, table("a", 10)).await, SessionKey(99));
    let watched = |session, seats: &[u8]| Watched {
        session,
        seats: seats.into(),
        pool: Some(search(0).pool),
    };
    let report = async |number, changes: &[Watched], time| {
        let report = Report { replica, number, changes: changes.into() };
        store.report(report, Timestamp(time)).await.unwrap()
    };
    let seats = async || store.watched_seats(&[replica], &[waiting, other]).await.unwrap();
    let since = async |known| store.reported_since(replica, known).await.unwrap();
    let found = async |time| {
        oldest(&store, TableSearch { reported_after: Timestamp(time), ..search(10) }).await
    };

    assert!(!report(1, &[], 100).await);
    assert!(report(0, &[], 100).await);
    assert!(report(1, &[watched(waiting, b"x"), watched(other, b"y")], 100).await);
    assert!(report(2, &[watched(other, b"")], 200).await);
    assert!(!report(1, &[watched(other, b"y")], 300).await);
    assert!(!report(4, &[watched(other, b"y")], 300).await);
    assert_eq!(seats().await, [(waiting, b"x".to_vec())]);
    assert_eq!(since(1).await, Some(vec![other]));
    assert_eq!([found(199).await, found(200).await], ["a", ""]);
    assert_eq!(store.replicas(Timestamp(200)).await.unwrap(), []);

    assert!(report(2, &[], 400).await);
    assert_eq!(store.replicas(Timestamp(200)).await.unwrap(), [(replica, 2)]);
    for number in 3..=258 {
        assert!(report(number, &[watched(other, b"")], 400).await);
    }
    assert_eq!((since(1).await, since(2).await.map(|it| it.len())), (None, Some(256)));

    store.forget_replicas(Timestamp(399)).await.unwrap();
    assert_eq!(seats().await.len(), 1);
    store.forget_replicas(Timestamp(400)).await.unwrap();
    assert_eq!(seats().await, []);
    assert!(!report(258, &[], 500).await);
}
