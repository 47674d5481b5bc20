//! `max_tenant_bytes`, and a disk that fills up.

use tonic::Code;

use crate::commands::*;
use crate::fixtures::*;

on_every_store!(
    imports_fill_a_tenants_quota_and_deleting_frees_it,
    a_tenants_total_follows_its_sessions,
);

/// Returns a request to delete each session that it imported, and the refusal.
async fn import_until_refused(
    client: &Client,
    import: &pb::ImportSessionRequest,
) -> (Vec<pb::DeleteSessionRequest>, tonic::Status) {
    let (mut deletes, mut request) = (Vec::new(), import.clone());
    while deletes.len() < 500 {
        match client.call(request.clone()).await {
            Ok(reply) => deletes.push(pb::DeleteSessionRequest {
                session_id: reply.session.unwrap().id,
                seat_token: reply.owner_token,
                ..Default::default()
            }),
            Err(status) => return (deletes, status),
        }
        request.request_id = unique_id();
    }
    panic!("no import was refused");
}

async fn imports_fill_a_tenants_quota_and_deleting_frees_it(store: TestStore) {
    let engine = store.launch().env("PARLOR_MAX_TENANT_BYTES", "500kB").start();
    let client = engine.client();
    let (in_play, ended) = (client.start(NOUGHTS).await, finished_session(&client).await);
    let import = import_of(&client, &ended).await;
    let (deletes, refusal) = import_until_refused(&client, &import).await;
    // Each has its 32 kB of labels in both its log and its summary.
    assert_eq!(deletes.len(), 8);

    let unread = pb::ImportSessionRequest { data: "no record".into(), ..Default::default() };
    let refusals = [
        Err(refusal),
        client.call(unread).await.map(drop),
        client.call(new_session(NOUGHTS)).await.map(drop),
    ];
    for refusal in refusals {
        let message = assert_refused(refusal, Code::ResourceExhausted, "LIMIT_EXCEEDED");
        assert_says(&message, "max_tenant_bytes");
    }
    let retried = client.call(import).await.unwrap();
    assert_eq!(retried.session.unwrap().id, deletes[0].session_id);
    client.play(&in_play, &QUICK_WIN).await;
    client.call(deletes[0].clone()).await.unwrap();
    client.start(NOUGHTS).await;
}

async fn a_tenants_total_follows_its_sessions(test_store: TestStore) {
    let store = test_store.open().await;
    let total = async || store.stored_bytes(TENANT).await.unwrap();
    let key = store.must_create(session("a")).await;
    store.must_create(NewSession { tenant: "other".into(), ..session("b") }).await;
    let created = total().await;
    assert_eq!(created, session("a").stored_bytes());

    store.must_append(Append { commit: vec![0; 10_000], ..next_commit(key, 1, 2) }).await;
    let listing = Some(listing("a", Status::Finished));
    store.must_append(Append { listing, ..next_commit(key, 2, 3) }).await;
    let ended = total().await;
    assert!((10_000..10_200).contains(&(ended - created)), "{created} to {ended}");
    store.purge(Timestamp(0)).await.unwrap();
    assert_eq!(total().await, ended);

    let snapshots = vec![(Snapshot { version: 3, data: vec![0; 500] }, None)];
    for replace_all in [false, false, true] {
        let (snapshots, requests) = (snapshots.clone(), Vec::new());
        _ = store
            .add_snapshots(NewSnapshots { key, revision: 0, snapshots, requests, replace_all })
            .await
            .unwrap();
        assert_eq!(total().await, ended + if test_store.setting == "memory" { 0 } else { 500 });
    }
    store.must_delete(deletion(key, 3)).await;
    assert_eq!(total().await, 0);
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn on_a_nearly_full_disk_games_go_on_and_deleting_makes_room() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

    let store = TestStore::sqlite();
    let engine = store.launch().start();
    let client = engine.client();
    let (in_play, ended) = (client.start(NOUGHTS).await, finished_session(&client).await);
    // The limit must be well above what the write-ahead log reaches, so most of it is taken up first.
    let ballast =
        "CREATE TABLE ballast AS SELECT zeroblob(26 << 20); PRAGMA wal_checkpoint(TRUNCATE)";
    store.run_sql(ballast).await;
    let limit = Rlimit { current: Some(32 << 20), ..getrlimit(Resource::Fsize) };
    prlimit(Some(engine.pid()), Resource::Fsize, limit).unwrap();

    let import = import_of(&client, &ended).await;
    let (deletes, refusal) = import_until_refused(&client, &import).await;
    let message = assert_refused(Err::<(), _>(refusal), Code::Unavailable, "STORE_UNAVAILABLE");
    assert_says(&message, "nearly full");
    client.play(&in_play, &QUICK_WIN).await;
    client.call(deletes[0].clone()).await.unwrap();
    store.command("delete", &["--anonymous", "--yes"]).unwrap();
    let import = pb::ImportSessionRequest { request_id: unique_id(), ..import };
    assert!(import_until_refused(&client, &import).await.0.len() > deletes.len() / 2);
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn a_session_can_be_deleted_while_the_write_ahead_log_cannot_grow() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

    let store = TestStore::sqlite();
    let engine = store.launch().start();
    let ended = finished_session(&engine.client()).await;
    let log = store.sqlite_file().with_extension("db-wal").metadata().unwrap().len();
    let limit = Rlimit { current: Some(log + 100), ..getrlimit(Resource::Fsize) };
    prlimit(Some(engine.pid()), Resource::Fsize, limit).unwrap();
    engine.client().call(ended.delete()).await.unwrap();
}
