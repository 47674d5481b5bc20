//! API keys: how they are made, kept, checked and rotated.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use tonic::Code::Unauthenticated;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;

use crate::operator::*;
use crate::support::*;

fn id_of(key: &str) -> &str {
    key.split('_').nth(1).unwrap()
}

#[test]
fn keys_are_made_listed_and_revoked_and_only_their_hashes_are_kept() {
    let launch = Launch::bare().file(KEYS, "# Ask Dana before you touch these.\n");
    let file = launch.path(KEYS);
    let [first, second] = ["acme", " Globex "].map(|tenant| create_key(&launch, tenant));
    let saved = fs::read_to_string(&file).unwrap();
    assert!(saved.starts_with("# Ask Dana") && !saved.contains(first.rsplit('_').next().unwrap()));
    let listed = || -> Vec<[String; 2]> {
        let table = run_keys(&file, &["list"]).unwrap();
        let rows = table.lines().skip(1).map(|row| row.split_whitespace().collect::<Vec<_>>());
        rows.map(|row| [row[0].into(), row[2].into()]).collect()
    };
    assert_eq!(listed(), [[id_of(&first), "acme"], [id_of(&second), "globex"]]);

    run_keys(&file, &["revoke", &id_of(&first).to_uppercase()]).unwrap();
    assert_eq!(listed(), [[id_of(&second), "globex"]]);
    assert!(run_keys(&file, &["revoke", id_of(&first)]).unwrap_err().contains("no key has the id"));
    assert!(run_keys(&file, &["create", "two words"]).unwrap_err().contains("a tenant's name"));
    run_keys(&file, &["revoke", &second]).unwrap();
    assert!(listed().is_empty());
}

