//! `WatchSessions`: one stream for all of a tenant's sessions.

use std::path::Path;

use tonic::{Code, Status, Streaming};

use crate::support::*;

on_every_store!(
    many_followers_each_get_every_change,
    a_feed_tells_of_each_start_turn_and_end_and_resumes_from_its_cursor
);

type Feed = Streaming<pb::WatchSessionsResponse>;

pub fn with_two_tenants(launch: Launch) -> (Process, [Client; 2]) {
    let keys = ["acme", "other"].map(|tenant| create_key(&launch.path("keys.txt"), tenant));
    let engine = launch.args(["--api-keys", "keys.txt"]).start();
    let clients = keys.map(|key| engine.client().with_header("authorization", &key));
    (engine, clients)
}

/// Adds a key to the file, and returns it as the value of the `authorization` header.
pub fn create_key(file: &Path, tenant: &str) -> String {
    let make = Launch::bare().args(["keys", "create", tenant, "--api-keys"]).args([file]);
    let key = String::from_utf8(make.command().output().unwrap().stdout).unwrap();
    format!("Bearer {}", key.trim())
}

pub async fn open(client: &Client, cursor: &str, from_now: bool) -> Result<Feed, Status> {
    let request = client.request(pb::WatchSessionsRequest { cursor: cursor.into(), from_now });
    let mut feed = client.sessions().watch_sessions(request).await?.into_inner();
    assert_eq!(next(&mut feed).await.session, None);
    Ok(feed)
}

pub async fn next(feed: &mut Feed) -> pb::WatchSessionsResponse {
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
    let (engine, [acme, other]) = with_two_tenants(store.launch());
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

async fn many_followers_each_get_every_change(store: TestStore) {
    let (_engine, [acme, other]) = with_two_tenants(store.launch());
    let table = acme.start(NOUGHTS).await;
    let mut feeds = Vec::new();
    for (text, version) in QUICK_WIN[..4].iter().zip(3..) {
        // Each group starts at another place, and one follower of each is never read again.
        for _ in 0..20 {
            other.start(NOUGHTS).await;
            feeds.push(open(&acme, "", true).await.unwrap());
        }
        acme.play(&table, &[text]).await;
        for feed in feeds.iter_mut().skip(1) {
            assert_eq!(next(feed).await.session.unwrap().version, version);
        }
    }
    change(&mut feeds[0], &table, 6).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn spectators_and_each_tenant_leave_watchers_for_the_others() {
    let launch = TestStore::memory().launch().args(["--max-watchers", "64"]);
    let (engine, [acme, other]) = with_two_tenants(launch);
    let public = pb::CreateSessionRequest { public: true, ..new_session(NOUGHTS) };
    let (crowded, quiet) = (acme.create(public.clone()).await, other.create(public).await);
    let (keyless, mut watches) = (engine.client(), Vec::new());
    for token in ["", &crowded.tokens[0]] {
        let before = watches.len();
        let refusal = loop {
            match keyless.call(crowded.watch(token, None)).await {
                Ok(watch) => watches.push(watch),
                refusal => break refusal,
            }
        };
        let message = assert_refused(refusal, Code::ResourceExhausted, "LIMIT_EXCEEDED");
        assert!(message.ends_with("(max_watchers)") && watches.len() > before, "{message}");
    }
    keyless.watch(&quiet, &quiet.tokens[0], None).await.next().await;
    open(&other, "", true).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn pages_of_large_sessions_fit_a_stock_client_and_leave_none_out() {
    let (_engine, [acme, _]) = with_two_tenants(TestStore::memory().launch());
    let labels = (0..32).map(|key| (key.to_string(), "\u{1F3B2}".repeat(1000))).collect();
    let create = pb::CreateSessionRequest { labels, ..new_session(NOUGHTS) };
    for _ in 0..40 {
        acme.create(create.clone()).await;
    }
    let (mut request, mut listed) = (pb::ListSessionsRequest::default(), 0);
    while listed == 0 || !request.page_token.is_empty() {
        let page = acme.call(request.clone()).await.unwrap();
        (listed, request.page_token) = (listed + page.sessions.len(), page.next_page_token);
    }
    assert_eq!(listed, 40);
}
