//! Small steps that several of these tests take.

use crate::support::{Client, Launch, Table, pb};

pub fn with_key(client: &Client, key: &str) -> Client {
    client.with_header("authorization", &format!("Bearer {key}"))
}

pub async fn export(client: &Client, table: &Table) -> Vec<u8> {
    let (session_id, seat_token) = (table.id.clone(), table.owner.clone());
    let request = pb::ExportSessionRequest { session_id, seat_token, ..Default::default() };
    client.call(request).await.unwrap().data
}

/// Runs a subcommand that must succeed, and returns its output.
#[track_caller]
pub fn succeed(launch: Launch) -> String {
    let mut command = launch.command();
    let ended = command.output().unwrap();
    assert!(ended.status.success(), "{command:?}: {ended:?}");
    String::from_utf8(ended.stdout).unwrap()
}
