//! Calls in JSON: what they take, and that they answer as gRPC does.

use parlor_proto::DESCRIPTORS;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value, json};

use crate::operator::*;
use crate::support::*;
use crate::wire::{HttpReply, framed, http};

pub const JSON: (&str, &str) = ("content-type", "application/json");

pub fn path(call: &str) -> String {
    format!("/parlor.v1.SessionService/{call}")
}

pub fn post(engine: &Process, call: &str, headers: &[(&str, &str)], body: &[u8]) -> HttpReply {
    http(engine.address, &format!("POST {}", path(call)), headers, body)
}

pub fn post_json(engine: &Process, call: &str, request: &Value) -> HttpReply {
    post(engine, call, &[JSON], request.to_string().as_bytes())
}

#[track_caller]
pub fn assert_error(reply: &HttpReply, status: u16, reason: Option<&str>, words: &str) {
    let error = reply.json();
    assert_eq!((reply.status, error["reason"].as_str()), (status, reason), "{error}");
    assert!(error["message"].as_str().unwrap().contains(words), "{error}");
}

/// A message as prost-reflect itself writes it.
pub fn standard_json(name: &str, message: &impl Message) -> Value {
    let schema = DescriptorPool::decode(DESCRIPTORS).unwrap();
    let schema = schema.get_message_by_name(&format!("parlor.v1.{name}")).unwrap();
    let message = DynamicMessage::decode(schema, &message.encode_to_vec()[..]).unwrap();
    serde_json::from_str(&serde_json::to_string(&message).unwrap()).unwrap()
}

#[tokio::test]
async fn a_reply_is_the_standard_form_of_grpcs_and_has_the_same_bytes_each_time() {
    let engine = launch().start();
    let labels: Value = (0..20).map(|key| (format!("key {key}"), "\"🎲\"\\")).collect();
    let create =
        json!({ "game_id": BACKGAMMON, "labels": labels, "clock": { "initial": "90.5s" } });
    let created = post_json(&engine, "CreateSession", &create).json();
    assert_eq!(created["session"]["labels"], labels);
    let (id, token) = (&created["session"]["id"], &created["ownerToken"]);
    let abort = json!({ "sessionId": id, "seat_token": token, "reason": null });
    assert_eq!(post_json(&engine, "AbortSession", &abort).status, 200);

    let request = json!({ "sessionId": id, "seatToken": token, "includeScene": true });
    let reply = post_json(&engine, "GetSession", &request);
    let [session_id, seat_token] = [id, token].map(|it| it.as_str().unwrap().to_owned());
    let get =
        pb::GetSessionRequest { session_id, seat_token, include_scene: true, ..Default::default() };
    let expected = engine.client().call(get.clone()).await.unwrap();
    assert_eq!(reply.json(), standard_json("GetSessionResponse", &expected));
    assert_eq!(reply.header("cache-control"), Some("no-store"));

    let message = utf8_percent_encode(&request.to_string(), NON_ALPHANUMERIC).to_string();
    let by_get = format!("GET {}?other=1&message={message}", path("GetSession"));
    assert_eq!(http(engine.address, &by_get, &[], &[]).text(), reply.text());
    let proto = [("content-type", "application/proto")];
    assert_eq!(
        post(&engine, "GetSession", &proto, &get.encode_to_vec()).body,
        expected.encode_to_vec()
    );
    assert_eq!(call_count(&engine, "GetSession", "OK"), 4.0);
}

#[test]
fn a_request_may_be_empty_or_have_a_byte_order_mark_or_any_usual_content_type() {
    let engine = launch().start();
    for body in ["", " \r\n", "{}", "\u{feff}{}\n"] {
        for content_type in ["Application/JSON; charset=UTF-8", "application/x-www-form-urlencoded"]
        {
            let reply =
                post(&engine, "ListSessions", &[("content-type", content_type)], body.as_bytes());
            assert_eq!((reply.status, reply.json()), (200, json!({})), "{body:?}");
        }
        assert_eq!(post(&engine, "ListSessions", &[], body.as_bytes()).status, 200);
    }
    let health = http(engine.address, "POST /grpc.health.v1.Health/Check", &[], &[]);
    assert!(health.json()["status"].as_str().unwrap().ends_with("SERVING"));
}

