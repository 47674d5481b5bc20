//! `store upgrade`, and a PostgreSQL store that release 1 may still share.

use std::fs;

use serde_json::Value;
use tonic::{Code, Status};

use crate::fixture::Release;
use crate::steps::{export, succeed, with_key};
use crate::support::*;

/// What release 1 sends to check its connection, to record a heartbeat, and within each write.
const RELEASE_1_STATEMENTS: [&str; 3] = [
    "SELECT milliseconds_now()",
    "SELECT beat('{}', '{}', 0, NULL)",
    "SELECT stamp(pg_current_xact_id())",
];

/// Names in stored commits that release 1 would refuse or ignore.
const NEW_NAMES: &str = "spectator|policy|pairing|until_reply|Left|SeatReplaced|Adjudicated|\
                         ClockAdjusted|Paused|Resumed|Shuffled|mid_turn|lowest_wins|all_lost|teams|scores";

/// It has no ability that release 1 lacks, apart from being a script.
const SCRIPT: &str = "tic-tac-toe";

fn upgrade(store: &TestStore) -> String {
    succeed(Launch::bare().args(["store", "upgrade", &store.setting]))
}

/// `connection` stands for one that release 1 has open.
async fn assert_release_1_is_shut_out(connection: &tokio_postgres::Client) {
    for sql in RELEASE_1_STATEMENTS {
        let error = connection.batch_execute(sql).await.expect_err(sql);
        assert!(error.as_db_error().unwrap().message().contains("this engine is too old"));
    }
    // It reads this as it starts.
    let oldest = connection.query_one_scalar::<i32, _>("SELECT oldest_format FROM store", &[]);
    assert_eq!(oldest.await.unwrap(), 2);
}

