//! A page in headless Chromium plays a game.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use crate::curl::manual;
use crate::operator::*;
use crate::support::*;

#[tokio::test]
#[ignore = "needs chromium"]
async fn a_page_of_a_listed_origin_plays_a_game_and_reads_refusals() {
    play_in(include_str!("page.html"), ["9 NOT_YOUR_TURN", "16 BAD_API_KEY"]).await;
}

#[tokio::test]
#[ignore = "needs chromium"]
async fn a_page_does_the_same_in_json_with_the_manuals_functions() {
    play_in(include_str!("json_page.html"), ["NOT_YOUR_TURN", "INVALID_FIELD"]).await;
}

async fn play_in(page: &'static str, refusals: [&str; 2]) {
    let listed = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let unlisted = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origins = origin(&listed);
    let (engine, [key]) = with_keys(launch().env("PARLOR_CORS_ORIGINS", origins), ["acme"]);
    let backend = client_with_key(&engine, &key);
    let table = backend.start(NOUGHTS).await;
    let engine_url = format!("http://{}", engine.address);
    let input =
        json!({ "engine": engine_url, "id": table.id, "tokens": table.tokens, "moves": QUICK_WIN });

    assert_eq!(visit(unlisted, page, &input).await, json!({ "failed": "TypeError" }));
    let outcome = visit(listed, page, &input).await;
    let session = backend.get(&table, &table.owner).await;
    let versions: Vec<_> = (table.created.version..=session.version).collect();
    assert_eq!(outcome, json!({ "refusals": refusals, "versions": versions }));
    assert_eq!(session.winners, [0]);
}

fn origin(site: &TcpListener) -> String {
    format!("http://{}", site.local_addr().unwrap())
}

/// Serves the page, opens it, and returns what it reports.
async fn visit(site: TcpListener, page: &'static str, input: &Value) -> Value {
    let (sender, mut outcomes) = mpsc::unbounded_channel();
    let report = move |outcome: String| async move { sender.send(outcome).unwrap() };
    let routes = Router::new()
        .route("/", get(Html(page)))
        .route("/manual.js", get(([("content-type", "text/javascript")], manual("js"))))
        .route("/given", get(input.to_string()))
        .route("/outcome", post(report));
    let _browser = Browser::open(&origin(&site));
    tokio::spawn(axum::serve(site, routes).into_future());
    serde_json::from_str(&in_time("the page's report", outcomes.recv()).await.unwrap()).unwrap()
}

struct Browser {
    child: Child,
    _profile: TempDir,
}

impl Browser {
    fn open(url: &str) -> Self {
        let profile = TempDir::new().unwrap();
        let child = Command::new("chromium")
            .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"])
            .args([
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
            ])
            .args(["--remote-debugging-port=0", "--no-proxy-server"])
            // Chromium refuses to start with its sandbox when it runs as root.
            .args(geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .arg(url)
            .env("TMPDIR", profile.path())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        Self { child: child.expect("chromium is on PATH"), _profile: profile }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        _ = self.child.wait();
    }
}