#[test]
fn wrong_json_is_refused_with_its_place_and_without_its_value() {
    let engine = launch().start();
    let deep = format!(r#"{{"labels": {}"#, "[".repeat(100_000));
    for (body, words) in [
        (r#"{"gameid": "secret"}"#, r#"the request has no field "gameid": did you mean gameId?"#),
        (
            r#"{"seats": [{}, {"player_di": "secret"}]}"#,
            r#"seats[1] has no field "player_di": did you mean player_id?"#,
        ),
        (r#"{"seats": [{"open": "secret"}]}"#, "seats[0].open must be true or false"),
        (r#"{"seats": {"name": "secret"}}"#, "seats must be a list"),
        (r#"{"seats": [null]}"#, "seats[0] must be a JSON object"),
        (r#"{"options": {"cube": false}}"#, r#"options["cube"] must be a string"#),
        (r#"{"clock": {"initial": 90}}"#, "clock.initial must be a string of seconds"),
        (r#""secret""#, "the request must be a JSON object"),
        ("null", "the request must be a JSON object"),
        (
            r#"{"gameId": "secret""#,
            "not valid JSON: EOF while parsing an object at line 1 column 19",
        ),
        ("{} {}", "not valid JSON: trailing characters"),
        ("gameId=secret", "not valid JSON"),
        (&deep, "nested more than 32 deep"),
    ] {
        let reply = post(&engine, "CreateSession", &[JSON], body.as_bytes());
        assert_error(&reply, 400, Some("INVALID_FIELD"), words);
        assert!(!reply.text().contains("secret"));
    }
    for (call, body, words) in [
        ("MakeOffer", &br#"{"kind": "DRAW"}"#[..], "OFFER_KIND_DRAW"),
        ("SubmitMove", br#"{"expectedVersion": -1}"#, "expectedVersion must be a whole number"),
        ("SubmitMove", br#"{"entropy": "!"}"#, "entropy must be a string in base64"),
        ("SubmitMove", b"\xff\xfe{\0}\0", "not JSON in UTF-8"),
    ] {
        assert_error(&post(&engine, call, &[JSON], body), 400, Some("INVALID_FIELD"), words);
    }
    let garbage = post(&engine, "GetSession", &[("content-type", "application/proto")], b"{}");
    assert_error(&garbage, 400, Some("INVALID_FIELD"), "is no GetSessionRequest");
}

#[tokio::test]
async fn a_stream_fails_with_a_status_at_its_start_and_with_a_last_line_later() {
    let engine = launch().start();
    let table = engine.client().start(NOUGHTS).await;
    let wrong = json!({ "sessionId": table.id, "seatToken": "wrong" });
    assert_error(&post_json(&engine, "WatchSession", &wrong), 403, Some("BAD_TOKEN"), "");

    let watch = json!({ "sessionId": table.id, "seatToken": table.owner }).to_string();
    let reply = post(&engine, "WatchSession", &[("connect-timeout-ms", "1000")], watch.as_bytes());
    assert_eq!(reply.header("content-type"), Some("application/x-ndjson"));
    let lines: Vec<Value> = reply.text().lines().map(|it| it.parse().unwrap()).collect();
    assert_eq!(lines[0]["session"]["id"], table.id);
    assert_eq!((lines.len(), &lines[1]["error"]["reason"]), (2, &json!("DEADLINE_EXCEEDED")));
    assert_eq!(call_count(&engine, "WatchSession", "DEADLINE_EXCEEDED"), 1.0);

    let pool = DescriptorPool::decode(DESCRIPTORS).unwrap();
    for service in pool.services() {
        assert!(service.methods().all(|it| it.output().get_field_by_json_name("error").is_none()));
    }
}

#[test]
fn a_connect_stream_whose_envelopes_are_wrong_ends_with_an_error() {
    let engine = launch().start();
    let message =
        framed(&pb::WatchSessionRequest { session_id: "id".into(), ..Default::default() });
    for (body, words) in [
        (&b"{}"[..], "each message must follow a flag"),
        (b"", "takes one message"),
        (&message.repeat(2), "takes one message"),
        (&message[..6], "ends within a message"),
    ] {
        let reply =
            post(&engine, "WatchSession", &[("content-type", "application/connect+proto")], body);
        let end: Value = serde_json::from_slice(&reply.body[5..]).unwrap();
        assert_eq!((reply.status, reply.body[0]), (200, 2));
        assert_eq!(end["error"]["code"], "invalid_argument");
        assert!(end["error"]["message"].as_str().unwrap().contains(words), "{end}");
    }
}

#[test]
fn every_call_but_play_is_in_the_openapi_description_and_answers() {
    let (engine, [key]) = with_keys(launch(), ["acme"]);
    let description = http(engine.address, "GET /openapi.json", &[], &[]).json();
    let key = format!("Bearer {key}");
    let headers = [JSON, ("authorization", &key), ("connect-timeout-ms", "0")];
    for service in DescriptorPool::decode(DESCRIPTORS).unwrap().services() {
        for method in service.methods().filter(|method| method.name() != "Play") {
            let path = format!("/{}/{}", service.full_name(), method.name());
            for verb in ["post", "get"] {
                let reply =
                    http(engine.address, &format!("{} {path}", verb.to_uppercase()), &headers, &[]);
                let is_described = description["paths"][&path][verb].is_object();
                assert_eq!(reply.status, if is_described { 504 } else { 405 }, "{verb} {path}");
            }
        }
    }
}