/// Uses each addition that changes what is stored, and returns its name and the outcome.
async fn use_additions(client: &Client) -> Vec<(&'static str, Result<(), Status>)> {
    let minute = Some(prost_types::Duration { seconds: 60, nanos: 0 });
    let clock = Some(pb::ClockSettings { initial: minute, ..Default::default() });
    let table = client.create(pb::CreateSessionRequest { clock, ..new_session(NOUGHTS) }).await;
    let waiting = client.create(open_seats(NOUGHTS, &[false, true])).await;
    let to_join = client.create(open_seats(NOUGHTS, &[false, true])).await;
    let mut outcomes = Vec::new();
    macro_rules! call {
        ($name:literal, $request:ident { $($fields:tt)* }) => {
            let request = pb::$request { $($fields)*, ..Default::default() };
            outcomes.push(($name, client.call(request).await.map(drop)));
        };
    }
    let (id, token) = (|| table.id.clone(), || table.tokens[0].clone());
    let policy = Some(pb::Policy { no_hints: true, ..Default::default() });
    call!("policy", CreateSessionRequest { game_id: NOUGHTS.into(), policy });
    call!("player_id", JoinSessionRequest { session_id: to_join.id, player_id: "ann".into() });
    call!(
        "LeaveSession",
        LeaveSessionRequest { session_id: waiting.id, seat_token: waiting.invite_code }
    );
    call!("as_seat", SubmitMoveRequest { session_id: id(), as_seat: Some(0), r#move: "b2".into() });
    call!(
        "until_reply",
        MakeOfferRequest { session_id: id(), seat_token: token(), kind: 1, until_reply: true }
    );
    call!("AdjustClock", AdjustClockRequest { session_id: id(), add: minute });
    call!("PauseSession", PauseSessionRequest { session_id: id() });
    call!("ResumeSession", ResumeSessionRequest { session_id: id() });
    call!("ReplaceSeat", ReplaceSeatRequest { session_id: id(), seat: 1, name: "Cy".into() });
    call!("AdjudicateSession", AdjudicateSessionRequest { session_id: id() });
    call!(
        "Rematch",
        RematchRequest { session_id: id(), seat_token: token(), request_id: unique_id() }
    );
    call!("ErasePlayer", ErasePlayerRequest { player_id: "ann".into() });
    call!("FindSession", FindSessionRequest { game_id: NOUGHTS.into(), request_id: unique_id() });
    call!("timing", CreateSessionRequest { game_id: party::PENALTY.into() });
    call!("JavaScript", CreateSessionRequest { game_id: SCRIPT.into() });
    let seats = open_seats(party::PARTY, &[true; 3]).seats;
    call!("text moves", CreateSessionRequest { game_id: party::PARTY.into(), seats });
    let data = b"seat\nseat\nseat\ngame\n".into();
    call!("penalty", ImportSessionRequest { game_id: party::PENALTY.into(), data });
    let game = "5 point match\nGame 1\nAnn : 0      Bob : 0\n      Wins 1 point ";
    let data = game.replace("Bob : 0", "Bob : 3").into();
    call!(
        "a match that begins at a score",
        ImportSessionRequest { game_id: BACKGAMMON.into(), data }
    );
    let data = format!("{game}and the match\n").into();
    call!("awards a match by forfeit", ImportSessionRequest { game_id: BACKGAMMON.into(), data });
    outcomes
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn additions_are_refused_by_name_until_release_1_is_shut_out() {
    let fixture = Release::named("release-1").postgres().await;
    let (release, store) = (&fixture.release, &fixture.store);
    let script = include_str!("../../../games/examples/tic-tac-toe/tic-tac-toe.js");
    let mut launch = release.launch(store).args(["--plugins", "plugins"]);
    for library in fs::read_dir(&*party::FOLDER).unwrap().map(Result::unwrap) {
        let name = format!("plugins/{}", library.file_name().display());
        launch = launch.file(name, fs::read(library.path()).unwrap());
    }
    let launch = launch.file(format!("plugins/{SCRIPT}.js"), script);
    let (old, engine) = (store.connect().await, launch.start());
    engine.log.wait_for("run `parlor-engine store upgrade`");
    let client = with_key(&engine.client(), release.api_keys().values().next().unwrap());
    let sql = format!("SELECT count(*) FROM commits WHERE encode(data, 'escape') ~ '{NEW_NAMES}'");
    let new_commits = async || old.query_one_scalar::<i64, _>(&sql, &[]).await.unwrap();

    for (name, outcome) in use_additions(&client).await {
        let why = assert_refused(outcome, Code::FailedPrecondition, "UPGRADE_NOT_FINISHED");
        assert!(why.contains(name), "{why}");
    }
    assert_eq!(new_commits().await, 0);
    old.batch_execute(&RELEASE_1_STATEMENTS.join(";")).await.unwrap();

    assert!(upgrade(store).starts_with("Upgraded"));
    assert_release_1_is_shut_out(&old).await;
    engine.log.wait_for("the store's upgrade is finished");
    assert!(upgrade(store).contains("needs no upgrade"));
    for (name, outcome) in use_additions(&client).await {
        outcome.expect(name);
    }
    assert!(new_commits().await > 0);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_position_is_stored_as_the_game_writes_it_until_release_1_is_shut_out() {
    const WRITTEN: &str = "4HPwATDgc/ABMA:MIEFAAAAAAAE";
    const PASTED: &str = "GNU Backgammon ID: \"4HPwATDgc/ABMA:MIEFAAAAAAAE\"";
    let fixture = Release::named("release-1").postgres().await;
    let engine = fixture.release.launch(&fixture.store).start();
    let client = engine.client();
    let record_of = async |table: Table| -> Value {
        serde_json::from_slice(&export(&client, &table).await).unwrap()
    };
    // Of a session in play, a waiting one and an imported one.
    let stored_positions = async || {
        let create = async |open: &[bool]| {
            let position = PASTED.into();
            let request = pb::CreateSessionRequest { position, ..open_seats(BACKGAMMON, open) };
            record_of(client.create(request).await).await
        };
        let (playing, waiting) = (create(&[false, false]).await, create(&[false, true]).await);
        let mut file = playing.clone();
        file["position"] = PASTED.into();
        let import =
            pb::ImportSessionRequest { data: file.to_string().into(), ..Default::default() };
        let pb::ImportSessionResponse { session, owner_token, .. } =
            client.call(import).await.unwrap();
        let imported = pb::CreateSessionResponse { session, owner_token, ..Default::default() };
        [playing, waiting, record_of(imported.into()).await].map(|mut it| it["position"].take())
    };

    assert_eq!(stored_positions().await, [WRITTEN; 3]);
    let position = "xxx/oo./... o".into();
    let over = pb::CreateSessionRequest { position, ..open_seats(NOUGHTS, &[false, false]) };
    assert_eq!(record_of(client.create(over).await).await["position"], "xxx/oo./... o");
    upgrade(&fixture.store);
    engine.log.wait_for("the store's upgrade is finished");
    assert_eq!(stored_positions().await, [PASTED; 3]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_session_that_release_1_changes_is_indexed_again() {
    let fixture = Release::named("release-1").postgres().await;
    let (old, engine) =
        (fixture.store.connect().await, fixture.release.launch(&fixture.store).start());
    let client = with_key(&engine.client(), fixture.release.api_keys().values().next().unwrap());
    let seat = |id: &str| pb::SeatSpec { player_id: id.into(), ..Default::default() };
    let seats = vec![seat("offers"), seat("answers")];
    let table = client.create(pb::CreateSessionRequest { seats, ..new_session(NOUGHTS) }).await;
    let (session_id, seat_token) = (table.id.clone(), table.tokens[0].clone());
    let key = format!("(SELECT key FROM sessions WHERE id = '{session_id}')");
    let save = format!(
        "CREATE TEMP TABLE saved AS SELECT key, summary, version, checksum
         FROM sessions, heads WHERE key = {key} AND session = key"
    );
    old.batch_execute(&save).await.unwrap();
    let offer = pb::MakeOfferRequest { session_id, seat_token, kind: 1, ..Default::default() };
    let offer = client.call(offer).await.unwrap().session.unwrap().offer;
    // Release 1 would have written no checksum, and left the summary and the new columns alone.
    old.batch_execute(
        "UPDATE commits SET data = substr(data, 1, octet_length(data) - 12) FROM saved WHERE session = key;
         UPDATE sessions SET summary = saved.summary FROM saved WHERE sessions.key = saved.key;
         UPDATE heads SET version = saved.version, checksum = saved.checksum, to_answer = 0
         FROM saved WHERE session = key;
         UPDATE heads SET version = heads.version + 1 FROM saved WHERE session = key",
    )
    .await
    .unwrap();
    for players_answer in [false, true] {
        let player_id = "answers".into();
        let list = pb::ListSessionsRequest { player_id, players_answer, ..Default::default() };
        assert_eq!(client.call(list).await.unwrap().sessions[0].offer, offer);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_new_store_and_a_copy_need_no_upgrade() {
    let (new, copy, sqlite) =
        (TestStore::postgres(), TestStore::postgres(), Release::named("release-1").sqlite());
    let mistake = Launch::bare().args(["store", "upgrade", &new.setting]).startup_error();
    assert!(mistake.contains("holds no store"), "{mistake}");
    succeed(Launch::bare().args(["store", "copy", &sqlite.store.setting, &copy.setting]));
    for store in [new, copy] {
        assert!(store.open().await.is_upgraded());
        assert_release_1_is_shut_out(&store.connect().await).await;
    }
    assert!(upgrade(&sqlite.store).contains("needs no upgrade"));
}
