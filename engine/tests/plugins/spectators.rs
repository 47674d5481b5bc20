//! A game's board is rendered once, however many spectators there are.

use std::collections::BTreeSet;

use crate::builds::{TALLY, tally};
use crate::host::*;
use crate::support::*;

#[tokio::test]
async fn a_board_is_drawn_once_for_all_spectators() {
    let launch = host(&TestStore::memory(), &tally(&["-DNUMBERED"]));
    let engine = launch.env("PARLOR_TRUSTED_PLUGINS", TALLY).start();
    let client = engine.client();
    let table = client.start(TALLY).await;
    let request = pb::WatchSessionRequest { include_text: true, ..table.watch(&table.owner, None) };
    let mut watches = Vec::new();
    for _ in 0..20 {
        watches.push(client.call(request.clone()).await.unwrap());
    }
    let mut boards = BTreeSet::new();
    for round in 1..=3 {
        for watch in &mut watches {
            boards.insert(view(&watch.next().await.session.unwrap()).text.clone());
        }
        assert_eq!(boards.len(), round, "{boards:?}");
        client.play(&table, &["1"]).await;
    }
}
