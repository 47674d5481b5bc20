//! Another site's page cannot use JSON to reach an engine that needs no key.

use serde_json::json;

use crate::json::{JSON, assert_error, path, post, post_json};
use crate::operator::*;
use crate::support::*;
use crate::wire::{HttpReply, framed, http};

const LISTED: &str = "https://play.example";

fn list(engine: &Process, headers: &[(&str, &str)]) -> HttpReply {
    http(engine.address, &format!("GET {}", path("ListSessions")), headers, &[])
}

#[test]
fn only_a_listed_origin_may_call_and_it_can_read_refusals() {
    let engine = launch().args(["--cors-origins", LISTED]).start();
    let create = json!({ "gameId": NOUGHTS, "public": true }).to_string();
    for origin in ["https://other.example", "null"] {
        for content_type in ["application/json", "application/x-www-form-urlencoded", "text/plain"]
        {
            let headers = [("content-type", content_type), ("origin", origin)];
            let reply = post(&engine, "CreateSession", &headers, create.as_bytes());
            assert_error(&reply, 403, None, "is not in cors_origins");
            assert_eq!(reply.header("access-control-allow-origin"), None);
        }
    }
    assert_error(&list(&engine, &[("sec-fetch-site", "cross-site")]), 403, None, "another site");
    assert_eq!(list(&engine, &[("sec-fetch-site", "none")]).status, 200);
    assert_eq!(post_json(&engine, "ListSessions", &json!({})).json(), json!({}));

    let page = [("origin", LISTED), ("sec-fetch-site", "cross-site"), JSON];
    for (call, status) in [("CreateSession", 200), ("GetSession", 400), ("Nothing", 404)] {
        let reply = post(&engine, call, &page, create.as_bytes());
        assert_eq!(
            (reply.status, reply.header("access-control-allow-origin")),
            (status, Some(LISTED))
        );
        assert!(reply.header("access-control-expose-headers").unwrap().contains("retry-after"));
    }
}

#[test]
fn on_loopback_a_rebound_name_is_refused_but_grpc_web_is_not() {
    let engine = launch().args(["--cors-origins", LISTED]).start();
    for host in ["LocalHost:1", "app.localhost", "127.0.0.2:50051", "[::1]:50051", "play.example:8"]
    {
        assert_eq!(list(&engine, &[("host", host)]).status, 200, "{host}");
    }
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example", "a b"] {
        assert_error(&list(&engine, &[("host", host)]), 403, None, "a host of cors_origins");
    }
    let web = [("content-type", "application/grpc-web"), ("host", "other.example")];
    let reply = post(&engine, "CreateSession", &web, &framed(&new_session(NOUGHTS)));
    assert!(reply.text().ends_with("grpc-status:0\r\n"));
}

#[test]
fn any_host_passes_on_another_address_or_if_every_origin_does() {
    for flags in [&["--cors-origins", "*"][..], &["--listen", "0.0.0.0:0", "--allow-anonymous"]] {
        let mut engine = launch().args(flags).start();
        engine.address.set_ip([127, 0, 0, 1].into());
        assert_eq!(list(&engine, &[("host", "other.example")]).status, 200);
    }
}
