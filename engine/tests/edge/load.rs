//! The limits that guard the engine itself: size, rate and calls in flight.

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::limits::{EXCEEDED, assert_over_limit};
use crate::operator::*;
use crate::support::*;
use crate::wire::{framed, open_call};

const GET_GAME: &str = "/parlor.v1.GameService/GetGame";
const MEBIBYTE: usize = 1024 * 1024;

/// A valid request that encodes to this many bytes. That is exact from 200 to 16,000 bytes, and
/// larger requests are one byte longer.
fn padded(bytes: usize) -> pb::GetGameRequest {
    pb::GetGameRequest { game_id: NOUGHTS.to_owned() + &" ".repeat(bytes - 3 - NOUGHTS.len()) }
}

#[tokio::test]
async fn a_message_past_the_limit_is_refused_by_name_before_it_has_arrived() {
    let engine = launch().args(["--max-message-bytes", "2 KiB"]).start();
    let client = engine.client();
    client.call(padded(2048)).await.unwrap();
    let why = assert_over_limit(client.call(padded(2049)).await, EXCEEDED, "max_message_bytes");
    assert_eq!(why, "the request is 2049 bytes, and the limit is 2048 (max_message_bytes)");

    let (_unfinished, answer) = open_call(&client, GET_GAME, vec![0, 255, 255, 255, 255].into());
    assert_over_limit(in_time("the refusal", answer).await, EXCEEDED, "max_message_bytes");
    cheap_call(&client).await.unwrap();
}

#[tokio::test]
async fn the_size_limit_can_be_raised_past_that_of_grpc() {
    let engine = launch().args(["--max-message-bytes", "6MiB"]).start();
    engine.client().call(padded(5 * MEBIBYTE)).await.unwrap();
}

#[tokio::test]
async fn a_tenants_keys_share_a_rate_that_nobody_else_can_spend() {
    let launch = launch().args(["--max-call-rate", "2"]);
    let (engine, [globex, acme, also_acme @ ..]) =
        with_keys(launch, ["globex", "acme", "acme", "acme", "acme"]);
    let [acme, globex] = [acme, globex].map(|key| client_with_key(&engine, &key));
    let is_limited = async |client: &Client| match cheap_call(client).await {
        Ok(()) => false,
        refused => assert_over_limit(refused, "RATE_LIMITED", "max_call_rate").contains("2 calls"),
    };
    let stranger = engine.client();
    eventually("a stranger is limited", async || is_limited(&stranger).await).await;
    assert!(!is_limited(&acme).await && !is_limited(&engine.client()).await);

    eventually("acme is limited", async || is_limited(&acme).await).await;
    assert!(!is_limited(&globex).await);
    // A key that had a bucket of its own would never be refused its first call.
    let mut shared = false;
    for unused in also_acme {
        eventually("acme is limited", async || is_limited(&acme).await).await;
        shared |= is_limited(&client_with_key(&engine, &unused)).await;
    }
    assert!(shared);
    eventually("acme is served again", async || !is_limited(&acme).await).await;
}

#[tokio::test]
async fn ten_times_the_calls_in_flight_are_shed_and_the_engine_recovers() {
    const LIMIT: usize = 50;
    let launch = launch().args(["--max-calls-in-flight", &LIMIT.to_string()]);
    let (engine, [key]) = with_keys(launch, ["acme"]);
    let (stranger, tenant) = (engine.client(), client_with_key(&engine, &key));
    let request = Bytes::from(framed(&padded(200)));
    let (unfinished, mut answers): (Vec<_>, FuturesUnordered<_>) =
        (0..10 * LIMIT).map(|_| open_call(&stranger, GET_GAME, request.clone())).unzip();
    // A quarter of the calls are kept for requests that arrive at once, which these do not.
    let admitted = LIMIT - LIMIT / 4;
    for _ in admitted..10 * LIMIT {
        let answer = in_time("a refusal", answers.next()).await.unwrap();
        assert_over_limit(answer, "OVERLOADED", "max_calls_in_flight");
    }

    let table = tenant.start(NOUGHTS).await;
    tenant.play(&table, &QUICK_WIN).await;
    HealthClient::new(stranger.channel.clone()).check(HealthCheckRequest::default()).await.unwrap();

    drop(unfinished);
    let served: Vec<_> = in_time("the rest", answers.map(Result::unwrap).collect()).await;
    assert_eq!(served.len(), admitted);
    eventually("it has recovered", async || cheap_call(&stranger).await.is_ok()).await;
}

#[tokio::test]
async fn a_flood_of_large_requests_leaves_memory_bounded_and_small_ones_served() {
    const ADMITTED: usize = 8;
    let engine = launch().args(["--max-bytes-in-flight", "17MiB"]).start();
    let client = engine.client();
    cheap_call(&client).await.unwrap();
    let memory = || metric(&engine, "process_resident_memory_bytes") as usize;
    let before = memory();

    let request = Bytes::from(framed(&padded(2 * MEBIBYTE)));
    let (unfinished, mut answers): (Vec<_>, FuturesUnordered<_>) =
        (0..20 * ADMITTED).map(|_| open_call(&client, GET_GAME, request.clone())).unzip();
    for _ in 0..19 * ADMITTED {
        let answer = in_time("a refusal", answers.next()).await.unwrap();
        assert_over_limit(answer, "OVERLOADED", "max_bytes_in_flight");
    }
    cheap_call(&client).await.unwrap();
    drop(unfinished);
    in_time("the rest", answers.map(Result::unwrap).count()).await;
    let grown = memory().saturating_sub(before) / MEBIBYTE;
    assert!(before > 0 && grown < 100, "320 MiB were offered, and memory grew by {grown} MiB");
    eventually("it has recovered", async || client.call(padded(MEBIBYTE)).await.is_ok()).await;
}

#[tokio::test]
async fn open_watches_are_not_calls_in_flight() {
    let engine = launch().args(["--max-calls-in-flight", "2"]).start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    let mut watches = Vec::new();
    for _ in 0..10 {
        watches.push(client.watch(&table, &table.owner, None).await);
    }
    let last = client.play(&table, &QUICK_WIN).await;
    join_all(watches.iter_mut().map(|watch| watch.until(last.version))).await;
}

#[tokio::test]
async fn a_write_counts_as_in_flight_after_its_client_has_hung_up() {
    let store = TestStore::sqlite();
    let engine = launch_on(store.clone()).args(["--max-calls-in-flight", "1"]).start();
    let client = engine.client();
    let lock = store.hold_commits();
    let create = async { while client.call(new_session(NOUGHTS)).await.is_err() {} };
    tokio::select! {
        () = create => panic!("the store is locked"),
        () = eventually("the write is waiting", async || {
            cheap_call(&client).await.is_err() && cheap_call(&client).await.is_err()
        }) => {}
    }
    eventually("it is cancelled", async || call_count(&engine, "CreateSession", "CANCELLED") > 0.0)
        .await;
    assert_over_limit(cheap_call(&client).await, "OVERLOADED", "max_calls_in_flight");

    drop(lock);
    eventually("it is no longer in flight", async || cheap_call(&client).await.is_ok()).await;
}
