//! Runs `parlor-engine store` on a test's store, and makes sessions for it to work on.

use crate::support::*;

impl TestStore {
    /// Returns all that the command printed, as an error if it exited with 1.
    pub fn command(&self, verb: &str, arguments: &[&str]) -> Result<String, String> {
        let launch = Launch::bare().args(["store", verb, &self.setting]).args(arguments);
        let output = launch.command().output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        match output.status.code() {
            Some(0) => Ok(printed),
            Some(1) => Err(printed),
            _ => panic!("{}: {printed}", output.status),
        }
    }
}

/// A public session with a request id and a label.
pub fn labelled_session() -> pb::CreateSessionRequest {
    let (request_id, labels) = (unique_id(), strings(&[("round", "1")]));
    pb::CreateSessionRequest { request_id, labels, public: true, ..new_session(NOUGHTS) }
}

pub async fn finished_session(client: &Client) -> Table {
    let table = client.create(labelled_session()).await;
    client.play(&table, &QUICK_WIN).await;
    table
}

/// A request to import a copy of the session, with as many labels as are allowed.
pub async fn import_of(client: &Client, table: &Table) -> pb::ImportSessionRequest {
    let (session_id, seat_token) = (table.id.clone(), table.owner.clone());
    let export = pb::ExportSessionRequest { session_id, seat_token, ..Default::default() };
    let data = client.call(export).await.unwrap().data;
    let labels = (0..32).map(|number| (number.to_string(), "x".repeat(1000))).collect();
    pb::ImportSessionRequest { data, labels, request_id: unique_id(), ..Default::default() }
}

/// The ids of the caller's sessions, oldest first.
pub async fn listed(client: &Client) -> Vec<String> {
    let request = pb::ListSessionsRequest { page_size: 500, ..Default::default() };
    client.call(request).await.unwrap().sessions.into_iter().rev().map(|it| it.id).collect()
}
