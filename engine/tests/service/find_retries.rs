//! `FindSession`: retries and quotas.

use futures_util::future::join_all;
use tonic::Code;

use crate::feed::with_two_tenants;
use crate::support::*;
use crate::timed::ManualClockEngine;

on_every_store!(
    copies_of_a_request_share_one_seat,
    a_tenant_at_its_quota_can_join_and_retry_but_not_open,
    a_retry_does_not_bring_back_a_deleted_table,
);
on_every_store!(durable: a_retry_gets_its_seat_after_a_crash_and_in_a_copy_of_the_store);

async fn copies_of_a_request_share_one_seat(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[]).await;
    let (requests, mut answers) = ([find_in(""), find_in("")], Vec::new());
    for (seat, request) in (0..).zip(&requests) {
        let copies = join_all((0..6).map(|_| engine.find(request.clone()))).await;
        assert!(copies.iter().all(|copy| *copy == copies[0] && copy.seat == seat));
        answers.extend(copies.into_iter().take(1));
    }
    assert_eq!(answers[0].id, answers[1].id);

    let waiting = engine.find(find_in("")).await;
    for (request, answer) in requests.into_iter().zip(answers) {
        assert_eq!(engine.find(request.clone()).await, answer);
        for other in [
            pb::FindSessionRequest { name: "Eve".into(), ..request.clone() },
            pb::FindSessionRequest { pool: "rated".into(), ..request },
        ] {
            let status = engine.call(other).await.unwrap_err();
            assert_eq!(reason(&status), "REQUEST_ID_REUSED");
        }
    }
    assert_eq!(engine.find(find_in("")).await.id, waiting.id);
    assert!(engine.find(find_in("rated")).await.is_waiting());
}

async fn a_tenant_at_its_quota_can_join_and_retry_but_not_open(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[("max_tenant_sessions", "1")]).await;
    let (opening, refused) = (find_in(""), find_in("rated"));
    let opened = engine.find(opening.clone()).await;
    let status = engine.call(refused.clone()).await.unwrap_err();
    assert_eq!(reason(&status), "LIMIT_EXCEEDED");
    assert_eq!(engine.find(opening).await, opened);
    // The refusal has not used up its request id.
    let joining = pb::FindSessionRequest { pool: String::new(), ..refused };
    assert_eq!(engine.find(joining).await.id, opened.id);
}

async fn a_retry_does_not_bring_back_a_deleted_table(store: TestStore) {
    let (_engine, [acme, _]) = with_two_tenants(store.launch());
    let request = find_in("");
    let found = acme.find(request.clone()).await;
    acme.call(found.leave()).await.unwrap();
    assert_eq!(acme.find(request.clone()).await, found);
    acme.call(pb::DeleteSessionRequest { session_id: found.id, ..Default::default() })
        .await
        .unwrap();
    assert_refused(acme.call(request).await, Code::NotFound, "SESSION_NOT_FOUND");
    assert!(acme.find(find_in("")).await.is_waiting());
}

async fn a_retry_gets_its_seat_after_a_crash_and_in_a_copy_of_the_store(target: TestStore) {
    let source = TestStore::sqlite();
    let mut engine = source.launch().start();
    let (client, requests) = (engine.client(), [find_in(""), find_in(""), find_in("")]);
    let opened = client.find(requests[0].clone()).await;
    let _watch = client.call(opened.watch()).await.unwrap();
    let joined = client.find(requests[1].clone()).await;
    let answers = [opened, joined, client.find(requests[2].clone()).await];
    engine.kill();
    for arguments in
        [["copy", &source.setting, &target.setting].as_slice(), &["check", &target.setting]]
    {
        let output = Launch::bare().args(["store"]).args(arguments).command().output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    let engine = target.serve().await;
    for (request, answer) in requests.into_iter().zip(&answers) {
        assert_eq!(engine.find(request).await, *answer);
    }
    let _watch = engine.call(answers[2].watch()).await.unwrap();
    assert_eq!(engine.find(find_in("")).await.id, answers[2].id);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_that_was_handed_to_a_bot_is_passed_over() {
    let (_engine, [acme, _]) = with_two_tenants(TestStore::memory().launch());
    let first = acme.find(find_in("")).await;
    let (session_id, bot) = (first.id.clone(), "random".into());
    acme.call(pb::ReplaceSeatRequest { session_id, bot, ..Default::default() }).await.unwrap();
    assert_ne!(acme.find(find_in("")).await.id, first.id);
}
