//! No tenant, and no crowd without keys, can take all of the calls or bytes in flight.

use futures_util::future::{join_all, select_all};
use futures_util::stream;
use tonic::{Code, Streaming};

use crate::limits::{EXCEEDED, assert_over_limit};
use crate::operator::*;
use crate::support::*;
use crate::wire::{begin_call, connect, read};

const PLAY: &str = "/parlor.v1.SessionService/Play";
const REFLECTION: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";

/// Opens idle `Play` streams until one is refused.
async fn take_all_calls(client: &Client) -> Vec<Streaming<pb::PlayResponse>> {
    let mut streams = Vec::new();
    loop {
        match client.sessions().play(client.request(stream::pending())).await {
            Ok(stream) => streams.push(stream.into_inner()),
            refused => {
                assert_over_limit(refused, "OVERLOADED", "max_calls_in_flight");
                return streams;
            }
        }
    }
}

/// The prefix of a message of this size, and nothing more.
fn announcement(bytes: u32) -> Vec<u8> {
    [&[0][..], &bytes.to_be_bytes()].concat()
}

#[tokio::test]
async fn idle_streams_of_a_tenant_and_of_a_crowd_leave_room_for_others_to_move() {
    let (engine, keys) =
        with_keys(launch().args(["--max-calls-in-flight", "40"]), ["acme", "globex"]);
    let [acme, globex] = keys.map(|key| client_with_key(&engine, &key));
    let held = [take_all_calls(&acme).await, take_all_calls(&engine.client()).await];

    let (table, player) = (globex.start(NOUGHTS).await, engine.client());
    globex.submit(table.submit(0, "a1")).await.unwrap();
    player.watch(&table, &table.tokens[1], None).await.next().await;
    player.submit(table.submit(1, "b2")).await.unwrap();
    assert_eq!(held.each_ref().map(Vec::len), [30, 30]);
}

#[tokio::test]
async fn stalled_messages_of_streams_cannot_take_all_the_bytes_and_time_out() {
    let engine = launch().args(["--max-bytes-in-flight", "8MiB"]).start();
    let connection = connect(&engine, 65_535).await;
    let stall = |path, bytes| begin_call(&connection, path, &[], announcement(bytes));
    let calls = (0..16).flat_map(|_| [stall(REFLECTION, 4 << 20), stall(PLAY, 512 << 10)]);
    let (_senders, replies): (Vec<_>, Vec<_>) = join_all(calls).await.into_iter().unzip();
    let plays = replies.into_iter().skip(1).step_by(2);
    let plays =
        plays.map(|reply| Box::pin(async { read::<pb::PlayResponse>(reply.await.unwrap()).await }));
    let (first, _, others) = select_all(plays).await;
    assert_over_limit(first, "OVERLOADED", "max_bytes_in_flight");

    let game_id = NOUGHTS.to_owned() + &" ".repeat(3 << 20);
    engine.client().call(pb::GetGameRequest { game_id }).await.unwrap();
    let outcomes = join_all(others).await.into_iter();
    let late = outcomes.filter(|it| reason(it.as_ref().unwrap_err()) != "OVERLOADED");
    let whys: Vec<_> =
        late.map(|it| assert_refused(it, Code::ResourceExhausted, EXCEEDED)).collect();
    assert_eq!(whys, ["the request stalled, or took too long to arrive"; 6]);
}
