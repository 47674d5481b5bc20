//! Keys and limits hold for JSON as they do for gRPC.

use std::io::Write;

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::future::join_all;
use h2::RecvStream;
use h2::client::SendRequest;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::json::{JSON, assert_error, path, post, post_json, standard_json};
use crate::operator::*;
use crate::support::*;
use crate::unread::{SMALL_WINDOW, large_labels, large_session};
use crate::wire::{connect, http, read_bytes};

const EXCEEDED: Option<&str> = Some("LIMIT_EXCEEDED");

/// Over HTTP/2, and with no `content-length`.
async fn begin(
    connection: &SendRequest<Bytes>,
    call: &str,
    body: String,
) -> http::Response<RecvStream> {
    let request = http::Request::post(format!("http://localhost{}", path(call))).body(()).unwrap();
    let mut connection = connection.clone().ready().await.unwrap();
    let (reply, mut sender) = connection.send_request(request, false).unwrap();
    sender.send_data(body.into(), true).unwrap();
    in_time("a reply", reply).await.unwrap()
}

async fn lines(reply: http::Response<RecvStream>) -> Vec<Value> {
    let bytes = read_bytes(&mut reply.into_body()).await.unwrap();
    str::from_utf8(&bytes).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn keys_and_the_call_rate_apply_and_no_secret_reaches_the_log() {
    let (engine, [key]) =
        with_keys(launch().args(["--max-call-rate", "1", "--log", "debug"]), ["acme"]);
    let create = json!({ "gameId": NOUGHTS }).to_string();
    let send =
        |key: &str| post(&engine, "CreateSession", &[("authorization", key)], create.as_bytes());
    assert_error(
        &post(&engine, "CreateSession", &[], create.as_bytes()),
        401,
        Some("API_KEY_NEEDED"),
        "",
    );
    assert_error(&send("Bearer wrong"), 401, Some("BAD_API_KEY"), "");
    assert_eq!(send("Bearer wrong").header("www-authenticate"), Some("Bearer"));

    let bearer = format!("Bearer {key}");
    let created = send(&bearer).json();
    let refused = (0..100).map(|_| send(&bearer)).find(|reply| reply.status != 200).unwrap();
    assert_error(&refused, 429, Some("RATE_LIMITED"), "max_call_rate");
    assert_eq!(refused.header("retry-after"), Some("1"));
    assert_eq!(
        refused.json()["details"][0]["debug"]["retryDelay"].as_str().map(|it| it.ends_with('s')),
        Some(true)
    );

    let [id, token] =
        [&created["session"]["id"], &created["ownerToken"]].map(|it| it.as_str().unwrap());
    let query = format!("message=%7B%22sessionId%22:%22{id}%22,+%22seatToken%22:%22{token}%22%7D");
    for (call, status) in [("GetSession", 200), ("Resign", 405)] {
        assert_eq!(
            http(engine.address, &format!("GET {}?{query}", path(call)), &[], &[]).status,
            status
        );
    }
    engine.log.wait_for("rejected a request");
    assert!(!engine.log.text().contains(token) && !engine.log.text().contains(&key));
}

#[tokio::test]
async fn a_request_is_limited_whether_its_length_is_stated_unknown_or_compressed() {
    let engine = launch().args(["--max-message-bytes", "100kB"]).start();
    let padded = |size: usize| " ".repeat(size - 2) + "{}";
    let gzip = |size| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(padded(size).as_bytes()).unwrap();
        post(&engine, "ListSessions", &[("content-encoding", "gzip")], &encoder.finish().unwrap())
    };
    assert_eq!(gzip(100_000).status, 200);
    assert_error(&gzip(100_001), 429, EXCEEDED, "100001 bytes, and the limit is 100000");
    let not_gzip = post(&engine, "ListSessions", &[("content-encoding", "gzip")], b"{    }");
    assert_error(&not_gzip, 400, Some("INVALID_FIELD"), "not valid gzip");

    // This client reads nothing until it has sent it all.
    let huge = post(&engine, "ListSessions", &[JSON], padded(30_000_000).as_bytes());
    assert_error(
        &huge,
        429,
        EXCEEDED,
        "30000000 bytes, and the limit is 100000 (max_message_bytes)",
    );

    let connection = connect(&engine, 65_535).await;
    assert_eq!(begin(&connection, "ListSessions", padded(100_000)).await.status(), 200);
    for call in ["ListSessions", "UploadSession"] {
        let error = &lines(begin(&connection, call, padded(100_001)).await).await[0];
        assert_eq!(error["details"][0]["debug"]["metadata"]["limit"], "max_message_bytes");
    }

    let many = post_json(&engine, "CreateSession", &json!({ "seats": vec![json!({}); 3000] }));
    assert_error(&many, 429, EXCEEDED, "too many entries");
}

