//! A long session is read through its snapshots, and not from its start.

use parlor_proto::v1::match_format::Format;
use tonic::Code;

use crate::sql::key_of;
use crate::support::*;
use crate::{match_format, offer, offer_and_accept, with_request_id};

on_every_store!(
    durable: the_end_of_a_long_log_is_read_without_its_start,
    snapshots_that_are_missing_or_damaged_are_made_again,
);

const GAMES: u32 = 110;
const SNAPSHOTS: &str = "SELECT count(*) FROM snapshots";

/// A match of about 1,400 events, as it was played.
struct LongMatch {
    table: Table,
    moves: Vec<(pb::SubmitMoveRequest, pb::Session)>,
    watched: Vec<pb::WatchSessionResponse>,
}

impl LongMatch {
    /// Each game has a takeback, so that some of them cross a snapshot.
    async fn play(client: &Client) -> Self {
        let r#match = match_format(Format::Games(GAMES));
        let table =
            client.create(pb::CreateSessionRequest { r#match, ..new_session(NOUGHTS) }).await;
        let request =
            pb::WatchSessionRequest { include_scene: true, ..table.watch(&table.owner, Some(0)) };
        let watched = tokio::spawn(client.call(request).await.unwrap().rest());
        let (mut session, mut moves) = (table.created.clone(), Vec::new());
        for text in ["a1", "b1", "c3", "c2", "back", "a2", "b2", "a3"].repeat(GAMES as usize) {
            let seat = to_move(&session);
            if text == "back" {
                let takeback = offer(&table, seat, pb::OfferKind::Takeback);
                session = offer_and_accept(client, &table, takeback).await;
            } else {
                let request = with_request_id(table.submit(seat, text));
                let request = pb::SubmitMoveRequest { detail: CHANGES, ..request };
                session = client.submit(request.clone()).await.unwrap();
                moves.push((request, session.clone()));
            }
        }
        Self { table, moves, watched: watched.await.unwrap() }
    }

    async fn check_watch(&self, client: &Client, after: usize) {
        let request = self.table.watch(&self.table.owner, Some(after as u64));
        let request = pb::WatchSessionRequest { include_scene: true, ..request };
        let request = pb::WatchSessionRequest { detail: CHANGES, ..request };
        let replayed = merged_watch(client.call(request).await.unwrap().rest().await);
        assert!(replayed == self.watched[after..], "after {after}");
    }

    async fn check_retry(&self, client: &Client, index: usize) {
        let (request, answer) = self.moves[index].clone();
        assert_eq!(client.submit(request.clone()).await.unwrap(), answer);
        let other = pb::SubmitMoveRequest { r#move: "c1".into(), ..request };
        assert_refused(client.submit(other).await, Code::InvalidArgument, "REQUEST_ID_REUSED");
    }

    fn export(&self) -> pb::ExportSessionRequest {
        let (session_id, seat_token) = (self.table.id.clone(), self.table.owner.clone());
        pb::ExportSessionRequest { session_id, seat_token, ..Default::default() }
    }
}

async fn the_end_of_a_long_log_is_read_without_its_start(store: TestStore) {
    let mut engine = store.launch().start();
    let played = LongMatch::play(&engine.client()).await;
    let data = engine.client().call(played.export()).await.unwrap().data;
    let import = pb::ImportSessionRequest { data, ..Default::default() };
    let imported = engine.client().call(import).await.unwrap();
    let (copy, events) = (imported.session.unwrap(), played.watched.len());

    // A read that touched the first commit would fail.
    let first = |id| format!("session = {} AND previous IS NULL", key_of(id));
    for id in [&played.table.id, &copy.id] {
        store.edit("commits", "data", &first(id), |bytes| bytes[9] ^= 1).await;
    }
    engine.restart();
    let client = engine.client();
    assert_refused(
        client.call(played.table.get("wrong")).await,
        Code::PermissionDenied,
        "BAD_TOKEN",
    );
    for after in [events - 1, 1040] {
        played.check_watch(&client, after).await;
    }
    for index in [played.moves.len() - 2, played.moves.len() - 150] {
        played.check_retry(&client, index).await;
    }
    let table = Table { id: copy.id.clone(), ..played.table.clone() };
    assert_eq!(client.get(&table, &imported.owner_token).await, copy);
    let resumed = client.watch(&table, &imported.owner_token, Some(copy.version - 1)).await;
    assert_eq!(resumed.rest().await.pop().unwrap().session, Some(copy));
    assert_refused(client.call(played.export()).await, Code::DataLoss, "DATA_LOSS");
}

async fn snapshots_that_are_missing_or_damaged_are_made_again(store: TestStore) {
    let mut engine = store.launch().start();
    let played = LongMatch::play(&engine.client()).await;
    let count = store.number(SNAPSHOTS).await;
    assert_eq!(count, 3);
    // These moves lie on both sides of the first two snapshots.
    let is_near = |version: u64| [1024, 1152].iter().any(|it| version.abs_diff(*it) < 12);
    for index in (0..played.moves.len()).filter(|&index| is_near(played.moves[index].1.version)) {
        played.check_retry(&engine.client(), index).await;
    }
    let damage = [
        "UPDATE snapshots SET data = substr(data, 2)",
        "UPDATE snapshots SET last_commit = 1 WHERE version < 1200",
        "UPDATE snapshots SET version = version + 4096 WHERE version < 1100",
    ];
    for sql in damage {
        store.run_sql(sql).await;
        engine.restart();
        played.check_watch(&engine.client(), 1000).await;
        played.check_retry(&engine.client(), 3).await;
        let is_sound = format!("{SNAPSHOTS} WHERE version < 2000 AND last_commit > 1");
        assert_eq!((store.number(&is_sound).await, store.number(SNAPSHOTS).await), (count, count));
    }
    // So release 1 leaves a log.
    store.run_sql("DELETE FROM snapshots; DELETE FROM requests").await;
    engine.restart();
    played.check_retry(&engine.client(), 3).await;
    played.check_watch(&engine.client(), 0).await;
    engine.client().call(played.table.delete()).await.unwrap();
    assert_eq!(store.number("SELECT count(*) FROM requests").await, 0);
}
