//! Clients that do not read their replies. `engine/benches/floods.py` has these loads at full size.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use parlor_proto::v1::play_call::Call;
use parlor_proto::v1::play_item::Item;

use crate::limits::assert_over_limit;
use crate::operator::*;
use crate::support::*;
use crate::wire::{call, connect, framed, read};

const GET: &str = "/parlor.v1.SessionService/GetSession";
const PLAY: &str = "/parlor.v1.SessionService/Play";
const WATCH: &str = "/parlor.v1.SessionService/WatchSession";
pub const SMALL_WINDOW: u32 = 1024;

pub fn large_labels() -> BTreeMap<String, String> {
    (0..32).map(|key| (key.to_string(), "🎲".repeat(1000))).collect()
}

/// A finished public game, each of whose messages is 128 kB.
pub async fn large_session(client: &Client) -> Table {
    let labels = large_labels();
    let table = client
        .create(pb::CreateSessionRequest { labels, public: true, ..new_session(NOUGHTS) })
        .await;
    client.play(&table, &QUICK_WIN).await;
    table
}

fn resident_mebibytes(engine: &Process) -> f64 {
    metric(engine, "process_resident_memory_bytes") / f64::from(1 << 20)
}

#[tokio::test]
async fn unread_watches_hold_little_starve_no_reader_and_lose_nothing() {
    let engine = launch().env("PARLOR_MAX_UNSENT_BYTES", "4MiB").start();
    let table = large_session(&engine.client()).await;
    let history = engine.client().history(&table, "").await;
    let (before, connection) = (resident_mebibytes(&engine), connect(&engine, SMALL_WINDOW).await);
    let watch = table.watch("", Some(0));
    let watches = (0..500).map(|_| call(&connection, WATCH, &[], framed(&watch)));
    let mut watches = join_all(watches).await;
    let calls = (0..3).map(|tag| pb::PlayCall { tag, call: Some(Call::Watch(watch.clone())) });
    let play = framed(&pb::PlayRequest { calls: calls.collect() });
    let mut plays = join_all((0..100).map(|_| call(&connection, PLAY, &[], play.clone()))).await;

    assert!(engine.client().history(&table, "").await == history);
    let grown = resident_mebibytes(&engine) - before;
    assert!(grown < 45.0, "one message for each stream is 73 MiB, and memory grew by {grown}");

    // These two have long since lost their places in the budget.
    assert!(read::<pb::WatchSessionResponse>(watches.remove(0)).await.unwrap() == history);
    let replies = read::<pb::PlayResponse>(plays.remove(0)).await.unwrap();
    let items = replies.into_iter().flat_map(|reply| reply.items).filter(|item| item.tag == 2);
    let expected =
        history.into_iter().map(Item::Watched).chain([Item::WatchEnded(pb::WatchEnded {})]);
    assert!(items.filter_map(|item| item.item).eq(expected));
}

#[tokio::test]
async fn unread_single_replies_take_only_their_share_and_give_way_once_they_stall() {
    let (engine, keys) = with_keys(launch().args(["--max-unsent-bytes", "2MiB"]), ["acme"]);
    let (tenant, stranger) = (client_with_key(&engine, &keys[0]), engine.client());
    let (table, connection) = (large_session(&tenant).await, connect(&engine, SMALL_WINDOW).await);
    let request = framed(&table.get(""));
    let mut unread = join_all((0..20).map(|_| call(&connection, GET, &[], request.clone()))).await;
    let refused = read::<pb::GetSessionResponse>(unread.pop().unwrap()).await;
    assert_over_limit(refused.map(drop), "OVERLOADED", "max_unsent_bytes");
    tenant.get(&table, "").await;
    eventually("a reader is served", async || stranger.call(table.get("")).await.is_ok()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn only_so_many_play_streams_may_stall_with_calls_waiting() {
    let engine = launch().args(["--max-bytes-in-flight", "4MiB", "--log", "debug"]).start();
    let connection = connect(&engine, SMALL_WINDOW).await;
    let calls = framed(&pb::PlayRequest { calls: vec![pb::PlayCall::default(); 2000] });
    let streams = join_all((0..2).map(|_| call(&connection, PLAY, &[], calls.clone()))).await;
    engine.log.wait_for("OVERLOADED");
    let mut outcomes = join_all(streams.into_iter().map(read::<pb::PlayResponse>)).await;
    outcomes.sort_by_key(Result::is_err);
    assert_over_limit(outcomes.pop().unwrap().map(drop), "OVERLOADED", "max_bytes_in_flight");
    let answers = outcomes.pop().unwrap().unwrap().into_iter().flat_map(|reply| reply.items);
    assert_eq!(answers.count(), 2000);
}
