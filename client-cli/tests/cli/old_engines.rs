//! Engines that lack what came after release 1, imitated by a proxy in front of today's.

use std::convert::Infallible;

use http_body_util::{BodyExt, Full};
use parlor_proto::v1::{
    CreateSessionRequest, GetSessionRequest, MakeOfferRequest, SubmitMoveRequest,
    WatchSessionRequest,
};
use prost::Message;
use tonic::body::Body;
use tonic::codegen::http::Request;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Endpoint, Server};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};
use tower::{ServiceExt, service_fn};

use crate::world::World;

/// Given a method's name and its request, returns the request to pass on.
type Filter = fn(&str, &[u8]) -> Result<Vec<u8>, Status>;

/// A gRPC message follows a flag and a length.
const PREFIX_BYTES: usize = 5;

pub fn behind_proxy(mut world: World, filter: Filter) -> World {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let _context = runtime.enter();
    let engine = Endpoint::new(format!("http://{}", world.address)).unwrap().connect_lazy();
    let incoming = TcpIncoming::bind("127.0.0.1:0".parse().unwrap()).unwrap();
    world.address = incoming.local_addr().unwrap().to_string();
    let proxy = service_fn(move |request: Request<Body>| {
        let engine = engine.clone();
        async move {
            let (head, body) = request.into_parts();
            let body = body.collect().await.unwrap().to_bytes();
            let method = head.uri.path().rsplit('/').next().unwrap();
            let message = match filter(method, &body[PREFIX_BYTES..]) {
                Ok(message) => message,
                Err(status) => return Ok::<_, Infallible>(status.into_http()),
            };
            let body = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
            let body = Body::new(Full::<prost::bytes::Bytes>::from(body));
            Ok(engine.oneshot(Request::from_parts(head, body)).await.unwrap())
        }
    });
    let serve = Server::builder().serve_with_incoming(proxy, incoming);
    std::thread::spawn(move || runtime.block_on(serve));
    world
}

fn release_1(method: &str, request: &[u8]) -> Result<Vec<u8>, Status> {
    match method {
        "FindSession" | "Rematch" | "PauseSession" | "ListChanges" | "ReviewSession"
        | "AnalysePosition" => Err(Status::unimplemented("")),
        "CreateSession" => {
            let request = CreateSessionRequest::decode(request).unwrap();
            Ok(CreateSessionRequest { policy: None, ..request }.encode_to_vec())
        }
        "GetSession" => {
            let request = GetSessionRequest::decode(request).unwrap();
            Ok(GetSessionRequest { as_seat: None, ..request }.encode_to_vec())
        }
        "SubmitMove" => {
            let request = SubmitMoveRequest::decode(request).unwrap();
            Ok(SubmitMoveRequest { detail: 0, ..request }.encode_to_vec())
        }
        "WatchSession" => {
            let request = WatchSessionRequest::decode(request).unwrap();
            Ok(WatchSessionRequest { detail: 0, ..request }.encode_to_vec())
        }
        _ => Ok(request.into()),
    }
}

fn unfinished_upgrade(method: &str, request: &[u8]) -> Result<Vec<u8>, Status> {
    let is_refused = match method {
        "MakeOffer" => MakeOfferRequest::decode(request).unwrap().until_reply,
        "GetSession" => GetSessionRequest::decode(request).unwrap().include_connected,
        "WatchSession" => WatchSessionRequest::decode(request).unwrap().include_connected,
        _ => false,
    };
    if !is_refused {
        return Ok(request.into());
    }
    let details = ErrorDetails::with_error_info("UPGRADE_NOT_FINISHED", "parlor", []);
    Err(Status::with_error_details(Code::FailedPrecondition, "finish the upgrade", details))
}

#[test]
fn what_release_1_would_ignore_is_reported() {
    let world = behind_proxy(World::keyed(), release_1);
    world.run("new noughts --no-hints").failed(3, "too old for --no-hints");
    assert_eq!(world.run("list --tenant").ok(), "No sessions.\n");
    let (id, invite) = world.create("noughts --invite");
    for line in [
        "play noughts --find",
        "pause ID",
        "rematch ID",
        "review ID",
        "analyse --game noughts",
        "show ID --as-seat 0",
        "list --tenant --order updated",
        &format!("join {invite} --player-id bob"),
    ] {
        world.run(&line.replace("ID", &id)).failed(3, "the engine is too old for");
    }
}

#[test]
fn json_has_whole_sessions_whether_or_not_the_engine_sends_only_changes() {
    let world = World::new();
    let direct = format!("--server {}", world.address);
    let world = behind_proxy(world, release_1);
    for server in ["", &direct] {
        let (id, _) = world.create("noughts --games 3 --clock 1h");
        let moves = "a1\nb1\na2\nb2\na3\ndraw\naccept\nresign\n";
        let played = world.spawn_and_feed(&format!("resume {id} --json {server}"), moves).ok();
        let replayed = world.run(&format!("replay {id} --json {server}")).ok();
        let steps = Vec::from_iter(replayed.lines());
        for command in ["replay", "watch --after 0"] {
            for server in ["", &direct] {
                assert_eq!(world.run(&format!("{command} {id} --json {server}")).ok(), replayed);
            }
        }
        assert!(steps[2..].iter().all(|step| played.contains(step)), "{played}");
        let last_move = &steps[steps.len() - 3];
        let last_move: serde_json::Value = last_move.parse().unwrap();
        assert_eq!(last_move["session"]["results"].as_array().unwrap().len(), 2);
        assert!(!played.contains("changes"));
    }
}

#[test]
fn what_the_client_asks_by_itself_is_dropped_until_the_upgrade_is_finished() {
    let world = behind_proxy(World::new(), unfinished_upgrade);
    let id = world.create_for_two("noughts");
    let offered = world.run(&format!("offer {id} draw --json")).json();
    assert_eq!(offered["session"]["offer"]["until_reply"], false);
    assert_eq!(world.session(&id)["seats"][0].get("connected"), None);
    let mut ann = world.spawn("resume");
    ann.out.until("Ann (X)> ");
    world.run_elsewhere(&format!("accept {id}")).ok();
    let ended = ann.end();
    assert!(ended.err.is_empty() && ended.out.contains("a draw"), "{ended:?}");
}
