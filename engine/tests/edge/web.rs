//! gRPC-Web and CORS, as they look on the wire.

use data_encoding::BASE64;
use prost::Message;

use crate::operator::*;
use crate::support::*;
use crate::wire::{HttpReply, framed, http};

const CREATE: &str = "/parlor.v1.SessionService/CreateSession";
const WEB: (&str, &str) = ("content-type", "application/grpc-web+proto");

fn create(engine: &Process, headers: &[(&str, &str)]) -> HttpReply {
    http(engine.address, &format!("POST {CREATE}"), headers, &framed(&new_session(NOUGHTS)))
}

fn preflight(engine: &Process, origin: &str) -> HttpReply {
    let asks = [("origin", origin), ("access-control-request-headers", "authorization,x-grpc-web")];
    http(engine.address, &format!("OPTIONS {CREATE}"), &asks, &[])
}

#[test]
fn a_listed_origin_may_call_and_read_the_status() {
    let file = r#"cors_origins = ["HTTPS://Play.Example:443/", "http://localhost:5173"]"#;
    let engine = launch().file("parlor.toml", file).args(["--config", "parlor.toml"]).start();
    for origin in ["https://play.example", "http://localhost:5173"] {
        let asked = preflight(&engine, origin);
        assert_eq!(asked.header("access-control-allow-origin"), Some(origin));
        assert_eq!(asked.header("access-control-allow-headers"), Some("authorization,x-grpc-web"));

        let reply = create(&engine, &[WEB, ("origin", origin)]);
        assert_eq!(reply.header("access-control-allow-origin"), Some(origin));
        assert!(reply.header("access-control-expose-headers").unwrap().contains("details-bin"));
        assert!(reply.text().ends_with("grpc-status:0\r\n"));
        let length = u32::from_be_bytes(reply.body[1..5].try_into().unwrap()) as usize;
        let created = pb::CreateSessionResponse::decode(&reply.body[5..][..length]).unwrap();
        assert_eq!(created.seat_tokens.len(), 2);
    }
}

#[tokio::test]
async fn another_origin_is_refused_before_its_call_has_any_effect() {
    for origins in ["", "https://play.example"] {
        let engine = launch().env("PARLOR_CORS_ORIGINS", origins).start();
        for origin in ["http://play.example", "https://play.example.net", "null"] {
            assert_eq!(preflight(&engine, origin).header("access-control-allow-origin"), None);
            assert_eq!(create(&engine, &[WEB, ("origin", origin)]).status, 403);
        }
        assert_eq!(create(&engine, &[("content-type", "text/plain")]).status, 415);
        let listed = engine.client().call(pb::ListSessionsRequest::default()).await.unwrap();
        assert_eq!(listed.sessions, []);
    }
}

#[test]
fn a_star_allows_any_origin_and_the_text_encoding_is_accepted() {
    let engine = launch().args(["--cors-origins", "*"]).start();
    let headers =
        [("content-type", "application/grpc-web-text"), ("origin", "https://any.example")];
    let body = BASE64.encode(&framed(&new_session(NOUGHTS)));
    let reply = http(engine.address, &format!("POST {CREATE}"), &headers, body.as_bytes());
    assert!(reply.text().ends_with("grpc-status:0\r\n"), "{}", reply.text());
}

#[test]
fn an_origin_that_no_browser_would_send_stops_the_start() {
    for origin in ["play.example", "https://play.example/game", "https://*.example"] {
        let stderr = launch().args(["--cors-origins", origin]).startup_error();
        assert!(stderr.contains("bad setting cors_origins"), "{stderr}");
    }
}

#[test]
fn text_may_have_padding_anywhere_and_a_content_type_may_have_parameters() {
    let engine = launch().start();
    let text = "application/grpc-web-text; charset=utf-8";
    let pieces: Vec<_> =
        framed(&new_session(NOUGHTS)).chunks(5).map(|it| BASE64.encode(it)).collect();
    let (action, headers) = (format!("POST {CREATE}"), [("content-type", text), ("accept", text)]);
    let reply = http(engine.address, &action, &headers, pieces.concat().as_bytes());
    assert_eq!(reply.header("content-type"), Some("application/grpc-web-text+proto"));
    assert!(BASE64.decode(&reply.body).unwrap().ends_with(b"grpc-status:0\r\n"));

    let reply = create(&engine, &[("content-type", "Application/gRPC-Web+proto;charset=UTF-8")]);
    assert!(reply.text().ends_with("grpc-status:0\r\n"));
}