#[test]
fn concurrent_edits_lose_no_key_and_keep_the_files_link_and_mode() {
    let launch = Launch::bare().file("real", "");
    fs::set_permissions(launch.path("real"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real", launch.path(KEYS)).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| create_key(&launch, "acme"));
        }
    });
    assert_eq!(fs::read_to_string(launch.path("real")).unwrap().lines().count(), 8);
    assert_eq!(launch.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[tokio::test]
async fn only_the_whole_key_gets_in() {
    let (engine, [key, other]) = with_keys(launch(), ["acme", "acme"]);
    for header in [format!("Bearer {key}"), format!("bearer  {key}")] {
        engine.client().with_header("authorization", &header).start(NOUGHTS).await;
    }
    let crossed = key.replace(id_of(&key), id_of(&other));
    let line = fs::read_to_string(engine.launch.path(KEYS)).unwrap();
    let hash = line.split_whitespace().find(|word| word.starts_with("sha256:")).unwrap();
    for wrong in [&key[..key.len() - 1], &crossed, id_of(&key), hash, ""] {
        assert_refused(
            cheap_call(&client_with_key(&engine, wrong)).await,
            Unauthenticated,
            "BAD_API_KEY",
        );
    }
    let bare = engine.client().with_header("authorization", &key);
    assert!(
        assert_refused(cheap_call(&bare).await, Unauthenticated, "BAD_API_KEY").contains("Bearer")
    );
}

#[tokio::test]
async fn an_engine_with_no_keys_does_not_take_a_key_holder_for_anonymous() {
    let engine = launch().start();
    let key = create_key(&engine.launch, "acme");
    let why = assert_refused(
        cheap_call(&client_with_key(&engine, &key)).await,
        Unauthenticated,
        "BAD_API_KEY",
    );
    assert!(why.contains("no API keys"), "{why}");
}

#[tokio::test]
async fn health_and_reflection_need_no_key() {
    let (engine, _) = with_keys(launch(), ["acme"]);
    let client = client_with_key(&engine, "wrong");
    let mut health = HealthClient::new(client.channel.clone());
    health.check(client.request(HealthCheckRequest::default())).await.unwrap();

    let message_request = Some(MessageRequest::ListServices(String::new()));
    let ask =
        futures_util::stream::iter([ServerReflectionRequest { message_request, host: "".into() }]);
    let mut reflection = ServerReflectionClient::new(client.channel.clone());
    let answers = reflection.server_reflection_info(client.request(ask)).await.unwrap();
    let services = format!("{:?}", answers.into_inner().message().await.unwrap());
    assert!(services.contains("parlor.v1.SessionService"), "{services}");
}

#[tokio::test]
async fn keys_rotate_without_a_restart_and_a_revoked_key_loses_its_streams() {
    let (engine, [old, kept]) = with_keys(launch(), ["acme", "acme"]);
    let (old_client, kept_client) =
        (client_with_key(&engine, &old), client_with_key(&engine, &kept));
    let table = old_client.start(NOUGHTS).await;
    let head = table.created.version;
    let mut old_watch = old_client.watch(&table, &table.owner, Some(head)).await;
    let mut kept_watch = kept_client.watch(&table, &table.owner, Some(head)).await;

    let new_client = client_with_key(&engine, &create_key(&engine.launch, "acme"));
    run_keys(&engine.launch.path(KEYS), &["revoke", id_of(&old)]).unwrap();
    assert_refused(old_watch.try_next().await, Unauthenticated, "BAD_API_KEY");
    assert_refused(cheap_call(&old_client).await, Unauthenticated, "BAD_API_KEY");
    let moved = new_client.play(&table, &["a1"]).await;
    assert_eq!(kept_watch.next().await.session.unwrap().version, moved.version);
}

#[tokio::test]
async fn a_damaged_file_leaves_the_old_keys_in_force_until_it_is_mended() {
    let (engine, [key]) = with_keys(launch(), ["acme"]);
    let (file, failing) = (engine.launch.path(KEYS), r#"parlor_reload_failing{files="api_keys"}"#);
    let good = fs::read_to_string(&file).unwrap();
    fs::write(&file, format!("{good}{key}\n")).unwrap();
    let complaint = engine.log.wait_for("cannot load api_keys");
    assert!(
        complaint.contains("line 3: that is a key") && !complaint.contains(&key),
        "{complaint}"
    );
    assert_eq!(metric(&engine, failing), 1.0);
    cheap_call(&client_with_key(&engine, &key)).await.unwrap();

    // As Notepad saves it.
    let text = format!("\u{feff}{}", good.replace('\n', " \r\n\r\n").replace(" sha", "\tSHA"));
    fs::write(&file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    engine.log.wait_for("reloaded api_keys");
    assert_eq!(metric(&engine, failing), 0.0);
    cheap_call(&client_with_key(&engine, &key)).await.unwrap();
}

#[tokio::test]
async fn off_loopback_the_engine_needs_keys_or_allow_anonymous() {
    let open = || launch().env("PARLOR_LISTEN", "0.0.0.0:0");
    let no_keys = open().file(KEYS, "# none yet\n").args(["--api-keys", KEYS]);
    for launch in [open(), no_keys, open().args(["--allow-anonymous=false"])] {
        let stderr = launch.startup_error();
        assert!(stderr.contains("keys create") && stderr.contains("--allow-anonymous"), "{stderr}");
    }
    let stderr = open().args(["--api-keys", "missing.txt", "--allow-anonymous"]).startup_error();
    assert!(stderr.contains("missing.txt"), "{stderr}");

    let local = |engine: &Process| Client::new(([127, 0, 0, 1], engine.address.port()).into());
    let anonymous = open().args(["--allow-anonymous"]).start();
    local(&anonymous).start(NOUGHTS).await;
    let (keyed, [key]) = with_keys(open(), ["acme"]);
    local(&keyed).with_header("authorization", &format!("Bearer {key}")).start(NOUGHTS).await;
}

#[tokio::test]
async fn the_clients_variables_are_not_taken_for_settings() {
    let names = ["PARLOR_KEY", "PARLOR_CA", "PARLOR_CERT", "PARLOR_CERT_KEY"];
    let engine = names.into_iter().fold(launch(), |launch, name| launch.env(name, "x")).start();
    engine.client().start(NOUGHTS).await;
}

#[test]
fn a_secret_given_in_place_of_a_path_is_not_repeated() {
    let key = create_key(&Launch::bare(), "acme");
    let pem = "-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49";
    for (variable, secret) in [("PARLOR_API_KEYS", key.as_str()), ("PARLOR_TLS_KEY", pem)] {
        let stderr = launch().env(variable, secret).startup_error();
        assert!(stderr.contains("a file's path") && !stderr.contains(&secret[20..]), "{stderr}");
    }
}
