//! Helpers that start an engine with a plugins folder, and install and play games on it.

use std::fs;

use tonic::{Code, Status};

use crate::builds::{TALLY, digest};
use crate::support::*;

pub const FILE: &str = "plugins/tally.so";

/// An engine whose plugins folder holds no library.
pub fn empty_host(store: &TestStore) -> Launch {
    // A long timeout, so that a slow call on a busy machine is not taken for an endless loop.
    let launch = store.launch().env("PARLOR_PLUGIN_TIMEOUT", "60s");
    launch.env("PARLOR_PLUGINS", "plugins").file("plugins/README.txt", "Not a library.")
}

/// An engine with this library in its plugins folder.
pub fn host(store: &TestStore, library: &[u8]) -> Launch {
    empty_host(store).file(FILE, library)
}

/// Overwrites the file in place, as `cp` does.
pub fn overwrite(engine: &Process, library: &[u8]) {
    fs::write(engine.launch.path(FILE), library).unwrap();
}

/// Overwrites the file, and waits until new sessions get that build.
pub async fn install(engine: &Process, library: &[u8]) {
    overwrite(engine, library);
    until_offered(engine, library).await;
}

pub async fn until_offered(engine: &Process, library: &[u8]) {
    let (client, digest) = (engine.client(), digest(library));
    let is_offered =
        async || offered_game(&client).await.is_ok_and(|game| game.library_digest == digest);
    eventually("the build is offered", is_offered).await;
}

pub async fn offered_game(client: &Client) -> Result<pb::Game, Status> {
    Ok(client.call(pb::GetGameRequest { game_id: TALLY.into() }).await?.game.unwrap())
}

/// Plays a move, and returns the position after it.
pub async fn position_after(client: &Client, table: &Table, text: &str) -> String {
    view(&client.play(table, &[text]).await).position.clone()
}

/// The version of the rules that a new session plays by, as shown by its first move.
pub async fn version_in_play(client: &Client) -> String {
    position_after(client, &client.start(TALLY).await, "1").await
}

/// Submits the first seat's move, and returns the message of its `PLUGIN_FAULT`.
pub async fn fault(client: &Client, table: &Table, text: &str) -> String {
    assert_refused(client.submit(table.submit(0, text)).await, Code::Internal, "PLUGIN_FAULT")
}
