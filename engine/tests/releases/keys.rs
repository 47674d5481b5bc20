//! Each release's file of API keys.

use tonic::Code;

use crate::fixture::Release;
use crate::steps::{succeed, with_key};
use crate::support::*;

#[tokio::test]
async fn old_keys_outlast_an_edit_of_their_file() {
    for release in Release::all() {
        let launch = TestStore::memory().launch().file("keys.txt", release.read("keys.txt"));
        let create = ["keys", "create", "newcomer", "--api-keys", "keys.txt"];
        let new_key = succeed(launch.clone().args(create));
        let engine = launch.args(["--api-keys", "keys.txt"]).start();
        let list = async |key: &str| {
            with_key(&engine.client(), key).call(pb::ListSessionsRequest::default()).await
        };

        let mut keys = release.api_keys();
        let revoked = keys.remove("revoked").unwrap();
        assert_eq!(list(&revoked).await.unwrap_err().code(), Code::Unauthenticated);
        keys.insert("newcomer".into(), new_key.trim().into());
        for (tenant, key) in keys {
            let table = with_key(&engine.client(), &key).start(NOUGHTS).await;
            let sessions = list(&key).await.unwrap().sessions;
            let ids: Vec<_> = sessions.into_iter().map(|session| session.id).collect();
            assert_eq!(ids, [table.id], "{tenant}");
        }
    }
}
