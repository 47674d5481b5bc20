//! What all the examples in JavaScript must do, and the game that the manual ports.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::*;
use crate::toolchain::*;

pub const COMMON_THREAD: &str = "common-thread";
pub const WEREWOLF: &str = "werewolf";
const TIC_TAC_TOE: &str = "tic-tac-toe";

pub fn script(id: &str) -> PathBuf {
    in_repository(&format!("games/examples/{id}/{id}.js"))
}

/// A public session in which these bots play each other.
pub fn between_bots(game: &str, bots: &[&str]) -> pb::CreateSessionRequest {
    let seats = bots.iter().map(|&bot| pb::SeatSpec { bot: bot.into(), ..Default::default() });
    pb::CreateSessionRequest { seats: seats.collect(), public: true, ..new_session(game) }
}

/// The session, once its bots have played it to the end.
pub async fn played_out(client: &Client, request: pb::CreateSessionRequest) -> pb::Session {
    let table = client.create(request).await;
    client.watch(&table, "", None).await.rest().await;
    let session = client.get(&table, "").await;
    assert_eq!(session.status(), pb::SessionStatus::Finished);
    session
}

/// The seat's scene, which must fit a terminal of 80 by 24 with a notice and an input.
pub async fn scene_of(client: &Client, table: &Table, seat: usize) -> pb::Scene {
    let request = pb::GetSessionRequest { include_scene: true, ..table.get(&table.tokens[seat]) };
    let session = client.call(request).await.unwrap().session.unwrap();
    let scene = *view(&session).scene.clone().expect("the game has a scene");
    assert!(scene.width <= 54.0 && scene.height <= 17.0, "{} by {}", scene.width, scene.height);
    scene
}

pub async fn hint(client: &Client, table: &Table, seat: usize) -> String {
    let (session_id, seat_token) = (table.id.clone(), table.tokens[seat].clone());
    let request = pb::SuggestMoveRequest { session_id, seat_token, ..Default::default() };
    client.call(request).await.unwrap().r#move
}

fn assert_passes_its_tests_and_conforms(id: &str, flags: &[&str]) {
    run_ok(Command::new(ENGINE).args(["plugin", "test"]).arg(script(id)));
    run_ok(Command::new(ENGINE).args(["plugin", "check"]).arg(script(id)).args(flags));
}

#[test]
fn tic_tac_toe_passes_its_tests_and_conforms() {
    assert_passes_its_tests_and_conforms(TIC_TAC_TOE, &["--games=4"]);
}

#[test]
fn werewolf_passes_its_tests_and_conforms() {
    // A full table takes many times as long.
    assert_passes_its_tests_and_conforms(WEREWOLF, &["--games=2", "--seats=5", "-o", "remarks=1"]);
}

#[test]
fn common_thread_passes_its_tests_and_conforms() {
    assert_passes_its_tests_and_conforms(COMMON_THREAD, &["--games=4"]);
}

#[test]
fn tic_tac_toe_has_the_moves_of_the_bundled_game() {
    let perft = |game: &Path| {
        run_ok(Command::new(ENGINE).args(["plugin", "perft", "--depth=4", "--divide"]).arg(game))
    };
    assert_eq!(perft(&script(TIC_TAC_TOE)), perft(Path::new(NOUGHTS)));
}

#[tokio::test]
async fn tic_tac_toe_is_played_by_picking_and_by_bots() {
    let (_engine, client) = serve(TIC_TAC_TOE, &script(TIC_TAC_TOE)).await;
    let table = client.start(TIC_TAC_TOE).await;
    client.play(&table, &["b2"]).await;
    let cells = scene_of(&client, &table, 1).await.cells;
    let closed: Vec<_> = cells.iter().filter(|it| !it.pickable).map(|it| &it.id).collect();
    assert_eq!(closed, ["b2"]);
    played_out(&client, between_bots(TIC_TAC_TOE, &["casual", "random"])).await;
}

#[tokio::test]
async fn the_game_that_is_ported_from_boardgame_io_passes_its_test_and_plays() {
    let page = fs::read_to_string(in_repository("docs/authors/boardgame-io.md")).unwrap();
    let folder = TempDir::new().unwrap();
    for (language, block) in code_blocks(&page) {
        let file = block.strip_prefix("// ").and_then(|rest| rest.lines().next());
        match (language, file) {
            ("js", Some(name)) if name.ends_with(".js") => {
                fs::write(folder.path().join(name), block).unwrap();
            }
            ("sh", _) => _ = run_ok(&mut shell(folder.path(), block)),
            _ => assert!(block.contains("boardgame.io"), "nothing runs this block: {block}"),
        }
    }
    let (_engine, client) = serve("pig", &folder.path().join("pig.js")).await;
    let session = played_out(&client, between_bots("pig", &["random", "random"])).await;
    assert_eq!((session.winners.len(), result(&session).2), (1, "30 points"));
}
