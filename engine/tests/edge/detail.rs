//! `DETAIL_CHANGES` sends the same messages on every transport.

use futures_util::stream::{self, StreamExt};
use parlor_proto::v1::play_call::Call;
use parlor_proto::v1::play_item::Item;
use prost::Message;
use serde_json::{Value, json};

use crate::json::{assert_error, post, post_json, standard_json};
use crate::operator::*;
use crate::sockets::Socket;
use crate::support::*;
use crate::wire::framed;

/// A game that was played and watched by gRPC. The other transports retry its last move.
struct Played {
    engine: Process,
    last_move: pb::SubmitMoveRequest,
    reply: pb::SubmitMoveResponse,
    watch: pb::WatchSessionRequest,
    watched: Vec<pb::WatchSessionResponse>,
}

async fn played() -> Played {
    let engine = launch().start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    client.play(&table, &QUICK_WIN[..4]).await;
    let request_id = unique_id();
    let last_move = pb::SubmitMoveRequest { detail: CHANGES, request_id, ..table.submit(0, "a3") };
    let reply = client.call(last_move.clone()).await.unwrap();
    assert!(reply.session.as_ref().unwrap().changes.is_some());

    let whole =
        pb::WatchSessionRequest { include_scene: true, ..table.watch(&table.owner, Some(0)) };
    let watch = pb::WatchSessionRequest { detail: CHANGES, ..whole.clone() };
    let watched = client.call(watch.clone()).await.unwrap().rest().await;
    assert!(watched[1..].iter().all(|it| it.session.as_ref().unwrap().changes.is_some()));
    assert_eq!(merged_watch(watched.clone()), client.call(whole).await.unwrap().rest().await);
    Played { engine, last_move, reply, watch, watched }
}

/// The payloads of a body in gRPC's frames, without the last, which has the status.
fn payloads(mut body: &[u8]) -> Vec<&[u8]> {
    let mut payloads = Vec::new();
    while let Some((&[0, length @ ..], rest)) = body.split_first_chunk::<5>() {
        let payload;
        (payload, body) = rest.split_at(u32::from_be_bytes(length) as usize);
        payloads.push(payload);
    }
    payloads
}

#[tokio::test]
async fn on_play() {
    let Played { engine, last_move, reply, watch, watched } = played().await;
    let calls = [(1, Call::Move(last_move)), (2, Call::Watch(watch))];
    let calls = calls.map(|(tag, call)| pb::PlayCall { tag, call: Some(call) }).into();
    let requests = stream::iter([pb::PlayRequest { calls }]).chain(stream::pending());
    let mut replies = engine.client().sessions().play(requests).await.unwrap().into_inner();
    let mut items = Vec::new();
    while items.len() <= watched.len() + 1 {
        items.extend(in_time("an item", replies.message()).await.unwrap().unwrap().items);
    }
    items.sort_by_key(|item| item.tag);
    let expected = [Item::Moved(reply)].into_iter().chain(watched.into_iter().map(Item::Watched));
    items.into_iter().zip(expected).for_each(|(it, expected)| assert_eq!(it.item, Some(expected)));
}

#[tokio::test]
async fn on_grpc_web() {
    let Played { engine, last_move, reply, watch, watched } = played().await;
    let web = [("content-type", "application/grpc-web+proto")];
    let moved = post(&engine, "SubmitMove", &web, &framed(&last_move));
    assert_eq!(payloads(&moved.body), [reply.encode_to_vec()]);
    let streamed = post(&engine, "WatchSession", &web, &framed(&watch));
    assert_eq!(
        payloads(&streamed.body),
        Vec::from_iter(watched.iter().map(Message::encode_to_vec))
    );
}

#[tokio::test]
async fn in_json_as_lines_as_a_connect_stream_and_over_a_websocket() {
    let Played { engine, last_move, reply, watch, watched } = played().await;
    let mut last_move = standard_json("SubmitMoveRequest", &last_move);
    let moved = post_json(&engine, "SubmitMove", &last_move).json();
    assert_eq!(moved, standard_json("SubmitMoveResponse", &reply));
    last_move["detail"] = json!("DETAIL_SOME");
    let refused = post_json(&engine, "SubmitMove", &last_move);
    assert_error(&refused, 400, Some("INVALID_FIELD"), "detail must be one of");

    let watch = standard_json("WatchSessionRequest", &watch);
    let watched =
        Vec::from_iter(watched.iter().map(|it| standard_json("WatchSessionResponse", it)));
    let parse = |bytes| serde_json::from_slice::<Value>(bytes).unwrap();
    let lines = post_json(&engine, "WatchSession", &watch).text();
    assert_eq!(Vec::from_iter(lines.lines().map(str::as_bytes).map(parse)), watched);

    let text = watch.to_string();
    let envelope = [&[0][..], &(text.len() as u32).to_be_bytes(), text.as_bytes()].concat();
    let connect = [("content-type", "application/connect+json")];
    let streamed = post(&engine, "WatchSession", &connect, &envelope);
    assert_eq!(Vec::from_iter(payloads(&streamed.body).into_iter().map(parse)), watched);

    assert_eq!(Socket::watch(engine.address, watch).await.rest().await, watched);
}
