//! Erases a player from the sessions that a release stored.

use crate::fixture::{Fixture, Release};
use crate::steps::with_key;
use crate::support::*;

const ZOE: Person = Person { name: "zoe", id: "zoe" };
const ANN: Person = Person { name: "Ann", id: "ann" };

async fn erase_players(fixture: Fixture) {
    let engine = fixture.release.launch(&fixture.store).start();
    let sessions = fixture.sessions();
    let client = with_key(&engine.client(), &fixture.release.api_keys()[&sessions["won"].tenant]);
    let (won, waiting) = (sessions["won"].table(), sessions["waiting"].table());
    let before = client.get(&won, "").await;
    assert!(ANN.is_in(&before.seats[0]) && ZOE.is_in(&before.seats[1]));
    client.erase(ANN).await.unwrap();

    let mut expected = before;
    (expected.seats[0].name, expected.seats[0].player_id) = Default::default();
    assert_eq!(client.get(&won, "").await, expected);
    assert!(!ANN.is_in(&client.history(&won, "").await));
    let joined = client.call(waiting.join("Bob")).await.unwrap().session.unwrap();
    assert_eq!(joined.status(), pb::SessionStatus::Active);
    assert_eq!(client.get(&waiting, "").await.seats[0].player_id, "");
    let request = pb::ListSessionsRequest { player_id: ANN.id.into(), ..Default::default() };
    assert_eq!(client.call(request).await.unwrap().sessions, []);
    fixture.store.must_run(&["check"]);
}

#[tokio::test]
async fn sqlite() {
    for release in Release::all() {
        erase_players(release.sqlite()).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn postgres() {
    for release in Release::all() {
        let fixture = release.postgres().await;
        fixture.store.must_run(&["upgrade"]);
        erase_players(fixture).await;
    }
}
