//! Boards for clients to draw, and moves made of picks.

use tonic::Code::{FailedPrecondition, InvalidArgument};
use tonic::Status;

use crate::assert_says;
use crate::support::*;

on_every_store!(
    a_scene_comes_only_on_request_and_only_the_mover_can_pick,
    picks_show_where_they_lead_and_play_nothing,
    the_last_play_stays_marked_through_a_roll_and_in_a_replay,
    a_position_can_be_explored_by_picks,
);

const OPENING: &str = "XGID=-b----E-C---eE---c-e----B-:0:0:-1:31:0:0:0:0:10";

async fn opening(client: &Client) -> Table {
    let request = pb::CreateSessionRequest { position: OPENING.into(), ..new_session(BACKGAMMON) };
    client.create(request).await
}

async fn scene(
    client: &Client,
    table: &Table,
    token: &str,
    picks: &str,
) -> Result<pb::Scene, Status> {
    let picks = picks.split_whitespace().map(String::from).collect();
    let request = pb::GetSessionRequest { include_scene: true, picks, ..table.get(token) };
    Ok(*client.call(request).await?.session.unwrap().view.unwrap().scene.unwrap())
}

fn pickable(scene: &pb::Scene) -> Vec<&str> {
    scene.cells.iter().filter(|cell| cell.pickable).map(|cell| &cell.id[..]).collect()
}

fn changes(scene: &pb::Scene) -> Vec<(&str, i32)> {
    let changed = scene.cells.iter().filter(|cell| cell.changed);
    changed.map(|cell| (&cell.id[..], cell.pieces[0].change)).collect()
}

async fn a_scene_comes_only_on_request_and_only_the_mover_can_pick(store: TestStore) {
    let engine = store.serve().await;
    let table = opening(&engine).await;
    assert_eq!(view(&engine.get(&table, &table.tokens[0]).await).scene, None);
    let movers = scene(&engine, &table, &table.tokens[0], "").await.unwrap();
    assert_eq!(pickable(&movers), ["6", "8", "13", "24"]);
    for token in [&table.tokens[1], &table.owner] {
        assert!(pickable(&scene(&engine, &table, token, "").await.unwrap()).is_empty());
        let picked = scene(&engine, &table, token, "8").await;
        assert_says(&assert_refused(picked, FailedPrecondition, "ILLEGAL_MOVE"), &["to move"]);
    }
}

async fn picks_show_where_they_lead_and_play_nothing(store: TestStore) {
    let engine = store.serve().await;
    let table = opening(&engine).await;
    let token = &table.tokens[0];
    let half = scene(&engine, &table, token, "6 5").await.unwrap();
    assert_eq!((changes(&half), &half.r#move[..]), (vec![("5", 1), ("6", -1)], ""));
    assert_eq!(scene(&engine, &table, token, "6 5 8 5").await.unwrap().r#move, "8/5 6/5");
    assert_eq!(engine.get(&table, token).await.version, table.created.version);

    let wrong_pick = scene(&engine, &table, token, "6 4").await;
    assert_says(&assert_refused(wrong_pick, FailedPrecondition, "ILLEGAL_MOVE"), &["picks[1]"]);
    let endless = scene(&engine, &table, token, &"6 ".repeat(33)).await;
    assert_says(&assert_refused(endless, InvalidArgument, "INVALID_FIELD"), &["at most 32"]);
}

async fn the_last_play_stays_marked_through_a_roll_and_in_a_replay(store: TestStore) {
    let engine = store.serve().await;
    let table = opening(&engine).await;
    let version = engine.play(&table, &["8/5 6/5", "roll"]).await.version;
    let black = &table.tokens[1];
    let live = scene(&engine, &table, black, "").await.unwrap();
    assert_eq!(changes(&live), [("17", -1), ("19", -1), ("20", 2)]);

    let request =
        pb::WatchSessionRequest { include_scene: true, ..table.watch(black, Some(version - 1)) };
    let mut stream = engine.sessions().watch_session(request).await.unwrap().into_inner();
    let replayed = stream.message().await.unwrap().unwrap().session.unwrap();
    assert_eq!(view(&replayed).scene.as_deref(), Some(&live));
}

async fn a_position_can_be_explored_by_picks(store: TestStore) {
    let engine = store.serve().await;
    let request = pb::ExplorePositionRequest {
        game_id: "peg-solitaire".into(),
        picks: vec!["d2".into(), "d4".into()],
        ..Default::default()
    };
    let scene = engine.call(request).await.unwrap().view.unwrap().scene.unwrap();
    assert_eq!(scene.r#move, "d2-d4");
    assert_eq!(changes(&scene), [("d4", 1), ("d3", -1), ("d2", -1)]);
}
