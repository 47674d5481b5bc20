//! Streams over a WebSocket, which must behave as those over a POST do.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{SinkExt, StreamExt};
use rustix::process::Signal;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{WebSocketStream, client_async};

use crate::certificates::Authority;
use crate::json::{path, post_json};
use crate::operator::*;
use crate::support::*;
use crate::unread::large_session;

type Headers<'a> = &'a [(&'static str, &'a str)];

pub struct Socket<T = TcpStream>(WebSocketStream<T>);

impl Socket {
    /// Fails with the HTTP status of a refused handshake.
    pub async fn open(address: SocketAddr, call: &str, headers: Headers<'_>) -> Result<Self, u16> {
        Socket::over(TcpStream::connect(address).await.unwrap(), address, call, headers).await
    }

    pub async fn watch(address: SocketAddr, request: impl ToString) -> Self {
        let mut socket = Self::open(address, "WatchSession", &[]).await.unwrap();
        socket.send(request).await;
        socket
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> Socket<T> {
    async fn over(io: T, host: SocketAddr, call: &str, headers: Headers<'_>) -> Result<Self, u16> {
        let mut request = format!("ws://{host}{}", path(call)).into_client_request().unwrap();
        for &(name, value) in headers {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        match in_time("a handshake", client_async(request, io)).await {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    pub async fn send(&mut self, request: impl ToString) {
        self.0.send(Message::text(request.to_string())).await.unwrap();
    }

    /// `None` once the engine has closed the socket normally.
    async fn next(&mut self) -> Option<Value> {
        loop {
            match in_time("a message", self.0.next()).await.unwrap().unwrap() {
                Message::Text(text) => return Some(serde_json::from_str(&text).unwrap()),
                Message::Close(Some(frame)) if frame.code == CloseCode::Normal => return None,
                other => assert!(other.is_ping(), "{other:?}"),
            }
        }
    }

    /// The messages up to the end, without heartbeats.
    pub async fn rest(mut self) -> Vec<Value> {
        let mut messages = Vec::new();
        while let Some(message) = self.next().await {
            messages.extend(Some(message).filter(|message| *message != json!({})));
        }
        messages
    }

    async fn assert_ends_with(self, reason: &str, words: &str) {
        let last = self.rest().await.pop().unwrap();
        assert_eq!(last["error"]["reason"], reason, "{last}");
        assert!(last["error"]["message"].as_str().unwrap().contains(words), "{last}");
    }
}

fn as_seat(table: &Table, seat: usize) -> Value {
    json!({ "sessionId": table.id, "seatToken": table.submit(seat, "").seat_token })
}

#[tokio::test]
async fn a_game_is_followed_live_and_counted_as_one_watch() {
    let engine = launch().args(["--log", "trace"]).start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    let mut socket = Socket::watch(engine.address, as_seat(&table, 1)).await;
    socket.next().await.unwrap();
    assert_eq!(metric(&engine, "parlor_watchers"), 1.0);
    assert_eq!(metric(&engine, "parlor_connections"), 2.0);

    client.play(&table, &QUICK_WIN[..1]).await;
    assert_eq!(socket.next().await.unwrap()["event"]["moved"]["move"], QUICK_WIN[0]);
    client.play(&table, &QUICK_WIN[1..]).await;
    assert_eq!(socket.rest().await.pop().unwrap()["session"]["winners"], json!([0]));
    assert_eq!(call_count(&engine, "WatchSession", "OK"), 1.0);
    assert_eq!(metric(&engine, r#"parlor_call_seconds_count{method="WatchSession"}"#), 1.0);
    eventually("it has closed", async || metric(&engine, "parlor_connections") == 1.0).await;
    assert!(!engine.log.text().contains(as_seat(&table, 1)["seatToken"].as_str().unwrap()));
}

#[tokio::test]
async fn large_messages_arrive_whole_and_are_the_lines_of_a_post() {
    let engine = launch().args(["--max-unsent-bytes", "1MiB"]).start();
    let table = large_session(&engine.client()).await;
    let request = json!({ "sessionId": table.id, "afterVersion": 0 });
    let unread = join_all((0..3).map(|_| Socket::watch(engine.address, &request))).await;
    let lines = post_json(&engine, "WatchSession", &request).text();
    let lines: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.len() > QUICK_WIN.len());
    for socket in unread {
        assert!(socket.rest().await == lines);
    }
}

#[tokio::test]
async fn a_refusal_is_a_message() {
    let engine = launch().args(["--max-watchers", "1", "--max-message-bytes", "1000"]).start();
    let table = engine.client().start(NOUGHTS).await;
    let mut only_watch = Socket::watch(engine.address, as_seat(&table, 0)).await;
    only_watch.next().await.unwrap();
    for (request, reason, words) in [
        (as_seat(&table, 1).to_string(), "LIMIT_EXCEEDED", "max_watchers"),
        (json!({ "sesionId": table.id }).to_string(), "INVALID_FIELD", "sesionId"),
        (" ".repeat(1001), "LIMIT_EXCEEDED", "max_message_bytes"),
        (" ".repeat(8193), "LIMIT_EXCEEDED", "over a WebSocket"),
    ] {
        Socket::watch(engine.address, request).await.assert_ends_with(reason, words).await;
    }

    only_watch.0.close(None).await.unwrap();
    eventually("the watcher is gone", async || metric(&engine, "parlor_watchers") == 0.0).await;
}

#[tokio::test]
async fn a_handshake_needs_a_stream_and_an_allowed_site() {
    let engine = launch().args(["--cors-origins", "https://play.example"]).start();
    let own = format!("http://{}", engine.address);
    for (call, headers, refusal) in [
        ("WatchSession", &[("origin", own.as_str())][..], None),
        ("WatchSession", &[("origin", "https://play.example")], None),
        ("WatchSession", &[("origin", "https://other.example")], Some(403)),
        (
            "WatchSession",
            &[("origin", "http://other.example"), ("host", "other.example")],
            Some(403),
        ),
        ("WatchSession", &[("sec-websocket-version", "8")], Some(400)),
        ("GetSession", &[], Some(400)),
        ("Play", &[], Some(501)),
    ] {
        let opened = Socket::open(engine.address, call, headers).await;
        assert_eq!(opened.err(), refusal, "{call} {headers:?}");
    }
}

#[tokio::test]
async fn the_handshakes_key_is_the_calls_until_it_is_revoked() {
    let (engine, [key]) = with_keys(launch(), ["acme"]);
    let feed = async |headers: Headers<'_>| {
        let mut socket = Socket::open(engine.address, "WatchSessions", headers).await.unwrap();
        socket.send("{}").await;
        socket
    };
    feed(&[]).await.assert_ends_with("API_KEY_NEEDED", "key").await;
    let mut socket = feed(&[("authorization", &format!("Bearer {key}"))]).await;
    assert!(socket.next().await.unwrap()["cursor"].is_string());
    run_keys(&engine.launch.path(KEYS), &["revoke", &key]).unwrap();
    socket.assert_ends_with("BAD_API_KEY", "revoked").await;
}

#[tokio::test]
async fn a_socket_keeps_its_place_among_the_connections() {
    let engine = launch().args(["--max-connections", "1"]).start();
    let _first = Socket::open(engine.address, "WatchSession", &[]).await.unwrap();
    let second = Socket::watch(engine.address, "{}").await;
    second.assert_ends_with("OVERLOADED", "max_connections").await;
}

#[tokio::test]
async fn a_socket_works_under_tls_and_is_told_when_the_engine_stops() {
    let authority = Authority::new();
    let mut engine = authority.issue().serve(launch()).args(["--drain-timeout", "4s"]).start();
    let table = authority.client(&engine, None).start(NOUGHTS).await;
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(authority.pem().as_bytes()).unwrap()).unwrap();
    #[expect(deprecated, reason = "the engine is built with no other provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_root_certificates(roots).with_no_client_auth();
    let tcp = TcpStream::connect(engine.address).await.unwrap();
    let tls = TlsConnector::from(Arc::new(config)).connect(engine.address.ip().into(), tcp).await;
    let mut socket = Socket::over(tls.unwrap(), engine.address, "WatchSession", &[]).await.unwrap();
    socket.send(as_seat(&table, 0)).await;
    assert_eq!(socket.next().await.unwrap()["session"]["id"], table.id);

    engine.signal(Signal::TERM);
    socket.assert_ends_with("SHUTTING_DOWN", "stopping").await;
    assert!(engine.wait().success());
}

#[tokio::test]
async fn an_aged_socket_is_told_to_resume() {
    let engine = launch().args(["--max-connection-age", "1s"]).start();
    let table = engine.client().start(NOUGHTS).await;
    let socket = Socket::watch(engine.address, as_seat(&table, 0)).await;
    socket.assert_ends_with("SHUTTING_DOWN", "call again").await;
}

#[tokio::test]
async fn only_a_client_that_sends_its_request_and_answers_pings_is_kept() {
    let engine = TestStore::memory().serve().await;
    let table = engine.start(NOUGHTS).await;
    let connected = async || {
        engine
            .connected(pb::GetSessionRequest { include_connected: true, ..table.get(&table.owner) })
            .await
    };
    let speechless = Socket::open(engine.address, "WatchSession", &[]).await.unwrap();
    let mut reading = Socket::watch(engine.address, as_seat(&table, 0)).await;
    let mut vanished = Socket::watch(engine.address, as_seat(&table, 1)).await;
    reading.next().await.unwrap();
    vanished.next().await.unwrap();
    let mut wait_for_heartbeat = async || {
        skip(Duration::from_secs(15)).await;
        assert_eq!(reading.next().await, Some(json!({})));
    };

    wait_for_heartbeat().await;
    speechless.assert_ends_with("LIMIT_EXCEEDED", "stalled").await;
    assert_eq!(connected().await, [0, 1]);
    for _ in 0..3 {
        connected().await;
        wait_for_heartbeat().await;
    }
    eventually("the silent seat is gone", async || connected().await == [0]).await;
}

/// Moves the timers of an engine in this process on.
async fn skip(time: Duration) {
    tokio::time::pause();
    tokio::time::advance(time).await;
    tokio::time::resume();
}
