//! `WatchSessions`: one stream for all of a tenant's sessions.

use tonic::{Code, Status, Streaming};

use crate::support::*;

on_every_store!(a_feed_tells_of_each_start_turn_and_end_and_resumes_from_its_cursor);

type Feed = Streaming<pb::WatchSessionsResponse>;

fn with_two_tenants(store: TestStore) -> (Process, [Client; 2]) {
    let launch = store.launch();
    let keys = ["acme", "other"].map(|tenant| {
        let make = Launch::bare().args(["keys", "create", tenant, "--api-keys"]);
        let make = make.args([launch.path("keys.txt")]);
        String::from_utf8(make.command().output().unwrap().stdout).unwrap()
    });
    let engine = launch.args(["--api-keys", "keys.txt"]).start();
    let with_key = |key: String| {
        engine.client().with_header("authorization", &format!("Bearer {}", key.trim()))
    };
    let clients = keys.map(with_key);
    (engine, clients)
}

async fn open(client: &Client, cursor: &str, from_now: bool) -> Result<Feed, Status> {
    let request = client.request(pb::WatchSessionsRequest { cursor: cursor.into(), from_now });
    let mut feed = client.sessions().watch_sessions(request).await?.into_inner();
    assert_eq!(next(&mut feed).await.session, None);
    Ok(feed)
}

async fn next(feed: &mut Feed) -> pb::WatchSessionsResponse {
    in_time("a change", feed.message()).await.unwrap().unwrap()
}

/// Waits for the feed to report this version of the session. It fails if another session is
/// reported first.
async fn change(feed: &mut Feed, table: &Table, version: u64) -> pb::WatchSessionsResponse {
    loop {
        let message = next(feed).await;
        let summary = message.session.as_ref().unwrap();
        assert_eq!(summary.id, table.id);
        if summary.version == version {
            return message;
        }
    }
}

async fn a_feed_tells_of_each_start_turn_and_end_and_resumes_from_its_cursor(store: TestStore) {
    let (engine, [acme, other]) = with_two_tenants(store);
    let earlier = acme.start(NOUGHTS).await;
    change(&mut open(&acme, "", false).await.unwrap(), &earlier, 2).await;
    let mut feed = open(&acme, "", true).await.unwrap();

    other.start(NOUGHTS).await;
    let player = |id: &str| pb::SeatSpec { player_id: id.into(), ..Default::default() };
    let seats = vec![player("ann"), player("bob")];
    let table = acme.create(pb::CreateSessionRequest { seats, ..new_session(NOUGHTS) }).await;
    let started = change(&mut feed, &table, 2).await.session.unwrap();
    assert_eq!((&started.to_move[..], &started.seats[0].player_id[..]), (&[0][..], "ann"));
    acme.play(&table, &QUICK_WIN[..1]).await;
    let turned = change(&mut feed, &table, 3).await;
    assert_eq!(turned.session.unwrap().to_move, [1]);

    drop(feed);
    let last = acme.play(&table, &QUICK_WIN[1..]).await.version;
    let ended = change(&mut open(&acme, &turned.cursor, false).await.unwrap(), &table, last).await;
    assert_eq!((ended.deleted, ended.session.unwrap().winners), (false, vec![0]));
    acme.call(table.delete()).await.unwrap();
    let gone = change(&mut open(&acme, &turned.cursor, false).await.unwrap(), &table, last).await;
    assert_eq!((gone.deleted, gone.session.unwrap().winners), (true, vec![0]));

    for cursor in ["not a cursor", "AAAA"] {
        assert_refused(open(&acme, cursor, false).await, Code::InvalidArgument, "INVALID_CURSOR");
    }
    assert_refused(
        open(&engine.client(), "", false).await,
        Code::Unauthenticated,
        "API_KEY_NEEDED",
    );
}
