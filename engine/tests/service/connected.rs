//! `Seat.connected`, on one engine.

use futures_util::stream::{self, StreamExt};
use tonic::Code;

use crate::feed::with_two_tenants;
use crate::support::*;

on_every_store!(a_seat_is_connected_while_it_has_a_watch_open);

async fn a_seat_is_connected_while_it_has_a_watch_open(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let mut plain = engine.watch(&table, &table.owner, Some(0)).await;
    let mut asking = engine.call(with_connected(table.watch(&table.owner, None))).await.unwrap();
    assert_eq!(asking.next().await.session.unwrap(), table.created);
    assert_eq!(connected_seats(&asking.next().await.session.unwrap()), [0; 0]);

    let first = engine.watch(&table, &table.tokens[1], None).await;
    let second = engine.watch(&table, &table.tokens[1], None).await;
    let message = asking.next().await;
    let session = message.session.unwrap();
    assert_eq!((message.event, session.version), (None, table.created.version));
    assert_eq!(connected_seats(&session), [1]);

    drop(first);
    let mut own = engine.call(with_connected(table.watch(&table.tokens[0], None))).await.unwrap();
    own.until_connected(&[0, 1]).await;
    assert_eq!(connected_seats(&asking.next().await.session.unwrap()), [0, 1]);
    assert_eq!(engine.connected(table.get(&table.tokens[0])).await, [0, 1]);
    assert_eq!(engine.get(&table, &table.owner).await, table.created);

    let moved = engine.play(&table, &QUICK_WIN[..1]).await;
    drop(second);
    assert_eq!(asking.until_connected(&[0]).await.version, moved.version);
    assert_eq!(plain.until(moved.version).await, engine.history(&table, &table.owner).await);
    let without_token = pb::GetSessionRequest { include_connected: true, ..table.get("") };
    assert_refused(engine.call(without_token).await, Code::PermissionDenied, "BAD_TOKEN");
}

#[tokio::test]
async fn news_of_connections_leaves_the_events_as_they_are() {
    let engine = TestStore::memory().serve().await;
    let table = engine.start(NOUGHTS).await;
    engine.play(&table, &QUICK_WIN[..2]).await;
    let request = with_connected(table.watch(&table.owner, Some(0)));
    let watch = engine.call(request).await.unwrap();
    for text in &QUICK_WIN[2..] {
        let mut own =
            engine.call(with_connected(table.watch(&table.tokens[0], None))).await.unwrap();
        own.until_connected(&[0]).await;
        engine.play(&table, &[text]).await;
    }
    let messages = watch.rest().await;
    for pair in messages.windows(2).filter(|pair| pair[1].event.is_none()) {
        let [before, mut news] = [0, 1].map(|index| pair[index].session.clone().unwrap());
        news.seats.iter_mut().zip(&before.seats).for_each(|(it, old)| it.connected = old.connected);
        assert_eq!(news, before);
    }
    let (events, news): (Vec<_>, Vec<_>) = messages.into_iter().partition(|it| it.event.is_some());
    assert_eq!(events, engine.history(&table, &table.owner).await);
    assert!(!news.is_empty());
}

#[tokio::test]
async fn a_watch_counts_by_as_seat_and_over_play_and_only_while_it_holds_the_seat() {
    let (_engine, [acme, _]) = with_two_tenants(TestStore::memory().launch());
    let table = acme.start(NOUGHTS).await;
    let mut owner = acme.call(with_connected(table.watch("", None))).await.unwrap();
    let call = pb::play_call::Call::Watch(table.watch(&table.tokens[0], None));
    let calls = vec![pb::PlayCall { tag: 1, call: Some(call) }];
    let requests = stream::iter([pb::PlayRequest { calls }]).chain(stream::pending());
    let _play = acme.sessions().play(acme.request(requests)).await.unwrap();
    let as_seat = pb::WatchSessionRequest { as_seat: Some(1), ..table.watch("", None) };
    let _watch = acme.call(as_seat).await.unwrap();
    owner.until_connected(&[0, 1]).await;

    // The key still acts as its seat after a reset, and the old token does not.
    for seat in [1, 0] {
        let session_id = table.id.clone();
        acme.call(pb::ResetSeatTokenRequest { session_id, seat, ..Default::default() })
            .await
            .unwrap();
    }
    owner.until_connected(&[1]).await;
    let (session_id, bot) = (table.id.clone(), "random".into());
    let replace = pb::ReplaceSeatRequest { session_id, seat: 1, bot, ..Default::default() };
    let replaced = acme.call(replace).await.unwrap().session.unwrap();
    assert_eq!(acme.connected(table.get("")).await, [0; 0]);
    assert_eq!(owner.until_connected(&[]).await.version, replaced.version);
}

#[tokio::test]
async fn a_seat_that_is_left_is_not_connected_and_nor_is_its_next_player() {
    let engine = TestStore::memory().serve().await;
    let table = engine.create(open_seats(NOUGHTS, &[true, true])).await;
    let seat_token = engine.call(table.join("Ann")).await.unwrap().seat_token;
    let _watch = engine.watch(&table, &seat_token, None).await;
    assert_eq!(engine.connected(table.get(&table.owner)).await, [0]);
    let session_id = table.id.clone();
    engine
        .call(pb::LeaveSessionRequest { session_id, seat_token, ..Default::default() })
        .await
        .unwrap();
    engine.call(table.join("Bob")).await.unwrap();
    assert_eq!(engine.connected(table.get(&table.owner)).await, [0; 0]);
}
