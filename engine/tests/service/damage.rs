//! Damaged data is never served, and affects only its own session.

use tonic::Code;

use crate::feed::{next, open, with_two_tenants};
use crate::sql::key_of;
use crate::support::*;

on_every_store!(
    durable: a_flipped_bit_in_a_commit_is_data_loss_and_the_owner_can_delete_the_session,
    a_wrong_head_or_link_is_data_loss,
    lists_and_the_feed_go_on_past_damage_and_show_only_the_truth,
    rows_that_release_1_changes_are_not_damage,
);

/// The checksum and its marker.
const CHECKSUM_BYTES: usize = 12;

async fn finished(client: &Client) -> Table {
    let table = client.start(NOUGHTS).await;
    client.play(&table, &QUICK_WIN).await;
    table
}

async fn assert_lost(client: &Client, table: &Table) -> String {
    assert_refused(
        client.call(table.watch(&table.owner, Some(0))).await,
        Code::DataLoss,
        "DATA_LOSS",
    );
    assert_refused(client.call(table.get(&table.owner)).await, Code::DataLoss, "DATA_LOSS")
}

async fn a_flipped_bit_in_a_commit_is_data_loss_and_the_owner_can_delete_the_session(
    store: TestStore,
) {
    let engine = store.launch().start();
    let client = engine.client();
    let undamaged = client.start(NOUGHTS).await;
    for case in 0..24 {
        let table = finished(&client).await;
        let row = format!("session = {} AND version = {}", key_of(&table.id), [2, 4, 9][case % 3]);
        let flip = |bytes: &mut Vec<u8>| {
            let place = (bytes.len() - 1) * case / 23;
            bytes[place] ^= 1 << (case % 8);
        };
        store.edit("commits", "data", &row, flip).await;
        assert_lost(&client, &table).await;
        assert!(engine.log.wait_for(&table.id).contains("damaged"));

        let as_player =
            pb::DeleteSessionRequest { seat_token: table.tokens[0].clone(), ..table.delete() };
        assert_refused(client.call(as_player).await, Code::DataLoss, "DATA_LOSS");
        let deleted = client.call(table.delete()).await.unwrap();
        assert_eq!(client.call(table.delete()).await.unwrap(), deleted);
        assert_refused(
            client.call(table.get(&table.owner)).await,
            Code::NotFound,
            "SESSION_NOT_FOUND",
        );
    }
    assert_eq!(store.number("SELECT count(*) FROM commits WHERE version > 0").await, 1);
    assert_eq!(client.play(&undamaged, &QUICK_WIN).await.winners, [0]);
}

async fn a_wrong_head_or_link_is_data_loss(store: TestStore) {
    let (_engine, [acme, other]) = with_two_tenants(store.launch());
    let foreign = finished(&other).await;
    let damage = [
        "UPDATE heads SET last_commit = (SELECT last_commit FROM heads WHERE session = THEIRS) WHERE session = OURS",
        "UPDATE heads SET last_commit = (SELECT previous FROM commits WHERE session = OURS AND version = 9) WHERE session = OURS",
        "UPDATE heads SET version = 6, last_commit = (SELECT previous FROM commits WHERE session = OURS AND version = 9) WHERE session = OURS",
        "UPDATE heads SET version = 11 WHERE session = OURS",
        "DELETE FROM heads WHERE session = OURS",
        "DELETE FROM commits WHERE session = OURS AND version = 4",
        "UPDATE commits SET previous = (SELECT last_commit FROM heads WHERE session = OURS) WHERE session = OURS",
        "UPDATE commits SET data = (SELECT data FROM commits WHERE session = THEIRS AND version = 4) WHERE session = OURS AND version = 4",
        "UPDATE commits SET data = substr(data, 1, 9) WHERE session = OURS",
        "UPDATE sessions SET set_back = 64 WHERE key = OURS",
    ];
    for sql in damage {
        let table = finished(&acme).await;
        store
            .run_sql(
                &sql.replace("OURS", &key_of(&table.id)).replace("THEIRS", &key_of(&foreign.id)),
            )
            .await;
        assert!(!assert_lost(&acme, &table).await.contains(&foreign.id), "{sql}");
        let by_key = pb::DeleteSessionRequest { seat_token: String::new(), ..table.delete() };
        assert!(other.call(by_key.clone()).await.is_err(), "{sql}");
        acme.call(by_key).await.expect(sql);
    }
    assert_eq!(store.number("SELECT count(*) FROM commits WHERE version > 0").await, 6);
    assert_eq!(other.history(&foreign, &foreign.owner).await.len(), 9);
}

async fn lists_and_the_feed_go_on_past_damage_and_show_only_the_truth(store: TestStore) {
    let (engine, [acme, other]) = with_two_tenants(store.launch());
    let mut tables = Vec::new();
    for client in [&acme, &acme, &acme, &other, &acme] {
        tables.push(finished(client).await);
    }
    let [summary, head, lost, foreign, _] = [0, 1, 2, 3, 4].map(|index| key_of(&tables[index].id));
    let mut expected = acme.call(pb::ListSessionsRequest::default()).await.unwrap().sessions;
    expected.retain(|session| session.id != tables[2].id);

    for key in [&summary, &lost] {
        store.edit("sessions", "summary", &format!("key = {key}"), |bytes| bytes[40] ^= 1).await;
    }
    store
        .run_sql(&format!(
            "UPDATE heads SET time = time + 64, to_move = 1 WHERE session = {head};
             DELETE FROM commits WHERE session = {lost} AND version = 4;
             UPDATE sessions SET tenant = 'acme' WHERE key = {foreign}"
        ))
        .await;
    assert_eq!(acme.call(pb::ListSessionsRequest::default()).await.unwrap().sessions, expected);
    let mut feed = open(&acme, "", false).await.unwrap();
    for session in expected.into_iter().rev() {
        assert_eq!(next(&mut feed).await.session, Some(session));
    }
    engine.log.wait_for(&tables[0].id);
    engine.log.wait_for(&tables[2].id);
}

/// Release 1 writes records without a checksum, and leaves the checksum of a head as it finds it.
async fn rows_that_release_1_changes_are_not_damage(store: TestStore) {
    let (mut engine, [acme, _]) = with_two_tenants(store.launch());
    let table = acme.start(NOUGHTS).await;
    let key = key_of(&table.id);
    let stale = store.number(&format!("SELECT checksum FROM heads WHERE session = {key}")).await;
    let before = acme.play(&table, &QUICK_WIN).await;
    let listed = acme.call(pb::ListSessionsRequest::default()).await.unwrap();

    let strip = |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() - CHECKSUM_BYTES);
    for version in [4, 9] {
        store
            .edit("commits", "data", &format!("session = {key} AND version = {version}"), strip)
            .await;
    }
    store.edit("sessions", "summary", &format!("key = {key}"), strip).await;
    store.run_sql(&format!("UPDATE heads SET checksum = {stale}")).await;
    assert_eq!(acme.call(pb::ListSessionsRequest::default()).await.unwrap(), listed);
    assert_eq!(acme.get(&table, &table.tokens[0]).await, before);
    engine.terminate();
    assert!(!engine.log.whole().contains("damaged"));
}
