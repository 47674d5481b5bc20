//! Each limit on requests is enforced at its configured value, and its refusal names the setting.

use std::fmt::Debug;

use futures_util::stream;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::operator::*;
use crate::support::*;

/// Asserts that a call was refused for exceeding this setting, and returns the refusal's message.
#[track_caller]
pub fn assert_over_limit<T: Debug>(
    outcome: Result<T, Status>,
    reason: &str,
    setting: &str,
) -> String {
    let info = outcome.as_ref().expect_err(setting).get_details_error_info();
    let retry = outcome.as_ref().expect_err(setting).get_details_retry_info();
    let why = assert_refused(outcome, Code::ResourceExhausted, reason);
    let can_pass = reason != EXCEEDED || setting == "max_watchers";
    assert_eq!(retry.and_then(|retry| retry.retry_delay).is_some(), can_pass, "{why}");
    assert!(why.ends_with(&format!("({setting})")), "{why}");
    assert_eq!(info.unwrap().metadata["limit"], setting);
    why
}

pub const EXCEEDED: &str = "LIMIT_EXCEEDED";

fn limited(setting: &str, value: usize) -> Launch {
    launch().env(&format!("PARLOR_{}", setting.to_uppercase()), value.to_string())
}

/// Checks that a request of size `limit` is accepted, and that a larger one is refused. `request`
/// builds a request of the given size.
async fn assert_limit_is<C: Call>(setting: &str, limit: usize, request: impl Fn(usize) -> C) {
    let engine = limited(setting, limit).start();
    engine.client().call(request(limit)).await.unwrap();
    assert_over_limit(engine.client().call(request(limit + 1)).await, EXCEEDED, setting);
}

#[tokio::test]
async fn names_labels_and_explored_moves_can_be_raised_or_lowered() {
    assert_limit_is("max_name_chars", 300, |length| {
        let seat = pb::SeatSpec { name: "é".repeat(length), ..Default::default() };
        pb::CreateSessionRequest { seats: vec![seat; 2], ..new_session(NOUGHTS) }
    })
    .await;
    assert_limit_is("max_label_chars", 5, |length| pb::CreateSessionRequest {
        labels: strings(&[("note", &"é".repeat(length))]),
        ..new_session(NOUGHTS)
    })
    .await;
    assert_limit_is("max_explored_moves", 3, |count| pb::ExplorePositionRequest {
        game_id: NOUGHTS.into(),
        moves: QUICK_WIN[..count].iter().map(|&text| text.into()).collect(),
        ..Default::default()
    })
    .await;
}

#[tokio::test]
async fn a_file_is_imported_up_to_its_limit() {
    let engine = launch().start();
    let (client, table) = (engine.client(), engine.client().start(NOUGHTS).await);
    client.play(&table, &QUICK_WIN).await;
    let (session_id, seat_token) = (table.id, table.owner);
    let export = pb::ExportSessionRequest { session_id, seat_token, ..Default::default() };
    let file = client.call(export).await.unwrap().data;
    assert_limit_is("max_file_bytes", 20_000, |size| {
        let mut data = file.clone();
        data.resize(size, b' ');
        pb::ImportSessionRequest { data, ..Default::default() }
    })
    .await;
}

#[tokio::test]
async fn a_full_session_takes_no_move_but_can_be_ended() {
    let engine = limited("max_session_events", 4).start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    let full = client.play(&table, &QUICK_WIN[..4 - table.created.version as usize]).await;
    let refused = client.submit(table.submit(to_move(&full), "c3")).await;
    assert_over_limit(refused, EXCEEDED, "max_session_events");
    client.call(table.resign(0)).await.unwrap();
}

#[tokio::test]
async fn a_tenant_at_its_session_limit_may_retry_and_may_create_once_one_ends() {
    let (engine, keys) = with_keys(limited("max_tenant_sessions", 2), ["acme", "globex"]);
    let [acme, globex] = keys.map(|key| client_with_key(&engine, &key));
    acme.start(NOUGHTS).await;
    let create = pb::CreateSessionRequest { request_id: unique_id(), ..new_session(NOUGHTS) };
    let table = acme.create(create.clone()).await;
    assert_over_limit(acme.call(new_session(NOUGHTS)).await, EXCEEDED, "max_tenant_sessions");
    assert_eq!(acme.create(create).await, table);
    globex.start(NOUGHTS).await;
    acme.call(table.abort()).await.unwrap();
    acme.start(NOUGHTS).await;
}

#[tokio::test]
async fn a_watcher_past_the_limit_gets_in_once_another_leaves() {
    let engine = limited("max_watchers", 1).start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    let first = client.watch(&table, &table.owner, None).await;
    let second = async || client.call(table.watch(&table.owner, None)).await;
    assert_over_limit(second().await, EXCEEDED, "max_watchers");
    drop(first);
    eventually("there is room", async || second().await.is_ok()).await;
}

#[tokio::test]
async fn each_request_on_a_play_stream_is_held_to_the_rate_and_each_message_to_the_size() {
    let engine = limited("max_call_rate", 5).args(["--max-message-bytes", "5000"]).start();
    let creates = |count| {
        let call = Some(pb::play_call::Call::Create(new_session(NOUGHTS)));
        pb::PlayRequest { calls: vec![pb::PlayCall { tag: 0, call }; count] }
    };
    let (sender, mut requests) = tokio::sync::mpsc::unbounded_channel();
    sender.send(creates(100)).unwrap();
    let requests = stream::poll_fn(move |context| requests.poll_recv(context));
    let mut replies = engine.client().sessions().play(requests).await.unwrap().into_inner();
    let mut reasons = Vec::new();
    while reasons.len() < 100 {
        let reply = in_time("a reply", replies.message()).await.unwrap().unwrap();
        reasons.extend(reply.items.into_iter().map(|item| match item.item {
            Some(pb::play_item::Item::Refused(refusal)) => {
                let delay = refusal.retry_delay.unwrap();
                assert!(delay.seconds == 0 && delay.nanos <= 200_000_000, "{delay}");
                refusal.reason
            }
            _ => "OK".into(),
        }));
    }
    reasons.sort();
    reasons.dedup();
    assert_eq!(reasons, ["OK", "RATE_LIMITED"]);

    sender.send(creates(1000)).unwrap();
    assert_over_limit(in_time("the end", replies.message()).await, EXCEEDED, "max_message_bytes");
}

#[tokio::test]
async fn a_request_with_a_great_many_fields_is_refused_before_it_is_decoded() {
    let engine = launch().start();
    let client = engine.client();
    let labels = |count: u32| (0..count).map(|key| (format!("{key:x}"), String::new())).collect();
    let import = pb::ImportSessionRequest { labels: labels(300_000), ..Default::default() };
    let create = pb::CreateSessionRequest { labels: labels(30_000), ..new_session(NOUGHTS) };
    let call = pb::PlayCall { tag: 0, call: Some(pb::play_call::Call::Create(create.clone())) };
    let play = client.sessions().play(stream::iter([pb::PlayRequest { calls: vec![call] }])).await;
    for outcome in [
        client.call(import).await.map(drop),
        client.call(create).await.map(drop),
        play.unwrap().into_inner().message().await.map(drop),
    ] {
        let why = assert_refused(outcome, Code::ResourceExhausted, EXCEEDED);
        assert_eq!(why, "labels has too many entries: this request may have 2048 fields");
    }
}
