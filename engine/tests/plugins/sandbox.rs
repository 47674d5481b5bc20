//! What a game cannot reach from a worker. Each attempt is also made by the same game when
//! trusted, to show that it would otherwise succeed.

use std::fs::{self, File};
use std::net::TcpListener;

use tempfile::TempDir;
use tonic::Code;

use crate::builds::{TALLY, tally};
use crate::host::*;
use crate::support::*;

#[tokio::test]
async fn a_worker_reaches_no_file_socket_process_variable_or_descriptor() {
    let folder = TempDir::new().unwrap();
    let (secret, planted) = (folder.path().join("secret"), folder.path().join("planted"));
    fs::write(&secret, "the API keys").unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    // Unlike the file's own descriptor, a duplicate is passed on to the engine.
    let _inherited = rustix::io::dup(File::open(&secret).unwrap()).unwrap();
    let library = tally(&[&format!("-DSECRET={secret:?}")]);

    for (trusted, outcome) in [("", "denied"), (TALLY, "reached")] {
        let launch = host(&TestStore::memory(), &library).env("PARLOR_TRUSTED_PLUGINS", trusted);
        let engine = launch.start();
        let mut attempts = vec![
            format!("read {}", secret.display()),
            format!("write {}", planted.display()),
            format!("connect {}", listener.local_addr().unwrap().port()),
            format!("signal {}", engine.pid().as_raw_nonzero()),
            "fork".into(),
            "environment".into(),
            "descriptors".into(),
        ];
        // Only Landlock can tell the loader's reading from a constructor's.
        if !engine.log.text().contains("Landlock off") {
            attempts.push("read-on-load".into());
        }
        let client = engine.client();
        let table = client.start(TALLY).await;
        for attempt in attempts {
            let refusal = client.submit(table.submit(0, &attempt)).await;
            let message = assert_refused(refusal, Code::FailedPrecondition, "ILLEGAL_MOVE");
            assert!(message.ends_with(outcome), "{attempt}: {message}");
        }
        assert_eq!(planted.exists(), outcome == "reached");
    }
}

#[tokio::test]
async fn a_bundled_game_plays_alike_from_a_worker() {
    let library = crate::builds::rebuilt(parlor_engine::bundled(BACKGAMMON).unwrap());
    let engine = host(&TestStore::memory(), &library).start();
    assert!(engine.log.wait_for("isolated").contains(BACKGAMMON));
    let (isolated, in_process) = (engine.client(), TestStore::memory().serve().await);
    let game = isolated.call(pb::GetGameRequest { game_id: BACKGAMMON.into() }).await.unwrap();
    assert_eq!(game.game.unwrap().library_digest, crate::builds::digest(&library));

    let mut request = pb::ExplorePositionRequest {
        game_id: BACKGAMMON.into(),
        include_text: true,
        ..Default::default()
    };
    for _ in 0..12 {
        let reply = isolated.call(request.clone()).await.unwrap();
        assert_eq!(reply, in_process.call(request.clone()).await.unwrap());
        request.moves.push(reply.view.unwrap().legal_moves.swap_remove(0));
    }
}