#[tokio::test]
async fn unread_watches_are_built_again_with_the_same_bytes() {
    let engine = launch().env("PARLOR_MAX_UNSENT_BYTES", "2MiB").start();
    let table = large_session(&engine.client()).await;
    let history = engine.client().history(&table, "").await;
    let connection = connect(&engine, SMALL_WINDOW).await;
    let watch = json!({ "sessionId": table.id, "afterVersion": 0 }).to_string();
    let mut watches =
        join_all((0..20).map(|_| begin(&connection, "WatchSession", watch.clone()))).await;
    let expected = history.iter().map(|it| standard_json("WatchSessionResponse", it));
    assert!(lines(watches.remove(0)).await.into_iter().eq(expected));
}

#[tokio::test]
async fn unread_single_replies_take_only_their_share() {
    let engine = launch().env("PARLOR_MAX_UNSENT_BYTES", "1MiB").start();
    let table = large_session(&engine.client()).await;
    let connection = connect(&engine, SMALL_WINDOW).await;
    let get = json!({ "sessionId": table.id }).to_string();
    let unread = join_all((0..20).map(|_| begin(&connection, "GetSession", get.clone()))).await;
    let (served, mut refused): (Vec<_>, Vec<_>) =
        unread.into_iter().partition(|it| it.status() == 200);
    assert!(!served.is_empty());
    let refused = refused.pop().unwrap();
    assert_eq!(refused.status(), 429);
    assert_eq!(lines(refused).await[0]["reason"], "OVERLOADED");
}

/// Returns once the reply has begun.
async fn watch_over_http_1(engine: &Process, table: &Table, timeout_ms: u32) -> TcpStream {
    let body = json!({ "sessionId": table.id, "seatToken": table.owner, "afterVersion": 0 });
    let (path, length) = (path("WatchSession"), body.to_string().len());
    let headers = format!("connect-timeout-ms: {timeout_ms}\r\ncontent-length: {length}");
    let request = format!("POST {path} HTTP/1.1\r\nhost: localhost\r\n{headers}\r\n\r\n{body}");
    let mut socket = TcpStream::connect(engine.address).await.unwrap();
    socket.write_all(request.as_bytes()).await.unwrap();
    socket.read_u8().await.unwrap();
    socket
}

#[tokio::test]
async fn a_watch_over_http_1_ends_when_its_client_hangs_up() {
    let engine = launch().start();
    drop(watch_over_http_1(&engine, &engine.client().start(NOUGHTS).await, u32::MAX).await);
    eventually("it ends", async || call_count(&engine, "WatchSession", "CANCELLED") == 1.0).await;
}

#[tokio::test]
async fn an_unread_reply_over_http_1_does_not_outlast_its_time() {
    let engine = launch().start();
    let (client, bot) =
        (engine.client(), pb::SeatSpec { bot: "random".into(), ..Default::default() });
    let (seats, labels, options) = (vec![bot; 2], large_labels(), strings(&[("cube", "false")]));
    let table = client
        .create(pb::CreateSessionRequest { seats, labels, options, ..new_session(BACKGAMMON) })
        .await;
    eventually("its events overfill a socket", async || {
        let session = client.get(&table, &table.owner).await;
        session.version > 100 || !session.winners.is_empty()
    })
    .await;
    let _unread = watch_over_http_1(&engine, &table, 1000).await;
    let ended = |code| call_count(&engine, "WatchSession", code) == 1.0;
    eventually("it ends", async || ["CANCELLED", "DEADLINE_EXCEEDED", "OK"].into_iter().any(ended))
        .await;
}

#[test]
fn a_long_poll_ends_when_its_connection_closes() {
    let (engine, [key]) = with_keys(launch().args(["--max-connection-age", "200ms"]), ["acme"]);
    let poll = json!({ "fromNow": true }).to_string();
    let key = [("authorization", &*format!("Bearer {key}"))];
    let cursor = post(&engine, "ListChanges", &key, poll.as_bytes()).json()["cursor"].take();
    let poll = json!({ "cursor": cursor, "wait": "60s" }).to_string();
    assert_error(
        &post(&engine, "ListChanges", &key, poll.as_bytes()),
        503,
        Some("SHUTTING_DOWN"),
        "",
    );
}
