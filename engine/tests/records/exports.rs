//! Exporting backgammon sessions as match files.

use tonic::Code;

use crate::support::*;
use crate::{export, import, random_play, wins};

#[tokio::test]
async fn an_export_imports_to_the_same_results_without_a_warning() {
    let engine = TestStore::memory().serve().await;
    for (played, file) in random_play::sessions(&engine, 1).await {
        let reply = import(&engine, file.clone()).await.expect(&file);
        let session = reply.session.unwrap();
        assert_eq!((wins(&session), reply.warnings), (wins(&played), vec![]), "{file}");
        assert_eq!((session.r#match, &session.winners), (played.r#match, &played.winners));
        assert_eq!(export(&engine, &session, &reply.owner_token).await.unwrap(), file);
    }
}

#[tokio::test]
async fn a_game_in_play_exports_as_far_as_it_has_come() {
    let engine = TestStore::memory().serve().await;
    let table = engine.start(BACKGAMMON).await;
    let file = export(&engine, &table.created, &table.owner).await.unwrap();
    assert!(file.contains(" 0 point match\n") && file.trim_end().ends_with(": ????"), "{file}");
    let session = import(&engine, file).await.unwrap().session.unwrap();
    assert_eq!(view(&session).position, view(&table.created).position);
}

#[tokio::test]
async fn a_session_begun_from_a_position_is_refused_with_the_reason() {
    let engine = TestStore::memory().serve().await;
    let position = "4HPwATDgc/ABMA".into();
    let table =
        engine.create(pb::CreateSessionRequest { position, ..new_session(BACKGAMMON) }).await;
    let outcome = export(&engine, &table.created, &table.owner).await;
    let why = assert_refused(outcome, Code::FailedPrecondition, "CANNOT_EXPORT");
    assert!(why.contains("began from a position"), "{why}");
}
