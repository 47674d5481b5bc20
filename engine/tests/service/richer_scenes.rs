//! Cards, inputs, notices and pictures, from a game's library to a client.

use std::fs;
use std::process::Command;

use tonic::Code::{FailedPrecondition, InvalidArgument, NotFound};

use crate::assert_says;
use crate::support::*;

const GAME: &str = "party";

fn library(flags: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("library");
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-I../games/abi/include", "tests/service/party_scene.c"]);
    assert!(compiler.args(flags).arg("-o").arg(&library).status().unwrap().success());
    fs::read(library).unwrap()
}

fn plugin(name: &str) -> String {
    format!("plugins/{name}.{}", std::env::consts::DLL_EXTENSION)
}

fn launch(store: &TestStore) -> Launch {
    store.launch().file(plugin("one"), library(&[])).args(["--plugins", "plugins"])
}

async fn party(client: &Client, options: &[(&str, &str)]) -> Table {
    let request = open_seats(GAME, &[false; 3]);
    client
        .create(pb::CreateSessionRequest { options: strings(options), public: true, ..request })
        .await
}

async fn scene(client: &Client, table: &Table, token: &str) -> pb::Scene {
    let request = pb::GetSessionRequest { include_scene: true, ..table.get(token) };
    *client.call(request).await.unwrap().session.unwrap().view.unwrap().scene.unwrap()
}

fn cell<'a>(scene: &'a pb::Scene, id: &str) -> &'a pb::Cell {
    scene.cells.iter().find(|cell| cell.id == id).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_richer_scene_also_fills_the_fields_of_release_1() {
    let engine = launch(&TestStore::memory()).start();
    let client = engine.client();
    let table = party(&client, &[("talk", "true")]).await;
    let scene = scene(&client, &table, &table.tokens[0]).await;
    let [own, other] = ["seat0", "seat1"].map(|id| &cell(&scene, id).pieces[0]);
    assert_eq!(
        own.card.as_ref().map(|it| (it.suit(), &it.rank[..])),
        Some((pb::Suit::Spades, "Q"))
    );
    assert_eq!(
        (own.form(), &own.text[..], &own.name[..]),
        (pb::Form::Tile, "QS", "queen of spades")
    );
    assert_eq!(other.card, Some(pb::Card { face_down: true, ..Default::default() }));
    assert!(scene.sides.iter().any(|side| side.seat == own.seat));
    assert_eq!((&scene.notice[..], scene.cells[0].lines[0].x2), ("Round 1", 40.0));
    assert!(cell(&scene, "hurry").never_default && !cell(&scene, "pass").never_default);

    assert_eq!(scene.prompt, "Speak: type say <Word> x<Times>");
    let form = scene.move_form.unwrap();
    assert_eq!((&form.prompt[..], &form.move_template[..]), ("Speak", "say {} x{}"));
    assert_eq!((form.inputs[1].kind(), form.inputs[1].max), (pb::InputKind::Number, 9));
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_seat_that_may_move_is_offered_anything() {
    let engine = launch(&TestStore::memory()).start();
    let client = engine.client();
    let table = party(&client, &[("talk", "true"), ("wait", "nobody")]).await;
    client.submit(table.submit(1, "pass")).await.unwrap();
    let pick = |seat: usize| {
        client.call(pb::GetSessionRequest {
            picks: vec!["pass".into()],
            ..table.get(&table.tokens[seat])
        })
    };
    assert_eq!(
        view(&pick(0).await.unwrap().session.unwrap()).scene.as_ref().unwrap().r#move,
        "pass"
    );
    assert_refused(pick(1).await, FailedPrecondition, "ILLEGAL_MOVE");
    for token in [&table.tokens[1][..], ""] {
        let idle = scene(&client, &table, token).await;
        assert!(idle.cells.iter().all(|cell| !cell.pickable && !cell.never_default));
        assert_eq!((idle.move_form, &idle.prompt[..], &idle.notice[..]), (None, "", "Round 1"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_secret_move_is_marked_only_for_those_who_see_it() {
    let engine = launch(&TestStore::memory()).start();
    let client = engine.client();
    // With one card, every seat has the lowest, and the first is the wolf.
    let options = [("cards", "1")];
    let (bitten, passed) = (party(&client, &options).await, party(&client, &options).await);
    client.submit(bitten.submit(0, "bite")).await.unwrap();
    client.submit(passed.submit(0, "pass")).await.unwrap();
    assert!(cell(&scene(&client, &bitten, &bitten.tokens[0]).await, "seat0").changed);
    for (one, other) in [(&bitten.tokens[1][..], &passed.tokens[1][..]), ("", "")] {
        assert_eq!(scene(&client, &bitten, one).await, scene(&client, &passed, other).await);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_gets_the_pictures_of_its_own_build() {
    let launch = launch(&TestStore::sqlite());
    let mut engine = launch.start();
    let old = party(&engine.client(), &[]).await;
    engine.terminate();
    fs::remove_file(launch.path(plugin("one"))).unwrap();
    let launch = launch
        .file(plugin("two"), library(&["-DVERSION=2", r#"-DCLOTH="<circle r='1'/>""#]))
        .file(plugin("three"), library(&["-DVERSION=3", r#"-DCLOTH="<script/>""#]));
    let engine = launch.start();
    assert_says(&engine.log.wait_for(&plugin("three")), &["the picture cloth has a script"]);

    let client = engine.client();
    let pictures = |pictures_digest| client.call(pb::GetPicturesRequest { pictures_digest });
    for (table, shape) in [(old, "<rect"), (party(&client, &[]).await, "<circle")] {
        let digest = scene(&client, &table, "").await.pictures_digest;
        assert_says(&pictures(digest).await.unwrap().pictures["cloth"], &[shape]);
    }
    assert_refused(pictures("0".repeat(64)).await, NotFound, "GAME_NOT_FOUND");
    assert_refused(pictures(String::new()).await, InvalidArgument, "INVALID_FIELD");
}
