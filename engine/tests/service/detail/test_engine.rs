//! An engine with the bundled games, those of `party.c`, and `pile.js`.

use std::fs;
use std::ops::Deref;

use tempfile::TempDir;

use crate::feed::create_key;
use crate::support::*;
use crate::timed::{ManualClockEngine, NO_OUTAGES};

pub const PILE: &str = "pile";

/// It derefs to a client with an API key, which an erasure needs.
pub struct TestEngine {
    pub timed: ManualClockEngine,
    client: Client,
    _folder: TempDir,
}

impl TestEngine {
    pub async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [plugins, keys] = ["plugins", "keys.txt"].map(|name| folder.path().join(name));
        fs::create_dir(&plugins).unwrap();
        for entry in fs::read_dir(&*party::FOLDER).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), plugins.join(entry.file_name())).unwrap();
        }
        fs::write(plugins.join("pile.js"), include_str!("pile.js")).unwrap();
        let authorization = create_key(&keys, "acme");

        let [plugins, keys] = [plugins, keys].map(|path| &*path.display().to_string().leak());
        let settings = [("plugins", plugins), ("api_keys", keys), NO_OUTAGES];
        let timed = ManualClockEngine::on(TestStore::memory(), &settings).await;
        let client = timed.with_header("authorization", &authorization);
        for game in [party::PARTY, party::PENALTY, PILE] {
            let get = || client.call(pb::GetGameRequest { game_id: game.into() });
            eventually("the game is loaded", async || get().await.is_ok()).await;
        }
        Self { timed, client, _folder: folder }
    }
}

impl Deref for TestEngine {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
