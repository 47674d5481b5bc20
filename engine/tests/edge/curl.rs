//! The real curl, over each version of HTTP, and the manual's page on HTTP run as it is written.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::certificates::Authority;
use crate::operator::*;
use crate::support::*;

/// The page's code blocks in one language, joined.
pub fn manual(language: &str) -> String {
    let fenced = include_str!("../../../docs/backend/http.md").split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

struct Curl<'a> {
    engine: &'a Process,
    scheme: &'a str,
    flags: &'a [&'a str],
}

impl Curl<'_> {
    fn command(&self, call: &str, data: &str) -> Command {
        let url =
            format!("{}://{}/parlor.v1.SessionService/{call}", self.scheme, self.engine.address);
        let mut curl = Command::new("curl");
        curl.args(["-qsSN", "--noproxy", "*", "--cacert", "ca", "-d", data, &url]).args(self.flags);
        curl.current_dir(self.engine.launch.path("")).stdout(Stdio::piped());
        curl
    }

    /// Returns the HTTP version and status, and the body.
    fn call(&self, call: &str, data: &str) -> (String, Value) {
        let mut curl = self.command(call, data);
        let output = curl.args(["-w", "%{http_version} %{http_code}"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let (body, status) = str::from_utf8(&output.stdout).unwrap().split_once('\n').unwrap();
        (status.into(), serde_json::from_str(body).unwrap())
    }

    fn play_and_watch(&self, version: &str) {
        let (status, created) =
            self.call("CreateSession", &json!({ "gameId": NOUGHTS }).to_string());
        assert_eq!(status, format!("{version} 200"));
        let (id, tokens) = (&created["session"]["id"], &created["seatTokens"]);
        let watch = json!({ "sessionId": id, "seatToken": tokens[1] }).to_string();
        let mut watcher = self.command("WatchSession", &watch).spawn().unwrap();
        let lines = Log::follow(watcher.stdout.take().unwrap());
        let mut session = created["session"].clone();
        for (turn, square) in QUICK_WIN.into_iter().enumerate() {
            let seen: Value = serde_json::from_str(&lines.wait_for_nth(turn, "")).unwrap();
            assert_eq!(seen["session"]["version"], session["version"]);
            let request = json!({ "sessionId": id, "seatToken": tokens[turn % 2], "move": square });
            session = self.call("SubmitMove", &request.to_string()).1["session"].take();
        }
        assert_eq!(session["winners"], json!([0]));
        assert!(watcher.wait().unwrap().success());

        let (status, error) = self.call("Resign", &watch);
        assert_eq!((status, &error["reason"]), (format!("{version} 400"), &json!("SESSION_OVER")));
        fs::write(self.engine.launch.path("huge"), "x".repeat(6 << 20)).unwrap();
        let (status, error) = self.call("ImportSession", "@huge");
        assert_eq!(
            (status, &error["reason"]),
            (format!("{version} 429"), &json!("LIMIT_EXCEEDED"))
        );
    }
}

#[test]
#[ignore = "needs curl"]
fn curl_plays_and_watches_over_both_versions_of_http() {
    let engine = &launch().start();
    Curl { engine, scheme: "http", flags: &[] }.play_and_watch("1.1");
    Curl { engine, scheme: "http", flags: &["--http2-prior-knowledge"] }.play_and_watch("2");
}

#[test]
#[ignore = "needs curl"]
fn curl_plays_and_watches_over_tls_and_is_told_when_it_needs_tls() {
    let authority = Authority::new();
    let engine = &authority.issue().serve(launch()).file("ca", authority.pem()).start();
    Curl { engine, scheme: "https", flags: &["--http1.1"] }.play_and_watch("1.1");
    Curl { engine, scheme: "https", flags: &["--http2"] }.play_and_watch("2");
    let (status, error) = Curl { engine, scheme: "http", flags: &[] }.call("ListSessions", "{}");
    assert_eq!(status, "1.1 400");
    assert_eq!(error["message"], "this port needs TLS: use https://");
}

#[test]
#[ignore = "needs curl and jq"]
fn the_manuals_commands_run() {
    let engine = launch().start();
    let script = manual("sh").replace("127.0.0.1:50051", &engine.address.to_string());
    let mut shell = Command::new("bash");
    shell.args(["-euo", "pipefail", "-c", &script]).env("no_proxy", "*");
    let output = shell.current_dir(engine.launch.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let output = String::from_utf8(output.stdout).unwrap();
    for words in [
        "[1]\n",
        r#""reason": "NOT_YOUR_TURN""#,
        r#""finished":{"winners":[0]"#,
        "\nSESSION_STATUS_FINISHED\n",
        "\npeg-solitaire\nbackgammon\n",
        "\n/parlor.v1.SessionService/WatchSession\n",
    ] {
        assert!(output.contains(words), "{words} is not in {output}");
    }
}
